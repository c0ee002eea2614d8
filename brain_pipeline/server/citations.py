"""Finds the words that a link cites in their source, which may have been edited since the link was made."""

import re
from collections.abc import Sequence
from contextlib import suppress

from brain_pipeline import Brain
from brain_pipeline.core.errors import NotFoundError
from brain_pipeline.schema.reading import SourceChunk, SourceText
from brain_pipeline.schema.reports import Report

FEWEST_LETTERS = 12
"""A shorter sentence, such as "Yes.", may stand inside a quote by chance."""


class Cited(Report):
    chunk_id: str
    ordinal: int
    spans: list[tuple[int, int]]
    """Where the words start and end in its text, in code points. Empty if the whole passage is meant."""


def read_cited(
    brain: Brain, source_id: str, chunk_id: str | None, quote: str, limit: int | None
) -> tuple[SourceText, Cited | None]:
    """Up to `limit` passages around the cited one, or from the start if the words are gone."""
    if chunk_id:
        # An edit gives a passage another id. If the whole source is gone, the call below says so.
        with suppress(NotFoundError):
            text = brain.source(source_id, around=chunk_id, limit=limit)
            return text, _find_cited(text.chunks, chunk_id, quote)
    text = brain.source(source_id)
    cited, count = _find_cited(text.chunks, None, quote), limit or text.total
    offset = max(0, min(cited.ordinal - count // 2, text.total - count)) if cited else 0
    return text.model_copy(update={"chunks": text.chunks[offset : offset + count], "offset": offset}), cited


def _find_cited(chunks: Sequence[SourceChunk], chunk_id: str | None, quote: str) -> Cited | None:
    """The quote in the named passage; else that passage, with those of its sentences that the quote holds.

    Without a passage, the quote is sought in all of them. None if it is not there.
    """
    searched = [chunk for chunk in chunks if chunk.chunk_id == chunk_id] or chunks
    if quote.strip():
        exact = re.compile(r"\s+".join(map(re.escape, quote.split())))
        for chunk in searched:
            if found := exact.search(chunk.text):
                return Cited(chunk_id=chunk.chunk_id, ordinal=chunk.ordinal, spans=[found.span()])
    letters = _letters(quote)
    for chunk in searched:
        spans = [
            (each.char_start, each.char_end)
            for each in chunk.sentences
            if len(own := _letters(chunk.text[each.char_start : each.char_end])) >= FEWEST_LETTERS
            and own in letters
            and each.kind != "heading"
        ]
        if spans or chunk.chunk_id == chunk_id:
            return Cited(chunk_id=chunk.chunk_id, ordinal=chunk.ordinal, spans=spans)
    return None


def _letters(text: str) -> str:
    """A page shows a quote without its markup, so only letters and digits are compared."""
    return re.sub(r"[\W_]+", "", text)
