"""A page of a Confluence space that was exported as HTML: its own text and comments, without the frame around it."""

import re
from datetime import datetime, time

from lxml import html

from brain_pipeline.schema.documents import Block, Parsed
from brain_pipeline.sources.dates_in_text import sure_day
from brain_pipeline.sources.parsers import SourceFile
from brain_pipeline.sources.parsers.html_blocks import add_outlined, html_blocks, load_html
from brain_pipeline.sources.parsers.html_hidden import words_in
from brain_pipeline.sources.parsers.messages import message, of_blocks
from brain_pipeline.sources.parsers.webpage import linked_source

_FRAME = re.compile(r'id="main-header".*id="title-text".*id="content"', re.DOTALL)
_POSTED = re.compile(r"Posted by (.+) at (.+?)(?: ([01]?\d|2[0-3]):([0-5]\d))?")


def is_confluence(path: str, head: str) -> bool:
    return "aui-" in head and bool(_FRAME.search(head))


def parse(file: SourceFile) -> Parsed:
    parsed = Parsed([])
    page = load_html(file.text(parsed.warnings))
    space = next(map(words_in, page.xpath("//*[@id='breadcrumbs']/li[1]")), "")
    title = next(map(words_in, page.xpath("//*[@id='title-text']")), "")
    parsed.title = title.removeprefix(f"{space} : ") if space else title.partition(" : ")[2] or title
    for metadata in page.find_class("page-metadata"):
        for author in metadata.find_class("author"):
            parsed.properties["author"] = words_in(author)
        parsed.stated_on = sure_day(words_in(metadata).rpartition(" on ")[2], file.language, file.settings.date_order)
        metadata.drop_tree()
    parsed.properties |= {"space": space} if space else {}
    for item in page.xpath("//ul[contains(@class, 'inline-task-list')]/li"):
        item.text = f"[{'x' if 'checked' in item.classes else ' '}] {item.text or ''}"
    for day in page.xpath("//time[@datetime]"):
        day.text = day.get("datetime")
    for name in ("toc-macro", "plugin_pagetree", "text-placeholder", "expand-control-icon", "aui-icon"):
        for element in page.find_class(name):
            element.drop_tree()
    comments = []
    for section in page.xpath("//div[contains(@class, 'pageSection ')][.//h2[@id='comments']]"):
        comments += [
            block for cell in section.xpath("table/tr/td | table/tbody/tr/td") for block in _comment(cell, file)
        ]
        section.drop_tree()
    add_outlined(html_blocks(page.get_element_by_id("content"), linked_source), parsed)
    parsed.blocks += comments
    return parsed


def _comment(cell: html.HtmlElement, file: SourceFile) -> list[Block]:
    signatures = cell.xpath(".//div[contains(@class, 'smallfont')]")
    posted = _POSTED.fullmatch(words_in(signatures[-1])) if signatures else None
    cell.tag = "div"
    if posted:
        signatures[-1].drop_tree()
    said = of_blocks(block for _, block in html_blocks(cell))
    if not posted:
        return [Block(said.text, marks=said.marks, section="Comments")] if said.text else []
    day = sure_day(posted[2], file.language, file.settings.date_order)
    at = datetime.combine(day, time(int(posted[3]), int(posted[4]))) if day and posted[3] else day
    return message(posted[1], said, at, "Comments")
