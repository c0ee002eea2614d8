"""Decides which full names are one person: with and without an initial, a nickname, a slip, or a shared handle."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import combinations

from nicknames import NickNamer
from rapidfuzz.distance import OSA

from brain_pipeline.core.names import slug
from brain_pipeline.extraction.kinds import TITLES
from brain_pipeline.extraction.lexicon import is_dictionary_word, lexicon_for

REGULAR = 3
"""Someone whom notes name on this many occasions belongs to the team."""

_NICKNAME = re.compile(r"""["“(][^"”)]*["”)]""")
_WORD = re.compile(r"\w[^\s.]*")
_INITIALS = re.compile(r"[a-z] (?![IVX]+$)[A-Z]{2}$")
_GENERATION = re.compile(r"[js]r|[ivx]+")
# What makes Paula of Paul, and Christine of Christian.
_FEMININE = re.compile(r"a|e|ia|ie|ina|ine|la|le|ne|na|ette|etta")


@dataclass(eq=False)
class Name:
    """One key that stands for a person."""

    key: str
    written: str
    occasions: int
    lists: frozenset[int]
    """The lists of those present or absent that have it."""
    is_member: bool
    """Whether it is on such a list, or wrote a message."""
    is_titled: bool
    """Whether a document is about it."""
    in_notes: bool
    aliases: list[str] = field(default_factory=list)
    """Handles, addresses and nicknames."""
    words: list[str] = field(init=False)
    core: tuple[str, ...] = field(init=False)
    """Without initials."""

    def __post_init__(self) -> None:
        if self.written.isascii() and self.written.replace(" ", "").isalpha():  # As most are, and far quicker.
            self.words = self.written.lower().split()
        else:
            found = [] if "@" in self.written else _WORD.findall(_NICKNAME.sub("", self.written))
            self.words = list(map(slug, found)) or [self.key]
        self.core = tuple(word for word in self.words if len(word) > 1)

    @property
    def is_full(self) -> bool:
        ends_in_initials = len(self.words[-1]) == 1 or bool(_INITIALS.search(self.written))
        return len(self.core) > 1 and not ends_in_initials and self.words[0] not in TITLES

    @property
    def merit(self) -> tuple[object, ...]:
        """The name that gives a person's key comes first."""
        return not self.is_titled, len(self.words) > len(self.core), -self.occasions, -len(self.key), self.key


def same_people(names: Sequence[Name], may_join: Callable[[str, str], bool]) -> dict[str, list[Name]]:
    """Each person's full names, by the key of the best. `may_join` is asked about the two keys of each pair."""
    group = {name: [name] for name in names}
    pairs = [*_by_initials(names), *_by_handle(names), *_by_spelling([name for name in names if name.in_notes])]
    for one, other in sorted(pairs, key=lambda pair: sorted(name.key for name in pair)):
        both = group[one] + group[other]
        if group[one] is not group[other] and sum(name.is_titled for name in both) < 2 and may_join(one.key, other.key):
            group |= dict.fromkeys(both, sorted(both, key=lambda name: name.merit))
    return {some[0].key: some for some in group.values()}


def is_short_for(one: str, other: str) -> bool:
    """Whether one given name is a familiar form of the other, as Dan is of Daniel, or Mike of Michael."""
    short, long = sorted((one, other), key=len)
    if long.startswith(short):
        return len(short) >= 3 and not _FEMININE.fullmatch(long[len(short) :])
    lexicon = lexicon_for("en")
    is_of_two_sexes = {one, other} & lexicon.womens_names and {one, other} & lexicon.mens_names
    ones, others = (_nicknames().nicknames_of(each) for each in (one, other))
    is_a_spelling = bool(ones & others) and one[-1] == other[-1] and OSA.distance(one, other) <= 2  # Steven, Stephen
    return not is_of_two_sexes and (one in others or other in ones or is_a_spelling)


