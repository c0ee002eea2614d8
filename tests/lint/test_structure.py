import json
from dataclasses import replace

from brain_pipeline.domains import general
from brain_pipeline.domains.spec import Problem
from tests.support import Workspace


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


def test_a_title_that_is_named_and_not_linked_is_a_missing_cross_reference(space):
    space.build_wiki(
        {
            "Orchard Plan.md": "The Orchard Plan has pears. See [[Second-Brain/index]].",
            "named.md": "Today I reread the Orchard Plan.",
            "linked.md": "Today I reread the Orchard Plan, in [[Orchard Plan|here]].",
            "copy.md": "Today I reread the Orchard Plan, in [[Orchard Plan|here]].",
        }
    )
    assert found(space) == {("missing_xref", "named.md"), ("duplicate", "copy.md", "linked.md")}


def test_no_link_is_proposed_in_a_heading_or_code_or_for_a_title_that_nobody_links(space):
    space.build(
        {
            "Orchard Plan.md": "The Orchard Plan has pears.",
            "Tide Table.md": "The Tide Table hangs by the door.",
            "heading.md": "Notes.\n\n## Before the Orchard Plan\n\nNothing grew.",
            "elsewhere.md": "Another farm has [an Orchard Plan](https://example.org/plan) too.",
            **{f"{number}.md": f"At {number} we read the Tide Table." for number in range(5)},
        }
    )
    assert space.table("lint_findings").filter(kind="missing_xref").is_empty()


def test_silent_tasks_make_one_finding_for_each_owner(space):
    tasks = "- [ ] Ada Brennick will oil the winch\n- [ ] Ada Brennick will paint the sluice gates"
    space.build_wiki({"2025-01-07.md": tasks, "2025-03-01.md": "We thanked Ada Brennick."})
    assert found(space) == set()
    space.build_wiki({"2025-06-01.md": "We met Ada Brennick."})
    (silent,) = space.brain.lint().findings
    assert silent.kind == "silent_task" and "2 open tasks of Ada Brennick since 2025-01-07" in silent.message


def test_cycles_unknown_types_and_a_wiki_that_lags_are_found(space):
    records = [
        *({"id": f"place:{name}", "type": "Place", "name": name} for name in "abc"),
        *(
            {"type": "PART_OF", "from": f"place:{one}", "to": f"place:{other}"}
            for one, other in ("ab", "bc", "ca", "ax")
        ),
        {"id": "ship:d", "type": "Ship", "name": "d"},
    ]
    space.build_wiki({"a.graph.jsonl": "\n".join(map(json.dumps, records))})
    space.page("index.md").unlink()
    messages = [(finding.kind, finding.message) for finding in space.brain.lint().findings]
    assert [kind for kind, _ in messages] == ["integrity"] * 3 + ["unknown_type"]
    for part in ("place:a > place:b > place:c > place:a", "place:x", "index.md", '"Ship"'):
        assert part in str(messages)


def test_a_domains_checks_run_and_one_that_fails_is_named(space, monkeypatch):
    def audit(tables):
        yield Problem("too_short", "warning", f"{tables['sources'].height} is too few.", ["notes/a.md"])

    def broken(tables):
        raise KeyError("oops")

    monkeypatch.setattr(general, "GENERAL", replace(general.GENERAL, checks=(audit, broken)))
    space.build_wiki({"a.md": "We thanked Marta Okonedo."})
    assert found(space) == {("too_short", "a.md"), ("integrity",)}
    assert "broken" in space.brain.lint().findings[0].message


def test_a_link_to_what_is_there_and_is_no_source_is_not_broken(tmp_path):
    space = Workspace(tmp_path, notes=tmp_path / "vault/notes", vault=tmp_path / "vault")
    links = "[[Hidden]] [[Café]] [up](../../out.txt) [[Gone]] [no](../../gone.txt) ![](img/1.png) ![](img/2.png)"
    files = {".brainignore": "private/", "private/Hidden.md": "", "../else/cafe\u0301.md": "", "../../out.txt": ""}
    space.build_wiki(files | {"a.md": links, "../Second-Brain/Mine.md": "See [[Café]] and [[Sources/A]]."})
    broken = [each.message for each in space.brain.lint().findings if each.kind == "broken_link"]
    assert [message.split('"')[1] for message in broken] == ["../../gone.txt", "Gone", "img/1.png"]
    assert "1 more" in broken[-1]
