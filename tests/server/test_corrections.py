"""Corrections over HTTP: how they are listed, and that each is taken back."""

from tests.server.support import serving

RECORDS = [
    {"id": "person:nora-quill", "type": "Person", "name": "Nora Quill"},
    {"id": "person:ilka-varga", "type": "Person", "name": "Ilka Varga"},
    {"id": "organization:ropeworks", "type": "Organization", "name": "Ropeworks"},
    {"id": "concept:cable-shop", "type": "Concept", "name": "Cable Shop"},
    {"id": "concept:west-pier", "type": "Concept", "name": "West Pier"},
    {"type": "WORKS_FOR", "from": "person:nora-quill", "to": "organization:ropeworks"},
]


def test_corrections_name_their_nodes_before_and_after_a_compile_and_each_is_undone(space):
    space.brain.write_graph(RECORDS)
    space.build()
    before = set(space.nodes()), set(space.table("edges")["edge_id"])
    with serving(space.brain) as api:

        def listed():
            return [each["summary"] for each in reversed(api.get("corrections")["items"])]

        replies = [
            api.post("graph/merge", {"keep": "organization:ropeworks", "other": "concept:cable-shop"}),
            api.post("graph/retype", {"id": "concept:west-pier", "type": "Place"}),
            api.post("graph/wrong", {"id": "person:nora-quill > WORKS_FOR > organization:ropeworks"}),
            api.post("graph/wrong", {"id": "person:ilka-varga"}),
        ]
        summaries = [
            "Merged Cable Shop into Ropeworks",
            "Gave West Pier the type Place",
            "Marked the edge “Nora Quill works for Ropeworks” as wrong",
        ]
        assert listed() == [*summaries, "Marked Ilka Varga as wrong"]
        space.build()
        assert listed() == [*summaries, "Marked ilka varga as wrong"]
        assert before[0] - set(space.nodes()) == {"concept:cable-shop", "concept:west-pier", "person:ilka-varga"}
        assert all(api.post(f"undo/{reply['undo_id']}")["needs_compile"] for reply in replies)
        assert listed() == []
    space.build()
    assert (set(space.nodes()), set(space.table("edges")["edge_id"])) == before
