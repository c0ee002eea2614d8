"""The decisions and tasks that an LLM found, which take the head's place in the chunks that it has read."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import polars as pl

from brain_pipeline.schema.facts import STATEMENTS, StatementFact
from brain_pipeline.statements.candidates import Candidate


class Reading(NamedTuple):
    model_id: str
    statements: list[StatementFact]


Readings = Mapping[str, Reading]
"""By chunk id."""


def reading_rows(extractions: pl.DataFrame) -> pl.DataFrame:
    rows = extractions.filter(kind=STATEMENTS)
    return rows.sort("source_id", "ordinal").select("source_id", "chunk_id", "model_id", "properties")


def readings_of(rows: pl.DataFrame) -> Readings:
    return {
        chunk_id: Reading(model_id, [StatementFact(**each) for each in json.loads(listed)[STATEMENTS]])
        for _, chunk_id, model_id, listed in rows.iter_rows()
    }


def placed(reading: Reading, candidates: Sequence[Candidate]) -> Iterator[tuple[StatementFact, Candidate | None]]:
    """Each statement with the sentence of its chunk that holds most of its quote. A heading or a row may be none."""
    for fact in reading.statements:
        shared = [min(fact.char_end, each.span[1]) - max(fact.char_start, each.span[0]) for each in candidates]
        yield fact, candidates[shared.index(most)] if (most := max(shared, default=0)) > 0 else None
