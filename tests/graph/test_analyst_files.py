import duckdb
import polars as pl
import pytest

from brain_pipeline import UsageError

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


def test_sql_gives_json_and_lists_as_values(space):
    space.build(NOTE)
    [row] = space.brain.sql("select aliases, properties from nodes where node_type = 'Document'")
    assert (row["aliases"], row["properties"]["rating"]) == (["x"], 5)


@pytest.mark.parametrize("query", ["drop view nodes", "copy (select 1) to '{}'", "select 1; select 2", "from nope", ""])
def test_sql_only_reads(space, tmp_path, query):
    with pytest.raises(UsageError):
        space.brain.sql(query.format(tmp_path / "out.csv"))
    assert not (tmp_path / "out.csv").exists()
