"""Which chunks the `hybrid` extractor sends to the LLM: those in which the local heads expect to err most."""

from collections.abc import Iterable, Sequence

from brain_pipeline.schema.facts import Facts

RELATION_DOUBT = 1.0
STATEMENT_DOUBT = 0.5


def is_unsure(text: str, local: Facts, statement_chances: Sequence[float]) -> bool:
    relation_chances = (edge.confidence for edge in local.edges)
    return doubt(text, relation_chances) >= RELATION_DOUBT or doubt(text, statement_chances) >= STATEMENT_DOUBT


def doubt(text: str, chances: Iterable[float]) -> float:
    """The mistakes to expect for each 1,000 characters, since the bill goes by length."""
    return 1000 * sum(min(chance, 1 - chance) for chance in chances) / len(text)
