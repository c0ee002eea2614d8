"""Photos, screenshots and scans as image files. Their text comes from OCR, and is laid out as a PDF's pages are."""

import io
from dataclasses import replace

from PIL import Image, ImageOps, UnidentifiedImageError

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.schema.documents import Parsed
from brain_pipeline.sources.archive import GET_IT_AGAIN
from brain_pipeline.sources.parsers import SourceFile
from brain_pipeline.sources.parsers.pdf.prose import page_blocks
from brain_pipeline.sources.parsers.pdf.scans import PAGE_PIXELS, UNSURE, is_unsure, scanned_page
from brain_pipeline.sources.pictures import TURN_OCR_ON, NoText

FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF")
MAX_MEGAPIXELS = 80
MIN_LETTERS = 12
"""Fewer are a shop sign or a logo that happens to be in the picture."""


def parse(file: SourceFile) -> Parsed:
    """No pixel is decoded here."""
    if file.ocr is None:
        raise NoText(f"it is a picture, so it needs OCR. {TURN_OCR_ON}")
    count = 1
    if file.data.startswith((b"II*\0", b"MM\0*")):  # Only in a TIFF are frames pages.
        with _open(file.data) as image:
            count = getattr(image, "n_frames", 1)
    read = file.ocr.lines(file.data, range(1, count + 1), f"{__name__}:draw_frame", file.settings.ocr_max_pages)
    if read is None:
        return Parsed([])
    blocks = page_blocks([scanned_page(number, lines) for number, lines in read.items()])
    is_doubted = any(map(is_unsure, read.values()))
    if sum(sign.isalnum() for block in blocks for sign in block.text) < MIN_LETTERS:
        raise NoText(UNSURE.format("it") if is_doubted else "OCR found no text in it.")
    blocks = [replace(block, section="picture") for block in blocks] if count == 1 else blocks
    return Parsed(blocks, warnings=[UNSURE.format("it")] * is_doubted)


def draw_frame(data: bytes, number: int) -> tuple[Image.Image, bool]:
    """On white, and upright. A JPEG is taken for a photo, and is decoded no larger than OCR needs it."""
    with _open(data) as image:
        try:
            image.seek(number - 1)
            shrink = max(1, (image.width * image.height / PAGE_PIXELS) ** 0.5)
            image.draft("RGB", (max(1, int(image.width / shrink)), max(1, int(image.height / shrink))))
            if image.width * image.height > MAX_MEGAPIXELS * 1e6:
                raise _too_large()
            frame = ImageOps.exif_transpose(image)
            frame = frame.point(lambda value: value / 256) if frame.mode.startswith("I;16") else frame
            if frame.has_transparency_data:
                frame = Image.alpha_composite(Image.new("RGBA", frame.size, "white"), frame.convert("RGBA"))
            return frame.convert("RGB"), image.format in ("JPEG", "MPO")
        except (OSError, EOFError, SyntaxError, ValueError) as error:
            raise UnreadableSource(f"it is cut short or damaged ({error}). {GET_IT_AGAIN}") from None


def _open(data: bytes) -> Image.Image:
    try:
        return Image.open(io.BytesIO(data), formats=FORMATS)
    except Image.DecompressionBombError:
        raise _too_large() from None
    except (UnidentifiedImageError, OSError):
        raise UnreadableSource(
            f"it is damaged, or not a picture of the kind that its name says. {GET_IT_AGAIN}"
        ) from None


def _too_large() -> UnreadableSource:
    return UnreadableSource(f"it has more than {MAX_MEGAPIXELS} megapixels. Scale it down, or list it in .brainignore.")
