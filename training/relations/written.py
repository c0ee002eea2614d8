"""Everyday, news and minutes-style examples, made by filling `templates.txt`, and the sentences kept for measuring."""

import random
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from brain_pipeline.models.relations.pairs import subject_line
from training.relations.examples import Example, Fact, Mention

FOLDER = Path(__file__).parent
DOUBTED, REPORTED = 0.22, 0.22
"""The shares of clauses that get a frame of each kind."""
LISTS_PER_TEMPLATE = 9

_CHOICE = re.compile(r"<([^<>]*)>")
_SLOT = re.compile(r"\{([A-Z]\d?)\}")
_ENTITY_SLOTS = "PFOGLWE"


class Writer:
    def __init__(self, names: Mapping[str, Sequence[str]], seed: int) -> None:
        """`names` has real names under PER, ORG and LOC."""
        self._names, self._random = names, random.Random(seed)
        fillers = tomllib.loads((FOLDER / "fillers.toml").read_text())
        self._fillers = {key: words.split() if isinstance(words, str) else words for key, words in fillers.items()}

    def examples(self) -> Iterator[Example]:
        sections, chance = _sections(), self._random
        # A template with more choices is used more often.
        sentences = [
            (section, template)
            for section in ("clause", "passage", "unrelated")
            for template in sections[section]
            for _ in range(10 + 2 * template.count("|"))
        ]
        chance.shuffle(sentences)
        while sentences:
            example, (opening, joint) = Example(""), chance.choice([("", " "), ("", "\n\n"), ("- ", "\n- ")])
            if chance.random() < 0.25:
                self._add(example, self._pick("headings") + "\n\n")
            for number in range(min(len(sentences), chance.choice([1, 1, 2, 3, 5]))):
                self._add(example, (joint if number else opening) + self._framed(*sentences.pop()))
            yield _titled(example)
        for template in sections["list"] * LISTS_PER_TEMPLATE:
            example, bullet = Example(""), chance.choice(["- ", "- ", "- ", "- [x] ", "1. ", ""])
            self._add(example, self._pick("list_headings") + "\n")
            for _ in range(chance.randint(1, 7)):
                self._add(
                    example, f"\n{bullet}{template if chance.random() < 0.8 else chance.choice(sections['list'])}"
                )
            yield example

    def _framed(self, section: str, template: str) -> str:
        text, _, facts = template.partition(" => ")
        if section == "clause" and (draw := self._random.random()) < DOUBTED + REPORTED:
            frame = _SLOT.sub(r"{\g<1>9}", self._pick("doubting" if draw < DOUBTED else "asserting"))
            clause = self._chosen(text).removesuffix(".")
            text = frame.replace("_", clause if frame[0] == "_" else clause[0].lower() + clause[1:])
            facts = "" if draw < DOUBTED else facts
        elif self._random.random() < 0.15:
            text = text.removesuffix(".")
        return f"{text} => {facts}"

    def _chosen(self, text: str) -> str:
        while "<" in text:
            text = _CHOICE.sub(lambda found: self._random.choice(found[1].split("|")), text)
        return re.sub(r"(?<=\S)  +", " ", text)

    def _add(self, example: Example, template: str) -> None:
        """Append a filled template. A fact counts if both of its slots were among the choices made."""
        text, _, facts = template.partition(" => ")
        filled: dict[str, tuple[str, int]] = {}
        for number, part in enumerate(_SLOT.split(self._chosen(text).replace("\\n", "\n"))):
            if number % 2:
                words, entity = filled.setdefault(part, (self._filler(part[0]), len(example.mentions)))
                if part[0] in _ENTITY_SLOTS:
                    example.mentions.append(Mention(len(example.text), len(example.text) + len(words), entity))
                part = words
            example.text += part
        for relation, start, end in (fact.strip().rsplit(" ", 2) for fact in facts.split(";") if fact):
            if start in filled and end in filled:
                example.facts.add(Fact(relation, filled[start][1], filled[end][1]))

    def _filler(self, kind: str) -> str:
        pick, real = self._pick, lambda kind: self._random.choice(self._names[kind])
        person, firm = f"{pick('first_names')} {pick('surnames')}", f"{pick('stems')} {pick('trades')}"
        options = {
            "P": [person, person, person, pick("first_names"), real("PER")],
            "F": [pick("first_names")],
            "O": [
                firm,
                firm,
                f"{pick('surnames')} {pick('trades')}",
                pick("stems"),
                *[pick("companies")] * 3,
                real("ORG"),
            ],
            "G": [f"{pick(self._random.choice(['subjects', 'subjects', 'stems']))} {pick('bodies')}"],
            "L": [real("LOC")],
            "W": [f"{pick('stems')} {pick('things')}", f"The {pick('stems')} {pick('things')}", pick("products")],
            "E": [f"{pick(self._random.choice(['subjects', 'stems', 'products']))} {pick('events')}"],
            "R": [pick("roles")],
            "V": [pick("verbs")],
            "N": [pick("nouns")],
            "K": [pick("relatives")],
            "D": [pick("dates")],
            "H": [f"@{person[0]}{person.split()[1]}".lower()],
        }
        return self._random.choice(options[kind])

    def _pick(self, key: str) -> str:
        return self._random.choice(self._fillers[key])


def _titled(example: Example) -> Example:
    """A first line that is one name, or a few capitalised words, stands for the note's title."""
    line = example.text.partition("\n\n")[0]
    return replace(example, subject=subject_line(line)) if line.istitle() and line != example.text else example


def _sections() -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    for line in (FOLDER / "templates.txt").read_text().splitlines():
        if heading := re.fullmatch(r"\[(\w+)\]", line):
            templates = sections[heading[1]] = []
        elif line and not line.startswith("#"):
            templates.append(line)
    return sections


def held_out() -> Iterator[Example]:
    """The lines of `held_out.txt`, in which names stand in double brackets and facts count them from 0."""
    for line in (FOLDER / "held_out.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            text, _, facts = line.replace("\\n", "\n").partition(" => ")
            example = Example("")
            for number, part in enumerate(re.split(r"\[\[|\]\]", text)):
                if number % 2:
                    example.mentions.append(Mention(len(example.text), len(example.text) + len(part), number // 2))
                example.text += part
            for relation, start, end in (fact.strip().rsplit(" ", 2) for fact in facts.split(";") if fact):
                example.facts.add(Fact(relation, int(start), int(end)))
            yield example
