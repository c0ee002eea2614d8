"""Hashes the rows behind the nodes' pages, and tells which pages' hashes an edit may have changed."""

from collections.abc import Sequence

import polars as pl

from brain_pipeline.lake.delta import Delta, DerivedDelta
from brain_pipeline.lake.tables import Frames, among
from brain_pipeline.schema.facts import MENTIONS
from brain_pipeline.wiki.page_hashes import hashed
from brain_pipeline.wiki.places import Places

_ENDS = ("from_node", "to_node")


class NodeHashes:
    """`of` hashes some nodes' rows, and `suspects` says which nodes need that after an edit.

    So `suspects` must notice a change to anything that `of` reads: in a table, or in the rows derived here.
    """

    def __init__(self, tables: Frames, places: Places, context: pl.DataFrame, sections: Frames) -> None:
        """`context` is that of `History`, and `sections` are those that are worked out for all pages."""
        self._tables, self._places, self._context = tables, places, context
        self._names = hashed(places.names.drop("node_type"), "canonical_id")
        self._own = pl.concat(hashed(rows, "canonical_id") for rows in (places.homes, *sections.values()))

    def suspects(self, delta: Delta | None, derived: DerivedDelta) -> pl.Series:
        """The ids of all nodes whose hashes may differ from those before the delta, and of some others.

        Without a delta that is all of them, and the derived rows are still handed over, for next time.
        """
        tables, documents, ids = self._tables, self._places.documents, self._places.names["canonical_id"]
        versions = hashed(documents, "source_id")
        by_source = derived.due("sources", "key", versions, self._context.select(key="source", hash="hash"))
        by_name, by_page = derived.due("names", "key", self._names), derived.due("sections", "key", self._own)
        if delta is None:
            return ids
        # `cited` are the sources that show differently; a `renamed` node has another name or another page.
        cited = documents.filter(by_source.has(pl.lit(versions["key"])))
        renamed, altered = (ids.filter(self._names.select(due.has("key")).to_series()) for due in (by_name, by_page))
        evidence = among(tables["evidence"].select("subject_id", "source_id"), source_id=cited["source_id"])
        supported = pl.concat([evidence["subject_id"], delta["evidence"].values("subject_id")])
        edges = tables["edges"].select("edge_id", "edge_type", *_ENDS)
        stated = edges.filter(pl.col("edge_type") != MENTIONS).filter(
            pl.col("edge_id").is_in(supported.implode()) | pl.col("from_node").is_in(renamed.implode())
        )
        found: list[pl.Series] = [
            *(delta[name].values("canonical_id") for name in ("sources", "nodes")),
            delta["edges"].values(*_ENDS),
            among(self._places.subjects, source_id=cited["source_id"])["canonical_id"],
            among(edges.select(_ENDS), to_node=renamed)["from_node"],
            *stated.select(_ENDS),
        ]
        return pl.concat([*found, cited["canonical_id"], renamed, altered, supported])

    def of(self, ids: pl.Series, tables: Frames) -> Sequence[pl.DataFrame]:
        """The `hashed` rows of these nodes. `tables` need have no more than their edges, evidence and sources.

        No sentence is looked at: a dated chunk's context stands for its text, and else its source's version.
        """
        documents = among(self._places.documents, source_id=tables["sources"]["source_id"])
        versions = hashed(documents, "source_id").rename({"key": "source", "hash": "version"})
        sources = versions.with_columns(cited=documents.drop("version_id").hash_rows())
        edges = tables["edges"].select(
            pl.col("edge_id", *_ENDS).hash(),
            is_mention=pl.col("edge_type") == MENTIONS,
            row=pl.struct("edge_id", "low_confidence", "source_count").hash(),
        )
        stated = edges.filter(~pl.col("is_mention"))
        evidence = (
            tables["evidence"]
            .select("char_start", "char_end", "source_id", "chunk_id", key=pl.col("subject_id").hash())
            .filter(pl.col("key").is_in(pl.concat([ids.hash(), stated["edge_id"]]).implode()))
            .select("key", "char_start", "char_end", source=pl.col("source_id").hash(), chunk=pl.col("chunk_id").hash())
            .join(sources, on="source")
            .join(self._context.drop("source"), left_on="chunk", right_on="key", how="left")
        )
        text = pl.coalesce("hash", "version")
        support = evidence.select("key", hash=pl.struct("chunk", "char_start", "char_end", "cited", text).hash())
        supported = stated.join(support, left_on="edge_id", right_on="key").with_columns(
            row=pl.col("row") ^ pl.col("hash")
        )
        links = [
            edges.filter("is_mention").select(key="from_node", other="to_node", row="row"),
            supported.select(key="from_node", other="to_node", row="row"),
            supported.select(key="to_node", other="from_node", row="row"),
        ]
        about = self._places.subjects.select(key=pl.col("canonical_id").hash(), source=pl.col("source_id").hash())
        return [
            hashed(documents, "canonical_id"),
            _mixed(about.join(versions, on="source")),
            support,
            _mixed(pl.concat(links).join(self._names, left_on="other", right_on="key")),
            self._own,
        ]


def _mixed(hashes: pl.DataFrame) -> pl.DataFrame:
    """As `hashed`, for rows whose `key` is a hash already."""
    return pl.DataFrame({"key": hashes["key"], "hash": hashes.hash_rows()})
