"""Sources that are no files. They are text that the journal holds, and take the same path as any file."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from brain_pipeline.journal.store import Journal, append_entries

JOURNAL_KIND = "source"
ERASURE_KIND = "erasure"


class GeneratedSource(NamedTuple):
    origin: str
    """What made it, such as `memory`. Its folder is called `@` and this."""
    path: str
    """Its ending chooses the parser."""
    text: str | bytes
    """Bytes are decoded as any file's are."""

    @property
    def content(self) -> bytes:
        return self.text if isinstance(self.text, bytes) else self.text.encode(errors="replace")


def record_source(journal: Journal, origin: str, path: str, text: str | None) -> None:
    """Add or replace a generated source for the next compile. None withdraws it."""
    with journal.writing() as connection:
        write_source(connection, origin, path, text)


def write_source(connection: sqlite3.Connection, origin: str, path: str, text: str | None) -> None:
    """`record_source`, as a part of the caller's transaction."""
    append_entries(connection, JOURNAL_KIND, [(f"{origin}/{path}", {"origin": origin, "path": path, "text": text})])


def erase_source(connection: sqlite3.Connection, origin: str, path: str) -> None:
    """Withdraw a source, blank every version of it in the journal, and leave word for `gc`."""
    ref = f"{origin}/{path}"
    blank = "update entries set payload = json_set(payload, '$.text', null) where kind = ? and ref = ?"
    if connection.execute(blank, (JOURNAL_KIND, ref)).rowcount:
        write_source(connection, origin, path, None)
        append_entries(connection, ERASURE_KIND, [(ref, {})])


def journal_sources(journal: Journal, upto: int) -> Iterator[GeneratedSource]:
    for entry in journal.latest(JOURNAL_KIND, upto=upto):
        if entry.payload["text"] is not None:
            yield GeneratedSource(**entry.payload)


def changed_sources(journal: Journal, after: int) -> dict[str, GeneratedSource | None]:
    """What a snapshot at this sequence number has wrong, by `source_id`: the source as it is now, or None if gone."""
    return {
        f"@{entry.ref}": None if entry.payload["text"] is None else GeneratedSource(**entry.payload)
        for entry in journal.latest(JOURNAL_KIND, after=after)
    }


def erased_sources(journal: Journal, after: int) -> set[str]:
    """The sources that were forgotten after a sequence number. A snapshot from then that has one holds its text."""
    return {f"@{entry.ref}" for entry in journal.latest(ERASURE_KIND, after=after)}
