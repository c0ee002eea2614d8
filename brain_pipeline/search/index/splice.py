"""Replaces some sources of a segment, without reading the others' text again."""

from operator import attrgetter
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from brain_pipeline.search.index.arrays import Ints, Lists, Texts
from brain_pipeline.search.index.lines import LACKING, Lines
from brain_pipeline.search.index.postings import Postings
from brain_pipeline.search.index.segment import NO_TERM, Segment, Sources


def sources_lacking_vectors(segment: Segment, *, has_embedder: bool) -> pl.Series:
    """Their ids. The next index tries them again."""
    passages = segment.lines.table.owners()[segment.lines.vector_rows == LACKING]
    if has_embedder:
        passages = np.append(passages, np.flatnonzero(~segment.vectors.any(axis=1)))
    return _series(segment.sources.ids).gather(np.unique(segment.source[passages]))


def splice(before: Segment, dropped: pl.Series, fresh: Segment) -> Segment:
    """The sources of `before` whose ids are not `dropped`, and those of `fresh`, sorted by id.

    Rows and terms are first numbered through both segments, and those that stay are then taken in their new order.
    """

    def taken(name: str, rows: Ints) -> Any:
        return _taken(attrgetter(name)(before), attrgetter(name)(fresh), rows)

    ids, known = _series(before.sources.ids, fresh.sources.ids), len(before.sources.ids)
    order = ids.arg_sort().to_numpy().astype(np.int64)
    sources = order[(order >= known) | ~ids.is_in(dropped.implode()).to_numpy()[order]]
    sizes = np.bincount(np.append(before.source, fresh.source + known), minlength=len(ids))
    by_source = Lists.sized(sizes, np.arange(sizes.sum())).take(sources)
    passages = by_source.values

    spelled, shift = _series(before.postings.vocabulary, fresh.postings.vocabulary), len(before.postings.vocabulary)
    shifted = Lists(fresh.postings.terms.offsets, fresh.postings.terms.values + np.array([shift, 0], np.int32))
    terms = _taken(before.postings.terms, shifted, passages)
    used = np.flatnonzero(np.bincount(terms.values[:, 0]))
    vocabulary, renumbered = spelled.gather(used).unique().sort(), np.full(len(spelled) + 1, NO_TERM, np.int32)
    renumbered[used] = spelled.gather(used).rank("dense").to_numpy() - 1
    terms.values[:, 0] = renumbered[terms.values[:, 0]]

    def leading(name: str) -> Ints:
        old, new = getattr(before.sources, name), getattr(fresh.sources, name)
        numbers: Ints = renumbered[_taken(old, np.where(new == NO_TERM, NO_TERM, new + shift), sources)]
        return numbers

    return Segment(
        sources=Sources(
            **{name: taken(f"sources.{name}", sources) for name in ("ids", "paths", "titles", "kinds", "tags", "days")},
            title_terms=leading("title_terms"),
            opening_terms=leading("opening_terms"),
        ),
        source=by_source.owners(),
        **{name: taken(name, passages) for name in ("chunk_ids", "text_keys", "locators", "texts", "days")},
        vectors=_vectors(before.vectors, fresh.vectors, passages),
        lines=_lines(before.lines, fresh.lines, passages),
        postings=Postings.inverted(Texts(vocabulary.to_arrow(compat_level=pl.CompatLevel.oldest())), terms),
    )


def _lines(before: Lines, fresh: Lines, passages: Ints) -> Lines:
    numbered = (
        Lists(each.table.offsets, np.where(each.vector_rows < 0, each.vector_rows, each.vector_rows + shift))
        for each, shift in ((before, 0), (fresh, len(before.vectors)))
    )
    rows = _taken(next(numbered), next(numbered), passages).values
    is_held = rows >= 0
    return Lines(
        table=_taken(before.table, fresh.table, passages),
        vector_rows=np.where(is_held, np.cumsum(is_held) - 1, rows).astype(np.int32),
        vectors=_vectors(before.vectors, fresh.vectors, rows[is_held]),
    )


def _taken(first: Any, second: Any, rows: Ints) -> Any:
    """Those rows of two `Texts`, `Lists` or arrays, which are numbered through both."""
    if isinstance(first, Texts):
        return Texts(pa.concat_arrays([first.array, second.array]).take(rows))
    if isinstance(first, Lists):
        offsets = np.concatenate([first.offsets, second.offsets[1:] + first.offsets[-1]])
        return Lists(offsets, np.concatenate([first.values, second.values])).take(rows)
    return np.concatenate([first, second])[rows]


def _vectors(first: Any, second: Any, rows: Ints) -> Any:
    """As `_taken`. A table in which no row has a vector has no columns."""
    width = max(first.shape[1], second.shape[1])
    first, second = (each if each.shape[1] else np.zeros((len(each), width), each.dtype) for each in (first, second))
    taken = _taken(first, second, rows)
    return taken if taken.any() else taken[:, :0]


def _series(*texts: Texts) -> pl.Series:
    return pl.Series(pa.chunked_array([each.array for each in texts]))
