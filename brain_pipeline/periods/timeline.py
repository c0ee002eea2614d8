"""Folds claims into periods, in the order of their days."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from datetime import date
from itertools import groupby

import polars as pl

from brain_pipeline.claims.claim import Claim, Verdict
from brain_pipeline.claims.comparison import compare_by_rules
from brain_pipeline.domains.spec import Domain
from brain_pipeline.extraction.role_words import ONE_HOLDER
from brain_pipeline.lake.tables import Frames
from brain_pipeline.periods.edge_claims import EdgeClaim, read_claims
from brain_pipeline.periods.wording import Phase
from brain_pipeline.schema.tables.periods import EDGE_PERIODS, PERIOD_SOURCES

MEETINGS_OF_A_STAND_IN = 2

_BEGINNING, _ENDING = (Phase.BEGINS, Phase.SUCCEEDS), (Phase.ENDS, Phase.FORMER)


@dataclass
class Period:
    edge_id: str
    label: str | None
    source_id: str
    quote: str | None
    valid_from: date | None = None
    valid_until: date | None = None
    has_ended: bool = False
    first_stated_on: date | None = None
    last_stated_on: date | None = None
    end_stated_on: date | None = None
    end_source_id: str | None = None
    end_quote: str | None = None

    def note(self, stated_on: date | None) -> None:
        days = list(filter(None, (self.first_stated_on, self.last_stated_on, stated_on)))
        self.first_stated_on, self.last_stated_on = min(days, default=None), max(days, default=None)

    def end(self, day: date | None, by: EdgeClaim) -> None:
        self.valid_until, self.has_ended = day and max(day, self.valid_from or day), True
        self.end_stated_on, self.end_source_id, self.end_quote = by.stated_on, by.source_id, by.quote

    def is_open(self, on: date | None) -> bool:
        """An end that was announced beforehand leaves it open until that day."""
        return not self.has_ended or bool(on and self.valid_until and on < self.valid_until)


def edge_periods(evidence: pl.DataFrame, tables: Frames, domain: Domain) -> dict[str, pl.DataFrame]:
    """Those of the edges whose `entity_evidence` is given."""
    both = replace(EDGE_PERIODS, columns=tuple(dict.fromkeys((*EDGE_PERIODS.columns, *PERIOD_SOURCES.columns))))
    is_temporal = pl.col("edge_type").is_in([name for name, spec in domain.edges.items() if spec.temporal])
    changing = both.frame(map(asdict, periods_of(read_claims(evidence.filter(is_temporal), tables))))
    lasting = (
        evidence.filter(~is_temporal)
        .sort("stated_on", "source_id", "chunk_id", "char_start", "char_end", nulls_last=True)
        .group_by("edge_id")
        .agg(pl.first("source_id", "quote"), first_stated_on=pl.min("stated_on"), last_stated_on=pl.max("stated_on"))
        .with_columns(has_ended=False)
    )
    rows = pl.concat([changing, both.conform(lasting)]).with_columns(ordinal=pl.int_range(pl.len()).over("edge_id"))
    return {table.name: table.conform(rows) for table in (EDGE_PERIODS, PERIOD_SOURCES)}


def periods_of(claims: Iterable[EdgeClaim]) -> list[Period]:
    """Undated claims come last. They cannot be set in order, so they neither end nor reopen a dated period."""
    ordered = _without_stand_ins(_with_one_name_a_body(sorted(claims, key=_order)))
    timeline = _Timeline(ordered)
    for claim in ordered:
        timeline.add(claim)
    return [period for periods in timeline.by_pair.values() for period in periods]


def _with_one_name_a_body(claims: list[EdgeClaim]) -> list[EdgeClaim]:
    """Minutes are titled "Executive Council" one year and "Harbour Executive Council" the next, and have one chair."""
    bodies, longer = {claim.to_node for claim in claims if claim.is_of_minutes}, defaultdict(list)
    for body in bodies:
        kind, _, key = body.partition(":")
        words = key.split("-")
        for start in range(1, len(words) - 1):
            longer[f"{kind}:{'-'.join(words[start:])}"].append(body)
    meant = {body: longer[body][0] for body in bodies if len(longer[body]) == 1}
    return [claim._replace(to_node=meant[claim.to_node]) if claim.to_node in meant else claim for claim in claims]


def _without_stand_ins(claims: list[EdgeClaim]) -> list[EdgeClaim]:
    """Someone who is listed as chair for a meeting or two, after which the one before is back, only stood in."""
    by_role, stand_ins = defaultdict(list), set[EdgeClaim]()
    for claim in claims:
        if _has_one_holder(claim) and claim.wording.phase not in _ENDING:
            by_role[claim.to_node, claim.label].append(claim)
    for held in by_role.values():
        runs = [list(run) for _, run in groupby(held, lambda claim: claim.from_node)]
        for before, run, after in zip(runs, runs[1:], runs[2:], strict=False):
            is_brief = len(run) <= MEETINGS_OF_A_STAND_IN and all(claim.is_listed for claim in run)
            if is_brief and before[0].from_node == after[0].from_node and before[0] not in stand_ins:
                stand_ins.update(run)
    return [claim for claim in claims if claim not in stand_ins]


def _has_one_holder(claim: EdgeClaim) -> bool:
    """A firm has many vice presidents, and a list of officers has one."""
    return claim.label in ONE_HOLDER or (claim.is_listed and claim.label == "vice president")


def _day(claim: EdgeClaim) -> date | None:
    """The day that a claim speaks of: the one in its words, or else the one on which it was stated."""
    phase, since, until = claim.wording
    if until and not since and phase != Phase.HOLDS:
        return min(until, claim.stated_on or until)
    return since or claim.stated_on or until


def _order(claim: EdgeClaim) -> tuple[date, bool, date]:
    return _day(claim) or date.max, claim.wording.phase in _ENDING, claim.stated_on or date.max


def _replaces(later: EdgeClaim, earlier: EdgeClaim) -> bool:
    """For a role that may have several holders. "The editor" suggests that it has one, and the comparison decides."""
    if later.wording.phase == Phase.SUCCEEDS:
        return True
    both = [Claim(each.quote or "", _day(each)) for each in (earlier, later)]
    is_definite = all(re.search(rf"\bthe (?:new )?{re.escape(later.label or '')}\b", each.text, re.I) for each in both)
    return is_definite and compare_by_rules(both[0], both[1]).verdict == Verdict.CHANGE


class _Timeline:
    def __init__(self, claims: Iterable[EdgeClaim]) -> None:
        ending = [claim for claim in claims if claim.wording.phase == Phase.ENDS]
        self._given_up = {(each.from_node, each.to_node, _day(each)): each.label for each in ending if each.label}
        self._leaving = {(claim.to_node, claim.source_id, claim.quote): claim.from_node for claim in ending}
        self.by_pair: dict[tuple[str, str], list[Period]] = defaultdict(list)
        self._by_role: dict[tuple[str, str | None], list[tuple[Period, EdgeClaim]]] = defaultdict(list)
        """Each period in an organisation's role, with the latest claim that it held."""

    def add(self, claim: EdgeClaim) -> None:
        claim = self._with_vacated_role(claim)
        (phase, since, until), day = claim.wording, _day(claim)
        known = self.by_pair[claim.from_node, claim.to_node]
        own = [period for period in known if (period.edge_id, period.label) == (claim.edge_id, claim.label)]
        if phase in _ENDING:
            self._end(claim, known, own)
            return
        period = next((period for period in own if period.is_open(day)), None)
        if own and (day is None or (phase == Phase.HELD and not since)):
            period = period or own[-1]
        if period is None:
            period = self._open(claim, day if phase in _BEGINNING else since)
            if phase == Phase.HELD:
                period.end(until, claim)
        elif phase in _BEGINNING and period.first_stated_on == day:
            period.valid_from = period.valid_from or day
        period.note(claim.stated_on)
        if until:
            period.end(until, claim)
        if day and claim.label and (phase != Phase.HELD or since):
            self._take_role(period, claim, day)

    def _with_vacated_role(self, claim: EdgeClaim) -> EdgeClaim:
        """ "Ada replaces Tom" gives her the role that he had there."""
        leaving, day = self._leaving.get((claim.to_node, claim.source_id, claim.quote)), _day(claim)
        if claim.label or claim.wording.phase != Phase.SUCCEEDS or not leaving:
            return claim
        held = (period.label for period in reversed(self.by_pair[leaving, claim.to_node]) if period.is_open(day))
        return claim._replace(label=self._given_up.get((leaving, claim.to_node, day)) or next(filter(None, held), None))

    def _open(self, claim: EdgeClaim, valid_from: date | None) -> Period:
        period = Period(claim.edge_id, claim.label, claim.source_id, claim.quote, valid_from)
        period.note(claim.stated_on)
        self.by_pair[claim.from_node, claim.to_node].append(period)
        return period

    def _end(self, claim: EdgeClaim, known: list[Period], own: list[Period]) -> None:
        """Leaving an organisation ends every role in it, and giving up a role ends that one."""
        (phase, since, until), day = claim.wording, _day(claim)
        if not (own if claim.label else [period for period in known if period.edge_id == claim.edge_id]):
            own = [self._open(claim, since)]
        for period in own if claim.label else known:
            is_same_time = day or not (period.first_stated_on or period.valid_from)
            if is_same_time and (not period.has_ended or (period.valid_until is None and phase == Phase.ENDS)):
                is_news = phase == Phase.ENDS or until or period.source_id != claim.source_id
                period.end((until or day) if is_news else None, claim)

    def _take_role(self, period: Period, claim: EdgeClaim, day: date) -> None:
        """A successor ends the period of whoever had the role. Two who are said to have it on one day both stay."""
        holders = self._by_role[claim.to_node, claim.label]
        others = [(held, by) for held, by in holders if by.from_node != claim.from_node and held.is_open(day)]
        phase = claim.wording.phase
        if _has_one_holder(claim) or (len(others) == 1 and _replaces(claim, others[0][1])):
            for held, by in others:
                if _day(by) != day or (phase in _BEGINNING and by.wording.phase not in _BEGINNING):
                    held.end(day, claim)
                    if claim.is_listed and period.first_stated_on == day:
                        period.valid_from = period.valid_from or day
        holders[:] = [*others, (period, claim)]
