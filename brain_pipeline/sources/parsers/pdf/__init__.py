"""PDF. `glyphs` finds the runs of text on a page, `layout` puts them in order, and `prose` makes paragraphs."""

from contextlib import closing

import pypdfium2 as pdfium
from pypdfium2 import raw

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.schema.documents import Parsed
from brain_pipeline.sources.archive import GET_IT_AGAIN
from brain_pipeline.sources.parsers import SourceFile
from brain_pipeline.sources.parsers.pdf.bidi import may_be_garbled
from brain_pipeline.sources.parsers.pdf.geometry import Page
from brain_pipeline.sources.parsers.pdf.glyphs import read_page
from brain_pipeline.sources.parsers.pdf.layout import body_size, without_running_heads
from brain_pipeline.sources.parsers.pdf.prose import page_blocks
from brain_pipeline.sources.parsers.pdf.scans import UNSURE, is_unsure, needs_ocr, scanned_page
from brain_pipeline.sources.parsers.pdf.title import find_title
from brain_pipeline.sources.pictures import TURN_OCR_ON, TextLine

MAX_PAGES_NAMED = 8

_UNSET = ("anonymous", "unspecified", "unknown")


def parse(file: SourceFile) -> Parsed:
    parsed = Parsed([])
    with closing(_open(file.data)) as document:
        metadata = document.get_metadata_dict(skip_empty=True)
        pages, scans = _read_pages(document, parsed.warnings)
    _check_letters([page for page in pages if page.number not in scans], parsed.warnings)
    if scans and file.ocr:
        read = file.ocr.lines(file.data, scans, f"{__name__}.scans:draw_page", file.settings.ocr_max_pages)
        if read is None:
            return parsed
        pages = _with_scans(pages, read, parsed.warnings)
    elif scans:
        pages = _without_scans(pages, scans, parsed.warnings)
    if not any(page.runs for page in pages):
        cause = "OCR found no text in it" if scans else "its pages are blank"
        raise UnreadableSource(" ".join([f"{cause}.", *parsed.warnings, "List it in .brainignore to pass it over."]))

    parsed.blocks = page_blocks(without_running_heads(pages))
    parsed.title = find_title(parsed.blocks, metadata.get("Title", ""))
    stated = {key.lower(): metadata[key] for key in ("Author", "Subject") if key in metadata}
    parsed.properties = {key: value for key, value in stated.items() if value.strip("()").lower() not in _UNSET}
    return parsed


def _open(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            message = "it is password-protected. Save an unlocked copy, or list it in .brainignore."
        else:
            cause = "it is cut short or damaged" if b"%PDF" in data[:1024] else "it is not a PDF, despite its name"
            message = f"{cause}. {GET_IT_AGAIN}"
        raise UnreadableSource(message) from error


def _read_pages(document: pdfium.PdfDocument, warnings: list[str]) -> tuple[list[Page], list[int]]:
    """Its pages, and the numbers of those that need OCR."""
    pages, scans, damaged = [], [], []
    if has_form := document.get_formtype() == raw.FORMTYPE_ACRO_FORM:
        document.init_forms()
    for index in range(len(document)):
        try:
            if has_form:  # What was typed into its fields becomes part of the page when that is next opened.
                with closing(document[index]) as page:
                    raw.FPDFPage_Flatten(page.raw, raw.FLAT_NORMALDISPLAY)
            with closing(document[index]) as page:
                pages.append(read_page(page, index + 1))
                if needs_ocr(page, pages[-1]):
                    scans.append(index + 1)
        except pdfium.PdfiumError:
            damaged.append(index + 1)
    if not pages:
        raise UnreadableSource(f"none of its pages can be opened. {GET_IT_AGAIN}")
    if damaged:
        warnings.append(f"{_listed(damaged)} cannot be opened. {GET_IT_AGAIN}")
    return pages, scans


def _with_scans(pages: list[Page], read: dict[int, list[TextLine]], warnings: list[str]) -> list[Page]:
    """A page whose picture holds no more text than was typed on it, such as a photo with its caption, stays typed."""
    size = body_size(page for page in pages if page.number not in read) or 10
    if unsure := [number for number, lines in read.items() if is_unsure(lines)]:
        warnings.append(UNSURE.format(_listed(unsure)))
    scans = [scanned_page(page.number, read.get(page.number, []), size) for page in pages]
    return [
        scan if scan.runs and (page.unmapped or scan.chars > 1.2 * page.chars) else page
        for page, scan in zip(pages, scans, strict=True)
    ]


def _without_scans(pages: list[Page], scans: list[int], warnings: list[str]) -> list[Page]:
    is_unmapped = any(page.unmapped > page.chars for page in pages)
    if not any(page.runs for page in pages if page.number not in scans):
        cause = "its fonts do not say which letters they draw" if is_unmapped else "it is a scan"
        raise UnreadableSource(f"{cause}, so it needs OCR. {TURN_OCR_ON}")
    cause = "pictures, or fonts that do not say which letters they draw," if is_unmapped else "pictures without text"
    warnings.append(f"{cause} need OCR, on {_listed(scans)}. {TURN_OCR_ON}")
    return [page._replace(runs=[]) if page.unmapped > page.chars else page for page in pages]


def _check_letters(pages: list[Page], warnings: list[str]) -> None:
    """A font without a map to Unicode draws well and copies as nonsense."""
    remedy = "Add the document that it was made from, such as the Word file."
    if (unmapped := sum(page.unmapped for page in pages)) > sum(page.chars for page in pages) / 20:
        warnings.append(f"its fonts do not say which letters {unmapped:,} of its signs are. {remedy}")
    if garbled := [page.number for page in pages if may_be_garbled(page)]:
        warnings.append(
            f"its right-to-left text may be garbled on {_listed(garbled)}, as its fonts misname or misplace joined "
            f"letters or vowel marks. {remedy}"
        )


def _listed(numbers: list[int]) -> str:
    more = f" and {len(numbers) - MAX_PAGES_NAMED:,} more" if len(numbers) > MAX_PAGES_NAMED else ""
    return f"page{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:MAX_PAGES_NAMED]))}{more}"
