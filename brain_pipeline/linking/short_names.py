"""Decides whom a short name means: a first name, a surname with a title, a handle, an address, or initials.

The circles are tried from the inside out: those present that day, those named that day, those named in the source, a
team's members, and everyone. The first circle in which anyone fits decides, and if two fit there, nobody is chosen.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from enum import IntEnum
from typing import NamedTuple

from brain_pipeline.core.names import slug
from brain_pipeline.extraction.kinds import MAN, TITLES, WIFE, WOMAN
from brain_pipeline.extraction.lexicon import is_dictionary_word, lexicon_for
from brain_pipeline.linking.full_names import Name, is_short_for, is_slip

SEVERAL = ""
"""What a name means if two people fit it."""
RECENT_DAYS = 60

_MIDDLE_INITIALS = re.compile(r"^(\w)(?:[. ]+\w\b)+[. ]+")


class Reach(IntEnum):
    """How far from a person a form of their name still means them."""

    LABEL = 0
    """As a speaker's label in a source that names them."""
    SOURCE = 1
    CORPUS = 2


class Use(NamedTuple):
    """A short name in one source on one day."""

    source_id: str
    day: date | None
    key: str
    written: str
    in_article: bool
    is_listed: bool
    is_speaker: bool
    is_personal: bool
    """Whether the corpus takes the key for a person's, or for nothing else."""


@dataclass
class Circles:
    """The keys of people."""

    present: dict[tuple[str, date | None], set[str]] = field(default_factory=lambda: defaultdict(set))
    named: dict[tuple[str, date | None], set[str]] = field(default_factory=lambda: defaultdict(set))
    in_source: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    days: dict[str, set[date]] = field(default_factory=lambda: defaultdict(set))

    def add(self, source_id: str, day: date | None, person: str, *, is_present: bool) -> None:
        self.named[source_id, day].add(person)
        self.in_source[source_id].add(person)
        self.days[person].update([day] if day else [])
        self.present[source_id, day].update([person] * is_present)


