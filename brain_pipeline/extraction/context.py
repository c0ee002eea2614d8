"""What an LLM is shown of a chunk's surroundings: its day, its heading and its speakers."""

import re
from datetime import date
from typing import NamedTuple, Self

from brain_pipeline.core.hashing import digest
from brain_pipeline.schema.documents import SPEAKER, Chunk

# Lines, pages and clock times move when text is inserted above, and no result should be paid for again because of that.
_POSITION = re.compile(
    r"(?:^|, )(?:(?:line|page|slide|row|cell|item|paragraph|minute)s? \d+(?:-\d+)?"
    r"|(?:[\d-]{10} )?\d\d:\d\d(?:-\d\d:\d\d)?)(?=$|,? )"
)


class Context(NamedTuple):
    day: date | None = None
    heading: str = ""
    speakers: tuple[str, ...] = ()
    """Those that the format records. A long message runs on into chunks that do not name its writer."""

    @classmethod
    def of(cls, chunk: Chunk) -> Self:
        speakers = dict.fromkeys(mark.target for mark in chunk.marks if mark.kind == SPEAKER and mark.target)
        return cls(chunk.stated_on, _POSITION.sub("", chunk.locator).lstrip(", "), tuple(speakers))

    def key(self, text_key: str) -> str:
        """What a result that depends on it is stored under. `gc` keeps that for as long as the text."""
        return f"{text_key}#{digest(str(self.day), self.heading, self.speakers)[:16]}"
