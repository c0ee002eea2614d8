"""The inside of a Markdown paragraph: its text without markup, and marks where links, tags and code stood."""

import html
import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

import regex
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from brain_pipeline.schema.documents import FIELD, URL, Span
from brain_pipeline.sources.addresses import web_address, with_addresses
from brain_pipeline.sources.parsers.text import plain_boxes, raised, unwrap

WIKILINK = re.compile(r"(!?)\[\[([^\[\]\n|\x01]+?)(?:\\?[|\x01]((?:[^\[\]\n]|\[[^\[\]\n]*\])*))?\]\]")
HIDDEN_PIPE = "\x01"
"""Stands for the pipe in a wikilink while blocks are parsed, so that it ends no table cell."""
# Only real elements are markup: `<name>` in a usage line is text.
HTML_MARKUP = re.compile(
    r"<!--(?:(?!<!--).)*?-->|</?(?:a|abbr|audio|b|big|blockquote|br|center|cite|code|dd|del|details|div|dl|dt|em|figcaption|figure"
    r"|font|h[1-6]|hr|i|iframe|img|ins|kbd|li|mark|ol|p|picture|pre|s|section|small|source|span|strong|sub|summary"
    r"|sup|table|tbody|td|tfoot|th|thead|tr|u|ul|video|caption|col|colgroup|strike|aside)(?:\s[^<>]*)?/?>",
    re.DOTALL | re.IGNORECASE,
)
_IN_A_TAG = r"\w\p{M}\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}"
# A tag is not all digits, and neither is it a colour.
_TAG = regex.compile(
    r"(?<!\S)#(?!(?=[a-fA-F]*\d|(?P<same>\w)\g<same>{5})[0-9a-fA-F]{6}\b)"
    rf"(?=[\d_/-]*+[{_IN_A_TAG}])(?!\p{{M}})(?P<tag>[{_IN_A_TAG}][{_IN_A_TAG}/-]*)"
)
_FIELD_NAME = r"(?P<name>[^\W_][\w /-]{0,60}?) ?::"
_FIELDS = (
    re.compile(rf"^(?:\[.\] )?{_FIELD_NAME} +(?P<value>.+)", re.MULTILINE),
    re.compile(rf"\[{_FIELD_NAME} *(?P<value>[^\[\]\n]+)\]"),
    re.compile(rf"\({_FIELD_NAME} +(?P<value>[^()\n]+)\)"),
)
_INLINE_QUERY = re.compile(r"\$= ?\S|= ?(?:this\.|\[\[|[a-z]+\()")
_BREAK = re.compile(r"<(?:br|li)\b", re.IGNORECASE)
_IMAGE_SIZE = re.compile(r"(?:^|\|)\d+(?:x\d+)?$")
_HREF = re.compile(r"""<a\s[^<>]*?href=["']([^"']*)""", re.IGNORECASE)
_CHECKBOX = re.compile(r"""<input\s[^<>]*type=["']?checkbox""", re.IGNORECASE)
_HIGHLIGHT = re.compile(r"==(?=[^\s=])(.{0,2000}?[^\s=])==(?![\w=])")
_EXTERNAL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//|www\.")
_ADDRESS_AFTER = re.compile(r"\([^\s()]*[/.#:][^\s()]*[ )]")
_VERBATIM = re.compile(r"\$\$.+?\$\$|<code\b[^<>]*>((?:(?!<code\b).)*?)</code>", re.DOTALL | re.IGNORECASE)
_ARROWS = ("←", "<-", "⇐", "<=")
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


def highlight_rule(state: StateInline, silent: bool) -> bool:
    """A markdown-it rule that reads `==words==` as its words."""
    found = _HIGHLIGHT.match(state.src, state.pos, state.posMax)
    if not found or state.src[state.pos - 1 : state.pos].isalnum():
        return False
    if not silent:
        limit = state.posMax
        state.pos, state.posMax = found.span(1)
        state.md.inline.tokenize(state)
        state.posMax = limit
    state.pos = found.end()
    return True


def link_target(written: str) -> str:
    """The file that a wikilink names, without its heading or block. It is empty for a link within the note."""
    return written.partition("#")[0].strip()


