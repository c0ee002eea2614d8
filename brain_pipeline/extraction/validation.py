"""Holds facts to the domain. Every extractor's facts pass through here, so each rule exists once."""

import math
import re
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any, TypeVar

from brain_pipeline.domains.spec import Domain, EdgeSpec, NodeSpec, PropertyType
from brain_pipeline.schema.facts import LABEL, EdgeFact, Facts, NodeFact, Reject
from brain_pipeline.schema.records import AT

Fact = TypeVar("Fact", NodeFact, EdgeFact)

_FITS: dict[PropertyType, Callable[[Any], bool]] = {
    "text": lambda value: isinstance(value, str),
    "integer": lambda value: type(value) is int,
    "number": lambda value: type(value) in (int, float) and math.isfinite(value),
    "boolean": lambda value: isinstance(value, bool),
    # A year, a month or a day: sources often know no more than the year.
    "date": lambda value: bool(re.fullmatch(r"\d{1,4}(-(0[1-9]|1[0-2])(-(0[1-9]|[12]\d|3[01]))?)?", str(value))),
}


def validate(facts: Facts, domain: Domain) -> Facts:
    """Move what the domain does not allow to the rejects. A bad property costs its fact nothing else."""
    valid = Facts(rejects=list(facts.rejects), statements=facts.statements)
    for node in facts.nodes:
        if checked_node := _checked(node, domain.nodes.get(node.type), valid.rejects):
            valid.nodes.append(checked_node)
    for edge in facts.edges:
        if checked_edge := _checked(edge, domain.edges.get(edge.type), valid.rejects):
            valid.edges.append(checked_edge)
    return valid


def _checked(fact: Fact, spec: NodeSpec | EdgeSpec | None, rejects: list[Reject]) -> Fact | None:
    if spec is None:
        rejects.append(Reject("unknown_type", asdict(fact)))
        return None
    if not fact.properties:
        return fact
    kept = {}
    for name, value in fact.properties.items():
        declared = spec.properties.get(name)
        if (
            _FITS[declared](value)
            if declared
            else spec.open or name == AT or (name == LABEL and isinstance(spec, EdgeSpec))
        ):
            kept[name] = str(value) if declared == "date" else value
        else:
            reason = "wrong_property_type" if declared else "unknown_property"
            rejects.append(Reject(reason, {"type": fact.type, "property": name, "value": value}))
    return replace(fact, properties=kept)
