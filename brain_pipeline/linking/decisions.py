"""What people decided about nodes and edges, as the journal holds it. Every build applies all of it afresh."""

from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, field
from functools import cached_property, lru_cache
from itertools import product
from typing import Any, Self

from brain_pipeline.core.names import slug
from brain_pipeline.domains.spec import Domain
from brain_pipeline.journal.dismissals import dismissed, duplicate_id
from brain_pipeline.journal.store import Journal
from brain_pipeline.linking.ids import key_of

MERGE, SPLIT, RETYPE, WRONG_NODE, WRONG_EDGE, ALIAS = "merge", "split", "retype", "wrong_node", "wrong_edge", "alias"


@dataclass(frozen=True)
class Merge:
    node_id: str
    into: str | None
    """None takes an earlier merge back."""
    node_type: str = ""
    """The type of `into`."""


@dataclass(frozen=True)
class Split:
    """Some mentions of a node are of another thing: those in one source, or those that use one name."""

    node_id: str
    new_id: str
    name: str
    source_id: str | None = None
    alias: str | None = None


@dataclass(frozen=True)
class Retype:
    node_id: str
    node_type: str
    namesakes: Sequence[str] = ()
    """The other nodes that had its key. If it goes, none of them is taken for it."""


@dataclass(frozen=True)
class WrongNode:
    node_id: str
    keys: Sequence[str]
    """Of all the ways in which it was written."""
    namesakes: Sequence[str] = ()
    """The other nodes that had one of those keys."""


@dataclass(frozen=True)
class WrongEdge:
    from_node: str
    edge_type: str
    to_node: str


@dataclass(frozen=True)
class Alias:
    node_id: str
    alias: str
    node_type: str


Correction = Retype | WrongNode | WrongEdge | Alias
_KINDS: dict[type, str] = {Retype: RETYPE, WrongNode: WRONG_NODE, WrongEdge: WRONG_EDGE, Alias: ALIAS}
UNDOABLE = (MERGE, *_KINDS.values())


@dataclass(frozen=True)
class Decisions:
    merges: dict[str, Merge] = field(default_factory=dict)
    """By the id that is merged away."""
    splits: tuple[Split, ...] = ()
    dismissed: frozenset[str] = frozenset()
    """The ids of findings. To dismiss a proposed merge says that two nodes are two things."""
    retypes: tuple[Retype, ...] = ()
    wrong_nodes: tuple[WrongNode, ...] = ()
    wrong_edges: tuple[WrongEdge, ...] = ()
    aliases: tuple[Alias, ...] = ()

    @classmethod
    def read(cls, journal: Journal, upto: int | None = None) -> Self:
        # An empty entry takes a merge or a correction back.
        merges = (Merge(**entry.payload) for entry in journal.latest(MERGE, upto=upto) if entry.payload)
        splits = tuple(Split(**entry.payload) for entry in journal.latest(SPLIT, upto=upto))
        corrections: list[Any] = [
            tuple(made(**entry.payload) for entry in journal.latest(kind, upto=upto) if entry.payload)
            for made, kind in _KINDS.items()
        ]
        standing = {merge.node_id: merge for merge in merges if merge.into}
        return cls(standing, splits, frozenset(dismissed(journal, upto)), *corrections)

    @cached_property
    def settled_keys(self) -> frozenset[str]:
        """What a person has merged away, split off or made an alias. No rule moves those mentions elsewhere."""
        ids = (*self.merges, *(split.new_id for split in self.splits))
        return frozenset((*map(key_of, ids), *(slug(each.alias) for each in self.aliases)))

    @cached_property
    def vouched_keys(self) -> frozenset[str]:
        """What a person has treated as a name. No rule takes it for noise."""
        decided: list[Split | Retype | Alias] = [*self.splits, *self.retypes, *self.aliases]
        ids = (*(each.node_id for each in decided), *map(self.survivor, self.merges))
        return self.settled_keys.union(map(key_of, ids))

    def keeps_apart(self, one: str, other: str, domain: Domain) -> bool:
        """Whether a person has refused to merge the nodes of these keys, whatever their types were then."""
        patterns = tuple(domain.nodes[each].id_format for each in domain.name_types.values())
        return bool(self.dismissed) and not self.dismissed.isdisjoint(_proposals(one, other, patterns))

    def survivor(self, node_id: str) -> str:
        """The id that a node has after every merge."""
        seen = {node_id}
        while (merge := self.merges.get(node_id)) and merge.into and merge.into not in seen:
            seen.add(node_id := merge.into)
        return node_id


@lru_cache(maxsize=4096)
def _proposals(one: str, other: str, id_patterns: tuple[str, ...]) -> list[str]:
    ids = ([pattern.replace("{slug}", key) for pattern in id_patterns] for key in (one, other))
    return [duplicate_id(*pair) for pair in product(*ids)]


def record_correction(journal: Journal, correction: Correction, *, undo: bool = False) -> int:
    match correction:
        case Alias():
            ref = slug(correction.alias)  # An alias means one node.
        case WrongEdge():
            ref = " ".join(astuple(correction))
        case _:
            ref = correction.node_id
    return journal.append(_KINDS[type(correction)], [(ref, {} if undo else asdict(correction))])


def record_merges(journal: Journal, merges: list[Merge]) -> int:
    return journal.append(MERGE, [(merge.node_id, asdict(merge)) for merge in merges])


def record_splits(journal: Journal, splits: list[Split]) -> None:
    journal.append(SPLIT, [(f"{split.node_id} {split.source_id} {split.alias}", asdict(split)) for split in splits])
