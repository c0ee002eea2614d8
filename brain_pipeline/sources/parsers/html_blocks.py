"""Turns an HTML tree into blocks. Saved pages, EPUB chapters and Word documents all come this way."""

import codecs
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from lxml import etree, html

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.schema.documents import URL, Block, BlockKind, Parsed, Span
from brain_pipeline.sources.addresses import web_address, with_addresses
from brain_pipeline.sources.list_numbers import integer_or, numeral
from brain_pipeline.sources.parsers.html_hidden import is_unseen, mark_struck, words_in
from brain_pipeline.sources.parsers.html_tables import holds_data, table_of
from brain_pipeline.sources.parsers.text import SECTION_SEPARATOR, as_task, plain_boxes, raised, without_blobs

MAX_NESTING = 2000
"""Just under the depth at which libxml2 stops reading."""
BULLET_ATTRIBUTE = "data-list-label"
"""Makes a paragraph a list item with that indent and number."""

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BREAKS = frozenset(
    """address article aside blockquote body caption dd details div dl dt fieldset figcaption figure footer form header
    hr li main nav ol p pre section summary table td th tr ul""".split()
) | set(_HEADINGS)
_MARKED = {"a": "link", "code": "literal", "b": "strong", "strong": "strong"}
_LIST_STYLE = re.compile(r"list-style[\w-]*:\s*(lower|upper)-(alpha|latin|roman)")
_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")
_SELF_CLOSED = re.compile(r"<(?!br\b)([a-zA-Z][\w:]*)((?:\s[^<>]*)?)/>")
_CHARSET = re.compile(rb"""<(?:meta|\?xml)[^>]+(?:charset|encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_SPACES = re.compile(r"\s+")


def declared_encoding(data: bytes) -> str | None:
    """As in browsers, Latin-1 means Windows-1252. Unicode needs no declaration, and an unknown name is none."""
    found = _CHARSET.search(data, 0, 4096)
    try:
        name = codecs.lookup(found[1].decode() if found else "").name
        b"a".decode(name, errors="replace")
    except (LookupError, UnicodeError):
        return None
    return None if name.startswith("utf") else "cp1252" if name in ("iso8859-1", "ascii") else name


def load_html(text: str) -> html.HtmlElement:
    # XHTML's <title/> would otherwise stay open, and hide the page.
    text = _SELF_CLOSED.sub(r"<\1\2></\1>", _DECLARATION.sub("", text))
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(text.encode(errors="replace"), parser) if text.strip() else None
    if any("depth" in error.message.lower() for error in parser.error_log):
        raise UnreadableSource(
            f"its elements are nested more than {MAX_NESTING:,} deep. Print it to PDF, or list it in .brainignore."
        )
    if root is None:
        return html.Element("html")
    mark_struck(root)
    return root


def html_blocks(root: html.HtmlElement, link: Callable[[str], str] | None = None) -> list[tuple[int, Block]]:
    """Each block with its level if it is a heading, and else 0. `link` gives the source that an address names."""
    writer = _Writer(link)
    writer.walk(root)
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


@dataclass
class _List:
    number: int | None
    """That of its next item, or None if it has bullets."""
    step: int = 1
    style: str = "1"


@dataclass
class _Writer:
    link: Callable[[str], str] | None
    blocks: list[tuple[int, Block]] = field(default_factory=list)
    text: str = ""
    marks: list[Span] = field(default_factory=list)
    starts: dict[html.HtmlElement, int] = field(default_factory=dict)
    """Where each open link, bold stretch or piece of code began."""
    whole: html.HtmlElement | None = None
    """The heading, cell or code that is being written, inside which nothing starts another block."""
    lists: list[_List] = field(default_factory=list)
    bullet: str = ""

    def walk(self, root: html.HtmlElement) -> None:
        walk = etree.iterwalk(root, events=("start", "end"))
        skipped: html.HtmlElement | None = None
        for event, element in walk:
            if event == "end":
                is_before_a_stop = (element.tail or " ")[0] in ".,;:!?"
                if element is not skipped:
                    self.close(element)
                elif is_before_a_stop:
                    self.text = self.text.rstrip(" ")
                if element is not root:
                    self.write(element.tail)
            elif (element is not root and is_unseen(element)) or self._writes_table(element):
                walk.skip_subtree()
                skipped = element
            else:
                self.open(element)

    def open(self, element: html.HtmlElement) -> None:
        tag = element.tag
        if tag == "br":
            self.text = self.text.rstrip(" ") + (
                " " if self.whole is not None and self.whole.tag in _HEADINGS else "\n"
            )
        elif tag == "sup":
            self.text += raised(self.text, element.text or "".join(words_in(e) for e in element if not is_unseen(e)))
        elif (tag == "input" and element.get("type", "").lower() == "checkbox") or element.get("role") == "checkbox":
            self.write(" [x] " if "checked" in element.attrib or element.get("aria-checked") == "true" else " [ ] ")
        elif tag in _MARKED:
            self.starts[element] = len(self.text)
        elif tag in _BREAKS and self.whole is None:
            self.flush()
            self._begin(element)
        elif tag in _BREAKS:
            self._part()
        self.write(element.text)

    def close(self, element: html.HtmlElement) -> None:
        tag = element.tag
        if (start := self.starts.pop(element, None)) is not None:
            self._mark(element, start)
        elif element is self.whole:
            if tag in _HEADINGS or tag == "pre":
                self.flush("code" if tag == "pre" else "heading", _HEADINGS.get(tag, 0))
                self.whole = None
        elif tag in _BREAKS and self.whole is None:
            self.flush()
            if tag in ("ol", "ul"):
                self.lists.pop()
            elif tag == "li" or BULLET_ATTRIBUTE in element.attrib:
                self.bullet = ""
        elif tag in _BREAKS:
            self._part()

    def write(self, text: str | None) -> None:
        if text and (self.whole is None or self.whole.tag != "pre"):
            text = _SPACES.sub(" ", plain_boxes(without_blobs(text.replace("\u00ad", ""))))
            text = text.lstrip(" ") if self.text[-1:] in ("", " ", "\n") else text
        self.text += text or ""

    def flush(self, kind: BlockKind = "prose", level: int = 0) -> None:
        if self.text.strip() in ("[ ]", "[x]") and self.bullet:  # Its words are in the paragraph that follows.
            return
        text, marks = self._taken()
        if text.strip(" |\n"):
            prefix, self.bullet = self.bullet if kind == "prose" else "", ""
            self.blocks.append((level, as_task(Block(text, "item" if prefix else kind, marks, prefix=prefix))))

    def _taken(self) -> tuple[str, tuple[Span, ...]]:
        """What has been written since the last block."""
        text = self.text.rstrip()
        marks = [mark._replace(char_end=min(mark.char_end, len(text))) for mark in self.marks]
        self.text, self.marks, self.starts = "", [], dict.fromkeys(self.starts, 0)
        return text, tuple(mark for mark in with_addresses(text, marks) if mark.char_start < mark.char_end)

    def _mark(self, element: html.HtmlElement, start: int) -> None:
        kind, target = _MARKED[element.tag], None
        if kind == "link":
            address = element.get("href", "")
            neighbour = self.link(address) if self.link else ""
            kind, target = ("link", neighbour) if neighbour else (URL, web_address(address))
        if target != "":
            self.marks.append(Span(kind, start, len(self.text), target))

    def _part(self) -> None:
        """Between two paragraphs of a cell, a heading or a piece of code."""
        if self.whole is not None and self.whole.tag in _HEADINGS:
            self.write(" ")
        elif self.text and not self.text.endswith("\n"):
            self.text = self.text.rstrip(" ") + "\n"

    def _writes_table(self, element: html.HtmlElement) -> bool:
        if element.tag != "table" or self.whole is not None or not holds_data(element):
            return False
        self.flush()
        self.blocks += ((0, block) for block in table_of(element, self._cell))
        return True

    def _cell(self, element: html.HtmlElement) -> tuple[str, tuple[Span, ...]]:
        writer = _Writer(self.link, whole=element)
        writer.walk(element)
        return writer._taken()

    def _begin(self, element: html.HtmlElement) -> None:
        tag = element.tag
        if tag in _HEADINGS or tag == "pre":
            self.whole = element
        elif tag in ("ol", "ul"):
            step = -1 if "reversed" in element.attrib else 1
            first = integer_or(element.get("start"), 1 if step == 1 else len(element.findall("li")))
            self.lists.append(_List(None if tag == "ul" else first, step, _numeral_style(element)))
        elif BULLET_ATTRIBUTE in element.attrib:
            self.bullet = element.get(BULLET_ATTRIBUTE)
        elif tag == "li":
            own, label = self.lists[-1] if self.lists else _List(None), "-"
            if own.number is not None:
                number = integer_or(element.get("value"), own.number)
                own.number, label = number + own.step, f"{numeral(number, own.style)}."
            self.bullet = f"{'  ' * (len(self.lists) - 1)}{label} "


def _numeral_style(element: html.HtmlElement) -> str:
    found = _LIST_STYLE.search(element.get("style", ""))
    if not found:
        return str(element.get("type", "1"))
    style = "i" if found[2] == "roman" else "a"
    return style.upper() if found[1] == "upper" else style
