"""What a person says of a decision or a task shows at once, and outlives edits and rebuilds."""

import shutil

import pytest

from brain_pipeline import NotFoundError, UnknownEntity, UsageError
from tests.statements.test_history import NOTES
from tests.support import run_program


def states(space):
    items = [*space.brain.tasks(status="all").items, *space.brain.decisions(status="all").items]
    return {
        item.quote.split()[-1].strip("."): (item.status, item.owner_id) for item in items if "Stripe" not in item.quote
    }


def id_of(space, words):
    return next(
        key for key, quote in space.table("statements").select("statement_id", "quote").rows() if words in quote
    )


@pytest.mark.slow
def test_corrections_outlive_moves_edits_and_a_rebuild_from_nothing(space):
    space.build(NOTES | {"people.md": "Tobit Hale was born in Wexcombe.", "other.md": "We agreed to disagree."})
    winch, brain = id_of(space, "winch"), space.brain
    brain.close_statement(winch[:8], dropped=True)
    brain.reassign_statement(winch, "Tobit Hale")
    brain.reopen_statement(id_of(space, "will send"))
    brain.reopen_statement(id_of(space, "We decided"))
    brain.reject_statement(rejected := id_of(space, "disagree"))
    wanted = {
        "winch": ("dropped", "person:tobit-hale"),
        "Friday": ("open", "person:nora-quill"),
        "Paddle": ("standing", None),
    }
    assert states(space) == wanted, "before any compile"

    (space.notes / "2026-03-02.md").unlink()
    shutil.rmtree(space.folder.lake)
    shutil.rmtree(space.folder.cache)
    space.build(
        {"old/2026-03-02.md": "A new opening.\n\n" + NOTES["2026-03-02.md"], "2026-03-23.md": "- [ ] Oil the winch"}
    )
    assert states(space) == wanted
    assert set(space.table("statements").filter(quote="Oil the winch")["closed_by"]) == {"journal"}

    brain.reopen_statement(rejected)
    space.build({"2999-01-01.md": "Nora Quill has sent the lease to the solicitor.\n\n- [ ] Oil the winch"})
    later = {
        "disagree": ("standing", None),
        "Friday": ("done", "person:nora-quill"),
        "winch": ("open", "person:tobit-hale"),
    }
    assert states(space) == wanted | later, "a person's word does not reach past its day"


def test_a_correction_outlives_an_edit_of_the_sentence_before(space):
    task = "Nora Quill will send the lease to the solicitor."
    space.build({"2026-03-02.md": f"We met at the yard. {task}"})
    (found,) = space.brain.tasks().items
    assert found.context == "We met at the yard."
    space.brain.close_statement(found.statement_id)
    space.build({"2026-03-02.md": f"We met in the boat shed. {task}"})
    assert space.table("statements").select("quote", "status").rows() == [(task, "done")]


def test_rejected_words_do_not_return_as_the_other_kind(space):
    space.build({"2026-03-02.md": "## Decisions\n\n- Keep the old crane on the quay for another year"})
    space.brain.reject_statement(space.brain.decisions().items[0].statement_id)
    space.build({"2026-03-02.md": "## Action items\n\n- Keep the old crane on the quay for another year"})
    assert space.table("statements").is_empty()


def test_rejecting_one_assent_leaves_the_others(space):
    space.build({"2026-03-02.md": "- Sell the crane\n  - No objections.\n- Paint the slipway\n  - No objections."})
    space.brain.reject_statement(space.brain.decisions(about="crane").items[0].statement_id)
    assert [each.topic for each in space.brain.decisions().items] == ["Paint the slipway"]


def test_a_slip_is_an_error_and_never_an_empty_list(space):
    space.build(NOTES)
    for error, call in [
        (UsageError, lambda: space.brain.tasks(status="standing")),
        (UsageError, lambda: space.brain.brief(since="March")),
        (UsageError, lambda: space.brain.brief(since="2026-04-01", until="2026-03-01")),
        (UnknownEntity, lambda: space.brain.tasks(owner="Nobody Known")),
        (UnknownEntity, lambda: space.brain.decisions(about="zeppelins")),
        (NotFoundError, lambda: space.brain.close_statement("")),
        (UsageError, lambda: space.brain.reassign_statement(id_of(space, "We decided"), "Nora Quill")),
    ]:
        with pytest.raises(error):
            call()


@pytest.mark.slow
def test_a_note_without_an_agenda_is_counted_and_gets_no_empty_heading(space):
    space.build({"2026-03-02.md": "The crane was dear, and so the lift was put off to March 20th."})
    printed = run_program("brief", "--brain", space.brain.path, "--since", "2026-03-01").stdout
    assert "Discussed (1)" in printed and "> The crane was dear" in printed and "Under no item" not in printed


@pytest.mark.slow
def test_the_program_prints_a_brief_and_records_a_correction(space):
    space.build(NOTES)
    printed = run_program("brief", "--brain", space.brain.path, "--since", "2026-03-10").stdout
    sections = [line for line in printed.splitlines() if line.endswith("(1)")]
    assert sections == ["Decided (1)", "Changed (1)", "Done (1)", "Carried over (1)", "Discussed (1)"]
    assert 'done on 2026-03-16: "Nora Quill has sent the lease' in " ".join(printed.split())
    assert space.run("close", id_of(space, "winch")[:8], "--no-compile")["change"] == "closed"
    assert space.brain.tasks().items == []
