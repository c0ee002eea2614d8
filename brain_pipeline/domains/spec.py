"""What a domain declares: types as data, and optional hooks."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from brain_pipeline.core.errors import BrainError, describe
from brain_pipeline.core.hashing import digest
from brain_pipeline.schema.documents import Chunk, Document
from brain_pipeline.schema.facts import ABOUT, LINKS_TO, MENTIONS, EdgeFact, Facts, NodeFact, Reject
from brain_pipeline.schema.findings import Severity
from brain_pipeline.sources.parsers import Parser

if TYPE_CHECKING:
    import polars as pl

PropertyType = Literal["text", "integer", "number", "boolean", "date"]
NameKind = Literal["person", "organization", "place", "work", "event", "thing"]
"""What the extractors can tell about a name in any field. A domain maps each kind to one of its types, or drops it."""
Conflict = Literal["merge", "override", "flag"]
"""What happens when sources disagree on a declared property, or on the end of a single-valued edge.

`merge` joins what all say, and a disputed property takes the latest source's value. `override` keeps only what the
latest source says. `flag` keeps both, and lint reports them.
"""


class Problem(NamedTuple):
    """What a domain's lint check found."""

    kind: str
    severity: Severity
    message: str
    source_ids: Sequence[str] = ()
    subject_id: str | None = None


Check = Callable[[Mapping[str, "pl.DataFrame"]], Iterable[Problem]]
"""Looks at the tables that are about to be published, by name."""

Rule = Callable[[Document, Chunk, Sequence[NodeFact]], Iterable[NodeFact | EdgeFact | Reject]]
"""Finds more facts in a chunk, given the names found in it so far, in their order.

A node with an id and a span takes the place of the names that it overlaps: "John 3:16" names no person.
"""


@dataclass(frozen=True)
class NodeSpec:
    name: str
    description: str
    id_pattern: str = ""
    """Such as `person:{slug}`; by default the name in lower case, a colon and the slug."""
    properties: Mapping[str, PropertyType] = field(default_factory=dict)
    """Each holds one value, so two sources that give different ones are in conflict."""
    open: bool = False
    """Whether properties that are not declared are kept."""
    threshold: float = 0.5
    """A node under this confidence stays in the graph, marked."""
    folder: str = ""
    """The wiki's folder for its pages; by default the name and an s."""
    conflict: Conflict = "merge"
    always_page: bool = False
    """Whether a node has a wiki page however seldom it is named."""
    template: str = ""
    """Jinja source for its pages, in place of the wiki's `entity.md.jinja`, which it may extend."""
    synonyms: tuple[str, ...] = ()
    """Other words for the type, in any language, by which a question may ask for it."""

    @property
    def policy(self) -> Conflict:
        return self.conflict

    @property
    def id_format(self) -> str:
        return self.id_pattern or f"{self.name.lower()}:{{slug}}"

    @property
    def plural(self) -> str:
        return self.folder or f"{self.name}s"


@dataclass(frozen=True)
class EdgeSpec:
    name: str
    description: str
    from_types: tuple[str, ...] = ()
    """The types that it may start at; none means any."""
    to_types: tuple[str, ...] = ()
    directed: bool = True
    properties: Mapping[str, PropertyType] = field(default_factory=dict)
    open: bool = False
    threshold: float = 0.5
    sensitive: bool = False
    """Whether its conflicts are flagged, unless `conflict` says otherwise."""
    inverse: str = ""
    """How a page at its end words it, such as `Founded by`."""
    single_valued: bool = False
    """Whether a node has at most one such edge going out, so that a second end is a conflict."""
    conflict: Conflict | None = None
    by_rules: bool = False
    """Whether only rules make it, so that no LLM is told of it."""
    temporal: bool = False
    """Whether it can begin and end, so that its quotes are read for days and roles."""

    @property
    def policy(self) -> Conflict:
        return self.conflict or ("flag" if self.sensitive else "merge")

    def allows(self, from_type: str, to_type: str) -> bool:
        def fits(start: str, end: str) -> bool:
            return start in (self.from_types or (start,)) and end in (self.to_types or (end,))

        return fits(from_type, to_type) or (not self.directed and fits(to_type, from_type))

    def label(self, *, outgoing: bool) -> str:
        forward = self.name.replace("_", " ").capitalize()
        return forward if outgoing or not self.directed else self.inverse or f"{forward} (from)"


DOCUMENT = NodeSpec("Document", "A readable source.", "document:{slug}", open=True, folder="Sources")
COMMON_NODES = (
    NodeSpec("Memory", "Something that a person or an agent asked the brain to keep.", open=True, folder="Memories"),
    NodeSpec("Rollup", "A summary of the activity in a period.", open=True),
)
COMMON_EDGES = (
    EdgeSpec(LINKS_TO, "A source links to another, or embeds it.", inverse="Linked from"),
    EdgeSpec(MENTIONS, "A source names a thing.", inverse="Mentioned in"),
    EdgeSpec(ABOUT, "A source is titled after a thing.", inverse="Subject of"),
)


