"""Finds scripture references in English and Spanish text.

A reference is a book and then a list of passages. Each passage takes the book, and if it names none the chapter, from
the one before it: `Ps. 41:13; 72:18, 19`.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from brain_pipeline.domains.tj.books import Verse, books
from brain_pipeline.schema.documents import Range

MAX_RANGE_VERSES = 200
"""A longer range cites only its two ends."""
DOUBTFUL = 0.7

_ORDINALS = {
    "1": "1 i 1st first 1a 1o 1ra 1ro 1era primera primero primer",
    "2": "2 ii 2nd second 2a 2o 2da 2do segunda segundo",
    "3": "3 iii 3rd third 3a 3o 3ra 3ro 3era tercera tercero",
}
_ORDINAL_OF = {word: number for number, words in _ORDINALS.items() for word in words.split()}
# In lower case these are ordinary words. The shortest are so even with a capital, at the start of a sentence.
_WORDS = frozenset(
    "act acts can col dan ex hechos jam job judges mal mar mark numbers numeros pro rev sal song".split()
)
_SMALL_WORDS = frozenset("am can da de es he is joe la le mi mr os re".split())
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}
# Each character maps to one, so no offset moves.
_PLAIN = str.maketrans(
    "ABCDEFGHIJKLMNOPQRSTUVWXYZÁÉÍÓÚáéíóúªº°\u00a0\u202f\u2009：‐‑–—−",
    "abcdefghijklmnopqrstuvwxyzaeiouaeiouaoo   :-----",
)

_NUMBER = r"[1-9][0-9]{0,2}(?![0-9])"
_VERSE_WORD = r"(?:verses?|versiculos?|vv?s?\.?)"
_PASSAGE = re.compile(
    rf"(?:(?P<chapter>{_NUMBER})(?P<mark>: ?| : |\.|,? ?{_VERSE_WORD} ?)|(?P<roman>[ivxlc]{{1,8}})[.:] ?"
    rf"|{_VERSE_WORD} ?)?(?P<verse>{_NUMBER})(?:[abc][bc]?|ff?|ss?)?(?!\w)"
)
_COMMA_PASSAGE = re.compile(rf"(?P<chapter>{_NUMBER})(?P<mark>,)(?P<verse>{_NUMBER})(?P<roman>)(?!\w)")
_NO_CLOCK = r"[0-9]{1,3}:(?!15|30|45)[1-9]"
_ASIDE = re.compile(rf"\({_NO_CLOCK}[0-9,;: -]*\)")
_RANGE = re.compile(r" ?-{1,2} ?| (?:to|through|a|al|hasta) ")
# A list goes on over a line's end, but not into the number of the next item.
_JOINT = re.compile(
    r" *(?:(?P<stop>[,;]) *(?:\n(?![0-9]+[.)] ))?(?:(?:and|y|also|see|comp\.?|compare|cf\.?|vease) )?|(?:and|y|&) )"
)
_CLOCK = re.compile(r":[0-9]|,[0-9]{3}|%| ?[ap]\.?m\b| (?:o'clock|hrs?|hours?|horas?)\b")
_COUNTED = re.compile(
    r" (?:minutes?|minutos?|days?|dias?|years?|años?|times|veces|people|personas|others?|otr[oa]s|more|mas)\b"
)


class Passage(NamedTuple):
    span: Range
    first: Verse
    last: Verse
    confidence: float

    @property
    def verses(self) -> list[Verse]:
        """None if the first does not exist. A range stops at the last verse that does."""
        cited = list(self.first.through(self.last)) if self.first.exists else []
        return cited if len(cited) <= MAX_RANGE_VERSES else [cited[0], cited[-1]]


def find_passages(text: str) -> Iterator[Passage]:
    """Each passage in order, those that do not exist included."""
    plain, position, book = text.translate(_PLAIN), 0, 0
    while True:
        name = _book_pattern().search(plain, position)
        if book:
            yield from _asides(text, plain, book, position, name.start() if name else len(text))
        if not name:
            return
        passages = list(_reference(text, plain, name))
        yield from passages
        position, book = (passages[-1].span[1], passages[-1].first.book) if passages else (name.end(), 0)


def _asides(text: str, plain: str, book: int, start: int, end: int) -> Iterator[Passage]:
    """A bare "(20:25)" later in the paragraph most likely means the book that was last cited."""
    paragraph_end = plain.find("\n", start, end)
    for bracket in _ASIDE.finditer(plain, start, end if paragraph_end < 0 else paragraph_end):
        found = _PASSAGE.match(plain, bracket.start() + 1)
        yield from _passages(text, plain, found, bracket.start() + 1, book, DOUBTFUL)


@cache
def _forms() -> dict[tuple[str, str], int]:
    """A book by its own number, if it has one, and a form of its name."""
    forms = {}
    for number, book in books().items():
        ordinal = book.en[0] if book.en[0].isdigit() else ""
        for form in (book.en, book.es, *book.forms):
            forms[ordinal, form.lstrip("123 ").translate(_PLAIN)] = number
    return forms


@cache
def _book_pattern() -> re.Pattern[str]:
    def either(words: set[str]) -> str:
        return "|".join(sorted(words, key=lambda word: (-len(word), word)))

    numbered, others = ({form for ordinal, form in _forms() if bool(ordinal) == has} for has in (True, False))
    return re.compile(
        rf"(?<!\w)(?:(?P<ordinal>{either(set(_ORDINAL_OF))})(?P<gap>(?<=[0-9])\.?|\.? +(?:de |a los )?|\.[ao] (?:de )?)"
        rf"(?P<numbered>{either(numbered)})|(?P<form>{either(others)}))(?![^\W\d])(?P<dot>\.?) *\n?"
        rf"(?:\((?={_NO_CLOCK}))?"
        r"(?:(?:chapter|capitulo|chap\.|cap\.) )?(?=[0-9]|[ivxlc]+[.:] ?[0-9]|vers|vv?s?\b)"
    )


def _book(text: str, name: re.Match[str]) -> tuple[int, float] | None:
    """The book's number, and how sure it is that the word means the book."""
    group = "form" if name["form"] else "numbered"
    form, ordinal = name[group], _ORDINAL_OF.get(name["ordinal"], "")
    if name["gap"] == ". " and ("", form) in _forms():
        ordinal = ""  # In a numbered list, "1. John 3:16" is the Gospel.
    book, before = _forms().get((ordinal, form)), text[max(0, name.start() - 4) : name.start()].rstrip(" ")
    if book is None or ordinal:
        return (book, 1.0) if book else None
    is_lower = text[name.start(group)].islower()
    if (is_lower and (form in _WORDS or form in _SMALL_WORDS)) or (form == "mar" and before[-1:].isdigit()):
        return None
    opens_sentence = before[-1:] in ("", ".", "!", "?", "\n")
    return book, DOUBTFUL if form in _SMALL_WORDS and opens_sentence and not name["dot"] else 1.0


