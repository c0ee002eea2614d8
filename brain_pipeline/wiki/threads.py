"""Decisions and tasks as pages show them, and which nodes each concerns. They are read as `brain brief` reads them."""

from collections import ChainMap
from collections.abc import Iterable
from datetime import date
from functools import cache
from typing import Any, cast

import polars as pl

from brain_pipeline.lake.tables import Frames, among
from brain_pipeline.periods.summary import sourced_periods
from brain_pipeline.schema.facts import Role
from brain_pipeline.schema.statements import STATUSES, StatementItem
from brain_pipeline.statements.listing import SILENT_AFTER_DAYS, StatementReader
from brain_pipeline.wiki.days import Days
from brain_pipeline.wiki.places import CITATION, Places
from brain_pipeline.wiki.quotes import speaker_to_show

Row = dict[str, Any]
SPAN = ("chunk_id", "char_start", "char_end")
_LINKS = (*CITATION, "owner_path", "topic_path", "ending")


class Threads:
    def __init__(self, tables: Frames, places: Places, days: Days) -> None:
        self._tables, self._places, stated = tables, places, tables["statements"]
        # A brief is made for each period, and needs no more of these tables than this.
        changing = tables["edge_periods"].filter(pl.any_horizontal(pl.col("valid_from", "valid_until").is_not_null()))
        edges = tables["edges"].join(changing, on="edge_id", how="semi")
        ids = [*(stated[name] for name in ("topic_id", "speaker_id", "owner_id")), edges["from_node"], edges["to_node"]]
        named = among(places.names, canonical_id=pl.concat(ids))
        chunks = tables["chunks"].select("chunk_id", "source_id", "ordinal", "stated_on")
        quoted = tables["period_sources"].select("source_id", "end_source_id")
        sources = among(
            tables["sources"], source_id=pl.concat([stated["source_id"], days.chunks["source_id"], *quoted])
        )
        fewer = {"sources": sources, "nodes": named, "edges": edges, "edge_periods": changing, "chunks": chunks}
        self.reader = StatementReader(ChainMap(fewer, cast("Any", tables)), days.latest or date.min)
        self.role_changes = sourced_periods(self.reader.tables).join(edges, on="edge_id")

        links = _links(self.reader.rows, chunks, named, places)
        self._links = links.select("statement_id", *_LINKS).rows_by_key("statement_id", named=True, unique=True)
        self.hashed = _with_hashes(links, self.reader.today)
        """The statements in order. Each has a hash of its `own` row, and the `digest` of its thread's."""
        self.latest = self.hashed.filter(pl.col("thread_id").is_last_distinct())
        """The last statement of each thread."""
        self.digests = self.latest.select("thread_id", "digest")
        self._threads = {thread[-1].thread_id: thread for thread in self.reader.threads()}
        self._order = {thread_id: number for number, thread_id in enumerate(self._threads)}
        self._stated = cache(lambda thread_id, count: self.row(self.reader.item(self._threads[thread_id][:count])))

    def __getitem__(self, thread_id: str) -> Row:
        """As it stands on the latest day."""
        return self._stated(thread_id, len(self._threads[thread_id]))

    def row(self, item: StatementItem, as_of: date | None = None) -> Row:
        """It holds no count of days, which would change with each new note."""
        return {
            **item.model_dump(exclude={"days_since_stated", "path", "speaker"}),
            **self._links[item.statement_id],
            "speaker": speaker_to_show(item.speaker, item.quote),
            "is_silent": not as_of and item.status == "open" and (item.days_since_stated or 0) > SILENT_AFTER_DAYS,
        }

    def on_page(self, stated: Iterable[Row]) -> Row:
        """A template's `decisions` and `tasks`: each statement's own words and place, with its thread's status."""
        rows = [self._stated(each["thread_id"], each["times_stated"]) for each in stated]
        rows = [row | {"is_latest": row is self[row["thread_id"]]} for row in rows]
        return {f"{kind}s": [row for row in rows if row["kind"] == kind] for kind in STATUSES}

    def newest_first(self, thread_ids: Iterable[str]) -> list[Row]:
        return [self[each] for each in sorted(set(thread_ids), key=self._order.__getitem__, reverse=True)]

    def concerning(self, people: pl.Series) -> pl.DataFrame:
        """Each `canonical_id` with each `thread_id` that names it, stands under it or is its to do.

        A person has only the tasks that they own, and the decisions that name them.
        """
        stated, pair = self._tables["statements"], ("canonical_id", "thread_id", "kind")
        mentions = among(self._tables["mentions"], chunk_id=stated["chunk_id"]).filter(
            pl.col("role") != Role.SPEAKER.value
        )
        naming = (
            stated.select("thread_id", "kind", "speaker_id", *SPAN)
            .join(mentions, on="chunk_id")
            .filter(pl.col("char_start_right") < pl.col("char_end"), pl.col("char_end_right") > pl.col("char_start"))
        )
        is_label = (pl.col("canonical_id") == pl.col("speaker_id")).fill_null(False)
        about = [naming.filter(~is_label), stated.join(self._places.subjects, on="source_id")]
        found = pl.concat(rows.select(pair) for rows in about)
        found = found.filter((pl.col("kind") == "decision") | ~pl.col("canonical_id").is_in(people.implode()))
        owned = self.latest.drop_nulls("owner_id").rename({"owner_id": "canonical_id"}).select(pair)
        return pl.concat([found, owned]).drop("kind").unique().join(self.digests, on="thread_id")


def _links(stated: pl.DataFrame, chunks: pl.DataFrame, names: pl.DataFrame, places: Places) -> pl.DataFrame:
    """The statements with all that other tables add to their rows. The `ending` cites what closed one."""
    passages = pl.concat(
        [
            stated.select("source_id", "chunk_id", closed_by="statement_id"),
            chunks.select("source_id", "chunk_id", closed_by="chunk_id").join(stated, on="closed_by", how="semi"),
        ]
    )
    endings = places.cited(passages).select("closed_by", ending=pl.struct(CITATION))
    rows = places.cited(stated).join(endings, on="closed_by", how="left", maintain_order="left")
    for role in ("owner", "topic", "speaker"):
        named = names.select("canonical_id", **{role: "name", f"{role}_path": "path"})
        rows = rows.join(named, left_on=f"{role}_id", right_on="canonical_id", how="left", maintain_order="left")
    return rows.drop("speaker_path")


def _with_hashes(links: pl.DataFrame, today: date) -> pl.DataFrame:
    """A row is made only for a page that is due, so these stand for it: all that `Threads.row` is given."""
    is_open = pl.col("status") == "open"
    rows = links.with_columns(
        first_stated_on=pl.first("stated_on").over("thread_id"),
        times_stated=pl.int_range(1, pl.len() + 1).over("thread_id"),
        confidences_so_far=pl.struct("confidence", "model_id").hash().cum_sum().over("thread_id"),
        is_overdue=is_open & (pl.col("due_on") < today),
        is_silent=is_open & ((today - pl.col("stated_on")).dt.total_days() > SILENT_AFTER_DAYS),
    )
    return rows.with_columns(own=rows.hash_rows()).with_columns(digest=pl.last("own").over("thread_id"))
