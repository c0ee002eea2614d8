"""Replaces some sources of a segment, without reading the others' text again."""

from operator import attrgetter
from typing import Any

import numpy as np
import polars as pl

from brain_pipeline.search.index.arrays import Ints, Lists
from brain_pipeline.search.index.lines import LACKING, Lines
from brain_pipeline.search.index.merge import GONE, Merge, as_series, renumber, taken
from brain_pipeline.search.index.postings import Postings
from brain_pipeline.search.index.segment import NO_TERM, Segment, Sources


def sources_lacking_vectors(segment: Segment, *, has_embedder: bool) -> pl.Series:
    """Their ids. The next index tries them again."""
    passages = segment.lines.table.owners()[segment.lines.vector_rows == LACKING]
    if has_embedder:
        passages = np.append(passages, np.flatnonzero(~segment.vectors.any(axis=1)))
    return as_series(segment.sources.ids).gather(np.unique(segment.source[passages]))


def splice(before: Segment, dropped: pl.Series, fresh: Segment) -> Segment:
    """The sources of `before` whose ids are not `dropped`, and those of `fresh`, sorted by id."""

    def part(name: str, rows: Ints) -> Any:
        return taken(attrgetter(name)(before), attrgetter(name)(fresh), rows)

    ids = as_series(before.sources.ids)
    sources = Merge.by_key(ids, ids.is_in(dropped.implode()).to_numpy(), as_series(fresh.sources.ids))
    source = sources.numbers[np.append(before.source, fresh.source + len(ids))]
    staying = np.flatnonzero(np.append(np.isin(before.source, sources.rows), np.ones(len(fresh), bool)))
    passages = Merge.of_rows(staying[np.argsort(source[staying], kind="stable")], len(source))
    postings, term_numbers = _postings(before.postings, fresh.postings, passages)

    def leading(name: str) -> Ints:
        old, new = getattr(before.sources, name), getattr(fresh.sources, name)
        shifted = np.where(new == NO_TERM, NO_TERM, new + len(before.postings.vocabulary))
        numbers: Ints = term_numbers[taken(old, shifted, sources.rows)]
        return numbers

    described = ("ids", "paths", "titles", "kinds", "tags", "days")
    return Segment(
        sources=Sources(
            **{name: part(f"sources.{name}", sources.rows) for name in described},
            title_terms=leading("title_terms"),
            opening_terms=leading("opening_terms"),
        ),
        source=source[passages.rows],
        **{name: part(name, passages.rows) for name in ("chunk_ids", "text_keys", "locators", "texts", "days")},
        vectors=_vectors(before.vectors, fresh.vectors, passages.rows),
        lines=_lines(before.lines, fresh.lines, passages.rows),
        postings=postings,
    )


def _postings(before: Postings, fresh: Postings, passages: Merge) -> tuple[Postings, Ints]:
    """With the new number of each term. A term's passages are listed again only if one of them went or came."""
    known = len(before.vocabulary)
    _, lost = before.terms.gather(np.flatnonzero(passages.numbers[: len(before.lengths)] == GONE))
    is_unused = np.bincount(lost[:, 0], minlength=known) == np.diff(before.passages.offsets)
    merge = Merge.by_key(as_series(before.vocabulary), is_unused, as_series(fresh.vocabulary))
    shifted = Lists(fresh.terms.offsets, fresh.terms.values + np.array([known, 0], np.int32))
    terms = taken(before.terms, shifted, passages.rows)
    renumber(merge.numbers, terms.values[:, 0])

    is_touched = (merge.rows >= known) | np.isin(merge.rows, lost[:, 0])
    places = np.flatnonzero(is_touched.take(terms.values[:, 0]))
    (term, count), holders = terms.values[places].T, passages.rows[np.searchsorted(terms.offsets, places, "right") - 1]
    listed = Lists.grouped(term, np.column_stack([holders, count]), len(merge.rows))
    holding = taken(before.passages, listed, np.where(is_touched, known + np.arange(len(merge.rows)), merge.rows))
    renumber(passages.numbers, holding.values[:, 0])
    return Postings(
        vocabulary=taken(before.vocabulary, fresh.vocabulary, merge.rows),
        terms=terms,
        passages=holding,
        lengths=taken(before.lengths, fresh.lengths, passages.rows),
    ), merge.numbers


def _lines(before: Lines, fresh: Lines, passages: Ints) -> Lines:
    numbered = (
        Lists(each.table.offsets, np.where(each.vector_rows < 0, each.vector_rows, each.vector_rows + shift))
        for each, shift in ((before, 0), (fresh, len(before.vectors)))
    )
    rows = taken(next(numbered), next(numbered), passages).values
    is_held = rows >= 0
    return Lines(
        table=taken(before.table, fresh.table, passages),
        vector_rows=np.where(is_held, np.cumsum(is_held) - 1, rows).astype(np.int32),
        vectors=_vectors(before.vectors, fresh.vectors, rows[is_held]),
    )


def _vectors(old: Any, fresh: Any, rows: Ints) -> Any:
    """As `taken`. A table in which no row has a vector has no columns."""
    width = max(old.shape[1], fresh.shape[1])
    old, fresh = (each if each.shape[1] else np.zeros((len(each), width), each.dtype) for each in (old, fresh))
    vectors = taken(old, fresh, rows)
    return vectors if vectors.any() else vectors[:, :0]
