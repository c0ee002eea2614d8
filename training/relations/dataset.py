"""Ties an example's labels to the names that the model found in it, so that the head learns from what it will meet."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from brain_pipeline.models.names import FoundName
from brain_pipeline.models.relations.pairs import Pairs, pairs_in
from training.relations.examples import CLASSES, Example
from training.relations.states import States

RELATIONS = list(CLASSES)
SYMMETRIC = "FAMILY_OF"
_MAY_RELATE = re.compile(
    r"\b(?:join|work(?:s|ed|ing)? (?:at|for|with)|chair|member|lead|elect|found|creat|wr[io]te|part of|based)", re.I
)
_MAY_AFFILIATE = re.compile(r"[^a-z]{0,25}|.{0,20}\b(?:from|of|at|with|in|by)(?: the)? ")


class Labelled(NamedTuple):
    example: Example
    pairs: Pairs
    entities: list[int | None]
    """For each name."""
    targets: NDArray[np.float32]
    """Laid out as the head's logits are."""
    known: NDArray[np.bool_]
    """Whether a pair's targets are to be trusted."""
    groups: NDArray[np.int64]
    """A number that is the same for all logits that speak of one relation between two entities."""


def labelled(example: Example, states: States) -> Labelled | None:
    if not (pairs := pairs_in(example.text, states.of(example), example.subject)):
        return None
    entities = [_entity(name, example) for name in pairs.names]
    facts = {*example.facts, *((r, end, start) for r, start, end in example.facts if r == SYMMETRIC)}
    targets, groups, known, numbers = [], [], [], {}
    for i, j in zip(pairs.first, pairs.second, strict=True):
        ends = entities[i], entities[j]
        claims = [(relation, *order) for order in (ends, ends[::-1]) for relation in RELATIONS]
        targets.append([claim in facts for claim in claims])
        groups.append([numbers.setdefault(claim, len(numbers)) for claim in claims])
        if example.mentions:
            known.append(example.complete or None not in ends)
        else:
            known.append(_is_plainly_unrelated(example.text, pairs.names[i], pairs.names[j]))
    return Labelled(example, pairs, entities, np.array(targets, np.float32), np.array(known), np.array(groups))


def _entity(name: FoundName, example: Example) -> int | None:
    """The entity of the labelled mention that overlaps the name most, if that is by half of each."""
    overlaps = (
        (min(name.end, end) - max(name.start, start), end - start, entity) for start, end, entity in example.mentions
    )
    shared, length, entity = max(overlaps, default=(0, 0, None))
    return entity if 2 * shared >= max(length, name.end - name.start) else None


def _is_plainly_unrelated(text: str, first: FoundName, second: FoundName) -> bool:
    """Minutes serve as negatives, since nearly all their pairs are unrelated. The doubtful ones are left out."""
    between = text[first.end : second.start]
    if "\n" in between:
        return True
    labels = {first.label, second.label}
    may_affiliate = first.label == "PER" and second.label != "PER" and _MAY_AFFILIATE.fullmatch(between)
    may_relate = labels != {"PER"} and _MAY_RELATE.search(text, first.end, second.end + 12)
    return not (may_affiliate or may_relate or (second.label == "LOC" and _MAY_AFFILIATE.fullmatch(between)))
