"""The graph in Neo4j. Every node and relationship carries its brain's id, and every statement is scoped by it."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import polars as pl
import polars.selectors as cs

from brain_pipeline.config.sections.neo4j import Neo4jSection
from brain_pipeline.core.progress import Progress
from brain_pipeline.graph import neo4j_statements
from brain_pipeline.graph.backend import GraphBackend
from brain_pipeline.graph.neo4j_rows import batch_of
from brain_pipeline.graph.neo4j_server import Neo4jServer
from brain_pipeline.graph.walk import ADJACENT
from brain_pipeline.lake.delta import ChangedRows
from brain_pipeline.linking.assemble import EDGE_ID_SEPARATOR
from brain_pipeline.periods.summary import PERIOD_COLUMNS
from brain_pipeline.schema.analytics import GraphStats
from brain_pipeline.schema.tables.graph import EDGES, NODES

BATCH_ROWS = 5000

_CONSTRAINTS = (
    "CREATE CONSTRAINT brain_node_id IF NOT EXISTS FOR (n:BrainNode) REQUIRE (n.brain, n.id) IS UNIQUE",
    "CREATE CONSTRAINT brain_statement_id IF NOT EXISTS FOR (n:BrainStatement) REQUIRE (n.brain, n.id) IS UNIQUE",
    "CREATE CONSTRAINT brain_snapshot_id IF NOT EXISTS FOR (s:BrainSnapshot) REQUIRE s.brain IS UNIQUE",
)
_NODE_LABEL = "BrainNode"
_ASSERTED = {name: f"x.{name}" for name in ("properties", "confidence", "low_confidence", "source_count")}
_NODE = {"canonical_id": "x.id", "node_type": "x.type", "name": "x.name", "aliases": "x.aliases", **_ASSERTED}
_NODE |= {name: f"x.{name}" for name in ("occasion_count", "is_generic")}
_EDGE_KEY = {"from_node": "a.id", "edge_type": "type(x)", "to_node": "b.id"}
_STORED_NAMES = {"canonical_id": "id", "node_type": "type"}
_EACH_ROW = "UNWIND range(0, $count - 1) AS i"
_BY_PLACES = f"{_EACH_ROW} MATCH (a), (b) WHERE elementId(a) = $starts[i] AND elementId(b) = $ends[i]"
_TYPES = {**NODES.schema, **EDGES.schema, **ADJACENT}


class Neo4jGraph(GraphBackend):
    def __init__(self, settings: Neo4jSection, brain_id: str, *, undirected: Collection[str] = ()) -> None:
        self.undirected = frozenset(undirected)
        self._server, self._brain, self._is_prepared = Neo4jServer(settings), brain_id, False
        self._places: dict[str, dict[str, str]] = defaultdict(dict)
        """By label and id, the server's own id for each node that the current load has created."""

    def load(self, nodes: pl.DataFrame, edges: pl.DataFrame, progress: Progress | None = None) -> dict[str, int]:
        """Delete all that the brain has on the server, its statements too, and create these in bulk."""
        self._prepare()
        self.unmark()
        for label in (neo4j_statements.LABEL, _NODE_LABEL):
            delete = f"{_all_nodes(label)} LIMIT $count DETACH DELETE x RETURN count(*) AS rows"
            while self._write(delete, count=BATCH_ROWS)[0]["rows"]:
                pass
        periods = edges.select(name for name in PERIOD_COLUMNS if name in edges.columns).get_columns()
        nodes, edges = NODES.conform(nodes), EDGES.conform(edges).hstack(periods)
        return self.patch(ChangedRows(nodes.clear(), nodes), ChangedRows(edges.clear(), edges), progress or Progress())

    def patch(self, nodes: ChangedRows, edges: ChangedRows, progress: Progress) -> dict[str, int]:
        """The server must hold the rows that are gone, and none of those that have come."""
        self._places.clear()  # The server gives a deleted node's id to another.
        return self._patch(_NODE_LABEL, nodes, edges, progress)

    def patch_statements(self, nodes: ChangedRows, edges: ChangedRows, progress: Progress) -> dict[str, int]:
        """In the same way, and afterwards, since their relationships end at the graph's nodes."""
        sent = self._patch(neo4j_statements.LABEL, nodes, edges, progress)
        return {f"statement_{name}": count for name, count in sent.items()}

    def count_statements(self) -> int:
        return int(self._read(f"{_all_nodes(neo4j_statements.LABEL)} RETURN count(x) AS rows")[0]["rows"])

    def _patch(self, label: str, nodes: ChangedRows, edges: ChangedRows, progress: Progress) -> dict[str, int]:
        """An altered node keeps its place, and so its relationships. An altered edge is deleted and created."""
        were = nodes.gone.select("canonical_id", old_type="node_type")
        changes = (
            ("edges_deleted", edges.gone, self._delete_edges),
            ("nodes_deleted", nodes.gone.join(nodes.come, on="canonical_id", how="anti"), self._delete_nodes),
            ("nodes_written", nodes.come.join(were, on="canonical_id"), self._alter_nodes),
            ("nodes_written", nodes.come.join(were, on="canonical_id", how="anti"), self._create_nodes),
            ("edges_written", edges.come, self._create_edges),
        )
        sent = dict.fromkeys((name for name, *_ in changes), 0)
        if total := sum(rows.height for _, rows, _ in changes):
            progress.start("Loading Neo4j", total)
            self.unmark()
        for name, rows, send in changes:
            sent[name] += rows.height
            for alike in rows.partition_by(cs.ends_with("_type")):  # A statement takes no type as a parameter.
                for batch in alike.iter_slices(BATCH_ROWS):
                    send(label, batch)
                    progress.advance(batch.height)
        return sent

    def mark_shown(self, **values: str) -> None:
        """Record what the server shows, once a load is whole. The next load that changes anything removes it."""
        self._write("MERGE (s:BrainSnapshot {brain: $brain}) SET s += $values", values=values)

    def unmark(self) -> None:
        self._write("MATCH (s:BrainSnapshot {brain: $brain}) DELETE s")

    def shown(self) -> dict[str, str]:
        found = self._read("MATCH (s:BrainSnapshot {brain: $brain}) RETURN properties(s) AS shown")
        return found[0]["shown"] if found else {}

    def dump(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        edges = self._frame(_all_edges(), _EDGE_KEY | _ASSERTED)
        edges = edges.with_columns(edge_id=pl.concat_str(*_EDGE_KEY, separator=EDGE_ID_SEPARATOR))
        return NODES.conform(self._frame(_all_nodes(), _NODE)), EDGES.conform(edges)

    def get_nodes(self, ids: Sequence[str]) -> pl.DataFrame:
        return NODES.conform(self._frame(_by_id(), _NODE, ids=list(ids))) if ids else NODES.frame()

    def adjacent(self, ids: Sequence[str], *, outgoing: bool, edge_types: Collection[str] | None) -> pl.DataFrame:
        edge = f"[r{':' + '|'.join(map(_quoted, sorted(edge_types))) if edge_types else ''} {{brain: $brain}}]"
        match = f"{_by_id()} WITH x MATCH " + (f"(x)-{edge}->(far)" if outgoing else f"(x)<-{edge}-(far:BrainNode)")
        return self._frame(match, {"origin": "x.id", "via": "type(r)", "id": "far.id"}, ids=list(ids))

    def query(self, text: str, parameters: Mapping[str, Any] | None = None) -> list[dict[str, Any]]:
        """Run a user's Cypher, which can only read. `$brain` is this brain's id."""
        return self._server.ask(text, {"brain": self._brain, **(parameters or {})})

    def stats(self) -> GraphStats:
        def counts(match: str, kind: str) -> dict[str, int]:
            rows = self._read(f"{match} RETURN {kind} AS type, count(*) AS rows ORDER BY type")
            return {row["type"]: row["rows"] for row in rows}

        return GraphStats(node_types=counts(_all_nodes(), "x.type"), edge_types=counts(_all_edges(), "type(x)"))

    def close(self) -> None:
        self._server.close()

    def _prepare(self) -> None:
        if not self._is_prepared:
            for constraint in _CONSTRAINTS:
                self._server.declare(constraint)
            self._is_prepared = True

    def _create_nodes(self, label: str, nodes: pl.DataFrame) -> None:
        """The server answers with their places, where their edges then find them without the index."""
        values, stated, parameters = batch_of(nodes.rename(_STORED_NAMES))
        create = f"{_EACH_ROW} CREATE (x:{label}:{_quoted(nodes['node_type'][0])} {values}) {stated}"
        [made] = self._write(f"{create} RETURN collect(elementId(x)) AS places", **parameters)
        self._places[label].update(zip(nodes["canonical_id"].to_list(), made["places"], strict=True))

    def _alter_nodes(self, label: str, nodes: pl.DataFrame) -> None:
        values, stated, parameters = batch_of(nodes.drop("old_type").rename(_STORED_NAMES))
        old, new = (_quoted(nodes[column][0]) for column in ("old_type", "node_type"))
        match = f"{_EACH_ROW} MATCH (x:{label} {{brain: $brain, id: $ids[i]}}) USING INDEX x:{label}(brain, id)"
        ids = nodes["canonical_id"].to_list()
        self._write(f"{match} REMOVE x:{old} SET x = {values}, x:{new} {stated}", ids=ids, **parameters)

    def _create_edges(self, label: str, edges: pl.DataFrame) -> None:
        """MERGE would look through all of a hub's relationships for each."""
        values, stated, parameters = batch_of(edges.drop("edge_id", *_EDGE_KEY, strict=False))
        starts = list(map(self._places[label].get, edges["from_node"].to_list()))
        ends = list(map(self._places[_far_label(label, edges)].get, edges["to_node"].to_list()))
        if None in starts or None in ends:
            match, parameters = _by_ends(label, edges), parameters | _ends(edges)
        else:
            match, parameters = _BY_PLACES, parameters | {"starts": starts, "ends": ends}
        self._write(f"{match} CREATE (a)-[x:{_quoted(edges['edge_type'][0])} {values}]->(b) {stated}", **parameters)

    def _delete_edges(self, label: str, edges: pl.DataFrame) -> None:
        between = f"(a)-[x:{_quoted(edges['edge_type'][0])} {{brain: $brain}}]->(b)"
        self._write(f"{_by_ends(label, edges)} WITH a, b MATCH {between} DELETE x", **_ends(edges))

    def _delete_nodes(self, label: str, nodes: pl.DataFrame) -> None:
        ids = nodes["canonical_id"].to_list()
        self._write(f"{_by_id(label)} DETACH DELETE x", ids=ids)

    def _frame(self, match: str, columns: Mapping[str, str], **parameters: Any) -> pl.DataFrame:
        """The rows come as one list, because the driver is slow to make a record of each."""
        [found] = self._read(f"{match} RETURN collect([{', '.join(columns.values())}]) AS rows", **parameters)
        return _rows_of(found["rows"], columns)

    def _read(self, cypher: str, **parameters: Any) -> list[dict[str, Any]]:
        return self._server.read(cypher, {"brain": self._brain, **parameters})

    def _write(self, cypher: str, **parameters: Any) -> list[dict[str, Any]]:
        return self._server.write(cypher, {"brain": self._brain, **parameters})


def _all_nodes(label: str = _NODE_LABEL) -> str:
    """Binds `x`. The condition on `id` lets the constraint's index find one brain's nodes."""
    return f"MATCH (x:{label} {{brain: $brain}}) WHERE x.id IS NOT NULL WITH x"


def _all_edges(label: str = _NODE_LABEL) -> str:
    return f"MATCH (a:{label} {{brain: $brain}})-[x {{brain: $brain}}]->(b) WHERE a.id IS NOT NULL WITH a, x, b"


def _by_id(label: str = _NODE_LABEL) -> str:
    """The hint keeps a plan that was made for an empty database from scanning it once it has filled."""
    return f"UNWIND $ids AS id MATCH (x:{label} {{brain: $brain, id: id}}) USING INDEX x:{label}(brain, id)"


def _by_ends(label: str, edges: pl.DataFrame) -> str:
    """Binds `a` and `b` for edges of one type."""
    far = _far_label(label, edges)
    return (
        f"{_EACH_ROW} MATCH (a:{label} {{brain: $brain, id: $starts[i]}}), (b:{far} {{brain: $brain, id: $ends[i]}}) "
        f"USING INDEX a:{label}(brain, id) USING INDEX b:{far}(brain, id)"
    )


def _ends(edges: pl.DataFrame) -> dict[str, Any]:
    return {"count": edges.height, "starts": edges["from_node"].to_list(), "ends": edges["to_node"].to_list()}


def _far_label(label: str, edges: pl.DataFrame) -> str:
    return label if edges["edge_type"][0] in neo4j_statements.BETWEEN_STATEMENTS else _NODE_LABEL


def _rows_of(rows: list[list[Any]], columns: Collection[str]) -> pl.DataFrame:
    return pl.DataFrame(rows, schema={name: _TYPES[name] for name in columns}, orient="row")


def _quoted(name: str) -> str:
    """A label or a relationship type, which Cypher cannot take as a parameter."""
    return "`" + name.replace("\\u0060", "`").replace("`", "``") + "`"
