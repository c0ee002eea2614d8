"""What `make_brain.py` put into a released brain, and the assertions that it is all still there."""

from pathlib import Path

from tests.released.make_brain import EVENT, NOTES, OWN_PAGE

PAID_FOR = {
    ("person:odile-varga", "organization:harrow-mill"),
    ("person:tomas-reinholt", "organization:fenwick-mill"),
    ("person:petra-lindqvist", "organization:sedge-mill"),
}
WORDS_ON_PAGES = {
    "People/Odile Varga.md": "She keeps a tame jackdaw.",
    "Sources/Harrow history.md": "The roof needs new shingles.",
    "People/Tomas Reinholt.md": "# Tomas the tall",
    "Weir.md": OWN_PAGE,
}


def paid_edges(brain):
    query = "from edges join evidence on subject_id = edge_id where edge_type = 'FOUNDED' and model_id like '%scripted'"
    return {(row["from_node"], row["to_node"]) for row in brain.sql(query)}


def assert_whole(brain):
    assert paid_edges(brain) == PAID_FOR
    assert {row["path"] for row in brain.sql("from sources where origin = 'file' and status = 'ok'")} >= set(NOTES)
    for path, words in WORDS_ON_PAGES.items():
        assert words in Path(brain.status().wiki, path).read_text(encoding="utf-8")
    # From a file, a thing's page, a document's page, a person's own page, a compiled memory and a later one.
    for word in ("larch", "jackdaw", "shingles", "lamprey", "Thursdays", "barometer"):
        assert word in brain.query(word, answer=False).citations[0].text

    people = {row["name"]: row["aliases"] for row in brain.sql("from nodes where node_type = 'Person'")}
    assert "Odie Millwright" in people["Odile Varga"]
    assert "Odie Millwright" not in people
    assert {"Jonas Albrecht", "Jonas the ferryman"} <= people.keys()
    findings = " ".join(found.message for found in brain.lint().findings)
    assert "Missing map" in findings
    assert "Lost ledger" not in findings
    assert EVENT["text"] in [event.text for event in brain.events(sources="task").items]
    assert len(brain.memories(kinds="fact").items) == 2
    assert brain.sql("from llm_calls")
