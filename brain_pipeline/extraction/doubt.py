"""Which chunks the `hybrid` extractor sends to the LLM: those in which the local heads expect to err most."""

from collections.abc import Iterable, Sequence

from brain_pipeline.schema.facts import Facts

RELATION_DOUBT, STATEMENT_DOUBT = 2.5, 0.75
"""Each sends about a third of the text that it is meant for: an encyclopedia's, and minutes."""
SURE_RELATION = 0.8


def is_unsure(text: str, local: Facts, statement_chances: Sequence[float]) -> bool:
    relation_chances = (edge.confidence for edge in local.edges)
    return doubt(text, relation_chances) >= RELATION_DOUBT or doubt(text, statement_chances) >= STATEMENT_DOUBT


def sure_relations(local: Facts) -> Facts:
    """What stays when the LLM has read a chunk. The head infers some, such as a town's country, that it leaves out."""
    return Facts(edges=[edge for edge in local.edges if edge.ends and edge.confidence >= SURE_RELATION])


def doubt(text: str, chances: Iterable[float]) -> float:
    """The mistakes to expect for each 1,000 characters, since the bill goes by length."""
    return 1000 * sum(min(chance, 1 - chance) for chance in chances) / len(text)
