"""Neo4j as a projection of the snapshot."""

from datetime import UTC, datetime

import duckdb
import pytest

from brain_pipeline import BrainError, UsageError
from brain_pipeline.core.progress import Progress
from brain_pipeline.graph import neo4j_backend
from brain_pipeline.graph.neo4j_statements import statement_graph
from brain_pipeline.graph.projection import load_neo4j, verify
from tests.analytics.meetings import FIRST_MEETING, SECOND_MEETING
from tests.graph.server import free_port
from tests.graph.studio import LOAD, node, records_file, studio_file

on_a_server = pytest.mark.neo4j


def load(space, progress=None):
    return load_neo4j(space.inputs.snapshot, progress or Progress())


def sent(space):
    return {name: count for name, count in load(space).items() if count}


def assert_shown(space):
    """Asks with plain Cypher, and not through the backend's own bookkeeping."""
    nodes = space.brain.cypher("MATCH (n:BrainNode {brain: $brain}) RETURN n.id AS id, n.name AS name, labels(n) AS l")
    assert sorted((row["id"], row["name"], *set(row["l"]) - {"BrainNode"}) for row in nodes) == sorted(
        space.table("nodes").select("canonical_id", "name", "node_type").rows()
    )
    edges = space.brain.cypher(
        "MATCH (a:BrainNode {brain: $brain})-[r]->(b) RETURN a.id + ' > ' + type(r) + ' > ' + b.id AS id"
    )
    assert sorted(row["id"] for row in edges) == sorted(space.table("edges")["edge_id"])


@on_a_server
def test_labels_types_and_properties_are_real(make_space):
    space = make_space("neo4j")
    stated = {"stars": 4, "langs": ["py", "go"], "name": "other", "ci": {"on": True}}
    records = node("Venture", "Atlas") + node("Repo", "api", "venture:atlas", at="2026-03-02T09:00Z", properties=stated)
    records[-1]["properties"] = {"share": 0.5}
    space.build(records_file(records), projections=LOAD)
    [row] = space.brain.cypher(
        "MATCH (r:Repo {brain: $brain})-[p:PART_OF]->(:Venture {name: $name}) WHERE r.at > datetime('2026-01-01') "
        "RETURN r.name, r.stars, r.langs, r.stated_name, r.ci, r.at, p.share",
        {"name": "Atlas"},
    )
    at = datetime(2026, 3, 2, 9, tzinfo=UTC)
    assert list(row.values()) == ["api", 4, ["py", "go"], "other", '{"on": true}', at, 0.5]


@on_a_server
def test_a_relationship_carries_its_periods_and_follows_their_change(make_space):
    space = make_space("neo4j", domain="general")
    space.build({"2021-05-01.md": "Tom Weller was elected chair of the Harbour Committee."}, projections=LOAD)
    space.build({"2025-07-23.md": "Nora Quill takes over as chair of the Harbour Committee."}, projections=LOAD)
    rows = space.brain.cypher(
        "MATCH (p:Person {brain: $brain})-[r:WORKS_FOR]->() WHERE r.valid_from <= date('2023-01-01') "
        "RETURN p.name, r.roles, toString(r.valid_until), r.has_ended"
    )
    assert [list(row.values()) for row in rows] == [["Tom Weller", ["chair"], "2025-07-23", True]]
    items = space.brain.neighbors("Harbour Committee", edge_types="WORKS_FOR", as_of="2023-01-01").items
    assert [item.name for item in items] == ["Tom Weller"]


@on_a_server
def test_only_the_difference_is_sent(make_space):
    space = make_space("neo4j")
    more = node("Repo", "old", "venture:atlas") + node("Code", "lib", "repo:atlas-api")
    space.build(studio_file() | records_file(more, name="more"), projections=LOAD)
    assert not any(load(space).values())
    retyped = node("Code", "lib", "repo:atlas-api", type="Repo")
    space.build(records_file(retyped, node("Feed", "new", "venture:atlas"), name="more"))
    assert sent(space) == {"nodes_written": 2, "nodes_deleted": 1, "edges_written": 1, "edges_deleted": 1}
    assert_shown(space)


