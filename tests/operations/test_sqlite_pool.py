import sqlite3

import pytest
from sqlalchemy import NullPool, create_engine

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
