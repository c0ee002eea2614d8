"""What each page says, as tables with one row per line of a page.

Everything that a template shows comes from these rows, so a hash of a page's rows tells whether it has changed
without rendering it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import polars as pl

from brain_pipeline.lake.tables import Frames
from brain_pipeline.schema.facts import ABOUT, MENTIONS
from brain_pipeline.schema.human import HUMAN
from brain_pipeline.wiki.statements import statements

MAX_RELATIONS_OF_A_KIND = 25
MAX_DATED = 15
MAX_QUOTES = 20
MAX_QUOTES_PER_SOURCE = 3
MAX_CONTRADICTIONS = 10
_SIDE = ("source_id", "chunk_id", "quote")
_CITATION = ("chunk_id", "source_page", "source_title")
# Four digits are a year only after a word that dates, or in an ISO date.
_YEAR = (
    r"(?i)(?:\b(?:in|on|since|from|until|by|during|born|died|en|de|desde|hasta|jan\w*|feb\w*|march|april|may|june|july"
    r"|aug\w*|sep\w*|oct\w*|nov\w*|dec\w*)\.?(?: \d\d?(?:st|nd|rd|th)?)?,? |\( ?)(1\d{3}|20\d\d)(?:[^\w%]|$)"
)


class Sheets:
    """Pages, and under each name of a section its rows. Every frame has the column `key`, and each section `position`."""

    def __init__(self, key: str, pages: pl.DataFrame, sections: Mapping[str, pl.DataFrame]) -> None:
        self._key, self.pages, self._sections = key, pages, sections

    def fingerprints(self) -> dict[str, int]:
        """A hash of all that each page shows, by its path."""
        hashes = pl.concat(
            frame.select(self._key).with_columns(hash=frame.hash_rows(seed))
            for seed, frame in enumerate([self.pages, *self._sections.values()])
        )
        summed = hashes.group_by(self._key).agg(pl.sum("hash")).join(self.pages, on=self._key)
        return dict(summed.select("path", "hash").iter_rows())

    def of(self, paths: Collection[str]) -> Iterator[dict[str, Any]]:
        """Each of these pages as its row, with the rows of each section under the section's name."""
        pages = self.pages.filter(pl.col("path").is_in(list(paths)))
        for some in pages.iter_slices(2000):
            rows: dict[tuple[str, str], list[dict[str, Any]]] = defaultdict(list)
            for name, section in self._sections.items():
                for row in section.join(some, on=self._key, how="semi").sort("position").iter_rows(named=True):
                    rows[row[self._key], name].append(row)
            for page in some.iter_rows(named=True):
                yield page | {name: rows[page[self._key], name] for name in self._sections}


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


