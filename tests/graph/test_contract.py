"""What every `GraphBackend` does. `make test-neo4j` runs the same tests on a server."""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise, product

import networkx as nx
import pytest

from brain_pipeline import UsageError
from brain_pipeline.graph.duckdb_backend import LOOKUPS_BEFORE_INDEXING, MAX_IDS_IN_A_LIST
from brain_pipeline.graph.walk import EdgeFilter, reach, shortest_path
from brain_pipeline.schema.tables.graph import EDGES, NODES
from brain_pipeline.schema.traversal import Reached

ODD_ID = 'odd:it\'s "q" `t` \\u0060 $brain {x} مرحبا'
ODD_PROPERTIES = {"id": 7, "map": {"a": None}, "mixed": [1, "a", None], "big": 2**70, "": 1, "none": None, "at": "soon"}
ASSERTED = {"properties": "{}", "confidence": 1.0, "low_confidence": False, "source_count": 1}


def node(node_id, **columns):
    own = {"canonical_id": node_id, "node_type": "Thing", "name": node_id.upper(), "aliases": []}
    return own | ASSERTED | {"occasion_count": 1, "is_generic": False} | columns


def edge(start, kind, end, **columns):
    ends = {"edge_id": f"{start} > {kind} > {end}", "from_node": start, "edge_type": kind, "to_node": end}
    return ends | ASSERTED | columns


ODD = node(
    ODD_ID,
    node_type="Odd `Type",
    name="O'Brien",
    aliases=["a", "b"],
    properties=json.dumps(ODD_PROPERTIES, sort_keys=True),
    confidence=0.25,
    low_confidence=True,
    source_count=3,
)


def load(graph, nodes, edges=()):
    graph.load(NODES.frame(nodes), EDGES.frame(edges))


def fill(graph, ids, edges=()):
    load(graph, map(node, ids), (edge(*each) for each in edges))


def contents(graph):
    return [sorted(frame.rows()) for frame in graph.dump()]


def neighbors(graph, node_id, hops=1, edge_types=None, direction="both"):
    return [Reached(**row) for row in reach(graph, node_id, hops, EdgeFilter(edge_types, direction)).to_dicts()]


def test_an_empty_graph_answers(graph):
    assert graph.get_nodes(["a"]).is_empty()
    assert (neighbors(graph, "a"), graph.stats().nodes, contents(graph)) == ([], 0, [[], []])


def test_rows_come_back_as_they_went_in(graph):
    odd_edge = edge("a", "ODD `TYPE", ODD_ID, properties='{"n": [1, 2]}')
    load(graph, [node("a"), ODD], [odd_edge])
    assert (graph.get_nodes([ODD_ID]).to_dicts(), graph.dump()[1].to_dicts()) == ([ODD], [odd_edge])


def test_a_load_replaces_a_changed_node_and_keeps_its_edges(graph):
    load(graph, [node("a", properties='{"gone": 1}'), node("b")], [edge("a", "OWNS", "b")])
    load(graph, [new := node("a", node_type="Other", name="New"), node("b")], [edge("a", "OWNS", "b")])
    assert graph.get_nodes(["a"]).to_dicts() == [new]
    assert graph.stats().model_dump() == {"node_types": {"Other": 1, "Thing": 1}, "edge_types": {"OWNS": 1}}


def test_a_load_leaves_exactly_its_graph(graph, open_graph, backend):
    fill(graph, "abc", [("a", "OWNS", "b"), ("b", "OWNS", "c"), ("a", "NEAR", "c")])
    fresh, after = open_graph(backend), ("acd", [("c", "OWNS", "a"), ("a", "NEAR", "d")])
    fill(graph, *after)
    fill(fresh, *after)
    assert contents(graph) == contents(fresh)
    fill(graph, "")
    assert (contents(graph), fresh.stats().nodes) == ([[], []], 3)


@pytest.mark.neo4j
def test_cypher_takes_parameters_and_only_reads(open_graph):
    reads = "MATCH (n:BrainNode {brain: $brain, id: $id}) RETURN n.name AS name"
    load(graph := open_graph("neo4j"), [ODD])
    assert graph.query(reads, {"id": ODD_ID}) == [{"name": "O'Brien"}]
    for wrong in ("MATCH (n:BrainNode {brain: $brain}) DELETE n", "nonsense", reads):
        with pytest.raises(UsageError):
            graph.query(wrong)
    assert graph.stats().nodes == 1


def test_many_threads_walk_a_wide_graph_and_a_load_still_works(graph):
    spokes = [f"spoke-{number}" for number in range(MAX_IDS_IN_A_LIST + 1)]
    fill(graph, ["hub", *spokes], [(spoke, "OWNS", "hub") for spoke in spokes])
    with ThreadPoolExecutor(4) as threads:
        found = threads.map(lambda spoke: len(neighbors(graph, spoke, hops=3)), spokes[: LOOKUPS_BEFORE_INDEXING // 4])
        assert set(found) == {len(spokes)}
    load(graph, [node("hub", name="Renamed"), node("spoke-0")], [edge("spoke-0", "OWNS", "hub")])
    assert [each.name for each in neighbors(graph, "spoke-0")] == ["Renamed"]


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
            found = neighbors(graph, root, edge_types=types, hops=hops, direction=direction)
            depths = nx.single_source_shortest_path_length(oracle, root, cutoff=hops)
            assert sorted((each.id, each.depth) for each in found) == sorted(depths.items() - {(root, 0)})
            for each in found:
                assert (each.path[0], each.path[-1], len(each.path)) == (root, each.id, each.depth + 1)
                assert nx.is_path(oracle, each.path) and oracle.has_edge(*each.path[-2:], each.edge_id)
        for end in (max(depths, key=depths.get), chance.choice(ids)):
            path = shortest_path(graph, root, end, EdgeFilter(types, direction))
            assert (path and len(path[1])) == depths.get(end)
            if path:
                assert (path[0][0], path[0][-1]) == (root, end)
                assert all(oracle.has_edge(*ends, key) for ends, key in zip(pairwise(path[0]), path[1], strict=True))
