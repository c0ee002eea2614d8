"""Changes that a later release may bring, each tried on a released brain."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import duckdb
import polars as pl
import pyarrow as pa
import pytest

from brain_pipeline.core.hashing import digest_bytes
from brain_pipeline.extraction import extractors, local
from brain_pipeline.journal import store
from brain_pipeline.lake.tables import to_parquet
from brain_pipeline.pipeline.stages import STAGES
from brain_pipeline.sources.parsers import Parser
from tests.models import tiny
from tests.released.stored import PAID_FOR, assert_whole, paid_edges

SEDGE, HARROW = "mills/Sedge.txt", "mills/Harrow.md"


def asked(llm_server):
    """What was sent since the last call."""
    texts, llm_server.requests = " ".join(request.text for request in llm_server.requests), []
    return texts


def old_sources(brain):
    return {row["path"] for row in brain.sql("from sources where has_old_chunks")}


def drop_from_snapshots(brain, tables, columns):
    """Make the brain one that was stored before these tables and columns were declared."""
    lake = brain.path / "lake"
    for path in lake.glob("snapshots/*.json"):
        manifest = json.loads(path.read_bytes())
        for table in tables:
            del manifest["tables"][table]
        for table, column in columns:
            for file in manifest["tables"][table]:
                content = to_parquet(pl.read_parquet(lake / file["path"]).drop(column))
                file |= {"path": f"data/{table}/{digest_bytes(content)}.parquet", "rows_digest": digest_bytes(content)}
                (lake / file["path"]).write_bytes(content)
        path.write_text(json.dumps(manifest))
    with duckdb.connect(brain.path / "graph/brain.duckdb") as database:
        for table in tables:
            database.execute(f"drop table {table}")


@pytest.mark.slow
def test_a_snapshot_that_lacks_later_tables_and_columns_is_read_as_it_is(brain):
    drop_from_snapshots(brain, ["themes", "theme_members", "links"], [("sources", "stated_on")])
    index = pa.table({"of_another_layout": [[1, 2]]}, metadata={"notes": "{}"})
    with pa.ipc.new_file(brain.path / "state/search.arrow", index.schema) as file:
        file.write(index)
    assert (
        brain.sql("select count(*) as n from themes union all select count(stated_on) from sources") == [{"n": 0}] * 2
    )
    assert_whole(brain)
    report = brain.check()
    assert not report.problems
    assert len(report.skipped) == 4

    brain.compile()
    assert brain.sql("from themes")
    assert [row.id for row in brain.diff("released", "HEAD").sources.rows if "@memory" not in row.id] == []
    assert not brain.rollback("released").failed_projections
    assert not brain.sql("from themes")
    assert brain.gc(keep=1).removed
    assert_whole(brain)
    report = brain.check()
    assert not report.problems
    assert not report.skipped


def test_a_new_script_migrates_the_journal_once(brain, monkeypatch):
    monkeypatch.setattr(store, "MIGRATIONS", (*store.MIGRATIONS, "alter table entries add column device text"))
    assert_whole(brain)
    with closing(sqlite3.connect(brain.path / "journal.sqlite")) as journal:
        assert journal.execute("pragma user_version").fetchone() == (len(store.MIGRATIONS),)
        assert journal.execute("select distinct device from entries").fetchall() == [(None,)]


@pytest.mark.slow
def test_a_new_prompt_keeps_what_was_paid_for(brain, llm_server, monkeypatch):
    instructions = extractors.instructions
    monkeypatch.setattr(extractors, "instructions", lambda *given: f"{instructions(*given)} Be brief.")
    stale = brain.status().stale_chunks
    assert stale == len(brain.sql("from chunks"))
    assert brain.compile().stale_chunks == stale
    assert "Mill" not in asked(llm_server)
    assert paid_edges(brain) == PAID_FOR


@pytest.mark.slow
def test_a_new_local_recipe_is_redone_unasked_and_paid_results_stay(brain, llm_server, monkeypatch, tmp_path):
    def found_by_the_model():
        return brain.sql("select recipe_id, text from chunks where source_id = 'inbox/new.md'")

    monkeypatch.setenv("BRAIN_MODEL_CACHE", str(tmp_path / "converted"))
    tiny.write_checkpoint(tmp_path / "tagger", tagger=True)
    brain.update_config({"compiler.extractor": "local", "compiler.names_model": str(tmp_path / "tagger")})
    (brain.path / "raw/inbox/new.md").write_text("we met zorblat quen in tess.")
    paid, before = brain.compile().stale_chunks, found_by_the_model()

    monkeypatch.setattr(local, "VERSION", local.VERSION + 1)
    assert brain.status().stale_chunks > paid
    assert brain.compile(dry_run=True).stale_chunks == paid
    report = brain.compile()
    assert (report.stale_chunks, report.pending_chunks) == (paid, 0)
    assert found_by_the_model() != before
    assert brain.sql("from nodes where canonical_id = 'person:zorblat-quen'")
    assert not brain.compile(dry_run=True).changed
    assert paid_edges(brain) == PAID_FOR
    assert not llm_server.requests


@pytest.fixture
def new_parser(monkeypatch):
    """It gives one source another text and one another title, and finds the same in all the rest."""
    parse = Parser.parse

    def parse_anew(parser, file):
        parsed = parse(parser, replace(file, data=file.data.replace(b"made of larch", b"built of larch")))
        return replace(parsed, title="Annals of Harrow") if file.path == HARROW else parsed

    monkeypatch.setattr(Parser, "parse", parse_anew)


@pytest.mark.slow
def test_a_new_parser_leaves_paid_chunks_until_a_backfill(brain, llm_server, new_parser, monkeypatch):
    stale = len(brain.sql("from chunks"))  # The prompt has changed since, too.
    plan, backfill_plan = brain.compile(dry_run=True), brain.backfill(dry_run=True)
    assert backfill_plan.stale_chunks == stale
    assert backfill_plan.llm.prompt_tokens > plan.llm.prompt_tokens
    report = brain.compile()
    assert (plan.stale_chunks, plan.llm.calls) == (report.stale_chunks, report.llm.calls) == (stale, 1)
    assert "brain backfill" in plan.warnings[0]
    assert "Mill" not in asked(llm_server)
    assert old_sources(brain) == {SEDGE, HARROW}
    assert_whole(brain)
    assert not brain.compile(dry_run=True).changed
    assert not brain.compile().changed

    # Another release, with the same parser.
    monkeypatch.setitem(vars(STAGES["parsed_chunks"]), "code", f"{STAGES['parsed_chunks'].code} wiki")
    assert brain.compile().stale_chunks == brain.status().stale_chunks == stale
    assert not llm_server.requests

    plan, report = brain.backfill(dry_run=True), brain.backfill()
    assert plan.llm.calls == report.llm.calls == 1
    sent = asked(llm_server)
    assert ("built of larch" in sent, "Annals of Harrow" in sent, "made of larch" in sent) == (True, True, False)
    assert (report.stale_chunks, old_sources(brain), paid_edges(brain)) == (0, set(), PAID_FOR)
    assert "built of larch" in Path(brain.status().wiki, "Sources/Sedge.md").read_text(encoding="utf-8")
    assert not brain.compile().changed


@pytest.mark.slow
def test_an_edited_source_gets_the_new_parser(brain, new_parser):
    brain.compile()
    with (brain.path / "raw/inbox" / SEDGE).open("a") as file:
        file.write("\nIt leaks.\n")
    brain.compile()
    assert old_sources(brain) == {HARROW}
    assert "built of larch" in brain.query("larch", answer=False).citations[0].text
