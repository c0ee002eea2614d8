"""Markdown as Obsidian and Foam write it: CommonMark with tables, footnotes, frontmatter, wikilinks and tags."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, reference
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from brain_pipeline.schema.documents import Block, Parsed, Span
from brain_pipeline.sources.parsers import SourceFile
from brain_pipeline.sources.parsers.frontmatter import is_left_open, read_frontmatter, split_frontmatter
from brain_pipeline.sources.parsers.markdown_inline import (
    HIDDEN_PIPE,
    HTML_MARKUP,
    WIKILINK,
    render_inline,
    verbatim_rule,
    wikilink_rule,
)
from brain_pipeline.sources.parsers.text import CELL_SEPARATOR, SECTION_SEPARATOR

_DEFINITION = re.compile(r"(\[[^\[\]]+\]):\s*(\S*)")


def _reference_rule(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """`[Update]: done` is a remark, and defines a link only if it gives an address or its label is used."""
    found = _DEFINITION.match(state.src, state.bMarks[start] + state.tShift[start])
    if not found or found[2].startswith("[["):
        return False
    is_address = re.search(r"[/#:]|\.\w", found[2]) or state.src.lower().count(found[1].lower()) > 1
    return bool(is_address) and reference(state, start, end, silent)


# Without text_join an escaped `\#` stays a token of its own, and so is no tag.
_MARKDOWN = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"]).disable("text_join")
_MARKDOWN.use(footnote_plugin, inline=False, move_to_end=False).inline.ruler.before("link", "wikilink", wikilink_rule)
_MARKDOWN.inline.ruler.before("link", "verbatim", verbatim_rule)
_MARKDOWN.block.ruler.at("reference", _reference_rule)
_CODE = re.compile(r"<(pre|code)\b[^<>]*>(.*?)</\1>", re.DOTALL | re.IGNORECASE)
_SCRIPT = re.compile(r"<(script|style)\b.*?</\1>", re.DOTALL | re.IGNORECASE)
_CALLOUT = re.compile(r"\[!\w+\][+-]?\s*")
_TASK = re.compile(r"\[[ xX]\] ")


def parse(file: SourceFile) -> Parsed:
    parsed = Parsed([])
    text = file.text(parsed.warnings)
    frontmatter, body = split_frontmatter(text)
    if is_left_open(text):
        parsed.warnings.append("its frontmatter is never closed, so it was read as text. End it with a line of ---.")
    if frontmatter and not read_frontmatter(frontmatter, parsed, file):
        body = f"{frontmatter}\n{body}"
    body = WIKILINK.sub(lambda link: link[0] if "\\|" in link[0] else link[0].replace("|", HIDDEN_PIPE), body)
    # Blank lines in place of the frontmatter keep the line numbers those of the file.
    tokens = _MARKDOWN.parse("\n" * text.count("\n", 0, len(text) - len(body)) + body)
    outline: list[tuple[int, str]] = []
    at_start = True
    for level, block in _blocks(tokens):
        heading = " ".join(block.text.replace("`", "").split()) if level else ""
        if at_start and level == 1 and parsed.title in (None, heading):
            parsed.title = heading
            if any(mark.target for mark in block.marks):
                parsed.blocks.append(block)
        else:
            if level:
                outline = [entry for entry in outline if entry[0] < level] + [(level, heading)]
            parsed.blocks.append(replace(block, section=SECTION_SEPARATOR.join(name for _, name in outline)))
        at_start = False
    return parsed


def _blocks(tokens: Sequence[Token]) -> Iterator[tuple[int, Block]]:
    """Yield each block that has text, with its level if it is a heading and else 0."""
    depth, bullet = 0, ""
    cells: list[tuple[str, tuple[Span, ...]]] = []
    for before, token in zip([None, *tokens], tokens, strict=False):
        lines = (token.map[0] + 1, token.map[1]) if token.map else None
        block, level = None, 0
        if token.type == "list_item_open":
            bullet = "  " * depth + (f"{token.info}. " if token.info else "- ")
            depth += 1
        elif token.type == "list_item_close":
            depth -= 1
        elif token.type in ("fence", "code_block"):
            block = Block(token.content.strip("\n").replace(HIDDEN_PIPE, "|"), "code", lines=lines)
        elif token.type == "html_block":
            block = _html(token.content, lines)
        elif token.type == "tr_open":
            cells, row_lines = [], lines
        elif token.type == "tr_close":
            block = _row(cells, row_lines)
        elif token.type == "inline" and before:
            text, marks = render_inline(token.children or [])
            if before.type in ("th_open", "td_open"):
                cells.append((text, marks))
            elif before.type == "heading_open":
                block, level = Block(text, "heading", marks, lines=lines), int(before.tag[1])
            else:
                block, bullet = _paragraph(text, marks, lines, bullet), ""
        if block and block.text.strip(" |\n"):
            yield level, block


def _paragraph(text: str, marks: tuple[Span, ...], lines: tuple[int, int] | None, bullet: str) -> Block:
    """A task's box moves into the prefix, and a callout's label is dropped."""
    opening = _TASK.match(text) if bullet else _CALLOUT.match(text)
    if opening:
        cut = opening.end()
        text, marks = text[cut:], tuple(mark.moved(-cut) for mark in marks if mark.char_start >= cut)
    if bullet:
        return Block(text, "item", marks, lines=lines, prefix=bullet + (opening[0] if opening else ""))
    return Block(text, "prose", marks, lines=lines)


def _row(cells: list[tuple[str, tuple[Span, ...]]], lines: tuple[int, int] | None) -> Block:
    marks: list[Span] = []
    offset = 0
    for text, cell_marks in cells:
        marks += (mark.moved(offset) for mark in cell_marks)
        offset += len(text) + len(CELL_SEPARATOR)
    return Block(CELL_SEPARATOR.join(text for text, _ in cells), "row", tuple(marks), lines=lines)


def _html(source: str, lines: tuple[int, int] | None) -> Block:
    """CommonMark reads no Markdown inside HTML, but people write links there, and Obsidian follows them."""
    bare = HTML_MARKUP.sub(" ", _CODE.sub(r"`` \2 ``", _SCRIPT.sub("", source)))
    words = "\n".join(" ".join(line.split()) for line in html.unescape(bare).split("\n") if line.strip())
    text, marks = render_inline(_MARKDOWN.parseInline(words)[0].children or [])
    return Block(text, "prose", marks, lines=lines)
