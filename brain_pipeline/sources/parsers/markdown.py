"""Markdown as Obsidian and Foam write it: CommonMark with tables, footnotes, frontmatter, wikilinks and tags."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from lxml.html import tostring
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, reference
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from brain_pipeline.schema.documents import Block, Parsed, Range, Span
from brain_pipeline.sources.parsers import SourceFile
from brain_pipeline.sources.parsers.frontmatter import is_left_open, read_frontmatter, split_frontmatter
from brain_pipeline.sources.parsers.html_blocks import load_html
from brain_pipeline.sources.parsers.html_tables import holds_data, table_of
from brain_pipeline.sources.parsers.markdown_hidden import QUERY_LANGUAGES, visible, without_drawing
from brain_pipeline.sources.parsers.markdown_inline import (
    HIDDEN_PIPE,
    HTML_MARKUP,
    WIKILINK,
    highlight_rule,
    render_inline,
    verbatim_rule,
    wikilink_rule,
)
from brain_pipeline.sources.parsers.text import SECTION_SEPARATOR, as_task
from brain_pipeline.sources.tables import Cell, holds_values, table_blocks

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
_MARKDOWN.inline.ruler.before("link", "highlight", highlight_rule)
_MARKDOWN.block.ruler.at("reference", _reference_rule)
_CODE = re.compile(r"<(pre|code)\b[^<>]*>((?:(?!<\1\b).)*?)</\1>", re.DOTALL | re.IGNORECASE)
_SCRIPT = re.compile(r"<(script|style)\b(?:(?!<\1\b).)*?</\1>", re.DOTALL | re.IGNORECASE)
_ANCHOR = re.compile(r"""<a\s[^<>]*?href=["']([^"'<>]+)["'][^<>]*>([^<>\[\]]+)</a>""", re.IGNORECASE)
_CALLOUT = re.compile(r"\[![^\[\]\n]+\][+-]?\s*")


def parse(file: SourceFile) -> Parsed:
    parsed = Parsed([])
    return parse_text(file.text(parsed.warnings), file, parsed)


def fragment_blocks(text: str) -> Iterator[Block]:
    """Markdown inside another format, such as a notebook's cell. It has no frontmatter, title or sections."""
    body, numbers = visible(text, [])
    return (replace(block, level=level) for level, block in _blocks(_tokens(body), numbers))


def parse_text(text: str, file: SourceFile, parsed: Parsed) -> Parsed:
    """Add a note to `parsed`. Other apps' Markdown comes here once it is rewritten."""
    frontmatter, body = split_frontmatter(text)
    if is_left_open(text):
        parsed.warnings.append("its frontmatter is never closed, so it was read as text. End it with a line of ---.")
    if frontmatter and not read_frontmatter(frontmatter, parsed, file):
        body = f"{frontmatter}\n{body}"
    first_line = 1 + text.count("\n", 0, len(text) - len(body))
    if "excalidraw-plugin" in parsed.properties or file.path.lower().endswith(".excalidraw.md"):
        body = without_drawing(body)
    body, numbers = visible(body, parsed.warnings)
    outline: list[tuple[int, str]] = []
    at_start = True
    for level, block in _blocks(_tokens(body), [first_line + number for number in numbers]):
        heading = " ".join(block.text.replace("`", "").split()) if level else ""
        if at_start and level == 1 and parsed.title in (None, heading):
            parsed.title = heading
            if any(mark.target for mark in block.marks):
                parsed.blocks.append(block)
        else:
            if level:
                outline = [entry for entry in outline if entry[0] < level] + [(level, heading)]
            parsed.blocks.append(
                replace(block, level=level, section=SECTION_SEPARATOR.join(name for _, name in outline))
            )
        at_start = False
    return parsed


def _tokens(body: str) -> list[Token]:
    body = WIKILINK.sub(lambda link: link[0] if "\\|" in link[0] else link[0].replace("|", HIDDEN_PIPE), body)
    return _MARKDOWN.parse(body)


