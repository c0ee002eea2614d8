"""What a user stored with a release opens whole."""

import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from brain_pipeline.cli import consent
from brain_pipeline.cli.commands import compile as compile_commands
from brain_pipeline.cli.main import build_app
from tests.released.names import serving
from tests.released.stored import assert_whole


def test_it_answers_before_any_compile(brain, llm_server):
    status = brain.status()
    assert (status.snapshot, status.pending_chunks, status.paused) == ("000002", 0, False)
    assert_whole(brain)
    assert brain.spine("Odile Varga").groups
    with serving(brain) as get:
        assert get("/api/brain/overview")["snapshot"] == "000002"
        assert get("/api/brain/memories")["total"] == 2
    assert not llm_server.requests


def test_it_compiles_and_rolls_back_without_paying_again(brain, llm_server):
    report = brain.compile()
    assert report.changed
    assert not report.pending_chunks
    assert_whole(brain)
    assert not brain.compile().changed
    assert not brain.check().problems

    assert not brain.rollback("released").failed_projections
    assert_whole(brain)
    assert not brain.check().problems
    # The memory that no snapshot had is the only text that was not paid for.
    assert ["barometer" in request.text and "Mill" not in request.text for request in llm_server.requests] == [True]


@pytest.mark.parametrize(
    ("at_a_terminal", "answer", "calls"), [(True, "n", 0), (True, "y", 1), (False, "", 1)], ids=["no", "yes", "script"]
)
def test_a_backfill_for_a_new_prompt_asks_a_person_and_serves_a_script(
    brain, llm_server, monkeypatch, at_a_terminal, answer, calls
):
    for module in (consent, compile_commands):
        monkeypatch.setattr(module, "is_at_a_terminal", lambda: at_a_terminal)
    result = CliRunner().invoke(build_app(), ["backfill", "--brain", str(brain.path)], input=answer)
    assert bool(re.search("this release's prompt .* would take 1 call", result.stderr)) == at_a_terminal
    assert len(llm_server.requests) == calls
    assert (result.exit_code == 0) == (brain.status().stale_chunks == 0) == bool(calls)


def test_notes_and_splits_follow_a_person_whose_id_changes(brain):
    for name in ("Tomas K. Reinholt", "Jonas B. Albrecht"):
        (brain.path / f"raw/inbox/{name}.md").write_text(f"# {name}\n\n{name} keeps bees.\n", encoding="utf-8")
    page = Path(brain.status().wiki, "People/Tomas Reinholt.md")
    page.write_text(page.read_text(encoding="utf-8") + "\nHe owns a punt.\n", encoding="utf-8")
    brain.compile(yes=True)
    edges = {row["edge_id"] for row in brain.sql("from edges")}
    assert "document:@human/People/Tomas Reinholt.md > ABOUT > person:tomas-k-reinholt" in edges
    assert "document:inbox/ferry.md > MENTIONS > person:jonas-the-ferryman" in edges
    assert "document:inbox/choir.md > MENTIONS > person:jonas-b-albrecht" in edges
    assert brain.spine("person:tomas-reinholt").root.id == "person:tomas-k-reinholt"