@on_a_server
def test_statements_are_nodes_and_follow_their_change(make_space, server):
    space = make_space("neo4j", domain="general")
    space.build(FIRST_MEETING, projections=LOAD)
    space.build(SECOND_MEETING)
    assert sent(space)["statement_nodes_written"] == space.table("statements").height
    assert not sent(space)
    assert_shown(space)

    def ask(cypher):
        return [list(row.values()) for row in space.brain.cypher(cypher)]

    closed = "MATCH (d:BrainDecision {brain: $brain})-[:CLOSED_BY]->(later) RETURN d.status, later.stated_on.day"
    owned = "MATCH (t:BrainTask {brain: $brain})-[:ASSIGNED_TO]->(p:Person) RETURN DISTINCT p.name, t.status"
    assert (ask(closed), ask(owned)) == ([["superseded", 9]], [["Nora Quill", "done"]])
    assert all(item.type for item in space.brain.neighbors("Nora Quill").items)

    server.run("MATCH (t:BrainTask {brain: $brain}) DETACH DELETE t", brain=space.brain.get_config("brain.id"))
    assert not space.brain.status().projections["graph_load"]
    (space.notes / next(iter(SECOND_MEETING))).unlink()
    space.build(projections=LOAD)
    assert (ask(closed), ask(owned)) == ([], [["Nora Quill", "open"]])
    assert ask("MATCH (s:BrainStatement {brain: $brain}) RETURN count(s)") == [[2]]


def test_a_statement_has_a_relationship_for_each_thing_that_it_names(make_space):
    space = make_space("duckdb", domain="general")
    space.build(FIRST_MEETING | SECOND_MEETING)
    nodes, edges = statement_graph(space.inputs.snapshot.tables)
    assert sorted(nodes["node_type"]) == ["BrainDecision"] * 2 + ["BrainTask"] * 2
    counts = dict(edges["edge_type"].value_counts().rows())
    assert [counts[kind] for kind in ("STATED_IN", "ASSIGNED_TO", "REPEATS", "CLOSED_BY")] == [4, 2, 1, 2]


@on_a_server
def test_a_rollback_reaches_the_server_and_leaves_another_brain_alone(make_space):
    space, other = make_space("neo4j"), make_space("neo4j", "other")
    first = space.build(records_file(node("Venture", "Atlas")), projections=LOAD)
    for each in (space, other):
        each.build(studio_file(), projections=LOAD)
    space.brain.rollback(first.snapshot)
    assert space.brain.graph_stats().nodes == 2
    assert_shown(space)
    assert_shown(other)


@on_a_server
@pytest.mark.parametrize("batches", range(1, 8, 2))
def test_an_interrupted_load_is_made_good_by_the_next(make_space, monkeypatch, batches):
    class Interrupting(Progress):
        left = batches

        def advance(self, units=1):
            self.left -= 1
            if not self.left:
                raise KeyboardInterrupt

    monkeypatch.setattr(neo4j_backend, "BATCH_ROWS", 8)
    space = make_space("neo4j")
    space.build(records_file(node("Venture", "Atlas"), node("Repo", "old", "venture:atlas")), projections=LOAD)
    space.build(studio_file())
    with pytest.raises(KeyboardInterrupt):
        load(space, Interrupting())
    meanwhile = space.brain.spine("Atlas", roles="repo")
    assert meanwhile.groups[0].total == 2 and "does not show snapshot" in meanwhile.warnings[0]
    assert load(space)["nodes_written"] == space.table("nodes").height
    assert_shown(space)


@on_a_server
def test_a_compile_mends_a_server_that_lost_something(make_space, server):
    space = make_space("neo4j")
    space.build_all(studio_file())
    server.run("MATCH (:Person {brain: $brain})-[r]->() DELETE r", brain=space.brain.get_config("brain.id"))
    assert not space.brain.status().projections["graph_load"]
    assert verify(space.inputs.snapshot)
    assert not space.brain.compile().work_left
    assert space.brain.status().projections["graph_load"] and not verify(space.inputs.snapshot)
    assert_shown(space)


@on_a_server
def test_an_edge_that_the_server_has_twice_is_mended(make_space, server):
    space = make_space("neo4j")
    space.build(studio_file(), projections=LOAD)
    double = (
        "MATCH (a)-[r:PART_OF {brain: $brain}]->(b) WITH * LIMIT 1 CREATE (a)-[s:PART_OF]->(b) SET s = properties(r)"
    )
    server.run(double, brain=space.brain.get_config("brain.id"))
    assert sent(space)["edges_written"] == space.table("edges").height
    assert_shown(space)


