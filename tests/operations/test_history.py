from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from brain_pipeline import BrainError, UsageError
from brain_pipeline.core.errors import DamageError
from brain_pipeline.lake import tables
from brain_pipeline.lake.history import History
from brain_pipeline.lake.retention import choose
from brain_pipeline.lake.store import Lake
from brain_pipeline.maintenance import rollback

FIRST = {"a.md": "A letter came from Marta Okonedo.", "b.md": "It was read by Marta Okonedo."}
SECOND = {"b.md": "It was burnt by Ivo Brennick.", "c.md": "Nothing was left for Ivo Brennick."}


def restore(space, name):
    return rollback.restore(Lake(space.folder.lake), name)


@pytest.mark.slow
def test_a_rollback_restores_every_output_and_can_be_undone(space):
    space.build_all(FIRST)
    first = space.state(), space.pages()
    space.brain.snapshot("good")
    space.build_all(SECOND)
    second = space.state(), space.pages()

    report = space.brain.rollback("good")
    assert (report.snapshot, report.restored, report.replaced) == ("000003", "000001", "000002")
    assert (space.state(), space.pages()) == first
    assert not list(space.folder.wiki.rglob("*Brennick*"))
    assert space.brain.check().problems == []
    assert space.table("runs").height == 2

    space.brain.rollback(report.replaced)
    assert (space.state(), space.pages()) == second


def test_only_a_person_ends_the_pause_even_if_their_compile_changes_nothing(space):
    space.build(FIRST)
    restore(space, "HEAD")
    assert space.brain.status().paused
    with pytest.raises(BrainError, match="rolled back"):
        space.build(unattended=True)
    assert space.brain.status().paused
    assert not space.build().changed
    assert not space.brain.status().paused
    restore(space, "1")
    assert space.brain.status().paused


def test_snapshots_are_named_by_id_label_or_distance(space):
    space.build(FIRST)
    space.build(SECOND)
    assert space.brain.snapshot("v 1", of="HEAD~1").id == "000001"
    assert space.brain.snapshot().labels[0].startswith("kept-")
    history = History(Lake(space.folder.lake))
    assert {history.resolve(name) for name in ("1", "000001", "v 1", "HEAD~1")} == {"000001"}
    for name in ("0", "3", "HEAD~2", "v2", "", "../HEAD", "²"):
        with pytest.raises(UsageError, match="no snapshot"):
            history.resolve(name)
    with pytest.raises(UsageError, match="--unlabel"):
        space.brain.snapshot("v 1")
    for label in ("", "12", "head", " x", "a\nb"):
        with pytest.raises(UsageError, match="cannot be a label"):
            space.brain.snapshot(label)
    assert space.brain.unlabel("v 1") == "000001"
    assert [(one.id, one.current, len(one.labels)) for one in space.brain.snapshots()] == [
        ("000002", True, 1),
        ("000001", False, 0),
    ]


@pytest.mark.parametrize("rows_per_file", [2, 8192])
def test_a_diff_agrees_with_comparing_whole_tables(space, monkeypatch, rows_per_file):
    monkeypatch.setattr(tables, "ROWS_PER_FILE", rows_per_file)

    def rows():
        return {name: {row[0]: row for row in space.state()[name]} for name in ("sources", "nodes", "edges")}

    space.build(FIRST | {"gone.md": "It was Marta Okonedo who wrote to Lena Voss."})
    before = rows()
    (space.notes / "gone.md").unlink()
    space.build(SECOND)
    after, found = rows(), space.brain.diff()
    for name, old in before.items():
        new = after[name]
        wanted = {(key, "added") for key in new.keys() - old} | {(key, "removed") for key in old.keys() - new}
        wanted |= {(key, "changed") for key in old.keys() & new if old[key] != new[key]}
        assert {(row.id, row.change) for row in getattr(found, name).rows} == wanted
    assert (found.sources.added, found.sources.removed, found.sources.changed) == (1, 1, 1)
    assert found.nodes.by_type["Document"]["added"] == 1
    assert space.brain.diff(limit=0).nodes.rows == space.brain.diff("2", "2").nodes.rows == []


def test_retention_is_the_last_ten_one_a_day_for_two_weeks_and_the_labelled():
    now = datetime(2030, 3, 31, 23, tzinfo=UTC)
    made = [
        SimpleNamespace(id=f"{age}/{hour}", published_at=now.replace(hour=hour) - timedelta(days=age))
        for age in range(29, -1, -1)
        for hour in range(6)
    ]
    last_ten = {one.id for one in made[-10:]}
    assert choose(made, ["25/2"], None, now) == last_ten | {f"{age}/5" for age in range(14)} | {"25/2"}
    assert choose(made, ["25/2"], 2, now) == {"0/4", "0/5", "25/2"}


@pytest.mark.parametrize("content", [None, "", "nonsense", "000009"])
def test_a_lost_head_is_damage_and_a_rollback_repairs_it(space, content):
    space.build(FIRST)
    space.build(SECOND)
    state, head = space.state(), space.folder.lake / "HEAD"
    head.unlink() if content is None else head.write_text(content)
    with pytest.raises(DamageError, match="rollback --to 000002"):
        space.build()
    assert "rollback --to 000002" in space.brain.check().problems[0].repair
    assert restore(space, "2").id == "000003"
    assert space.state() == state


@pytest.mark.slow
def test_an_older_head_from_a_backup_overwrites_no_snapshot(space):
    for number in range(3):
        space.build({"a.md": f"Letter {number}."})
    (space.folder.lake / "HEAD").write_text("000001")
    assert space.build({"a.md": "Another."}).snapshot == "000004"
    assert len(space.brain.snapshots()) == 4
