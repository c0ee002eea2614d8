"""Chooses the quotes that a page's lead is written from: its decisions and tasks, the latest word, and what it is."""

import polars as pl

from brain_pipeline.lake.tables import Frames
from brain_pipeline.schema.facts import ATTENDED, Role
from brain_pipeline.schema.human import HUMAN
from brain_pipeline.wiki.statements import sentences_of, statements

MAX_OF_A_THING, MAX_OF_A_PERIOD = 14, 24
MAX_STATED, MAX_LATEST, MAX_PER_SOURCE = 6, 5, 4
"""Of a thing's quotes."""
MAX_SAID_IN_A_PERIOD = 6
MIN_WORDS = 6
"""A shorter line of a list is a heading or a link, and says nothing."""
MAX_QUOTE_CHARS = 400
ENDING = ("closed_on", "closed_source_id", "closed_chunk_id", "closed_quote")

_PLACE = ("source_id", "chunk_id", "char_start", "quote")
_ORDER = ("day", "source_id", "chunk_id", "char_start", "quote")


def evidence_for_leads(tables: Frames, period_format: str) -> pl.DataFrame:
    """One row per page and quote, the earliest first. `page` is a node's id, or a period, which has no `node_type`.

    The most widely named things come first, and then the periods from the latest, so a cap leaves the least read.
    """
    things = tables["wiki_pages"].join(tables["sources"], on="canonical_id", how="anti")
    nodes = tables["nodes"].join(things, on="canonical_id", how="semi")
    stated, said = _stated(tables), _said(tables, things)
    said = said.join(stated, on=["chunk_id", "char_start"], how="anti")
    of_things = _of_things(tables, stated, said).join(
        nodes.select("name", "node_type", "source_count", page="canonical_id"), on="page"
    )
    of_periods = _of_periods(tables, stated, said, period_format).with_columns(name="page")
    keys = tables["chunks"].select("chunk_id", "text_key")
    rows = [of_things.sort(-pl.col("source_count"), "page", *_ORDER), of_periods.sort("page", descending=True)]
    return (
        pl.concat(rows, how="diagonal_relaxed")
        .join(keys, on="chunk_id", maintain_order="left")
        .join(keys.select(pl.all().name.prefix("closed_")), on="closed_chunk_id", how="left", maintain_order="left")
        .with_columns(pl.col("quote").str.head(MAX_QUOTE_CHARS), order=pl.int_range(pl.len()))
        .sort(pl.min("order").over("page"), *_ORDER, "kind")
    )


def _stated(tables: Frames) -> pl.DataFrame:
    """Each decision and task, with its owner's name and the chunk of what ended it."""
    rows = tables["statements"].join(_citable(tables), on="source_id", how="semi")
    chunk_of = rows.select(closed_by="statement_id", closing_chunk="chunk_id")
    owners = tables["nodes"].select(owner_id="canonical_id", owner="name")
    return (
        rows.join(chunk_of, on="closed_by", how="left")
        .join(owners, on="owner_id", how="left")
        .rename({"stated_on": "day"})
        .with_columns(
            owner=pl.coalesce("owner", "owner_name"), closed_chunk_id=pl.coalesce("closing_chunk", "closed_by")
        )
        .sort(*_ORDER, "kind")
    )


def _said(tables: Frames, things: pl.DataFrame) -> pl.DataFrame:
    """The sentences that name a thing, each with its `rank`, and those that stand under it as a topic."""
    topics = tables["mentions"].filter(role=Role.TOPIC.value).join(things, on="canonical_id", how="semi")
    under = (
        sentences_of(tables["chunks"].join(topics, on="chunk_id", how="semi"), ("prose", "item"))
        .join(topics.select("canonical_id", "chunk_id", first="char_start", last="char_end"), on="chunk_id")
        .filter(pl.col("char_start").is_between("first", "last", closed="left"))
    )
    attended = tables["edges"].filter(edge_type=ATTENDED).select(subject_id="edge_id")
    present = tables["evidence"].join(attended, on="subject_id", how="semi")
    naming = statements(tables, things).select("canonical_id", *_PLACE, "rank")
    return (
        pl.concat([naming, under.select("canonical_id", *_PLACE)], how="diagonal_relaxed")
        .join(present, on=["chunk_id", "char_start"], how="anti")
        .join(_citable(tables), on="source_id", how="semi")
        .join(tables["chunks"].select("chunk_id", day="stated_on"), on="chunk_id")
        .rename({"canonical_id": "page"})
        # An agenda repeats its lines. They were news only once.
        .with_columns(pl.col("rank").min().over("page", "quote"))
        .sort(*_ORDER, "page")
        .unique(["page", "quote"], keep="first", maintain_order=True)
    )


