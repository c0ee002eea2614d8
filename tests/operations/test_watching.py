import pytest

from brain_pipeline.lake.store import Lake
from brain_pipeline.maintenance.rollback import restore
from brain_pipeline.pipeline.watch import JOURNAL_EVERY_S, Watch, look
from brain_pipeline.sources.generated import record_source


@pytest.fixture
def due_at(space):
    """Looks at a compiled brain at each of some times, and returns those at which a compile is asked for."""
    space.build_all({"a.md": "A letter came from Marta Okonedo."})
    watch = Watch()

    def due_at(*times, is_busy=False):
        nonlocal watch
        due = []
        for now in times:
            watch, is_due = look(space.folder, watch, now, is_busy=is_busy)
            due += [now] * is_due
        return due

    assert due_at(0, 30) == []
    return due_at


def test_files_must_settle_and_a_failed_compile_is_tried_again_ever_less_often(space, due_at):
    space.write({"b.md": "Half of a"})
    assert due_at(40, 60) == []
    space.write({"b.md": "Half of a copy."})
    assert due_at(75, 90, 105, 120, 225, 800, 825, 4000, 4425, 8000, 8025) == [105, 225, 825, 4425, 8025]


def test_a_change_during_a_run_waits_for_it(space, due_at):
    space.write({"b.md": "New."})
    assert due_at(40, 100, is_busy=True) == []
    assert due_at(110) == [110]


@pytest.mark.slow
def test_what_a_person_has_compiled_or_only_touched_needs_no_run(space, due_at):
    space.build_all({"b.md": "New."})
    (space.notes / "a.md").touch()
    assert due_at(40, 100, 10_000) == []


@pytest.mark.parametrize(
    "change",
    [
        lambda space: (space.notes / "a.md").unlink(),
        lambda space: space.notes.rename(space.notes.with_name("unmounted")),
        lambda space: space.brain.set_config("brain.language", "es"),
        lambda space: space.page("index.md").unlink(),
        lambda space: restore(Lake(space.folder.lake), "1"),  # Only HEAD moves.
    ],
)
def test_other_changes_count_too(space, due_at, change):
    change(space)
    assert due_at(40, 70, 100) == [70]


def test_the_journal_is_compiled_at_intervals(space, due_at):
    record_source(space.inputs.journal, "memory", "m.md", "Remember this.")
    assert due_at(100, 30 + JOURNAL_EVERY_S) == [30 + JOURNAL_EVERY_S]
