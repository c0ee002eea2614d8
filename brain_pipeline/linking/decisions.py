"""What people decided about identity, as the journal holds it. Every build applies all of it afresh."""

from dataclasses import asdict, dataclass, field
from typing import Self

from brain_pipeline.journal.store import Journal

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

    @classmethod
    def read(cls, journal: Journal, upto: int | None = None) -> Self:
        merges = (Merge(**entry.payload) for entry in journal.latest(MERGE, upto=upto))
        splits = tuple(Split(**entry.payload) for entry in journal.latest(SPLIT, upto=upto))
        return cls({merge.node_id: merge for merge in merges if merge.into}, splits)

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
