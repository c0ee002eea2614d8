"""`nodes` and `edges`: the brain's next tables, written to the lake and not yet published."""

from dataclasses import asdict

import polars as pl

from brain_pipeline.lake.manifest import Draft, RecipeUse, Summary
from brain_pipeline.lake.staging import PER_SOURCE
from brain_pipeline.lake.tables import Frames, Tables, write_table
from brain_pipeline.linking.decisions import Decisions
from brain_pipeline.linking.link import link
from brain_pipeline.schema.tables import TABLES
from brain_pipeline.steps.backlog import count_files, current
from brain_pipeline.steps.build import Build
from brain_pipeline.steps.extracting import extract_sources


def draft_graph(build: Build) -> Draft:
    """Link the live sources, unless the staged draft was made from the same inputs."""
    if (draft := build.staging.draft()) and draft.inputs == build.inputs:
        return draft
    extract_sources(build)
    build.scan.save()
    build.progress.start("Linking")
    corpus = current(build, *PER_SOURCE)
    empty = Draft(
        base=build.head.id if build.head else None,
        inputs=build.inputs,
        journal_seq=build.journal_seq,
        tables={},
        summary=_summary(build, corpus),
    )
    build.drafted.clear()
    decisions = Decisions.read(build.journal, build.journal_seq)
    return extend_draft(build, empty, corpus | link(corpus, build.domain, decisions))


def extend_draft(build: Build, draft: Draft, frames: Frames) -> Draft:
    """Write tables to the lake and add them to the staged draft."""
    files = {name: write_table(build.lake, TABLES[name], frame, build.head) for name, frame in frames.items()}
    build.drafted |= {name: TABLES[name].conform(frame) for name, frame in frames.items()}
    extended = draft.model_copy(update={"tables": draft.tables | files})
    build.staging.save_draft(extended)
    return extended


def draft_tables(build: Build, draft: Draft) -> Tables:
    return Tables(build.lake, draft, build.drafted)


def _summary(build: Build, corpus: Frames) -> Summary:
    sources, chunks = corpus["sources"], corpus["chunks"]
    known = {key: use.recipe for key, use in build.head.summary.recipes.items()} if build.head else {}
    known[build.recipe.id] = asdict(build.recipe)
    served = chunks.drop_nulls("recipe_id").group_by("recipe_id").len().sort("recipe_id")
    return Summary(
        files=count_files(build, sources),
        folders=dict(sources.group_by("folder").len().sort("folder").iter_rows()),
        recipes={key: RecipeUse(recipe=known.get(key, {}), chunks=count) for key, count in served.iter_rows()},
        pending_chunks=chunks.filter(pl.col("recipe_id").is_null()).height,
    )
