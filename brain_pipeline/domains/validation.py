"""What a domain from outside the package must keep to, so that a mistake in it is named when it is loaded."""

import pickle
import re
from collections import Counter
from collections.abc import Iterator
from typing import get_args

from brain_pipeline.domains.spec import Conflict, Domain, EdgeSpec, NodeSpec, PropertyType

# Types become labels in a graph database, and folders in the wiki.
_TYPE_NAME = re.compile(r"[^\W\d_]\w*")
_ENDING = re.compile(r"(\.[^./]+)+")
_FOLDER = re.compile(r"\w[\w -]*(?<! )")


def faults(domain: Domain) -> Iterator[str]:
    specs: list[NodeSpec | EdgeSpec] = [*domain.nodes.values(), *domain.edges.values()]
    for spec in specs:
        if not _TYPE_NAME.fullmatch(spec.name):
            yield f"the type {spec.name!r} must be letters, digits and underscores"
        if spec.policy not in get_args(Conflict):
            yield f"the conflict policy of {spec.name} must be one of {', '.join(get_args(Conflict))}"
        if not set(spec.properties.values()) <= set(get_args(PropertyType)):
            yield f"each property of {spec.name} must be one of {', '.join(get_args(PropertyType))}"
    for node in domain.nodes.values():
        if node.id_format.count("{slug}") != 1:
            yield f"the id_pattern of {node.name} must hold {{slug}} once"
        if not _FOLDER.fullmatch(node.plural):
            yield f"the folder of {node.name} must be one plain name"
    for pattern, count in Counter(node.id_format for node in domain.nodes.values()).items():
        if count > 1:
            yield f"several node types have the id_pattern {pattern}"
    for parser in domain.parsers:
        if not all(_ENDING.fullmatch(ending) and ending == ending.lower() for ending in parser.endings):
            yield f"the endings of the {parser.format} parser must be a tuple of lower-case ones, each with its dot"
    yield from _unknown_types(domain)
    try:
        pickle.dumps(domain)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        yield f"its hooks run in worker processes, so each must be a module's own function ({error})"


def _unknown_types(domain: Domain) -> Iterator[str]:
    used = {edge.name: (*edge.from_types, *edge.to_types) for edge in domain.edges.values()}
    used |= {"names": tuple(domain.name_types.values()), "hubs": domain.hubs, "time_roles": domain.time_roles}
    used["tagging"] = domain.tagging[:1] if domain.tagging else ()
    for user, names in used.items():
        for name in names:
            if name not in domain.nodes:
                yield f"{user} refers to {name}, which is none of its node types ({', '.join(domain.nodes)})"
