"""Names as patterns, and the passages in which to look for them. Case, accents and punctuation do not count."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import polars as pl
from ahocorasick_rs import AhoCorasick

from brain_pipeline.core.names import fold
from brain_pipeline.lake.delta import Due
from brain_pipeline.linking.memo import Memo

MAX_PATTERNS_IN_A_REGEX = 200
_SPANS = ("source_id", "chunk_id", "kind", "name_start", "name_end", "standing", "type_confidence")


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


def flattened_names(names: pl.Series) -> pl.Series:
    """Each name's `flattened` words. Polars does those in ASCII."""
    words = names.str.to_lowercase().str.replace_all("[^a-z0-9+# ]", " ")
    others = (names.str.len_bytes() > names.str.len_chars()).arg_true()
    return words.scatter(others, pl.Series(map(flattened, names.gather(others)), dtype=pl.String)).str.strip_chars(" ")


class Search(NamedTuple):
    sources: Due
    chunks: pl.DataFrame
    patterns: list[str]
    """Sorted, and without most of those that cannot stand in these chunks."""

    def matches(self) -> Iterator[tuple[str, str, list[tuple[int, int, int]]]]:
        """Each chunk's id and text, with the number, start and end of each pattern in it, the longest first.

        The offsets count a space before the text.
        """
        automaton = AhoCorasick(self.patterns)
        for chunk_id, text in self.chunks.select("chunk_id", "text").iter_rows() if self.patterns else ():
            found = automaton.find_matches_as_indexes(f" {flattened(text)} ", overlapping=True)
            yield chunk_id, text, sorted(found, key=lambda match: (match[1], -match[2]))

    def in_sentences(self, found: pl.DataFrame, masks: tuple[str, ...]) -> pl.DataFrame:
        """With the source and the sentence of each `match`. Code names nothing, nor does text under these marks."""

        def around(column: str) -> pl.DataFrame:
            spans = self.chunks.select("chunk_id", "source_id", column).join(found, on="chunk_id", how="semi")
            pairs = found.join(spans.explode(column).unnest(column), on="chunk_id")
            return pairs.filter(pl.col("char_start") <= pl.col("name_start"), pl.col("char_end") >= pl.col("name_end"))

        masked = around("marks").filter(pl.col("kind").is_in(masks))
        placed = around("sentences").filter(pl.col("kind") != "code").join(masked, on="match", how="anti")
        return placed.drop("kind", "target")


class Searches:
    """Plans searches. A source is read again if it has changed, or may hold a pattern that has."""

    def __init__(self, names: pl.DataFrame, chunks: pl.DataFrame, memo: Memo) -> None:
        self.memo, self._chunks = memo, chunks.select("chunk_id", "source_id", "text", "sentences", "marks")
        self._due = memo.sources | memo.derived.due("names", "source_id", names.select(_SPANS))

    def plan(self, step: str, patterns: pl.DataFrame) -> Search:
        """`patterns` has all that decides whether each `pattern` matches. A search includes the last one's sources."""
        changed = self.memo.derived.changed(step, "pattern", patterns)
        self._due |= Due.of(self._holding(changed))
        due, wanted = self._chunks.filter(self._due.has("source_id")), patterns["pattern"]
        if 2 * due.height < self._chunks.height:
            words = list({word for text in due["text"] for word in flattened(text).split()})
            first = wanted.str.extract(r"^ ([^ ]+)")
            wanted = wanted.filter(first.is_in(pl.Series(words, dtype=pl.String).implode()).fill_null(True))
        return Search(self._due, due, wanted.unique().sort().to_list())

    @cached_property
    def _texts(self) -> pl.DataFrame:
        is_ascii = pl.col("text").str.len_bytes() == pl.col("text").str.len_chars()
        return self._chunks.select("chunk_id", "source_id", "text", is_ascii=is_ascii).rechunk()

    def _holding(self, patterns: pl.Series) -> pl.Series:
        """The sources, of those not yet due, whose flattened text has one of these patterns."""
        chunks = self._texts.filter(~self._due.has("source_id"))
        if chunks.is_empty() or patterns.is_empty():
            return chunks["source_id"].clear()
        if len(patterns) <= MAX_PATTERNS_IN_A_REGEX:
            text, longest = pl.col("text"), (re.escape(max(each.split(), key=len)) for each in patterns)
            suspects = [
                chunks.filter("is_ascii").filter(text.str.contains("(?i)" + "|".join(longest))),
                chunks.filter(is_ascii=False).filter(text.str.contains("|".join(map(_loosely, patterns)))),
            ]
            chunks = pl.concat(suspects)
        is_holding = [bool(found) for _, _, found in Search(self._due, chunks, patterns.to_list()).matches()]
        return chunks["source_id"].filter(pl.Series(is_holding, dtype=pl.Boolean))


def _loosely(pattern: str) -> str:
    """A regex for a pattern's beginning that spares flattening most texts. Beyond ASCII, anything may fold to it."""
    letters = (f"{each}{each.upper()}" if each.isascii() else "" for each in pattern.strip()[:12])
    return "".join("[^[:alnum:]]" if each == "  " else f"[{each}[:^ascii:]]" for each in letters)
