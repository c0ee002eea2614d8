"""Builds the table `statements` from what each source states, the graph and the journal."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

import polars as pl

from brain_pipeline.core.hashing import digest
from brain_pipeline.lake.tables import Frames
from brain_pipeline.schema.tables.statements import STATEMENTS
from brain_pipeline.statements.attribution import Attribution
from brain_pipeline.statements.corrections import Corrections
from brain_pipeline.statements.extraction import Extracted
from brain_pipeline.statements.history import History, commitment_of
from brain_pipeline.statements.memo import Verdicts, to_rows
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
    verdicts: Verdicts, corrections: Corrections, node_now: Callable[[str], str | None]
) -> pl.DataFrame:
    stated = corrections.apply(History(corrections, verdicts).follow(), node_now)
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


def without_boilerplate(found: pl.DataFrame) -> pl.DataFrame:
    """What nobody marked or owns, and stands in the same words and place day after day, is the agenda's template."""
    is_unclaimed = (pl.col("model_id") != RULES) & (pl.col("owner_name").fill_null("") == "")
    said = found.select("quote", "heading", "context").hash_rows()
    days = found.select("stated_on", said=said).filter(found.select(is_unclaimed).to_series()).unique()
    routine = days["said"].value_counts().filter(pl.col("count") >= BOILERPLATE_DAYS)
    return found.filter(~said.is_in(routine["said"].implode()))
