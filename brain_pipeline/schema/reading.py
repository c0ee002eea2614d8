"""A source and a page, as they are given to a reader."""

from datetime import date
from typing import Any

from brain_pipeline.schema.reports import Report


class TextSpan(Report):
    kind: str
    char_start: int
    """In code points from 0."""
    char_end: int
    target: str | None = None


class SourceChunk(Report):
    chunk_id: str
    ordinal: int
    """The position in the source, from 0."""
    locator: str
    stated_on: date | None
    text: str
    sentences: list[TextSpan]
    """The text's layout: `prose`, `heading`, `item`, `row` or `code`."""
    marks: list[TextSpan]
    """What the markup said, such as `link`, `url`, `tag` or `speaker`."""


class SourceText(Report):
    source_id: str
    path: str
    title: str
    origin: str
    """`file`, or what generated the source, such as `memory`."""
    format: str | None
    status: str
    """`ok`, or else `failed` or `skipped`, and then it has an `error` and no chunks."""
    error: str | None
    warnings: list[str]
    stated_on: date | None
    node_id: str | None
    """The node that stands for it."""
    cited_chunk_id: str | None
    """The chunk that was asked for, if one was."""
    chunks: list[SourceChunk]
    offset: int
    """The ordinal of the first of `chunks`."""
    total: int
    """How many chunks the whole source has."""


class PageLink(Report):
    page_id: str
    """What `Brain.page` takes: a node's id, or the path of a page that has no node, such as a month's."""
    node_id: str | None
    source_id: str | None
    """Set if the link leads to a source."""
    chunk_id: str | None
    """Set if it cites a passage of that source."""


class WikiPage(Report):
    page_id: str
    node_id: str | None
    """None for the index, a theme, a period and the like."""
    source_id: str | None
    """The source that the node stands for, if any."""
    title: str
    type: str | None
    path: str | None
    """From the vault's root. None if the wiki has no page for the node; `markdown` then lists its quotes."""
    properties: dict[str, Any]
    """The frontmatter."""
    markdown: str
    """Obsidian's Markdown below the frontmatter, with a person's notes. A line `^id` follows a source's passage."""
    links: dict[str, PageLink]
    """Where each `[[target|label]]` leads, by its target. One that leads nowhere is left out."""
