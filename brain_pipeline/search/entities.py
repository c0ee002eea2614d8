"""What the graph itself says of the things that a question names: their pages, evidence and company."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from brain_pipeline.schema.search import Entity, Related
from brain_pipeline.search.index.arrays import NO_ROWS, Floats, Ints, Mask, best_rows
from brain_pipeline.search.index.graph import Graph
from brain_pipeline.search.matches import Matches
from brain_pipeline.search.question import Name

MAX_ENTITIES = 10
MAX_RELATED = 25


def standing(matches: Matches, leading: Sequence[Name]) -> Floats:
    """For each passage, 1 for each of these names that it mentions, and more if it is their own source's.

    If the question asks for a type, a passage that also names a node of it stands higher still.
    """
    places = [place for place, name in enumerate(matches.question.names) if any(name is each for each in leading)]
    is_about = matches.is_about[places] > 0
    levels = ((matches.mentions[places] | is_about).sum(axis=0) + is_about.any(axis=0)) * matches.allowed
    if matches.question.node_types:
        rows, nodes = _company(matches, leading)
        levels[rows[_is_of_asked_type(matches, nodes)]] += 1
    standings: Floats = levels.astype(np.float64)
    return standings


def named_entities(matches: Matches, names: Sequence[Name]) -> list[Entity]:
    """A document is left out where its subject has the same name, and so is a node with no passage to show."""
    graph, found = matches.corpus.graph, list[int]()
    for name in names:
        nodes = name.nodes if (is_document := graph.is_document[name.nodes]).all() else name.nodes[~is_document]
        things, _ = _passages(matches, name.things)
        found += nodes[np.isin(graph.thing[nodes], things)][:MAX_ENTITIES].tolist()
    return [Entity(**_described(graph, node)) for node in list(dict.fromkeys(found))[:MAX_ENTITIES]]


def related_entities(matches: Matches, names: Sequence[Name]) -> list[Related]:
    """The nodes that share passages with these names. Only those of a type that is asked for, if there are any.

    As in `named_entities`, a document gives way to its subject.
    """
    _, nodes = _company(matches, names)
    if (is_asked := _is_of_asked_type(matches, nodes)).any():
        nodes = nodes[is_asked]
    distinct, counts = np.unique(nodes, return_counts=True)
    graph, best = matches.corpus.graph, best_rows(counts.astype(float), 2 * MAX_RELATED)
    subjects = {graph.names[node] for node in distinct[best] if not graph.is_document[node]}
    shown = [at for at in best if not graph.is_document[distinct[at]] or graph.names[distinct[at]] not in subjects]
    return [Related(**_described(graph, distinct[at]), passages=int(counts[at])) for at in shown[:MAX_RELATED]]


def _company(matches: Matches, names: Sequence[Name]) -> tuple[Ints, Ints]:
    """Each passage that mentions one of the names, with each other node that it mentions."""
    graph = matches.corpus.graph
    named = np.concatenate([NO_ROWS, *(name.things for name in names)])
    rows = np.flatnonzero(np.bincount(_passages(matches, named)[1]))
    origin, mentions = graph.mentions.gather(rows)
    nodes = mentions[:, 2]
    is_other = ~np.isin(graph.thing[nodes], named)
    return rows[origin[is_other]], nodes[is_other]


def _passages(matches: Matches, things: Ints) -> tuple[Ints, Ints]:
    """Each of the things with each allowed passage that mentions it, or whose source is about it."""
    graph = matches.corpus.graph
    origin, rows = np.concatenate([graph.holders.gather(things), graph.about.gather(things)], axis=1)
    is_allowed = matches.allowed[rows]
    return things[origin[is_allowed]], rows[is_allowed]


def _is_of_asked_type(matches: Matches, nodes: Ints) -> Mask:
    graph = matches.corpus.graph
    wanted = np.array([name in matches.question.node_types for name in graph.type_names], bool)
    return wanted[graph.types[nodes]]


def _described(graph: Graph, node: int) -> dict[str, Any]:
    return {
        "id": graph.ids[node],
        "name": graph.names[node],
        "type": graph.type_names[graph.types[node]],
        "page": graph.pages[node] or None,
    }