def is_slip(one: str, other: str) -> bool:
    """Whether two words differ by a slip of the finger. Two given names, such as Mark and Mary, never do."""
    shorter, given = min(len(one), len(other)), lexicon_for("en").given_names
    slips = 0 if shorter < 5 else 1 if shorter < 9 else 2
    is_other_name = {one, other} <= given or one == f"{other}a" or other == f"{one}a"
    return not is_other_name and OSA.distance(one, other, score_cutoff=slips) <= slips


@lru_cache(maxsize=16384)
def is_given_name(word: str) -> bool:
    is_a_nickname = bool(_nicknames().canonicals_of(word)) and not is_dictionary_word(word)
    return word in lexicon_for("en").given_names or is_a_nickname or bool(_nicknames().nicknames_of(word))


@cache
def _nicknames() -> NickNamer:
    return NickNamer()


def _grouped(names: Iterable[Name], keys: Callable[[Name], Iterable[object]]) -> Iterator[list[Name]]:
    groups = defaultdict(list)
    for name in names:
        for key in set(keys(name)):
            groups[key].append(name)
    return (group for group in groups.values() if len(group) > 1)


def _by_initials(names: Sequence[Name]) -> Iterator[tuple[Name, Name]]:
    """ "David A. Wheeler" is "David Wheeler", unless there is a "David B. Wheeler" too."""
    for group in _grouped(names, lambda name: [name.core]):
        if len({tuple(name.words) for name in group} - {group[0].core}) <= 1:
            pairs = combinations(group, 2)
            yield from ((a, b) for a, b in pairs if (a.in_notes or b.in_notes) and not _sit_together(a, b))


def _by_handle(names: Sequence[Name]) -> Iterator[tuple[Name, Name]]:
    """A handle that was copied to the next line of a list joins no strangers."""
    for group in _grouped(names, lambda name: [alias.lower() for alias in name.aliases if "@" in alias]):
        yield from ((a, b) for a, b in combinations(group, 2) if set(a.core) & set(b.core) and not _sit_together(a, b))


def _by_spelling(names: Sequence[Name]) -> Iterator[tuple[Name, Name]]:
    """Only a team's members and regulars are few enough for a likeness to prove anything."""
    fits: dict[Name, set[Name]] = defaultdict(set)
    for group in _grouped(names, lambda name: [(name.core[0], name.core[-1][0]), name.core[-1], frozenset(name.core)]):
        for member in (name for name in group if name.is_member or name.occasions >= REGULAR):
            for other in group:
                if other.core != member.core and _are_alike(member, other) and not _sit_together(member, other):
                    fits[member].add(other)
                    fits[other].add(member)
    # "Chris Lee" is neither "Christopher Lee" nor "Christine Lee".
    clear = {
        name
        for name, some in fits.items()
        if all(
            _may_be_one(a.core[0], b.core[0]) or len(name.core[0]) > len(a.core[0])
            for a, b in combinations(sorted(some, key=lambda each: len(each.core[0])), 2)
        )
    }
    return ((name, other) for name in clear for other in fits[name] & clear)


def _may_be_one(one: str, other: str) -> bool:
    return is_short_for(one, other) or (OSA.distance(one, other) <= 2 and one[-1] == other[-1])


def _are_alike(one: Name, other: Name) -> bool:
    (first, *_, last), (other_first, *_, other_last) = one.core, other.core
    if sorted(one.core) == sorted(other.core):
        return True
    if _GENERATION.fullmatch(last) or _GENERATION.fullmatch(other_last):
        return False
    is_rare = 2 * min(one.occasions, other.occasions) <= max(one.occasions, other.occasions)
    if last != other_last:
        return is_rare and is_slip(last, other_last) and is_short_for(first, other_first) | (first == other_first)
    if len(one.core) == len(other.core) and one.core[1:] != other.core[1:]:
        return False
    return first == other_first or is_short_for(first, other_first) or (is_rare and is_slip(first, other_first))


def _sit_together(one: Name, other: Name) -> bool:
    """Two names on the same lists are two people. Once among many, someone has signed twice."""
    together = len(one.lists & other.lists)
    return together > 0 and 3 * together > min(len(one.lists), len(other.lists))
