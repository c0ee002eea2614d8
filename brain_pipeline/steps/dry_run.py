"""What a compile would do and cost. New files are parsed in memory, so that their failures show; nothing is stored."""

import math
from collections.abc import Collection
from datetime import date
from pkgutil import resolve_name

import polars as pl

from brain_pipeline.config.sections.compiler import CompilerSection
from brain_pipeline.extraction.llm.extractor import LlmExtractor
from brain_pipeline.lake.tables import Frames
from brain_pipeline.models.llm import describe_usage
from brain_pipeline.schema.reports import CompileReport, LlmUsage
from brain_pipeline.schema.tables.corpus import CHUNKS, SOURCES
from brain_pipeline.steps.backlog import backlog, count_files, current
from brain_pipeline.steps.build import Build
from brain_pipeline.steps.parsing import read_sources
from brain_pipeline.steps.serving import texts_of, unanswered

ESTIMATES = ("brain_pipeline.steps.embedding:plan_embeddings", "brain_pipeline.steps.leads:plan_leads")
"""A function for each other step that may call a model server. It is given the `Build` and the `sources` and `chunks`
that the run would have, and tells `build.llm.plan` of its prompts."""


def dry_run(build: Build, days: Collection[date]) -> CompileReport:
    """`days` are those that would get a run. It adds to `build.llm.usage`, so the build is of no further use."""
    due = backlog(build)
    batches = [current(build, SOURCES, CHUNKS), *read_sources(build, due.filter("unparsed"))]
    corpus = {name: pl.concat(batch[name] for batch in batches) for name in ("sources", "chunks")}
    if build.recipe.extractor == "llm":
        _plan_extraction(build, corpus, due.filter(pl.col("day").is_in(list(days))))
    for name in ESTIMATES:
        resolve_name(name)(build, corpus)

    files, whole = count_files(build, corpus["sources"]), build.llm.usage
    failed = corpus["sources"].filter(status="failed").sort("source_id").select("path", "error")
    warnings = [f"cannot read {path}: {error}" for path, error in failed.iter_rows()]
    if (allowed := _within_caps(whole, build.brain.config.compiler)) != whole:
        warnings.append(f"a cap would stop this run early. All of the work takes {describe_usage(whole)}.")
    return CompileReport(
        snapshot=build.head.id if build.head else None,
        changed=bool(days or files.added or files.changed or files.removed) or build.head is None,
        dry_run=True,
        files=files,
        nodes=None,
        edges=None,
        stale_chunks=build.head.summary.stale_chunks(build.recipe.id) if build.head else 0,
        warnings=warnings,
        llm=allowed,
    )


def _plan_extraction(build: Build, corpus: Frames, work: pl.DataFrame) -> None:
    """Pack each day's texts as its run would. `work` is the backlog of the days that get one."""
    extractor = LlmExtractor(build.brain, build.domain, build.recipe, build.llm)
    is_due = pl.any_horizontal("unparsed", "unruled", "pending") | (pl.col("stale") & build.options.replace_stale)
    asked: set[str] = set()
    for _, of_day in sorted(work.filter(is_due).partition_by("day", as_dict=True).items()):
        texts = texts_of(corpus["sources"].join(of_day, on="source_id", how="semi"), corpus["chunks"])
        due = [text for text in unanswered(build, texts) if text.key not in asked]
        asked.update(text.key for text in due)
        build.llm.budget.count(LlmUsage(cache_hits=len(texts) - len(due)))
        build.llm.plan(extractor.prompts(due))


def _within_caps(whole: LlmUsage, settings: CompilerSection) -> LlmUsage:
    """The part of the work that one run may do, if all calls were alike."""
    calls = whole.calls if settings.max_llm_calls is None else min(whole.calls, settings.max_llm_calls)
    if settings.max_cost_usd is not None and whole.cost_usd:
        calls = min(calls, math.floor(whole.calls * settings.max_cost_usd / whole.cost_usd))
    if calls == whole.calls:
        return whole
    share = calls / whole.calls
    return LlmUsage(
        calls=calls,
        cache_hits=whole.cache_hits,
        prompt_tokens=round(whole.prompt_tokens * share),
        completion_tokens=round(whole.completion_tokens * share),
        cost_usd=whole.cost_usd and whole.cost_usd * share,
    )
