import duckdb
import polars as pl
import pytest

from brain_pipeline.analytics import analyst_files, database_file
from brain_pipeline.analytics.analyst_files import AnalystDatabase
from brain_pipeline.analytics.checks import verify_analyst_files
from brain_pipeline.lake import tables
from brain_pipeline.pipeline import inputs
from tests.analytics.storage import opens_in_duckdb_1_2
from tests.graph.studio import LOAD

NOTE = {"a.md": "---\nrating: 5\naliases: [x]\n---\nA letter came from Marta Okonedo."}


def test_the_database_and_the_parquet_folders_show_the_snapshot(space):
    report = space.build(NOTE, projections=["graph_load"])
    with duckdb.connect(space.folder.graph / "brain.duckdb", read_only=True) as database:
        assert database.sql("select count(*), (from snapshot) from nodes").fetchall() == [
            (report.nodes, report.snapshot)
        ]
    assert pl.read_parquet(space.folder.graph / "tables/edges/*.parquet").height == report.edges


def test_an_analysts_own_table_is_set_aside_and_not_lost(space):
    space.build(NOTE, projections=["graph_load"])
    with duckdb.connect(space.folder.graph / "brain.duckdb") as database:
        database.sql("create table mine as select 7")
    report = space.build({"b.md": "more"}, projections=["graph_load"])
    [aside] = space.folder.graph.glob("brain-*.duckdb")
    assert aside.name in report.warnings[0]
    with duckdb.connect(aside, read_only=True) as database:
        assert database.sql("from mine").fetchall() == [(7,)]


@pytest.fixture
def split(space, monkeypatch):
    """A brain whose tables have several files each, as a large one's do."""
    monkeypatch.setattr(tables, "ROWS_PER_FILE", 24)
    monkeypatch.setattr(analyst_files, "MAX_GROWTH", 100)
    notes = {f"{n}.md": f"A letter came from Marta Okonedo, about [[{n + 1}]]." for n in range(60)}
    space.build(notes | {"secret.md": "The word is zanzibar."}, projections=LOAD)
    return space


def load(space, files):
    """Returns whether the database was patched, and the warnings."""
    report = space.build(files, projections=LOAD)
    assert verify_analyst_files(space.inputs.snapshot) == []
    assert opens_in_duckdb_1_2(space.folder.graph / "brain.duckdb")
    with duckdb.connect(space.folder.graph / "brain.duckdb", read_only=True) as database:
        assert database.sql("from snapshot").fetchall() == [(report.snapshot,)]
    return AnalystDatabase(space.folder).is_patched, report.warnings


@pytest.fixture
def uncompressed(monkeypatch):
    """So that a word can be looked for in the file's bytes."""
    monkeypatch.setattr(database_file, "connect", lambda: duckdb.connect(config={"force_compression": "uncompressed"}))


@pytest.mark.slow
def test_small_changes_are_patched_in_and_gc_erases_what_they_leave(uncompressed, split):
    path = split.folder.graph / "brain.duckdb"
    with duckdb.connect() as analyst:
        analyst.execute(f"attach '{path}' as held (read_only)")
        split.build({"3.md": "---\naliases: [x]\n---\nIt came from Ada Brennick."})
        (split.notes / "secret.md").unlink()
        assert load(split, {"new.md": "See [[3]]."}) == (True, [])
        assert analyst.sql("from held.snapshot").fetchall() == [("000001",)]
    assert b"zanzibar" in path.read_bytes()
    split.brain.gc(keep=1)
    assert b"zanzibar" not in path.read_bytes()
    assert split.brain.status().projections["graph_load"]
    assert load(split, {"4.md": "Less."}) == (True, [])


@pytest.mark.slow
def test_a_file_that_an_earlier_release_wrote_in_a_newer_format_is_not_patched(split, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(database_file, "STORAGE_VERSION", "latest")
        earlier.setattr(inputs, "code_version", lambda *_: "earlier")
        split.build({"3.md": "Less."}, projections=LOAD)
    assert not opens_in_duckdb_1_2(split.folder.graph / "brain.duckdb")
    assert load(split, {"4.md": "Less."}) == (False, [])


@pytest.mark.slow
def test_a_file_that_cannot_be_trusted_is_written_whole(split, monkeypatch):
    with duckdb.connect(split.folder.graph / "brain.duckdb") as database:
        database.sql("delete from edges")
    assert load(split, {"3.md": "Less."}) == (False, [])

    def fail(*_):
        raise duckdb.IOException("a checksum is wrong")

    monkeypatch.setattr(analyst_files, "patch", fail)
    patched, [warning] = load(split, {"4.md": "Less."})
    assert not patched and "a checksum is wrong" in warning
