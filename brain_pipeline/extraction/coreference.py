"""Decides which names in one document are one thing, and what type the document gives it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from brain_pipeline.core.names import slug
from brain_pipeline.domains.spec import Domain
from brain_pipeline.extraction.kinds import DEFINED, TITLES
from brain_pipeline.extraction.lexicon import Lexicon, is_dictionary_word
from brain_pipeline.schema.facts import ABOUT, ASSERTED, NodeFact, Standing

SURE = 0.9
OPINION = 0.2
"""A guess under this says only that the rules had none."""
_NAMED_AFTER_THEIR_CAUSE = frozenset(
    {"association", "committee", "council", "foundation", "fund", "group", "society", "team"}
)


class Entity(NamedTuple):
    key: str
    full_name: str
    type: str
    type_confidence: float


class Entities:
    def __init__(self, names: Sequence[NodeFact], domain: Domain, lexicon: Lexicon) -> None:
        self._domain, self._lexicon = domain, lexicon
        self._by_key: dict[str, list[NodeFact]] = defaultdict(list)
        for name in sorted(names, key=lambda name: name.via != ABOUT):
            self._by_key[slug(name.name)].append(name)
        self._subject = next((slug(name.name) for name in names if name.via == ABOUT), None)
        self._types = {key: _vote(group) for key, group in self._by_key.items()}
        self._same = self._declared_aliases()
        self._same |= self._short_forms()
        merged: dict[str, list[NodeFact]] = defaultdict(list)
        for key, group in self._by_key.items():
            merged[self._root(key)] += group
        self._types = {key: _vote(group) for key, group in merged.items()}
        self._asserted = {(slug(name.name), name.type) for name in names if name.type_confidence >= ASSERTED}

    def of(self, name: str, node_type: str | None) -> Entity | None:
        """The thing that a name stands for here. A type that was asserted for the name is kept."""
        if (key := slug(name)) not in self._by_key and key not in self._same:
            return None
        root = self._root(key)
        full_name = self._by_key[root][0].name
        if node_type and (key, node_type) in self._asserted:
            return Entity(root, full_name, node_type, ASSERTED)
        return Entity(root, full_name, *self._types[root])

    def _root(self, key: str) -> str:
        seen = {key}
        while (longer := self._same.get(key)) and longer not in seen:
            seen.add(key := longer)
        return key

    def _declared_aliases(self) -> dict[str, str]:
        """Aliases that a fact states, and the bare name in a title such as "Tessaly, Norway"."""
        same: dict[str, str] = {}
        if self._subject:
            bare, comma, place = self._by_key[self._subject][0].name.partition(", ")
            if comma and place[:1].isupper() and slug(bare) in self._by_key:
                same[slug(bare)] = self._subject
        for key, group in self._by_key.items():
            for alias in (slug(alias) for name in group for alias in name.aliases if "@" not in alias):
                if key not in same and alias not in (key, self._subject, *same.values()):
                    same.setdefault(alias, key)
        return same

    def _short_forms(self) -> dict[str, str]:
        """ "Okonedo" and "Marta" are "Marta Okonedo", and "Quillon" is "Quillon Works", unless two names fit."""
        person, organization = self._domain.type_of("person"), self._domain.type_of("organization")
        candidates: dict[str, set[str]] = defaultdict(set)
        for key, group in self._by_key.items():
            words, node_type = key.split("-"), self._types[key][0]
            if len(words) < 2 or all(name.standing == Standing.POSSIBLE for name in group):
                continue
            forms = []
            if words[0] in TITLES or "@" in group[0].name:
                continue
            if node_type == person and self._may_be_no_person(words, group[0].name):
                forms = [words[-1]] if self._types.get(words[-1], ("",))[0] == person else []
            elif node_type == person and "of" not in words:
                # A middle name in full often tells a son from his father, so only initials may be left out.
                forms = [words[0], words[-1], "-".join(word for word in words if len(word) > 1)]
                forms += [] if words[-2] in self._lexicon.given_names else ["-".join(words[-2:])]
            elif node_type == organization and self._is_firm(key, group[0].name):
                forms = [words[0]]
            for form in forms:
                if form != key and form in self._by_key and self._may_be(form, node_type):
                    candidates[form].add(self._root(key))
        same: dict[str, str] = {}
        # Longer forms first: once "Ada M. Brennick" is "Ada Brennick", "Brennick" has only one name to fit.
        for form in sorted(candidates, key=lambda form: -form.count("-")):
            fitting = {same.get(key, key) for key in candidates[form]} - {form}
            chosen = {self._subject} & fitting or fitting
            if len(chosen) == 1 and form not in self._same and (longer := chosen.pop()):
                if "-" in form and longer != self._subject and not longer.endswith(form):
                    same[longer] = form  # Other documents will more often leave the initial out.
                elif form != self._subject:
                    same[form] = longer
        return same

    def _may_be_no_person(self, words: list[str], name: str) -> bool:
        """A model takes "Jupyter Notebook" and "Richard LTS" for people."""
        ends_in_acronym = (
            name[-2:].isupper() and name[-2:].isalpha() and not name.isupper() and bool(words[-1].strip("ivx"))
        )
        is_plain = words[0] not in self._lexicon.given_names and is_dictionary_word(words[-1])
        return ends_in_acronym or (is_plain and self._types["-".join(words)][1] < SURE)

    def _is_firm(self, key: str, name: str) -> bool:
        """Whether an organisation goes by its first word, as "Quillon Works" does and "Linux Foundation" does not."""
        first, *rest = key.split("-")
        is_own_word = first not in self._lexicon.places and not self._lexicon.is_ordinary(first)
        is_firm = rest[-1] in self._lexicon.organization_words and rest[-1] not in _NAMED_AFTER_THEIR_CAUSE
        return is_own_word and is_firm and " " in name and not name.split()[0].isupper()

    def _may_be(self, key: str, node_type: str) -> bool:
        own_type, confidence = self._types[key]
        return own_type == node_type or confidence < SURE


def _vote(names: Sequence[NodeFact]) -> tuple[str, float]:
    """The type with the most weight. Its confidence is its best, less the share of the opinions against it."""
    opinions = [name for name in names if name.type_confidence >= OPINION] or names
    weights: dict[str, float] = defaultdict(float)
    for name in opinions:
        # A title's qualifier or a defining sentence outweighs many guesses from the look of the words.
        weights[name.type] += name.type_confidence * (100 if name.type_confidence >= DEFINED else 1)
    winner = max(sorted(weights), key=weights.__getitem__)
    best = max(name.type_confidence for name in opinions if name.type == winner)
    return winner, ASSERTED if best >= ASSERTED else round(best * weights[winner] / (sum(weights.values()) or 1), 3)
