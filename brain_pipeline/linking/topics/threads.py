"""Joins agenda items into threads: those with one ticket, one title, or titles that share most of their words.

An item has a title's `name` and `core`, a `ticket`, an `occasion`, a `series` and a `day`. It `is_heading` if it is
one, or does a heading's work.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from datetime import date
from itertools import combinations
from typing import NamedTuple

import polars as pl

from brain_pipeline.linking.memo import Memo
from brain_pipeline.schema.topic_memo_tables import ALIKE_TITLES

ALIKE = 0.6
"""The share of their words that two titles of one thread have in common."""
MAX_TITLES_WITH_A_WORD = 40
"""A commoner word is no reason to compare two titles."""
STANDING_OCCASIONS, STANDING_SHARE = 6, 0.4
"""A title in this many of a series' meetings, and this share of them, is part of their template."""


class Thread(NamedTuple):
    thread: str
    occasions: int
    ticket: str | None
    """The fullest."""
    core: str | None
    """That which is used most, and of those the latest."""
    title: str | None
    """Its latest wording."""
    first_title: str | None
    is_heading: bool | None
    is_standing: bool
    """Whether much of a series has it."""


def with_threads(items: pl.DataFrame, small_words: Collection[str], memo: Memo) -> pl.DataFrame:
    """Add each item's `thread`, which is null if it has neither a core nor a ticket."""
    tickets = items["ticket"].drop_nulls().unique().to_list()
    # The space tells a ticket from a title's core.
    full = {ticket: f" {meant}" for ticket, meant in _full_tickets(tickets).items()}
    named = items.select("core", pl.col("ticket").replace_strict(full, default=None, return_dtype=pl.String))
    ticketed = named.drop_nulls().unique()
    titles = named.select(pl.col("core").drop_nulls().unique())
    titles = titles.with_columns(has_ticket=pl.col("core").is_in(ticketed["core"].implode()))
    roots = _roots([*ticketed.iter_rows(), *_alike_titles(titles, small_words, memo).iter_rows()])
    return items.with_columns(thread=named.select(pl.coalesce("core", "ticket")).to_series().replace(roots))


def threads(items: pl.DataFrame, series_sizes: pl.DataFrame) -> list[Thread]:
    """`series_sizes` has the `size` of each series, in occasions.

    Those without a title come first, so that a title which is only a ticket finds that ticket's topic.
    """
    items = items.select("thread", "name", "core", "ticket", "occasion", "series", "day", "is_heading")
    held = items.drop_nulls("thread").group_by("thread", "series").agg(held=pl.n_unique("occasion"))
    is_standing = pl.col("held") >= (STANDING_SHARE * pl.col("size")).clip(STANDING_OCCASIONS)
    spread = (
        held.join(series_sizes, on="series")
        .with_columns(is_standing=is_standing)
        .group_by("thread")
        .agg(pl.any("is_standing"), occasions=pl.sum("held"))
    )
    tickets = items.select("thread", "ticket").drop_nulls().unique()
    fullest = tickets.sort(-pl.col("ticket").str.len_chars().cast(pl.Int64), "ticket").unique("thread", keep="first")
    titled = items.drop_nulls("core").sort(pl.col("day").fill_null(date.max), "name")
    earliest = titled.group_by("thread").agg(pl.any("is_heading"), first_title=pl.first("name"))
    main = titled.sort(pl.len().over("core"), maintain_order=True).unique("thread", keep="last")
    for part in (fullest, earliest, main.select("thread", "core", title="name")):
        spread = spread.join(part, on="thread", how="left")
    return list(map(Thread._make, spread.sort(pl.col("core").is_not_null()).select(Thread._fields).iter_rows()))


def _full_tickets(tickets: Collection[str]) -> dict[str, str]:
    """`#12` is the one `owner/project#12` that the notes have."""
    by_number: dict[str, list[str]] = defaultdict(list)
    for project, _, number in (ticket.partition("#") for ticket in tickets):
        if project and number:
            by_number[f"#{number}"].append(f"{project}#{number}")
    return {ticket: only[0] if len(only := by_number[ticket]) == 1 else ticket for ticket in tickets}


def _roots(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Union-find: for each name, one that stands for all to which the pairs lead from it."""
    parent: dict[str, str] = {}

    def root(name: str) -> str:
        while (above := parent.setdefault(name, name)) != name:
            parent[name], name = parent[above], above
        return name

    for one, other in pairs:
        parent[root(one)] = root(other)
    return {name: root(name) for name in parent}


def _alike_titles(titles: pl.DataFrame, small_words: Collection[str], memo: Memo) -> pl.DataFrame:
    """Titles are compared by the rare words that they share, so only for the words whose titles have changed."""
    words = titles.with_columns(word=pl.col("core").str.split("-")).explode("word")
    words = words.filter(~pl.col("word").is_in(list(small_words))).unique()
    rare = words.filter(pl.len().over("core") > 1).filter(pl.len().over("word").is_between(2, MAX_TITLES_WITH_A_WORD))
    is_due = memo.derived.due("agenda titles", "word", rare).has("word")
    by_word = rare.filter(is_due).sort("core").group_by("word").agg("core", "has_ticket")
    rows = [
        (word, *pair)
        for word, cores, has_ticket in by_word.iter_rows()
        for pair in _alike(dict(zip(cores, has_ticket, strict=True)), small_words)
    ]
    redone = pl.DataFrame(rows, ALIKE_TITLES.schema, orient="row")
    return memo.patch_and_store(ALIKE_TITLES, is_due, redone).select("one", "other").unique()


def _alike(has_ticket: dict[str, bool], small_words: Collection[str]) -> Iterator[tuple[str, str]]:
    """Titles that differ in a number, or in their tickets, are of two things."""
    words = {core: {word for word in core.split("-") if word not in small_words} for core in has_ticket}
    for one, other in combinations(words, 2):
        shared = len(words[one] & words[other])
        if shared < ALIKE * (len(words[one]) + len(words[other]) - shared) or (has_ticket[one] and has_ticket[other]):
            continue
        # "Legal team update" and "Tech team update" swap a word, where a drifting title gains or loses some.
        own, others = words[one] - words[other], words[other] - words[one]
        if not (own and others and (shared < 4 or any(not word.isalpha() for word in own | others))):
            yield one, other