def _reference(text: str, plain: str, name: re.Match[str]) -> Iterator[Passage]:
    if not (named := _book(text, name)):
        return
    book, confidence = named
    found = _COMMA_PASSAGE.match(plain, name.end()) if len(books()[book].verses) > 1 else None
    found = found or _PASSAGE.match(plain, name.end())
    if found and found["mark"] in (",", ".") and not name["dot"]:
        is_sure = found["mark"] == "." and name["form"] not in _WORDS | _SMALL_WORDS
        confidence = confidence if is_sure else DOUBTFUL
    if found and (_chapter(found) or not (text[name.start()].islower() or name[0].endswith("("))):
        yield from _passages(text, plain, found, name.start(), book, confidence)


def _passages(
    text: str, plain: str, found: re.Match[str] | None, start: int, book: int, confidence: float
) -> Iterator[Passage]:
    """The list of passages that begins with `found`."""
    chapter = own_chapter = 1 if len(books()[book].verses) == 1 else 0
    while found and not _is_measure(found):
        chapter = _chapter(found) or chapter
        first = Verse(book, chapter, int(found["verse"]))
        last, end = _range_end(text, plain, first, found.end())
        if chapter:  # A chapter alone cites no verse, but carries its book on.
            yield Passage((start, end), first, last, confidence)
        joint = _JOINT.match(plain, end)
        if not joint or not (found := _number_at(text, plain, joint.end())):
            return
        start, chapter = found.start(), own_chapter if joint["stop"] == ";" else last.chapter
        is_lower = not _chapter(found) and int(found["verse"]) <= last.verse
        if chapter and is_lower and re.match(r" \w", plain[found.end() : found.end() + 2]):
            return


def _range_end(text: str, plain: str, first: Verse, end: int) -> tuple[Verse, int]:
    dash = _RANGE.match(plain, end)
    found = dash and _number_at(text, plain, dash.end())
    if found and not _is_measure(found):
        verse = found["verse"]
        if first.verse > 100 and len(verse) == 2 and not _chapter(found):
            verse = f"1{verse}"  # As in Psalm 119:105-12.
        last = Verse(first.book, _chapter(found) or first.chapter, int(verse))
        if last > first:
            return last, found.end()
    return first, end


def _is_measure(found: re.Match[str]) -> bool:
    """Whether the words after a number make it a time or an amount. A chapter and a verse count nothing."""
    after = found.string, found.end()
    return bool(_CLOCK.match(*after) or (found["mark"] != ":" and _COUNTED.match(*after)))


def _number_at(text: str, plain: str, position: int) -> re.Match[str] | None:
    """The next passage, unless its number begins a book's name, as in `Ps. 23:1, 2 Tim. 3:16`."""
    name = _book_pattern().match(plain, position)
    following = next(_reference(text, plain, name), None) if name else None
    return None if following and following.first.exists else _PASSAGE.match(plain, position)


def _chapter(found: re.Match[str]) -> int:
    values = [_ROMAN[letter] for letter in found["roman"] or ""]
    roman = sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=False))
    return int(found["chapter"] or roman)
