"""Tells which pages have changed without rendering them, by hashing the rows that each page is made from."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from brain_pipeline.lake.tables import Frames

PAGES_AT_A_TIME = 2000
"""How many pages' rows are held in memory as Python objects."""
MAX_PASSES = 6
"""Computing sections reads whole tables, so it is done at most this many times, however many pages changed."""


@dataclass(frozen=True)
class PageRows:
    """The rows behind all pages of one kind."""

    key: str
    """The column that says which page a row belongs to."""
    pages: pl.DataFrame
    """One row per page, with its `path`."""
    inputs: Sequence[pl.DataFrame]
    """The `hashed` rows of all that the sections are computed from."""
    sections: Callable[[pl.DataFrame], Frames]
    """Computes each section's rows, with their `position`, for the given pages. It may return other pages' too."""
    derived: Callable[[dict[str, Any]], dict[str, Any]] = lambda _: {}
    """Works out more of a page's values from its rows."""

    def fingerprints(self) -> pl.DataFrame:
        """Each page's `path`, and a `hash` of that and of its rows."""
        summed = pl.concat([hashed(self.pages, self.key), *self.inputs], rechunk=True).group_by("key").sum()
        return self.pages.select("path", key=pl.col(self.key).hash()).join(summed, on="key").drop("key")

    def of(self, paths: Collection[str]) -> Iterator[dict[str, Any]]:
        """Yield each of these pages as a dict of its columns, plus a list of rows under each section's name."""
        due = self.pages.filter(pl.col("path").is_in(list(paths)))
        for share in due.iter_slices(max(PAGES_AT_A_TIME, math.ceil(due.height / MAX_PASSES))):
            places = share.select(self.key, batch=pl.int_range(pl.len()) // PAGES_AT_A_TIME)
            sections = {name: rows.join(places, on=self.key) for name, rows in self.sections(share).items()}
            for batch, some in enumerate(share.iter_slices(PAGES_AT_A_TIME)):
                rows: dict[tuple[str, str], list[dict[str, Any]]] = defaultdict(list)
                for name, section in sections.items():
                    for row in section.filter(batch=batch).sort("position").iter_rows(named=True):
                        rows[row[self.key], name].append(row)
                for page in some.iter_rows(named=True):
                    values = page | {name: rows[page[self.key], name] for name in sections}
                    yield values | self.derived(values)


def hashed(rows: pl.DataFrame, key: str) -> pl.DataFrame:
    """A hash of each row's `key` and of the whole row. Integers join and group much faster than text ids."""
    return pl.DataFrame({"key": rows[key].hash(), "hash": rows.hash_rows()})
