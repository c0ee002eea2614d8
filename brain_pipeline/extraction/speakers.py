"""Finds who said each line: the author that a format records, or the label that a minute-taker typed.

A typed label is only a candidate, as "Goal: ..." looks like "Nora: ...". Linking keeps those that name a person.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from brain_pipeline.core.names import fold
from brain_pipeline.core.patterns import compiled
from brain_pipeline.extraction.handles import HANDLE, contacts_in
from brain_pipeline.extraction.lexicon import Lexicon, is_dictionary_word
from brain_pipeline.extraction.outline import Line
from brain_pipeline.schema.documents import SPEAKER, Chunk, Document, Range

_WORD = r"\p{L}[\p{L}\p{M}\p{N}'’_-]*+"
_NAME = rf"(?<name>{HANDLE}|{_WORD}(?:\.? (?:(?:d[eu]|v[ao]n|le) )?(?=\p{{Lu}}){_WORD}){{0,2}}+(?:(?<= \p{{Lu}})\.)?)"
_NAMES = rf"{_NAME}(?:(?: ?[/&+] ?| and ){_NAME}){{0,2}}"
_CLOCK = r"(?:[\[(]?\d\d?:\d\d(?::\d\d)?[\])]? )?"
_LABEL = compiled(
    rf"{_CLOCK}(?:(?<bracket>[\[(<]){_NAMES}[\])>]:? +\S"
    rf"|{_NAMES}(?: ?\([^()]{{1,40}}\))? ?(?:(?<colon>:)(?:\s|$)|(?<pause>,| [-–—>]+) |$))"
)
_FIRST_PERSON = compiled(r"\bI\b(?![./])|\b[Mm]y\b")
# Initials that label something else.
_NOT_INITIALS = frozenset({"AI", "AP", "NB", "PS", "PR", "RE", "CC", "QA", "FYI", "TBD"})
_ROLES = frozenset("speaker you me bot slackbot host guest moderator interviewer narrator unknown sender".split())
_ASSISTANTS = {"chatgpt": "ChatGPT", "claude": "Claude"}
"""By format, since elsewhere Claude is a person."""
_ADDRESS = compiled(r"\S+@\S+\.\w+")
TURNS_OF_A_SPEAKER = 2


class Turn(NamedTuple):
    name: str
    chunk: Chunk
    span: Range | None
    """Where the name stands. None where what was said runs on from an earlier chunk."""
    scope: Range
    is_person: bool
    """Whether the label alone shows that."""
    aliases: Sequence[str] = ()


def recorded_turns(document: Document, lexicon: Lexicon) -> Iterator[Turn]:
    """A role such as "User" or "Speaker 2", a phone number, and the assistant of a chat name nobody.

    A bare address may be a shop's or a list's, so it speaks only if something else says whose it is.
    """
    for chunk in document.chunks:
        for mark in chunk.marks:
            if mark.kind == SPEAKER and mark.target and mark.target != _ASSISTANTS.get(document.format):
                name = regex.sub(r" ?[<(].*", "", mark.target).strip('"') or mark.target
                words = regex.findall(r"\p{L}+", fold(name))
                if not all(lexicon.is_noun(word) or word in _ROLES for word in words):
                    at = chunk.text.find(name, mark.char_start, mark.char_start + len(mark.target))
                    span = (at, at + len(name)) if at >= 0 else None
                    aliases = [each for each in contacts_in(mark.target) if each != name]
                    yield Turn(name, chunk, span, mark[1:3], not _ADDRESS.fullmatch(name), aliases)


def typed_turns(lines: Sequence[Line], lexicon: Lexicon) -> Iterator[Turn]:
    """What stands under a label was said by the same person, unless it has a label of its own."""
    labels = {line: found for line in lines if (found := _label(line))}
    under: dict[Line, list[Line]] = defaultdict(list)
    for line in lines:
        for above in line.ancestors():
            # A name in brackets more often says whose agenda item it is.
            if above in labels and not labels[above]["bracket"]:
                under[above].append(line)
    turns = Counter(name for found in labels.values() for name in found.captures("name"))
    personal = {found["name"] for line, found in labels.items() if found["colon"] and _FIRST_PERSON.search(line.text)}
    for line, found in labels.items():
        is_bare = found.end() == len(line.text) and not found["bracket"]
        if is_bare and not under[line]:
            continue
        for name, (start, end) in zip(found.captures("name"), found.spans("name"), strict=True):
            words = fold(name).split()
            is_given = words[0] in lexicon.given_names and not name.isupper()
            if name in _NOT_INITIALS or (not is_given and _is_everyday(words, found, lexicon)):
                continue
            speaks = name in personal and turns[name] >= TURNS_OF_A_SPEAKER and not is_dictionary_word(words[-1])
            is_named = is_given and name[0].isupper() and not (len(words) > 1 and lexicon.is_noun(words[-1]))
            is_person = not found["pause"] and (is_named or (speaks and not name.isupper()))
            span: Range | None = (line.span[0] + start, line.span[0] + end)
            for chunk, scope in _scopes([line, *under[line]]):
                yield Turn(name, chunk, span, scope, is_person)
                span = None


def _label(line: Line) -> regex.Match[str] | None:
    return _LABEL.match(line.text) if line.kind in ("prose", "item") and not line.speaker else None


def _is_everyday(words: list[str], label: regex.Match[str], lexicon: Lexicon) -> bool:
    """Initials may spell a word, and "Will:" is a person where "Will," may not be."""
    if len(words) == 1 and (label["colon"] or label["bracket"]) and (label["name"].isupper() or words[0] == "will"):
        return len(words[0]) == 1
    return lexicon.is_ordinary(words[0])


def _scopes(lines: Sequence[Line]) -> Iterator[tuple[Chunk, Range]]:
    by_chunk: dict[str, list[Line]] = defaultdict(list)
    for line in lines:
        by_chunk[line.chunk.chunk_id].append(line)
    return ((some[0].chunk, (some[0].span[0], some[-1].span[1])) for some in by_chunk.values())
