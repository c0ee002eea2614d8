"""Web and mail addresses in text."""

import re
from collections.abc import Sequence

from brain_pipeline.schema.documents import URL, Span

_ADDRESS = re.compile(r"\b(?:https?://|www\.)[^\s<>]*[^\s<>.,;:!?)\]\"']|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")


def addresses(text: str) -> tuple[Span, ...]:
    """Each address is marked as literal, so that nobody looks for names in it, and one on the web as a URL too."""
    if "@" not in text and "://" not in text and "www." not in text:
        return ()
    marks = []
    for found in _ADDRESS.finditer(text):
        marks.append(Span("literal", *found.span()))
        if target := web_address(found[0]):
            marks.append(Span(URL, *found.span(), target))
    return tuple(marks)


def with_addresses(text: str, marks: Sequence[Span]) -> tuple[Span, ...]:
    """Add the marks of the addresses that are written out. A link that shows an address keeps its own target."""
    linked = {mark.char_start for mark in marks if mark.kind == URL}
    found = (mark for mark in addresses(text) if mark.kind != URL or mark.char_start not in linked)
    return tuple(dict.fromkeys((*marks, *found)))


def web_address(written: str) -> str:
    """The address that a link's target has on the web. It is empty for any other target."""
    written = written.strip()
    if written.lower().startswith(("www.", "//")):
        return f"https://{written.removeprefix('//')}"
    return written if written.lower().startswith(("http://", "https://")) else ""
