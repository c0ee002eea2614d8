"""The journal's file, and its ordered log of entries. The latest entry of a kind and ref is that thing's state.

The log holds what a compile reads. Events, memories and tags have tables of their own, so that writing to them makes
no work for a compile.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from brain_pipeline.core.database import open_database, transaction
from brain_pipeline.journal.migrations import MIGRATIONS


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

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, which has the write lock from its start."""
        with self.connect() as connection, transaction(connection):
            yield connection

    def append(self, kind: str, entries: Iterable[tuple[str, Mapping[str, Any]]]) -> int:
        """Record (ref, payload) pairs, all of them or none. Returns the last one's sequence number."""
        with self.writing() as connection:
            append_entries(connection, kind, entries)
            return int(connection.execute("select coalesce(max(seq), 0) from entries").fetchone()[0])

    def take_back(self, seq: int, kinds: Collection[str], *, entirely: bool = False) -> str | None:
        """Give each ref of the `append` that ended at `seq` its earlier payload again, or else an empty one.

        With `entirely` it is always the empty one.
        Returns their kind. If that is not among `kinds`, it does nothing and returns None.
        """
        query = """
            select kind, ref, (
                select payload from entries where kind = made.kind and ref = made.ref and seq < made.seq
                order by seq desc limit 1
            )
            from entries made
            where (kind, recorded_at) = (select kind, recorded_at from entries where seq = :seq) and seq <= :seq"""
        with self.writing() as connection:
            rows = connection.execute(query, {"seq": seq}).fetchall()
            if not rows or (kind := str(rows[0][0])) not in kinds:
                return None
            payloads = [(ref, json.loads(earlier) if earlier and not entirely else {}) for _, ref, earlier in rows]
            append_entries(connection, kind, payloads)
        return kind

    def last_seq(self) -> int:
        if not self.path.exists():
            return 0
        with self.connect() as connection:
            return int(connection.execute("select coalesce(max(seq), 0) from entries").fetchone()[0])

    def latest(self, kind: str, *, upto: int | None = None, after: int = 0) -> list[Entry]:
        """The last entry for each ref, oldest first, among those with sequence numbers above `after` and `upto` one."""
        if not self.path.exists():
            return []
        query = """select max(seq), recorded_at, kind, ref, payload from entries
                   where kind = :kind and seq > :after and (:upto is null or seq <= :upto) group by ref order by 1"""
        with self.connect() as connection:
            rows = connection.execute(query, {"kind": kind, "upto": upto, "after": after}).fetchall()
        return [
            Entry(seq, datetime.fromisoformat(at), kind, ref, json.loads(body)) for seq, at, kind, ref, body in rows
        ]


def append_entries(connection: sqlite3.Connection, kind: str, entries: Iterable[tuple[str, Mapping[str, Any]]]) -> None:
    """`Journal.append`, as a part of the caller's transaction."""
    now = datetime.now(UTC).isoformat()
    rows = [(now, kind, ref, json.dumps(payload)) for ref, payload in entries]
    connection.executemany("insert into entries (recorded_at, kind, ref, payload) values (?, ?, ?, ?)", rows)
