import os
import shutil
from pathlib import Path

import duckdb
import pytest

from brain_pipeline import Brain
from brain_pipeline.core.errors import DamageError
from brain_pipeline.lake.store import Lake
from brain_pipeline.maintenance.rollback import restore
from brain_pipeline.pipeline import nodes, snapshot

pytestmark = pytest.mark.slow


@pytest.fixture
def space(space):
    space.build({"a.md": "A letter came from Marta Okonedo."})
    space.build_all({"b.md": "It was read by Marta Okonedo."})
    return space


def flip_a_byte(path):
    raw = bytearray(path.read_bytes())
    raw[len(raw) // 3] ^= 0xFF
    path.chmod(0o644)
    path.write_bytes(raw)


def test_a_copy_and_an_edited_page_are_no_damage(space, tmp_path):
    page = space.folder.vault / space.table("wiki_pages")["path"][0]
    page.write_text(page.read_text() + "\nMy own line.\n")
    shutil.copytree(space.brain.path, tmp_path / "elsewhere")
    shutil.rmtree(space.brain.path)
    assert Brain(tmp_path / "elsewhere").check().ok


def test_the_repair_that_is_named_for_a_damaged_table_works(space):
    state, victim = space.state(), Path(space.brain.status().parquet["edges"][0])
    flip_a_byte(victim)
    error = space.run("check", expect=1)
    assert victim.name in error and "brain rollback --to 000001" in error and "skipped: keys" in error
    with pytest.raises(DamageError, match=victim.name):
        restore(Lake(space.folder.lake), "2")
    restore(Lake(space.folder.lake), "1")
    space.build_all()
    assert space.state() == state
    assert space.brain.check().problems == []


def test_the_repair_that_is_named_for_an_old_snapshot_works(space):
    lake = Lake(space.folder.lake)
    space.brain.snapshot("old", of="1")
    lake.paths(lake.manifest("000001"), "edges")[0].unlink()
    (problem,) = space.brain.check().problems
    assert "--unlabel 'old'`, then `brain gc --keep 1`" in problem.repair
    space.brain.unlabel("old")
    space.brain.gc(keep=1)
    assert space.brain.check().ok


def test_outputs_are_compared_with_the_snapshot_and_repaired(space):
    page = space.folder.vault / space.table("wiki_pages")["path"][0]
    page.unlink()
    with duckdb.connect(space.folder.graph / "brain.duckdb") as database:
        database.execute("update nodes set name = 'Someone else' where node_type = 'Person'")
    messages = "\n".join(problem.message for problem in space.brain.check().problems)
    assert page.name in messages and "brain.duckdb differs from the snapshot in 2 rows of nodes" in messages
    assert space.brain.check(repair=True).problems == []


def test_an_output_that_lags_and_a_damaged_store_are_errors(space):
    space.build({"c.md": "More."})
    space.folder.cache.mkdir(exist_ok=True)
    (space.folder.cache / "some.sqlite").write_bytes(b"no database" * 100)
    messages = "\n".join(problem.message for problem in space.brain.check().problems)
    assert "wiki_pages shows snapshot 000002, not 000003" in messages and "some.sqlite is damaged" in messages


def test_a_false_quote_is_found_though_every_checksum_holds(space, monkeypatch):
    link = nodes.link

    def misquote(*args, **options):
        made = link(*args, **options)
        return made | {"evidence": made["evidence"].with_columns(quote=made["evidence"]["quote"] + "!")}

    monkeypatch.setattr(nodes, "link", misquote)
    monkeypatch.setattr(snapshot, "run_audits", lambda *_: {})
    space.build({"c.md": "More for Marta Okonedo."})
    assert "quotes" in {problem.check for problem in space.brain.check().problems}


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_the_links_that_analysts_see_are_read_only(space):
    assert {path.stat().st_mode & 0o222 for path in space.folder.graph.glob("tables/*/*.parquet")} == {0}


def test_the_repair_that_is_named_for_staged_work_works(space):
    space.write({"late.md": "A late letter."})
    space.run_stages("parsed_chunks")
    (staged,) = space.folder.lake.glob("staging/*/*/chunks.parquet")
    staged.write_bytes(b"")
    with pytest.raises(DamageError, match="brain check"):
        space.build()
    (problem,) = space.brain.check().problems
    assert str(staged) in problem.message and f"Delete {space.folder.lake / 'staging'}." in problem.repair
    shutil.rmtree(space.folder.lake / "staging")
    assert space.build().files.added == 1
