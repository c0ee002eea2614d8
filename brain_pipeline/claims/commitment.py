"""A decision, a task or a report of one, reduced to what tells its matter from another."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

import regex

from brain_pipeline.claims import outcomes
from brain_pipeline.claims.claim import Claim
from brain_pipeline.core.terms import token_terms, words
from brain_pipeline.extraction.lexicon import lexicon_for
from brain_pipeline.models.heads import load_head

Terms = Mapping[str, float]
"""Stems in the order of the text, so that a task's verb comes first. A rarer one weighs more."""

_FRAME = frozenset(
    """will ll going need needs want wants agreed agree decided decide decision action actions item items todo ai task
    please yes ok still volunteered s ve re d m t don won team group agenda discuss discussed discussion previous
    previously verdict resolution status owner step steps today tomorrow yesterday tonight morning week thanks min
    done acordamos decidimos va voy""".split()
)
"""They make a sentence a decision or a task, or are said at every meeting, and tell nothing of the matter."""
_ADDRESS = regex.compile(r"https?://\S+")
TICKET = regex.compile(
    r"(?:#|/(?:issues|pulls?|merge_requests)/|\b(?:PR|MR|[Ii]ssue|[Tt]icket) |\b[A-Z]{2,}-)(\d{1,7})\b"
)
_DOERS = regex.compile(
    r"^\W*(?:(?:@?\p{Lu}[\w.'-]*|@[\w-]+|and|y)\W+){2,8}?(?=will |(?<=: ))"
    r"|^(?:ACTION|AI|Action)\W+(?:\p{Lu}\w+ ){2}(?=to )"
)
_AFTER_FOR = regex.compile(r"(?<=\b(?:for|of|the) )\p{Lu}\w+")
_NUMBER = regex.compile(r"\d+(?:\.\d+)*")
_COMMONEST_WEIGHT = 0.4


@dataclass(eq=False)
class Commitment:
    """Most are compared with nothing, so each part is worked out when it is first asked for."""

    claim: Claim
    kind: str
    """`decision` or `task`; or for a report, `done` or `dropped`."""
    language: str
    heading: str = ""
    above: str = ""
    """The list item that it stands under, or the sentence before it where it means little alone."""
    people: tuple[str, ...] = ()
    """A task's owner or a report's speaker, as written and by node."""
    is_marked: bool = False
    """Whether a tick, a stroke or a status says that it is over."""
    hash: int = 0
    """Of all the above, for one that was stored."""

    @cached_property
    def terms(self) -> Terms:
        """A task's begin at its verb, past the names of those who are to do it."""
        names = {term for name in self.people for term in telling_terms(name, self.language)}
        text = _DOERS.sub("", self.claim.text) if self.kind == "task" else self.claim.text
        return {term: weight for term, weight in telling_terms(text, self.language).items() if term not in names}

    @property
    def topic(self) -> Terms:
        return telling_terms(self.heading, self.language)

    @property
    def terms_above(self) -> Terms:
        return telling_terms(self.above, self.language)

    @cached_property
    def endings(self) -> Terms:
        """Of a report, the words that end any task, whatever its own verb."""
        cues = () if self.kind == "task" else (outcomes.FINISHED, outcomes.IN_PLACE, outcomes.ABANDONED)
        found = [word for cue in cues for word in cue.findall(self.claim.text)]
        return {**telling_terms(" ".join(found), self.language), **dict.fromkeys(found, 0)}

    @cached_property
    def tickets(self) -> frozenset[str]:
        """Its own, or else those of the nearest line above that names one."""
        found = (TICKET.findall(text) for text in (self.claim.text, self.above, self.heading))
        return frozenset(f"#{number}" for number in next(filter(None, found), ()))

    @cached_property
    def values(self) -> frozenset[str]:
        """Its numbers, and a decision's days. A task's day may slip, but for that of "the June report"."""
        text = _ADDRESS.sub("", self.claim.text)
        if self.kind == "decision":
            return frozenset([*_NUMBER.findall(text), *self._days(text)])
        text = outcomes.DAY.sub("", text)
        return frozenset([*_NUMBER.findall(text), *self._days(" ".join(_AFTER_FOR.findall(text)))])

    @cached_property
    def edition(self) -> frozenset[str]:
        """The numbers and months in its heading, which tell one "Release of 3 March" from the next."""
        heading = _ADDRESS.sub("", self.heading)
        return frozenset([*_NUMBER.findall(heading), *self._days(heading)])

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """What it is sought by, and seeks by."""
        return tuple(dict.fromkeys([*self.terms, *self.terms_above, *self.topic, *sorted(self.tickets)]))

    @cached_property
    def is_denied(self) -> bool:
        return bool(outcomes.DENIED.search(self.claim.text) or outcomes.REFUSED.search(self.claim.text))

    def _days(self, text: str) -> list[str]:
        return [word for word in words(text) if word.removesuffix("s") in lexicon_for(self.language).calendar]


@lru_cache(maxsize=1 << 14)
def telling_terms(text: str, language: str) -> Terms:
    """The stems that say what matter it is."""
    return dict(pair for word in words(_ADDRESS.sub("", text)) for pair in _weighed(word, language))


@lru_cache(maxsize=1 << 16)
def _weighed(word: str, language: str) -> tuple[tuple[str, float], ...]:
    lexicon = lexicon_for(language)
    word = outcomes.IRREGULAR_PASTS.get(word, word)
    if word[0].isdigit() or word in _FRAME or word in lexicon.function_words:
        return ()
    if word.removesuffix("s") in lexicon.calendar:
        return ()
    rarity: dict[str, float] = load_head("salience").settings["rarity"]
    stems = token_terms(word, language)
    return tuple((stem, _COMMONEST_WEIGHT + min(rarity.get(word, 1), rarity.get(stem, 1))) for stem in stems)
