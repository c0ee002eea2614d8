"""What every `GraphBackend` does. `make test-neo4j` runs the same tests on a server."""

import random
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise, product

import networkx as nx
import pytest

from brain_pipeline import BrainError, UsageError
from brain_pipeline.graph.backend import Edge, Node
from brain_pipeline.graph.duckdb_backend import LOOKUPS_BEFORE_INDEXING, MAX_IDS_IN_A_LIST
from brain_pipeline.graph.walk import Follow, shortest_path
from brain_pipeline.schema.tables.graph import EDGES, NODES

ODD_ID = 'odd:it\'s "q" `t` \\u0060 $brain {x} مرحبا'
ODD = Node(
    ODD_ID,
    "Odd `Type",
    "O'Brien",
    ["a", "b"],
    properties={"id": 7, "map": {"a": None}, "mixed": [1, "a", None], "big": 2**70, "": 1, "none": None, "at": "soon"},
    confidence=0.25,
    low_confidence=True,
    source_count=3,
)


def fill(graph, ids, edges=()):
    nodes = NODES.frame(Node(each, "Thing", each.upper()).row() for each in ids)
    return graph.load(nodes, EDGES.frame(Edge(*edge).row() for edge in edges))


def contents(graph):
    return [sorted(frame.rows()) for frame in graph.dump()]


def near(graph, node_id, **options):
    return {each.id: each.depth for each in graph.neighbors(node_id, **options)}


def test_an_empty_graph_answers(graph):
    assert (graph.get_node("a"), graph.neighbors("a"), graph.stats().nodes, contents(graph)) == (None, [], 0, [[], []])


def test_a_node_comes_back_as_it_went_in(graph):
    graph.upsert_node(ODD)
    assert graph.get_node(ODD_ID) == ODD


def test_an_upsert_replaces_and_keeps_edges(graph):
    fill(graph, "ab", [("a", "OWNS", "b")])
    graph.upsert_node(Node("a", "Thing", "Old", properties={"gone": 1}))
    graph.upsert_node(new := Node("a", "Other", "New"))
    graph.upsert_edge(Edge("a", "OWNS", "b", properties={"share": 0.5}))
    assert graph.get_node("a") == new
    assert graph.stats().model_dump() == {"node_types": {"Other": 1, "Thing": 1}, "edge_types": {"OWNS": 1}}
    assert graph.dump()[1].select("edge_id", "properties").rows() == [("a > OWNS > b", '{"share": 0.5}')]


def test_an_undirected_edge_is_one_edge_from_either_end(graph):
    fill(graph, "ab")
    graph.upsert_edge(Edge("b", "NEAR", "a"))
    graph.upsert_edge(Edge("a", "NEAR", "b"))
    assert graph.stats().edges == 1
    assert near(graph, "b", direction="out") == {"a": 1}


def test_an_edge_needs_both_ends(graph):
    fill(graph, "a")
    with pytest.raises(BrainError, match="ghost"):
        graph.upsert_edge(Edge("a", "OWNS", "ghost"))


def test_a_load_leaves_exactly_its_graph(graph, open_graph, backend):
    fill(graph, "abc", [("a", "OWNS", "b"), ("b", "OWNS", "c"), ("a", "NEAR", "c")])
    fresh, after = open_graph(backend), ("acd", [("c", "OWNS", "a"), ("a", "NEAR", "d")])
    fill(graph, *after)
    fill(fresh, *after)
    assert contents(graph) == contents(fresh)
    fill(graph, "")
    assert (contents(graph), fresh.stats().nodes) == ([[], []], 3)


def test_a_transaction_is_all_or_nothing(graph):
    fill(graph, "a")
    with pytest.raises(ZeroDivisionError), graph.transaction(), ThreadPoolExecutor(1) as other_thread:
        graph.upsert_node(Node("b", "Thing", "B"))
        graph.upsert_edge(Edge("a", "OWNS", "b"))
        assert near(graph, "a") == {"b": 1}
        assert other_thread.submit(graph.get_node, "b").result() is None
        raise ZeroDivisionError
    assert (graph.stats().nodes, graph.stats().edges) == (1, 0)
    with graph.transaction():
        graph.upsert_node(Node("b", "Thing", "B"))
        graph.upsert_edge(Edge("a", "OWNS", "b"))
    assert near(graph, "a") == {"b": 1}


