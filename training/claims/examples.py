"""Labelled pairs of claims: those written for the project, and look-alikes from real minutes and Wikipedia."""

import json
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from brain_pipeline.claims import Claim
from brain_pipeline.core.sentences import split_sentences
from brain_pipeline.core.terms import words
from brain_pipeline.extraction.lexicon import lexicon_for
from training.shared import markdown_chunks

LABELS = Path(__file__).parent.parent / "labels" / "claims"
NO_CONFLICT = ("same", "compatible")

_MARKS = {"-": ("impossible", "one_at_a_time"), "=": ("same",), "+": ("compatible",)}
_GIVEN = (
    "Anna Bruno Chloe Dmitri Elif Farid Gwen Hugo Imani Jonas Keiko Luis Mirela Nils Oona Priya Rafael Sunita".split()
)
_FAMILY = "Abbott Baptiste Castell Dragan Eklund Ferreira Gallow Hirsch Ibarra Joshi Kowal Lomax Mbeki Novak".split()
_FIRST_WORDS = "Amber Birch Cobalt Delta Elm Falcon Granite Halden Ivory Juniper Kiln Linden Meridian Norland".split()
_FIRMS = "Systems Foods Trust Logistics Group Partners Mills Studio Foundation Motors".split()
_PRODUCTS = "Sync Pad Flow Board Cloud Scan Hub Kit".split()
_PLACES = "Bristol Lyon Graz Tampere Cork Utrecht Bilbao Denver Halifax Perth Kendal Turin Gdansk Austin".split()
_MONTHS = "January February March April May June July August September October November December".split()
_ASIDES = ("According to the file, {}.", "{}, as far as I know.", "For the record, {}.", "{} (see the folder).", "{}")
_RELATIVES = ("{}'s brother", "{}'s aunt", "{}'s boss", "{}'s neighbour", "A cousin of {}", "The father of {}")
_CHANGES = [
    *(("{}.", later) for later in ("{} now.", "Now {}.", "From now on, {}.", "{} instead.", "{} after all.")),
    *(("{}.", later) for later in ("That has changed: {}.", "{} these days.", "Since the change, {}.")),
    *((earlier, "{}.") for earlier in ("Previously, {}.", "Until recently, {}.", "Formerly, {}.", "{} no longer.")),
]


class Example(NamedTuple):
    one: str
    other: str
    relations: tuple[str, ...]
    """It is one of these."""
    group: str
    """Examples of one group are never parted between fitting and checking."""
    are_descriptions: bool = False

    @property
    def claims(self) -> tuple[Claim, Claim]:
        one, other = (Claim(text, is_description=self.are_descriptions) for text in (self.one, self.other))
        return one, other


def written(name: str, seed: int = 0, *, with_asides: bool = False) -> Iterator[Example]:
    chance, relation = random.Random(seed), ""
    for line in _lines(name):
        if line.startswith("["):
            relation = line.strip("[]")
        elif line:
            filled = _filled(line, chance)
            pair = filled.split(" // ") if " // " in filled else [_side(filled, side) for side in (1, 2)]
            if with_asides:
                side = chance.randrange(2)
                pair[side] = chance.choice(_ASIDES).format(pair[side].rstrip("."))
            yield Example(*pair, (relation,), line, with_asides and chance.random() < 0.3)


def said_to_change(examples: Iterable[Example]) -> Iterator[Example]:
    """Pairs that cannot hold at once, with words added that say which holds when."""
    chance = random.Random(0)
    for each in examples:
        if each.relations == ("one_at_a_time",) and each.one.isascii():
            earlier, later = chance.choice(_CHANGES)
            one, other = earlier.format(each.one.rstrip(".")), later.format(each.other.rstrip("."))
            yield Example(one, other, ("succession",), each.group)


def about_a_relative(examples: Iterable[Example]) -> Iterator[Example]:
    """Pairs that conflict, with one claim turned into one about somebody else."""
    chance = random.Random(0)
    for each in examples:
        if each.relations[0] in _MARKS["-"] and each.group.startswith("$P ") and " // " not in each.group:
            name = " ".join(takewhile(str.istitle, each.other.split()))
            relative = chance.choice(_RELATIVES).format(name)
            yield Example(each.one, each.other.replace(name, relative, 1), ("compatible",), each.group)


