"""Builds the table `statements` from what each source states, the graph and the journal."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

import polars as pl

from brain_pipeline.core.hashing import digest
from brain_pipeline.lake.tables import Frames
from brain_pipeline.schema.tables.statements import STATEMENTS
from brain_pipeline.statements.attribution import Attribution
from brain_pipeline.statements.corrections import Corrections
from brain_pipeline.statements.extraction import Extracted
from brain_pipeline.statements.history import History, commitment_of
from brain_pipeline.statements.memo import Verdicts, from_rows, to_rows
from brain_pipeline.statements.method import RULES
from brain_pipeline.statements.statement import Statement

BOILERPLATE_DAYS = 4


def found_statements(by_source: Mapping[str, Sequence[Extracted]], tables: Frames, language: str) -> pl.DataFrame:
    """The rows of these sources in the table of that name."""
    attribution = Attribution(tables, {each.chunk_id for found in by_source.values() for each in found}, language)
    return to_rows(
        (each, commitment_of(each, attribution.content_hashes[each.chunk_id], language))
        for each in attributed(by_source, attribution)
    )


def statements_table(
    found: pl.DataFrame,
    corrections: Corrections,
    node_now: Callable[[str], str | None],
    verdicts: Verdicts,
    language: str,
) -> pl.DataFrame:
    commitments = from_rows(found, language)
    statements = _without_boilerplate([each for each in commitments if not corrections.rejects(each)])
    History(corrections, verdicts).follow({each: commitments[each] for each in statements})
    stated = corrections.apply([each for each in statements if not each.is_report], node_now)
    columns = {name: [getattr(each, name) for each in stated] for name in STATEMENTS.column_names}
    return pl.DataFrame(columns, schema=STATEMENTS.schema)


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