def test_a_query_takes_parameters_and_only_reads(graph, backend):
    reads, writes = {
        "duckdb": ("select name from nodes where canonical_id = $id", "delete from nodes"),
        "neo4j": (
            "MATCH (n:BrainNode {brain: $brain, id: $id}) RETURN n.name AS name",
            "MATCH (n:BrainNode {brain: $brain}) DELETE n",
        ),
    }[backend]
    graph.upsert_node(ODD)
    assert graph.query(reads, {"id": ODD_ID}) == [{"name": "O'Brien"}]
    for wrong in (writes, "nonsense", reads):
        with pytest.raises(UsageError):
            graph.query(wrong)
    with pytest.raises(UsageError), graph.transaction():
        graph.query(writes)
    assert graph.stats().nodes == 1


def test_a_snapshot_restores_here_and_in_duckdb(graph, open_graph, tmp_path):
    fill(graph, "ab", [("a", "OWNS", "b")])
    graph.upsert_node(ODD)
    graph.upsert_edge(Edge("a", "ODD `TYPE", ODD_ID, properties={"n": [1, 2]}))
    before, other = contents(graph), open_graph("duckdb")
    graph.snapshot(tmp_path)
    fill(graph, "z")
    with pytest.raises(BrainError):
        graph.restore(tmp_path / "nowhere")
    assert graph.get_node("z")
    graph.restore(tmp_path)
    other.restore(tmp_path)
    assert contents(graph) == contents(other) == before


def test_many_threads_walk_a_wide_graph_and_writes_still_work(graph):
    spokes = [f"spoke-{number}" for number in range(MAX_IDS_IN_A_LIST + 1)]
    fill(graph, ["hub", *spokes], [(spoke, "OWNS", "hub") for spoke in spokes])
    with ThreadPoolExecutor(4) as threads:
        found = threads.map(lambda spoke: len(near(graph, spoke, hops=3)), spokes[: LOOKUPS_BEFORE_INDEXING // 4])
        assert set(found) == {len(spokes)}
    graph.upsert_node(Node("hub", "Thing", "Renamed"))
    assert [each.name for each in graph.neighbors("spoke-0")] == ["Renamed"]


@pytest.mark.parametrize("seed", range(3))
def test_traversals_agree_with_networkx(graph, seed):
    chance, ids = random.Random(seed), [f"n{number:02}" for number in range(16)]
    edges = {(a, "OWNS", b) for a, b in pairwise([*ids[:4], ids[0]])}
    for _ in range(10 + 8 * seed):
        kind, ends = chance.choice(["OWNS", "LIKES", "NEAR"]), chance.choices(ids, k=2)
        edges.add((min(ends), kind, max(ends)) if kind == "NEAR" else (ends[0], kind, ends[1]))
    fill(graph, ids, edges)

    for direction, types in product(("out", "in", "both"), (None, ["OWNS"], ["LIKES", "NEAR"])):
        oracle = nx.MultiDiGraph()
        oracle.add_nodes_from(ids)
        for start, kind, end in (edge for edge in edges if types is None or edge[1] in types):
            if direction != "in" or kind == "NEAR":
                oracle.add_edge(start, end, f"{start} > {kind} > {end}")
            if direction != "out" or kind == "NEAR":
                oracle.add_edge(end, start, f"{start} > {kind} > {end}")
        for root, hops in zip(chance.sample(ids, 2), (chance.choice([1, 2]), 16), strict=True):
            found = graph.neighbors(root, edge_types=types, hops=hops, direction=direction)
            depths = nx.single_source_shortest_path_length(oracle, root, cutoff=hops)
            assert sorted((each.id, each.depth) for each in found) == sorted(depths.items() - {(root, 0)})
            for each in found:
                assert (each.path[0], each.path[-1], len(each.path)) == (root, each.id, each.depth + 1)
                assert nx.is_path(oracle, each.path) and oracle.has_edge(*each.path[-2:], each.edge_id)
        for end in (max(depths, key=depths.get), chance.choice(ids)):
            path = shortest_path(graph, root, end, Follow(types, direction))
            assert (path and len(path[1])) == depths.get(end)
            if path:
                assert (path[0][0], path[0][-1]) == (root, end)
                assert all(oracle.has_edge(*ends, key) for ends, key in zip(pairwise(path[0]), path[1], strict=True))
