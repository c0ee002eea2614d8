"""What a compile would do and cost. New files are parsed in memory, so that their failures show; nothing is stored."""

import math
from collections import Counter
from collections.abc import Iterable
from functools import partial

import polars as pl

from brain_pipeline.config.sections.compiler import CompilerSection
from brain_pipeline.core.plurals import counted
from brain_pipeline.lake.manifest import stale_notice
from brain_pipeline.lake.staging import PER_SOURCE
from brain_pipeline.lake.tables import Frames
from brain_pipeline.models.llm import describe_usage
from brain_pipeline.pipeline.corpus import is_backfilled, needs_parsing
from brain_pipeline.pipeline.extractions import Extraction
from brain_pipeline.pipeline.old_chunks import OldChunks
from brain_pipeline.pipeline.parsed_chunks import read_sources
from brain_pipeline.pipeline.runner import Runner
from brain_pipeline.pipeline.stages import BUILD, STAGES
from brain_pipeline.schema.reports import CompileReport, LlmUsage
from brain_pipeline.schema.tables.corpus import CHUNKS, SOURCES
from brain_pipeline.sources.away import away_warnings
from brain_pipeline.sources.ocr_cache import OcrCache


def dry_run(runner: Runner) -> CompileReport:
    """Each stage that may cost money tells `runner.llm.plan` of its prompts, so the runner is of no further use."""
    corpus, head, parse = runner.corpus, runner.inputs.head, STAGES["parsed_chunks"]
    days, due = runner.days(parse), corpus.backlog.filter(needs_parsing(runner.options))
    held = corpus.rows(SOURCES, CHUNKS, among=corpus.backlog.join(due, on="source_id", how="anti"))
    ocr = OcrCache(runner.brain, runner.progress, dry_run=True)
    read = _joined(runner.call(parse, read_sources, due=due, tries=Counter(), ocr=ocr))
    parsed = _joined([held, OldChunks(corpus, due.filter(~is_backfilled(runner.options))).put_back(read)])
    extraction = runner.call(STAGES["extractions"], Extraction)
    for stage in BUILD:
        if stage.asks_a_server:
            runner.call(stage, stage.module.plan, parsed=parsed, linked=partial(_link, runner, extraction, parsed))

    files, whole = corpus.count_files(parsed["sources"]), runner.llm.usage
    failed = parsed["sources"].filter(status="failed").sort("source_id").select("path", "error")
    warnings = away_warnings(runner.inputs.scan.away)
    warnings += [f"cannot read {path}: {error}" for path, error in failed.iter_rows()]
    if ocr.pages_left:
        warnings.append(f"OCR has yet to read {counted(ocr.pages_left, 'page')}, whose text is not in this estimate.")
    stale = _stale_chunks(extraction, held, OldChunks(corpus, due).put_back(read))
    if stale and not runner.options.replace_stale:
        warnings.append(stale_notice(stale))
    if (allowed := _within_caps(whole, runner.brain.config.compiler)) != whole:
        warnings.append(f"a cap would stop this run early. All of the work takes {describe_usage(whole)}.")
    return CompileReport(
        snapshot=head.id if head else None,
        changed=bool(days or files.added or files.changed or files.removed) or head is None,
        dry_run=True,
        files=files,
        nodes=None,
        edges=None,
        stale_chunks=stale,
        warnings=warnings,
        away=runner.inputs.scan.away,
        llm=allowed,
    )


def _joined(batches: Iterable[Frames]) -> Frames:
    listed = list(batches)
    return {t.name: pl.concat([t.frame(), *(batch[t.name] for batch in listed)]) for t in (SOURCES, CHUNKS)}


def _stale_chunks(extraction: Extraction, held: Frames, read: Frames) -> int:
    """Those that a compile would leave, and so a backfill would redo."""
    corpus = extraction.corpus
    served = extraction.cache.with_recipes(**read, replace_stale=False)
    sources, chunks = _joined([held, {**read, "chunks": served}]).values()
    chunks = chunks.filter(~pl.col("recipe_id").is_in(corpus.outdated_recipes))
    return corpus.summary(sources, chunks).stale_chunks(extraction.recipe.id)


def _link(runner: Runner, extraction: Extraction, parsed: Frames) -> Frames:
    """The graph, in memory. Where no model has read a chunk yet, the rules stand in."""
    corpus, nodes = runner.corpus, STAGES["nodes"]
    due = corpus.backlog.filter(pl.col("unruled") | needs_parsing(runner.options))
    sources, chunks = (parsed[name].join(due, on="source_id", how="semi") for name in ("sources", "chunks"))
    new = extraction.tables(sources, extraction.cache.with_recipes(sources, chunks, replace_stale=False))
    held = corpus.rows(*PER_SOURCE)
    tables = {name: pl.concat([rows.join(due, on="source_id", how="anti"), new[name]]) for name, rows in held.items()}
    linked: Frames = runner.call(nodes, nodes.module.run, tables=tables, delta=None).tables
    return {**tables, **linked}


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
        reasoning_tokens=round(whole.reasoning_tokens * share),
        cost_usd=whole.cost_usd and whole.cost_usd * share,
    )
