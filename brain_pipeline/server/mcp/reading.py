"""The tools that read a page of the wiki, and a source around a citation."""

import html
import re
from typing import Annotated

from mcp.server import MCPServer
from pydantic import Field

from brain_pipeline.core.budget import count_tokens, pack
from brain_pipeline.core.errors import UsageError
from brain_pipeline.core.terms import words
from brain_pipeline.schema.reading import SourceChunk, SourceText, WikiPage
from brain_pipeline.server.brains import BrainPool
from brain_pipeline.server.mcp.paging import DEFAULT_BUDGET, Budget, more, paged
from brain_pipeline.server.mcp.tool_support import BrainPath, tool
from brain_pipeline.wiki.reader import LINK

MAX_CHUNKS = 200
ENDING_TOKENS = 50
_ESCAPED = re.compile(r"\\([^\w\s]|_)")
_BLOCK_ID = re.compile(r"\^\w+")
_HEADING = re.compile(r"#{2,3} (.+)")


def add_tools(server: MCPServer, pool: BrainPool) -> None:
    @tool(server, read_only=True)
    def second_brain_source(
        id: Annotated[str, Field(description="A passage's id (`chunk_id`), or a source's id or path.")],
        offset: Annotated[int | None, Field(ge=0, description="Read on from this passage's number.")] = None,
        budget: Budget = DEFAULT_BUDGET,
        brain_path: BrainPath = None,
    ) -> str:
        """Read the original document: around a cited passage, or from its start.

        Use it when a quote or a citation is not enough: to see what led to a decision, who objected, or the rest of a
        list. Give the passage's id from any other tool to get it with the text before and after it.
        """
        brain = pool.at(brain_path).brain
        source = brain.source(id, offset=offset or 0, limit=MAX_CHUNKS)
        if source.cited_chunk_id and offset is not None:
            source = brain.source(source.source_id, offset=offset, limit=MAX_CHUNKS)
        return source_text(source, budget)

    @tool(server, read_only=True)
    def second_brain_page(
        id: Annotated[str, Field(description="A name, an id such as `person:ada-brennick`, or a page's path.")],
        offset: Annotated[int, Field(ge=0, description="Read on from this line.")] = 0,
        budget: Budget = DEFAULT_BUDGET,
        brain_path: BrainPath = None,
    ) -> str:
        """Read the wiki's page on one person, topic, project or meeting: where it stands, then its history by date.

        Use it for "where does X stand?", "what is the story of X?" and "who is X?" when you know the name. The page
        `index` shows what the brain is about. In `[words](id)`, the id is a page's or, if it is 16 hex digits, a
        passage's for second_brain_source. An unknown name is an error that lists candidates.
        """
        return page_text(pool.at(brain_path).brain.page(id), offset, budget)


def source_text(source: SourceText, budget: int) -> str:
    if source.error:
        raise UsageError(f"{source.source_id} was not read: {source.error}")
    day = f", {source.stated_on}" if source.stated_on else ""
    head = f"# {source.title} ({source.source_id}{day}; {source.total} passages)"
    passages = [_passage(chunk, source) for chunk in source.chunks]
    start = _window_start(source, passages, budget - ENDING_TOKENS - count_tokens(head))
    first = source.offset + start
    earlier = f"To read what comes before, give an offset under {first}. " if first else ""
    return paged(head, passages[start:], budget, lambda shown: (earlier + more(first + shown, source.total)).strip())


def _window_start(source: SourceText, passages: list[str], room: int) -> int:
    """What stands before the cited passage gets up to half of the room that it leaves, or what the end leaves."""
    if source.cited_chunk_id is None:
        return 0
    cited = [chunk.chunk_id for chunk in source.chunks].index(source.cited_chunk_id)
    room -= count_tokens(passages[cited]) + 1
    room -= sum(count_tokens(each) + 1 for each in pack(passages[cited + 1 :], room // 2, overhead=1, cut=False))
    return cited - len(pack(reversed(passages[:cited]), room, overhead=1, cut=False))


def _passage(chunk: SourceChunk, source: SourceText) -> str:
    facts = [
        f"passage {chunk.ordinal}",
        "the cited one" if chunk.chunk_id == source.cited_chunk_id else None,
        chunk.stated_on if chunk.stated_on != source.stated_on else None,
        # Most passages open with the last of their headings.
        None if chunk.sentences and chunk.sentences[0].kind == "heading" else chunk.locator,
    ]
    return f"\n[{', '.join(map(str, filter(None, facts)))}]\n{chunk.text}"


def page_text(page: WikiPage, offset: int, budget: int) -> str:
    lines = [_plain(line, page) for line in page.markdown.split("\n") if line.strip("> ")]
    lines = [line for line in lines[lines[:1] == [f"# {page.title}"] :] if not _BLOCK_ID.fullmatch(line)]

    def ending(shown: int) -> str:
        rest = offset + shown
        headings = [
            f"{found[1]} at {n}" for n, line in enumerate(lines) if n >= rest and (found := _HEADING.match(line))
        ]
        return more(rest, len(lines)) + (f" Sections: {'; '.join(_spread(headings))}." if headings else "")

    return paged(f"# {page.title} ({page.page_id})", lines[offset:], budget, ending)


def _spread(headings: list[str], most: int = 8) -> list[str]:
    """A long history has a heading for each month. The last section, a person's notes, is always named."""
    return [*headings[: -1 : -(-len(headings) // most)], headings[-1]]


def _plain(line: str, page: WikiPage) -> str:
    """Without Obsidian's escapes, and with each link's shortest id, or none where its words are that id."""

    def with_id(found: re.Match[str]) -> str:
        label, link = found["label"] or found["target"], page.links.get(found["target"])
        if link is None or words(label) == words(link.page_id.partition(":")[2]):
            return label
        return f"[{label}]({link.chunk_id or link.page_id})"

    return _ESCAPED.sub(r"\1", html.unescape(LINK.sub(with_id, line)))
