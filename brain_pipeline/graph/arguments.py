"""Checks the arguments of a traversal, so that a slip gives an error and never an empty answer."""

from collections.abc import Iterable, Sequence

from brain_pipeline.core.errors import UsageError
from brain_pipeline.domains.spec import Domain
from brain_pipeline.graph.walk import EdgeFilter
from brain_pipeline.schema.traversal import Direction

Names = str | Iterable[str] | None
"""A list, or one text with commas. `*` is all."""


def chosen(kind: str, names: Names, known: Sequence[str]) -> list[str] | None:
    """The known names that were asked for, in any case, in the order of asking."""
    if names is None:
        return None
    parts = [part.strip() for name in ([names] if isinstance(names, str) else names) for part in name.split(",")]
    if "*" in parts:
        return list(known)
    by_lower = {name.lower(): name for name in known}
    if unknown := [part for part in parts if part and part.lower() not in by_lower]:
        raise UsageError(f"this brain has no {kind} {unknown[0]!r}. Allowed: {', '.join(by_lower)}.")
    return list(dict.fromkeys(by_lower[part.lower()] for part in parts if part))


def within(what: str, value: int, least: int, most: int | None = None) -> int:
    if value < least or (most is not None and value > most):
        allowed = f"{least} or more" if most is None else f"from {least} to {most}"
        raise UsageError(f"{what} cannot be {value}. Use a number {allowed}.")
    return value


def following(domain: Domain, edge_types: Names, direction: Direction) -> EdgeFilter:
    if direction not in ("out", "in", "both"):
        raise UsageError(f"the direction cannot be {direction!r}. Allowed: out, in, both.")
    return EdgeFilter(chosen("edge type", edge_types, list(domain.edges)) or None, direction)