def _blocks(tokens: Sequence[Token], numbers: Sequence[int]) -> Iterator[tuple[int, Block]]:
    """Yield each block that has text, with its level if it is a heading and else 0. `numbers` are the file's lines."""
    bullet, is_kept = "", list[bool]()  # For each open item. What is under a struck one must not join the one before.
    rows: list[tuple[Range | None, list[Cell]]] = []
    for before, token in zip([None, *tokens], tokens, strict=False):
        lines = (numbers[token.map[0]], numbers[token.map[1] - 1]) if token.map else None
        blocks: Iterable[Block] = ()
        level = 0
        if token.type == "list_item_open":
            bullet = "  " * sum(is_kept) + (f"{token.info}. " if token.info else "- ")
            is_kept.append(True)
        elif token.type == "list_item_close":
            is_kept, bullet = is_kept[:-1], ""
        elif token.type in ("fence", "code_block") and token.info.strip().lower() not in QUERY_LANGUAGES:
            blocks = [Block(token.content.strip("\n").replace(HIDDEN_PIPE, "|"), "code", lines=lines)]
        elif token.type == "html_block":
            blocks = (replace(block, lines=lines) for block in _html(token.content))
        elif token.type == "tr_open":
            rows.append((lines, []))
        elif token.type == "table_close":
            blocks, rows = _table(rows), []
        elif token.type == "inline" and before:
            text, marks = render_inline(token.children or [])
            if before.type in ("th_open", "td_open"):
                rows[-1][1].append(Cell(text, marks, is_header=Span("strong", 0, len(text)) in marks))
            elif before.type == "heading_open":
                blocks, level = [Block(text, "heading", marks, lines=lines)], int(before.tag[1])
            else:
                if bullet and not text and "~~" in token.content:
                    is_kept[-1] = False
                blocks, bullet = [_paragraph(text, marks, lines, bullet)], ""
        yield from ((level, block) for block in blocks if block.text.strip(" |\n"))


def _paragraph(text: str, marks: tuple[Span, ...], lines: Range | None, bullet: str) -> Block:
    """A task's box moves into the prefix, and a callout's label is dropped."""
    if not bullet and (callout := _CALLOUT.match(text)):
        cut = callout.end()
        text, marks = text[cut:], tuple(mark.moved(-cut) for mark in marks if mark.char_start >= cut)
    if bullet and re.fullmatch(r"\[.\]", text):  # A task whose words are all struck out.
        text, marks = "", ()
    return as_task(Block(text, "item" if bullet else "prose", marks, lines=lines, prefix=bullet))


def _table(rows: list[tuple[Range | None, list[Cell]]]) -> Iterator[Block]:
    """Markdown demands a header, so people leave it empty, or put the first line of a form in it."""
    names = [cell.text for cell in rows[0][1]]
    is_form = len(names) == 2 and (names[0].endswith(":") or (names[0] and holds_values(names[1:])))
    header_rows = 0 if is_form else 1 if any(names) else None
    return table_blocks((cells for _, cells in rows), header_rows=header_rows, lines=(lines for lines, _ in rows))


def _html(source: str) -> Iterator[Block]:
    lowered = source.lower()
    start, end = lowered.find("<table"), lowered.rfind("</table>")
    tables = load_html(source[start:end]).xpath("//table[not(ancestor::table)]") if 0 <= start < end else []
    is_one_table = len(tables) == 1 and holds_data(tables[0])
    for number, part in enumerate((source[:start], source[end:]) if is_one_table else (source,)):
        if number:
            yield from table_of(tables[0], lambda cell: _html_text(tostring(cell, encoding=str, with_tail=False)))
        text, marks = _html_text(part)
        yield Block(text, "prose", marks)


def _html_text(source: str) -> tuple[str, tuple[Span, ...]]:
    """CommonMark reads no Markdown inside HTML, but people write links there, and Obsidian follows them."""
    source = _ANCHOR.sub(r"[\2](<\1>)", _SCRIPT.sub("", source))
    bare = HTML_MARKUP.sub(" ", _CODE.sub(r"`` \2 ``", source))
    words = "\n".join(" ".join(line.split()) for line in html.unescape(bare).split("\n") if line.strip())
    return render_inline(_MARKDOWN.parseInline(words)[0].children or [])
