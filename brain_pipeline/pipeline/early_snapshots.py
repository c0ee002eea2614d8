"""Publishes snapshots on the way through a long compile, and tells the forecast what lies ahead.

The first one has every new source's page and keywords. Each later one adds all that is known of more sources, the
newest first. The compile's own stages then do the rest, so it ends as one in a single pass would.
"""

from dataclasses import replace
from itertools import pairwise

import polars as pl

from brain_pipeline.core.plurals import counted
from brain_pipeline.pipeline.extractions import Extraction
from brain_pipeline.pipeline.runner import Runner
from brain_pipeline.pipeline.stages import BUILD, PROJECTIONS, STAGES
from brain_pipeline.schema.tables.corpus import CHUNKS, SOURCES, WAITING

BYTES_WORTH_A_FORECAST = 50_000
FIRST_WAVE_CHARS, GROWTH = 250_000, 3
SECONDS = {
    "chunk_embeddings": (0, 20),
    "extractions": (8, 25),
    "nodes": (3, 0),
    "statements": (6, 7),
    "contradictions": (1, 6),
    "graph_load": (1, 0),
    "search_index": (3, 10),
    "wiki_pages": (5, 0),
}
"""For a million characters of minutes on two cores: without models, and what the default models add."""
_LATER = [*BUILD[BUILD.index(STAGES["parsed_chunks"]) + 1 :], *PROJECTIONS]


def publish_early(runner: Runner) -> None:
    """Call it once the files are parsed."""
    inputs, options, due = runner.inputs, runner.options, runner.corpus.backlog.filter("unruled")
    if sum(inputs.scan.sources[key].size_bytes for key in due["source_id"]) < BYTES_WORTH_A_FORECAST:
        return
    sources, chunks = runner.corpus.rows(SOURCES, CHUNKS, among=due).values()
    extraction = runner.call(STAGES["extractions"], Extraction)
    served = extraction.cache.with_recipes(sources, chunks, replace_stale=False)
    chars, is_unread = pl.col("text").str.len_chars().cast(pl.Int64), pl.col("recipe_id").is_null()
    sizes = served.group_by("source_id").agg(chars=chars.sum(), unread=(chars * is_unread).sum())
    # What has facts already keeps them until the end, and what an LLM reads is paced by its budget.
    has_facts = inputs.published["sources"].filter(pl.col("rules_id") != WAITING)
    new = sources.filter(origin="file").join(has_facts, on="source_id", how="anti").join(sizes, on="source_id")
    new = new.filter(pl.col("unread") > 0).sort("stated_on", "path", descending=True, nulls_last=True)
    is_local = inputs.recipe.extractor == "local"
    ends = _wave_ends(int(new["unread"].sum())) if is_local and not options.replace_stale else []
    waiting = [new.filter(pl.col("unread").cum_sum() > end) for end in ends]
    waiting = list({left.height: left for left in waiting}.values())  # One long book may span several waves.
    runner.progress.expect(_expected(sizes, waiting, is_local))

    if waiting:
        unlisted = sources.join(new, on="source_id", how="semi").filter(pl.col("rules_id").ne_missing(WAITING))
        listed = extraction.tables(unlisted, chunks.clear())
        listed["sources"] = listed["sources"].with_columns(rules_id=pl.lit(WAITING))
        runner.corpus.add(listed | {"chunks": chunks.join(unlisted, on="source_id", how="semi")})
    try:
        for left in waiting:
            runner.options = replace(options, waiting=tuple(left["source_id"]))
            _publish(runner)
    finally:
        runner.options = options


def _wave_ends(unread: int) -> list[int]:
    """How many characters the models have read at each early snapshot."""
    ends = [0, *(FIRST_WAVE_CHARS * GROWTH**wave for wave in range(20))]
    return [end for end in ends if 2 * max(end, FIRST_WAVE_CHARS) <= unread]


def _expected(sizes: pl.DataFrame, waiting: list[pl.DataFrame], has_models: bool) -> list[tuple[str, float]]:
    totals = [left.select(pl.sum("chars", "unread") / 1e6).row(0) for left in (sizes, *waiting, sizes.clear())]
    expected = []
    for (chars, unread), (chars_left, unread_left) in pairwise(totals):
        for stage in _LATER:
            by_rules, by_models = SECONDS.get(stage.name, (0, 0))
            read = chars - chars_left + (0 if stage.per_day else chars_left / 3)  # Listing a source costs a third.
            seconds = by_rules * read + by_models * (unread - unread_left) * has_models
            expected.append((stage.name, seconds if has_models or not (stage.asks_a_server and unread) else 0))
    return expected


def _publish(runner: Runner) -> None:
    for stage in _LATER:
        runner.progress.enter(stage.name)
        try:
            runner.run(stage)
        except Exception as error:
            if not runner.failed_projections.pop(stage.name, None):
                raise
            runner.progress.note(
                f"{stage.name} failed ({type(error).__name__}), and is tried again after the next snapshot."
            )
    head = runner.inputs.snapshot.manifest
    runner.first_snapshot = runner.first_snapshot or head
    del runner.inputs.wiki  # Its pages have just been written.
    pending = counted(head.summary.pending_chunks, "chunk")
    runner.progress.note(f"Snapshot {head.id} is published, so search and the wiki can be used. Pending: {pending}.")
