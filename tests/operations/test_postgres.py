"""Dagster's instance on Postgres, set up as docs/deployment.md shows."""

import re
import sys
from contextlib import closing

import psycopg2
import pytest

from brain_pipeline import BrainError
from brain_pipeline.resources.instance import instance_folder, open_instance
from tests.operations.postgres_server import PASSWORD, USER, postgres_server
from tests.support import REPOSITORY


def add_settings(home, text):
    with (instance_folder(home) / "dagster.yaml").open("a", encoding="utf-8") as file:
        file.write(text)


def documented_settings(port=1):
    page = (REPOSITORY / "docs/deployment.md").read_text(encoding="utf-8")
    text = re.search(r"```yaml\n(storage:.*?)```", page, re.DOTALL)[1]
    return text.replace("db.internal", "127.0.0.1").replace("5432", str(port)).replace(": dagster", ": postgres")


def recorded_runs(port):
    server = psycopg2.connect(host="127.0.0.1", port=port, dbname="postgres", user=USER, password=PASSWORD)
    with closing(server), server.cursor() as cursor:
        cursor.execute("select pipeline_name, status from runs order by id")
        return cursor.fetchall()


@pytest.mark.postgres
def test_compiles_are_recorded_in_postgres_and_a_stopped_server_is_named(space, home, monkeypatch):
    monkeypatch.setenv("DAGSTER_PG_PASSWORD", PASSWORD)
    with postgres_server() as port:
        add_settings(home, documented_settings(port))
        space.write({"a.md": "Marta Okonedo founded Quillon Works."})
        assert space.run("compile")["files"]["added"] == 1
        space.write({"b.md": "Ivo Brandvold wrote to Marta Okonedo."})
        assert space.brain.compile().files.added == 1
        assert recorded_runs(port) == [("compile", "SUCCESS")] * 2
        assert list(home.glob("dagster/**/*.db")) == []

        space.write({"b.md": "Ivo Brandvold wrote again."})
        space.brain.compile()
        assert space.brain.gc(keep=1).runs_removed == 1  # The first one observed the recipe.
        assert len(recorded_runs(port)) == 2

    assert not space.brain.compile().changed
    space.write({"c.md": "More."})
    error = space.run("compile", expect=1)
    assert "Connection refused" in error and "Check that the server is up" in error
    assert "delete" not in error and PASSWORD not in error
    assert space.brain.query("Quillon Works").citations[0].path == "a.md"


def test_postgres_without_the_extra_names_it(home, monkeypatch):
    add_settings(home, documented_settings())
    monkeypatch.setitem(sys.modules, "dagster_postgres", None)
    with pytest.raises(BrainError, match=r"brain-pipeline\[postgres\]"), open_instance(home):
        pass


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (documented_settings(), "DAGSTER_PG_PASSWORD"),
        (documented_settings().replace("hostname", "host"), "hostname"),
        ("storage:\n  postgres:\n    postgres_url: secret: x\n", "not valid YAML"),
    ],
    ids=["unset variable", "unknown key", "broken YAML"],
)
def test_a_fault_in_the_settings_is_named(home, monkeypatch, text, cause):
    monkeypatch.delenv("DAGSTER_PG_PASSWORD", raising=False)
    add_settings(home, text)
    with pytest.raises(BrainError, match=cause) as raised, open_instance(home):
        pass
    assert "dagster.yaml" in str(raised.value) and "secret" not in str(raised.value)
