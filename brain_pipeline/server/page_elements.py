"""Turns a wiki page's Markdown into a tree of elements. It holds no HTML, so a browser never parses users' text."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode

from brain_pipeline.schema.reading import PageLink, WikiPage
from brain_pipeline.schema.reports import Report
from brain_pipeline.wiki.reader import LINK

_CALLOUT = re.compile(r"\[!(?P<kind>[\w-]+)\](?P<fold>[+-]?) *")
_UNSHOWN = re.compile(r"^(?:\^[\w-]+|<!--.*-->)[ \t]*$", re.MULTILINE)
"""A passage's id, and a comment on a line of its own."""
_WEB = re.compile(r"https?://|mailto:", re.IGNORECASE)


class Element(Report):
    tag: str
    """That of HTML, such as `p`, `li` or `details`."""
    children: "list[Element | str]" = []
    link: PageLink | None = None
    url: str | None = None
    """An address on the web."""
    tone: Literal["warning"] | None = None
    start: int | None = None
    """The number of a list's first item."""


def page_elements(page: WikiPage) -> list[Element | str]:
    tokens = _parser().parse(_UNSHOWN.sub("", page.markdown))
    return _children(SyntaxTreeNode(tokens), page.links)


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.inline.ruler.before("link", "wikilink", _wikilink)
    return parser


def _wikilink(state: StateInline, silent: bool) -> bool:
    if not (found := LINK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("wikilink", "a", 0)
        token.content, token.meta = found["label"] or found["target"], {"target": found["target"]}
    state.pos = found.end()
    return True


def _children(node: SyntaxTreeNode, links: Mapping[str, PageLink]) -> list[Element | str]:
    return [element for child in node.children for element in _elements(child, links)]


def _elements(node: SyntaxTreeNode, links: Mapping[str, PageLink]) -> Iterator[Element | str]:
    match node.type:
        case "text" | "text_special":
            yield node.content
        case "softbreak" | "hardbreak":
            yield Element(tag="br")
        case "code_inline":
            yield Element(tag="code", children=[node.content])
        case "fence" | "code_block":
            yield Element(tag="pre", children=[node.content])
        case "wikilink":
            link = links.get(node.meta["target"])
            yield Element(tag="a", children=[node.content], link=link) if link else node.content
        case "link" | "image":  # A picture is only linked, since to show it would call another server.
            yield from _link(str(node.attrs.get("href") or node.attrs.get("src") or ""), _children(node, links))
        case "blockquote":
            yield _quote_or_callout(_children(node, links))
        case "inline":
            yield from _children(node, links)
        case _:
            start = node.attrs.get("start")
            yield Element(tag=node.tag, children=_children(node, links), start=None if start is None else int(start))


def _link(address: str, children: list[Element | str]) -> list[Element | str]:
    if _WEB.match(address):
        return [Element(tag="a", children=children or [address], url=address)]
    if re.fullmatch(r"[\w-]+\.md", address):  # A neighbour of the index.
        link = PageLink(page_id=address, node_id=None, source_id=None, chunk_id=None)
        return [Element(tag="a", children=children, link=link)]
    return children


def _quote_or_callout(children: list[Element | str]) -> Element:
    """Obsidian's `> [!note]- Title` is a box that is folded."""
    opening = children[0].children if children and isinstance(children[0], Element) else []
    if not (opening and isinstance(opening[0], str) and (found := _CALLOUT.match(opening[0]))):
        return Element(tag="blockquote", children=children)
    end = next((n for n, each in enumerate(opening) if isinstance(each, Element) and each.tag == "br"), len(opening))
    title = Element(tag="summary" if found["fold"] else "h3", children=[opening[0][found.end() :], *opening[1:end]])
    below = [Element(tag="p", children=opening[end + 1 :])] if opening[end + 1 :] else []
    return Element(
        tag="details" if found["fold"] else "aside",
        children=[title, *below, *children[1:]],
        tone="warning" if found["kind"] in ("warning", "question") else None,
    )
