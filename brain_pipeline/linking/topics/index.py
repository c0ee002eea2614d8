"""Keeps the sentences, phrases and titles of the notes. An edit reads its own sources, and recounts their phrases."""

from collections.abc import Collection
from typing import NamedTuple

import polars as pl

from brain_pipeline.lake.frames import looked_up
from brain_pipeline.linking.memo import Memo
from brain_pipeline.linking.topics.cores import Cores
from brain_pipeline.linking.topics.counts import phrase_counts, with_totals
from brain_pipeline.linking.topics.phrases import key_of, note_sentences, phrase_uses
from brain_pipeline.schema.topic_memo_tables import NOTE_SENTENCES, PHRASE_COUNTS, PHRASE_USES, TITLE_KEYS


class NoteIndex(NamedTuple):
    sentences: pl.DataFrame
    """In the order of the table's key."""
    uses: pl.DataFrame
    counts: pl.DataFrame
    """With their totals."""
    items: pl.DataFrame
    """The agenda items, with the `key` and the `core` of each title."""


def index_notes(
    chunks: pl.DataFrame, items: pl.DataFrame, function_words: Collection[str] | None, cores: Cores, memo: Memo
) -> NoteIndex:
    """Without `function_words`, no phrases are sought."""
    heads = items.select("source_id", "chunk_id", "name", "name_start").drop_nulls("name")
    is_due = memo.sources.has("source_id")

    read = note_sentences(chunks.filter(is_due), heads.filter(is_due))
    sentences = memo.patch_and_store(NOTE_SENTENCES, is_due, read)
    by_name = pl.Enum(chunks["source_id"].unique().sort())  # Numbers sort several times faster than texts.
    sentences = sentences.sort(pl.col("source_id").cast(by_name), "number")
    found = PHRASE_USES.frame() if function_words is None or read.is_empty() else phrase_uses(read, function_words)
    keys = pl.concat([memo.earlier(PHRASE_USES).select(pl.col("key").filter(is_due))["key"], found["key"]]).unique()
    uses, is_used = memo.patch_and_store(PHRASE_USES, is_due, found), pl.col("key").is_in(keys.implode())
    counts = memo.patch_and_store(PHRASE_COUNTS, is_used, phrase_counts(uses.filter(is_used), sentences))

    titles = memo.patch_and_store(TITLE_KEYS, is_due, _title_keys(heads.filter(is_due), cores))
    items = looked_up(items, titles, "source_id", "name")
    return NoteIndex(sentences, uses, with_totals(counts, items.drop_nulls("name_start")["key"], sentences), items)


def _title_keys(heads: pl.DataFrame, cores: Cores) -> pl.DataFrame:
    titles = heads.select(pl.col("name").unique()).with_columns(key=key_of(pl.col("name")))
    titles = titles.with_columns(core=pl.Series(map(cores.of_title, titles["key"]), dtype=pl.String))
    return heads.select("source_id", "name").unique().join(titles, on="name")
