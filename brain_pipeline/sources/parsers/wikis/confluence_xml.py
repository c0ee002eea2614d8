"""A Confluence space that was exported as XML. Of the versions of each page, the current one is read."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from html import escape

from lxml import etree, html

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.schema.documents import Block, Parsed
from brain_pipeline.sources.archive import GET_IT_AGAIN
from brain_pipeline.sources.dated_headings import with_days
from brain_pipeline.sources.parsers import SourceFile
from brain_pipeline.sources.parsers.frontmatter import day_in
from brain_pipeline.sources.parsers.html_blocks import add_outlined, html_blocks, load_html
from brain_pipeline.sources.parsers.messages import message, of_blocks
from brain_pipeline.sources.parsers.text import SECTION_SEPARATOR

_CLASSES = ("Page", "BlogPost", "Comment", "BodyContent", "ConfluenceUserImpl")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)\]\] ?>", re.DOTALL)
"""The export writes `]] >`, since the body itself stands in such a section."""
_TAGS = {"ac:task-list": "ul", "ac:task": "li", "ac:plain-text-body": "pre", "ac:rich-text-body": "div"}
_UNSHOWN = ("ac:task-id", "ac:task-uuid", "ac:placeholder", "ac:adf-attribute", "ac:adf-fallback", "ac:image")


def parse(file: SourceFile) -> Parsed:
    objects = _objects(file.data)
    users = {key: user.get("name", "") for key, user in objects["ConfluenceUserImpl"].items()}
    bodies = {body.get("content"): body.get("body", "") for body in objects["BodyContent"].values()}
    comments: dict[str, list[tuple[str, str, str]]] = defaultdict(list)
    for key, comment in _current(objects["Comment"]):
        author = users.get(comment.get("creator", "")) or "Anonymous"
        comments[comment.get("containerContent", "")].append((comment.get("creationDate", ""), author, key))
    parsed = Parsed([])
    for key, page in _current(objects["Page"] | objects["BlogPost"]):
        title, day, own = page.get("title", ""), day_in(page.get("lastModificationDate", "")), Parsed([])
        add_outlined(_body_blocks(bodies.get(key, ""), users), own)
        for written, author, comment_key in sorted(comments[key]):
            said = of_blocks(block for _, block in _body_blocks(bodies.get(comment_key, ""), users))
            own.blocks += message(author, said, day_in(written), "Comments")
        own = with_days(own, title, file.language, file.settings.date_order) if own.blocks else own
        day = own.stated_on or day
        parsed.blocks += [Block(title, "heading", section=title, day=day, level=1)] if own.blocks else []
        parsed.blocks += (
            replace(block, section=SECTION_SEPARATOR.join(filter(None, [title, block.section])), day=block.day or day)
            for block in own.blocks
        )
    return parsed


def _objects(data: bytes) -> dict[str, dict[str, dict[str, str]]]:
    """The properties of each object, by its class and its id. A property that names another object gives its id."""
    objects: dict[str, dict[str, dict[str, str]]] = {name: {} for name in _CLASSES}
    elements = etree.iterparse(io.BytesIO(data), tag="object", resolve_entities=False, huge_tree=True)
    try:
        for _, element in elements:
            if element.get("class") in objects:
                values = {
                    each.get("name"): each.findtext("id") or each.text or "" for each in element.findall("property")
                }
                objects[element.get("class")][element.findtext("id")] = values
            element.clear()
    except etree.XMLSyntaxError as error:
        raise UnreadableSource(f"it is cut short or damaged ({error.msg}). {GET_IT_AGAIN}") from error
    if elements.root.tag != "hibernate-generic":
        raise UnreadableSource("it is no Confluence export, and no other XML is read. List it in .brainignore.")
    return objects


def _current(versions: Mapping[str, dict[str, str]]) -> Iterator[tuple[str, dict[str, str]]]:
    for key, version in versions.items():
        is_old = version.get("originalVersion") or version.get("originalVersionId")
        if version.get("contentStatus", "current") == "current" and not is_old:
            yield key, version


def _body_blocks(storage: str, users: Mapping[str, str]) -> list[tuple[int, Block]]:
    """Confluence's storage format is XHTML with elements of its own."""
    page = load_html(_CDATA.sub(lambda found: escape(found[1]), storage))
    for element in list(page.iter("*")):
        _as_html(element, users)
    return html_blocks(page)


def _as_html(element: html.HtmlElement, users: Mapping[str, str]) -> None:
    tag = element.tag
    if tag in _UNSHOWN or (tag == "ac:parameter" and element.get("ac:name") not in ("title", "key")):
        element.drop_tree()
    elif tag == "ac:task-status":
        element.text = "[x] " if element.text == "complete" else "[ ] "
    elif tag == "ri:user":
        element.text = users.get(element.get("ri:userkey") or element.get("ri:account-id") or "", "")
    elif tag == "ri:page" and element.getnext() is None:  # A link without words of its own.
        element.text = element.get("ri:content-title")
    elif tag == "time":
        element.text = element.get("datetime")
    element.tag = _TAGS.get(tag, "span" if ":" in tag else tag)
