"""A page or database of a Notion export, as Markdown and CSV or as HTML. Its name ends in the page's id."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePosixPath

from lxml import html

from brain_pipeline.schema.documents import Parsed
from brain_pipeline.sources.dates_in_text import sure_day
from brain_pipeline.sources.parsers import SourceFile, tabular
from brain_pipeline.sources.parsers.html_blocks import add_outlined, html_blocks, load_html
from brain_pipeline.sources.parsers.html_hidden import words_in
from brain_pipeline.sources.parsers.markdown import parse_text
from brain_pipeline.sources.parsers.webpage import linked_source

_ID = re.compile(r" [0-9a-f]{32}(?:_all)?(?=\.\w+$)")
_PROPERTIES = re.compile(r"(\A# .*\n\n)((?:[^\W_][^:\n]{0,40}: .*(?:\n|\Z))+)(?=\n|\Z)")
_RELATION = re.compile(r"([^,:\s][^,:\n]{0,200}) \(([^\s]{0,2000}[0-9a-f]{32}(?:\.md|\.csv|\?pvs=\d+)?)\)")
_RELATED_PATH = re.compile(r" \([^\s]{0,2000}?[0-9a-f]{32}(?:\.md|\.csv|\?pvs=\d+)?\)")
_DATE_MENTION = re.compile(
    r"(?<![\w.])@(?=(?:Tomorrow|(?:Last |Next )?(?:To|Yester|Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)\b"
    r"|\w+ \d\d?, \d{4})"
)
"""The `@` before a date, which would make it look like a person's handle."""
_ASIDE = re.compile(r"^[ \t]*</?aside>$", re.MULTILINE)
_DATE_NAMES = ("date", "meeting date", "event time", "created", "created time")
"""The first of these that a page has gives its day."""


def is_notion(path: str, head: str) -> bool:
    return bool(_ID.search(path))


def parse(file: SourceFile) -> Parsed:
    name = PurePosixPath(_ID.sub("", file.path))
    parsed = {".csv": _database, ".html": _html_page}.get(name.suffix.lower(), _markdown_page)(file)
    parsed.title = parsed.title or name.stem
    return parsed


def _text(file: SourceFile, warnings: list[str]) -> str:
    return _DATE_MENTION.sub("", file.text(warnings))


def _database(file: SourceFile) -> Parsed:
    """A relation is written as the other page's name and then its path."""
    warnings: list[str] = []
    parsed = tabular.parse(replace(file, data=_RELATED_PATH.sub("", _text(file, warnings)).encode()))
    parsed.warnings += warnings
    return parsed


def _markdown_page(file: SourceFile) -> Parsed:
    """A database's page has its properties below its title, one a line."""
    parsed = Parsed([])
    text = _ASIDE.sub("", _text(file, parsed.warnings))
    if found := _PROPERTIES.match(text):
        lines = found[2].splitlines()
        _use_properties(((line.partition(": ")[::2]) for line in lines), file, parsed)
        items = "".join(f"- {_RELATION.sub(_as_link, line)}\n" for line in lines)
        text = found[1] + items + text[found.end() :]
    parse_text(text, file, parsed)
    return parsed


def _as_link(relation: re.Match[str]) -> str:
    return f"[{relation[1]}](<{relation[2]}>)"


def _html_page(file: SourceFile) -> Parsed:
    parsed = Parsed([])
    page = load_html(file.text(parsed.warnings))
    for title in page.find_class("page-title"):
        parsed.title = words_in(title)
        title.drop_tree()
    for name in ("icon", "page-header-icon", "table_of_contents", "katex-html"):
        for element in page.find_class(name):
            element.drop_tree()
    for box in page.find_class("checkbox"):
        box.tag, box.text = "span", "[x] " if "checkbox-on" in box.classes else "[ ] "
    for value in page.find_class("selected-value"):
        value.tail = ", " if value.getnext() is not None else value.tail
    for day in page.iter("time"):
        day.text = (day.text or "").removeprefix("@")
    rows = [row for row in page.find_class("property-row") if len(row) == 2]
    _use_properties(((words_in(name), words_in(value)) for name, value in rows), file, parsed)
    for row in rows:
        _as_item(row)
    add_outlined(html_blocks(page, linked_source), parsed)
    return parsed


def _as_item(row: html.HtmlElement) -> None:
    """`Name: value`, as in the Markdown export."""
    name, value = row
    row.tag, name.tag, value.tag, name.tail = "li", "span", "span", ": "
    for outer in row.iterancestors("tbody", "table"):
        outer.tag = "ul" if outer.tag == "table" else "div"
    if not words_in(value):
        row.drop_tree()


def _use_properties(properties: Iterable[tuple[str, str]], file: SourceFile, parsed: Parsed) -> None:
    values = {name.lower(): value for name, value in properties}
    parsed.tags += filter(None, map(str.strip, values.get("tags", "").split(",")))
    written = next((values[name] for name in _DATE_NAMES if name in values), "")
    parsed.stated_on = sure_day(written.partition("→")[0], file.language, file.settings.date_order)
