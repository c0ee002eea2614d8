"""Chooses a strategy from what the graph knows of a question's words. It knows no language's phrases."""

from dataclasses import dataclass

import numpy as np

from brain_pipeline.schema.search import Mode, Stage, Strategy
from brain_pipeline.search.question import Name, Question

MIN_CERTAINTY = 0.2
"""Words that the sources use as a name less often than this are only words."""

STAGES: dict[Strategy, frozenset[Stage]] = {
    "keyword": frozenset({Stage.FILTER, Stage.KEYWORD}),
    "vector": frozenset({Stage.FILTER, Stage.VECTOR}),
    "hybrid": frozenset(Stage) - {Stage.GRAPH},
    "wiki": frozenset(Stage) - {Stage.GRAPH},
    "graph": frozenset(Stage),
}


@dataclass(frozen=True)
class Route:
    strategy: Strategy
    reason: str
    names: list[Name]
    """What the question is taken to name."""
    leading: list[Name]
    """Those whose evidence comes before all other passages."""


def route(question: Question, mode: Mode) -> Route:
    if mode in (Mode.KEYWORD, Mode.VECTOR):
        return Route("keyword" if mode is Mode.KEYWORD else "vector", "It was asked for.", [], [])
    names = [name for name in question.names if name.certainty >= MIN_CERTAINTY]
    references = [name for name in names if name.is_reference]
    if mode is Mode.GRAPH:
        return Route("graph", "It was asked for.", names, references)
    if mode is Mode.WIKI and (named := names or question.names):
        return Route("wiki", "It was asked for.", named, named)
    whole = [name for name in question.names if np.all(name.terms >= question.is_telling)]
    if whole and not question.intent.is_about_time:
        return Route("wiki", "The question is a name and no more.", whole, whole)
    if not names and not question.is_capitalised.any():
        return Route("hybrid", "The question names nothing in the graph.", [], [])
    if references and not question.node_types:
        return Route("wiki", "The question cites something by its reference.", names, references)
    asked = f"a {' or '.join(question.node_types)}" if question.node_types else "something"
    return Route("graph", f"The question asks for {asked} by way of what it names.", names, references)