@on_a_server
def test_a_node_that_someone_retyped_is_reported_and_then_mended(make_space, server):
    space = make_space("neo4j")
    space.build(studio_file(), projections=LOAD)
    server.run("MATCH (n:Person {brain: $brain}) SET n.type = 'Repo'", brain=space.brain.get_config("brain.id"))
    with pytest.raises(BrainError, match="Something else writes there"):
        load(space)
    assert sent(space) and not verify(space.inputs.snapshot)


@on_a_server
def test_patches_leave_what_a_whole_load_would(make_space, server):
    space = make_space("neo4j", domain="general")

    def held():
        nodes = "MATCH (n:BrainNode|BrainStatement {brain: $brain}) RETURN properties(n) AS own, labels(n) AS kinds"
        edges = "MATCH (a)-[r {brain: $brain}]->(b) RETURN properties(r) AS own, [a.id, type(r), b.id] AS kinds"
        rows = [*space.brain.cypher(nodes), *space.brain.cypher(edges)]
        return sorted(repr((sorted(row["own"].items()), sorted(row["kinds"]))) for row in rows)

    chair = {"2021-05-01.md": "Tom Weller was elected chair of the Harbour Committee."}
    space.build(FIRST_MEETING | chair, projections=LOAD)
    space.build(SECOND_MEETING)  # The server misses a snapshot.
    space.build({"2025-07-23.md": "Nora Quill takes over as chair of the Harbour Committee."}, projections=LOAD)
    (space.notes / next(iter(FIRST_MEETING))).unlink()
    space.build()
    assert sent(space)["nodes_written"] < space.table("nodes").height
    patched = held()
    server.run("MATCH (s:BrainSnapshot {brain: $brain}) REMOVE s.layout", brain=space.brain.get_config("brain.id"))
    assert sent(space)["nodes_written"] == space.table("nodes").height
    assert held() == patched


@on_a_server
def test_a_refused_password_loses_nothing(make_space, server, monkeypatch):
    space = make_space("neo4j")
    space.write(studio_file())
    monkeypatch.setenv("NEO4J_PASSWORD", "not-the-password")
    failure = space.run("compile", expect=3)["failed_projections"]["graph_load"]
    assert "refused the password" in failure and "NEO4J_PASSWORD" in failure and "not-the-password" not in failure
    monkeypatch.setenv("NEO4J_PASSWORD", server.password)
    server.wait_until_ready()
    assert not space.run("compile")["changed"]
    assert_shown(space)


@on_a_server
def test_migrating_there_and_back_changes_no_answer(make_space):
    space = make_space("neo4j")
    space.brain.set_config("brain.graph_backend", "duckdb")
    built = space.build(studio_file())

    def answers():
        brain = space.brain
        spine = brain.spine("Atlas", depth=4, hubs="*", per_group=200)
        return spine, brain.neighbors("Ana", hops=3), brain.shortest_path("North", "Ana"), brain.graph_stats()

    before = answers()
    for backend in ("neo4j", "duckdb"):
        report = space.run("migrate", "--to", backend)
        assert (report["backend"], report["nodes"], report["edges"]) == (backend, built.nodes, built.edges)
        assert space.brain.get_config("brain.graph_backend") == backend
        assert answers() == before


@pytest.mark.slow
def test_a_server_that_is_down_is_named_and_the_duckdb_file_is_still_written(make_space):
    space, uri = make_space("duckdb"), f"bolt://127.0.0.1:{free_port()}"
    built = space.build(studio_file())
    with pytest.raises(UsageError, match=r"neo4j\.uri"):
        space.brain.migrate("neo4j")
    space.brain.set_config("neo4j.uri", uri)
    with pytest.raises(BrainError, match=f"cannot reach Neo4j at {uri}"):
        space.brain.migrate("neo4j")
    assert space.brain.get_config("brain.graph_backend") == "duckdb"

    space.brain.set_config("brain.graph_backend", "neo4j")
    with pytest.raises(BrainError, match="cannot reach"):
        space.build(records_file(node("Venture", "Cirrus"), name="more"), projections=LOAD)
    with duckdb.connect(space.folder.graph / "brain.duckdb", read_only=True) as database:
        assert database.sql("select count(*) from nodes").fetchall() == [(built.nodes + 2,)]
    with pytest.raises(BrainError, match="migrate --to duckdb"):
        space.brain.spine("Atlas")
    assert space.brain.migrate("duckdb").nodes == built.nodes + 2
    assert space.brain.spine("Cirrus").root.id == "venture:cirrus"
