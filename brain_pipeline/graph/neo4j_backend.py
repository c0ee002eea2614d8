"""The graph in Neo4j. Every node and relationship carries its brain's id, and every statement is scoped by it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from brain_pipeline.config.sections.neo4j import Neo4jSection
from brain_pipeline.core.progress import Progress
from brain_pipeline.graph import neo4j_statements
from brain_pipeline.graph.backend import GraphBackend
from brain_pipeline.graph.neo4j_rows import BUCKETS, differing_buckets, selections, stored_values, with_digests
from brain_pipeline.graph.neo4j_server import Neo4jServer
from brain_pipeline.graph.walk import ADJACENT
from brain_pipeline.linking.assemble import EDGE_ID_SEPARATOR
from brain_pipeline.periods.summary import PERIOD_COLUMNS
from brain_pipeline.schema.analytics import GraphStats
from brain_pipeline.schema.tables.graph import EDGES, NODES

BATCH_ROWS = 5000
LISTED_ROWS = 100_000
"""How many keys one reply lists. The server builds a reply in memory, and scans the brain for each."""

_CONSTRAINTS = (
    "CREATE CONSTRAINT brain_node_id IF NOT EXISTS FOR (n:BrainNode) REQUIRE (n.brain, n.id) IS UNIQUE",
    "CREATE CONSTRAINT brain_statement_id IF NOT EXISTS FOR (n:BrainStatement) REQUIRE (n.brain, n.id) IS UNIQUE",
    "CREATE CONSTRAINT brain_snapshot_id IF NOT EXISTS FOR (s:BrainSnapshot) REQUIRE s.brain IS UNIQUE",
)
_NODE_LABEL = "BrainNode"
_ASSERTED = {name: f"x.{name}" for name in ("properties", "confidence", "low_confidence", "source_count")}
_NODE = {"canonical_id": "x.id", "node_type": "x.type", "name": "x.name", "aliases": "x.aliases", **_ASSERTED}
_NODE |= {name: f"x.{name}" for name in ("occasion_count", "is_generic")}
_NODE_KEY = {"canonical_id": "x.id"}
_EDGE_KEY = {"from_node": "a.id", "edge_type": "type(x)", "to_node": "b.id"}
_TYPES = {
    **NODES.schema,
    **EDGES.schema,
    **ADJACENT,
    **dict.fromkeys(("digest", "bucket", "rows", "total"), pl.Int64()),
}


class Neo4jGraph(GraphBackend):
    def __init__(self, settings: Neo4jSection, brain_id: str, *, undirected: Collection[str] = ()) -> None:
        self.undirected = frozenset(undirected)
        self._server, self._brain, self._is_prepared = Neo4jServer(settings), brain_id, False

    def load(self, nodes: pl.DataFrame, edges: pl.DataFrame, progress: Progress | None = None) -> dict[str, int]:
        """Send the difference from what the server holds, so it does not matter how an earlier load ended."""
        periods = edges.select(name for name in PERIOD_COLUMNS if name in edges.columns).get_columns()
        return self._load(_NODE_LABEL, NODES.conform(nodes), EDGES.conform(edges).hstack(periods), progress)

    def load_statements(self, nodes: pl.DataFrame, edges: pl.DataFrame, progress: Progress) -> dict[str, int]:
        """In the same way, and after `load`, since their relationships end at its nodes."""
        sent = self._load(neo4j_statements.LABEL, nodes, edges, progress)
        return {f"statement_{name}": count for name, count in sent.items()}

    def count_statements(self) -> int:
        return int(self._read(f"{_all_nodes(neo4j_statements.LABEL)} RETURN count(x) AS rows")[0]["rows"])

    def _load(self, label: str, nodes: pl.DataFrame, edges: pl.DataFrame, progress: Progress | None) -> dict[str, int]:
        """Hold exactly these nodes under the label, and these relationships from them."""
        progress = progress or Progress()
        progress.start("Comparing with Neo4j")
        self._prepare()
        new_nodes, gone_nodes = self._difference(nodes, _all_nodes(label), _NODE_KEY)
        new_edges, gone_edges = self._difference(edges, _all_edges(label), _EDGE_KEY)
        changes = {
            "nodes_written": (new_nodes, self._write_nodes),
            "edges_deleted": (gone_edges, self._delete_edges),
            "edges_written": (new_edges, self._write_edges),
            "nodes_deleted": (gone_nodes, self._delete_nodes),
        }
        if total := sum(rows.height for rows, _ in changes.values()):
            progress.start("Loading Neo4j", total)
            self._write("MATCH (s:BrainSnapshot {brain: $brain}) DELETE s")
        for rows, send in changes.values():
            for batch in rows.iter_slices(BATCH_ROWS):
                send(label, batch)
                progress.advance(batch.height)
        return {name: rows.height for name, (rows, _) in changes.items()}

    def mark_shown(self, **values: str) -> None:
        """Record what the server shows, once a load is whole. The next load that changes anything removes it."""
        self._write("MERGE (s:BrainSnapshot {brain: $brain}) SET s += $values", values=values)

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

    def _difference(self, rows: pl.DataFrame, match: str, key: dict[str, str]) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The rows to write, and the keys to delete."""
        rows, digest = with_digests(rows), "coalesce(x.digest, 0)"
        summed = f"{match} WITH {digest} % {BUCKETS} AS bucket, count(*) AS rows, sum({digest}) AS total"
        held = self._frame(summed, {name: name for name in ("bucket", "rows", "total")})
        if not (buckets := differing_buckets(rows, held)):
            return rows.clear(), rows.clear()
        listing, columns = f"{match} WHERE $differs[{digest} % {BUCKETS}]", key | {"digest": digest}
        parts = selections(held.filter(pl.col("bucket").is_in(buckets)), LISTED_ROWS)
        stored = pl.concat([_rows_of([], columns), *(self._frame(listing, columns, differs=part) for part in parts)])
        near = rows.filter((pl.col("digest") % BUCKETS).is_in(buckets))
        new = near.join(stored, on=[*key, "digest"], how="anti")
        # In order of type, so that a batch takes few statements.
        return new.sort(pl.col("^(node|edge)_type$"), *key), stored.join(rows, on=list(key), how="anti")

    def _write_nodes(self, label: str, nodes: pl.DataFrame) -> None:
        for kind, group in _by_type(nodes.rename({"canonical_id": "id", "node_type": "type"}), "type"):
            rows = list(stored_values(group, self._brain))
            # A node whose type changed loses its old label first, so that it never has two.
            for old in self._read(
                f"{_by_id(label)} WHERE x.type <> $type RETURN x.type AS type, collect(id) AS ids",
                ids=group["id"].to_list(),
                type=group["type"][0],
            ):
                self._write(f"{_by_id(label)} REMOVE x:{_quoted(old['type'])}, x.digest", ids=old["ids"])
            self._write(
                f"UNWIND $rows AS row MERGE (x:{label} {{brain: $brain, id: row.id}}) SET x = row, x:{kind}",
                rows=rows,
            )

    def _write_edges(self, label: str, edges: pl.DataFrame) -> None:
        for kind, group in _by_type(edges, "edge_type"):
            values = stored_values(group.drop("edge_id", *_EDGE_KEY, strict=False), self._brain)
            self._write(
                f"{_by_ends(label, group)} MERGE (a)-[x:{kind} {{brain: $brain}}]->(b) SET x = row[2]",
                rows=list(zip(group["from_node"], group["to_node"], values, strict=True)),
            )

    def _delete_edges(self, label: str, edges: pl.DataFrame) -> None:
        for kind, group in _by_type(edges, "edge_type"):
            self._write(
                f"{_by_ends(label, group)} WITH a, b MATCH (a)-[x:{kind} {{brain: $brain}}]->(b) DELETE x",
                rows=group.select("from_node", "to_node").rows(),
            )

    def _delete_nodes(self, label: str, nodes: pl.DataFrame) -> None:
        ids = nodes["canonical_id"].to_list()
        self._write(f"{_by_id(label)} DETACH DELETE x", ids=ids)

    def _frame(self, match: str, columns: Mapping[str, str], **parameters: Any) -> pl.DataFrame:
        """The rows come as one list, because the driver is slow to make a record of each."""
        [found] = self._read(f"{match} RETURN collect([{', '.join(columns.values())}]) AS rows", **parameters)
        return _rows_of(found["rows"], columns)

    def _read(self, cypher: str, **parameters: Any) -> list[dict[str, Any]]:
        return self._server.read(cypher, {"brain": self._brain, **parameters})

    def _write(self, cypher: str, **parameters: Any) -> None:
        self._server.write(cypher, {"brain": self._brain, **parameters})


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
    far = label if edges["edge_type"][0] in neo4j_statements.BETWEEN_STATEMENTS else _NODE_LABEL
    return (
        f"UNWIND $rows AS row MATCH (a:{label} {{brain: $brain, id: row[0]}}), (b:{far} {{brain: $brain, id: row[1]}}) "
        f"USING INDEX a:{label}(brain, id) USING INDEX b:{far}(brain, id)"
    )


def _rows_of(rows: list[list[Any]], columns: Collection[str]) -> pl.DataFrame:
    return pl.DataFrame(rows, schema={name: _TYPES[name] for name in columns}, orient="row")


def _quoted(name: str) -> str:
    """A label or a relationship type, which Cypher cannot take as a parameter."""
    return "`" + name.replace("\\u0060", "`").replace("`", "``") + "`"


def _by_type(rows: pl.DataFrame, column: str) -> Iterator[tuple[str, pl.DataFrame]]:
    return ((_quoted(group[column][0]), group) for group in rows.partition_by(column))
