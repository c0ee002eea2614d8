"""The rules that every snapshot keeps. Publishing runs them all, and Dagster shows each as an asset check."""

from collections.abc import Callable, Iterator

import polars as pl

from brain_pipeline.lake.frames import SPAN, quotes_at
from brain_pipeline.lake.tables import Frames
from brain_pipeline.schema.tables import TABLES

Audit = Callable[[Frames], Iterator[str]]
"""Yields a sentence for each broken rule. They give counts and never text, as they reach Dagster's logs."""


def keys(tables: Frames) -> Iterator[str]:
    """Each table's key is unique, and no required column is null."""
    for table in TABLES.values():
        frame = tables[table.name]
        key = frame.select(table.key)
        # Distinct hashes prove distinct keys, at a fraction of the cost.
        if key.hash_rows().n_unique() < key.height and (repeated := key.height - key.n_unique()):
            yield f"{table.name} repeats {repeated} keys"
        for column in table.columns:
            if not column.nullable and (nulls := frame[column.name].null_count()):
                yield f"{table.name}.{column.name} is null in {nulls} rows"


def references(tables: Frames) -> Iterator[str]:
    """Each edge has both its endpoints, and every other reference leads to a row."""
    for table in TABLES.values():
        for column in table.columns:
            if column.references:
                other, name = column.references.split(".")
                if dangling := _lacking(tables[table.name][column.name].drop_nulls(), tables[other][name]):
                    yield f"{table.name}.{column.name} has {dangling} values that {column.references} lacks"


def citations(tables: Frames) -> Iterator[str]:
    """Each node and edge has evidence, and all evidence is for one of them."""
    subjects = pl.concat([tables["nodes"]["canonical_id"], tables["edges"]["edge_id"]])
    cited = tables["evidence"]["subject_id"]
    if uncited := _lacking(subjects, cited):
        yield f"{uncited} nodes or edges have no evidence"
    if stray := _lacking(cited, subjects):
        yield f"{stray} rows of evidence are for no node or edge"


def quotes(tables: Frames) -> Iterator[str]:
    """Each quote is exactly the text of its chunk between its offsets."""
    evidence = tables["evidence"].select(*SPAN, "quote")
    quoted = evidence.filter(evidence.hash_rows().is_first_distinct()).drop_nulls("chunk_id")
    held = (quoted["quote"] != "") & (quoted["quote"] == quotes_at(quoted, tables["chunks"]))
    if false := (~held.fill_null(False)).sum():
        yield f"{false} quotes are not what their chunk says"


def _lacking(values: pl.Series, among: pl.Series) -> int:
    """Hashes are compared far sooner than texts, and one that is lacking proves that its text is."""
    return int((~values.hash().is_in(among.hash().implode())).sum())


AUDITS: tuple[Audit, ...] = (keys, references, citations, quotes)


def run_audits(tables: Frames) -> dict[str, list[str]]:
    """The faults that each audit finds, by its name."""
    return {audit.__name__: list(audit(tables)) for audit in AUDITS}
