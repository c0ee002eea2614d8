"""What each page says, as tables with one row per line of a page.

Everything that a template shows comes from these rows, so a hash of a page's rows tells whether it has changed
without rendering it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

import polars as pl

from brain_pipeline.lake.tables import Frames
from brain_pipeline.schema.facts import ABOUT, MENTIONS

MAX_RELATIONS_OF_A_KIND = 40
MAX_QUOTES = 30
MAX_QUOTES_PER_SOURCE = 3


class Contents:
    def __init__(self, tables: Frames) -> None:
        nodes = tables["nodes"].join(tables["wiki_pages"], on="canonical_id", how="left")
        sources = tables["sources"].select("source_id", "canonical_id", "title", "stated_on")
        self._documents = sources.join(tables["wiki_pages"], on="canonical_id").rename({"path": "source_page"})
        self._evidence = (
            tables["evidence"]
            .select("subject_id", "source_id", "chunk_id", "char_start", "quote")
            .join(tables["chunks"].select("chunk_id", "ordinal"), on="chunk_id", how="left")
            .join(self._documents.select("source_id", "source_page", source_title="title"), on="source_id")
        )
        self.pages = nodes.drop_nulls("path").with_columns(
            is_source=pl.col("canonical_id").is_in(self._documents["canonical_id"].implode())
        )
        self._sections = {
            "files": self._documents.select("canonical_id", "source_id", "stated_on", position=_rank("source_id")),
            "passages": self._passages(tables["chunks"]),
            "relations": self._relations(tables["edges"], nodes),
            "quotes": self._quotes(tables["edges"]),
        }

    def fingerprints(self) -> dict[str, int]:
        """A hash of all that each page shows, by its path."""
        hashes = pl.concat(
            frame.select("canonical_id").with_columns(hash=frame.hash_rows(seed))
            for seed, frame in enumerate([self.pages, *self._sections.values()])
        )
        summed = hashes.group_by("canonical_id").agg(pl.sum("hash")).join(self.pages, on="canonical_id")
        return dict(summed.select("path", "hash").iter_rows())

    def of(self, paths: Collection[str]) -> Iterator[dict[str, Any]]:
        """Each of these pages as a node's row, with the rows of each section under the section's name."""
        pages = self.pages.filter(pl.col("path").is_in(list(paths)))
        for some in pages.iter_slices(2000):
            rows: dict[tuple[str, str], list[dict[str, Any]]] = defaultdict(list)
            for name, section in self._sections.items():
                for row in section.join(some, on="canonical_id", how="semi").sort("position").iter_rows(named=True):
                    rows[row["canonical_id"], name].append(row)
            for page in some.iter_rows(named=True):
                yield page | {name: rows[page["canonical_id"], name] for name in self._sections}

    def _passages(self, chunks: pl.DataFrame) -> pl.DataFrame:
        placed = chunks.join(self._documents, on="source_id").sort("source_id", "ordinal")
        return placed.select("canonical_id", "chunk_id", "locator", "text", "sentences", position=_rank())

    def _relations(self, edges: pl.DataFrame, nodes: pl.DataFrame) -> pl.DataFrame:
        """Each edge from both its ends. That sources mention a thing is shown by their quotes instead."""
        is_mention = pl.col("edge_type") == MENTIONS
        cited = (
            self._evidence.join(edges.filter(~is_mention), left_on="subject_id", right_on="edge_id", how="semi")
            .sort("source_id", "ordinal", "char_start", nulls_last=True)
            .unique("subject_id", keep="first")
            .select("source_page", "source_title", "chunk_id", edge_id="subject_id")
        )
        shared = ("edge_id", "edge_type", "low_confidence")
        is_about = edges.filter(pl.col("edge_type") == ABOUT).select("from_node", "to_node", is_about=True)
        shown = edges.join(is_about, on=["from_node", "to_node"], how="left").filter(
            ~is_mention | pl.col("is_about").is_null()
        )
        ends = [
            shown.select(*shared, canonical_id="from_node", other="to_node", outgoing=True),
            shown.filter(~is_mention).select(*shared, canonical_id="to_node", other="from_node", outgoing=False),
        ]
        kind = ("canonical_id", "edge_type", "outgoing")
        return (
            pl.concat(ends)
            .join(self.pages, on="canonical_id", how="semi")
            .join(nodes.select("name", "path", other="canonical_id"), on="other")
            .sort("edge_type", "outgoing", pl.col("path").is_null(), "name", "other")
            .with_columns(total=pl.len().over(kind))
            .filter(pl.int_range(pl.len()).over(kind) < MAX_RELATIONS_OF_A_KIND)
            .with_columns(position=_rank())
            .join(cited, on="edge_id", how="left")
        )

    def _quotes(self, edges: pl.DataFrame) -> pl.DataFrame:
        """The sentences that name a thing: first those of a document about it, and none twice."""
        own = (
            edges.filter(pl.col("edge_type") == ABOUT)
            .join(self._documents, left_on="from_node", right_on="canonical_id")
            .select("source_id", canonical_id="to_node", is_own=True)
        )
        return (
            self._evidence.drop_nulls("quote")
            .rename({"subject_id": "canonical_id"})
            .join(self.pages, on="canonical_id", how="semi")
            .join(own, on=["canonical_id", "source_id"], how="left")
            .sort(pl.col("is_own").is_null(), "source_title", "source_id", "ordinal", "char_start")
            .unique(["canonical_id", "quote"], keep="first", maintain_order=True)
            .with_columns(total=pl.len().over("canonical_id"))
            .filter(pl.int_range(pl.len()).over("canonical_id", "source_id") < MAX_QUOTES_PER_SOURCE)
            .with_columns(position=_rank())
            .filter(pl.col("position") < MAX_QUOTES)
            .select("canonical_id", "quote", "chunk_id", "source_page", "source_title", "total", "position")
        )


def _rank(by: str | None = None) -> pl.Expr:
    """A row's place on its page: in the order of a column, or else of the frame."""
    place = pl.col(by).rank("ordinal") if by else pl.int_range(pl.len())
    return place.over("canonical_id")
