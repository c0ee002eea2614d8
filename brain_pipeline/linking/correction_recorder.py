"""Checks a correction against the current graph, and records it in the journal."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import polars as pl

from brain_pipeline.core.errors import UsageError
from brain_pipeline.core.names import slug
from brain_pipeline.domains.spec import Domain
from brain_pipeline.journal.store import Journal
from brain_pipeline.lake.tables import Frames
from brain_pipeline.linking.assemble import EDGE_ID_SEPARATOR
from brain_pipeline.linking.decisions import Alias, Decisions, Retype, WrongEdge, WrongNode, record_correction
from brain_pipeline.linking.ids import id_of, key_of, keys_of
from brain_pipeline.linking.merge_split import MergeSplitRecorder
from brain_pipeline.schema.findings import Decision

MAX_LISTED = 10


class CorrectionRecorder:
    def __init__(self, tables: Frames, domain: Domain, journal: Journal) -> None:
        self._tables, self._domain, self._journal = tables, domain, journal
        self._decisions = Decisions.read(journal)
        self._node = MergeSplitRecorder(tables, domain, journal).node

    def retype(self, node: str, node_type: str) -> Decision:
        found = self._node(node)
        types = {spec.name.lower(): spec.name for spec in self._domain.node_types if spec.id_format.count("{") == 1}
        if not (chosen := types.get(node_type.lower())):
            raise UsageError(f"there is no type {node_type} to give a node. Choose from: {', '.join(types.values())}.")
        node_id, earlier = found["canonical_id"], self._retype_of(found)
        if chosen == (earlier.node_type if earlier else found["node_type"]):
            raise UsageError(f"{node_id} has the type {chosen} already.")
        retype = replace(earlier, node_type=chosen) if earlier else Retype(node_id, chosen, self._namesakes(found))
        seq = record_correction(self._journal, retype)
        new_id = id_of(self._domain, chosen, key_of(node_id))
        joins = ", and is one with the node of that id" * (new_id in retype.namesakes)
        message = f"{node_id} becomes {new_id}{joins}. `brain retype {new_id} --undo` takes it back."
        return Decision(decision="retyped", ids=[new_id, node_id], message=message, undo_id=seq)

    def undo_retype(self, node: str) -> Decision:
        found = self._node(node)
        if not (earlier := self._retype_of(found)):
            retyped = (each.node_id for each in self._decisions.retypes)
            raise UsageError(f"{found['canonical_id']} was not retyped. These were: {_listed(retyped)}.")
        record_correction(self._journal, earlier, undo=True)
        return _restored(earlier.node_id, f"The sources decide the type of {earlier.node_id} again.")

    def wrong_node(self, node: str) -> Decision:
        found = self._node(node)
        node_id = found["canonical_id"]
        seq = record_correction(self._journal, WrongNode(node_id, sorted(_keys(found)), self._namesakes(found)))
        message = f"Marked {node_id} as wrong, and its edges with it. `brain wrong {node_id} --undo` takes it back."
        return Decision(decision="wrong", ids=[node_id], message=message, undo_id=seq)

    def undo_wrong_node(self, node: str) -> Decision:
        marked = self._decisions.wrong_nodes
        found = [each for each in marked if each.node_id == node] or [e for e in marked if _key(node) in e.keys]
        if len(found) != 1:
            listed = _listed(each.node_id for each in found or marked)
            raise UsageError(f"{node} is not one node that was marked as wrong. Choose from: {listed}.")
        record_correction(self._journal, found[0], undo=True)
        return _restored(found[0].node_id, f"Restored {found[0].node_id}.")

    def wrong_edge(self, start: str, edge_type: str, end: str) -> Decision:
        ends, edges = [self._end(start), self._end(end)], self._tables["edges"]
        between = edges.filter(pl.col("from_node").is_in(ends), pl.col("to_node").is_in(ends))
        typed = between.filter(edge_type=edge_type.upper())
        is_directed = (spec := self._domain.edges.get(edge_type.upper())) is None or spec.directed
        found = typed.filter(from_node=ends[0]) if is_directed else typed
        if found.is_empty():
            listed = _listed(between["edge_id"])
            raise UsageError(f"there is no edge {edge_type} from {ends[0]} to {ends[1]}. Between them: {listed}.")
        edge_id, *parts = found.select("edge_id", "from_node", "edge_type", "to_node").row(0)
        seq = record_correction(self._journal, WrongEdge(*parts))
        message = f"Marked {edge_id} as wrong. The same command with --undo takes it back."
        return Decision(decision="wrong", ids=[edge_id], message=message, undo_id=seq)

    def undo_wrong_edge(self, start: str, edge_type: str, end: str) -> Decision:
        marked = {
            EDGE_ID_SEPARATOR.join((edge.from_node, edge.edge_type, edge.to_node)): edge
            for edge in self._decisions.wrong_edges
        }
        starts, ends = self._keys_of_end(start), self._keys_of_end(end)
        for edge_id, edge in marked.items():
            one, other = key_of(edge.from_node), key_of(edge.to_node)
            is_between = (one in starts and other in ends) or (one in ends and other in starts)
            if is_between and edge.edge_type == edge_type.upper():
                record_correction(self._journal, edge, undo=True)
                return _restored(edge_id, f"Restored {edge_id}.")
        raise UsageError(f"that edge was not marked as wrong. These were: {_listed(marked)}.")

    def alias(self, node: str, alias: str) -> Decision:
        found, alias = self._node(node), " ".join(alias.split())
        if not any(map(str.isalnum, alias)) or not alias.isprintable():
            raise UsageError("an alias needs a letter or a digit. Give the name as the sources write it.")
        node_id = found["canonical_id"]
        if slug(alias) == key_of(node_id):
            raise UsageError(f'"{alias}" is the name of {node_id} already.')
        record_correction(self._journal, Alias(node_id, alias, found["node_type"]))
        message = f'"{alias}" means {node_id}. The same command with --undo takes it back.'
        return Decision(decision="aliased", ids=[node_id], message=message)

    def undo_alias(self, node: str, alias: str) -> Decision:
        added = self._decisions.aliases
        if not (earlier := next((each for each in added if slug(each.alias) == slug(alias)), None)):
            raise UsageError(
                f'nobody added the alias "{alias}". These were added: {_listed(each.alias for each in added)}. '
                f"`brain split {node} --alias NAME` parts one that the sources gave."
            )
        record_correction(self._journal, earlier, undo=True)
        return _restored(earlier.node_id, f'"{earlier.alias}" no longer means {earlier.node_id}.')

    def _retype_of(self, node: dict[str, Any]) -> Retype | None:
        """The one that made this node, or that the next compile applies to it."""
        node_id = node["canonical_id"]
        for each in self._decisions.retypes:
            is_made = each.node_type == node["node_type"] and key_of(each.node_id) in _keys(node)
            if each.node_id == node_id or is_made:
                return each
        return None

    def _namesakes(self, node: dict[str, Any]) -> list[str]:
        ids = self._tables["nodes"]["canonical_id"]
        alike = ids.filter(ids.str.replace(r"^[^:]*:", "").is_in(list(_keys(node))))
        return sorted(set(alike) - {node["canonical_id"]})

    def _end(self, given: str) -> str:
        """An edge may end at a source, which is given by its id or its path."""
        sources = self._tables["sources"].drop_nulls("canonical_id")
        found = sources.filter(pl.any_horizontal(pl.col("canonical_id", "source_id", "path") == given))
        return str(found["canonical_id"].item() if found.height == 1 else self._node(given)["canonical_id"])

    def _keys_of_end(self, given: str) -> set[str]:
        """The node may be gone by now, and the mark must still be removable."""
        if any(given in (edge.from_node, edge.to_node) for edge in self._decisions.wrong_edges):
            return {key_of(given)}
        return _keys(self._tables["nodes"].filter(canonical_id=self._end(given)).row(0, named=True))


def _keys(node: dict[str, Any]) -> set[str]:
    return keys_of(node["canonical_id"], [node["name"], *node["aliases"]])


def _key(id_or_name: str) -> str:
    return slug(key_of(id_or_name) or id_or_name)


def _listed(ids: Iterable[str]) -> str:
    return ", ".join(sorted(ids)[:MAX_LISTED]) or "none"


def _restored(subject_id: str, message: str) -> Decision:
    return Decision(decision="restored", ids=[subject_id], message=message)
