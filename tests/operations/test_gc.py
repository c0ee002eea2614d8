import gc
import signal

import polars as pl
import pytest

from brain_pipeline import UsageError
from brain_pipeline.core.files import write_atomically
from brain_pipeline.linking.decisions import Merge, record_merges
from brain_pipeline.models.results import ResultStore
from brain_pipeline.pipeline.runner import Runner
from brain_pipeline.pipeline.stages import STAGES
from brain_pipeline.sources.generated import erase_source, record_source

PUBLIC = {"a.md": "A letter came from Marta Okonedo."}
SECRET = "Zorblat Quenneville.md"
PRIVATE = {SECRET: "The lamp was hidden by Zorblat Quenneville."}


def traces(space):
    found = []
    for path in space.brain.path.rglob("*"):
        if path.is_file():
            text = str(pl.read_parquet(path).rows()).encode() if path.suffix == ".parquet" else path.read_bytes()
            found += [path] * (b"quennevil" in text.lower() + path.name.lower().encode())
    return found


def timeline(space):
    with space.inputs.journal.connect() as connection:
        return {ref for (ref,) in connection.execute("select ref from events")}


def text_keys(space):
    return dict(space.table("chunks").select("source_id", "text_key").iter_rows())


@pytest.mark.slow
def test_no_text_of_a_removed_source_remains_and_every_recipe_keeps_the_rest(space):
    space.build_all(PUBLIC | PRIVATE)
    public, private = text_keys(space)["notes/a.md"], text_keys(space)[f"notes/{SECRET}"]
    store = ResultStore(space.folder.cache / "some.sqlite")
    results = {
        public: b"x",
        f"{public}#lead": b"x",
        private: b"Quenneville",
        f"{public}+{private}#lead": b"Quenneville",
    }
    for recipe in ("old", "new"):
        store.put(recipe, results)
    for leftover in ("sync/copy/objects/pack", "dbt/dbt.log"):
        write_atomically(space.folder.state / leftover, PRIVATE[SECRET])
    (space.notes / SECRET).unlink()
    assert "still holds 1 of the removed sources" in space.brain.gc(keep=1).not_erased[0]
    space.build_all()
    state = space.state()

    assert space.brain.gc().removed == []
    assert timeline(space) == {"notes/a.md", f"notes/{SECRET}"}
    assert space.brain.gc(keep=1, dry_run=True).removed == ["000001"]
    assert store.held("old", results) == results.keys()
    report = space.brain.gc(keep=1)
    # Two results under each recipe, and the source's decisions and tasks.
    assert (report.removed, report.results_removed, report.not_erased) == (["000001"], 5, [])
    assert traces(space) == []
    assert timeline(space) == {"notes/a.md", "(erased)"}
    assert store.held("old", results) == store.held("new", results) == {public, f"{public}#lead"}
    assert space.state() == state
    assert space.brain.check().problems == []


@pytest.mark.slow
def test_what_may_not_be_erased_is_listed(space):
    space.build_all(PUBLIC | PRIVATE)
    space.brain.snapshot("audit")
    page = next(path for path in space.folder.wiki.rglob("*.md") if "Quenneville" in path.name)
    page.write_text(page.read_text().replace("The lamp", "My own lamp"))
    (space.notes / SECRET).unlink()
    space.build_all()
    notes = "\n".join(space.brain.gc(keep=1).not_erased)
    assert "--unlabel 'audit'" in notes and page.name in notes
    assert "My own lamp" in page.read_text()
    assert [one.id for one in space.brain.snapshots()] == ["000002", "000001"]


def test_what_settings_edits_and_decisions_leave_behind_is_listed(space):
    record_merges(space.inputs.journal, [Merge("person:z", "person:zorblat", "Person")])
    space.build_all(PUBLIC)
    write_atomically(space.folder.synced("dropped") / "b.md", "Synced once.")
    space.write({"a.md": "Redacted."})
    notes = space.brain.gc(keep=1).not_erased
    expected = ("earlier text of 1", "dropped is no longer", "person:z.")
    assert all(words in note for words, note in zip(expected, notes, strict=True)), notes
    space.notes.rename(space.notes.with_name("unmounted"))
    assert "could not look: cannot list the source folder" in space.brain.gc().not_erased[0]


def test_unpublished_work_is_kept_for_live_sources_only(space):
    space.build(PUBLIC)
    space.write(PRIVATE | {"new.md": "A parcel came for Ivo Brennick."})
    keys = dict(space.run_stages("nodes").draft.tables["chunks"].select("source_id", "text_key").iter_rows())
    (store := ResultStore(space.folder.cache / "some.sqlite")).put("recipe", dict.fromkeys(keys.values(), b"paid"))
    (space.notes / SECRET).unlink()
    space.brain.gc(keep=1)
    assert traces(space) == []
    assert store.held("recipe", keys.values()) == {keys["notes/a.md"], keys["notes/new.md"]}
    assert Runner(space.folder).days(STAGES["extractions"]) == []
    assert space.build().files.added == 1


def test_results_outlive_a_lake_that_was_moved_aside(space):
    space.build(PUBLIC)
    (store := ResultStore(space.folder.cache / "some.sqlite")).put("recipe", {"key": b"paid"})
    space.folder.lake.rename(space.brain.path / "aside")
    space.brain.gc()
    assert store.held("recipe", ["key"])


def test_a_reader_keeps_its_snapshot_until_it_has_finished(space, monkeypatch):
    monkeypatch.setattr("brain_pipeline.maintenance.gc.WAIT_FOR_READERS_S", 0)
    space.build(PUBLIC | PRIVATE)
    reader = space.brain._snapshot()
    (space.notes / SECRET).unlink()
    space.build()
    assert "snapshot 000001 is being read" in "".join(space.brain.gc(keep=1).not_erased)
    assert reader.tables["chunks"].height == 2
    del reader
    gc.collect()
    assert space.brain.gc(keep=1).removed == ["000001"]


@pytest.mark.slow
def test_a_forgotten_memory_leaves_at_the_next_gc_however_recent(space):
    journal = space.inputs.journal
    record_source(journal, "memory", "m.md", "The lamp was hidden by Zorblat Quenneville.")
    space.build_all(PUBLIC)
    with journal.writing() as connection:
        erase_source(connection, "memory", "m.md")
    handler = signal.signal(signal.SIGTERM, signal.SIG_DFL)
    report = space.brain.gc()
    assert signal.signal(signal.SIGTERM, handler) == signal.SIG_DFL  # Its run of Dagster left that alone.
    assert (report.kept, report.not_erased) == (["000002"], [])
    assert traces(space) == []


def test_the_current_snapshot_always_stays(space):
    with pytest.raises(UsageError, match="1 or more"):
        space.brain.gc(keep=0)
