"""What the last snapshot knows of statements, so that an edit reads and compares only those that it changed."""

from collections.abc import Iterable
from dataclasses import fields

import polars as pl

from brain_pipeline.claims import Claim, Comparison, Verdict
from brain_pipeline.claims.commitment import Commitment
from brain_pipeline.claims.commitments import Judge, compare_commitments
from brain_pipeline.lake.delta import Delta
from brain_pipeline.lake.tables import Frames
from brain_pipeline.schema.memo_tables import FOUND_STATEMENTS, STATEMENT_VERDICTS
from brain_pipeline.statements import votes
from brain_pipeline.statements.statement import Statement

_OF_STATEMENT = [each.name for each in fields(Statement) if each.name in FOUND_STATEMENTS.column_names]
_OF_COMMITMENT = ("text", "stated_on", "content_hash", "kind", "matter", "above", "people", "status")


def changed_sources(delta: Delta, tables: Frames) -> pl.Series:
    """The sources whose rows of `found_statements` may differ from the last snapshot's."""
    renamed = delta["nodes"].only("canonical_id", "name", "node_type").values("canonical_id")
    naming = tables["mentions"]["source_id"].filter(tables["mentions"]["canonical_id"].is_in(renamed.implode()))
    own = (delta[name].values("source_id") for name in ("extractions", "times", "mentions"))
    return pl.concat([delta.sources, naming, *own]).unique()


def to_rows(found: Iterable[tuple[Statement, Commitment]]) -> pl.DataFrame:
    """The table `found_statements`, from statements in reading order."""
    rows = FOUND_STATEMENTS.frame(
        {name: getattr(statement, name) for name in _OF_STATEMENT}
        | {"text": said.claim.text, "content_hash": said.claim.content_hash, "matter": said.heading}
        | {"above": said.above, "people": said.people, "keys": said.keys}
        for statement, said in found
    )
    hashes = rows.select(_OF_COMMITMENT).hash_rows().reinterpret(signed=True)
    return FOUND_STATEMENTS.conform(rows.with_columns(ordinal=pl.int_range(pl.len()).over("source_id"), hash=hashes))


def from_rows(rows: pl.DataFrame, language: str) -> dict[Statement, Commitment]:
    """The reverse of `to_rows`."""
    rows, found = rows.sort("source_id", "ordinal"), {}
    commitments = rows.select(*_OF_COMMITMENT, "keys", "hash").iter_rows()
    for row, said in zip(rows.select(_OF_STATEMENT).iter_rows(named=True), commitments, strict=True):
        text, stated_on, content_hash, kind, heading, above, people, status, keys, number = said
        claim = Claim(text, stated_on, content_hash)
        commitment = Commitment(claim, kind, language, heading, above, tuple(people), bool(status), number)
        commitment.keys = tuple(keys)
        found[Statement(**row)] = commitment
    return found


class Verdicts:
    """Compares two commitments from `from_rows`, unless the last snapshot has the verdict."""

    def __init__(self, known: pl.DataFrame, judge: Judge) -> None:
        self._judge, self._known = judge, known
        self._last: dict[int, Comparison] = {}
        for verdict, confidence, pairs in known.group_by("verdict", "confidence").agg("pair").iter_rows():
            self._last |= dict.fromkeys(pairs, Comparison(Verdict(verdict), confidence))
        self._reused: list[int] = []
        self._new: dict[int, Comparison] = {}

    def compare(self, earlier: Commitment, later: Commitment) -> Comparison:
        if found := self._last.get(pair := hash((earlier.hash, later.hash))):
            self._reused.append(pair)
        elif votes.was_held(earlier, later):
            found = self._new[pair] = Comparison(Verdict.CHANGE, 1)
        else:
            found = self._new[pair] = compare_commitments(earlier, later, self._judge)
        return found

    def table(self) -> pl.DataFrame:
        """The table `statement_verdicts`: the pairs that were asked for, and no others."""
        reused = self._known.filter(pl.col("pair").is_in(pl.Series(self._reused, dtype=pl.Int64).implode()))
        new = STATEMENT_VERDICTS.frame({"pair": pair, **found._asdict()} for pair, found in self._new.items())
        return pl.concat([reused, new])
