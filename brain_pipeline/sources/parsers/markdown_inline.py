"""The inside of a Markdown paragraph: its text without markup, and marks where links, tags and code stood."""

import html
import re
from collections.abc import Sequence
from urllib.parse import unquote

import regex
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from brain_pipeline.schema.documents import Span
from brain_pipeline.sources.parsers.text import addresses, raised, unwrap

WIKILINK = re.compile(r"(!?)\[\[([^\[\]\n|\x01]+?)(?:\\?[|\x01]((?:[^\[\]\n]|\[[^\[\]\n]*\])*))?\]\]")
HIDDEN_PIPE = "\x01"
"""Stands for the pipe in a wikilink while blocks are parsed, so that it ends no table cell."""
# Only real elements are markup: `<name>` in a usage line is text.
HTML_MARKUP = re.compile(
    r"<!--.*?-->|</?(?:a|abbr|audio|b|big|blockquote|br|center|cite|code|dd|del|details|div|dl|dt|em|figcaption|figure"
    r"|font|h[1-6]|hr|i|iframe|img|ins|kbd|li|mark|ol|p|picture|pre|s|section|small|source|span|strong|sub|summary"
    r"|sup|table|tbody|td|th|thead|tr|u|ul|video)(?:\s[^<>]*)?/?>",
    re.DOTALL | re.IGNORECASE,
)
_TAG = regex.compile(
    r"(?<!\S)#(?!(?=[a-fA-F]*\d|(?P<same>\w)\g<same>{5})[0-9a-fA-F]{6}\b)(?=[\w/-]*\p{L})(?P<tag>\w[\w/-]*)"
)
_EXTERNAL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//|www\.")
_ADDRESS_AFTER = re.compile(r"\([^\s()]*[/.#:][^\s()]*[ )]")
_VERBATIM = re.compile(r"\$\$.+?\$\$|<code\b[^<>]*>(.*?)</code>", re.DOTALL | re.IGNORECASE)
_BLOCK_ID = re.compile(r"(?:^| )\^[A-Za-z0-9-]+$")


def wikilink_rule(state: StateInline, silent: bool) -> bool:
    """A markdown-it rule for `[[target|text]]` and `![[target]]`. Code spans and escapes are consumed before it."""
    found = WIKILINK.match(state.src, state.pos, state.posMax)
    if not found or (_ADDRESS_AFTER.match(state.src, found.end()) and not found[1]):
        return False
    if not silent:
        token = state.push("wikilink", "", 0)
        token.markup, token.info, token.content = found[1], found[2].strip(), (found[3] or "").strip()
    state.pos = found.end()
    return True


def verbatim_rule(state: StateInline, silent: bool) -> bool:
    """A markdown-it rule for `<code>` and `$$` formulas, in which nothing is a link or a tag."""
    found = _VERBATIM.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        state.push("code_inline", "", 0).content = found[0] if found[1] is None else html.unescape(found[1])
    state.pos = found.end()
    return True


def link_target(written: str) -> str:
    """The file that a wikilink names, without its heading or block. It is empty for a link within the note."""
    return written.partition("#")[0].strip()


def render_inline(tokens: Sequence[Token]) -> tuple[str, tuple[Span, ...]]:
    text, opened, bold = "", 0, 0
    target = ""
    marks: list[Span] = []
    for before, token in zip([None, *tokens], tokens, strict=False):
        start = len(text)
        if token.type == "text":
            if before and before.type == "html_inline" and before.content.lower() == "<sup>":
                text += raised(text, token.content)
            text += token.content
            if "#" in token.content:
                marks += (Span("tag", *tag.span(), tag["tag"]) for tag in _TAG.finditer(text, start))
        elif token.type == "text_special":
            text += token.content
        elif token.type in ("softbreak", "hardbreak"):
            text += "\n"
        elif token.type == "code_inline":
            text += f"`{token.content}`"
            marks.append(Span("literal", start, len(text)))
        elif token.type == "html_inline":
            text += " " if token.content.lower().startswith("<br") else HTML_MARKUP.sub("", token.content)
        elif token.type == "wikilink":
            text += _shown(token)
            if name := link_target(token.info):
                marks.append(Span("embed" if token.markup else "link", start, len(text), name))
        elif token.type == "image":
            name = _local(str(token.attrs["src"]))
            text += token.content or name.rpartition("/")[2]
            marks.append(Span("literal", start, len(text)))
            if name:
                marks.append(Span("embed", start, len(text), name))
        elif token.type == "strong_open":
            bold = start
        elif token.type == "strong_close":
            marks.append(Span("strong", bold, start))
        elif token.type == "link_open":
            opened, target = start, _local(str(token.attrs["href"]))
        elif token.type == "link_close" and target:
            text += "" if text[opened:].strip() else target
            marks.append(Span("link", opened, len(text), target))
    text = _BLOCK_ID.sub("", unwrap(text)).replace(HIDDEN_PIPE, "|")
    kept = (mark._replace(char_end=min(mark.char_end, len(text))) for mark in (*marks, *addresses(text)))
    return text, tuple(sorted((mark for mark in kept if mark.char_start < mark.char_end), key=lambda mark: mark[1:3]))


def _shown(token: Token) -> str:
    # An embed's text after the pipe is a width.
    if token.content and not token.markup:
        return token.content
    note, _, anchor = token.info.partition("#")
    name = note.strip().rpartition("/")[2].removesuffix(".md")
    return " > ".join(part for part in (name, "" if anchor.startswith("^") else anchor) if part) or token.info


def _local(href: str) -> str:
    return "" if _EXTERNAL.match(href) else unquote(href.partition("#")[0].partition("?")[0]).strip()
