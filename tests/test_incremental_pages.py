"""After an edit, the themes, page hashes and findings that are revised equal those that are made whole."""

import json
import random
from base64 import b64decode
from collections import Counter
from dataclasses import replace
from unittest.mock import Mock, create_autospec

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from brain_pipeline.lake import delta
from brain_pipeline.lint import report
from brain_pipeline.lint.pages import verify
from brain_pipeline.pipeline.stages import STAGES
from brain_pipeline.wiki import overviews, sync, themes
from brain_pipeline.wiki.render import Renderer
from brain_pipeline.wiki.scan import ledger_file, read_ledger
from brain_pipeline.wiki.site import Wiki
from tests.random_notes import MINUTES, PEOPLE, THINGS, change, note
from tests.support import Workspace


def test_only_the_themes_that_an_edit_touches_are_quoted_again(space, monkeypatch):
    groups = {"a": ("Marta Okonedo", "Quillon Works"), "b": ("Ivo Brandvold", "Tessaly Ford")}
    space.build(
        {
            f"{key}{number}.md": f"{person} wrote to {thing} {number} times."
            for key, (person, thing) in groups.items()
            for number in range(4)
        }
    )
    quoting = Mock(wraps=themes._quotes)
    monkeypatch.setattr(themes, "_quotes", quoting)
    space.build({"a0.md": "Marta Okonedo wrote to Quillon Works often."})

    assert {"Marta Okonedo", "Ivo Brandvold"} & set(quoting.call_args.args[1]["name"]) == {"Marta Okonedo"}
    quotes = set(space.table("theme_members")["quote"].drop_nulls())
    assert quotes == {"Marta Okonedo wrote to Quillon Works often.", "Ivo Brandvold wrote to Tessaly Ford 0 times."}


def test_a_things_page_is_due_for_its_own_section_and_the_headings_above(space):
    talk = "{0} has measured the hull once more. We thanked {0} for the long report.\n" * 12
    parts = ["# Yard\n\n## Hull", talk.format("Ivo Brandvold"), "## Mast", talk.format("Marta Okonedo")]
    space.build_wiki({f"2026-03-0{day}.md": "\n\n".join(parts) for day in (1, 2, 3)})

    def due_people(text):
        before = Wiki(space.inputs.snapshot).fingerprints()
        space.build_wiki({"2026-03-01.md": text})
        assert verify(space.inputs.snapshot) == []
        due = Wiki(space.inputs.snapshot).fingerprints().join(before, on="hash", how="anti")["path"]
        return sorted(path.rpartition("/")[2] for path in due if "/People/" in path)

    edited = "\n\n".join([*parts, "It rained."])
    assert due_people(edited) == ["Marta Okonedo.md"]
    assert due_people(edited.replace("# Yard", "# Dock")) == ["Ivo Brandvold.md", "Marta Okonedo.md"]


def test_the_pages_of_sources_are_written_first(space):
    space.build({f"{name}.md": f"Ada Brennick wrote to Quillon Works about {name}." for name in ("ash", "yew", "zinc")})
    paths = [path for path, _ in Wiki(space.inputs.snapshot).pages(set(space.table("wiki_pages")["path"]))]
    assert ["/Sources/" in path for path in paths] == [True] * 3 + [False] * 2


def test_a_page_is_due_when_an_earlier_statement_of_its_thread_becomes_doubtful(space):
    space.build({f"2026-03-0{day}.md": "- We agreed to sell the old crane." for day in (1, 2)})
    snapshot, stated = space.inputs.snapshot, space.table("statements").sort("stated_on")
    seen = []
    for first in (0.9, 0.1):
        doubted = {"statements": stated.with_columns(confidence=pl.Series([first, 0.1]))}
        site = Wiki(replace(snapshot, tables={**snapshot.tables, **doubted}))
        hashes = dict(site.fingerprints().drop_nulls().iter_rows())
        seen.append({path: (hashes[path], page) for path, page in site.pages(hashes)})
    changed = [path for path in seen[0] if seen[0][path][1] != seen[1][path][1]]
    assert len(changed) > 1 and all(seen[0][path][0] != seen[1][path][0] for path in changed)


def assert_as_if_made_whole(space):
    """The tables that are revised, and the ledger's hashes, against what the same snapshot gives with no delta."""
    runner = space.run_stages()
    snapshot = runner.inputs.snapshot
    for stage in (STAGES["page_plan"], STAGES["lint_findings"]):
        for name, whole in runner.call(stage, stage.module.run, tables=snapshot.tables, delta=None).tables.items():
            assert_frame_equal(snapshot.tables[name], whole, check_row_order=False)
    stored = pl.read_parquet(b64decode(read_ledger(snapshot.brain)["hashes"])).filter(step=sync.PAGES)
    (whole := delta.DerivedDelta()).changed(sync.PAGES, "path", Wiki(snapshot).fingerprints().drop_nulls())
    assert_frame_equal(stored, whole.hashes, check_row_order=False)


@pytest.mark.parametrize("in_vault", [False, True])
def test_after_each_random_change_pages_and_findings_are_as_if_made_whole(tmp_path, monkeypatch, in_vault):
    monkeypatch.setattr(delta, "MOST_ROWS", 10)
    monkeypatch.setattr(Wiki, "narrow", narrowing := create_autospec(Wiki.narrow, side_effect=Wiki.narrow))
    space = Workspace(tmp_path, notes=tmp_path / "vault/notes", vault=tmp_path / ("vault" if in_vault else "other"))
    pick, kinds = random.Random(5 + in_vault), set()
    space.build_wiki({f"note-{number}.md": note(pick) for number in range(14)})
    for day in range(1, 7):
        change(space, pick)
        if day % 2:
            lines = (line.format(person=pick.choice(PEOPLE), thing=THINGS[0]) for line in pick.sample(MINUTES, 4))
            space.write({f"2026-0{day}-01.md": "\n".join(lines)})
        space.build_wiki()
        assert_as_if_made_whole(space)
        kinds.update(space.table("lint_findings")["kind"])
    assert [call.args[1] is not None for call in narrowing.call_args_list] == [False] + [True] * 6
    assert kinds >= {"orphan", "missing_xref"}
    assert verify(space.inputs.snapshot) == []


