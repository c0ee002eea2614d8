"""Word documents, through mammoth's HTML: headings, lists, tables, text boxes, notes and comments."""

import io
import re
import zipfile
from functools import cache
from xml.parsers.expat import ExpatError

import mammoth
from lxml import etree, html

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.schema.documents import Parsed
from brain_pipeline.sources.archive import GET_IT_AGAIN, Archive
from brain_pipeline.sources.parsers import SourceFile
from brain_pipeline.sources.parsers.docx_markup import LABEL_STYLE, Markup
from brain_pipeline.sources.parsers.epub import read_xml
from brain_pipeline.sources.parsers.html_blocks import (
    BULLET_ATTRIBUTE,
    add_outlined,
    html_blocks,
    load_html,
    take_title,
)
from brain_pipeline.sources.parsers.html_hidden import words_in
from brain_pipeline.sources.parsers.html_tables import holds_data

_STYLES = f"p[style-name='Title'] => h1.title:fresh\ncomment-reference => sup\nr.{LABEL_STYLE} => span.label"
_TEXT_PARTS = re.compile(r"word/(?:document\d*|footnotes|endnotes)\.xml", re.IGNORECASE)
_LEFT_BY_A_PROGRAM = re.compile(r"^microsoft |\.\w{3,4}$|^(?:word )?document ?\d*$|untitled|template", re.IGNORECASE)
_PROPERTIES = "docProps/core.xml"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
"""How both a locked .docx and an old .doc begin."""
_UNREAD = {"oMath": "equations", "altChunk": "embedded documents"}
_NOTES = {
    "Notes": "//ol[li[starts-with(@id, 'footnote-') or starts-with(@id, 'endnote-')]]",
    "Comments": "//dl[dt[starts-with(@id, 'comment-')]]",
}


def parse(file: SourceFile) -> Parsed:
    if file.data.startswith(_COMPOUND_FILE):
        is_locked = "EncryptedPackage".encode("utf-16-le") in file.data
        cause = "it is password-protected" if is_locked else "it is in Word's old .doc format, despite its name"
        raise UnreadableSource(f"{cause}. Save a plain .docx copy, or list it in .brainignore.")
    archive, parsed = Archive(file.data, "a Word document", file.settings), Parsed([])
    page = load_html(_to_html(_spelled_out(archive), parsed.warnings))
    _place_labels(page)
    for link in page.xpath("//a[contains(@href, '-ref-') and . = '↑'] | //sup[a[starts-with(@href, '#comment-')]]"):
        link.drop_tree()
    notes = {name: page.xpath(path) for name, path in _NOTES.items()}
    for part in (part for parts in notes.values() for part in parts):
        part.drop_tree()

    blocks = html_blocks(page)
    if _PROPERTIES in archive:
        core = read_xml(archive, _PROPERTIES)
        if not page.xpath("//h1[@class='title']"):
            parsed.title = _credible(core.findtext("{*}title") or "", f"{file.path} {words_in(page)}")
        if author := core.findtext("{*}creator"):
            parsed.properties["author"] = author
    parsed.title = take_title(blocks, parsed.title)
    add_outlined(blocks, parsed)
    for name, parts in notes.items():
        add_outlined([block for part in parts for block in html_blocks(part)], parsed, name)
    if not parsed.blocks and any("/media/" in name for name in archive.names):
        parsed.warnings.append("it has pictures and no text. If they show text, it needs OCR.")
    return parsed


def _spelled_out(archive: Archive) -> bytes:
    """The document's XML parts, with all that Word would work out written into them."""
    parts = {
        name: archive.read(name) for name in dict.fromkeys(archive.names) if name.lower().endswith((".xml", ".rels"))
    }
    markup = Markup(
        *(_xml(parts[name]) if name in parts else None for name in ("word/styles.xml", "word/numbering.xml"))
    )
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as copy:
        for name, data in parts.items():
            if _TEXT_PARTS.fullmatch(name):
                markup.spell_out(root := _xml(data))
                data = etree.tostring(root, encoding="utf-8")
            copy.writestr(name, data)
    return packed.getvalue()


def _xml(data: bytes) -> etree._Element:
    try:
        return etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        raise UnreadableSource(f"it is damaged ({error}). {GET_IT_AGAIN}") from error


def _place_labels(page: html.HtmlElement) -> None:
    """A label is its level's digit and then its number. In a heading or a cell the number is part of the text."""
    is_data = cache(holds_data)
    for span in page.xpath("//span[@class='label']"):
        depth, label = int(span.text[0]), span.text[1:]
        owner = span.xpath("ancestor::*[self::p or self::li][1]")
        table = next(span.iterancestors("table"), None)
        span.text = f"{label.removeprefix('-')} "
        if owner and (table is None or not is_data(table)):
            owner[0].set(BULLET_ATTRIBUTE, f"{'  ' * depth}{label} ")
            span.drop_tree()


def _credible(title: str, text: str) -> str | None:
    """A document that began as a copy of another keeps that one's title, which then has little to do with its text."""
    words, known = (set(re.findall(r"\w+", each.casefold())) for each in (title, text))
    return title if 2 * len(words & known) >= len(words) and not _LEFT_BY_A_PROGRAM.search(title) else None


def _to_html(data: bytes, warnings: list[str]) -> str:
    try:
        converted = mammoth.convert_to_html(
            io.BytesIO(data), style_map=_STYLES, include_embedded_style_map=False, convert_image=lambda _: []
        )
    except (OSError, KeyError, ValueError, ExpatError) as error:
        raise UnreadableSource(f"it is damaged, or not a Word document ({error}). {GET_IT_AGAIN}") from error
    for element, name in _UNREAD.items():
        if any(element in message.message for message in converted.messages):
            warnings.append(f"its {name} were left out. A copy saved as PDF has them as text.")
    return str(converted.value)
