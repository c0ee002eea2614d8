"""The places that may hold a removed source's text and that `gc` may not erase. Each note says how to clear one."""

from collections.abc import Iterator

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.errors import BrainError, describe
from brain_pipeline.core.plurals import counted
from brain_pipeline.lake.receipts import Receipt
from brain_pipeline.lake.retention import RetainedSnapshots
from brain_pipeline.linking.decisions import Decisions
from brain_pipeline.pipeline.inputs import Inputs
from brain_pipeline.pipeline.stages import PROJECTIONS
from brain_pipeline.wiki.scan import present_pages, touched_pages


def remnants(inputs: Inputs, kept: RetainedSnapshots, labels: dict[str, str]) -> list[str]:
    notes: list[str] = []
    brain = inputs.brain
    searches = [_labelled_pasts(inputs, kept, labels), _lagging(inputs), _peoples_copies(brain), _peoples_pages(brain)]
    if kept.is_erasing:
        searches += [_dropped_syncs(brain), _decisions(inputs, kept)]
    for search in searches:
        try:
            notes += search
        except (BrainError, OSError) as error:
            notes.append(f"removed sources may remain where gc could not look: {describe(error)}")
    return notes


def _labelled_pasts(inputs: Inputs, kept: RetainedSnapshots, labels: dict[str, str]) -> Iterator[str]:
    current = RetainedSnapshots(inputs.lake, [inputs.head] if inputs.head else [])
    for snapshot in kept.snapshots:
        names = [label for label, labelled in labels.items() if labelled == snapshot.id]
        if names and (past := RetainedSnapshots(inputs.lake, [snapshot])).text_keys - current.text_keys:
            removed = len(past.source_ids - current.source_ids)
            yield (
                f"snapshot {snapshot.id} is labelled {', '.join(names)}, and holds text that was since changed or "
                f"removed (removed sources: {removed}). `brain snapshot --unlabel '{names[0]}'` lets it go."
            )


def _lagging(inputs: Inputs) -> Iterator[str]:
    """What only a compile can clear."""
    if inputs.head is None:
        return
    for name in (stage.name for stage in PROJECTIONS):
        if Receipt(inputs.brain, name).snapshot_id() != inputs.head.id:
            yield f"{name} does not show the current snapshot, so it may hold older text. Run `brain check --repair`."
    held = dict(inputs.published["sources"].select("source_id", "content_hash").iter_rows())
    live, again = inputs.scan.sources, "Run `brain compile`, and then `brain gc` again."
    for away in inputs.scan.away:
        yield f"{away.path} is away, so its last content is kept. `brain compile --allow-empty` lets it go."
    if gone := held.keys() - live.keys():
        yield f"the current snapshot still holds {len(gone)} of the removed sources, such as {min(gone)}. {again}"
    if edited := [key for key in held.keys() & live.keys() if held[key] and held[key] != live[key].content_hash]:
        yield f"the current snapshot holds earlier text of {len(edited)} of the sources, such as {min(edited)}. {again}"


def _peoples_copies(brain: BrainFolder) -> Iterator[str]:
    copies = [*brain.graph.glob("brain-*.duckdb"), *brain.graph.glob("marts-*.duckdb"), *brain.root.glob("export/*")]
    for path in sorted(copies):
        yield f"{path} is your own copy of the tables. Delete it when you have finished with it."


def _peoples_pages(brain: BrainFolder) -> Iterator[str]:
    for path, _, written in touched_pages(brain, present_pages(brain)):
        if written.has_words:
            yield f"{brain.vault / path} was written or edited by a person. Take out by hand what should not remain."


def _dropped_syncs(brain: BrainFolder) -> Iterator[str]:
    for folder in sorted(set(brain.root.glob("raw/sync/*")) - set(brain.source_folders.values())):
        yield f"{folder} is no longer written by a sync job, or read. Delete it."


def _decisions(inputs: Inputs, kept: RetainedSnapshots) -> Iterator[str]:
    """A node's id is made from its name."""
    decided, nodes = Decisions.read(inputs.journal), kept.column("nodes", "canonical_id")
    named = {*decided.merges, *(split.new_id for split in decided.splits)}
    if count := sum(map(len, (decided.retypes, decided.wrong_nodes, decided.wrong_edges, decided.aliases))):
        yield f"the journal keeps your {counted(count, 'correction')} of nodes and edges, with the names in them."
    if gone := sorted(node_id for node_id in named if decided.survivor(node_id) not in nodes):
        yield (
            f"the journal keeps your merges and splits, and so the ids of {len(gone)} nodes that no source names any "
            f"more, such as {gone[0]}. They apply again if a source does."
        )
