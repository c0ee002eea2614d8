"""What each piece of evidence for an edge claims about its role and its time."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any, NamedTuple

import polars as pl

from brain_pipeline.domains.spec import Domain
from brain_pipeline.extraction.appointments import Appointment, appointments, names_a_body
from brain_pipeline.extraction.bodies import WORKS_FOR
from brain_pipeline.extraction.names import overlap
from brain_pipeline.lake.tables import Frames, among
from brain_pipeline.periods.roles import role_in
from brain_pipeline.periods.wording import Phase, Time, Wording, dated, read_wording
from brain_pipeline.schema.documents import Range
from brain_pipeline.schema.facts import Role

LASTING_WHEN_PAST = ("FAMILY_OF", "PART_OF")
"""For these, a past tense as in "was the son of" or "was part of" says nothing of an end."""
_IN_A_LIST = ("listed", "labelled")
_GROUNDS = ("according to ", "after ", "based on ", "following ")


class EdgeClaim(NamedTuple):
    edge_id: str
    from_node: str
    to_node: str
    label: str | None
    wording: Wording
    stated_on: date | None
    source_id: str
    quote: str | None
    is_of_minutes: bool = False
    """Whether it was read as minutes say it, in which the body may be implied."""
    is_listed: bool = False
    """Whether it is only a role beside a name in a list."""


def entity_evidence(tables: Frames, domain: Domain) -> pl.DataFrame:
    """The evidence for each edge between two entities, with its edge's columns and the day on which it was stated."""
    own_types = [spec.name for spec in domain.node_types]
    entities = tables["nodes"]["canonical_id"].filter(tables["nodes"]["node_type"].is_in(own_types))
    edges = among(tables["edges"].select("edge_id", "edge_type", "from_node", "to_node"), from_node=entities)
    edges = among(edges, to_node=entities)
    evidence = among(tables["evidence"], subject_id=edges["edge_id"])
    return with_stated_on(edges.join(evidence, left_on="edge_id", right_on="subject_id"), tables)


def with_stated_on(evidence: pl.DataFrame, tables: Frames) -> pl.DataFrame:
    chunks = among(tables["chunks"].select("chunk_id", of_chunk="stated_on"), chunk_id=evidence["chunk_id"])
    sources = among(tables["sources"].select("source_id", of_source="stated_on"), source_id=evidence["source_id"])
    return (
        evidence.join(chunks, on="chunk_id", how="left")
        .join(sources, on="source_id", how="left")
        .with_columns(stated_on=pl.coalesce("of_chunk", "of_source"))
        .drop("of_chunk", "of_source")
    )


def read_claims(evidence: pl.DataFrame, tables: Frames) -> Iterator[EdgeClaim]:
    """In the order of the sources' ids and of their text, so that no result depends on the order of arrival."""
    is_cited = pl.col("chunk_id").is_in(evidence["chunk_id"].drop_nulls().implode())
    mentions = tables["mentions"].filter(is_cited).filter(role=Role.NAME.value).sort("char_start", "char_end")
    names = mentions.select("chunk_id", "canonical_id", "char_start", "char_end").rows_by_key(
        ["chunk_id", "canonical_id"]
    )
    targets = tables["nodes"].join(evidence, left_on="canonical_id", right_on="to_node", how="semi")
    called = {key: (name, *more) for key, name, more in targets.select("canonical_id", "name", "aliases").iter_rows()}
    days = tables["times"].filter(is_cited).sort("char_start")
    times = days.select("chunk_id", "char_start", "char_end", "first_day", "last_day").rows_by_key("chunk_id")
    for row in evidence.sort("source_id", "chunk_id", "char_start", "char_end", "edge_id").iter_rows(named=True):
        label, wording = row["label"], Wording(Phase.HOLDS)
        ids, said = (
            (row["edge_id"], row["from_node"], row["to_node"]),
            (row["stated_on"], row["source_id"], row["quote"]),
        )
        if row["quote"]:
            starts, ends = (
                _inside(names.get((row["chunk_id"], row[end]), []), row) for end in ("from_node", "to_node")
            )
            ends = ends or _written(called[row["to_node"]], row["quote"])
            start, end = _nearest(starts or [(0, 0)], ends or [(0, 0)])
            own_times = [Time(*time) for time in _inside(times.get(row["chunk_id"], []), row)]
            is_of_minutes = row["edge_type"] == WORKS_FOR and row["stated_on"]
            if is_of_minutes and (own := _of_person(row["quote"], starts)):
                own_times = _after_its_ground(row["quote"], own[0], own_times)
                told = [each for each in own if _is_of_body(row["quote"], each, ends)]
                for each in told:
                    worded = _worded(row["quote"], each, own_times)
                    yield EdgeClaim(*ids, *worded, *said, is_of_minutes=True, is_listed=each.change in _IN_A_LIST)
                if told:
                    continue
                if any(each.change == "listed" or overlap(each.body, end) for each in own):
                    yield EdgeClaim(*ids, label, wording, *said)  # The role is that in another body of the quote.
                    continue
            role = role_in(row["quote"], start, end) if row["edge_type"] != "FAMILY_OF" else None
            label, wording = label or role, read_wording(row["quote"], start, end, own_times)
            if wording.phase == Phase.HELD and row["edge_type"] in LASTING_WHEN_PAST and not role:
                wording = wording._replace(phase=Phase.HOLDS)
        yield EdgeClaim(*ids, label, wording, *said)


def _written(names: Iterable[str], quote: str) -> list[Range]:
    """Where a name stands that is no mention of its own, as "TAC" in "TAC Chair"."""
    return [found.span() for name in names if name in quote for found in re.finditer(rf"\b{re.escape(name)}\b", quote)]


def _of_person(quote: str, people: list[Range]) -> list[Appointment]:
    return [each for each in appointments(quote) if any(overlap(each.person, span) for span in people)]


def _is_of_body(quote: str, appointment: Appointment, bodies: list[Range]) -> bool:
    """Words that name no body speak of none that the quote names, such as a firm."""
    if names_a_body(quote, appointment):
        return any(overlap(appointment.body, span) for span in bodies)
    return not bodies


def _after_its_ground(quote: str, appointment: Appointment, times: list[Time]) -> list[Time]:
    """In "After the election of last spring, we welcome Ada", she does not begin in spring."""
    end = quote.find(", ", 0, appointment.span[0]) if quote.lower().startswith(_GROUNDS) else -1
    return [time for time in times if time.start > end]


def _worded(quote: str, appointment: Appointment, times: list[Time]) -> tuple[str | None, Wording]:
    """The year in "elected chair for 2027" or "the 2026 board" is not the day on which that happened."""
    phase = Phase.HOLDS if appointment.change in _IN_A_LIST else Phase(appointment.change)
    days = [time for time in times if not re.search(r"\b(?:for|the|an?) $", quote[: time.start])]
    return appointment.label, dated(quote, phase, days)


def _inside(spans: list[Any], quoted: dict[str, Any]) -> list[Any]:
    """Those of a chunk's spans that lie in a quote, counted from the quote's start."""
    first, last = quoted["char_start"], quoted["char_end"]
    return [(start - first, end - first, *rest) for start, end, *rest in spans if first <= start and end <= last]


def _nearest(starts: list[Range], ends: list[Range]) -> tuple[Range, Range]:
    return min(((start, end) for start in starts for end in ends), key=lambda pair: abs(pair[0][0] - pair[1][0]))
