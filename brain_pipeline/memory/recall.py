"""Finding memories by their words, and choosing those that a chat prompt should carry."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from brain_pipeline.core.bm25 import bm25, inverse_frequency
from brain_pipeline.core.budget import count_tokens, pack, shorten
from brain_pipeline.core.errors import UsageError
from brain_pipeline.core.terms import terms, tokens
from brain_pipeline.memory import cues, store
from brain_pipeline.memory.events import list_events
from brain_pipeline.memory.listings import Filter
from brain_pipeline.memory.periods import Period
from brain_pipeline.memory.session import MAX_PAGE, Session, check_page
from brain_pipeline.memory.tags import important_tags
from brain_pipeline.schema.events import StoredEvent
from brain_pipeline.schema.memories import Hit, Memory, Page, Recalled

LENGTH_PENALTY = 0.5
IMPORTANT_TAG_BOOST = 1.25
SUMMARY_WEIGHT = 0.5
"""Rollups and diary entries name everything once, so they count for less unless the prompt is about their time."""
WEAKEST_SHARE = 0.2
"""Of the best score. A long prompt shares some word with almost any memory."""
RECENT_DAYS = 7
EVENTS_CONSIDERED = MAX_PAGE
MAX_EVENT_TOKENS = 60

_SUMMARIES = ("rollup", "diary")


class Window(NamedTuple):
    first: date
    last: date


def search(session: Session, query: str, wanted: Filter, limit: int, offset: int) -> Page[Hit]:
    """By relevance alone, in any state."""
    check_page(limit, offset)
    ranked = sorted(_relevance(session, query, wanted).items(), key=lambda pair: -pair[1])
    return Page(items=_hits(session, ranked[offset : offset + limit]), total=len(ranked), limit=limit, offset=offset)


def recall(session: Session, prompt: str, wanted: Filter, exclude: Sequence[str], limit: int, budget: int) -> Recalled:
    """At most `limit` memories and events together. If there are events, they have up to half of each bound."""
    check_page(limit)
    if budget < 1:
        raise UsageError(f"the budget cannot be {budget}. Give a number of tokens.")
    window, left_out = window_of(prompt, session.today), {each.removeprefix("memory:") for each in exclude}
    hits = _hits(
        session, [pair for pair in _preferred(session, prompt, wanted, window) if pair[0] not in left_out][:limit]
    )
    events = [each for each in _recent(session, prompt, wanted, window) if each.id not in left_out] if window else []
    event_lines = [_event_line(session, event) for event in events[:limit]]
    reserved = pack(event_lines[: limit // 2], budget // 2, overhead=1, cut=False)
    lines = pack(
        (_memory_line(session, hit.memory) for hit in hits[: limit - len(reserved)]),
        budget - _cost(reserved),
        overhead=1,
    )
    event_lines = pack(event_lines[: limit - len(lines)], budget - _cost(lines), overhead=1, cut=False)
    text = "\n".join([*lines, *event_lines])
    return Recalled(
        memories=hits[: len(lines)], events=events[: len(event_lines)], text=text, tokens=count_tokens(text)
    )


def window_of(prompt: str, today: date) -> Window | None:
    """The days that a prompt asks about, if it names recent ones."""
    if found := cues.LAST_DAYS.search(prompt):
        return Window(today - timedelta(days=int(found[1])), today)
    week, month, yesterday = Period.around("week", today), Period.around("month", today), today - timedelta(days=1)
    windows = {
        "today": (today, today),
        "yesterday": (yesterday, yesterday),
        "this week": (week.first, today),
        "last week": (week.previous.first, week.previous.last),
        "this month": (month.first, today),
        "last month": (month.previous.first, month.previous.last),
        "recently": (today - timedelta(days=RECENT_DAYS), today),
    }
    named = [windows[name] for name, phrases in cues.PERIODS.items() if phrases.search(prompt)]
    return Window(min(first for first, _ in named), max(last for _, last in named)) if named else None


def _preferred(session: Session, prompt: str, wanted: Filter, window: Window | None) -> list[tuple[str, float]]:
    """Preferences multiply relevance, so they reorder near-ties and never bring in what does not match."""
    scores, important = _relevance(session, prompt, wanted), important_tags(session)
    query = """select id, kind, confidence, valid_at,
            exists (select 1 from json_each(memories.tags) where value in (select value from json_each(?)))
        from memories where id in (select value from json_each(?)) order by valid_at desc, id"""
    ranked = []
    for memory_id, kind, confidence, valid_at, is_important in session.run(query, [sorted(important), list(scores)]):
        score = scores[memory_id] * (0.5 + confidence / 2) * (IMPORTANT_TAG_BOOST if is_important else 1)
        if kind not in _SUMMARIES:
            ranked.append((memory_id, score))
        elif window is None:
            ranked.append((memory_id, score * SUMMARY_WEIGHT))
        elif window.first <= session.day_of(datetime.fromisoformat(valid_at)) <= window.last:
            ranked.append((memory_id, score))
    ranked.sort(key=lambda pair: -pair[1])
    return [(memory_id, score) for memory_id, score in ranked if score >= WEAKEST_SHARE * ranked[0][1]]


def _hits(session: Session, ranked: Sequence[tuple[str, float]]) -> list[Hit]:
    return [Hit(memory=store.get(session, memory_id), score=round(score, 4)) for memory_id, score in ranked]


def _recent(session: Session, prompt: str, wanted: Filter, window: Window) -> list[StoredEvent]:
    """Those that share words with the prompt first, and then the latest."""
    start, end = session.start_of(window.first), session.bounds_of(window.last)[1]
    bounds = wanted.sql(session)[1]
    since, until = max(start, bounds["since"] or start), end if bounds["until"] == "~" else min(end, bounds["until"])
    if since >= until:
        return []
    found = list_events(
        session, sources=wanted.sources, tags=wanted.tags, since=since, until=until, own=False, limit=EVENTS_CONSIDERED
    )
    events = [event for event in found.items if event.text]
    scores = _keyword_scores(prompt, [f"{each.text} {each.actor or ''} {each.source}" for each in events], session)
    return [event for event, _ in sorted(zip(events, scores, strict=True), key=lambda pair: -pair[1])]


def _relevance(session: Session, query: str, wanted: Filter) -> dict[str, float]:
    if not query.strip():
        raise UsageError("there is nothing to look for. Give some words.")
    where, values = wanted.sql(session)
    searched = "text || ' ' || tags || ' ' || entities || ' ' || triggers"
    rows = session.run(f"select id, {searched} from memories {where} order by valid_at desc", values).fetchall()
    scores = _keyword_scores(query, [text for _, text in rows], session)
    return {memory_id: score for (memory_id, _), score in zip(rows, scores, strict=True) if score}


def _keyword_scores(query: str, texts: Sequence[str], session: Session) -> list[float]:
    """Each text's BM25 score for the query, without its small words."""
    language = session.config.brain.language
    asked = set(terms(" ".join(token for token in tokens(query) if token not in cues.SMALL_WORDS), language))
    counted = [_term_counts(text, language) for text in texts]
    lengths, scores = np.array([length for _, length in counted]), np.zeros(len(texts))
    for term in sorted(asked):
        counts = np.array([held[term] for held, _ in counted])
        if counts.any():
            [weight] = inverse_frequency(np.array([np.count_nonzero(counts)]), len(texts))
            scores += bm25(weight, counts, lengths / lengths.mean(), LENGTH_PENALTY)
    return list(map(float, scores))


@lru_cache(maxsize=1 << 16)
def _term_counts(text: str, language: str) -> tuple[Counter[str], int]:
    found = terms(text, language)
    return Counter(found), len(found)


def _cost(lines: Sequence[str]) -> int:
    return sum(count_tokens(line) + 1 for line in lines)


def _memory_line(session: Session, memory: Memory) -> str:
    return f"- [{memory.kind}, {session.day_of(memory.valid_at)}] {' '.join(memory.text.split())}"


def _event_line(session: Session, event: StoredEvent) -> str:
    text = shorten(" ".join(event.text.split()), MAX_EVENT_TOKENS)
    actor = f"{event.actor}: " if event.actor else ""
    return f"- [{event.source} {event.action}, {session.day_of(event.at)}] {actor}{text}"
