"""Tells from their words that two claims can both be true.

An NLI model takes any two sentences to describe one event, so it calls two founders, two successive chairs or two
neighbouring buildings a contradiction. These rules, for English and Spanish, keep such pairs from it.
"""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from brain_pipeline.core.names import fold
from brain_pipeline.core.terms import token_terms, words
from brain_pipeline.extraction.lexicon import lexicon_for


def _any_of(phrases: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(phrases.split()).replace('_', ' ')})\b")


_DENIES = _any_of(
    r"""not no never none neither nor cannot \w+n['’]t only solely zero without unable incapable refused failed yet_to
    turned_down \w{4,}less nunca jamas ningun\w* solo sin"""
)
_HAPPENS_ONCE = _any_of(
    r"""born died built founded formed established erected constructed completed opened released published premiered
    invented discovered launched incorporated began ended nacio murio construy\w+ construid\w fund[oa]\w*
    inaugur\w+"""
)
_HAS_MANY = _any_of(
    r"""founded_by (?:co-?)?founded_(?:the_)?(?!in|on|at|as)[a-z]+ co-?founders? members? wrote writes directed
    starr(?:ed|ing) stars appear(?:s|ed) visit(?:s|ed) m(?:et|eets) married likes? loves? knows? speaks? owns?
    attended joined won bought sold sent asked told said says called gave plays? played includes? supports? provides?
    offers? uses? allows? lets can work(?:s|ed)_(?:for|at|on|with)
    (?:son|daughter|brother|sister|father|mother|friend|child)_of escribio visito
    (?:released|built|published|opened|launched|completed|produced|made|created)_(?:the|an?|its|his|her) conocio gano
    compro trabaja\w*"""
)
_CHANGES = _any_of(
    """now currently no_longer used_to previously formerly until since anymore moved resigned succeeded replaced
    as_of ahora actualmente ya_no antes hasta desde"""
)
_MAY_CHANGE = _any_of(
    r"""lives? leads? runs? heads? manages? costs? has have due planned scheduled status ceo chief chair\w* president
    director manager owner budget price deadline (?:is|are)_.*\d+ vive dirige cuesta tiene"""
)
_IS_NO_CLAIM = _any_of(r"if whether might could would should perhaps maybe let['’]s todo quizas? tal_vez")
_IS = _any_of("is was are were es fue era son")
_WORD = re.compile(r"[^\W_]+")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_YEAR = re.compile(r"\b(?:1\d{3}|20\d\d)\b")
_OF_A_YEAR = re.compile(r"\b(?:is|was) an? (?=\d{4})")
_ASIDE = re.compile(r" ?\([^()]*\)")
_INTRODUCTION = re.compile(
    r"^(?:(?:In|On|By|Since|From|Until|As of|En|Desde) (?:\w+ ){0,2}?[\d ,–-]*\d(?: to \d+)?,? "
    r"|\w+ed by .*?, (?=(?:the|it|he|she) )"
    r"|(?:After|Before|During|Although|While|When|According to|However|Later|Today|Yesterday|\w+ed (?:by|in))\b[^,]*, )"
)
_OWNED = re.compile(r"^(?:(?:His|Her|Its|Their|Su|Sus)|(?:[\w.-]+ ){0,5}?[A-Z][\w.-]*['’]s) (\w+(?: \w+)?)")
_DESCRIBED = re.compile(r"^(?:[Tt]he|An?|This|[Ee]l|[Ll]as?|[Ll]os) ([a-zà-ÿ][\w-]*(?: [a-zà-ÿ][\w-]*)?)")
_COMPOUND = re.compile(r"^(?:The )?(?:[A-Z][\w.-]* )+((?!never|still|now|also)[a-z]+(?: [a-z]+)?) (?:is|was) ")
_NAMED = re.compile(r"^[\"“]?(?:[Tt]he )?((?:[\"“]?[A-ZÀ-Þ][\w.'’-]*[\"”]? ?)+)")
_OBJECT = re.compile(r"[a-z]+ed ((?:[A-Z][\w.-]* ?)+)(?![\w'’])")
"""In "Critics ranked Bogart first", the claim is about Bogart."""
_DONE_BY = re.compile(r"^it (?:is|was|were) (\w+) by ")
_LINKING = frozenset("include contain remain consist cover take come begin become".split())
_ITSELF = frozenset(
    """film movie show series album song book novel play game company firm band group team club city town village
    project name pelicula libro empresa ciudad""".split()
)


@dataclass(frozen=True, slots=True)
class Wording:
    text: str
    """Folded, and with "it" for the subject's name."""
    stems: frozenset[str]
    """Its content, without the subject's name, numbers and dates."""
    part: frozenset[str]
    """What it is about, if that is not the subject itself: "the bridge at" it, its "father", or another name."""
    part_is_name: bool
    years: frozenset[str]
    numbers: frozenset[str]
    stated_on: date | None
    is_claim: bool
    """Whether it asserts something, as a question, a doubt or an instruction does not."""

    @property
    def denies(self) -> bool:
        return bool(_DENIES.search(self.text))

    @property
    def classifies(self) -> bool:
        return bool(_IS.search(self.text))


