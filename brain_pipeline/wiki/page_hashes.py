"""Pages as tables, so that a hash of its rows tells whether a page has changed without rendering it."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from brain_pipeline.lake.tables import Frames
from brain_pipeline.schema.human import HUMAN

PAGES_AT_A_TIME = 2000
"""So many pages' rows are held as Python objects."""
MAX_PASSES = 6
"""Working out sections reads whole tables, so it is done a bounded number of times, however many pages are due."""


@dataclass(frozen=True)
class Sheets:
    key: str
    """The column that ties a row of any frame to its page."""
    pages: pl.DataFrame
    """One row per page, with its `path`."""
    inputs: Sequence[pl.DataFrame]
    """Rows that change whenever a page's sections do, as `hashed` gives them."""
    sections: Callable[[pl.DataFrame], Frames]
    """Gives the rows of each section, with their `position`, for some of the pages at least."""

    def fingerprints(self) -> dict[str, int]:
        """By each page's path."""
        summed = pl.concat([hashed(self.pages, self.key), *self.inputs]).group_by("key").sum()
        marks = self.pages.select("path", key=pl.col(self.key).hash()).join(summed, on="key")
        return dict(zip(marks["path"].to_list(), marks["hash"].to_list(), strict=True))

    def of(self, paths: Collection[str]) -> Iterator[dict[str, Any]]:
        """Each of these pages as its row, with the rows of each section under the section's name."""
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
                    yield page | {name: rows[page[self.key], name] for name in sections}


def hashed(rows: pl.DataFrame, key: str) -> pl.DataFrame:
    """A hash of each row's `key` and of the whole row. Numbers are joined and grouped far sooner than ids."""
    return pl.DataFrame({"key": rows[key].hash(), "hash": rows.hash_rows()})


def source_pages(tables: Frames, namespace: str) -> pl.DataFrame:
    """Where each source's text can be read. A person's words stay on the page where they wrote them."""
    pages = tables["wiki_pages"].rename({"path": "source_page"})
    is_human = pl.col("origin") == HUMAN
    return (
        tables["sources"]
        .drop_nulls("canonical_id")
        .join(pages, on="canonical_id", how="left")
        .select(
            "source_id",
            "canonical_id",
            "stated_on",
            "version_id",
            is_human=is_human,
            source_title="title",
            source_page=pl.when(is_human).then(f"{namespace}/" + pl.col("path")).otherwise("source_page"),
        )
    )


def cited(rows: pl.DataFrame, documents: pl.DataFrame) -> pl.DataFrame:
    """Give rows with a `source_id` and `chunk_id` the rest of their link. Only a generated page has block ids."""
    places = documents.select("source_id", "source_page", "source_title", "is_human")
    joined = rows.join(places, on="source_id", how="left", maintain_order="left")
    return joined.with_columns(chunk_id=pl.when(~pl.col("is_human")).then("chunk_id"))