def test_an_edit_reaches_the_pages_and_findings_of_sources_that_it_leaves_alone(space, monkeypatch):
    monkeypatch.setattr(delta, "MOST_ROWS", 10)
    notes = {f"ivo{number}.md": f"Ivo Brandvold wrote to Tessaly Ford {number} times." for number in range(3)}
    notes |= {
        "a/plan.md": "# Orchard Plan\n\nIt is about pears.",
        "walk.md": "We follow the Orchard Plan today.",
        "ride.md": "They dropped the Orchard Plan at once.",
        "founded.md": "Marta Okonedo founded Quillon Works.",
        "works.md": "We toured Quillon Works.",
        "cafe.md": "# Café\n\nit is shut.",
        "2026-03-01.md": "- Nora Quill will send the lease to Ivo Brandvold by Friday.",
    }
    space.build_wiki(notes)
    for edit in (
        {"b/plan.md": "another file of the same name."},
        {"ride.md": "They dropped the Orchard Plan at once. See [[a/plan]]."},
        {"tea.md": "# cafe\n\na namesake, but for case and accent."},
        {"tea.md": "# Tea\n\nit links to [[cafe]]."},
        {"more.md": "We met Marta Okonedo."},
        {"far.md": "We saw Tessaly Ford."},
        {"2026-07-01.md": "- We oiled the winch."},
        {"2026-07-02.md": "- We oiled the crane."},
        {"twin.md": "# ivo1\n\na namesake of a theme's member."},
        {"ivo0.md": "# Letter\n\nIvo Brandvold wrote to Tessaly Ford 0 times."},
    ):
        space.build_wiki(edit)
        assert_as_if_made_whole(space)
    (silenced,) = space.table("lint_findings").filter(kind="missing_xref")["finding_id"]
    for undo in (False, True):
        space.brain.dismiss(silenced, undo=undo)
        space.build_wiki()
        assert (silenced in space.table("lint_findings")["finding_id"]) == undo


@pytest.mark.parametrize("length", [41, 44])
def test_damaged_page_hashes_are_named_and_made_anew(space, length):
    space.build_wiki({f"{number}.md": f"Marta Okonedo came {number} times." for number in range(10)})
    ledger = read_ledger(space.folder)
    ledger_file(space.folder).write_text(json.dumps({**ledger, "hashes": ledger["hashes"][:length]}))
    (warning,) = space.build_wiki({"0.md": "Marta Okonedo left."}).warnings
    assert "wiki.json was damaged" in warning and verify(space.inputs.snapshot) == []
    assert not space.build_wiki({"0.md": "Marta Okonedo is back."}).warnings


def test_the_lint_page_is_that_of_all_findings_though_few_are_read(space, monkeypatch):
    for module in (report, overviews):
        monkeypatch.setattr(module, "MAX_FINDINGS_OF_A_KIND", 4)
    space.build({f"{number}.md": f"see [[gone {min(number, 7)}]]." for number in range(12)})
    space.brain.dismiss(space.brain.lint().findings[0].finding_id)
    space.build_wiki({f"new {number}.md": "nothing." for number in range(6)})
    snapshot = space.inputs.snapshot
    whole = overviews.lint_page(
        Renderer(snapshot.brain, snapshot.domain), snapshot, report.lint_report(snapshot), Counter()
    )
    assert "brain lint --all" in whole.body and whole.body in space.page("lint.md").read_text(encoding="utf-8")


def test_a_theme_loses_a_member_though_none_of_its_sources_changed(space, monkeypatch):
    monkeypatch.setattr(delta, "MOST_ROWS", 10)
    notes = {f"a{n}.md": f"Marta Okonedo wrote to Quillon Works {n} times." for n in range(4)}
    notes |= {f"a{n}.md": f"{notes[f'a{n}.md']} Harbour Committee met on trip a{n}." for n in range(2)}
    for day in (1, 2, 3):
        others = "".join(f"## {topic}\n\n- It is late {day}.\n\n" for topic in ("Winch budget", "Dock lease"))
        notes[f"2026-03-0{day}.md"] = f"## Crane repair\n\n- We asked Harbour Committee about crane repair.\n\n{others}"
    space.build_wiki(notes)
    before = space.table("theme_members").height
    space.build_wiki({"2026-03-09.md": "## Dock lease\n\n- We asked Harbour Committee about dock lease.\n"})
    assert space.table("theme_members").height == before - 1
    assert_as_if_made_whole(space)


def test_a_finding_comes_back_when_a_new_journal_lacks_its_dismissal(space):
    space.build({"alone.md": "nothing."} | {f"{n}.md": f"Marta Okonedo came {n} times." for n in range(12)})
    space.brain.dismiss(space.table("lint_findings").filter(kind="orphan")["finding_id"].item())
    space.build()
    assert "orphan" not in space.table("lint_findings")["kind"]
    for path in space.folder.root.glob("journal.sqlite*"):
        path.unlink()
    space.brain.remember("Marta Okonedo likes pears.")
    space.build()
    assert "orphan" in space.table("lint_findings")["kind"]
