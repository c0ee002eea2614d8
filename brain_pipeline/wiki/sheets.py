"""Pages as tables, so that a hash of its rows tells whether a page has changed without rendering it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from brain_pipeline.lake.tables import Frames
from brain_pipeline.schema.human import HUMAN

PAGES_AT_A_TIME = 4000


@dataclass(frozen=True)
class Sheets:
    key: str
    """The column that ties a row of any frame to its page."""
    pages: pl.DataFrame
    """One row per page, with its `path`."""
    inputs: Sequence[pl.DataFrame]
    """Rows that change whenever a page's sections do."""
    sections: Callable[[pl.DataFrame], Frames]
    """Gives the rows of each section, with their `position`, for some of the pages at least."""

    def fingerprints(self) -> dict[str, int]:
        """By each page's path."""
        hashes = pl.concat(
            frame.select(self.key).with_columns(hash=frame.hash_rows(seed))
            for seed, frame in enumerate([self.pages, *self.inputs])
        )
        summed = hashes.group_by(self.key).agg(pl.sum("hash")).join(self.pages, on=self.key)
        return dict(summed.select("path", "hash").iter_rows())

    def of(self, paths: Collection[str]) -> Iterator[dict[str, Any]]:
        """Each of these pages as its row, with the rows of each section under the section's name."""
        for some in self.pages.filter(pl.col("path").is_in(list(paths))).iter_slices(PAGES_AT_A_TIME):
            sections = self.sections(some)
            rows: dict[tuple[str, str], list[dict[str, Any]]] = defaultdict(list)
            for name, section in sections.items():
                for row in section.join(some, on=self.key, how="semi").sort("position").iter_rows(named=True):
                    rows[row[self.key], name].append(row)
            for page in some.iter_rows(named=True):
                yield page | {name: rows[page[self.key], name] for name in sections}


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
