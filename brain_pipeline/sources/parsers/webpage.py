"""A saved web page: its article, without the menus around it."""

import re
from urllib.parse import unquote

from lxml import html

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.schema.documents import Block, Parsed
from brain_pipeline.sources.parsers import SourceFile
from brain_pipeline.sources.parsers.frontmatter import day_in
from brain_pipeline.sources.parsers.html_blocks import (
    add_outlined,
    declared_encoding,
    html_blocks,
    load_html,
)
from brain_pipeline.sources.parsers.html_hidden import words_in
from brain_pipeline.sources.parsers.webpage_title import article_title, key

LINKS_OF_A_SITE = 8
"""A page with fewer is an exported note or a plain document, and all of it is text."""
OPENING_BLOCKS = 5
SENTENCE_CHARS = 40

_CHROME_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary", "search", "dialog", "menu"})
_CHROME_NAME = re.compile(
    r"(?:^|\s)(?:(?:site|main|top|page|mw|js)[-_]?)?(?:nav|navbar|navbox|navigation|menu|sidebar|footer|breadcrumbs?"
    r"|cookies?|consent|share|social|related|comments|advert|ads|newsletter|editsection|headerlink|skip-link)"
    r"(?:[-_](?:bar|banner|box|links|buttons|posts|notice|area|menu|wrapper|container))?(?=\s|$)",
    re.IGNORECASE,
)
_NEIGHBOUR = re.compile(r"(?![a-z][a-z0-9+.-]*:|/)[^?#]+\.(?:x?html?|md|txt|pdf|docx|epub)(?=$|[?#])", re.IGNORECASE)


def parse(file: SourceFile) -> Parsed:
    parsed = Parsed([])
    page = load_html(file.text(parsed.warnings, declared=declared_encoding(file.data)))
    meta = {tag.get("property") or tag.get("name", "").lower(): tag.get("content", "") for tag in page.iter("meta")}
    title = article_title(page, meta)
    address = next(iter(page.xpath("//link[@rel='canonical']/@href")), None) or meta.get("og:url")
    parsed.properties = {key: str(value) for key, value in (("author", meta.get("author")), ("url", address)) if value}
    parsed.stated_on = day_in(meta.get("article:published_time") or meta.get("date") or "")
    has_scripts = page.find(".//script") is not None

    blocks = _article(page, is_published=has_scripts or "og:title" in meta)
    if not blocks and has_scripts:
        raise UnreadableSource("it has no text until a browser runs its scripts. Open it and print it to PDF.")
    parsed.title = title
    add_outlined(_below_title(blocks, title), parsed)
    return parsed


def _below_title(blocks: list[tuple[int, Block]], title: str) -> list[tuple[int, Block]]:
    """Without the title's heading, and the headings of the site or its section above that."""
    for number, (level, block) in enumerate(blocks[:OPENING_BLOCKS]):
        if level and key(block.text) == key(title):
            return [entry for entry in blocks[:number] if not entry[0]] + blocks[number + 1 :]
    return blocks


def _article(page: html.HtmlElement, *, is_published: bool) -> list[tuple[int, Block]]:
    for element in page.xpath("//script | //style | //noscript"):
        element.drop_tree()
    is_site = len(page.xpath("//a[@href]")) >= LINKS_OF_A_SITE
    _drop_chrome(page, is_plain=not is_site and not is_published)
    for marked in (page.xpath("//article[not(ancestor::article)]"), page.xpath("//main | //*[@role='main']")):
        if len(marked) == 1 and 3 * len(words_in(marked[0])) > len(words_in(page)):
            blocks = html_blocks(marked[0], linked_source)
            return _without_boilerplate(blocks, page) if is_site and is_published else blocks
    blocks = html_blocks(page, linked_source)
    return _without_boilerplate(blocks, page) if is_site else blocks


def _drop_chrome(page: html.HtmlElement, *, is_plain: bool) -> None:
    """A wrapper with a misleading name is told by its holding the heading, or most of the page.

    In a plain document, an aside, a footer or "comments" with a sentence of its own is the author's text.
    """
    half = len(words_in(page)) / 2
    for element in page.xpath("//body//*"):
        is_outer = _frames_the_page(element)
        is_named = _CHROME_NAME.search(f"{element.get('class', '')} {element.get('id', '')}")
        if element.tag == "nav" or element.get("role") in _CHROME_ROLES:
            element.drop_tree()
        elif (is_outer or is_named) and is_plain and _has_a_sentence(element):
            continue
        elif (is_outer or is_named) and not element.xpath("descendant-or-self::h1 | .//main | ancestor::pre"):
            is_section = element.tag == "section" or element.tag[1:].isdigit()  # Its id is only its heading's words.
            if is_outer or (not is_section and len(words_in(element)) < half):
                element.drop_tree()


def _has_a_sentence(element: html.HtmlElement) -> bool:
    return any(len(text.strip()) > SENTENCE_CHARS for text in element.xpath(".//p/text() | .//li/text()"))


def _frames_the_page(element: html.HtmlElement) -> bool:
    """A section's header, a quotation's footer and a footnote belong to the text."""
    if element.tag == "aside":
        return "note" not in f"{element.get('class')} {element.get('role')}" and not element.xpath("ancestor::article")
    owners = element.iterancestors("article", "section", "main", "blockquote", "figure")
    return element.tag in ("header", "footer") and next(owners, None) is None


def _without_boilerplate(blocks: list[tuple[int, Block]], page: html.HtmlElement) -> list[tuple[int, Block]]:
    """The stretch of blocks that agrees best with trafilatura's text, with the tables and lists that it leaves out."""
    import trafilatura

    article = key(trafilatura.extract(page, favor_recall=True, include_comments=False) or "")
    inside = [key(block.text) in article for _, block in blocks]
    best, start, total = (0, 0, 0), 0, 0
    for number, (_, block) in enumerate(blocks):
        # A menu's one word is also found somewhere in the article, so only whole sentences count for it.
        if inside[number]:
            total += len(block.text) if len(block.text) > SENTENCE_CHARS else 0
        elif block.kind not in ("row", "code"):
            total -= min(len(block.text), SENTENCE_CHARS)
        if total <= 0:
            start, total = number + 1, 0
        elif total > best[0]:
            best = (total, start, number + 1)
    total, start, end = best
    if not total:
        return blocks
    first = next((n for n in range(start, -1, -1) if blocks[n][0] == 1), start)
    while first and blocks[first][0] != 1 and (blocks[first - 1][0] or inside[first - 1]):
        first -= 1
    while end < len(blocks) and (inside[end] or blocks[end][1].kind in ("row", "code")):
        end += 1
    # A menu may stand between the page's heading and its first sentence.
    opening = [blocks[n] for n in range(first, start) if inside[n] or blocks[n][1].kind in ("heading", "row", "code")]
    return opening + blocks[start:end]


def linked_source(address: str) -> str:
    found = _NEIGHBOUR.match(address.strip())
    return unquote(found[0]) if found else ""
