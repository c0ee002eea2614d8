"""Tags: scored from their use, and overruled by a person."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Literal

from brain_pipeline.core.errors import NotFoundError
from brain_pipeline.memory import store
from brain_pipeline.memory.session import Row, Session, check_page
from brain_pipeline.memory.text import tag_names
from brain_pipeline.schema.memories import Page, Tag

HALF_LIFE_DAYS = 60
EVENT_DAY_WEIGHT = 0.3
"""Events count once a day, so that one busy day makes no tag important. A memory weighs its confidence."""
IMPORTANT_WEIGHT = 1.5
"""The weight that gives a score of one half, from which a tag is important."""
UNUSED_AFTER = timedelta(days=90)

_CHOSEN_LEVELS = {"promoted": "important", "demoted": "secondary", "deleted": "secondary"}
_USES = """
    select value, 1, 0, confidence, valid_at from memories, json_each(memories.tags) where state = 'active'
    union all
    select value, 0, count(*), :weight, max(at) from events, json_each(events.tags) where events.tags != '[]'
    group by value, substr(at, 1, 10)"""
_SCORED = "id, score, level, memories, events, last_used_at"


def changed_scores(session: Session) -> list[Row]:
    """The rows of `tags` that scoring would change. Age counts from the latest use of any tag, so idle days don't."""
    uses = [(*use[:4], datetime.fromisoformat(use[4])) for use in session.run(_USES, {"weight": EVENT_DAY_WEIGHT})]
    latest = max((at for *_, at in uses if at <= session.now), default=session.now)
    weights: dict[str, float] = defaultdict(float)
    memories, events, last_used = Counter[str](), Counter[str](), dict[str, datetime]()
    for tag, in_memories, in_events, weight, at in uses:
        weights[tag] += weight * 0.5 ** (max(0, (latest - at).days) / HALF_LIFE_DAYS)
        memories[tag] += in_memories
        events[tag] += in_events
        last_used[tag] = max(at, last_used.get(tag, at))
    held = {row["id"]: row for row in session.rows(f"select {_SCORED} from tags")}
    chosen = dict(session.run("select id, choice from tags where choice is not null").fetchall())
    rows = []
    for tag in sorted(held.keys() | weights.keys()):
        weight = weights.get(tag, 0.0)
        level = _CHOSEN_LEVELS.get(chosen.get(tag, "")) or ("important" if weight >= IMPORTANT_WEIGHT else "secondary")
        used_at = last_used[tag].isoformat(timespec="microseconds") if tag in last_used else held[tag]["last_used_at"]
        score = round(weight / (weight + IMPORTANT_WEIGHT), 3)
        rows.append(
            dict(zip(_SCORED.split(", "), (tag, score, level, memories[tag], events[tag], used_at), strict=True))
        )
    return [row for row in rows if row != held.get(row["id"])]


def score_tags(session: Session) -> int:
    changed = changed_scores(session)
    note_tags(session, [row["id"] for row in changed])
    for row in changed:
        session.run(f"update tags set ({_SCORED}) = ({', '.join(f':{name}' for name in row)}) where id = :id", row)
    return len(changed)


def note_tags(session: Session, tags: Iterable[str]) -> None:
    """List new tags at once. The next learning run scores them."""
    for tag in tags:
        session.run("insert or ignore into tags (id, last_used_at) values (?, ?)", [tag, session.now])


def list_tags(session: Session, levels: Sequence[str], unused: bool | None, limit: int, offset: int) -> Page[Tag]:
    check_page(limit, offset)
    tags = [
        tag
        for tag in _select(session, "where choice is not 'deleted' order by level, score desc, id")
        if tag.level in (levels or [tag.level]) and unused in (None, tag.unused)
    ]
    return Page(items=tags[offset : offset + limit], total=len(tags), limit=limit, offset=offset)


def important_tags(session: Session) -> set[str]:
    return set(session.column("select id from tags where level = 'important'"))


def choose(session: Session, name: str, choice: Literal["promoted", "demoted", "deleted"]) -> Tag:
    """Deleting takes the tag off every memory, and keeps it off. Promoting or demoting allows it again."""
    tag = next(iter(tag_names([name])), "")
    score_tags(session)
    update = "update tags set choice = ?, level = ? where id = ?"
    if not session.run(update, [choice, _CHOSEN_LEVELS[choice], tag]).rowcount:
        raise NotFoundError(f"there is no tag {name}. `brain tags` lists them.")
    if choice == "deleted":
        for memory in store.select_memories(session, "where ? in (select value from json_each(memories.tags))", [tag]):
            kept = [each for each in memory.tags if each != tag]
            store.revise(session, memory, "updated", f"The tag {tag} was deleted.", tags=kept)
        score_tags(session)
    return _select(session, "where id = ?", tag)[0]


def _select(session: Session, clause: str, *values: str) -> list[Tag]:
    carried = set(session.column("select value from memories, json_each(memories.tags) where state = 'active'"))
    tags = [Tag(**row, unused=False) for row in session.rows(f"select * from tags {clause}", values)]
    for tag in tags:
        is_recent = tag.events and tag.last_used_at and tag.last_used_at > session.now - UNUSED_AFTER
        tag.unused = not (tag.id in carried or is_recent or tag.choice == "promoted")
    return tags
