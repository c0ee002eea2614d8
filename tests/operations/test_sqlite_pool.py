import sqlite3

import pytest
from sqlalchemy import Column, MetaData, NullPool, Table, Text, create_engine

from brain_pipeline.resources.sqlite_pool import pooling_sqlite


def connect(path):
    return create_engine(f"sqlite:///{path}", poolclass=NullPool).connect()


def driver_of(path):
    with connect(path) as connection:
        return connection.connection.dbapi_connection


def test_only_idle_connections_to_the_folder_are_reused_and_all_are_closed(tmp_path):
    (tmp_path / "home").mkdir()
    ours, other = tmp_path / "home/runs.db", tmp_path / "other.db"
    with pooling_sqlite(tmp_path / "home"):
        first = driver_of(ours)
        with connect(ours) as held:
            assert held.connection.dbapi_connection is first
            assert driver_of(ours) is not first
        assert driver_of(other) is not driver_of(other)
    with pytest.raises(sqlite3.ProgrammingError, match="closed"):
        first.execute("select 1")
    assert driver_of(ours) is not driver_of(ours)


def test_a_statement_is_compiled_once_for_all_engines_in_the_folder_and_keeps_its_own_values(tmp_path):
    events = Table("events", MetaData(), Column("text", Text))

    def insert(path, text):
        with connect(path) as connection, connection.begin():
            events.create(connection, checkfirst=True)
            compiled = connection.execute(events.insert().values(text=text)).context.compiled
            return compiled, connection.execute(events.select()).scalars().all()

    with pooling_sqlite(tmp_path / "home"):
        (tmp_path / "home").mkdir()
        paths = [tmp_path / name for name in ("home/one.db", "home/two.db", "other.db")]
        (first, one), (second, two), (other, _) = (insert(path, path.stem) for path in paths)
    assert (one, two) == (["one"], ["two"])
    assert first is second and other is not first
