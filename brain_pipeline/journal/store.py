"""The journal: one ordered log of entries in SQLite. The latest entry of a kind and ref is that thing's state."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from brain_pipeline.core.database import open_database, transaction

MIGRATIONS = (
    """create table entries (
        seq integer primary key autoincrement,
        recorded_at text not null,
        kind text not null,
        ref text not null,
        payload text not null
    );
    create index entries_by_ref on entries (kind, ref, seq)""",
)


@dataclass(frozen=True, slots=True)
class Entry:
    seq: int
    recorded_at: datetime
    kind: str
    ref: str
    payload: dict[str, Any]


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        with open_database(self.path, MIGRATIONS) as connection:
            yield connection

    def append(self, kind: str, entries: Iterable[tuple[str, Mapping[str, Any]]]) -> None:
        """Record (ref, payload) pairs, all of them or none."""
        now = datetime.now(UTC).isoformat()
        rows = [(now, kind, ref, json.dumps(payload)) for ref, payload in entries]
        with self.connect() as connection, transaction(connection):
            connection.executemany("insert into entries (recorded_at, kind, ref, payload) values (?, ?, ?, ?)", rows)

    def last_seq(self) -> int:
        if not self.path.exists():
            return 0
        with self.connect() as connection:
            return int(connection.execute("select coalesce(max(seq), 0) from entries").fetchone()[0])

    def latest(self, kind: str, *, upto: int | None = None) -> list[Entry]:
        """The last entry for each ref, oldest first. `upto` reads the journal as it stood at a sequence number."""
        if not self.path.exists():
            return []
        query = """select max(seq), recorded_at, kind, ref, payload from entries
                   where kind = :kind and (:upto is null or seq <= :upto) group by ref order by 1"""
        with self.connect() as connection:
            rows = connection.execute(query, {"kind": kind, "upto": upto}).fetchall()
        return [
            Entry(seq, datetime.fromisoformat(at), kind, ref, json.loads(body)) for seq, at, kind, ref, body in rows
        ]
