"""The cells of an HTML table, for the table model."""

from collections.abc import Callable, Iterator

from lxml import html

from brain_pipeline.schema.documents import Block, Span
from brain_pipeline.sources.parsers.html_hidden import is_unseen
from brain_pipeline.sources.tables import Cell, table_blocks

ReadCell = Callable[[html.HtmlElement], tuple[str, tuple[Span, ...]]]

_BOLD = "ancestor::b or ancestor::strong"


def holds_data(table: html.HtmlElement) -> bool:
    """Old pages and mail use tables for their layout, and those cells hold whole articles."""
    rows = _rows(table)
    cells = [cell for row in rows for cell in _cells(row)]
    if table.get("role") == "presentation" or len(cells) <= len(rows):
        return False
    if len(rows) > 1 and all(cell.tag == "th" for cell in _cells(rows[0])[1:] or cells):
        return True
    is_plain = next(table.iterdescendants("table", "h1", "h2", "h3", "h4", "h5", "h6"), None) is None
    return is_plain and len(table.findall(".//p")) <= 3 * len(cells)


def table_of(table: html.HtmlElement, read: ReadCell) -> Iterator[Block]:
    """`read` gives an element's text and marks."""
    for caption in table.iterchildren("caption"):
        text, marks = read(caption)
        if text:
            yield Block(text, "prose", marks)
    rows = _rows(table)
    yield from table_blocks([_cell(cell, read, len(rows)) for cell in _cells(row)] for row in rows)


def _rows(table: html.HtmlElement) -> list[html.HtmlElement]:
    """The footer is shown last, wherever it is written."""
    rows = [row for row in table.iter("tr") if next(row.iterancestors("table")) is table and not is_unseen(row)]
    return sorted(rows, key=lambda row: row.getparent().tag == "tfoot")


def _cells(row: html.HtmlElement) -> list[html.HtmlElement]:
    return list(row.iterchildren("td", "th"))


def _cell(element: html.HtmlElement, read: ReadCell, height: int) -> Cell:
    text, marks = ("", ()) if is_unseen(element) else read(element)
    is_marked = element.tag == "th" or element.getparent().getparent().tag == "thead"
    is_header = is_marked or not element.xpath(f".//text()[normalize-space()][not({_BOLD})]")
    # A row span of 0 reaches the end of the table.
    return Cell(text, marks, _span(element, "rowspan") or height, _span(element, "colspan") or 1, is_header)


def _span(element: html.HtmlElement, name: str) -> int:
    written = element.get(name, "").strip()
    return int(written[:6]) if written.isdecimal() else 1
