"""What the last snapshot knows of statements, so that an edit reads and compares only those that it changed."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import astuple, fields

import polars as pl

from brain_pipeline.claims import Claim, Comparison, Verdict
from brain_pipeline.claims.commitment import Commitment
from brain_pipeline.claims.commitments import Judge, compare_commitments
from brain_pipeline.lake.delta import Delta, DerivedDelta
from brain_pipeline.lake.tables import Frames
from brain_pipeline.schema.memo_tables import FOUND_STATEMENTS, STATEMENT_HASHES, STATEMENT_VERDICTS
from brain_pipeline.schema.statements import STATUSES
from brain_pipeline.statements import votes
from brain_pipeline.statements.corrections import Corrections
from brain_pipeline.statements.statement import Statement

_OF_STATEMENT = [each.name for each in fields(Statement) if each.name in FOUND_STATEMENTS.column_names]
_OF_COMMITMENT = ("text", "stated_on", "content_hash", "kind", "matter", "above", "people", "status")
_FOLLOWED_BY = (*_OF_COMMITMENT, "source_id", "quote", "heading", "context")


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
    hashes = rows.select(_FOLLOWED_BY).hash_rows().reinterpret(signed=True)
    return FOUND_STATEMENTS.conform(rows.with_columns(ordinal=pl.int_range(pl.len()).over("source_id"), hash=hashes))


def from_rows(rows: pl.DataFrame, language: str) -> dict[Statement, Commitment]:
    """The reverse of `to_rows`, in the order of the rows."""
    found = {}
    commitments = rows.select(*_OF_COMMITMENT, "keys", "hash").iter_rows()
    for row, said in zip(rows.select(_OF_STATEMENT).iter_rows(named=True), commitments, strict=True):
        text, stated_on, content_hash, kind, heading, above, people, status, keys, number = said
        claim = Claim(text, stated_on, content_hash)
        commitment = Commitment(claim, kind, language, heading, above, tuple(people), bool(status), number)
        commitment.keys = tuple(keys)
        found[Statement(**row)] = commitment
    return found


class Verdicts:
    """The statements to follow, and how each compares with the threads before it. Stored verdicts are used again.

    Which threads those are depends on all earlier statements and on people's corrections, so a statement is settled
    only before the first change. Past that, a pair's verdict may still be known.
    """

    def __init__(
        self, found: pl.DataFrame, delta: Delta | None, judge: Judge, corrections: Corrections, language: str
    ) -> None:
        rows = found.sort("stated_on", "source_id", "ordinal").with_columns(number=pl.int_range(pl.len()))
        self._derived = DerivedDelta.of(delta, STATEMENT_HASHES)
        is_settled = pl.col("number") < _first_change(rows, corrections, self._derived)
        known = delta.earlier[STATEMENT_VERDICTS.name] if delta else STATEMENT_VERDICTS.frame()
        self._judge, self._kept, self._by_pair = judge, known.filter(is_settled), _by_pair(known.filter(~is_settled))
        related = self._kept.filter(pl.col("verdict") != Verdict.BOTH_TRUE.value).sort(STATEMENT_VERDICTS.key)
        ends_something = pl.col("number").is_in(related["number"].implode())
        rows = rows.filter(~is_settled | pl.col("kind").is_in(list(STATUSES)) | ends_something)

        self.statements = from_rows(rows, language)
        """In the order of their days, and without the many reports that are known to end nothing."""
        self._numbers = dict(zip(self.statements, rows["number"], strict=True))
        self._related = {each: list[tuple[int, Comparison]]() for each in rows.filter(is_settled)["number"]}
        for number, _, thread, _, verdict, confidence in related.iter_rows():
            self._related[number].append((thread, Comparison(Verdict(verdict), confidence)))
        self._new: list[tuple[int, int, int, int, str, float]] = []

    def on(self, statement: Statement, near: Callable[[], Mapping[int, Commitment]]) -> list[tuple[int, Comparison]]:
        """The threads that a statement repeats or ends, by number. `near` gives those that are worth comparing."""
        number, later = self._numbers[statement], self.statements[statement]
        if (related := self._related.get(number)) is not None:
            return related
        related = []
        for place, (thread, earlier) in enumerate(near().items()):
            found = self._by_pair.get(pair := hash((earlier.hash, later.hash))) or self._compare(earlier, later)
            self._new.append((number, place, thread, pair, *found))
            if found.verdict != Verdict.BOTH_TRUE:
                related.append((thread, found))
        return related

    def tables(self) -> dict[str, pl.DataFrame]:
        """`statement_verdicts`, with those of these statements and no others, and `statement_hashes`."""
        verdicts = pl.concat([self._kept, pl.DataFrame(self._new, STATEMENT_VERDICTS.schema, orient="row")])
        return {STATEMENT_VERDICTS.name: verdicts, STATEMENT_HASHES.name: self._derived.hashes}

    def _compare(self, earlier: Commitment, later: Commitment) -> Comparison:
        if votes.was_held(earlier, later):
            return Comparison(Verdict.CHANGE, 1)
        return compare_commitments(earlier, later, self._judge)


def _first_change(rows: pl.DataFrame, corrections: Corrections, derived: DerivedDelta) -> int:
    """The first `number` under which another statement stands than last time. A correction changes all."""
    setting = list(map(astuple, corrections.all))
    return min(derived.changed("order", "number", rows.select("number", "hash"), setting=setting), default=rows.height)


def _by_pair(verdicts: pl.DataFrame) -> dict[int, Comparison]:
    found: dict[int, Comparison] = {}
    for verdict, confidence, pairs in verdicts.group_by("verdict", "confidence").agg("pair").iter_rows():
        found |= dict.fromkeys(pairs, Comparison(Verdict(verdict), confidence))
    return found
