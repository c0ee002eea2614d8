import csv
import io
import json
from datetime import UTC, datetime

import duckdb
import networkx as nx
import polars as pl
import pytest

from brain_pipeline import UsageError
from brain_pipeline.graph.connection import select_from
from brain_pipeline.schema.tables.graph import NODES
from tests.graph.studio import node, records_file
from tests.support import run_program

FORMULA = '=HYPERLINK("x")<&>'


@pytest.fixture
def filled(space):
    people = node("Person", FORMULA, id="person:f", aliases=["é\x01"]), node("Person", "Ada", "person:f", "FAMILY_OF")
    space.build(records_file(*people) | {"a.md": "A letter came from Marta Okonedo."})
    return space


def csv_of(space, query):
    space.brain.sql_to(query, stream := io.BytesIO(), format="csv")
    return list(csv.reader(io.StringIO(stream.getvalue().decode(), newline="")))


def test_text_that_begins_like_a_formula_stays_text_and_numbers_stay_numbers(space):
    texts = ["=1+1", "+1", "-1", "@x", "\tx", "\rx", " \n=1", "＝1"]
    listed = ", ".join(f"'{text}'" for text in [*texts, "a=1"])
    rows = csv_of(space, f"select unnest([{listed}]) as \"=name\", -1, -0.5::double as x, -2.5 as x, '=a'::enum('=a')")
    assert rows[0][:4] == ["'=name", "'-1", "x", "x_1"]
    assert [row[0] for row in rows[1:]] == [*(f"'{text}" for text in texts), "a=1"]
    assert rows[1][1:] == ["-1", "-0.5", "-2.5", "'=a"]


def test_values_keep_their_meaning(space):
    query = "select ['a,b'] l, {'k': 1} s, timestamp '2026-03-02 09:00' t, 'a'::blob b, null n, 'x\"\ny' q"
    assert csv_of(space, query)[1] == ['["a,b"]', '{"k":1}', "2026-03-02T09:00:00Z", "YQ==", "", 'x"\ny']
    assert space.brain.sql(query)[0]["t"] == datetime(2026, 3, 2, 9, tzinfo=UTC)
    assert csv_of(space, "select name from nodes") == [["name"]]
    assert csv_of(space, "describe edges")[1][0] == "edge_id"


@pytest.mark.slow
def test_sql_writes_the_file_that_is_named_and_keeps_it_if_the_query_fails(filled, tmp_path):
    out = tmp_path / "out.parquet"
    assert filled.run("sql", "select name, name, aliases from nodes", "-o", out)["rows"] == filled.table("nodes").height
    with pytest.raises(UsageError, match="late"):
        filled.brain.sql_to("select if(range < 300000, 1, error('late')) from range(400000)", out, format="parquet")
    assert pl.read_parquet(out).columns == ["name", "name_1", "aliases"]
    with pytest.raises(UsageError, match="brain's own"):
        filled.brain.sql_to("select 1", filled.folder.lake / "HEAD", format="csv")
    assert run_program("sql", "select 1 as n", "--format", "csv", "--brain", filled.brain.path).stdout == "n\n1\n"


def test_sql_changes_nothing_and_reads_no_other_file(filled, tmp_path):
    [own] = filled.brain.status().parquet["nodes"]
    before = filled.state()
    for query in (
        f"copy (select 1) to '{own}'",
        f"explain analyze copy (select 1) to '{own}'",
        f"attach '{tmp_path}/new.duckdb'",
        f"from read_text('{filled.notes}/a.md')",
        "create table mine as select 1",
        "set enable_external_access = true",
    ):
        with pytest.raises(UsageError):
            filled.brain.sql(query)
    assert filled.state() == before and not (tmp_path / "new.duckdb").exists()


def test_sql_sees_a_memory_before_any_compile_and_the_duckdb_file_after(space):
    space.brain.remember("The wheel turns at dawn.")
    assert space.brain.sql("select text from Memories") == [{"text": "The wheel turns at dawn."}]
    space.build(projections=["graph_load"])
    with duckdb.connect(space.folder.graph / "brain.duckdb", read_only=True) as database:
        assert database.sql("select text from memories").fetchall() == [("The wheel turns at dawn.",)]


def test_a_column_that_an_old_snapshot_lacks_reads_as_null(filled, tmp_path):
    filled.table("nodes").drop("aliases").write_parquet(old := tmp_path / "old.parquet")
    with duckdb.connect() as connection:
        assert set(connection.sql(select_from(NODES, [old])).project("aliases").fetchall()) == {(None,)}


def test_an_export_holds_every_table_and_its_dictionary(filled, tmp_path):
    report = filled.brain.export()
    folder = filled.brain.path / "export"
    assert pl.read_parquet(folder / "nodes.parquet").equals(filled.table("nodes").sort("canonical_id"))
    dictionary = pl.read_csv(folder / "data_dictionary.csv")
    for name, rows in report.rows.items():
        exported = pl.read_parquet(folder / f"{name}.parquet")
        assert (exported.height, exported.columns) == (rows, dictionary.filter(table=name)["column"].to_list())

    assert filled.brain.export(format="csv", tables="nodes").files == ["nodes.csv", "data_dictionary.csv"]
    [row] = pl.read_csv(folder / "nodes.csv").filter(canonical_id="person:f").to_dicts()
    assert (row["name"], json.loads(row["aliases"])) == (f"'{FORMULA}", ["é\x01"])


def test_an_export_replaces_nobodys_file(filled, tmp_path):
    (tmp_path / "nodes.csv").write_text("mine")
    for folder in (tmp_path, tmp_path / "nodes.csv", filled.notes / "out", filled.folder.lake):
        with pytest.raises(UsageError):
            filled.brain.export(folder, format="csv")
    assert (tmp_path / "nodes.csv").read_text() == "mine"


def test_networkx_reads_the_graphml(filled, tmp_path):
    filled.brain.export(tmp_path / "out", format="graphml")
    graph = nx.read_graphml(tmp_path / "out/graph.graphml")
    assert set(graph) == set(filled.table("nodes")["canonical_id"])
    assert {data["id"] for *_, data in graph.edges(data=True)} == set(filled.table("edges")["edge_id"])
    assert (graph.nodes["person:f"]["label"], graph.nodes["person:f"]["confidence"]) == (FORMULA, 1.0)
    assert graph.edges["person:ada", "person:f"]["undirected"] is True