def read_wording(sentence: str, subject: str, stated_on: date | None, language: str) -> Wording:
    lexicon, own = lexicon_for(language), set(words(subject))
    # The words of a name such as "Never Said Goodbye" are no cues.
    text = re.sub(rf"(?<!\w){re.escape(fold(subject))}(?!\w)", "it", fold(sentence))

    def content(phrase: str) -> frozenset[str]:
        return frozenset(
            filter(None, (_stem(word, language) for word in _WORD.findall(fold(phrase)) if word not in own))
        )

    clause = _INTRODUCTION.sub("", _ASIDE.sub("", unicodedata.normalize("NFC", sentence)))
    clause = clause[:1].upper() + clause[1:]
    part, part_is_name = "", False
    if found := _OWNED.match(clause) or _DESCRIBED.match(clause) or _COMPOUND.match(clause):
        part = "" if _ITSELF.intersection(words(found[1])) or own.intersection(words(found[1])) else found[1]
    elif (found := _NAMED.match(clause)) and own.isdisjoint(name := words(found[1])):
        is_renamed = any(f"{cue} it" in text for cue in ("known as", "called", "conocido como"))
        acted_on = _OBJECT.match(clause, found.end())
        is_own = is_renamed or (acted_on and own.issuperset(words(acted_on[1])))
        part, part_is_name = "" if is_own or all(map(lexicon.is_ordinary, name)) else found[1], True
    head, *rest = part.split() or [""]
    nouns = " ".join([head, *(w for w in rest if not w.endswith("ed") and w.removesuffix("s") not in _LINKING)])
    years, numbers = frozenset(_YEAR.findall(text)), frozenset(_NUMBER.findall(text))
    first = text.partition(" ")[0]
    is_instruction = first in lexicon.verbs and first not in own and not _IS.search(text) and first != "born"
    is_claim = not (is_instruction or "?" in text or text.endswith(":") or _IS_NO_CLAIM.search(text))
    return Wording(text, content(sentence), content(nouns), part_is_name, years, numbers, stated_on, is_claim)


def can_both_hold(one: Wording, other: Wording) -> bool:
    return _of_different_things(one, other) or _of_different_times(one, other) or _are_two_of_many(one, other)


def _of_different_things(one: Wording, other: Wording) -> bool:
    if _names_the_doer(one, other) or _names_the_doer(other, one):
        return False
    if one.part and other.part:
        return not (one.part <= other.part or other.part <= one.part)
    return not (one.part <= other.stems and other.part <= one.stems)


def _names_the_doer(one: Wording, other: Wording) -> bool:
    """Whether `one` opens with another name and still speaks of what `other` does: its part, or what was done to it."""
    if not (one.part and one.part_is_name) or other.part_is_name:
        return False
    done = _DONE_BY.match(other.text)
    return other.part <= one.stems if other.part else bool(done and f" {done[1]} " in one.text)


def _of_different_times(one: Wording, other: Wording) -> bool:
    if _in_both(_HAPPENS_ONCE, one, other):
        return False
    is_dated_apart = one.stated_on and other.stated_on and one.stated_on != other.stated_on
    if is_dated_apart and _MAY_CHANGE.search(one.text) and _MAY_CHANGE.search(other.text):
        return True
    if one.denies != other.denies:
        return any("no longer" in each.text or "anymore" in each.text or "ya no" in each.text for each in (one, other))
    if one.years and other.years and one.years.isdisjoint(other.years):
        # In "is a 1930 comedy" the year says what a thing is, and not when it was so.
        return not _in_both(_OF_A_YEAR, one, other)
    return any(_CHANGES.search(each.text) for each in (one, other)) and not one.stems.isdisjoint(other.stems)


def _are_two_of_many(one: Wording, other: Wording) -> bool:
    """Each adds to a list, unless one denies it or they say the same with other numbers."""
    is_recounted = one.stems == other.stems and one.numbers != other.numbers
    return (
        bool(_HAS_MANY.search(one.text) and _HAS_MANY.search(other.text))
        and one.denies == other.denies
        and not is_recounted
    )


def _in_both(pattern: re.Pattern[str], one: Wording, other: Wording) -> bool:
    return not set(pattern.findall(one.text)).isdisjoint(pattern.findall(other.text))


@lru_cache(maxsize=1 << 16)
def _stem(word: str, language: str) -> str | None:
    """None for a word that carries no content."""
    lexicon = lexicon_for(language)
    is_empty = len(word) < 2 or word[0].isdigit() or word in lexicon.function_words or word in lexicon.calendar
    return None if is_empty else next(iter(token_terms(word, language)), None)
