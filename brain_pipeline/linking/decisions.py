"""What people decided about identity, as the journal holds it. Every build applies all of it afresh."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import product
from typing import Self

from brain_pipeline.domains.spec import Domain
from brain_pipeline.journal.dismissals import dismissed, duplicate_id
from brain_pipeline.journal.store import Journal
from brain_pipeline.linking.ids import id_of, key_of

MERGE, SPLIT = "merge", "split"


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
class Decisions:
    merges: dict[str, Merge] = field(default_factory=dict)
    """By the id that is merged away."""
    splits: tuple[Split, ...] = ()
    dismissed: frozenset[str] = frozenset()
    """The ids of findings. To dismiss a proposed merge says that two nodes are two things."""

    @classmethod
    def read(cls, journal: Journal, upto: int | None = None) -> Self:
        merges = (Merge(**entry.payload) for entry in journal.latest(MERGE, upto=upto))
        splits = tuple(Split(**entry.payload) for entry in journal.latest(SPLIT, upto=upto))
        return cls(
            {merge.node_id: merge for merge in merges if merge.into}, splits, frozenset(dismissed(journal, upto))
        )

    @cached_property
    def settled_keys(self) -> frozenset[str]:
        """The keys of the nodes that a person has merged away or split off. No rule moves their mentions elsewhere."""
        return frozenset(map(key_of, (*self.merges, *(split.new_id for split in self.splits))))

    def keeps_apart(self, one: str, other: str, domain: Domain) -> bool:
        """Whether a person has refused to merge the nodes of these keys, whatever their types were then."""
        if not self.dismissed:
            return False
        ids = ([id_of(domain, each, key) for each in domain.name_types.values()] for key in (one, other))
        return any(duplicate_id(*pair) in self.dismissed for pair in product(*ids))

    def survivor(self, node_id: str) -> str:
        """The id that a node has after every merge."""
        seen = {node_id}
        while (merge := self.merges.get(node_id)) and merge.into and merge.into not in seen:
            seen.add(node_id := merge.into)
        return node_id


def record_merges(journal: Journal, merges: list[Merge]) -> None:
    journal.append(MERGE, [(merge.node_id, asdict(merge)) for merge in merges])


def record_splits(journal: Journal, splits: list[Split]) -> None:
    journal.append(SPLIT, [(f"{split.node_id} {split.source_id} {split.alias}", asdict(split)) for split in splits])
