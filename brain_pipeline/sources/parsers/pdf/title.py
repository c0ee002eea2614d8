"""A PDF's title: the heading of its first page. Its metadata is what some program left, unless the text agrees."""

import re
from itertools import accumulate

from brain_pipeline.core.names import fold
from brain_pipeline.schema.documents import Block, Span

OPENING_BLOCKS = 12
OPENING_CHARS = 500
"""A heading with more text above it begins a section."""
MAX_BOLD_CHARS = 100

_NO_TITLE = re.compile(
    r"^(untitled|microsoft \w+ - |(document|presentation|slide|page|chapter|(table of )?contents|abstract"
    r"|introduction|draft|confidential) ?\d*$)|\.(docx?|pdf|dvi|tex|indd|odt|rtf|txt|pptx?|xlsx?|html?)$",
    re.IGNORECASE,
)
_FIRST_SECTION = re.compile(r"(1|1\.[01]?|I\.) ")


def find_title(blocks: list[Block], stated: str = "") -> str | None:
    """`stated` is the title in its metadata."""
    opening = [block for block in blocks[:OPENING_BLOCKS] if block.section == blocks[0].section]
    ends = accumulate(len(block.text) for block in opening)
    opening = opening[: 1 + sum(end <= OPENING_CHARS for end in ends)]
    # A large initial makes the first line of a paragraph look like a heading.
    whole = [block for block, after in zip(opening, [*blocks[1:], None], strict=False) if not _goes_on(after)]
    headings = sorted((block for block in whole if block.kind == "heading"), key=lambda block: block.level)
    headings += (block for block in opening[:1] if _is_bold_line(block))
    texts = [each.text for each in headings if not _NO_TITLE.search(each.text) and not _FIRST_SECTION.match(each.text)]
    texts = [text for text in texts if not text.islower() or " " in text]
    named = _words(stated) if not _NO_TITLE.search(stated.strip()) else []
    # A journal's or a firm's name may be set larger than the title.
    if named and (printed := next((block.text for block in opening if _words(block.text) == named), None)):
        return printed if printed in texts or not texts else texts[0]
    if texts:
        return texts[0]
    used = {word for block in blocks[: 10 * OPENING_BLOCKS] for word in _words(block.text)}
    return stated.strip() if 2 * sum(word in used for word in named) > len(named) else None


def _goes_on(after: Block | None) -> bool:
    return bool(
        after and len(after.text) > MAX_BOLD_CHARS and after.text.split()[0].islower() and after.kind == "prose"
    )


def _is_bold_line(block: Block) -> bool:
    is_name = len(block.text) <= MAX_BOLD_CHARS and not block.text.endswith((".", ":")) and " | " not in block.text
    return is_name and Span("strong", 0, len(block.text)) in block.marks


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", fold(text))
