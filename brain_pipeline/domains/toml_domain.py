"""A domain that a user declares in a TOML file. Its terms, patterns and phrases make a rule, so it needs no model."""

import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, TypeVar

import regex
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from brain_pipeline.core.errors import UnreadableSource, UsageError
from brain_pipeline.core.hashing import digest
from brain_pipeline.core.names import slug
from brain_pipeline.domains.spec import Conflict, Domain, EdgeSpec, NameKind, NodeSpec, PropertyType
from brain_pipeline.schema.documents import Chunk, Document
from brain_pipeline.schema.facts import EdgeFact, NodeFact
from brain_pipeline.sources.decode import decode

Spec = TypeVar("Spec", NodeSpec, EdgeSpec)
Words = list[Annotated[str, Field(pattern=r"\S")]]

PHRASE_CONFIDENCE = 0.8


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Type(_Table):
    """What is left out keeps the value of the extended domain's type, or else the default of the spec."""

    description: str = ""
    properties: dict[str, PropertyType] = {}
    open: bool = False
    threshold: float = Field(default=0.5, ge=0, le=1)
    conflict: Conflict = "merge"


class _Node(_Type):
    id_pattern: str = ""
    folder: str = ""
    always_page: bool = False
    template: str = ""
    synonyms: tuple[str, ...] = ()
    terms: Words = []
    pattern: str = ""


class _Edge(_Type):
    from_types: tuple[str, ...] = Field(default=(), alias="from")
    to_types: tuple[str, ...] = Field(default=(), alias="to")
    directed: bool = True
    sensitive: bool = False
    by_rules: bool = False
    single_valued: bool = False
    temporal: bool = False
    inverse: str = ""
    phrases: Words = []


class _File(_Table):
    name: str = ""
    description: str = ""
    extends: str = ""
    names: dict[NameKind, str] = {}
    hubs: tuple[str, ...] = ()
    time_roles: tuple[str, ...] = ()
    nodes: dict[str, _Node] = {}
    edges: dict[str, _Edge] = {}


@dataclass(frozen=True)
class _Matcher:
    """Finds nodes by their patterns, and an edge where its phrase is all that stands between two names."""

    nodes: tuple[tuple[NodeSpec, regex.Pattern[str], dict[str, str]], ...]
    """With each type's terms by their slugs."""
    edges: tuple[tuple[EdgeSpec, regex.Pattern[str]], ...]

    def __call__(self, document: Document, chunk: Chunk, names: Sequence[NodeFact]) -> Iterator[NodeFact | EdgeFact]:
        own = list(self._nodes(chunk))
        yield from own
        taken = [node.span for node in own if node.span]
        free = [n for n in names if n.span and not any(n.span[0] < end and start < n.span[1] for start, end in taken)]
        placed = sorted(((node.span, node) for node in (*own, *free) if node.span), key=lambda pair: pair[0])
        for ((start, left), one), ((right, end), other) in pairwise(placed):
            for spec, phrase in self.edges:
                if phrase.fullmatch(chunk.text[left:right]) and spec.allows(one.type, other.type):
                    yield EdgeFact(spec.name, one.ref, other.ref, (start, end), confidence=PHRASE_CONFIDENCE)

    def _nodes(self, chunk: Chunk) -> Iterator[NodeFact]:
        for spec, pattern, terms in self.nodes:
            for found in pattern.finditer(chunk.text):
                if found[0].strip() and chunk.sentence_at(found.start()).kind != "code":
                    key = slug(found[0])
                    node_id = spec.id_format.replace("{slug}", key)
                    yield NodeFact(terms.get(key, found[0]), spec.name, found.span(), id=node_id)


def read_domain(path: Path, load: Callable[[str], Domain]) -> Domain:
    """`load` gives the domain that this one extends."""
    text, declared = _read(path)
    base = load(declared.extends) if declared.extends else Domain("", "", (), (), hubs=("Document", "Memory"))
    nodes = {name: _spec(NodeSpec, name, node, base.nodes.get(name)) for name, node in declared.nodes.items()}
    edges = {name: _spec(EdgeSpec, name, edge, base.edges.get(name)) for name, edge in declared.edges.items()}
    matcher = _Matcher(
        tuple(
            (nodes[name], _node_pattern(name, node, path), {slug(term): term for term in node.terms})
            for name, node in declared.nodes.items()
            if node.terms or node.pattern
        ),
        tuple(
            (edges[name], regex.compile(rf"(?i),? (?:{_either(edge.phrases)})(?: (?:the|an?|el|la|los|las|una?))? "))
            for name, edge in declared.edges.items()
            if edge.phrases
        ),
    )
    return replace(
        base,
        name=declared.name or path.stem,
        description=declared.description or base.description,
        document=nodes.pop(base.document.name, base.document),
        node_types=tuple(({spec.name: spec for spec in base.node_types} | nodes).values()),
        edge_types=tuple(({spec.name: spec for spec in base.edge_types} | edges).values()),
        name_types={**base.name_types, **declared.names},
        hubs=declared.hubs or base.hubs,
        time_roles=declared.time_roles or base.time_roles,
        rules=(*base.rules, matcher),
        version=digest(base.version, text),
    )


def _read(path: Path) -> tuple[str, _File]:
    try:
        text = decode(path.read_bytes(), "en", [])
        return text, _File.model_validate(tomllib.loads(text))
    except OSError as error:
        raise UsageError(f"cannot read the domain {path}: {error.strerror}. Correct brain.domain.") from None
    except (tomllib.TOMLDecodeError, UnreadableSource) as error:
        raise UsageError(f"the domain {path} is not valid TOML: {error}. Correct that line.") from None
    except ValidationError as error:
        faults = (
            f"{'.'.join(map(str, fault['loc']))}: "
            + ("no such key" if fault["type"] == "extra_forbidden" else fault["msg"])
            for fault in error.errors()
        )
        raise UsageError(f"the domain {path} needs correcting. {'; '.join(faults)}.") from None


def _spec(kind: type[Spec], name: str, declared: _Type, inherited: Spec | None) -> Spec:
    fields: dict[str, Any] = declared.model_dump(exclude_unset=True, exclude={"terms", "pattern", "phrases"})
    return replace(inherited or kind(name, f"{name}."), **fields)


def _node_pattern(name: str, node: _Node, path: Path) -> regex.Pattern[str]:
    options = [node.pattern, node.terms and f"(?i:{_either(node.terms)})"]
    try:
        return regex.compile(rf"(?<!\w)(?:{'|'.join(str(option) for option in options if option)})(?!\w)")
    except regex.error as error:
        raise UsageError(f"the domain {path} needs correcting. nodes.{name}.pattern: {error}.") from None


def _either(words: list[str]) -> str:
    return "|".join(r"\s".join(map(regex.escape, word.split())) for word in sorted(words, key=len, reverse=True))
