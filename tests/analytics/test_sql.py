import io

import pyarrow.parquet as pq
import pytest

from brain_pipeline import UsageError
from tests.support import Workspace

NOTE = {"a.md": "---\nrating: 5\naliases: [x]\n---\nA letter came from Marta Okonedo."}

READS = [
    "pivot nodes on node_type using count(*)",
    "PIVOT nodes ON node_type IN ('Person', 'Document') USING count(*) GROUP BY low_confidence",
    "with counts as (pivot nodes on node_type using count(*)) from counts;",
    "unpivot (select 1 as a, 2 as b) on a, b",
    "explain from nodes",
    "explain (from nodes)",
    "/* é */ EXPLAIN /* ü */ ANALYZE select count(*) from nodes; -- how long?",
    "explain (analyze, format json) pivot nodes on node_type using count(*)",
    "summarize nodes",
    "describe nodes",
    "desc select 1",
    "show tables",
    "show all tables",
    "show nodes",
    "pragma table_info('nodes')",
    "PRAGMA version;",
    "call pragma_table_info('nodes')",
    "call duckdb_views()",
    "values (1, 'ñ;'), (2, 'drop');;",
    "; select 1 as checkpoint, 2 as copy -- the end",
    "-- first\n(select 1) union all (select 2); /* last; */",
]
WRITES = [
    "",
    "; -- nothing",
    "select 1; select 2",
    "drop view nodes",
    "create table mine as pivot nodes on node_type",
    "create temporary table mine as pivot nodes on node_type",
    "copy (select 1) to '{new}'",
    "copy (pivot nodes on node_type) to '{ours}' (use_tmp_file false)",
    "with done as (copy (select 1) to '{ours}' (use_tmp_file false)) select 1",
    "with done as (copy (select 1) to '{ours}' (use_tmp_file false)) pivot nodes on node_type",
    "with gone as (delete from events returning *) from gone",
    "with one as (select 1) delete from events",
    "explain analyze copy (select 1) to '{ours}' (use_tmp_file false)",
    "explain (analyze) with done as (copy (select 1) to '{ours}' (use_tmp_file false)) select 1",
    "explain analyze delete from events",
    "attach '{new}'",
    "export database '{new}'",
    "set threads = 1",
    "pragma threads = 1",
    "pragma enable_profiling",
    "pragma import_database('{new}')",
    "call checkpoint()",
    'from "checkpoint" /* now */ ()',
]


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sql")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BRAIN_HOME", str(folder / "home"))
        space = Workspace(folder)
        space.build(NOTE)
        yield space


def test_json_and_lists_are_values(compiled):
    [row] = compiled.brain.sql("select aliases, properties from nodes where node_type = 'Document'")
    assert (row["aliases"], row["properties"]["rating"]) == (["x"], 5)


@pytest.mark.parametrize("query", READS)
def test_every_statement_that_reads_is_taken_in_every_format(compiled, query):
    rows, csv, parquet = compiled.brain.sql(query), io.BytesIO(), io.BytesIO()
    assert compiled.brain.sql_to(query, csv, format="csv") == len(rows) > 0
    compiled.brain.sql_to(query, parquet, format="parquet")
    assert pq.read_table(parquet).shape == (len(rows), len(rows[0]))
    assert csv.getvalue().startswith(next(iter(rows[0])).encode())


def test_a_pivot_has_a_column_for_each_value(compiled):
    query = "pivot (select node_type from nodes) on node_type using count(*)"
    assert compiled.brain.sql(query) == [{"Concept": 1, "Document": 1, "Person": 1}]


@pytest.mark.parametrize("query", WRITES)
def test_a_statement_that_writes_is_refused(compiled, tmp_path, query):
    ours = next(compiled.folder.lake.rglob("nodes/*.parquet"))
    before = ours.read_bytes()
    with pytest.raises(UsageError, match="one statement that only reads"):
        compiled.brain.sql(query.format(new=tmp_path / "new", ours=ours))
    assert ours.read_bytes() == before and not (tmp_path / "new").exists()


@pytest.mark.parametrize("query", ["from '{}'", "call read_text('{}')", "explain analyze from '{}'", "pivot '{}' on a"])
def test_no_other_file_is_read(compiled, tmp_path, query):
    (tmp_path / "other.csv").write_text("a\n1\n")
    with pytest.raises(UsageError, match="no other file"):
        compiled.brain.sql(query.format(tmp_path / "other.csv"))


@pytest.mark.parametrize(
    ("query", "said"), [("from nope", "The tables are"), ("select nope", "nope"), ("selec 1", "Parser")]
)
def test_a_mistake_is_named(compiled, query, said):
    with pytest.raises(UsageError, match=said):
        compiled.brain.sql(query)
