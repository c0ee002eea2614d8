"""Runs every query of docs/queries.md on the example notes. Those of the marts run in their own test."""

import re

import duckdb
import pytest

from tests.support import REPOSITORY


def examples(language, of_marts=False):
    page = (REPOSITORY / "docs/queries.md").read_text(encoding="utf-8")
    found = re.findall(rf"^```{language}\n(.*?)^```", page, flags=re.DOTALL | re.MULTILINE)
    found = [each for each in found if ("marts." in each) == of_marts]
    assert found
    return found


def compiled(space):
    space.brain.set_config("brain.sources", [str(REPOSITORY / "examples/notes")])
    space.build(projections=["graph_load"])
    return space.brain


def test_the_sql_and_python_examples_find_something(space, monkeypatch):
    brain = compiled(space)
    monkeypatch.chdir(brain.path)
    with duckdb.connect("graph/brain.duckdb", read_only=True) as database:
        for query in examples("sql"):
            assert len(brain.sql(query)) == len(database.sql(query).fetchall()) > 0, query
    for code in examples("python"):
        exec(code, names := {})
        assert names["result"].height, code


@pytest.mark.neo4j
def test_the_cypher_examples_find_something(make_space):
    space = make_space("neo4j", domain="general")
    brain = compiled(space)
    for query in examples("cypher"):
        assert brain.cypher(query), query