def encyclopedic(seed: int = 0) -> Iterator[Example]:
    chance = random.Random(seed)
    for paragraph in _paragraphs("encyclopedic"):
        yield from _described(*_filled(paragraph, chance).split("\n"))


def about_wikipedia(corpus: Path) -> Iterator[Example]:
    texts = {passage["title"]: passage["text"] for passage in _passages(corpus)}
    for paragraph in _paragraphs("wikipedia"):
        place, *claims = paragraph.split("\n")
        start, end, title = place.split(" ", 2)
        yield from _described(texts[title][int(start) : int(end)], *claims)


def _described(description: str, *claims: str) -> Iterator[Example]:
    for claim in claims:
        yield Example(description, claim[2:], _MARKS[claim[0]], claims[-1], are_descriptions=True)


def from_minutes(folder: Path, per_team: int) -> Iterator[Example]:
    for team in sorted(path for path in folder.iterdir() if path.is_dir()):
        documents = (
            [
                piece.text[span.char_start : span.char_end]
                for piece in markdown_chunks(path.read_text(encoding="utf-8"))
                for span in piece.sentences
                if span.kind in ("prose", "item")
            ]
            for path in sorted(team.rglob("*.md"))[:40]
        )
        yield from _look_alikes(documents, per_team)


def from_wikipedia(corpus: Path, count: int) -> Iterator[Example]:
    texts = (passage["text"] for passage in _passages(corpus))
    return _look_alikes(([text[start:end] for start, end in split_sentences(text)] for text in texts), count)


def _look_alikes(documents: Iterable[list[str]], count: int) -> Iterator[Example]:
    """Sentences of two documents that share a name and half of their words. Hardly any such pair is a conflict."""
    empty, chance = lexicon_for("en").function_words, random.Random(0)
    by_name: dict[str, list[tuple[int, str, set[str]]]] = defaultdict(list)
    for number, sentences in enumerate(documents):
        for sentence in sentences:
            if 3 <= len(content := set(words(sentence)) - empty) <= 25 and "://" not in sentence:
                for name in set(re.findall(r"[A-Z]\w+(?: [A-Z]\w+)*", sentence)):
                    if name.lower() not in empty:
                        by_name[name].append((number, sentence, content - set(words(name))))
    found: dict[tuple[str, str], str] = {}
    for name, named in sorted(by_name.items()):
        tries = (chance.sample(named, 2) for _ in range(min(30, len(named) - 1)))
        alike = [
            (one, other)
            for (first, one, a), (second, other, b) in tries
            if first != second and a != b and len(a & b) >= max(1, min(len(a), len(b)) / 2)
        ]
        found |= dict.fromkeys(alike[:2], name)
    for pair in chance.sample(sorted(found), min(count, len(found))):
        yield Example(*pair, NO_CONFLICT, found[pair])


def _passages(corpus: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in corpus.read_text(encoding="utf-8").splitlines()]


def _paragraphs(name: str) -> list[str]:
    return "\n".join(_lines(name)).strip().split("\n\n")


def _lines(name: str) -> list[str]:
    return [line for line in (LABELS / f"{name}.txt").read_text(encoding="utf-8").splitlines() if line[:1] != "#"]


def _side(text: str, side: int) -> str:
    return re.sub(r"\{([^{}|]*)\|([^{}]*)\}", lambda found: found[side], text)


def _filled(text: str, chance: random.Random) -> str:
    def two(first: list[str], second: list[str]) -> list[str]:
        return [f"{a} {b}" for a, b in zip(chance.sample(first, 2), chance.sample(second, 2), strict=True)]

    year, number, firsts = chance.randrange(1950, 2018), chance.randrange(11, 60), chance.sample(_FIRST_WORDS, 4)
    values = [
        *(two(_GIVEN, _FAMILY) if chance.random() < 0.8 else chance.sample(_GIVEN, 2)),
        *two(firsts[:2], _FIRMS),
        *two(firsts[2:], _PRODUCTS),
        *chance.sample(_PLACES, 2),
        *(year, year + chance.randrange(1, 9)),
        *(f"{day} {year + 10}" for day in two([str(day) for day in range(1, 29)], _MONTHS)),
        *(number, number + chance.randrange(1, 30)),
    ]
    named = dict(zip("PQORTULMYZDENK", values, strict=True))
    return re.sub(r"\$([A-Z])", lambda found: str(named[found[1]]), text)
