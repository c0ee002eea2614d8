"""Finds the time expressions of a text, by the grammar of its language and by those of English and Spanish."""

import re
from collections.abc import Iterator
from datetime import date
from functools import cache, partial
from typing import NamedTuple

from brain_pipeline.core.names import fold
from brain_pipeline.core.sentences import split_sentences
from brain_pipeline.times.grammar import LANGUAGES, Grammar, grammar_for
from brain_pipeline.times.resolve import resolve

_WORD = re.compile(r"[^\W\d_]+")
_DIGITS_OF_A_TIME = re.compile(r"\d{4}|\d/\d|Q\d|\d(?:st|nd|rd|th)\b|el \d")
_ADDRESS = re.compile(r"(?:://|\bwww\.)\S+|(?<!\S)\S+\.(?:md|txt|pdf|html?|docx?|xlsx?|csv|json|png|jpe?g)\b")
_SPACES = str.maketrans("\u00a0\u202f\u2009\t\u2010\u2011", "    --")


class Time(NamedTuple):
    char_start: int
    char_end: int
    quote: str
    first_day: date
    last_day: date


def find_times(text: str, today: date | None, language: str = "en", date_order: str = "auto") -> list[Time]:
    """The times that a text refers to, in order, if it was written on `today`.

    Without that day, only those are found that state their year. `date_order` is the setting `sources.date_order`.
    """
    return [
        time
        for start, end in split_sentences(text)
        for time in times_in_sentence(text[start:end], start, today, language, date_order)
    ]


def times_in_sentence(sentence: str, offset: int, today: date | None, language: str, date_order: str) -> list[Time]:
    words, language = set(_WORD.findall(fold(sentence))), language.split("-")[0]
    if date_order == "auto" and language != "en":
        date_order = "dmy"
    found: list[Time] = []
    main = grammar_for(
        language if language in LANGUAGES else "en"
    )  # Only it reads bare digits, so its exceptions hold.
    for code in dict.fromkeys((language, *LANGUAGES)):
        grammar = grammar_for(code)
        reads_digits = grammar is main
        if _has_a_key_word(words, grammar, main) or (reads_digits and _DIGITS_OF_A_TIME.search(sentence)):
            matches = _matches(sentence, grammar, today, date_order)
            found += (time for time in matches if reads_digits or _WORD.search(time.quote))
    kept: list[Time] = []
    for time in sorted(found, key=lambda time: (time.char_start, -time.char_end)):
        if not kept or kept[-1].char_end <= time.char_start:
            kept.append(time)
    return [time._replace(char_start=time.char_start + offset, char_end=time.char_end + offset) for time in kept]


def _has_a_key_word(words: set[str], grammar: Grammar, main: Grammar) -> bool:
    """Spanish shortens months to "oct" and "ago", which alone are no reason to read an English sentence as Spanish."""
    keys, particles = words & grammar.key_words, grammar.file.get("particles")
    if keys and particles and grammar is not main and words.isdisjoint(particles):
        return not keys <= main.known_words
    return bool(keys)


def _matches(sentence: str, grammar: Grammar, today: date | None, date_order: str) -> Iterator[Time]:
    """From the last to the first, since a range has its year at the end: "from 14 June to 7 July 2019"."""
    plain = _ADDRESS.sub(lambda address: "_" * len(address[0]), sentence.translate(_SPACES))
    later: Time | None = None
    for found in reversed(list(grammar.forms.finditer(plain))):
        fields, tense = grammar.fields(found), cache(partial(_tense, plain, *found.span(), grammar))
        lacks_year = "month" in fields and fields.keys().isdisjoint({"year", "short_year", "shift", "year_shift"})
        if lacks_year and later and grammar.range and grammar.range.fullmatch(plain, found.end(), later.char_start):
            fields["year"] = later.first_day.year - (fields["month"] > later.first_day.month)
        if days := resolve(fields, today, tense, date_order):
            later = Time(*found.span(), sentence[found.start() : found.end()], *days)
            yield later


def _tense(sentence: str, start: int, end: int, grammar: Grammar) -> int:
    """1 for the future, -1 for the past and else 0: by the last cue before a span, or else the first after it."""
    if grammar.tense is None:
        return 0
    before = list(grammar.tense.finditer(sentence[:start]))
    cue = before[-1] if before else grammar.tense.search(sentence, end)
    return 0 if cue is None else 1 if cue["future"] else -1
