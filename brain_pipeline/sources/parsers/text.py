"""Plain text: paragraphs between blank lines, and lines that begin like list items."""

import re
from collections.abc import Iterator
from itertools import pairwise

from brain_pipeline.schema.documents import Block, Parsed
from brain_pipeline.sources.addresses import addresses as addresses
from brain_pipeline.sources.parsers import SourceFile

# A line shorter than this was ended on purpose; an editor wraps later.
WRAPPED_LINE_CHARS = 50
SECTION_SEPARATOR = " > "
CELL_SEPARATOR = " | "

BULLET = re.compile(r"\s*(?:[-*•●▪◦–]|\d{1,3}[.)])\s+")


def parse(file: SourceFile) -> Parsed:
    warnings: list[str] = []
    return Parsed(list(text_blocks(file.text(warnings))), warnings=warnings)


def text_blocks(text: str, section: str = "") -> Iterator[Block]:
    lines: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], start=1):
        if lines and (not line.strip() or BULLET.match(line)):
            bullet = BULLET.match(lines[0])
            prefix = bullet[0] if bullet else ""
            body = unwrap("\n".join(part.strip() for part in [lines[0][len(prefix) :], *lines[1:]]))
            place = (number - len(lines), number - 1)
            yield Block(body, "item" if prefix else "prose", addresses(body), section, place, prefix)
            lines = []
        if line.strip():
            lines.append(line)


def unwrap(text: str) -> str:
    """Turn the line breaks that only wrap a sentence into spaces. No offset moves."""
    lines = text.split("\n")
    joints = (" " if _is_wrapped(line, following) else "\n" for line, following in pairwise(lines))
    return "".join(line + joint for line, joint in zip(lines, joints, strict=False)) + lines[-1]


def _is_wrapped(line: str, following: str) -> bool:
    if BULLET.match(following):
        return False
    if len(line) >= WRAPPED_LINE_CHARS or following[:1].islower():
        return True
    # One sentence that happens to break before a capital: it has small words on both sides, and ends only below.
    has_small_words = all(any(map(str.islower, part.split()[1:])) for part in (line, following))
    return has_small_words and line[-1].isalpha() and ":" not in line and following.endswith((".", "!", "?"))


def raised(before: str, text: str) -> str:
    """What parts a superscript from the text before it, so that 10³ is not read as 103."""
    return "^" if before[-1:].isalnum() and text.lstrip("-−+")[:1].isdecimal() else ""
