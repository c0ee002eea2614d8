"""What an extractor may assert. Rules, models and domain hooks all speak in these terms."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from brain_pipeline.schema.documents import Range

if TYPE_CHECKING:
    from brain_pipeline.schema.statements import Kind

# Edge types that every domain has.
LINKS_TO = "LINKS_TO"
MENTIONS = "MENTIONS"
ABOUT = "ABOUT"

ATTENDED = "ATTENDED"
"""From a person to a meeting's document, in the domains that declare it."""

LABEL = "label"
"""The property, allowed on any edge, that says in a few words how its ends are related."""

AGENDA_ITEM = "item"
"""The kind of the rows of `extractions` from which linking makes topics."""

STATEMENTS = "statements"
"""The kind of the row of `extractions` that lists the decisions and tasks which an LLM found in a chunk."""

ASSERTED = 1.0
"""The `type_confidence` of a type that was stated and not guessed. No vote overrules it."""


class Standing(StrEnum):
    """How much more it takes for a phrase to become a node."""

    NAME = "name"
    """Nothing."""
    LIKELY = "likely"
    """A second source that names it, or a document titled after it."""
    TITLE = "title"
    """It is only a title so far: any source that names it."""
    POSSIBLE = "possible"
    """It makes no node, and only counts as a mention of one that exists."""


class Role(StrEnum):
    """What a node is to a stretch of text."""

    NAME = "name"
    """The text is its name."""
    SPEAKER = "speaker"
    """It said or wrote the text."""
    TOPIC = "topic"
    """The text is about it."""
    OWNER = "owner"
    """The text is a task that an LLM takes to be theirs."""
    PRESENT = "present"
    """A list has it among those present. Neither this role nor the next has a scope."""
    ABSENT = "absent"
    """A list has it among the regrets, or without a tick."""


class Ref(NamedTuple):
    """An end of an edge: a node that the same source names, or any node by its id."""

    name: str | None = None
    type: str | None = None
    id: str | None = None


@dataclass(slots=True)
class NodeFact:
    name: str
    type: str
    span: Range | None = None
    """Where the name stands in the chunk."""
    quote: Range | None = None
    """The supporting text, if more than the name. It is widened to whole sentences."""
    id: str | None = None
    """The node's id, where the text settles it. Otherwise linking derives one from the name."""
    aliases: list[str] = field(default_factory=list)
    properties: dict[str, Any] = field(default_factory=dict)
    confidence: float = 1.0
    type_confidence: float = ASSERTED
    standing: str = Standing.NAME
    via: str | None = MENTIONS
    """The type of the edge from the document to this node, if there is to be one."""
    role: str | None = None
    """What else the node is, to the text in `scope`."""
    scope: Range | None = None

    @property
    def ref(self) -> Ref:
        return Ref(self.name, self.type, self.id)


@dataclass(slots=True)
class EdgeFact:
    type: str
    start: Ref
    end: Ref
    quote: Range | None = None
    properties: dict[str, Any] = field(default_factory=dict)
    confidence: float = 1.0
    ends: tuple[Range | None, Range | None] | None = None
    """Where the relation head read the two names. A name without a place is the document's subject."""


class StatementFact(NamedTuple):
    """A decision or a task. Its topic and its owner are nodes with those roles."""

    kind: "Kind"
    char_start: int
    char_end: int
    confidence: float


class Reject(NamedTuple):
    reason: str
    payload: Any


@dataclass(slots=True)
class Facts:
    """All that one extractor found in one chunk, or in a source's metadata."""

    nodes: list[NodeFact] = field(default_factory=list)
    edges: list[EdgeFact] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)
    statements: list[StatementFact] | None = None
    """None unless an LLM has looked for them."""

    def to_json(self) -> dict[str, Any]:
        nodes, edges = list(map(_values, self.nodes)), list(map(_values, self.edges))
        return {"nodes": nodes, "edges": edges, "rejects": self.rejects, "statements": self.statements}

    @classmethod
    def from_json(cls, value: dict[str, Any]) -> Self:
        statements = value.get("statements")
        return cls(
            [NodeFact(**node | _ranges(node, "span", "quote", "scope")) for node in value["nodes"]],
            list(map(_edge, value["edges"])),
            [Reject(*reject) for reject in value["rejects"]],
            statements and [StatementFact(*statement) for statement in statements],
        )


def _edge(edge: dict[str, Any]) -> EdgeFact:
    ends = edge.get("ends") and tuple(span and tuple(span) for span in edge["ends"])
    refs = {"start": Ref(*edge["start"]), "end": Ref(*edge["end"])}
    return EdgeFact(**edge | _ranges(edge, "quote") | refs | {"ends": ends})


def _values(fact: NodeFact | EdgeFact) -> dict[str, Any]:
    """`asdict` would copy every value, which is many times slower."""
    return {name: getattr(fact, name) for name in fact.__dataclass_fields__}


def _ranges(fact: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: fact.get(name) and tuple(fact[name]) for name in names}
