"""What the index shows: the latest period and the live topics, and then the way to every other page."""

import polars as pl

from brain_pipeline.lake.tables import Frames
from brain_pipeline.snapshot import Snapshot
from brain_pipeline.wiki.days import Days
from brain_pipeline.wiki.history import History
from brain_pipeline.wiki.page_hashes import PageRows
from brain_pipeline.wiki.places import Places
from brain_pipeline.wiki.threads import Row, Threads

MAX_ENTRIES = 40
MAX_FOLDED_ENTRIES = 300
MAX_RECENT = 10
MAX_LIVE = 15
LIVE_DAYS = 90
LIVE_HALF_LIFE_DAYS = 21
DAYS_FOR_A_LATEST_WORD = 8


def index_values(
    snapshot: Snapshot,
    places: Places,
    days: Days,
    threads: Threads,
    history: History,
    periods: PageRows,
    discussed: pl.DataFrame,
) -> Row:
    themes = snapshot.tables["themes"].sort(-pl.coalesce("weight", "documents"), "path")
    held = threads.latest["status"].to_list()
    return {
        "latest": next(periods.of(periods.pages["path"].tail(1).to_list()), None),
        "live": _live(snapshot, places, days, history, discussed),
        "periods": periods.pages.reverse().head(MAX_FOLDED_ENTRIES).to_dicts(),
        "lists": days.lists,
        "standing": held.count("standing"),
        "open": held.count("open"),
        "sections": _sections(snapshot, places),
        "themes": {"total": themes.height, "rows": themes.head(MAX_ENTRIES).to_dicts()},
        "recent": _recent(snapshot.tables, places),
        **{name: snapshot.manifest.rows(name) for name in ("sources", "nodes", "edges", "contradictions")},
    }


def _live(snapshot: Snapshot, places: Places, days: Days, history: History, discussed: pl.DataFrame) -> list[Row]:
    """The things most talked of lately, each with its latest word. Of those that share that, one stands for all."""
    age = (pl.lit(days.latest, pl.Date) - pl.col("day")).dt.total_days()
    # The root keeps one long talk from outweighing all, and whole numbers add up alike in any order.
    score = (pl.col("weight").sqrt() * 0.5 ** (age / LIVE_HALF_LIFE_DAYS) * 1000).cast(pl.Int64)
    scores = discussed.filter(age <= LIVE_DAYS).group_by("canonical_id").agg(score=score.sum())
    if (scores := scores.sort(-pl.col("score"), "canonical_id").head(3 * MAX_LIVE)).is_empty():
        return []
    things = snapshot.tables["nodes"].join(scores, on="canonical_id", maintain_order="right")
    things = things.join(places.names.select("canonical_id", "path"), on="canonical_id", maintain_order="left")
    occasions = history.occasions(things).filter(pl.col("position") < DAYS_FOR_A_LATEST_WORD)
    live: dict[object, Row] = {}
    for thing in things.iter_rows(named=True):
        own = occasions.filter(canonical_id=thing["canonical_id"]).to_dicts()
        for entry in history.latest(thing, own)[-1:]:
            line = max(entry["lines"], key=lambda each: (bool(each["stated"]), len(each["quote"])))
            if days.latest and (days.latest - entry["day"]).days <= LIVE_DAYS:
                live.setdefault(entry["item"], entry | line | {"name": thing["name"], "path": thing["path"]})
        if len(live) == MAX_LIVE:
            break
    return sorted(live.values(), key=lambda row: row["day"], reverse=True)


def _sections(snapshot: Snapshot, places: Places) -> list[Row]:
    """The pages of each type, the most named first."""
    nodes, written = snapshot.tables["nodes"], places.documents.filter("is_human")["canonical_id"]
    count = pl.coalesce("occasion_count", "source_count")
    pages = nodes.select(
        "canonical_id", "name", "node_type", count=-count, row=pl.int_range(pl.len()), path=places.names["path"]
    )
    pages = pages.filter(pl.col("path").is_not_null(), ~pl.col("canonical_id").is_in(written.implode()))
    sections, order = [], ("count", "name", "canonical_id")
    for name, spec in sorted(snapshot.domain.nodes.items(), key=lambda item: item[1] == snapshot.domain.document):
        if (own := pages.filter(node_type=name)).height:
            best = own.bottom_k(MAX_ENTRIES + MAX_FOLDED_ENTRIES, by=order).sort(order)
            shown, folded = best.head(MAX_ENTRIES), best.slice(MAX_ENTRIES).select("name", "path").sort("name", "path")
            rows = nodes[shown["row"]].with_columns(shown["path"]).to_dicts()
            sections.append({"title": spec.plural, "total": own.height, "rows": rows, "folded": folded.to_dicts()})
    return sections


def _recent(tables: Frames, places: Places) -> list[Row]:
    """The sources whose current versions arrived last."""
    read = tables["extractions"].select("source_id", "ordinal", "extracted_at").filter(ordinal=0).drop("ordinal")
    shown = places.documents.drop_nulls("source_page")
    dated = shown.join(tables["sources"].select("source_id", "day"), on="source_id").join(read, on="source_id")
    order, descending = ("day", "extracted_at", "stated_on", "source_id"), [True, True, True, False]
    latest = dated.bottom_k(MAX_RECENT, by=order, reverse=descending)
    return latest.sort(order, descending=descending, nulls_last=True).to_dicts()
