"""Turns an HTML tree into blocks. Saved pages, EPUB chapters and Word documents all come this way."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from lxml import etree, html

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.schema.documents import Block, BlockKind, Parsed, Span
from brain_pipeline.sources.parsers.text import CELL_SEPARATOR, SECTION_SEPARATOR, addresses, raised

MAX_NESTING = 2000
"""Just under the depth at which libxml2 stops reading."""

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_UNSEEN = frozenset("head script style template noscript svg iframe object select button rt rp annotation".split())
_BREAKS = frozenset(
    """address article aside blockquote body caption dd details div dl dt fieldset figcaption figure footer form header
    hr li main nav ol p pre section summary table td th tr ul""".split()
) | set(_HEADINGS)
_HIDDEN = re.compile(r"display:\s*none|visibility:\s*hidden", re.IGNORECASE)
_NUMBERING = re.compile(r"\b(?:pagenum|pageno|lnum|linenum|linenos?)\b")
_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")
_SELF_CLOSED = re.compile(r"<(?!br\b)([a-zA-Z][\w:]*)((?:\s[^<>]*)?)/>")
_CHARSET = re.compile(rb"""<(?:meta|\?xml)[^>]+(?:charset|encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_SPACES = re.compile(r"\s+")


def declared_encoding(data: bytes) -> str | None:
    found = _CHARSET.search(data, 0, 4096)
    return found[1].decode() if found else None


def load_html(text: str) -> html.HtmlElement:
    # XHTML's <title/> would otherwise stay open, and hide the page.
    text = _SELF_CLOSED.sub(r"<\1\2></\1>", _DECLARATION.sub("", text))
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(text.encode(errors="replace"), parser) if text.strip() else None
    if any("depth" in error.message.lower() for error in parser.error_log):
        raise UnreadableSource(
            f"its elements are nested more than {MAX_NESTING:,} deep. Print it to PDF, or list it in .brainignore."
        )
    return html.Element("html") if root is None else root


def words_in(element: html.HtmlElement) -> str:
    return " ".join("".join(element.itertext()).split())


def html_blocks(root: html.HtmlElement, link: Callable[[str], str] | None = None) -> list[tuple[int, Block]]:
    """Each block with its level if it is a heading, and else 0. `link` gives the source that an address names."""
    writer = _Writer(link)
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        is_seen = element is root or not _is_unseen(element)
        if event == "start" and is_seen:
            writer.open(element)
        elif event == "start":
            walk.skip_subtree()
        else:
            if is_seen:
                writer.close(element)
            if element is not root:
                writer.write(element.tail)
    writer.flush()
    return writer.blocks


def add_outlined(blocks: list[tuple[int, Block]], parsed: Parsed, chapter: str = "") -> None:
    """Add blocks under their headings. What stands before the first is located by `chapter`, or by its number."""
    outline: list[tuple[int, str]] = []
    for number, (level, block) in enumerate(blocks, start=1):
        if level:
            outline = [entry for entry in outline if entry[0] < level] + [(level, block.text)]
        section = SECTION_SEPARATOR.join(name for _, name in outline) or chapter
        parsed.blocks.append(replace(block, level=level, section=section, lines=(number, number), unit="paragraph"))


def take_title(blocks: list[tuple[int, Block]], stated: str | None) -> str | None:
    """Remove and return a leading level-1 heading, unless it is one of several and the format states a title."""
    are_chapters = stated and sum(level == 1 for level, _ in blocks) > 1
    return blocks.pop(0)[1].text if blocks and blocks[0][0] == 1 and not are_chapters else stated


def _is_unseen(element: html.HtmlElement) -> bool:
    if not isinstance(element.tag, str) or element.tag in _UNSEEN or element.get("hidden") is not None:
        return True
    role = f"{element.get('epub:type', '')} {element.get('role', '')}"
    is_number = ("pagebreak" in role or _NUMBERING.search(element.get("class", ""))) and len(words_in(element)) < 10
    return bool(is_number or "noteref" in role or _HIDDEN.search(element.get("style", "")))


def _is_data_row(row: html.HtmlElement) -> bool:
    """Old pages use tables for their layout, and those cells hold whole articles."""
    return next(row.iterdescendants("table", *_HEADINGS), None) is None and len(row.findall(".//p")) <= 3 * len(row)


@dataclass
class _Writer:
    link: Callable[[str], str] | None
    blocks: list[tuple[int, Block]] = field(default_factory=list)
    text: str = ""
    marks: list[Span] = field(default_factory=list)
    starts: dict[html.HtmlElement, int] = field(default_factory=dict)
    """Where each open link or piece of code began."""
    whole: html.HtmlElement | None = None
    """The heading, row or code that is being written, inside which nothing starts another block."""
    counters: list[int | None] = field(default_factory=list)
    """For each open list, its last number, or None if it has bullets."""
    bullet: str = ""

    def open(self, element: html.HtmlElement) -> None:
        tag = element.tag
        if tag == "br":
            self.text = self.text.rstrip(" ") + ("\n" if self.whole is None or self.whole.tag == "pre" else " ")
        elif tag == "sup":
            self.text += raised(self.text, element.text or "".join(words_in(e) for e in element if not _is_unseen(e)))
        elif tag in ("a", "code"):
            self.starts[element] = len(self.text)
        elif self.whole is not None:
            if tag in ("td", "th") and element.getprevious() is not None:
                self.text = self.text.rstrip(" ") + CELL_SEPARATOR
            elif tag in _BREAKS:
                self.write("\n")
        elif tag in _BREAKS:
            self.flush()
            self._begin(element)
        self.write(element.text)

    def close(self, element: html.HtmlElement) -> None:
        tag = element.tag
        if (start := self.starts.pop(element, None)) is not None:
            target = self.link(element.get("href", "")) if self.link and tag == "a" else ""
            if target or tag == "code":
                self.marks.append(Span("link" if target else "literal", start, len(self.text), target or None))
        elif element is self.whole:
            self.flush("heading" if tag in _HEADINGS else "code" if tag == "pre" else "row", _HEADINGS.get(tag, 0))
            self.whole = None
        elif tag in _BREAKS and self.whole is None:
            self.flush()
            if tag in ("ol", "ul"):
                self.counters.pop()
            elif tag == "li":
                self.bullet = ""

    def write(self, text: str | None) -> None:
        if text and (self.whole is None or self.whole.tag != "pre"):
            text = _SPACES.sub(" ", text.replace("\u00ad", ""))
            text = text.lstrip(" ") if self.text[-1:] in ("", " ", "\n") else text
        self.text += text or ""

    def flush(self, kind: BlockKind = "prose", level: int = 0) -> None:
        text = self.text.rstrip()
        if text.strip(" |\n"):
            marks = [mark._replace(char_end=min(mark.char_end, len(text))) for mark in (*self.marks, *addresses(text))]
            kept = tuple(mark for mark in marks if mark.char_start < mark.char_end)
            prefix, self.bullet = self.bullet if kind == "prose" else "", ""
            self.blocks.append((level, Block(text, "item" if prefix else kind, kept, prefix=prefix)))
        self.text, self.marks, self.starts = "", [], dict.fromkeys(self.starts, 0)

    def _begin(self, element: html.HtmlElement) -> None:
        tag = element.tag
        if tag in _HEADINGS or tag == "pre" or (tag == "tr" and _is_data_row(element)):
            self.whole = element
        elif tag in ("ol", "ul"):
            first = element.get("start", "")
            self.counters.append(None if tag == "ul" else int(first) - 1 if first.isdecimal() else 0)
        elif tag == "li":
            number = self.counters[-1] if self.counters else None
            if number is not None:
                self.counters[-1] = number + 1
            self.bullet = "  " * (len(self.counters) - 1) + ("- " if number is None else f"{number + 1}. ")