@dataclass(frozen=True)
class Domain:
    name: str
    description: str
    node_types: tuple[NodeSpec, ...]
    edge_types: tuple[EdgeSpec, ...]
    document: NodeSpec = DOCUMENT
    """The type that stands for a source."""
    name_types: Mapping[NameKind, str] = field(default_factory=dict)
    namesakes: tuple[tuple[str, str], ...] = ()
    """Pairs of types that often share a name, and so stay apart where a source is sure of the type."""
    tagging: tuple[str, str] | None = None
    """The node type of a tag, and the edge type from a document to it."""
    hubs: tuple[str, ...] = ()
    """The node types that a spine goes on through, past its root."""
    time_roles: tuple[str, ...] = ()
    """Node types that happen at a time, to which a spine's window applies."""
    rules: tuple[Rule, ...] = ()
    rules_without_llm: tuple[Rule, ...] = ()
    """Rules that guess at what a sentence means. They are left out of a chunk that is an LLM's to read."""
    parsers: tuple[Parser, ...] = ()
    checks: tuple[Check, ...] = ()
    document_id: Callable[[Document], str] | None = None
    """Gives a source's node another id than its type's pattern around the `source_id`."""
    version: str = "1"
    """Raise it to run the hooks again. A change to a plugin's Python files or its release does so by itself."""
    head_relations: Mapping[str, tuple[str | None, str | None]] = field(default_factory=dict)
    """The edge types that it takes from the relation head, each with the likeliest types of its start and its end."""
    replaced_by_head: tuple[Rule, ...] = ()
    """Those of its rules that are left out of a chunk that the relation head has read."""

    @cached_property
    def nodes(self) -> dict[str, NodeSpec]:
        return {spec.name: spec for spec in (self.document, *self.node_types, *COMMON_NODES)}

    @cached_property
    def edges(self) -> dict[str, EdgeSpec]:
        return {spec.name: spec for spec in (*COMMON_EDGES, *self.edge_types)}

    @cached_property
    def schema_id(self) -> str:
        """A digest of what a model is told, or held to. Thresholds and wiki labels can change at no cost."""
        told = ("name", "description", "properties", "from_types", "to_types", "directed")
        edges = [spec for spec in self.edges.values() if not spec.by_rules]
        specs: list[dict[str, Any]] = [*map(asdict, self.nodes.values()), *map(asdict, edges)]
        return digest([[spec.get(key) for key in told] for spec in specs], dict(self.name_types))

    @cached_property
    def fingerprint(self) -> str:
        """A digest of everything that is declared."""
        specs = [*map(asdict, self.nodes.values()), *map(asdict, self.edges.values())]
        parsers = list(map(asdict, self.parsers))
        roles = (
            dict(self.name_types),
            self.namesakes,
            self.tagging,
            self.hubs,
            self.time_roles,
            dict(self.head_relations),
        )
        return digest(self.name, self.version, specs, roles, parsers)

    def apply_rules(
        self,
        document: Document,
        chunk: Chunk,
        names: Sequence[NodeFact],
        *,
        has_llm: bool = False,
        has_head: bool = False,
    ) -> Facts:
        facts = Facts()
        for rule in self.rules if has_llm else (*self.rules_without_llm, *self.rules):
            if has_head and self.head_relations and rule in self.replaced_by_head:
                continue
            try:
                found = list(rule(document, chunk, names))
                if odd := [fact for fact in found if not isinstance(fact, NodeFact | EdgeFact | Reject)]:
                    raise TypeError(f"it gave a {type(odd[0]).__name__}, which is no NodeFact, EdgeFact or Reject")
            except Exception as error:  # A plugin's rule can raise anything.
                raise self._failure("rule", rule, document, error) from error
            facts.nodes += (fact for fact in found if isinstance(fact, NodeFact))
            facts.edges += (fact for fact in found if isinstance(fact, EdgeFact))
            facts.rejects += (fact for fact in found if isinstance(fact, Reject))
        return facts

    def type_of(self, kind: NameKind) -> str | None:
        return self.name_types.get(kind)

    def node_of(self, document: Document) -> tuple[NodeSpec, str]:
        """The type and id of the node that stands for a source. A generated source has the type of its origin."""
        for spec in COMMON_NODES:
            if spec.name.lower() == document.origin:
                return spec, spec.id_format.replace("{slug}", document.path.removesuffix(".md"))
        try:
            own = self.document_id(document) if self.document_id else None
        except Exception as error:  # A plugin's hook can raise anything.
            raise self._failure("hook", self.document_id, document, error) from error
        return self.document, own or self.document.id_format.replace("{slug}", document.source_id)

    def _failure(self, kind: str, hook: object, document: Document, error: Exception) -> BrainError:
        return BrainError(
            f"the {kind} {getattr(hook, '__name__', type(hook).__name__)} of the domain {self.name} failed on "
            f"{document.source_id} ({describe(error)}). Mend the {kind}, or list that file in .brainignore."
        )
