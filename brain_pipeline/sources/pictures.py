"""How a parser asks for OCR.

A parser never runs it, so its time limit does not count it. The parser names the pictures that it needs and is run
again when `ocr_cache` has their text.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from brain_pipeline.core.errors import BrainError, UnreadableSource
from brain_pipeline.core.hashing import digest_bytes

if TYPE_CHECKING:
    from brain_pipeline.models.ocr import OwnModel

TURN_OCR_ON = "Turn it on with `brain config set sources.ocr on`, or list the file in .brainignore."


class Picture(NamedTuple):
    """A page of a PDF, or a frame of an image file."""

    content_hash: str
    page: int
    opener: str
    """`module:name` of a function from the file's bytes and the page to a Pillow image, and whether it is a photo."""
    data: bytes = b""
    """The file's bytes, if it is not the source itself but lies in it, as an attachment does."""

    @property
    def key(self) -> str:
        return f"{self.content_hash}:{self.page}"


class TextLine(NamedTuple):
    text: str
    confidence: float
    left: float
    top: float
    right: float
    bottom: float


class NoText(UnreadableSource):
    """A picture shows no text. It is skipped, as nothing is wrong with it."""


class OcrWanted(Exception):
    """Its argument is the list of pictures."""


@dataclass
class Ocr:
    """What is known of one source's pictures, and what is still wanted."""

    known: Mapping[str, bytes] = field(default_factory=dict)
    wanted: list[Picture] = field(default_factory=list)

    def lines(self, data: bytes, pages: Iterable[int], opener: str, max_pages: int) -> dict[int, list[TextLine]] | None:
        """By page. If some are not known yet it is None, and whatever the parser then returns is dropped."""
        content_hash = digest_bytes(data)
        pictures = [Picture(content_hash, page, opener, data) for page in pages]
        if len(pictures) > max_pages:
            raise UnreadableSource(
                f"{len(pictures):,} of its pages need OCR, and the limit is {max_pages:,}. Split it, raise "
                "sources.ocr_max_pages, or list it in .brainignore."
            )
        if any(picture.key not in self.known for picture in pictures):
            self.wanted += pictures
            return None
        results = {picture.page: json.loads(self.known[picture.key]) for picture in pictures}
        if error := next((result["error"] for result in results.values() if "error" in result), None):
            raise UnreadableSource(error)
        return {page: [TextLine(*line) for line in result["lines"]] for page, result in results.items()}


def recognise(picture: Picture, own: "OwnModel | None") -> bytes | None:
    """The result to store: its lines, or what is wrong with its file. None is a failure that may pass."""
    from brain_pipeline.models.ocr import read_lines

    try:
        image, is_photo = resolve_name(picture.opener)(picture.data, picture.page)
        return json.dumps({"lines": read_lines(image, own, is_photo=is_photo)}).encode()
    except UnreadableSource as error:
        return json.dumps({"error": str(error)}).encode()
    except BrainError:
        raise
    except Exception:  # Most likely memory ran out. The reader names the source, and tries it again.
        return None
