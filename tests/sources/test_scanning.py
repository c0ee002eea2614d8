import os
import shutil
import time
from types import SimpleNamespace

import pytest

from brain_pipeline import Brain
from brain_pipeline.core.errors import DamageError, SourceFolderError
from brain_pipeline.journal.store import Journal
from brain_pipeline.pipeline.inputs import Inputs
from brain_pipeline.pipeline.runner import Runner
from brain_pipeline.pipeline.stages import STAGES
from brain_pipeline.sources import scan
from brain_pipeline.sources.generated import record_source
from tests.support import Workspace


def scanned(space):
    return sorted(space.inputs.scan.sources)


def test_ignore_files_nest_and_brainignore_wins(space):
    space.write({".gitignore": "*.txt\nbuild/\n", ".brainignore": "!keep.txt\n/top.md\n", "sub/.gitignore": "x.md\n"})
    names = ["a.txt", "keep.txt", "top.md", "x.md", "build/b.md", "sub/x.md", "sub/top.md", ".obsidian/c.md", "~$d.md"]
    space.write(dict.fromkeys(names, "text"))
    assert scanned(space) == ["notes/keep.txt", "notes/sub/top.md", "notes/x.md"]


def test_links_to_folders_are_followed_once(space, tmp_path):
    space.write({"a/one.md": "text", "../outside/two.md": "text"})
    for name, target in {"a/up": space.notes, "twice": space.notes / "a", "out": tmp_path / "outside"}.items():
        (space.notes / name).symlink_to(target)
    (space.notes / "loop").symlink_to("loop")
    assert scanned(space) == ["notes/a/one.md", "notes/out/two.md"]


def test_a_brain_and_its_wiki_inside_the_source_are_not_read(tmp_path):
    space = Workspace(tmp_path / "notes", notes=tmp_path / "notes", vault=tmp_path / "notes")
    space.build_wiki({"a.md": "A letter came from Marta Okonedo."})
    space.brain.set_config("brain.vault_namespace", "Renamed")
    assert scanned(space) == ["notes/a.md"]


def test_additions_edits_moves_and_deletions_are_counted(space):
    space.build({name: name for name in ("same.md", "edit.md", "move.md", "gone.md")})
    (space.notes / "gone.md").unlink()
    (space.notes / "move.md").rename(space.notes / "moved.md")
    files = space.build({"edit.md": "other", "new.md": "new", "photo.xyz": b"\0", "bad.txt": b"\0\1\2" * 99}).files
    assert dict(files) == {
        "added": 4,
        "changed": 1,
        "removed": 2,
        "unchanged": 1,
        "moved": 1,
        "failed": 1,
        "skipped": 1,
    }


def test_an_edit_that_keeps_size_and_time_is_seen(space, monkeypatch):
    monkeypatch.setattr(scan, "CLOCK_TICK_NS", 0)
    space.build({"a.md": "one"})
    before = (space.notes / "a.md").stat()
    space.write({"a.md": "two"})
    os.utime(space.notes / "a.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert space.build().files.changed == 1


def test_a_file_that_changes_after_the_scan_is_stored_as_it_was_read(space):
    space.write({"a.md": "one"})
    runner = Runner(space.folder)
    assert runner.inputs.scan.sources
    space.write({"a.md": "two"})
    runner.run(STAGES["snapshot"])
    assert space.table("chunks")["text"].to_list() == ["two"]
    assert not space.build().changed


@pytest.mark.parametrize(("waited_s", "text", "is_trusted"), [(61, "one", True), (0, "one", False), (61, "two", False)])
def test_a_new_files_signature_is_trusted_if_its_bytes_are_the_same_a_tick_later(
    space, monkeypatch, waited_s, text, is_trusted
):
    monkeypatch.setattr(scan, "CLOCK_TICK_NS", 60 * 10**9)
    space.write({"a.md": "one"})
    runner = Runner(space.folder)
    assert runner.inputs.scan.sources
    if text != "one":
        space.write({"a.md": text})
    later = time.time_ns() + waited_s * 10**9
    monkeypatch.setattr("brain_pipeline.sources.reader.time", SimpleNamespace(time_ns=lambda: later))
    runner.run(STAGES["snapshot"])
    assert scan.glance(space.folder, runner.inputs.parsers)[1] == (0 if is_trusted else len(text))


def test_a_missing_or_emptied_folder_is_no_deletion(space):
    space.build({"a.md": "one"})
    shutil.rmtree(space.notes)
    with pytest.raises(SourceFolderError, match="cannot list"):
        space.build()
    space.notes.mkdir()
    with pytest.raises(SourceFolderError, match="--allow-empty"):
        space.build()
    assert space.build(allow_empty=True).files.removed == 1


@pytest.mark.parametrize("changes_a_table", [True, False])
def test_a_lost_journal_is_no_deletion(space, changes_a_table):
    if changes_a_table:
        space.brain.remember("The sluice opens at dawn.")
    else:
        Journal(space.folder.journal).append("dismissal", [("0" * 12, {"dismissed": False})])
    space.build({"a.md": "one"})
    before = space.state()
    space.folder.journal.unlink()
    with pytest.raises(DamageError, match=r"journal\.sqlite is missing.*--allow-empty"):
        space.build()
    assert space.state() == before
    assert space.build(allow_empty=True).files.removed == changes_a_table
    assert not space.build().changed


def test_a_name_that_is_not_utf8_and_a_dead_link_cost_nothing(space):
    (space.notes / os.fsdecode(b"caf\xe9.md")).write_text("text")
    (space.notes / "dead.md").symlink_to("nowhere")
    space.build_wiki()
    assert dict(space.table("sources").select("path", "status").rows()) == {"caf\\xe9.md": "ok", "dead.md": "failed"}


def test_two_folders_of_one_name_stay_apart(tmp_path):
    for parent in "ab":
        (tmp_path / parent / "notes").mkdir(parents=True)
        (tmp_path / parent / "notes/n.md").write_text(parent)
    brain = Brain.init(tmp_path / "brain", sources=[tmp_path / "a/notes", tmp_path / "b/notes"], models=False)
    assert list(Inputs(brain._folder()).scan.sources) == ["notes-2/n.md", "notes/n.md"]


def test_a_generated_source_takes_the_path_of_a_file(space):
    journal = Journal(space.folder.journal)
    record_source(journal, "memory", "m1.md", "The lamp belongs to Marta Okonedo.")
    space.build()
    assert space.edges("MENTIONS") == {("memory:m1", "person:marta-okonedo")}
    assert space.inputs.head.journal_seq == 1
    record_source(journal, "memory", "m1.md", None)
    assert space.build().nodes == 0
