"""Joins agenda items into threads: those with one ticket, one title, or titles that share most of their words."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import chain, combinations
from typing import NamedTuple

ALIKE = 0.6
"""The share of their words that two titles of one thread have in common."""
MAX_TITLES_WITH_A_WORD = 40
"""A commoner word is no reason to compare two titles."""
STANDING_OCCASIONS, STANDING_SHARE = 6, 0.4
"""A title in this many of a series' meetings, and this share of them, is part of their template."""


class Item(NamedTuple):
    """One use of an agenda item."""

    title: str | None
    key: str | None
    """The title's `key_of`, without words such as "update" at its ends. None if it has only such words."""
    ticket: str | None
    occasion: int
    series: str
    day: date | None
    is_heading: bool
    """It is a heading, or does a heading's work."""


@dataclass
class Thread:
    items: list[Item]

    @cached_property
    def occasions(self) -> int:
        return len({item.occasion for item in self.items})

    @cached_property
    def titled(self) -> list[Item]:
        """The earliest first."""
        return sorted((item for item in self.items if item.key), key=lambda item: (item.day or date.max, item.title))

    @cached_property
    def tickets(self) -> list[str]:
        """The fullest first."""
        return sorted({item.ticket for item in self.items if item.ticket}, key=lambda ticket: (-len(ticket), ticket))

    @property
    def main(self) -> Item | None:
        """The latest use of the wording that is used most."""
        uses = Counter(item.key for item in self.titled)
        return max(reversed(self.titled), key=lambda item: uses[item.key], default=None)

    def order(self) -> tuple[list[str], list[str]]:
        return sorted({item.key for item in self.items if item.key}), self.tickets

    def is_template(self, series_sizes: Mapping[str, int]) -> bool:
        uses = Counter(series for series, _ in {(item.series, item.occasion) for item in self.items})
        is_standing = any(n >= max(STANDING_OCCASIONS, STANDING_SHARE * series_sizes[each]) for each, n in uses.items())
        return is_standing and not self.tickets


def threads(items: Sequence[Item], small_words: Collection[str]) -> list[Thread]:
    full = _full_tickets({item.ticket for item in items if item.ticket})
    parent: dict[str, str] = {}

    def root(name: str) -> str:
        while (above := parent.setdefault(name, name)) != name:
            parent[name], name = parent[above], above
        return name

    tickets_of: dict[str, set[str]] = defaultdict(set)
    for item in items:
        if item.key:
            tickets_of[item.key].update([full[item.ticket]] if item.ticket else [])
    # The space tells a ticket from a title's key.
    pairs = [(key, f" {ticket}") for key, tickets in tickets_of.items() for ticket in tickets]
    for one, other in (*pairs, *_alike(tickets_of, small_words)):
        parent[root(one)] = root(other)
    grouped: dict[str, list[Item]] = defaultdict(list)
    for item in items:
        if name := item.key or (item.ticket and f" {full[item.ticket]}"):
            grouped[root(name)].append(item)
    return list(map(Thread, grouped.values()))


def _full_tickets(tickets: Collection[str]) -> dict[str, str]:
    """`#12` is the one `owner/project#12` that the notes have."""
    by_number: dict[str, list[str]] = defaultdict(list)
    for project, _, number in (ticket.partition("#") for ticket in tickets):
        if project and number:
            by_number[f"#{number}"].append(f"{project}#{number}")
    return {ticket: only[0] if len(only := by_number[ticket]) == 1 else ticket for ticket in tickets}


def _alike(tickets_of: Mapping[str, set[str]], small_words: Collection[str]) -> Iterator[tuple[str, str]]:
    """Titles that differ in a number, or in their tickets, are of two things."""
    words = {key: {word for word in key.split("-") if word not in small_words} for key in tickets_of}
    with_word: dict[str, list[str]] = defaultdict(list)
    for key in sorted(words):
        for word in words[key] if len(words[key]) > 1 else ():
            with_word[word].append(key)
    rare = (keys for keys in with_word.values() if len(keys) <= MAX_TITLES_WITH_A_WORD)
    for one, other in chain.from_iterable(combinations(keys, 2) for keys in rare):
        shared = len(words[one] & words[other])
        if shared < ALIKE * (len(words[one]) + len(words[other]) - shared) or (tickets_of[one] and tickets_of[other]):
            continue
        # "Legal team update" and "Tech team update" swap a word, where a drifting title gains or loses some.
        own, others = words[one] - words[other], words[other] - words[one]
        if not (own and others and (shared < 4 or any(not word.isalpha() for word in own | others))):
            yield one, other
