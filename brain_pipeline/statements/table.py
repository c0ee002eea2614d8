"""Builds the table `statements` from what each source states, the graph and the journal."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict

import polars as pl

from brain_pipeline.claims.commitments import Judge
from brain_pipeline.core.hashing import digest
from brain_pipeline.lake.tables import Frames
from brain_pipeline.schema.tables.statements import STATEMENTS
from brain_pipeline.statements.attribution import Attribution
from brain_pipeline.statements.corrections import Corrections
from brain_pipeline.statements.extraction import Extracted
from brain_pipeline.statements.history import History
from brain_pipeline.statements.method import RULES
from brain_pipeline.statements.statement import Statement

BOILERPLATE_DAYS = 4


def statements_table(
    by_source: Mapping[str, Sequence[Extracted]],
    tables: Frames,
    corrections: Corrections,
    node_now: Callable[[str], str | None],
    judge: Judge,
    language: str,
) -> pl.DataFrame:
    attribution = Attribution(tables, {each.chunk_id for found in by_source.values() for each in found}, language)
    statements = _without_boilerplate(
        [each for each in attributed(by_source, attribution) if not corrections.rejects(each)]
    )
    History(corrections, judge, language).follow(statements, attribution.content_hashes)
    stated = corrections.apply([each for each in statements if not each.is_report], node_now)
    return STATEMENTS.frame(map(asdict, stated))


def attributed(by_source: Mapping[str, Sequence[Extracted]], attribution: Attribution) -> Iterator[Statement]:
    """With the reports, in reading order."""
    repeats = Counter[tuple[str, ...]]()
    for source_id, found in sorted(by_source.items()):
        for each in found:
            statement = Statement(each.kind, source_id, each.chunk_id, each.char_start, each.char_end, each.quote)
            statement.heading, statement.context = each.heading, each.context
            statement.confidence, statement.model_id = each.confidence, each.model_id
            statement.status = each.outcome or ""
            repeats[said := (source_id, each.kind, each.quote)] += 1
            statement.statement_id = digest(*said, repeats[said])[:16]
            attribution.fill(statement, each)
            yield statement


def _without_boilerplate(statements: list[Statement]) -> list[Statement]:
    """What nobody marked or owns, and stands in the same words and place day after day, is the agenda's template."""
    days = defaultdict(set)
    for each in statements:
        if each.model_id != RULES and not each.owner_name:
            days[each.quote, each.heading, each.context].add(each.stated_on)
    return [
        each for each in statements if len(days.get((each.quote, each.heading, each.context), ())) < BOILERPLATE_DAYS
    ]
