"""Guesses what kind of thing a name is, from its own words and those around it. Linking counts each guess as a vote."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from brain_pipeline.domains.spec import NameKind
from brain_pipeline.extraction.lexicon import Lexicon, is_dictionary_word


class Guess(NamedTuple):
    kind: NameKind
    confidence: float


UNKNOWN = Guess("thing", 0.1)
DEFINED = 0.995
"""The confidence of a type that the text or the title's qualifier states, which is above any model's."""

MAN, WOMAN, WIFE = "man", "woman", "wife"
TITLES = {
    **dict.fromkeys(("mr", "herr", "herrn", "senor", "monsieur", "господин"), MAN),
    **dict.fromkeys(("ms", "miss", "frau", "srta", "госпожа"), WOMAN),
    **dict.fromkeys(("mrs", "sra", "senora", "mme", "madame"), WIFE),
}
"""The titles that tell two people of one surname apart, folded."""

_PERSON_ACTS = re.compile(r" ?\( ?born\b|,? (?:who|said|wrote|told|asked|married|died|was born)\b")
_PLACE_BEFORE = re.compile(
    r"\b(?:born in|died in|lives? in|lived in|moved to|based in|near|(?:city|town|village) of) $"
)
_DEFINED_AS = re.compile(r"""["”]? ?(?:\([^()]*\))?,? (?:is|was|are|were) (?:an?|the) ([^.;:()]{1,120})""")
_END_OF_NOUN_PHRASE = re.compile(r",| (?:of|in|on|at|by|for|from|who|which|that|with|to|about|starring|based|\w+ed) ")
_ENGLISH_ENDING = re.compile(r"\w{3}(?:ed|ing|ions?|ments?|ity|ive|ous|able|ness|down|ular|ical|ware|tes|ent)$|\d")
_PLACE_OPENERS = frozenset({"mount", "mt.", "lake", "fort", "port", "cape", "san", "santa", "los", "las", "river"})
_OFTEN_SURNAMES = frozenset({"ford", "hall", "hill", "lane", "park", "lake", "church", "bay", "mill", "forest"})


def guess_kind(words: Sequence[str], before: str, after: str, lexicon: Lexicon) -> Guess:
    """`words` are the name's, folded; `before` and `after` are the rest of its sentence."""
    if defined := kind_from_definition(after, lexicon):
        return defined
    if " ".join(words) in lexicon.places:
        return Guess("place", 0.9)
    if _PERSON_ACTS.match(after):
        return Guess("person", 0.8)
    has_given_name = words[0] in lexicon.given_names
    if words[0] == "best":
        return UNKNOWN  # "Best Director" is a prize.
    if len(words) > 1:
        if words[0] in lexicon.offices and words[1] in lexicon.given_names:
            return Guess("person", 0.8)
        head = words[words.index("of") - 1] if "of" in words[1:] else words[0 if "de" in words[1:2] else -1]
        if (kind := _kind_of_noun(head.rstrip("."), lexicon)) and not (has_given_name and head in _OFTEN_SURNAMES):
            is_role = kind == "person" and not has_given_name and is_dictionary_word(words[0])
            return UNKNOWN if is_role else Guess(kind, 0.7)
        if words[0] in _PLACE_OPENERS:
            return Guess("place", 0.6)
    if has_given_name:
        return Guess("person", 0.8 if len(words) > 1 else 0.4)
    if _PLACE_BEFORE.search(before):
        return Guess("place", 0.6)
    is_wordlike = is_dictionary_word(words[0]) or words[-1] in lexicon.places
    if 2 <= len(words) <= 4 and not is_wordlike and not any(_is_vocabulary(word, lexicon) for word in words):
        return Guess("person", 0.3)
    return UNKNOWN


def kind_from_definition(after: str, lexicon: Lexicon) -> Guess | None:
    """Read "... is a 1951 Italian film directed by"."""
    if found := _DEFINED_AS.match(after):
        return kind_from_description(_END_OF_NOUN_PHRASE.split(f"{found[1]} ", maxsplit=1)[0], lexicon)
    return None


def kind_from_description(description: str, lexicon: Lexicon) -> Guess | None:
    """Read a noun phrase such as "film director" by its last word."""
    words = re.findall(r"\w+", description.lower())
    kind = _kind_of_noun(words[-1], lexicon) if words else None
    return Guess(kind, DEFINED) if kind else None


def _is_vocabulary(word: str, lexicon: Lexicon) -> bool:
    return lexicon.is_ordinary(word) or word in lexicon.demonyms or bool(_ENGLISH_ENDING.search(word))


def _kind_of_noun(noun: str, lexicon: Lexicon) -> NameKind | None:
    lists: tuple[tuple[NameKind, frozenset[str]], ...] = (
        ("organization", lexicon.organization_words),
        ("place", lexicon.place_words),
        ("event", lexicon.event_words),
        ("work", lexicon.work_words),
        ("person", lexicon.person_words),
        ("person", lexicon.offices),
    )
    return next((kind for kind, words in lists if noun in words), None)
