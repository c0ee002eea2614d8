"""Finds where sources name other documents' titles and aliases, in one Aho-Corasick pass over the corpus."""

import re
from collections.abc import Iterator

import polars as pl
from ahocorasick_rs import AhoCorasick

from brain_pipeline.core.names import fold
from brain_pipeline.linking.keys import IS_SUBJECT
from brain_pipeline.schema.facts import ASSERTED, MENTIONS, Standing

CONFIDENCE = 0.85
_UNSPACED = r"^[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー]{2,}$"
_CASELESS = r"^[^\p{Lu}\p{Ll}]+$"


class _Flatten(dict[int, str]):
    """A table for `str.translate` that folds letters and blanks the rest, one character for one, so no offset moves."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        self[code] = (fold(character)[:1] or character) if character.isalnum() or character in "+#" else " "
        return self[code]


_FLATTEN = _Flatten()
_FLATTEN_ASCII = bytes(ord(_FLATTEN[code]) if code < 128 else code for code in range(256))
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")


def flattened(text: str) -> str:
    """One accent would take `str.translate` off its fast path for a whole text, so the ASCII goes through bytes."""
    accents_folded = text if text.isascii() else _NOT_ASCII.sub(lambda run: run[0].translate(_FLATTEN), text)
    return accents_folded.encode().translate(_FLATTEN_ASCII).decode()


def with_title_mentions(names: pl.DataFrame, chunks: pl.DataFrame) -> pl.DataFrame:
    """Add a mention for each title in a text, in place of the fragments of it that were taken for names.

    A title of one word is left to the extractors, which know whether a capital marks a name.
    """
    titles = _titles(names)
    if titles.is_empty():
        return names
    found = _placed(_search(titles, chunks), titles, chunks)
    spans = names.select("kind", "chunk_id", "name_start", "name_end", "standing", "type_confidence")
    spans = spans.with_row_index("row").filter(pl.col("name_start").is_not_null(), kind="node")
    pairs = found.select("match", "chunk_id", start="name_start", end="name_end").join(spans, on="chunk_id")
    covers = (pl.col("name_start") <= pl.col("start")) & (pl.col("name_end") >= pl.col("end"))
    is_longer = pl.col("name_end") - pl.col("name_start") > pl.col("end") - pl.col("start")
    beaten = pairs.filter(covers & (is_longer | (pl.col("standing") == Standing.NAME)))
    fragments = pairs.join(beaten, on="match", how="anti").filter(
        pl.col("name_start") >= pl.col("start"),
        pl.col("name_end") <= pl.col("end"),
        pl.col("type_confidence") < ASSERTED,
    )
    kept = names.filter(~pl.row_index().is_in(fragments["row"].implode()))
    return pl.concat([kept, found.join(beaten, on="match", how="anti").select(names.columns)])


def _titles(names: pl.DataFrame) -> pl.DataFrame:
    """One row per pattern, with its subject's facts. A term that its own document writes in lower case is `loose`."""
    subjects = names.filter(IS_SUBJECT, pl.col("key") == pl.col("node_key"))
    own = names.select("source_id", "key", "chunk_id", "name").join(subjects, on=["source_id", "key"], how="semi")
    tail = pl.col("name").str.slice(1)
    is_term = own.group_by("key").agg(loose=((tail == tail.str.to_lowercase()) & tail.str.contains(r"[\s_-]")).any())
    spellings = own.filter(pl.col("chunk_id").is_null()).select("key", spelling="name")
    patterns = [_pattern(name) for name in spellings["spelling"]]
    return (
        spellings.with_columns(pattern=pl.Series(patterns, dtype=pl.String))
        .filter(pl.col("pattern").str.contains(r"\S +\S") | pl.col("pattern").str.contains(_UNSPACED))
        .group_by("key", "pattern")
        .agg(pl.max("spelling"))
        .filter(pl.col("pattern").is_unique())
        .join(is_term, on="key")
        .join(subjects.sort("source_id").unique("key", keep="first"), on="key")
        .sort("pattern")
        .with_row_index("title")
    )


def _pattern(name: str) -> str:
    words = flattened(name).strip()
    # The spaces around a pattern make it match whole words, in scripts that have spaces.
    return words if words[:1] >= "\u2e80" and " " not in words else f" {words} "


def _inner_capitals(name: pl.Expr) -> pl.Expr:
    """The capitalised words after the first. Short ones inside a title are written either way, and do not count."""
    return name.str.count_matches(r"\W\p{Lu}(?:\w{3}|\w*\W*$)")


def _search(titles: pl.DataFrame, chunks: pl.DataFrame) -> pl.DataFrame:
    patterns = titles["pattern"].to_list()
    automaton = AhoCorasick(patterns)

    def matches() -> Iterator[tuple[int, int, int, int]]:
        for row, text in enumerate(chunks["text"]):
            found = automaton.find_matches_as_indexes(f" {flattened(text)} ", overlapping=True)
            reached = 0
            for title, start, end in sorted(found, key=lambda match: (match[1], -match[2])):
                padding = patterns[title].startswith(" ")
                if (first := start - 1 + padding) >= reached:
                    reached = end - 1 - padding
                    yield row, title, first, reached

    columns = {"chunk": pl.UInt32, "title": pl.UInt32, "name_start": pl.Int64, "name_end": pl.Int64}
    return pl.DataFrame(list(matches()), schema=columns, orient="row").with_row_index("match")


def _placed(matches: pl.DataFrame, titles: pl.DataFrame, chunks: pl.DataFrame) -> pl.DataFrame:
    """Give each match its sentence, and drop those in code or written as ordinary words."""
    located = matches.join(
        chunks.select("chunk_id", "source_id", "text", "sentences", "marks").with_row_index("chunk"), on="chunk"
    )

    def around(column: str) -> pl.DataFrame:
        spans = located.select("match", "name_start", "name_end", column).explode(column).unnest(column)
        return spans.filter(pl.col("char_start") <= pl.col("name_start"), pl.col("char_end") >= pl.col("name_end"))

    sentences = around("sentences").filter(pl.col("kind") != "code").select("match", "char_start", "char_end")
    masked = around("marks").filter(pl.col("kind").is_in(["literal", "tag"]))
    written = pl.col("text").str.slice(pl.col("name_start"), pl.col("name_end") - pl.col("name_start"))
    name = pl.col("name")
    has_its_capitals = _inner_capitals(name) >= _inner_capitals(pl.col("spelling"))
    has_its_capitals &= name.str.contains(r"\p{Lu}")
    placed = (
        located.join(sentences, on="match")
        .join(masked, on="match", how="anti")
        .select(
            "match", "title", "chunk_id", "source_id", "name_start", "name_end", "char_start", "char_end", name=written
        )
    )
    return (
        placed.join(titles.drop(set(placed.columns) - {"title", "match"}), on="title")
        .filter(pl.col("loose") | has_its_capitals | name.str.contains(_CASELESS))
        .with_columns(
            edge_type=pl.lit(MENTIONS),
            standing=pl.lit(Standing.NAME.value),
            confidence=pl.lit(CONFIDENCE),
            type_confidence=pl.lit(0.0),
        )
    )
