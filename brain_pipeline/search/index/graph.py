"""The graph as search walks it: from a passage to the things that it names, and on to other passages.

A thing is a node together with its namesakes. A text that says "Mercury" may mean either of two documents' subjects,
and the question decides which, so a hop goes to both.
"""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np

from brain_pipeline.core.terms import words
from brain_pipeline.search.index.arrays import NO_ROWS, Ints, Lists, Mask, Texts


def name_key(name: str) -> str:
    parts = words(name)
    return " ".join(parts[1:] if len(parts) > 1 and parts[0] == "the" else parts)


@dataclass(frozen=True)
class Graph:
    ids: Texts
    type_names: Texts
    types: Ints
    """Each node's position in `type_names`."""
    names: Texts
    pages: Texts
    """Each node's wiki page, or nothing."""
    own_keys: Texts
    """Each node's name without its qualifier, as `name_key` spells it. Namesakes share it."""
    thing: Ints
    """Each node's thing, which has the number of its first node."""
    keys: Texts
    """Every name and alias, as `name_key` spells it."""
    named: Lists
    """For each key, the nodes that it names."""
    document: Ints
    """The node that stands for each source."""
    mentions: Lists
    """For each passage, in the order of its text: the start and end of the first quote for a node, and the node."""
    holders: Lists
    """For each thing, the passages that mention it."""
    source_counts: Ints
    """For each thing, the number of sources that mention it."""
    subjects: Lists
    """For each source, the nodes that it is about, its own among them."""
    about: Lists
    """For each thing, the passages of the sources that are about it."""
    edge_types: Texts
    relations: Lists
    """For each passage, the edges that it states between things: start, position in `edge_types`, end."""
    facts: Lists
    """For each passage, rows of `facts.Field`."""

    @classmethod
    def empty(cls) -> Self:
        nothing: dict[Any, Any] = {Texts: Texts([]), Lists: Lists(np.zeros(1, np.int32), NO_ROWS.reshape(0, 3))}
        return cls(**{field.name: nothing.get(field.type, NO_ROWS) for field in fields(cls)})

    @cached_property
    def key_numbers(self) -> dict[str, int]:
        return self.keys.positions()

    @cached_property
    def node_numbers(self) -> dict[str, int]:
        return self.ids.positions()

    @cached_property
    def is_document(self) -> Mask:
        return np.bincount(self.document, minlength=len(self.ids)) > 0
