"""What the dated sources say of one node, day by day: its passages, decisions, tasks and relations."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date

import polars as pl

from brain_pipeline.periods.summary import sourced_periods
from brain_pipeline.schema.browsing import DayCounts, HeldRelation, History, HistoryEntry, Line
from brain_pipeline.schema.traversal import Entity
from brain_pipeline.statements.listing import StatementReader, Test, Thread

LINES_PER_ENTRY = 3
FEWEST_WORDS = 7
"""A shorter line is seldom more than a name on a list."""
MAX_RELATIONS = 20

Place = tuple[date, str]
"""A day and a source's id, which is empty for what a person closed."""


@dataclass
class _Threads:
    stated: list[Thread] = field(default_factory=list)
    """Each is cut off after the statement that stands in this place."""
    closed: list[Thread] = field(default_factory=list)


class NodeHistory:
    def __init__(self, reader: StatementReader, node: Entity, concerns: Test, as_of: date | None) -> None:
        self._reader, self._node, self._as_of = reader, node, as_of
        mentions = reader.tables["mentions"].filter(canonical_id=node.id).select("chunk_id", "char_start", "char_end")
        self._spans = mentions.rows_by_key("chunk_id")
        self._chunks = reader.tables["chunks"].filter(
            pl.col("chunk_id").is_in(mentions["chunk_id"].implode()), pl.col("stated_on") <= (as_of or date.max)
        )
        self._threads: dict[Place, _Threads] = defaultdict(_Threads)
        for thread in reader.threads(as_of):
            if any(map(concerns, thread)):
                self._place(thread)

    def page(self, since: date | None, until: date | None, limit: int, offset: int) -> History:
        threads = pl.DataFrame(list(self._threads), {"stated_on": pl.Date, "source_id": pl.String}, orient="row")
        places = (
            pl.concat([self._chunks.select("stated_on", "source_id"), threads])
            .filter(pl.col("stated_on").is_between(since or date.min, until or date.max))
            .unique()
            .sort("stated_on", "source_id", descending=[True, False])
        )
        shown = places.slice(offset, limit)
        sources = self._reader.tables["sources"].filter(pl.col("source_id").is_in(shown["source_id"].implode()))
        titles = dict(sources.select("source_id", "title").iter_rows())
        return History(
            node=self._node,
            days=self._days(),
            relations=list(self._relations()),
            items=[self._entry(day, source_id, titles.get(source_id)) for day, source_id in shown.iter_rows()],
            total=places.height,
            limit=limit,
            offset=offset,
        )

    def _place(self, thread: Thread) -> None:
        for number, each in enumerate(thread, 1):
            if each.stated_on:
                self._threads[each.stated_on, each.source_id].stated.append(thread[:number])
        if (last := thread[-1]).closed_on and last.closed_on <= (self._as_of or date.max):
            self._threads[last.closed_on, last.closed_source_id or ""].closed.append(thread)

    def _days(self) -> list[DayCounts]:
        counts: dict[date, Counter[str]] = defaultdict(Counter)
        for day, passages in self._chunks["stated_on"].value_counts().iter_rows():
            counts[day]["passages"] = passages
        for (day, _), threads in self._threads.items():
            counts[day].update(f"{thread[-1].kind}s" for thread in threads.stated)
            counts[day]["closed"] += len(threads.closed)
        names = ("passages", "decisions", "tasks", "closed")
        return [DayCounts(day=day, **{name: counts[day][name] for name in names}) for day in sorted(counts)]

    def _entry(self, day: date, source_id: str, title: str | None) -> HistoryEntry:
        threads = self._threads.get((day, source_id), _Threads())
        stated = [self._reader.item(thread, self._as_of) for thread in threads.stated]
        closed = [self._reader.item(thread, self._as_of) for thread in threads.closed]
        told = [*(each.quote for each in stated), *(each.closed_quote for each in closed if each.closed_quote)]
        lines = [line for line in self._lines(day, source_id) if not any(quote in line.quote for quote in told)]
        telling = [line for line in lines if len(line.quote.split()) >= FEWEST_WORDS] or ([] if told else lines[:1])
        fullest = sorted(telling, key=lambda line: -len(line.quote))[:LINES_PER_ENTRY]
        return HistoryEntry(
            day=day,
            source_id=source_id or None,
            title=title,
            lines=[line for line in telling if line in fullest],
            stated=stated,
            closed=closed,
        )

    def _lines(self, day: date, source_id: str) -> Iterator[Line]:
        for chunk in self._chunks.filter(stated_on=day, source_id=source_id).sort("ordinal").iter_rows(named=True):
            spans = self._spans[chunk["chunk_id"]]
            found = (
                sentence
                for sentence in chunk["sentences"]
                if any(start < sentence["char_end"] and end > sentence["char_start"] for start, end in spans)
            )
            # A heading says least, so it serves only where nothing else does.
            sentences = list(found)
            for each in [each for each in sentences if each["kind"] != "heading"] or sentences[:1]:
                quote = chunk["text"][each["char_start"] : each["char_end"]]
                yield Line(chunk_id=chunk["chunk_id"], locator=chunk["locator"], quote=quote)

    def _relations(self) -> Iterator[HeldRelation]:
        """The latest ones, as they were known on the day of asking."""
        tables, node_id, day = self._reader.tables, self._node.id, self._as_of or date.max
        edges = tables["edges"].filter((pl.col("from_node") == node_id) | (pl.col("to_node") == node_id))
        is_end_unknown = pl.col("end_stated_on") > day
        periods = (
            sourced_periods(tables, pl.col("edge_id").is_in(edges["edge_id"].implode()))
            .join(edges.select("edge_id", "edge_type", "from_node", "to_node"), on="edge_id")
            .with_columns(start=pl.coalesce("valid_from", "first_stated_on"))
            .filter(pl.coalesce("first_stated_on", "start") <= day)
            .with_columns(
                *(pl.when(is_end_unknown).then(None).otherwise(n).alias(n) for n in ("valid_until", "end_stated_on")),
                has_ended=pl.col("has_ended") & ~is_end_unknown.fill_null(False),
                last_stated_on=pl.col("last_stated_on").clip(upper_bound=day),
            )
            .sort("start", "edge_id", "ordinal")
            .tail(MAX_RELATIONS)
        )
        ends = tables["nodes"].filter(pl.col("canonical_id").is_in([*periods["from_node"], *periods["to_node"]]))
        nodes = {
            key: Entity(id=key, name=name, type=kind)
            for key, name, kind in ends.select("canonical_id", "name", "node_type").iter_rows()
        }
        for row in periods.iter_rows(named=True):
            relation = f"{row['label']} of" if row["label"] else row["edge_type"].replace("_", " ").lower()
            yield HeldRelation(**row, subject=nodes[row["from_node"]], relation=relation, object=nodes[row["to_node"]])
