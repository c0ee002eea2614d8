"""Decides whom a short name means: a first name, a surname with a title, a handle, an address, or initials.

The circles are tried from the inside out: those present that day, those named that day, those named in the source, a
team's members of those weeks, all its members, and everyone. The first circle in which anyone fits decides, and if two
fit there, nobody is chosen.
"""

import re
from bisect import bisect, insort
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from brain_pipeline.core.names import slug
from brain_pipeline.extraction.kinds import MAN, TITLES, WIFE, WOMAN
from brain_pipeline.extraction.lexicon import is_dictionary_word, lexicon_for
from brain_pipeline.linking.full_names import Name, is_given_name, is_short_for, is_slip

SEVERAL = ""
"""What a name means if two people fit it."""
RECENT_DAYS = 60
_NOBODY = frozenset[str]()

_SPARE_INITIALS = re.compile(r"(?<=^\w)(?:[. ]+\w\b)+|(?<=\w\w) \w\.?$(?<! [IVX])")
"""The second of "A. T. Darian", and the last of "Sendil Kumar N"."""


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
    is_present: bool
    is_speaker: bool
    is_personal: bool
    """Whether the corpus takes the key for a person's, or for nothing else."""


@dataclass
class Circles:
    """The keys of people."""

    present: dict[tuple[str, date | None], set[str]] = field(default_factory=lambda: defaultdict(set))
    named: dict[tuple[str, date | None], set[str]] = field(default_factory=lambda: defaultdict(set))
    in_source: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    days: dict[str, list[date]] = field(default_factory=lambda: defaultdict(list))
    """In order."""

    def add(self, source_id: str, day: date | None, person: str, *, is_present: bool) -> None:
        self.named[source_id, day].add(person)
        self.in_source[source_id].add(person)
        if day:
            insort(self.days[person], day)
        if is_present:
            self.present[source_id, day].add(person)

    def is_recent(self, person: str, day: date | None) -> bool:
        if day is None:
            return False
        after = bisect(days := self.days[person], day)
        return any(abs(day - other).days <= RECENT_DAYS for other in days[max(0, after - 1) : after + 1])


