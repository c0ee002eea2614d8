"""Checks a merge or a split against the current graph, and records it in the journal."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from brain_pipeline.core.errors import UsageError
from brain_pipeline.core.hashing import digest
from brain_pipeline.core.names import slug
from brain_pipeline.domains.spec import Domain
from brain_pipeline.journal.store import Journal
from brain_pipeline.lake.tables import Frames
from brain_pipeline.linking.decisions import Decisions, Merge, Split, record_merges, record_splits
from brain_pipeline.linking.ids import once_called
from brain_pipeline.schema.findings import Decision

MAX_SUGGESTIONS = 5


class MergeSplitRecorder:
    def __init__(self, tables: Frames, domain: Domain, journal: Journal) -> None:
        self._tables, self._domain, self._journal = tables, domain, journal
        self._decisions = Decisions.read(journal)

    def merge(self, keep: str, other: str) -> Decision:
        kept, gone = (self.node(self._decisions.survivor(each)) for each in (keep, other))
        kept_id, gone_id = (self._decisions.survivor(node["canonical_id"]) for node in (kept, gone))
        if kept_id == gone_id:
            raise UsageError(f"{keep} and {other} are one node already, {kept_id}.")
        seq = record_merges(self._journal, [Merge(gone_id, kept_id, self.node(kept_id)["node_type"])])
        message = f"Merged {gone_id} into {kept_id}. `brain split {gone_id}` takes it back."
        return Decision(decision="merged", ids=[kept_id, gone_id], message=message, undo_id=seq)

    def unmerge(self, node: str, other: str | None = None) -> Decision | None:
        """Take back the merge of a node, or all merges into it. None if there is none."""
        merges, survivor = self._decisions.merges, self._decisions.survivor
        if other is not None:
            is_one = survivor(node) == survivor(other)
            # Of two nodes in one chain of merges, the one that is further from the survivor leaves.
            undone = [each for each in (other, node) if is_one and each in merges][:1]
            undone = [node] if is_one and node in merges and merges[node].into == other else undone
        elif node in merges:
            undone = [node]
        else:
            node_id = self.node(node)["canonical_id"]
            undone = [merge.node_id for merge in merges.values() if merge.into == node_id]
        if not undone:
            return None
        record_merges(self._journal, [Merge(each, None) for each in undone])
        kept = survivor(undone[0])
        return Decision(decision="unmerged", ids=[kept, *undone], message=f"Parted {', '.join(undone)} from {kept}.")

    def split(self, node: str, sources: Sequence[str], alias: str | None, name: str | None) -> Decision:
        old = self.node(node)
        old_id, name = old["canonical_id"], " ".join((name or alias or old["name"]).split())
        if alias and alias.lower() not in map(str.lower, old["aliases"]):
            raise UsageError(f'{old_id} has no alias "{alias}". It has: {", ".join(old["aliases"]) or "none"}.')
        naming = self._tables["evidence"].filter(subject_id=old_id)["source_id"].unique().sort().to_list()
        source_ids = [_source(path, naming, old_id) for path in sources]
        if not alias and set(source_ids) == set(naming):
            raise UsageError(f"those are all the sources of {old_id}, so nothing would be left. Name fewer.")
        new_id = self._domain.nodes[old["node_type"]].id_format.replace("{slug}", slug(name))
        if new_id == old_id or new_id in self._decisions.merges:
            new_id += f"-{digest(sorted(source_ids), alias)[:6]}"
        # Splits apply before merges, so they must name each node that was merged into this one too.
        parts = [old_id, *(each for each in self._decisions.merges if self._decisions.survivor(each) == old_id)]
        places: list[str | None] = [*source_ids] or [None]
        record_splits(self._journal, [Split(part, new_id, name, each, alias) for part in parts for each in places])
        message = f"Split {new_id} from {old_id}. `brain merge {old_id} {new_id}` takes it back."
        return Decision(decision="split", ids=[new_id, old_id], message=message)

    def node(self, id_or_name: str) -> dict[str, Any]:
        nodes, documents = self._tables["nodes"], self._tables["sources"]["canonical_id"].drop_nulls().implode()
        is_document = pl.col("canonical_id").is_in(documents)
        if not nodes.filter(is_document, canonical_id=id_or_name).is_empty():
            raise UsageError(f"{id_or_name} stands for a source. To join or part documents, edit their files.")
        things, name = nodes.filter(~is_document).sort("canonical_id"), pl.col("name").str.to_lowercase()
        found = things.filter(canonical_id=id_or_name)
        found = found if found.height else things.filter(name == id_or_name.lower())
        if found.is_empty():
            is_alias = pl.col("aliases").list.eval(pl.element().str.to_lowercase()).list.contains(id_or_name.lower())
            found = things.filter(
                is_alias | pl.col("canonical_id").is_in(once_called(things, id_or_name, self._domain))
            )
        if found.height == 1:
            return found.row(0, named=True)
        if found.height:
            raise UsageError(f'"{id_or_name}" is the name of {", ".join(found["canonical_id"])}. Give one of the ids.')
        word = max(slug(id_or_name.rpartition(":")[2]).split("-"), key=len)
        close = things.filter(pl.col("canonical_id").str.contains(word, literal=True))["canonical_id"]
        hint = (
            f"Did you mean {', '.join(close.head(MAX_SUGGESTIONS))}?"
            if len(close)
            else "A page's `id` property has it."
        )
        raise UsageError(f"there is no node {id_or_name}. {hint}")


def _source(path: str, naming: list[str], node_id: str) -> str:
    found = [each for each in naming if each == path] or [each for each in naming if each.partition("/")[2] == path]
    if len(found) != 1:
        listed = ", ".join((found or naming)[: 2 * MAX_SUGGESTIONS])
        raise UsageError(f"{path} is not one source that names {node_id}. Choose from: {listed}.")
    return found[0]
