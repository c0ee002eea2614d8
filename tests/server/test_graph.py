"""The explorer's views, and writing to the graph."""

import pytest

from brain_pipeline import UsageError
from brain_pipeline.schema.server import RecordsRefused

ANA = {"id": "person:ana", "type": "Person", "name": "Ana Núñez", "aliases": ["Api"]}
WORKS = {"type": "WORKS_ON", "from": "person:ana", "to": "repo:atlas-api"}


def test_expanding_gives_each_neighbour_once_beside_true_totals(studio):
    first = studio.brain.explore("atlas-api", limit=5)
    assert (first.root.degree, first.total, first.remaining, len(first.edges)) == (13, 13, 8, 5)
    assert (first.node_types["Activity"], first.edge_types) == (12, {"PART_OF": 13})
    second = studio.brain.explore("repo:atlas-api", have=[node.id for node in first.nodes])
    assert (len(second.nodes), second.remaining, len(second.edges)) == (8, 0, 13)
    assert [node.name for node in studio.brain.explore("atlas-api", types="venture").nodes] == ["Atlas"]
    assert "PART_OF" in studio.brain.quotes(first.edges[0].id).items[0].quote
    with pytest.raises(UsageError, match="Allowed"):
        studio.brain.explore(types="Dragon")
    with pytest.raises(UsageError, match="no node or edge"):
        studio.brain.quotes("nothing")


def test_the_opening_view_is_connected_and_an_empty_graph_has_one(studio, space):
    view = studio.brain.explore(limit=6)
    assert (view.nodes[0].name, len(view.nodes), len(view.edges)) == ("atlas-api", 6, 5)
    assert {node.type for node in studio.brain.explore(limit=3).nodes} == {"Repo", "Venture", "Activity"}
    assert {node.type for node in studio.brain.explore("atlas-api", limit=2).nodes} == {"Venture", "Activity"}
    space.build()
    assert (space.brain.explore().total, space.brain.find_nodes("a").total) == (0, 0)


def test_writes_join_the_graph_and_edges_may_follow_their_ends(studio):
    brain = studio.brain
    assert brain.find_nodes("nunez").total == 0
    assert brain.write_graph([ANA]).changed
    assert not brain.write_graph([ANA]).changed
    assert brain.write_graph([WORKS]).edges == 1
    studio.build()
    assert studio.edges("WORKS_ON") == {("person:ana", "repo:atlas-api")}
    assert [node.id for node in brain.find_nodes("NUNEZ").items] == ["person:ana"]
    assert [node.id for node in brain.find_nodes("api").items] == ["person:ana", "repo:atlas-api"]


def test_a_batch_with_a_fault_stores_nothing(studio):
    with pytest.raises(RecordsRefused) as refusal:
        studio.brain.write_graph([ANA, WORKS | {"to": "repo:nowhere"}, {"id": "x"}])
    assert [fault.line for fault in refusal.value.rejected] == [2, 3]
    assert not studio.build().changed


@pytest.mark.slow
def test_a_ref_replaces_and_withdraws_its_batch(studio):
    studio.brain.write_graph([ANA, WORKS], ref="../hr")
    studio.brain.write_graph([ANA | {"name": "Ana Ruiz"}], ref="../hr")
    studio.build()
    assert (studio.nodes()["person:ana"]["name"], studio.edges("WORKS_ON")) == ("Ana Ruiz", set())
    with pytest.raises(RecordsRefused, match="no node person:ana"):
        studio.brain.write_graph([WORKS], ref="../hr")
    studio.brain.write_graph([], ref="../hr")
    studio.build()
    assert "person:ana" not in studio.nodes()
