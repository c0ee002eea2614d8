"""The books of the Bible, and which verses they have."""

import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Book(NamedTuple):
    en: str
    es: str
    forms: list[str]
    verses: list[int]
    """How many each chapter has."""


@cache
def books() -> dict[int, Book]:
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))["book"]
    return {number: Book(**book) for number, book in enumerate(listed, start=1)}


def verses_in(book: int, chapter: int) -> int:
    """0 if there is no such chapter."""
    counts = books()[book].verses if book in books() else []
    return counts[chapter - 1] if 1 <= chapter <= len(counts) else 0


class Verse(NamedTuple):
    book: int
    chapter: int
    verse: int

    @property
    def id(self) -> str:
        return f"verse:{self.book}:{self.chapter}:{self.verse}"

    @property
    def exists(self) -> bool:
        return 1 <= self.verse <= verses_in(self.book, self.chapter)

    def name(self, language: str) -> str:
        book = books()[self.book]
        return f"{book.es if language.split('-')[0] == 'es' else book.en} {self.chapter}:{self.verse}"

    def through(self, last: "Verse") -> Iterator["Verse"]:
        """The verses that exist from this one to `last`, in the same book."""
        for chapter in range(self.chapter, last.chapter + 1):
            for verse in range(1, verses_in(self.book, chapter) + 1):
                if self <= (each := Verse(self.book, chapter, verse)) <= last:
                    yield each
