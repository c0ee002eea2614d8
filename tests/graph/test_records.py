import json

import pytest

from tests.graph.studio import node, records_file, studio_file
from tests.support import Workspace

ATLAS = node("Venture", "Atlas")[0]
LINE = json.dumps(ATLAS)


@pytest.fixture
def studio(tmp_path):
    return Workspace(tmp_path, domain="studio")


def test_records_become_nodes_and_edges_with_their_quotes(studio):
    repo = node("Repo", "api", "venture:atlas", at="2026-03-02T11:00:00+02:00", properties={"stars": 4, "none": None})
    studio.build(records_file(repo) | records_file([ATLAS], name="other"))
    assert studio.nodes().keys() == {"repo:api", "venture:atlas"}
    assert json.loads(studio.nodes()["repo:api"]["properties"]) == {"at": "2026-03-02T09:00:00Z", "stars": 4}
    assert studio.table("edges")["edge_id"].to_list() == ["repo:api > PART_OF > venture:atlas"]
    [cited] = studio.brain.evidence("repo:api")
    assert (cited.locator, cited.quote) == ("lines 1-2", "Repo api (repo:api); stars: 4; at: 2026-03-02T09:00:00Z")

    (studio.notes / "other.graph.jsonl").unlink()
    studio.build()
    assert (studio.table("edges").height, studio.table("rejects")["reason"].to_list()) == (0, ["unknown_endpoint"])


def test_records_work_in_any_domain(space):
    mill = node("Organization", "Mill", at="2026-03-02", properties={"founded": "1802", "colour": "red"})
    space.build(records_file(mill, node("Person", "Ada", "organization:mill", "FOUNDED"), node("Document", "fake")))
    assert space.edges("FOUNDED") == {("person:ada", "organization:mill")}
    assert json.loads(space.nodes()["organization:mill"]["properties"]).keys() == {"at", "founded"}
    assert sorted(space.table("rejects")["reason"]) == ["reserved_type", "unknown_property"]


def test_a_bad_line_is_named_and_costs_no_other(studio):
    bad = {
        "{": "not JSON",
        "[]": "a JSON object",
        '{"type": "Repo", "name": "x"}': "`id` is missing",
        '{"id": 7, "type": "Repo", "name": "x"}': "`id`",
        '{"id": "a > b", "type": "Repo", "name": "x"}': "`id`",
        '{"id": "a", "type": "Repo", "name": " "}': "`name`",
        '{"id": "a", "type": "Repo", "name": "x", "at": "Tuesday"}': "write a time",
        '{"id": "a", "type": "Repo", "name": "x", "stars": 4}': "under `properties`",
        '{"id": "a", "type": "Repo", "name": "x", "properties": {"n": NaN}}': "NaN",
        '{"id": "a", "type": "Repo", "name": "x", "properties": {"n": "\\ud800"}}': "JSON cannot",
        '{"type": "PART_OF", "from": "a"}': "`to` is missing",
        '{"type": "PART_OF", "from": "a", "to": "a"}': "two different",
        "[" * 100_000: "nested",
    }
    studio.build({"a.graph.jsonl": "\n".join([*bad, "", LINE]), "b.graph.jsonl": "nonsense", "c.graph.jsonl": ""})
    sources = studio.table("sources").sort("path")
    assert sources["status"].to_list() == ["ok", "failed", "ok"]
    for number, (warning, words) in enumerate(zip(sources["warnings"][0], bad.values(), strict=True), start=1):
        assert warning.startswith(f"line {number} ") and words in warning
    assert studio.nodes().keys() == {"venture:atlas"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_any_editor_may_have_saved_the_file(studio, encoding):
    long = node("Repo", "Ñandú", "venture:atlas", properties={"readme": "Many words.\u2028" * 500})
    text = "".join(json.dumps(each, ensure_ascii=encoding == "utf-16") + "\r\n" for each in (ATLAS, *long))
    report = studio.build({"a.graph.jsonl": text.encode(encoding)})
    assert (report.warnings, studio.edges("PART_OF")) == ([], {("repo:ñandú", "venture:atlas")})
    assert json.loads(studio.nodes()["repo:ñandú"]["properties"]) == long[0]["properties"]


def test_records_are_checked_against_the_domain_and_the_graph(studio):
    assert studio.brain.check_records([ATLAS]) == []
    studio.build(studio_file())
    faults = studio.brain.check_records(
        [
            *node("Repo", "new", "venture:atlas"),
            {"type": "PART_OF", "from": "repo:new", "to": "venture:ghost"},
            {"type": "WORKS_ON", "from": "repo:new", "to": "repo:atlas-api"},
            ATLAS | {"type": "Repo"},
            *node("Planet", "Mars"),
            "text",
        ]
    )
    assert [fault.line for fault in faults] == [3, 4, 5, 6, 7]
    for fault, words in zip(faults, ("no node", "cannot lead", "already", "Allowed: Portfolio", "object"), strict=True):
        assert words in fault.reason


def test_notes_are_joined_to_the_recorded_nodes_that_they_name(studio):
    more = records_file(node("Person", "Marta Okonedo", id="person:u17"), node("Repo", "docs"), name="more")
    notes = {
        "2026-03-02.md": "We moved atlas-api to the new queue. Dr. Marta Okonedo said that Atlas is on time.",
        "2026-03-03.md": "An atlas, the docs, Atlassian, `Borealis` and atlas-web-old. Dr. Ana Ruiz called.",
    }
    studio.build(studio_file() | more | notes)
    assert {(start[-5:-3], end) for start, end in studio.edges("MENTIONS")} == {
        ("02", "repo:atlas-api"),
        ("02", "venture:atlas"),
        ("02", "person:u17"),
        ("03", "person:ana-ruiz"),
    }
    assert "person:marta-okonedo" not in studio.nodes()
    assert studio.brain.spine("Atlas", roles="document").groups[0].total == 1
