"""Finds proper-noun phrases by their capitals, and trims the words that only stand beside a name."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from brain_pipeline.core.names import fold
from brain_pipeline.extraction.lexicon import Lexicon
from brain_pipeline.schema.documents import Chunk, Span

MAX_NAME_WORDS = 8
MASK = "\0"

_LETTERS = r"[\p{L}\p{M}\p{N}]"
_WORD = (
    r"(?:\p{Lu}\.){2,}|\p{Lu}\.(?= \p{Lu})|(?:Mrs?|Ms|Dra?|Sra?|Prof|Rev|St|Mt|Jr)\.(?= )"
    rf"|(?:al-|el-|d['’])?\p{{Lu}}{_LETTERS}*(?:['’&]{_LETTERS}+|-\p{{Lu}}{_LETTERS}*)*(?:\+\+|#)?"
)
_PARTICLE = r"of the|of|de la|de los|del|della|de|des|du|da|das|dos|di|van der|van den|van|von|zu|bin|ibn|ben|la|le|&"
_RUN = regex.compile(rf"(?<![\w/\\@$#_.-])(?:{_WORD})(?:[ \u00a0]{{1,2}}(?:(?:{_PARTICLE}) )?(?:{_WORD}))*")
_TOKEN = regex.compile(r"\S+")
_PART_OF_CODE = regex.compile(r"[_/\\=]\w|\.[a-z]|\+\w")
_POSSESSIVE = ("'s", "’s")


class Word(NamedTuple):
    start: int
    end: int
    text: str
    folded: str


class Phrase(NamedTuple):
    words: list[Word]
    sentence: Span
    opens_sentence: bool
    """Its first capital may only be the sentence's."""
    honoured: bool
    """An honorific or an office stood before it."""

    @property
    def start(self) -> int:
        return self.words[0].start

    @property
    def end(self) -> int:
        last = self.words[-1]
        return last.end - 2 if last.text.endswith(_POSSESSIVE) else last.end


def readable_text(chunk: Chunk) -> str:
    """The chunk's text with code, addresses and tags masked. No offset moves."""
    hidden = [span for span in (*chunk.marks, *chunk.sentences) if span.kind in ("literal", "embed", "tag", "code")]
    if not hidden:
        return chunk.text
    characters = list(chunk.text)
    for _, start, end, _ in hidden:
        characters[start:end] = MASK * (end - start)
    return "".join(characters)


def words_of(text: str, start: int, end: int) -> list[Word]:
    return [
        Word(*token.span(), token[0], fold(token[0]).replace("’", "'").removesuffix("'s"))
        for token in _TOKEN.finditer(text, start, end)
    ]


def find_phrases(chunk: Chunk, text: str, lexicon: Lexicon) -> Iterator[Phrase]:
    """`text` is the chunk's readable text."""
    for sentence in chunk.sentences:
        for run in _RUN.finditer(text, sentence.char_start, sentence.char_end):
            words = words_of(text, *run.span())
            if _PART_OF_CODE.match(text, run.end()):
                words.pop()
            before = text[sentence.char_start : run.start()].rstrip(" \"'“‘«([*")
            opens = not any(map(str.isalnum, before)) or before.endswith((":", "|", " -", "—", "–", "→", ">"))
            for part in _split(words, lexicon):
                if phrase := _trim(Phrase(part, sentence, opens and part[0].start == run.start(), False), lexicon):
                    yield phrase


def _split(words: list[Word], lexicon: Lexicon) -> Iterator[list[Word]]:
    """Part "Ada Brennick of Quillon Works" and "Ada's Quillon", but not "Bank of Spain" or "St Mary's Church"."""
    part: list[Word] = []
    for word in words:
        if part:
            last = part[-1]
            named = [each for each in part if each.folded not in lexicon.function_words]
            after_name = word.text == "of" and len(named) != 1 and not lexicon.is_noun(last.folded)
            after_owner = last.text.endswith(_POSSESSIVE) and not _is_head_noun(words[-1].folded, lexicon)
            if (
                after_name
                or after_owner
                or (word.folded in ("i", "i'm", "i've", "i'll", "i'd") and _is_weak(last, lexicon))
            ):
                yield part
                part = []
        part.append(word)
    if part:
        yield part


def _is_weak(word: Word, lexicon: Lexicon) -> bool:
    return word.folded in lexicon.function_words or word.folded in lexicon.calendar


def _is_head_noun(word: str, lexicon: Lexicon) -> bool:
    return word in lexicon.place_words or word in lexicon.organization_words or word in lexicon.event_words


def _trim(phrase: Phrase, lexicon: Lexicon) -> Phrase | None:
    words, sentence, opens, honoured = phrase
    words = list(words)
    while words:
        first, rest = words[0], words[1:]
        plain, is_whole_name = first.folded.rstrip("."), len(rest) >= 2 and not lexicon.is_noun(rest[-1].folded)
        if " ".join(word.folded for word in words) in lexicon.places:
            break
        if rest and (
            plain in lexicon.honorifics or (plain in lexicon.offices and is_whole_name and rest[0].text != "of")
        ):
            honoured = True
        elif not (
            first.text in ("The", "&")
            or (first.text.islower() and first.text.isalpha())
            or (opens and first.folded in lexicon.function_words)
            or (opens and lexicon.is_verb(plain) and plain not in lexicon.given_names)
            or (first.folded.endswith("day") and plain in lexicon.calendar)
            or (plain in lexicon.demonyms and is_whole_name and rest[0].folded in lexicon.given_names)
        ):
            break
        words, opens = rest, False
    while words and (words[-1].text.islower() or words[-1].text == "&" or _is_weekday(words[-1], lexicon)):
        words.pop()
    return Phrase(words, sentence, opens, honoured) if 0 < len(words) <= MAX_NAME_WORDS else None


def _is_weekday(word: Word, lexicon: Lexicon) -> bool:
    return word.folded.endswith("day") and word.folded in lexicon.calendar
