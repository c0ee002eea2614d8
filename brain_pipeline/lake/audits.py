"""The rules that every snapshot keeps. Publishing runs them all, and Dagster shows each as an asset check."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

import polars as pl
import polars.selectors as cs

from brain_pipeline.lake.delta import Delta
from brain_pipeline.lake.frames import SPAN, quotes_at
from brain_pipeline.lake.tables import Frames, among
from brain_pipeline.schema.tables import TABLES


@dataclass(frozen=True)
class Audited:
    """Tables, and how they differ from a snapshot that passed its audits. Without a `delta`, every row is looked at."""

    tables: Frames
    delta: Delta | None = None

    def gained_copies(self, table: str) -> bool:
        """A delta does not list a further copy of an unchanged row, so only the count of rows shows one."""
        if self.delta is None:
            return False
        gone, come = self.delta[table]
        return self.tables[table].height != self.delta.before.rows(table) - gone.height + come.height

    def changed(self, *columns: str, others: Collection[str] = ()) -> list[pl.DataFrame]:
        """For each `table.column`, the rows with a value that came or went in any of these columns.

        They have that column, and those of the `others` that their table has.
        """
        named = [column.split(".") for column in columns]
        frames = [self.tables[table].select(cs.by_name(name, *others, require_all=False)) for table, name in named]
        if self.delta is None:
            return frames
        values = pl.concat(rows[column] for table, column in named for rows in self.delta[table])
        return [among(frame, **{column: values}) for frame, (_, column) in zip(frames, named, strict=True)]

    def may_dangle(self, table: str, column: str, other: str, key: str) -> pl.Series:
        """The values of a column that refers to another table's key: those that came, and those whose row went."""
        values = self.tables[table][column]
        if self.delta is None:
            return values.drop_nulls()
        (gone, come), new = self.delta[other], self.delta[table].come[column].drop_nulls()
        lost = set(gone[key]) - set(come[key])
        return pl.concat([new, values.filter(values.is_in(lost))]) if lost else new


Audit = Callable[[Audited], Iterator[str]]
"""Yields a sentence for each broken rule. They give counts and never text, as they reach Dagster's logs."""


def keys(audited: Audited) -> Iterator[str]:
    """Each table's key is unique, and no required column is null."""
    for table in (table for table in TABLES.values() if audited.tables[table.name].height):
        (changed,) = audited.changed(f"{table.name}.{table.key[0]}", others=table.key[1:])
        key = (audited.tables[table.name] if audited.gained_copies(table.name) else changed).select(table.key)
        # Distinct hashes prove distinct keys, at a fraction of the cost.
        if key.hash_rows().n_unique() < key.height and (repeated := key.height - key.n_unique()):
            yield f"{table.name} repeats {repeated} keys"
        for column in table.columns:
            if not column.nullable and (nulls := audited.tables[table.name][column.name].null_count()):
                yield f"{table.name}.{column.name} is null in {nulls} rows"


def references(audited: Audited) -> Iterator[str]:
    """Each edge has both its endpoints, and every other reference leads to a row."""
    for table in TABLES.values():
        for column in table.columns:
            if column.references and audited.tables[table.name].height:
                other, key = column.references.split(".")
                values = audited.may_dangle(table.name, column.name, other, key)
                if dangling := _lacking(values, audited.tables[other][key]) if len(values) else 0:
                    yield f"{table.name}.{column.name} has {dangling} values that {column.references} lacks"


def citations(audited: Audited) -> Iterator[str]:
    """Each node and edge has evidence, and all evidence is for one of them."""
    nodes, edges, evidence = audited.changed("nodes.canonical_id", "edges.edge_id", "evidence.subject_id")
    subjects, cited = pl.concat([nodes["canonical_id"], edges["edge_id"]]), evidence["subject_id"]
    if uncited := _lacking(subjects, cited):
        yield f"{uncited} nodes or edges have no evidence"
    if stray := _lacking(cited, subjects):
        yield f"{stray} rows of evidence are for no node or edge"


def quotes(audited: Audited) -> Iterator[str]:
    """Each quote is exactly the text of its chunk between its offsets."""
    evidence, chunks = audited.changed("evidence.chunk_id", "chunks.chunk_id", others=(*SPAN[1:], "quote", "text"))
    quoted = evidence.filter(evidence.hash_rows().is_first_distinct()).drop_nulls("chunk_id")
    held = (quoted["quote"] != "") & (quoted["quote"] == quotes_at(quoted, chunks))
    if false := (~held.fill_null(False)).sum():
        yield f"{false} quotes are not what their chunk says"


def _lacking(values: pl.Series, known: pl.Series) -> int:
    """Hashes are compared far sooner than texts, and one that is lacking proves that its text is."""
    asked, hashes = values.hash(), known.hash()
    if len(asked) < len(hashes):  # It is quicker to build the set of the fewer.
        hashes = hashes.filter(hashes.is_in(asked.implode()))
    return int((~asked.is_in(hashes.implode())).sum())


AUDITS: tuple[Audit, ...] = (keys, references, citations, quotes)


def run_audits(tables: Frames, delta: Delta | None = None) -> dict[str, list[str]]:
    """The faults that each audit finds, by its name."""
    return {audit.__name__: list(audit(Audited(tables, delta))) for audit in AUDITS}
