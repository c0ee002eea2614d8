"""Typed relations from a few English sentence patterns. `relations` is for chunks that no model reads them from.

A pattern must match all the words between two names, so "did not found" or "hopes to work for" match nothing. They
find little, and what they find is meant to be right.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby, pairwise
from typing import NamedTuple

from brain_pipeline.schema.documents import Chunk, Document
from brain_pipeline.schema.facts import EdgeFact, NodeFact, Standing

CONFIDENCE = 0.9
SURE_EMPLOYER = 0.7
MAX_NAMES_BETWEEN = 4


class Pattern(NamedTuple):
    edge_type: str
    between: str
    first_type: str | None
    second_type: str | None
    backwards: bool = False
    """Whether the edge starts at the second name."""
    guesses_types: bool = True
    """If not, the names must have the types already: one leaves towns and calls as well as firms."""


_DATE = r"(?: (?:on|in)? ?(?:[A-Z][a-z]+ )?\d[\d ,]*(?:[A-Z][a-z]+,? \d+)?,?)?"
_ASIDE = r"(?: ?\([^()]*\))?,?"
_WORDS = r"(?:(?!(?:not|no|who|which|that|and|of|on|by|in|from|for|with|to|about|near) )[\w'’.-]+,? ){0,7}"
_IS_A = rf"{_ASIDE} (?:is|was) an? {_WORDS}"
_ROLE = r"(?:CEO|CTO|CFO|chief \w+(?: officer)?|president|chair(?:man|woman)?|treasurer|secretary|head|employee)"
_CHANGES_ROLE = (
    r"(?:(?:takes|took|taken) over as|(?:steps|stepped) down as|resigned as|became|was (?:elected|appointed))"
)
_KIN = r"(?:son|daughter|father|mother|brother|sister|wife|husband|widow|grandson|granddaughter|nephew|niece|cousin)"
_MADE = r"(?:written|directed|composed|created|designed|painted)"
_MADE_BY = rf"(?:\w+ and )?{_MADE}(?: and \w+)? by"
_SETTLEMENT = r"(?:town|village|city|municipality|district|county|suburb|island|river|lake|mountain|commune|hamlet)"

PATTERNS = (
    Pattern("FOUNDED", rf"{_ASIDE} (?:who )?(?:co-?)?founded(?: the)?", "Person", "Organization"),
    Pattern("FOUNDED", rf"{_ASIDE} (?:(?:is|was) )?(?:the |a )?(?:co-?)?founder of(?: the)?", "Person", "Organization"),
    Pattern("FOUNDED", rf"{_ASIDE} (?:was )?(?:co-?)?founded{_DATE} by", "Organization", "Person", backwards=True),
    Pattern(
        "WORKS_FOR",
        rf"{_ASIDE} (?:who |now )?(?:works|worked|is employed) (?:for|at)(?: the)?",
        "Person",
        "Organization",
    ),
    Pattern(
        "WORKS_FOR", rf"{_ASIDE} (?:(?:is|was) )?(?:the |an? )?{_ROLE} (?:of|at)(?: the)?", "Person", "Organization"
    ),
    Pattern(
        "WORKS_FOR", rf"{_ASIDE} (?:has )?{_CHANGES_ROLE} (?:the |new )*{_ROLE} of(?: the)?", "Person", "Organization"
    ),
    Pattern("BORN_IN", rf"{_ASIDE} (?:who )?was born{_DATE} in(?: the)?", "Person", "Place"),
    Pattern("BORN_IN", rf" ?\( ?born{_DATE} in(?: the)?", "Person", "Place"),
    Pattern("LOCATED_IN", rf"{_IS_A}{_SETTLEMENT} (?:located |situated )?in(?: the)?", "Place", "Place"),
    Pattern(
        "LOCATED_IN", rf"(?:{_IS_A}|{_ASIDE} (?:is|was) )(?:based|headquartered) in(?: the)?", "Organization", "Place"
    ),
    Pattern("LOCATED_IN", rf"(?:{_IS_A}|{_ASIDE} (?:is|was) )(?:located|situated) in(?: the)?", None, "Place"),
    Pattern(
        "PART_OF", rf"{_ASIDE} (?:is|was) (?:part|an? (?:part|division|subsidiary|branch)) of(?: the)?", None, None
    ),
    Pattern("CREATED", rf"(?:{_IS_A}|{_ASIDE} was ){_MADE_BY}", "Work", "Person", backwards=True),
    Pattern("FAMILY_OF", rf"{_ASIDE} (?:(?:is|was) )?(?:the|an?) (?:\w+ )?{_KIN} of", "Person", "Person"),
    Pattern(
        "WORKS_FOR",
        rf"{_ASIDE} (?:has )?(?:joined|left|resigned from|retired from)(?: the)?",
        "Person",
        "Organization",
        guesses_types=False,
    ),
    Pattern("FAMILY_OF", rf"{_ASIDE} (?:married|(?:is|was) married to)", "Person", "Person"),
)
_CUE = re.compile(
    r"found|work|joined|left|resigned|retired|employ|born| in |part of|division|subsidiary|branch| by |married"
    rf"|{_ROLE}|{_KIN}"
)
_DOUBT = re.compile(
    r"\?|\b(?:if|whether|unless|den(?:y|ies|ied)|false|untrue|myth|rumou?r\w*|not true|claim\w*)\b", re.I
)
# In "the son of Ada founded", it is not Ada who founded.
_OBJECT_OF = re.compile(r"\b(?:of|by|with|to|from|for|and|or|nor|at|in)(?: the)? $", re.IGNORECASE)
_CLOSES_ENTRY = re.compile(r"(?: ?[,/][^()]*)?\)(?: \|.*)?")
_OWNER = re.compile(r"['’]s\b")


def relations(document: Document, chunk: Chunk, names: Sequence[NodeFact]) -> Iterator[NodeFact | EdgeFact]:
    placed = [(name.span, name) for name in names if name.span]
    for sentence, group in groupby(placed, key=lambda item: chunk.sentence_at(item[0][0])):
        in_sentence, text = list(group), chunk.text[sentence.char_start : sentence.char_end]
        if (
            len(in_sentence) < 2
            or sentence.kind not in ("prose", "item")
            or not _CUE.search(text)
            or _DOUBT.search(text)
        ):
            continue
        for index, (first_span, first) in enumerate(in_sentence):
            if _OBJECT_OF.search(chunk.text, max(sentence.char_start, first_span[0] - 12), first_span[0]):
                continue
            for second_span, second in in_sentence[index + 1 : index + 2 + MAX_NAMES_BETWEEN]:
                pattern = _matching(chunk.text[first_span[1] : second_span[0]])
                if pattern and not pattern.guesses_types and (first.type, second.type) != pattern[2:4]:
                    continue
                if pattern and not _OWNER.match(chunk.text, second_span[1]):
                    ends = [_as(first, pattern.first_type), _as(second, pattern.second_type)]
                    yield from ends
                    start, end = reversed(ends) if pattern.backwards else ends
                    quote = (first_span[0], second_span[1])
                    yield EdgeFact(pattern.edge_type, start.ref, end.ref, quote, confidence=CONFIDENCE)


def affiliations(document: Document, chunk: Chunk, names: Sequence[NodeFact]) -> Iterator[NodeFact | EdgeFact]:
    """A list's entry such as "Ada Brennick (Quillon Works, chair)". The head passes over many in a long list.

    Initials in the brackets are left to the head, since they name a committee as often as an employer.
    """
    for person, employer in pairwise(names):
        if person.span and employer.span and (person.type, employer.type) == ("Person", "Organization"):
            entry, (start, end) = chunk.sentence_at(person.span[0]), employer.span
            is_entry = entry.kind in ("item", "row") and _CLOSES_ENTRY.fullmatch(chunk.text, end, entry.char_end)
            is_sure = " " in person.name and not employer.name.isupper() and employer.type_confidence >= SURE_EMPLOYER
            if is_entry and is_sure and chunk.text[person.span[1] : start] == " (":
                yield replace(employer, standing=Standing.NAME)
                yield EdgeFact("WORKS_FOR", person.ref, employer.ref, (person.span[0], end), confidence=CONFIDENCE)


def _matching(between: str) -> Pattern | None:
    found = _any_pattern().fullmatch(between.rstrip()) if len(between) < 200 else None
    return PATTERNS[found.lastindex - 1] if found and found.lastindex else None


@cache
def _any_pattern() -> re.Pattern[str]:
    return re.compile("|".join(f"({pattern.between})" for pattern in PATTERNS))


def _as(name: NodeFact, node_type: str | None) -> NodeFact:
    """Taking part in a relation shows that a phrase is a name, and says what type it has."""
    certain = replace(name, standing=Standing.NAME, confidence=max(name.confidence, 0.8))
    return replace(certain, type=node_type, type_confidence=CONFIDENCE) if node_type else certain