class Contents(Sheets):
    """The pages of nodes."""

    def __init__(self, tables: Frames, namespace: str) -> None:
        self._tables, self._documents = tables, source_pages(tables, namespace)
        human = self._documents.filter("is_human").select("canonical_id", path="source_page")
        self._nodes = tables["nodes"].join(pl.concat([tables["wiki_pages"], human]), on="canonical_id", how="left")
        self.pages = self._nodes.join(tables["wiki_pages"], on="canonical_id", how="semi").with_columns(
            is_source=pl.col("canonical_id").is_in(self._documents["canonical_id"].implode())
        )
        files = self._documents.join(tables["sources"].select("source_id", "tags"), on="source_id").sort("source_id")
        sections = {
            "files": files.select("canonical_id", "source_id", "stated_on", "tags", position=_rank()),
            "passages": self._passages(),
            "facts": self._facts(),
            "relations": self._relations(),
            "contradictions": self._contradictions(),
            "synthesis": cited(tables["leads"].sort("ordinal", "source_id", "chunk_id"), self._documents).select(
                "canonical_id", "ordinal", "text", *_CITATION, position=_rank()
            ),
            **self._quotes(),
        }
        # The notes on a page are no further source for it.
        noted = self._on_own_page(tables["evidence"].join(self._documents.filter("is_human"), on="source_id"))
        counts = pl.col("source_count") - pl.col("canonical_id").is_in(noted["subject_id"].implode()).cast(pl.Int64)
        super().__init__("canonical_id", self.pages.with_columns(source_count=counts).drop("confidence"), sections)

    def _on_own_page(self, evidence: pl.DataFrame) -> pl.DataFrame:
        return evidence.join(self.pages, left_on=["subject_id", "source_page"], right_on=["canonical_id", "path"])

    def _passages(self) -> pl.DataFrame:
        placed = self._tables["chunks"].join(self._documents, on="source_id").sort("source_id", "ordinal")
        return placed.select("canonical_id", "chunk_id", "locator", "text", "sentences", position=_rank())

    def _facts(self) -> pl.DataFrame:
        values = self._tables["property_values"].rename({"subject_id": "canonical_id"})
        first = values.join(self.pages, on="canonical_id", how="semi").sort("name", "value", "source_id")
        distinct = first.unique(["canonical_id", "name", "value"], keep="first", maintain_order=True)
        return cited(distinct, self._documents).select("canonical_id", "name", "value", *_CITATION, position=_rank())

    def _relations(self) -> pl.DataFrame:
        """Each edge from both its ends. That sources mention a thing is shown by their quotes instead."""
        edges, is_mention = self._tables["edges"], pl.col("edge_type") == MENTIONS
        support = (
            self._tables["evidence"]
            .join(edges.filter(~is_mention), left_on="subject_id", right_on="edge_id", how="semi")
            .sort(pl.col("chunk_id").is_null(), "source_id", "chunk_id")
            .unique("subject_id", keep="first")
        )
        shared = ("edge_id", "edge_type", "low_confidence", "source_count")
        is_about = edges.filter(edge_type=ABOUT).select("from_node", "to_node", is_about=True)
        shown = edges.join(is_about, on=["from_node", "to_node"], how="left").filter(
            ~is_mention | pl.col("is_about").is_null()
        )
        ends = [
            shown.select(*shared, canonical_id="from_node", other="to_node", outgoing=True),
            shown.filter(~is_mention).select(*shared, canonical_id="to_node", other="from_node", outgoing=False),
        ]
        kind = ("canonical_id", "edge_type", "outgoing")
        best_first = ("low_confidence", -pl.col("source_count"), pl.col("path").is_null(), "name", "other")
        return (
            pl.concat(ends)
            .join(self.pages.select("canonical_id", page="path"), on="canonical_id")
            .join(self._nodes.select("name", "path", other="canonical_id"), on="other")
            .filter(pl.col("path").ne_missing(pl.col("page")))
            .sort("edge_type", "outgoing", *best_first)
            .with_columns(total=pl.len().over(kind))
            .filter(pl.int_range(pl.len()).over(kind) < MAX_RELATIONS_OF_A_KIND)
            .with_columns(position=_rank())
            .join(cited(support, self._documents).select(*_CITATION, edge_id="subject_id"), on="edge_id", how="left")
        )

    def _contradictions(self) -> pl.DataFrame:
        """Each shows on the page of its subject, and on those of its two sources."""
        found = self._tables["contradictions"]
        documents = self._documents.select("source_id", "canonical_id")
        places, shown = [found.select("finding_id", "canonical_id")], found.select("finding_id", "score", "severity")
        for side in ("first", "second"):
            rows = found.select("finding_id", *(pl.col(f"{side}_{name}").alias(name) for name in _SIDE))
            places.append(rows.join(documents, on="source_id").select("finding_id", "canonical_id"))
            said = cited(rows, self._documents).select("finding_id", pl.struct("quote", *_CITATION).alias(side))
            shown = shown.join(said, on="finding_id")
        ranked = pl.concat(places).unique().join(shown, on="finding_id").sort(-pl.col("score"), "finding_id")
        return _best(ranked, MAX_CONTRADICTIONS)

    def _quotes(self) -> dict[str, pl.DataFrame]:
        """Each sentence stands once: as the lead, among the dated facts, or with the rest."""
        found = cited(statements(self._tables, self.pages.filter(~pl.col("is_source"))), self._documents)
        found = found.join(
            self.pages, left_on=["canonical_id", "source_page"], right_on=["canonical_id", "path"], how="anti"
        )
        quote = pl.col("quote")
        day = pl.coalesce(quote.str.extract(r"\b(\d{4}-\d\d-\d\d)"), quote.str.extract(_YEAR))
        # A note that is named after a day tells of that day. Another's date says only when it was written.
        is_of_a_day = pl.concat_str("source_id", "source_title").str.contains(r"\d{4}-\d\d-\d\d")
        day = pl.coalesce(day, pl.when(is_of_a_day).then(pl.col("stated_on").cast(pl.String)))
        found = found.sort("canonical_id", "rank").with_columns(day=day)
        is_written = pl.col("canonical_id").is_in(self._tables["leads"]["canonical_id"].implode())
        is_lead, is_dated = pl.col("is_lead") & ~is_written, pl.col("day").is_not_null()
        dated = _best(_spread(found.filter(~is_lead, is_dated)), MAX_DATED).sort(
            "day", "source_id", "ordinal", "char_start", "rank"
        )
        shown = ("canonical_id", "quote", *_CITATION, "is_human", "total", "position")
        return {
            "lead": _best(found.filter(is_lead), 1).select(shown),
            "dated": dated.with_columns(position=_rank()).select(*shown, "day"),
            "quotes": _in_reading_order(_best(_spread(found.filter(~is_lead, ~is_dated)), MAX_QUOTES)).select(shown),
        }


def _spread(rows: pl.DataFrame) -> pl.DataFrame:
    """Put each source's first few sentences before any source's later ones, and those that name the thing first."""
    by_source = rows.sort("canonical_id", ~pl.col("is_named"), "rank")
    turn = pl.int_range(pl.len()).over("canonical_id", "source_id") // MAX_QUOTES_PER_SOURCE
    return by_source.with_columns(turn=turn).sort("turn", "rank")


def _in_reading_order(rows: pl.DataFrame) -> pl.DataFrame:
    first = pl.col("position").min().over("canonical_id", "source_id")
    return rows.sort(first, "ordinal", "char_start", "rank").with_columns(position=_rank())


def _best(rows: pl.DataFrame, limit: int) -> pl.DataFrame:
    """The first few rows of each page, with the `total` that it has."""
    return rows.with_columns(total=pl.len().over("canonical_id"), position=_rank()).filter(pl.col("position") < limit)


def _rank() -> pl.Expr:
    """A row's place on its page, in the order of the frame."""
    return pl.int_range(pl.len()).over("canonical_id")
