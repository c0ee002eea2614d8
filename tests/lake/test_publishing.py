import json
import sqlite3
from contextlib import closing

import polars as pl
import pytest

from brain_pipeline.core.errors import AuditError, BrainError, FormatVersionError
from brain_pipeline.journal.store import Journal
from brain_pipeline.lake import tables
from brain_pipeline.pipeline import nodes
from brain_pipeline.pipeline.stages import STAGES
from brain_pipeline.schema.tables import TABLES

NOTE = "A letter came from Marta Okonedo."


@pytest.mark.parametrize(
    ("table", "damage", "fault"),
    [
        ("nodes", lambda rows: pl.concat([rows, rows]), "nodes repeats"),
        ("nodes", lambda rows: pl.concat([rows, rows.filter(canonical_id="document:notes/a.md")]), "nodes repeats 1"),
        ("nodes", lambda rows: rows.filter(pl.col("canonical_id") != "document:notes/a.md"), "edges.from_node"),
        ("edges", lambda rows: rows.with_columns(to_node=pl.lit("nowhere")), "edges.to_node"),
        ("evidence", lambda rows: rows.with_columns(quote=pl.col("quote") + "!"), "quotes are not"),
        ("evidence", lambda rows: rows.head(1), "have no evidence"),
    ],
)
def test_nothing_is_published_that_fails_an_audit(space, monkeypatch, table, damage, fault):
    before = space.build({"a.md": NOTE}).snapshot
    link = nodes.link
    monkeypatch.setattr(nodes, "link", lambda *args: (made := link(*args)) | {table: damage(made[table])})
    with pytest.raises(AuditError, match=fault):
        space.build({"b.md": NOTE})
    assert space.brain.status().snapshot == before


def test_the_status_names_no_internal_table_of_today_or_of_an_older_snapshot(space):
    space.build({"a.md": NOTE})
    (manifest,) = space.folder.lake.rglob("000001.json")
    manifest.write_text(manifest.read_text().replace('"linking_hashes"', '"retired_hashes"'))
    assert "retired_hashes" in space.inputs.head.tables
    assert space.brain.status().rows.keys() == TABLES.keys()


def test_a_patch_that_misses_changed_rows_is_not_published(space, monkeypatch):
    before = space.build({f"{number}.md": f"{NOTE} It was letter {number}." for number in range(10)}).snapshot
    link = nodes.link

    def forgetful(*args):
        made, memo = link(*args), args[-1]
        memo.touched["evidence"] = memo.touched["evidence"].clear()
        return made

    monkeypatch.setattr(nodes, "link", forgetful)
    with pytest.raises(AuditError, match=r"evidence\.chunk_id"):
        space.build({"0.md": NOTE})
    assert space.brain.status().snapshot == before


def test_a_head_that_has_moved_is_refused(space):
    space.build({"a.md": NOTE})
    space.write({"b.md": NOTE})
    late = space.run_stages("nodes")
    current = space.build({"c.md": NOTE}).snapshot
    with pytest.raises(BrainError, match="is current now"):
        late.run(STAGES["snapshot"])
    assert space.brain.status().snapshot == current


def test_an_edit_shares_most_files_and_rewrites_none(space, monkeypatch):
    monkeypatch.setattr(tables, "ROWS_PER_FILE", 64)
    space.build({f"{number}.md": f"Letter {number} came from Marta Okonedo." for number in range(40)})
    before = {path: open_bytes(path) for path in space.brain.status().parquet["chunks"]}
    space.build({"0.md": "Other words."})
    assert len(before) == 8
    assert len(set(space.brain.status().parquet["chunks"]) - set(before)) == 1
    assert {path: open_bytes(path) for path in before} == before


def test_redoing_work_that_gives_the_same_rows_makes_no_snapshot(space):
    space.build({"a.md": NOTE})
    space.brain.set_config("wiki.synthesis", False)
    assert not space.inputs.is_settled()
    assert not space.build().changed


def test_a_newer_format_is_refused(space):
    manifest = space.folder.lake / "snapshots" / f"{space.build({'a.md': NOTE}).snapshot}.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 99}))
    with pytest.raises(FormatVersionError, match="Upgrade"):
        space.brain.status()
    with closing(sqlite3.connect(space.folder.journal)) as journal:
        journal.execute("pragma user_version = 99")
    with pytest.raises(FormatVersionError):
        Journal(space.folder.journal).last_seq()


def open_bytes(path):
    with open(path, "rb") as file:
        return file.read()
