"""Word documents, through mammoth's HTML: headings, lists, tables, text boxes, notes and comments."""

import io
from xml.parsers.expat import ExpatError

import mammoth

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.schema.documents import Parsed
from brain_pipeline.sources.archive import GET_IT_AGAIN, Archive
from brain_pipeline.sources.parsers import SourceFile
from brain_pipeline.sources.parsers.epub import read_xml
from brain_pipeline.sources.parsers.html_blocks import add_outlined, html_blocks, load_html, take_title

_STYLES = "p[style-name='Title'] => h1:fresh\ncomment-reference => sup"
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
    archive.admit(name for name in archive.names if name.lower().endswith((".xml", ".rels")))
    page = load_html(_to_html(file.data, parsed.warnings))
    for link in page.xpath("//a[contains(@href, '-ref-') and . = '↑'] | //sup[a[starts-with(@href, '#comment-')]]"):
        link.drop_tree()
    notes = {name: page.xpath(path) for name, path in _NOTES.items()}
    for part in (part for parts in notes.values() for part in parts):
        part.drop_tree()

    blocks = html_blocks(page)
    if _PROPERTIES in archive:
        core = read_xml(archive, _PROPERTIES)
        parsed.title = core.findtext("{*}title")
        if author := core.findtext("{*}creator"):
            parsed.properties["author"] = author
    parsed.title = take_title(blocks, parsed.title)
    add_outlined(blocks, parsed)
    for name, parts in notes.items():
        add_outlined([block for part in parts for block in html_blocks(part)], parsed, name)
    if not parsed.blocks and any("/media/" in name for name in archive.names):
        parsed.warnings.append("it has pictures and no text. If they show text, it needs OCR.")
    return parsed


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
