"""Sources that are no files. They are Markdown that the brain holds, and take the same path as any file."""

from collections.abc import Iterator
from typing import NamedTuple

from brain_pipeline.journal.store import Journal

JOURNAL_KIND = "source"


class GeneratedSource(NamedTuple):
    origin: str
    """What made it, such as `memory`. Its folder is called `@` and this."""
    path: str
    """Its ending chooses the parser."""
    text: str


def record_source(journal: Journal, origin: str, path: str, text: str | None) -> None:
    """Add or replace a generated source for the next compile. None withdraws it."""
    journal.append(JOURNAL_KIND, [(f"{origin}/{path}", {"origin": origin, "path": path, "text": text})])


def journal_sources(journal: Journal, upto: int) -> Iterator[GeneratedSource]:
    for entry in journal.latest(JOURNAL_KIND, upto=upto):
        if entry.payload["text"] is not None:
            yield GeneratedSource(**entry.payload)