def _of_things(tables: Frames, stated: pl.DataFrame, said: pl.DataFrame) -> pl.DataFrame:
    mentions = tables["mentions"].filter(pl.col("role") != Role.SPEAKER.value)
    naming = stated.join(mentions, on="chunk_id").filter(
        pl.col("char_start_right") < pl.col("char_end"),
        pl.col("char_end_right") > pl.col("char_start"),
        pl.col("canonical_id").ne_missing(pl.col("speaker_id")),
    )
    concerning = [naming.select("thread_id", page="canonical_id"), stated.select("thread_id", page="owner_id")]
    threads = pl.concat(concerning).drop_nulls().unique().join(stated.unique("thread_id", keep="last"), on="thread_id")
    chosen = [
        _first(threads.sort(pl.coalesce("closed_on", "day"), *_ORDER, "kind").reverse(), MAX_STATED),
        _first(_news(said), MAX_LATEST),
        _first(said.drop_nulls("rank").sort("rank"), MAX_PER_SOURCE, "source_id"),
    ]
    rows = pl.concat(chosen, how="diagonal_relaxed").unique(["page", "quote"], keep="first", maintain_order=True)
    return _first(rows, MAX_OF_A_THING)


def _of_periods(tables: Frames, stated: pl.DataFrame, said: pl.DataFrame, period_format: str) -> pl.DataFrame:
    """As things stood on each period's last day, so that no later note makes its lead be paid for again."""
    day, closed_in = pl.col("day").dt.strftime(period_format), pl.col("closed_on").dt.strftime(period_format)
    threads = pl.concat([stated.with_columns(page=day), stated.with_columns(page=closed_in)]).filter(
        day <= pl.col("page")
    )
    is_later = (closed_in > pl.col("page")).fill_null(False)
    held = pl.when(kind="task").then(pl.lit("open")).otherwise(pl.lit("standing"))
    threads = (
        threads.sort(*_ORDER)
        .unique(["page", "thread_id"], keep="last")
        .with_columns(pl.when(~is_later).then(pl.col(ENDING)), status=pl.when(is_later).then(held).otherwise("status"))
        .sort(pl.col("kind") == "decision", "confidence", *_ORDER, descending=True)
    )
    # The latest sentence on each of the things that the period says most about.
    news = _news(said).with_columns(thing="page", page=day).with_columns(weight=pl.len().over("page", "thing"))
    news = _first(news, 1, "thing").sort("weight", *_ORDER, descending=True)
    news = news.unique(["page", "quote"], keep="first", maintain_order=True)
    rows = pl.concat([threads, _first(news, MAX_SAID_IN_A_PERIOD)], how="diagonal_relaxed")
    files = tables["chunks"].join(tables["sources"].filter(origin="file"), on="source_id", how="semi")
    periods = files.select(day="stated_on").unique().select(page=day)
    return _first(rows.join(periods, on="page", how="semi", maintain_order="left"), MAX_OF_A_PERIOD)


def _news(said: pl.DataFrame) -> pl.DataFrame:
    """The dated sentences that say something, the latest first."""
    plain = pl.col("quote").str.replace_all(r"https?://\S+", "")
    return said.drop_nulls("day").filter(plain.str.count_matches(r"\w+") >= MIN_WORDS).reverse()


def _citable(tables: Frames) -> pl.DataFrame:
    """A person's words on a page are not sent back to write that page."""
    return tables["sources"].filter(pl.col("origin") != HUMAN)


def _first(rows: pl.DataFrame, limit: int, *within: str) -> pl.DataFrame:
    return rows.filter(pl.int_range(pl.len()).over("page", *within) < limit)