def render_inline(tokens: Sequence[Token]) -> tuple[str, tuple[Span, ...]]:
    text, opened, bold = "", 0, 0
    href, after_dropped = "", False
    marks: list[Span] = []
    tokens = list(_asserted(tokens))
    for before, token in zip([None, *tokens], tokens, strict=False):
        start = len(text)
        after_dropped = before is not None and (
            before.type == "dropped" or (after_dropped and before.type.endswith("_close"))
        )
        if token.type == "text":
            if before and before.type == "html_inline" and before.content.lower() == "<sup>":
                text += raised(text, token.content)
            words = plain_boxes(token.content)
            if after_dropped and text[-1:] in ("", " ", "\n"):
                words = words.lstrip(" ")
                if words.startswith(_ARROWS) and text.rstrip(" ")[-1:].isalpha():
                    text += "[…] "  # A remark on the struck words would read as the rest of their sentence.
                text = text.rstrip(" ") if words[:1] in tuple(".,;:!?") else text
                start = len(text)
            text += words
            if "#" in token.content:
                marks += (Span("tag", *tag.span(), tag["tag"]) for tag in _TAG.finditer(text, start))
        elif token.type == "text_special":
            text += token.content
        elif token.type in ("softbreak", "hardbreak") or (token.type == "html_inline" and _BREAK.match(token.content)):
            text = text.rstrip(" ")
            text += "\n" if text[-1:] not in ("", "\n") else ""
        elif token.type == "code_inline":
            text += f"`{token.content}`"
            marks.append(Span("literal", start, len(text)))
        elif token.type == "link_open" or (token.type == "html_inline" and _HREF.match(token.content)):
            anchor = _HREF.match(token.content)
            opened, href = start, html.unescape(anchor[1]) if anchor else str(token.attrs["href"])
        elif token.type == "link_close" or (token.type == "html_inline" and token.content.lower() == "</a>"):
            if target := _local(href) or web_address(href):
                text += "" if text[opened:].strip() or after_dropped else target
                marks.append(Span("link" if _local(href) else URL, opened, len(text), target))
            href = ""
        elif token.type == "html_inline" and _CHECKBOX.match(token.content):
            text += "[x]" if "checked" in token.content.lower() else "[ ]"
        elif token.type == "html_inline":
            text += HTML_MARKUP.sub("", token.content)
        elif token.type == "wikilink":
            text += _shown(token)
            if name := link_target(token.info):
                marks.append(Span("embed" if token.markup else "link", start, len(text), name))
        elif token.type == "image":
            name = _local(str(token.attrs["src"]))
            text += _IMAGE_SIZE.sub("", token.content) or name.rpartition("/")[2]
            marks.append(Span("literal", start, len(text)))
            if name:
                marks.append(Span("embed", start, len(text), name))
        elif token.type == "strong_open":
            bold = start
        elif token.type == "strong_close":
            marks.append(Span("strong", bold, start))
    text = unwrap(text.rstrip()).replace(HIDDEN_PIPE, "|")
    marks = list(with_addresses(text, marks))
    kept = (mark._replace(char_end=min(mark.char_end, len(text))) for mark in (*marks, *_fields(text, marks)))
    return text, tuple(sorted((mark for mark in kept if mark.char_start < mark.char_end), key=lambda mark: mark[1:3]))


def _asserted(tokens: Sequence[Token]) -> Iterator[Token]:
    """Struck words and Dataview's queries give way to a token `dropped`. A block's id is cut from its line."""
    depth = 0
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        depth += {"s_open": 1, "s_close": -1}.get(token.type, 0)
        if depth or (token.type == "text" and not token.content):
            continue
        if token.type == "s_close" or (token.type == "code_inline" and _INLINE_QUERY.match(token.content)):
            yield Token("dropped", "", 0)
        elif token.type == "text" and "^" in token.content and (following is None or following.type == "softbreak"):
            yield token.copy(content=_BLOCK_ID.sub("", token.content))
        else:
            yield token


def _fields(text: str, marks: Sequence[Span]) -> Iterator[Span]:
    """Dataview's `name:: value`, on a line of its own or in brackets."""
    if "::" not in text:
        return
    in_code = {place for mark in marks if mark.kind == "literal" for place in range(mark.char_start, mark.char_end)}
    for found in (found for form in _FIELDS for found in form.finditer(text)):
        if found.end("name") not in in_code:
            yield Span("literal", *found.span("name"))
            yield Span(FIELD, *found.span("value"), found["name"])


def _shown(token: Token) -> str:
    # An embed's text after the pipe is a width.
    if token.content and not token.markup:
        return token.content
    note, _, anchor = token.info.partition("#")
    name = note.strip().rpartition("/")[2].removesuffix(".md")
    return " > ".join(part for part in (name, "" if anchor.startswith("^") else anchor) if part) or token.info


def _local(href: str) -> str:
    return "" if _EXTERNAL.match(href) else unquote(href.partition("#")[0].partition("?")[0]).strip()
