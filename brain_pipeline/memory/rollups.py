"""Rollups: each entity's activity by week and month, and the weekly leaderboard.

They are a function of the events, the settings and the date. A run writes those that differ from what is stored.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Any

from brain_pipeline.core.names import slug
from brain_pipeline.memory import store
from brain_pipeline.memory.intake import PIPELINE
from brain_pipeline.memory.periods import Period, Unit
from brain_pipeline.memory.session import Session
from brain_pipeline.memory.text import text_hash
from brain_pipeline.memory.translations import Wording, wordings
from brain_pipeline.schema.events import MAX_TEXT_CHARS
from brain_pipeline.schema.memories import Memory, Statement

MAX_NAMED = 20

_KINDS: dict[Unit, str] = {"week": "weekly", "month": "monthly"}
_OWN = f"kind = 'rollup' and source = '{PIPELINE}'"


@dataclass
class Activity:
    sources: Counter[str] = field(default_factory=Counter)
    actors: Counter[str] = field(default_factory=Counter)
    entities: Counter[str] = field(default_factory=Counter)


@dataclass
class ActivityCounts:
    people: dict[tuple[Period, str], Activity] = field(default_factory=lambda: defaultdict(Activity))
    entities: dict[tuple[Period, str], Activity] = field(default_factory=lambda: defaultdict(Activity))
    weeks: dict[Period, Activity] = field(default_factory=lambda: defaultdict(Activity))


@dataclass
class Plan:
    write: list[Statement]
    retire: list[Memory]

    def __bool__(self) -> bool:
        return bool(self.write or self.retire)


def plan_rollups(session: Session) -> Plan:
    held = {each.source_ref: each for each in store.select_memories(session, f"where state = 'active' and {_OWN}")}
    since = _horizon(session, list(held.values()))
    wanted = {each.source_ref: each for each in _rollups(session, _count(session, since))}
    # What a person archived or forgot stays away until it has something else to say.
    dismissed = f"""select source_ref, text_hash from memories where {_OWN} and state in ('archived', 'forgotten')
                    and json_extract(properties, '$.retired') is null"""
    unwanted = set(session.run(dismissed))
    write = [
        each
        for ref, each in wanted.items()
        if not (ref in held and _says_the_same(held[ref], each))
        and (ref in held or (ref, text_hash(each.text)) not in unwanted)
    ]
    retire = [each for ref, each in held.items() if ref not in wanted and each.properties["first"] >= since.isoformat()]
    return Plan(write, retire)


def refresh_rollups(session: Session) -> int:
    plan = plan_rollups(session)
    for rollup in plan.write:
        store.insert(session, rollup, "active", "Learning counted the period's events.")
    for memory in plan.retire:
        retired = memory.properties | {"retired": True}
        store.move(session, memory, "archived", "The settings or the date no longer call for it.", properties=retired)
    return len(plan.write)


def _says_the_same(memory: Memory, rollup: Statement) -> bool:
    return (memory.text, memory.entities) == (rollup.text, rollup.entities)


def _horizon(session: Session, held: list[Memory]) -> date:
    """However old, a rollup that says "this week" or "last month" is worded again."""
    month = Period.around("month", session.today)
    for _ in range(session.config.rollups.history_months):
        month = month.previous
    worded = (date.fromisoformat(each.properties["first"]) for each in held if each.properties["relative"])
    return min([month.first, *worded])


def _count(session: Session, since: date) -> ActivityCounts:
    query = """select at, source, iif(by_agent, null, actor) as actor, entities from events
               where at >= ? and at <= ? and not by_pipeline order by at, seq"""
    # "ana" and "Ana" are one person, spelled as the roster or else as the first event has it.
    spelled = {slug(name): name for name in session.config.rollups.roster}
    counted = ActivityCounts()
    for row in session.rows(query, [session.start_of(since), session.now]):
        day = session.day_of(datetime.fromisoformat(row["at"]))
        actor = row["actor"] and spelled.setdefault(slug(row["actor"]), row["actor"])
        for period in (each for unit in _KINDS if (each := Period.around(unit, day)).first >= since):
            tallies = [counted.entities[period, entity] for entity in row["entities"]]
            if actor:
                tallies.append(counted.people[period, actor])
            if actor and period.unit == "week":
                tallies.append(counted.weeks[period])
            for activity in tallies:
                activity.sources[row["source"]] += 1
                activity.actors.update([actor] if actor else [])
                activity.entities.update(row["entities"])
    return counted


def _rollups(session: Session, counted: ActivityCounts) -> Iterator[Statement]:
    this_week = Period.around("week", session.today)
    # A quiet week needs its leaderboard too, or a question about it would find another week's.
    has_actors = session.value(
        "select 1 from events where actor is not null and not by_agent and at <= ?", [session.now]
    )
    quiet = [this_week, this_week.previous] if has_actors or session.config.rollups.roster else []
    for wording in wordings(session.config):
        for week in sorted({*counted.weeks, *quiet}):
            yield _leaderboard(session, wording, week, counted.weeks.get(week, Activity()))
        for (period, entity), activity in counted.entities.items():
            yield _activity(session, wording, period, entity, activity, is_person=False)
        for (period, person), activity in counted.people.items():
            yield _activity(session, wording, period, person, activity, is_person=True)


def _leaderboard(session: Session, wording: Wording, week: Period, activity: Activity) -> Statement:
    dates = wording.dates(week)
    when = wording.relative(week, session.today) or wording.during.format(dates=dates)
    ranked = sorted(activity.actors.items(), key=lambda pair: (-pair[1], pair[0]))
    idle = [
        name for name in {slug(n): n for n in session.config.rollups.roster}.values() if name not in activity.actors
    ]
    if ranked:
        leaders = Counter({name: count for name, count in ranked if count == ranked[0][1]})
        # Those with one count share a place.
        places = {count: place for place, (_, count) in reversed(list(enumerate(ranked, start=1)))}
        lines = [wording.leader.format(when=when, names=wording.tally(leaders)), wording.ranking.format(dates=dates)]
        lines += (f"{places[count]}. {name}: {count}" for name, count in ranked)
    else:
        lines = [wording.nobody.format(when=f"{when} ({dates})")]
    if idle:
        lines.append(wording.inactive.format(names=wording.comma.join(idle)))
    counts = dict(ranked) | dict.fromkeys(idle, 0)
    about = {"rollup": "leaderboard", "title": wording.leaderboard.format(when=when), "counts": counts}
    entities = sorted(activity.entities)
    return _statement(session, wording, week, "leaderboard", lines, entities, about | {"people": list(counts)})


def _activity(
    session: Session, wording: Wording, period: Period, subject: str, activity: Activity, *, is_person: bool
) -> Statement:
    dates, relative = wording.dates(period), wording.relative(period, session.today)
    title = wording.activity.format(entity=subject, when=relative or wording.during.format(dates=dates))
    lines = [
        f"{title} ({dates})." if relative else f"{title}.",
        wording.events.format(count=activity.sources.total()),
        wording.by_source.format(tally=wording.source_tally(activity.sources)),
    ]
    if is_person and activity.entities:
        lines.append(wording.by_entity.format(tally=wording.tally(activity.entities, MAX_NAMED)))
    if not is_person and activity.actors:
        lines.append(wording.by_actor.format(tally=wording.tally(activity.actors, MAX_NAMED)))
    counts = dict(sorted(activity.actors.items()))
    about = {"rollup": _KINDS[period.unit], "title": title, "counts": counts, "people": list(counts)}
    name = f"actor:{slug(subject)}" if is_person else f"entity:{subject[:900]}"
    entities = sorted(activity.entities) if is_person else [subject]
    return _statement(session, wording, period, name, [" ".join(lines)], entities, about)


def _statement(
    session: Session,
    wording: Wording,
    period: Period,
    name: str,
    lines: list[str],
    entities: list[str],
    about: dict[str, Any],
) -> Statement:
    end = session.start_of(period.following.first) - timedelta(seconds=1)
    of_period = {"period": period.name, "first": period.first.isoformat(), "language": wording.language}
    return Statement(
        text="\n".join(lines)[:MAX_TEXT_CHARS],
        kind="rollup",
        entities=entities,
        valid_at=min(end, session.now),
        source=PIPELINE,
        source_ref=f"rollup:{name}:{period.name}:{wording.language}",
        properties=about | of_period | {"relative": wording.relative(period, session.today) is not None},
    )
