from dataclasses import replace

from brain_pipeline.domains import general


def found(space):
    return {(finding.kind, *finding.paths) for finding in space.brain.lint().findings}


def test_findings_reach_the_table_the_page_and_the_report(space):
    space.build_wiki(
        {
            "lonely.md": "nothing of note.",
            "a.md": "See [[Missing Note]], [[b]], [[Marta Okonedo]], ![](pic.png) and `[[not a link]]`.",
            "b.md": "We thanked Marta Okonedo.",
            "pic.png": b"\x89PNG",
            "bad.txt": b"\0\1\2" * 50,
        }
    )
    expected = {("orphan", "lonely.md"), ("broken_link", "a.md"), ("unreadable_source", "bad.txt")}
    assert found(space) == expected
    assert space.table("lint_findings").height == 3
    assert "Missing Note" in space.page("lint.md").read_text()
    assert "contradiction" in [check.kind for check in space.brain.lint().skipped]


def test_a_fact_under_its_threshold_stays_and_is_reported(space, monkeypatch):
    strict = tuple(replace(spec, threshold=0.95) for spec in general.GENERAL.node_types)
    monkeypatch.setattr(general, "GENERAL", replace(general.GENERAL, node_types=strict))
    space.build_wiki({"a.md": "We thanked Marta Okonedo."})
    assert space.nodes()["person:marta-okonedo"]["low_confidence"]
    assert found(space) == {("low_confidence", "a.md")}
