"""Decisions and tasks as pages show them, and which nodes each concerns. They are read as `brain brief` reads them."""

from collections import ChainMap
from collections.abc import Iterable
from datetime import date
from typing import Any, cast

import polars as pl

from brain_pipeline.core.hashing import digest
from brain_pipeline.lake.tables import Frames
from brain_pipeline.periods.summary import sourced_periods
from brain_pipeline.schema.facts import Role
from brain_pipeline.schema.statements import STATUSES, StatementItem
from brain_pipeline.statements.listing import SILENT_AFTER_DAYS, StatementReader
from brain_pipeline.wiki.days import Days
from brain_pipeline.wiki.places import CITATION, Places
from brain_pipeline.wiki.quotes import speaker_to_show
from brain_pipeline.wiki.statements import subjects_of_sources

Row = dict[str, Any]


class Threads:
    def __init__(self, tables: Frames, places: Places, days: Days) -> None:
        self._tables, stated = tables, tables["statements"]
        # A brief is made for each period, and needs no more of these tables than this.
        changing = tables["edge_periods"].filter(pl.any_horizontal(pl.col("valid_from", "valid_until").is_not_null()))
        edges = tables["edges"].join(changing, on="edge_id", how="semi")
        ids = [*(stated[name] for name in ("topic_id", "speaker_id", "owner_id")), edges["from_node"], edges["to_node"]]
        named = places.names.filter(pl.col("canonical_id").is_in(pl.concat(ids).drop_nulls().implode()))
        chunks = tables["chunks"].select("chunk_id", "source_id", "ordinal", "stated_on")
        fewer = {"nodes": named, "edges": edges, "edge_periods": changing, "chunks": chunks}
        self.reader = StatementReader(ChainMap(fewer, cast("Any", tables)), days.latest or date.min)
        self.role_changes = sourced_periods(self.reader.tables).join(edges, on="edge_id")

        self._paths = dict(named.select("canonical_id", "path").iter_rows())
        cited = places.cited(
            chunks.filter(pl.col("chunk_id").is_in(_chunks_cited(stated))).with_columns(key="chunk_id")
        )
        self._citations = cited.select("key", *CITATION).rows_by_key("key", named=True, unique=True)
        self._chunk_of = dict(stated.select("statement_id", "chunk_id").iter_rows())
        self.threads = self.reader.threads()
        self.stated = {
            each.statement_id: self.row(self.reader.item(thread[: number + 1]))
            for thread in self.threads
            for number, each in enumerate(thread)
        }
        """By statement: its own words and place, with its thread's status."""
        self.rows = {thread[-1].thread_id: self.stated[thread[-1].statement_id] for thread in self.threads}
        """By thread, as each stands on the latest day, in the order of their latest statements."""
        self._order = {thread_id: number for number, thread_id in enumerate(self.rows)}
        self.digests = pl.DataFrame(
            [(thread_id, digest(repr(row))) for thread_id, row in self.rows.items()],
            schema={"thread_id": pl.String, "digest": pl.String},
            orient="row",
        )

    def row(self, item: StatementItem, as_of: date | None = None) -> Row:
        """It holds no count of days, which would change with each new note."""
        ending = self._citations.get(self._chunk_of.get(item.closed_by, item.closed_by))
        return {
            **item.model_dump(exclude={"days_since_stated", "path", "speaker"}),
            **self._citations[item.chunk_id],
            "speaker": speaker_to_show(item.speaker, item.quote),
            "owner_path": self._paths.get(item.owner_id),
            "topic_path": self._paths.get(item.topic_id),
            "is_silent": not as_of and item.status == "open" and (item.days_since_stated or 0) > SILENT_AFTER_DAYS,
            "ending": ending,
        }

    def on_page(self, stated: Iterable[Row]) -> Row:
        """A template's `decisions` and `tasks`, for the statements of one meeting or source."""
        rows = [self.stated[each["statement_id"]] for each in stated]
        rows = [row | {"is_latest": row is self.rows[row["thread_id"]]} for row in rows]
        return {f"{kind}s": [row for row in rows if row["kind"] == kind] for kind in STATUSES}

    def newest_first(self, thread_ids: Iterable[str]) -> list[Row]:
        return [self.rows[each] for each in sorted(set(thread_ids), key=self._order.__getitem__, reverse=True)]

    def concerning(self, people: pl.Series) -> pl.DataFrame:
        """Each `canonical_id` with each `thread_id` that names it, stands under it or is its to do.

        A person has only the tasks that they own, and the decisions that name them.
        """
        stated, pair = self._tables["statements"], ("canonical_id", "thread_id", "kind")
        mentions = self._tables["mentions"].filter(pl.col("role") != Role.SPEAKER.value)
        naming = stated.join(mentions, on="chunk_id").filter(
            pl.col("char_start_right") < pl.col("char_end"), pl.col("char_end_right") > pl.col("char_start")
        )
        is_label = (pl.col("canonical_id") == pl.col("speaker_id")).fill_null(False)
        about = [naming.filter(~is_label), stated.join(subjects_of_sources(self._tables), on="source_id")]
        found = pl.concat(rows.select(pair) for rows in about)
        found = found.filter((pl.col("kind") == "decision") | ~pl.col("canonical_id").is_in(people.implode()))
        owned = pl.DataFrame(
            [(row["owner_id"], thread_id, "task") for thread_id, row in self.rows.items() if row["owner_id"]],
            schema=found.schema,
            orient="row",
        )
        return pl.concat([found, owned]).drop("kind").unique().join(self.digests, on="thread_id")


def _chunks_cited(stated: pl.DataFrame) -> pl.Series:
    return pl.concat([stated["chunk_id"], stated["closed_by"].drop_nulls()]).implode()