class Directory:
    def __init__(
        self,
        people: Mapping[str, Sequence[Name]],
        sexes: Mapping[str, str],
        circles: Circles,
        merged: Mapping[str, str],
    ) -> None:
        """By key, `sexes` has what a title before a name has shown, and `merged` whom a person was merged into."""
        self._merged = {key: kept for key, kept in merged.items() if kept in people}
        self._people, self._sexes, self._circles = people, sexes, circles
        self._forms: dict[str, dict[str, Reach]] = defaultdict(dict)
        self._handles: dict[str, set[str]] = defaultdict(set)
        self._candidates = cache(lambda anywhere: self._find_candidates(Use("", None, *anywhere)))
        self._resembles = cache(_resembles)
        self._members = {key for key, names in people.items() if any(name.is_member for name in names)}
        self._in_notes = {key for key, names in people.items() if any(name.in_notes for name in names)}
        self.as_label_only, self.in_notes_only, self.anywhere = set[str](), set[str](), set[str]()
        """Short names, by where they may mean someone. In an article, one means only a person whom notes name too."""
        for key, names in people.items():
            for name in names:
                for form, reach in _forms(name, key in self._members):
                    if reach >= self._forms[form].get(key, reach):
                        self._forms[form][key] = reach
                    wide = self.anywhere if key in self._in_notes else self.in_notes_only
                    (wide if reach > Reach.LABEL else self.as_label_only).add(form)
                for alias in name.aliases:
                    if "@" in alias:
                        self._handles[slug(alias)].add(key)
        self.anywhere.update(self._handles)

    def meaning(self, use: Use) -> str | None:
        """A person's key, SEVERAL, or None if nobody fits.

        Answers are kept between compiles, so `describe` and `describe_fits` must cover all that this reads of people.
        """
        place, circles = (use.source_id, use.day), self._circles
        fitting, near, far, members = self._candidates(use[2:])
        present = circles.present.get(place, _NOBODY)
        if not (fitting or present):
            return None
        if use.is_listed and all(
            key.startswith(f"{use.key}-") for key in fitting
        ):  # "Nora" is not the "Nora Quill" above.
            fitting, near, far, members = (some - present for some in (fitting, near, far, members))
        recent = {key for key in members if circles.is_recent(key, use.day)}
        named = near & circles.named.get(place, _NOBODY) or near & circles.in_source.get(use.source_id, _NOBODY)
        found = fitting & present or named & recent or named or recent or members or far or self._misspelt(use, present)
        return self._one(found, use) if found else None

    def describe(self, key: str) -> str:
        """All that `meaning` reads of a person, as text to be hashed."""
        kept = self._merged.get(key, key)
        return repr([(name.key, name.written) for each in (key, kept) for name in self._people[each]])

    def describe_fits(self, use: Use) -> str:
        """All that `meaning` reads of those whom a name fits, wherever it stands."""
        candidates = self._candidates(use[2:])
        return repr([*map(sorted, candidates), *sorted(map(self.describe, candidates[0]))]) if candidates[0] else ""

    def _find_candidates(self, use: Use) -> tuple[set[str], ...]:
        """Whom it can mean if they are present; if the source names them; anywhere; and the members among those."""
        fitting = self._fitting(use)
        if use.in_article and use.key.partition("-")[0] not in TITLES:  # Its extractor has tied its own short names.
            fitting = {key: reach for key, reach in fitting.items() if key in self._in_notes}
        is_a_name = use.is_personal or use.is_speaker
        # A model takes an unusual name or a handle for a firm or a town.
        is_unusual = not use.in_article and not is_dictionary_word(use.key) and not use.written.isupper()
        if use.key in lexicon_for("en").places and not is_a_name:
            fitting = {}
        far = {key for key, reach in fitting.items() if reach == Reach.CORPUS}
        far &= self._in_notes if use.in_article else far
        members = far & self._members if is_a_name or is_unusual or "@" in use.written else set()
        near = set(fitting) if is_a_name or is_unusual else members
        return set(fitting), near, far if is_a_name else members, members

    def _fitting(self, use: Use) -> dict[str, Reach]:
        title, _, surname = use.key.partition("-")
        if title in TITLES and surname:
            named = (key for key in self._forms.get(surname, {}) if key.endswith(f"-{surname}"))
            return dict.fromkeys((key for key in named if self._may_bear(key, TITLES[title])), Reach.CORPUS)
        local, at, _ = use.written.partition("@")
        owners = self._handles.get(use.key, set())
        if at and (owners or local):
            # "zoe.larkspur@" and "zlarkspur@" say who it is, and "zoe@" does not.
            spelled = (key for key in self._forms.get(slug(local), {}) if slug(local) not in key.split("-"))
            return dict.fromkeys(owners or (spelled if len(local) > 3 else ()), Reach.CORPUS)
        forms = self._forms.get(use.key) or self._forms.get(_without_spare_initials(use), {})
        is_label = use.is_speaker and use.written.isupper()
        is_word = len(use.key) < 3 or (is_dictionary_word(use.key) and not use.is_speaker and not at)
        fitting = {key: reach for key, reach in forms.items() if reach > Reach.LABEL or is_label}
        return fitting | dict.fromkeys(() if is_word else owners, Reach.CORPUS)

    def _may_bear(self, key: str, title: str) -> bool:
        """A "Mrs" may be the wife of anyone who is not known to be a woman."""
        first, lexicon = self._people[key][0].core[0], lexicon_for("en")
        by_name = WOMAN if first in lexicon.womens_names else MAN if first in lexicon.mens_names else None
        sex = self._sexes.get(key, by_name)
        return sex in {MAN: (MAN, None), WOMAN: (WOMAN, WIFE, None), WIFE: (WOMAN, WIFE)}[title]

    def _misspelt(self, use: Use, present: Collection[str]) -> set[str]:
        """Among those present, "Antione" is Antoine, "Mike" is Michael, and "Nora I" opens a remark of Nora's."""
        word = use.key.removesuffix("-i")
        is_word = is_dictionary_word(word) and word not in lexicon_for("en").given_names
        if "-" in word or is_word or use.is_listed or use.written.isupper():
            return set()
        may_be_short = use.is_speaker or use.is_personal
        names = ((key, name) for key in present for name in self._people.get(key, ()))
        return {key for key, name in names if self._resembles(word, name.core[0], may_be_short)}

    def _one(self, found: set[str], use: Use) -> str:
        """An accent tells Michael from Michaël."""
        found = {self._merged.get(key, key) for key in found} if len(found) > 1 else found
        exact = {key for key in found if self._people[key][0].written.split()[0] == use.written}
        best = exact if len(exact) == 1 and all(self._people[key][0].core[0] == use.key for key in found) else found
        return next(iter(best)) if len(best) == 1 else SEVERAL


def _resembles(word: str, first_name: str, may_be_short: bool) -> bool:
    return is_slip(word, first_name) or (may_be_short and is_short_for(word, first_name))


def _without_spare_initials(use: Use) -> str:
    return slug(_SPARE_INITIALS.sub("", use.written)) if use.key.count("-") > 1 or "." in use.written[:2] else use.key


def _forms(name: Name, is_member: bool) -> Iterator[tuple[str, Reach]]:
    """Someone whom only articles name has few, since only a first name or a title means them elsewhere."""
    words, first, last = name.words, name.core[0], name.core[-1]
    yield last, Reach.CORPUS if name.in_notes and not is_dictionary_word(last) else Reach.SOURCE
    yield first, Reach.SOURCE if is_dictionary_word(first) and not is_given_name(first) else Reach.CORPUS
    if not name.in_notes:
        return
    initials = "".join(word[0] for word in words)
    yield from (
        (form, Reach.CORPUS) for form in (f"{first}-{last[0]}", f"{first}-{initials[1:]}", f"{first[0]}-{last}")
    )
    # An extractor may stop at the full stop of a middle initial, or begin there.
    yield from (("-".join(part), Reach.SOURCE) for part in (words[:2], words[1:]) if len(words) > 2)
    yield from ((form, Reach.LABEL) for form in (initials, first[0] + last[0]))
    yield from ((slug(alias), Reach.CORPUS) for alias in name.aliases if "@" not in alias and len(alias) > 2)
    yield name.key, Reach.CORPUS
    joined = ["".join(name.core), first + last, first[0] + last, first + last[0]]
    for form in (form.replace("-", "") for form in joined[: 4 if is_member else 3]):
        if len(form) > 3 and not is_dictionary_word(form) and form not in lexicon_for("en").given_names:
            yield form, Reach.CORPUS
