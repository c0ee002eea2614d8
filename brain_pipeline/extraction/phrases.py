"""Finds proper-noun phrases by their capitals, and trims the words that only stand beside a name."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from brain_pipeline.core.names import fold
from brain_pipeline.core.patterns import compiled
from brain_pipeline.extraction.lexicon import Lexicon
from brain_pipeline.schema.documents import Chunk, Span

MAX_NAME_WORDS = 8
MASK = "\0"

_LETTERS = r"[\p{L}\p{M}\p{N}]"
# The "un" of "Kim Jong-un" belongs to the name, and the "born" of "Oslo-born" does not.
_SYLLABLE = r"(?!(?:born|led|made|like|run|era|wide|area|type|free|only|time|held|side|to|and|or)\b)\p{Ll}{1,4}\b"
_WORD = (
    r"(?:\p{Lu}\.){2,}|\p{Lu}\.(?= \p{Lu})|(?:Mrs?|Ms|Dra?|Sra?|Prof|Rev|St|Mt|Jr|Sr)\.(?= )"
    rf"|(?:al-|el-|d['’])?\p{{Lu}}{_LETTERS}*(?:['’&]{_LETTERS}+|-\p{{Lu}}{_LETTERS}*|-{_SYLLABLE})*(?:\+\+|#|\+(?![^\s.,;:)])|\.js\b)?"
)
_PARTICLE = (
    r"of(?: the)?|de(?: las?| los)?|del|della|des|du|da|das|dos|di|(?:van|von)(?: de[rn]?)?|ter|zu|bin|ibn|ben|la|le|&"
)
_NOT_IN_A_PATH = r"(?<![\w\\$#]|\w[.@]|\b\p{Ll}\w{0,30}/)"
_RUN = compiled(rf"(?=[\p{{Lu}}aed]){_NOT_IN_A_PATH}(?:{_WORD})(?:  ?(?:(?:{_PARTICLE}) )?(?:{_WORD}))*")
_TOKEN = compiled(r"\S+")
_PART_OF_CODE = compiled(r"[_\\=+]\w|[./][a-z]")
# What follows a subject, and would not follow the object of an instruction.
_PREDICATE = compiled(r" (?:is|was|are|were|has|had|will|gave|said|made|won|took|\w{3,}ed)\b")
_LETTERED = compiled(r"\b(?:plan|option|appendix|vitamin|grade|type|section|part|room|block|team) $", regex.I)
_DAY_OR_YEAR = compiled(r"\.? \d")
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
    text = chunk.text.replace("\u00a0", " ")
    hidden = [span for span in (*chunk.marks, *chunk.sentences) if span.kind in ("literal", "embed", "tag", "code")]
    if not hidden:
        return text
    characters = list(text)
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
    edges = {edge for mark in chunk.marks if mark.kind in ("link", "strong") for edge in mark[1:3]}
    for sentence in chunk.sentences:
        for run in _RUN.finditer(text, sentence.char_start, sentence.char_end):
            words = words_of(text, *run.span())
            if _PART_OF_CODE.match(text, run.end()):
                words.pop()
            before = text[sentence.char_start : run.start()]
            if words and len(words[0].text) == 2 and _LETTERED.search(before):
                del words[0]  # "Plan B. Marta" has no initial.
            before = before.rstrip(" \"'“‘«([*")
            opens = not any(map(str.isalnum, before)) or before.endswith((":", "|", " -", "—", "–", "→", ">"))
            for part in _split(words, edges, lexicon):
                whole = Phrase(part, sentence, opens and part[0].start == run.start(), False)
                if phrase := _trim(whole, text, lexicon):
                    yield phrase


def ends_in_a_date(words: list[Word], text: str, lexicon: Lexicon) -> bool:
    """As "Austin July" does in "Austin July 16"."""
    return len(words) > 1 and words[-1].folded in lexicon.calendar and bool(_DAY_OR_YEAR.match(text, words[-1].end))


def _split(words: list[Word], edges: set[int], lexicon: Lexicon) -> Iterator[list[Word]]:
    """Part "Ada Brennick of Quillon Works" and "Ada's Quillon", but not "Bank of Spain" or "St Mary's Church".

    No name crosses the edge of a link or of bold text.
    """
    part: list[Word] = []
    for word in words:
        if part:
            last = part[-1]
            named = [each for each in part if each.folded not in lexicon.function_words]
            after_name = word.text == "of" and len(named) != 1 and not lexicon.is_noun(last.folded)
            after_owner = last.text.endswith(_POSSESSIVE) and not _is_head_noun(words[-1].folded, lexicon)
            is_pronoun = word.folded.startswith("i'") or (word.text == "I" and _is_weak(last, lexicon))
            if after_name or after_owner or is_pronoun or last.end in edges or word.start in edges:
                yield part
                part = []
        part.append(word)
    if part:
        yield part


def _is_weak(word: Word, lexicon: Lexicon) -> bool:
    return word.folded in lexicon.function_words or word.folded in lexicon.calendar


def _is_head_noun(word: str, lexicon: Lexicon) -> bool:
    return word in lexicon.place_words or word in lexicon.organization_words or word in lexicon.event_words


def _trim(phrase: Phrase, text: str, lexicon: Lexicon) -> Phrase | None:
    words, sentence, opens, honoured = phrase
    words, is_subject = list(words), bool(_PREDICATE.match(text, words[-1].end))
    while words and " ".join(word.folded for word in words) not in lexicon.places:
        first, *rest = words
        if _is_honorific(first, rest, lexicon):
            honoured = True
        elif not (_only_precedes(first, rest, lexicon) or (opens and _only_opens(first, rest, is_subject, lexicon))):
            break
        # After a label such as TODO, the sentence opens again.
        words, opens = rest, opens and len(first.text) > 1 and first.text.isupper()
    while words and (words[-1].text.islower() or words[-1].text == "&"):
        words.pop()
    is_surname = len(words) == 2 and words[0].folded in lexicon.given_names
    if ends_in_a_date(words, text, lexicon) or (words and _is_weekday(words[-1], lexicon) and not is_surname):
        words.pop()
    return Phrase(words, sentence, opens, honoured) if 0 < len(words) <= MAX_NAME_WORDS else None


def _is_honorific(first: Word, rest: list[Word], lexicon: Lexicon) -> bool:
    word = first.folded.rstrip(".")
    before_a_name = len(rest) >= 2 and rest[0].text != "of" and not lexicon.is_noun(rest[-1].folded)
    return bool(rest) and (word in lexicon.honorifics or (word in lexicon.offices and before_a_name))


def _only_precedes(first: Word, rest: list[Word], lexicon: Lexicon) -> bool:
    is_small = first.text in ("The", "&") or (first.text.islower() and first.text.isalpha())
    is_nationality = first.folded in lexicon.demonyms and _is_a_person(rest, lexicon)
    return is_small or is_nationality or _is_weekday(first, lexicon)


def _only_opens(first: Word, rest: list[Word], is_subject: bool, lexicon: Lexicon) -> bool:
    """Whether a sentence's first word has its capital only for being that."""
    word = first.folded
    if word in lexicon.function_words or first.text in ("TODO", "FIXME", "NB"):
        return True
    if word in lexicon.given_names or not lexicon.is_ordinary(word):
        return False
    # "Open Society Foundations gave" is no instruction to open anything.
    is_name = is_subject and len(rest) > 1 and word in lexicon.verbs
    return _is_a_person(rest, lexicon) or (lexicon.is_verb(word) and not is_name)


def _is_a_person(words: list[Word], lexicon: Lexicon) -> bool:
    return len(words) >= 2 and words[0].folded in lexicon.given_names and not lexicon.is_noun(words[-1].folded)


def _is_weekday(word: Word, lexicon: Lexicon) -> bool:
    return word.folded.endswith("day") and word.folded in lexicon.calendar
