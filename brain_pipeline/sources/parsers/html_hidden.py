"""Which elements of a page say nothing: those that are not shown, and those that are struck out."""

import re

from lxml import html

_UNSEEN = frozenset("head script style template noscript svg iframe object select button rt rp annotation".split())
_STRUCK = frozenset({"del", "s", "strike"})
_HIDDEN_OR_STRUCK = re.compile(r"display:\s*none|visibility:\s*hidden|text-decoration[\w-]*:[^;]*line-through", re.I)
_NUMBERING = re.compile(r"\b(?:pagenum|pageno|lnum|linenum|linenos?)\b")
_CLASS = re.compile(r"\s*[a-z]*\.([\w-]+)\s*")
_FINISHED = re.compile(r"check|done|complete", re.IGNORECASE)
"""A task that is struck out because it is done is still read."""


def is_unseen(element: html.HtmlElement) -> bool:
    if not isinstance(element.tag, str) or element.tag in _UNSEEN or element.tag in _STRUCK:
        return True
    if not element.attrib:
        return False
    role = f"{element.get('epub:type', '')} {element.get('role', '')}"
    is_number = ("pagebreak" in role or _NUMBERING.search(element.get("class", ""))) and len(words_in(element)) < 10
    is_hidden = element.get("hidden") is not None or _HIDDEN_OR_STRUCK.search(element.get("style", ""))
    return bool(is_number or "noteref" in role or is_hidden)


def mark_struck(page: html.HtmlElement, *sheets: str) -> None:
    """Word processors strike words out with a class. Its rule is in the page's own styles, or in one of `sheets`."""
    rules = (rule.rpartition("{") for sheet in (*page.xpath("//style/text()"), *sheets) for rule in sheet.split("}"))
    selectors = (each for names, _, body in rules if "line-through" in body for each in names.split(","))
    classes = {found[1] for each in selectors if (found := _CLASS.fullmatch(each)) and not _FINISHED.search(each)}
    for element in page.xpath("//*[@class]") if classes else ():
        if classes.intersection(element.get("class").split()):
            element.set("style", "text-decoration: line-through")


def words_in(element: html.HtmlElement) -> str:
    return " ".join("".join(element.itertext()).split())