class Directory:
    def __init__(self, people: Mapping[str, Sequence[Name]], sexes: Mapping[str, str], circles: Circles) -> None:
        """`sexes` has what a title before a full name has shown, by the person's key."""
        self._people, self._sexes, self._circles = people, sexes, circles
        self._forms: dict[str, dict[str, Reach]] = defaultdict(dict)
        self._handles: dict[str, set[str]] = defaultdict(set)
        self._members = {key for key, names in people.items() if any(name.is_member for name in names)}
        self._in_notes = {key for key, names in people.items() if any(name.in_notes for name in names)}
        for key, names in people.items():
            for form, reach in (each for name in names for each in _forms(name, key in self._members)):
                self._forms[form][key] = max(reach, self._forms[form].get(key, reach))
            for alias in (alias for name in names for alias in name.aliases if "@" in alias):
                self._handles[slug(alias)].add(key)

    def keys(self) -> set[str]:
        return {*self._forms, *self._handles}

    def meaning(self, use: Use) -> str | None:
        """A person's key, SEVERAL, or None if nobody fits."""
        fitting = self._fitting(use)
        place, circles = (use.source_id, use.day), self._circles
        if use.is_listed:  # Nobody is on a list twice.
            fitting = {
                key: reach for key, reach in fitting.items() if key not in circles.present[place] or "@" in use.written
            }
        far = {key for key, reach in fitting.items() if reach == Reach.CORPUS and self._reaches(key, use)}
        near = set(fitting) if use.is_personal or use.is_speaker else far
        members = far & self._members
        recent = {
            key
            for key in members
            if use.day and any(abs(use.day - day).days <= RECENT_DAYS for day in circles.days[key])
        }
        if found := circles.present[place] & set(fitting):
            return self._one(found, use)
        if found := near & circles.named[place] or near & circles.in_source[use.source_id]:
            return self._one(found & recent or found, use)
        if found := self._misspelt(use, circles.present[place]) if not far else None:
            return self._one(found, use)
        found = recent or members or far
        return self._one(found, use) if found else None

    def _fitting(self, use: Use) -> dict[str, Reach]:
        title, _, surname = use.key.partition("-")
        if title in TITLES and surname:
            named = {key for key in self._forms.get(surname, {}) if self._people[key][0].key.endswith(f"-{surname}")}
            return dict.fromkeys((key for key in named if self._may_bear(key, TITLES[title])), Reach.CORPUS)
        local, at, _ = use.written.partition("@")
        owners = self._handles.get(use.key, set())
        if at and (owners or local):
            found = owners or {
                key
                for key, reach in self._forms.get(slug(local), {}).items()
                if reach == Reach.CORPUS and slug(local) != self._people[key][0].core[0]
            }
            return dict.fromkeys(found, Reach.CORPUS)
        form = (
            slug(_MIDDLE_INITIALS.sub(r"\1 ", use.written))
            if "-" in use.key and use.key not in self._forms
            else use.key
        )
        is_label = use.is_speaker and use.written.isupper()
        forms = {key: reach for key, reach in self._forms.get(form, {}).items() if reach > Reach.LABEL or is_label}
        is_word = is_dictionary_word(use.key) and not use.is_speaker and not at
        return forms | dict.fromkeys(() if is_word or len(use.key) < 3 else owners, Reach.CORPUS)

    def _reaches(self, key: str, use: Use) -> bool:
        is_handle = key in self._handles.get(use.key, ()) or use.key not in self._people[key][0].words
        is_a_name = use.is_personal or use.is_speaker or (key in self._members and is_handle)
        return is_a_name and (key in self._in_notes or not use.in_article)

    def _may_bear(self, key: str, title: str) -> bool:
        """A "Mrs" may be the wife of anyone who is not known to be a woman."""
        first, lexicon = self._people[key][0].core[0], lexicon_for("en")
        by_name = WOMAN if first in lexicon.womens_names else MAN if first in lexicon.mens_names else None
        sex = self._sexes.get(key, by_name)
        return sex in {MAN: (MAN, None), WOMAN: (WOMAN, WIFE, None), WIFE: (WOMAN, WIFE)}[title]

    def _misspelt(self, use: Use, present: set[str]) -> set[str]:
        """Among those present, "Antione" is Antoine, and "Mike" is Michael."""
        if "-" in use.key or not (use.is_speaker or use.is_personal) or use.is_listed or use.written.isupper():
            return set()
        firsts = {(key, name.core[0]) for key in present for name in self._people.get(key, ())}
        is_word = is_dictionary_word(use.key) and use.key not in lexicon_for("en").given_names
        return {
            key for key, first in firsts if not is_word and (is_slip(use.key, first) or is_short_for(use.key, first))
        }

    def _one(self, found: set[str], use: Use) -> str:
        """An accent tells Michael from Michaël."""
        exact = {key for key in found if self._people[key][0].written.split()[0] == use.written}
        best = exact if len(exact) == 1 and all(self._people[key][0].core[0] == use.key for key in found) else found
        return next(iter(best)) if len(best) == 1 else SEVERAL


def _forms(name: Name, is_member: bool) -> Iterator[tuple[str, Reach]]:
    words, first, last = name.words, name.core[0], name.core[-1]
    yield last, Reach.CORPUS if name.in_notes and not is_dictionary_word(last) else Reach.SOURCE
    yield first, Reach.CORPUS
    shortened = (f"{first}-{last[0]}", f"{first[0]}-{last}")
    yield from ((form, Reach.CORPUS if name.in_notes else Reach.SOURCE) for form in shortened)
    if not name.in_notes:
        return
    # An extractor may stop at the full stop of a middle initial, or begin there.
    yield from (("-".join(part), Reach.SOURCE) for part in (words[:2], words[1:]) if len(words) > 2)
    yield from ((form, Reach.LABEL) for form in ("".join(word[0] for word in words), first[0] + last[0]))
    yield from ((slug(alias), Reach.CORPUS) for alias in name.aliases if "@" not in alias and len(alias) > 2)
    yield name.key, Reach.CORPUS
    joined = ["".join(name.core), first + last, first[0] + last, first + last[0]]
    for form in (form.replace("-", "") for form in joined[: 4 if is_member else 3]):
        if len(form) > 3 and not is_dictionary_word(form) and form not in lexicon_for("en").given_names:
            yield form, Reach.CORPUS
