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
from brain_pipeline.sources.parsers.pdf.layout import without_running_heads
from brain_pipeline.sources.parsers.pdf.prose import page_blocks
from brain_pipeline.sources.parsers.pdf.title import find_title

RUN_OCR = "Add a text layer, for example with `ocrmypdf`, or list it in .brainignore."
STAMP_CHARS = 40
"""A scanner's stamp or a page number, which is all the text that a scanned page may have."""
MAX_PAGES_NAMED = 8

_UNSET = ("anonymous", "unspecified", "unknown")


def parse(file: SourceFile) -> Parsed:
    parsed = Parsed([])
    pages: list[Page] = []
    lost: dict[str, list[int]] = {"scanned": [], "damaged": []}
    with closing(_open(file.data)) as document:
        metadata = document.get_metadata_dict(skip_empty=True)
        if has_form := document.get_formtype() == raw.FORMTYPE_ACRO_FORM:
            document.init_forms()
        for index in range(len(document)):
            try:
                if has_form:  # What was typed into its fields becomes part of the page when that is next opened.
                    with closing(document[index]) as page:
                        raw.FPDFPage_Flatten(page.raw, raw.FLAT_NORMALDISPLAY)
                with closing(document[index]) as page:
                    pages.append(read_page(page, index + 1))
                    if _is_scan(page, pages[-1]):
                        lost["scanned"].append(index + 1)
            except pdfium.PdfiumError:
                lost["damaged"].append(index + 1)
    if not pages:
        raise UnreadableSource(f"none of its pages can be opened. {GET_IT_AGAIN}")
    if len(lost["scanned"]) == len(pages) or not any(page.runs for page in pages):
        raise UnreadableSource(f"it is a scan or has no text, so it needs OCR. {RUN_OCR}")
    if lost["scanned"]:
        parsed.warnings.append(f"pictures without text need OCR, on {_listed(lost['scanned'])}. {RUN_OCR}")
    if lost["damaged"]:
        parsed.warnings.append(f"{_listed(lost['damaged'])} cannot be opened. {GET_IT_AGAIN}")
    _check_letters(pages, parsed.warnings)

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


def _is_scan(page: pdfium.PdfPage, read: Page) -> bool:
    if sum(len(run.text) for run in read.runs) > STAMP_CHARS:
        return False
    bounds = (picture.get_bounds() for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(covered > (page.get_width() * page.get_height() / 2 if read.runs else 0))


def _check_letters(pages: list[Page], warnings: list[str]) -> None:
    """A font without a map to Unicode draws well and copies as nonsense."""
    unmapped, total = sum(page.unmapped for page in pages), sum(len(run.text) for page in pages for run in page.runs)
    if unmapped > total / 2:
        raise UnreadableSource(f"its fonts do not say which letters they draw, so it needs OCR. {RUN_OCR}")
    if unmapped > total / 20:
        warnings.append(f"its fonts do not say which letters {unmapped:,} of its signs are. OCR would recover them.")
    if garbled := [page.number for page in pages if may_be_garbled(page)]:
        warnings.append(
            f"its right-to-left text may be garbled on {_listed(garbled)}, as its fonts misname joined letters or set "
            "vowel marks apart. Add the document that it was made from, such as the Word file."
        )


def _listed(numbers: list[int]) -> str:
    more = f" and {len(numbers) - MAX_PAGES_NAMED:,} more" if len(numbers) > MAX_PAGES_NAMED else ""
    return f"page{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:MAX_PAGES_NAMED]))}{more}"
