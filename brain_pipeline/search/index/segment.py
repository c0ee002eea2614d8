"""A set of passages with their sources, terms and vectors. The snapshot is one, and newer journal entries another."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath
from typing import Any, Self

import numpy as np

from brain_pipeline.core.names import split_qualifier
from brain_pipeline.core.terms import normalise, terms
from brain_pipeline.extraction.lexicon import lexicon_for
from brain_pipeline.search.index.arrays import Floats, Ints, Texts
from brain_pipeline.search.index.lines import Embed, Lines, Row
from brain_pipeline.search.index.postings import Postings

Columns = Mapping[str, Sequence[Any]]
SOURCE_COLUMNS = ("source_id", "path", "title", "aliases", "folder", "origin", "format", "tags", "stated_on", "day")
CHUNK_COLUMNS = ("chunk_id", "source_id", "locator", "text", "text_key", "stated_on")

TITLE_TERMS = 8
OPENING_TERMS = 3
NO_TERM = -1


@dataclass(frozen=True)
class Sources:
    ids: Texts
    paths: Texts
    titles: Texts
    kinds: Texts
    """The origin, format and folder, on a line each."""
    tags: Texts
    """Normalised, on a line each."""
    days: Ints
    """The ordinal of the date that it gives itself, or else of the day on which it was first seen."""
    title_terms: Ints
    """A row of term numbers for each source, filled up with `NO_TERM`."""
    opening_terms: Ints
    """Likewise its first words, which often say what a text without a title is about."""


@dataclass(frozen=True)
class Segment:
    sources: Sources
    source: Ints
    """The source of each passage. A source's passages stand together, in their order."""
    chunk_ids: Texts
    text_keys: Texts
    locators: Texts
    texts: Texts
    days: Ints
    """The ordinal of the day on which each passage was written, or 0."""
    lines: Lines
    postings: Postings
    vectors: Floats
    """A row for each passage, of zeros if it has not been embedded. There are no columns if none has."""

    def __len__(self) -> int:
        return len(self.source)

    @classmethod
    def empty(cls, language: str) -> Self:
        nothing: Columns = dict.fromkeys((*SOURCE_COLUMNS, *CHUNK_COLUMNS), ())
        return cls.build(nothing, nothing, np.zeros((0, 0), np.float32), language, [])

    @classmethod
    def build(
        cls,
        sources: Columns,
        chunks: Columns,
        vectors: Floats,
        language: str,
        rows: Iterable[Row],
        embed: Embed | None = None,
    ) -> Self:
        """`chunks` are sorted by their place in `sources`, and `rows` are the same with all their columns.

        No source's entries depend on another source, so `splice` can put segments together.
        """
        place = {source_id: row for row, source_id in enumerate(sources["source_id"])}
        source = [place[source_id] for source_id in chunks["source_id"]]
        headings: list[tuple[int, list[str], list[str]]] = []

        def passage_terms() -> Iterator[list[str]]:
            for row, text in zip(source, chunks["text"], strict=True):
                path, title = sources["path"][row], sources["title"][row]
                label, path = _label(path, [title, *sources["aliases"][row]]), normalise(path)
                found = [*terms(f"{label}\n{text}", language), *dict.fromkeys([path, _file_name(path)])]
                if not headings or headings[-1][0] != row:
                    bare = split_qualifier(title)[0] if _says_something(title) else ""
                    opening = text[:60].partition("(")[0]
                    headings.append((row, _heading(bare, found, language), _heading(opening, found, language)))
                yield found

        postings = Postings.build(passage_terms())
        leading = np.full((2, len(place), TITLE_TERMS), NO_TERM, np.int32)
        for row, *both in headings:
            for table, heading in zip(leading, both, strict=True):
                table[row, : len(heading)] = [postings.numbers.get(term, NO_TERM) for term in heading]
        kinds = zip(sources["origin"], sources["format"], sources["folder"], strict=True)
        days = zip(sources["stated_on"], sources["day"], strict=True)
        return cls(
            sources=Sources(
                ids=Texts(sources["source_id"]),
                paths=Texts(sources["path"]),
                titles=Texts(sources["title"]),
                kinds=Texts("\n".join(filter(None, kind)) for kind in kinds),
                tags=Texts("\n".join(map(plain_tag, tags)) for tags in sources["tags"]),
                days=np.array([(stated or seen).toordinal() for stated, seen in days], np.int32),
                title_terms=leading[0],
                opening_terms=leading[1, :, :OPENING_TERMS],
            ),
            source=np.array(source, np.int32),
            chunk_ids=Texts(chunks["chunk_id"]),
            text_keys=Texts(chunks["text_key"]),
            locators=Texts(chunks["locator"]),
            texts=Texts(chunks["text"]),
            days=np.array([day.toordinal() if day else 0 for day in chunks["stated_on"]], np.int32),
            lines=Lines.build(rows, embed),
            postings=postings,
            vectors=vectors,
        )


def plain_tag(tag: str) -> str:
    return normalise(tag).strip().lstrip("#")


@cache
def function_terms(language: str) -> frozenset[str]:
    """The terms of words such as `the` and `which`, which say nothing of a subject."""
    return frozenset(terms(" ".join(lexicon_for(language).function_words), language))


def _label(path: str, names: list[str]) -> str:
    """A source's names, and its file's. They count as words of each of its passages."""
    lines = (*names, PurePosixPath(path).stem)
    return "\n".join(filter(_says_something, dict.fromkeys(lines)))


def _says_something(name: str) -> bool:
    """A file that is called 1984 is more often the 1,984th than about that year."""
    return not name.isdigit()


def _file_name(path: str) -> str:
    return path.rpartition("/")[2]


def _heading(text: str, own: list[str], language: str) -> list[str]:
    """Its first telling terms. One that its passage lacks, such as a word that was cut short, is left blank."""
    telling = [term for term in terms(text, language) if term not in function_terms(language)][:TITLE_TERMS]
    return [term if term in own else "" for term in dict.fromkeys(telling)]
