"""EPUB 2 and 3: the chapters in the order of the spine."""

import posixpath
from urllib.parse import unquote

from lxml import etree

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.schema.documents import Parsed
from brain_pipeline.sources.archive import GET_IT_AGAIN, Archive
from brain_pipeline.sources.decode import decode
from brain_pipeline.sources.parsers import SourceFile
from brain_pipeline.sources.parsers.frontmatter import day_in
from brain_pipeline.sources.parsers.html_blocks import add_outlined, declared_encoding, html_blocks, load_html
from brain_pipeline.sources.parsers.html_hidden import mark_struck, words_in

_ENCRYPTION = "META-INF/encryption.xml"
_METADATA = {"author": "creator", "language": "language", "publisher": "publisher", "identifier": "identifier"}


def parse(file: SourceFile) -> Parsed:
    archive, parsed = Archive(file.data, "an EPUB", file.settings), Parsed([])
    rootfile = read_xml(archive, "META-INF/container.xml").find(".//{*}rootfile")
    package_path = "package file" if rootfile is None else rootfile.get("full-path", "")
    package = read_xml(archive, package_path)
    _read_metadata(package, parsed)

    items = {item.get("id"): item for item in package.iterfind(".//{*}manifest/{*}item")}
    paths = {key: _resolve(package_path, item.get("href", "")) for key, item in items.items()}
    navigation = [key for key, item in items.items() if "nav" in item.get("properties", "").split()]
    contents = navigation + [key for key, item in items.items() if "dtbncx" in item.get("media-type", "")]
    spine = [
        paths[key]
        for key in dict.fromkeys(entry.get("idref") for entry in package.iterfind(".//{*}spine/{*}itemref"))
        if key in items and key not in navigation and "html" in items[key].get("media-type", "html")
    ]
    _refuse_locked(archive, spine)
    labels = next((_labels(archive, paths[key]) for key in contents if paths[key] in archive), {})
    styles = (paths[key] for key, item in items.items() if item.get("media-type") == "text/css")
    sheets = [archive.read(path).decode(errors="replace") for path in styles if path in archive]
    for number, path in enumerate(spine, start=1):
        if path not in archive:
            parsed.warnings.append(f"its chapter {path} is missing. Download it again.")
            continue
        data = archive.read(path)
        page = load_html(
            decode(data, file.language, parsed.warnings, file.settings.encoding or declared_encoding(data))
        )
        mark_struck(page, *sheets)
        add_outlined(html_blocks(page), parsed, labels.get(path) or f"chapter {number}")
    if not parsed.blocks:
        raise UnreadableSource(
            "it has no text, only pictures at most. Save it as a PDF for OCR, or list it in .brainignore."
        )
    return parsed


def read_xml(archive: Archive, path: str) -> etree._Element:
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)
    data = archive.read(path).strip()
    root = etree.fromstring(data, parser) if data else None
    if root is None:
        raise UnreadableSource(f"its part {path} is damaged. {GET_IT_AGAIN}")
    return root


def _read_metadata(package: etree._Element, parsed: Parsed) -> None:
    def values(name: str) -> list[str]:
        return list(filter(None, map(words_in, package.iterfind(f".//{{*}}metadata//{{*}}{name}"))))

    parsed.title = next(iter(values("title")), None)
    parsed.stated_on = next(filter(None, map(day_in, values("date"))), None)
    parsed.properties = {key: ", ".join(found) for key, name in _METADATA.items() if (found := values(name))}


def _refuse_locked(archive: Archive, spine: list[str]) -> None:
    """Fonts are often scrambled in a book whose text is free."""
    if _ENCRYPTION in archive:
        references = read_xml(archive, _ENCRYPTION).iterfind(".//{*}CipherReference")
        if any(unquote(reference.get("URI", "")) in spine for reference in references):
            raise UnreadableSource("it is encrypted with DRM. Get a DRM-free copy, or list it in .brainignore.")


def _labels(archive: Archive, path: str) -> dict[str, str]:
    """What the table of contents first calls each file."""
    root = read_xml(archive, path)
    entries = [(link.get("href", ""), words_in(link)) for link in root.iterfind(".//{*}nav//{*}a")]
    entries += (
        (target.get("src", ""), " ".join(point.findtext(".//{*}text", "").split()))
        for point in root.iterfind(".//{*}navPoint")
        for target in point.iterfind("{*}content")
    )
    return {_resolve(path, address): label for address, label in reversed(entries)}


def _resolve(base: str, address: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), unquote(address.partition("#")[0])))
