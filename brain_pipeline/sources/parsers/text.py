"""Plain text: headings, paragraphs between blank lines, and lines that begin like list items."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from brain_pipeline.schema.documents import Block, Parsed, Range
from brain_pipeline.sources.addresses import addresses
from brain_pipeline.sources.dates_in_text import is_date_line
from brain_pipeline.sources.parsers import SourceFile

# A line shorter than this was ended on purpose; an editor wraps later.
WRAPPED_LINE_CHARS = 50
SECTION_SEPARATOR = " > "

BULLET = re.compile(r"\s*(?:[-*•●▪◦–]|\d{1,3}[.)])\s+")

_HEADING_SIGNS = {"org": "*", "adoc": "="}
_UNDERLINE = re.compile(r"([=~^*#-])\1{2,}")
_LABEL = re.compile(r"[^\s:]+(?: [^\s:]+){0,2}::? ")
_BLOB = re.compile(
    r"(?<=;base64,)[A-Za-z0-9+/=]+(?:\n[A-Za-z0-9+/=]{40,})*|(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{200,}={0,2}"
    r"|^(?:[A-Za-z0-9+/]{60,199}\n){2,}(?:[A-Za-z0-9+/]+={0,2}$)?",
    re.MULTILINE,
)
_BOXES = str.maketrans({"☐": "[ ]", "☑": "[x]", "☒": "[x]", "🗹": "[x]"})
_BOX = re.compile(r"\[([ xX/>?!<-])\]\s+")


def parse(file: SourceFile) -> Parsed:
    warnings: list[str] = []
    lines = file.text(warnings).split("\n")
    headings = list(_take_headings(lines, _HEADING_SIGNS.get(file.path.rpartition(".")[2].lower())))
    blocks = sorted((*headings, *text_blocks("\n".join(lines))), key=lambda block: block.lines or (0, 0))
    return Parsed(blocks, warnings=warnings)


def _take_headings(lines: list[str], sign: str | None) -> Iterator[Block]:
    """Blank the lines that begin with the format's sign or are underlined, and yield them as headings."""
    underlines: list[str] = []  # As in reStructuredText, their order of appearance gives their levels.
    for number, line in enumerate(lines):
        below = lines[number + 1].strip() if number + 1 < len(lines) else ""
        signs, _, words = line.partition(" ")
        stands_apart = number == 0 or not lines[number - 1].strip() or lines[number - 1].strip() == below
        if sign and signs and not signs.strip(sign) and words.strip():
            level, lines[number] = len(signs), ""
        elif (
            stands_apart and _UNDERLINE.fullmatch(below) and any(map(str.isalnum, line)) and len(line) <= 2 * len(below)
        ):
            underlines += [] if below[0] in underlines else [below[0]]
            level, words = underlines.index(below[0]) + 1, line
            lines[max(0, number - 1) : number + 2] = [""] * min(3, number + 2)
        else:
            continue
        yield Block(words.strip(), "heading", addresses(words.strip()), lines=(number + 1, number + 1), level=level)


def text_blocks(text: str, section: str = "") -> Iterator[Block]:
    lines: list[str] = []
    for number, line in enumerate([*plain_boxes(without_blobs(text)).split("\n"), ""], start=1):
        if lines and (not line.strip() or BULLET.match(line) or _BOX.match(line.lstrip()) or is_date_line(line)):
            bullet = BULLET.match(lines[0])
            prefix = bullet[0] if bullet else ""
            body = unwrap("\n".join(part.strip() for part in [lines[0][len(prefix) :], *lines[1:]]))
            place = (number - len(lines), number - 1)
            if body.strip():
                yield as_task(Block(body, "item" if prefix else "prose", addresses(body), section, place, prefix))
            lines = []
        if line.strip():
            lines.append(line)


def as_task(block: Block) -> Block:
    """Move a leading checkbox into the prefix. Of the states that Obsidian's themes add, only `[-]` is no open task."""
    found = _BOX.match(block.text) if block.kind in ("prose", "item") else None
    if not found:
        return block
    cut, state = found.end(), {"x": "x", "X": "x", "-": "-"}.get(found[1], " ")
    marks = (m._replace(char_start=max(m.char_start, cut)).moved(-cut) for m in block.marks if m.char_end > cut)
    prefix = f"{block.prefix or '- '}[{state}] "
    return replace(block, text=block.text[cut:], kind="item", marks=tuple(marks), prefix=prefix)


def plain_boxes(text: str) -> str:
    """Write the characters that draw a checkbox as `[ ]` and `[x]`."""
    return text if text.isascii() else re.sub(r"([☐☑☒🗹])\ufe0f?[ \t]*", r"\1 ", text).translate(_BOXES)


def blobs(text: str) -> Iterator[Range]:
    """Where a picture or a key is written out in base64. Genes and hashes have no mixture of cases and digits."""
    for found in _BLOB.finditer(text):
        if all(re.search(kind, found[0]) for kind in ("[a-z]", "[A-Z]", "[0-9]")):
            yield found.span()


def without_blobs(text: str) -> str:
    """Line numbers stay as they are."""
    edges = [0, *(edge for span in blobs(text) for edge in span), len(text)]
    return "".join(
        "\n" * text.count("\n", *span) if n % 2 else text[slice(*span)] for n, span in enumerate(pairwise(edges))
    )


def unwrap(text: str) -> str:
    """Turn the line breaks that only wrap a sentence into spaces. No offset moves."""
    lines = text.split("\n")
    joints = (" " if _is_wrapped(line, following) else "\n" for line, following in pairwise(lines))
    return "".join(line + joint for line, joint in zip(lines, joints, strict=False)) + lines[-1]


def _is_wrapped(line: str, following: str) -> bool:
    if BULLET.match(following) or _BOX.match(following) or line.startswith("[!") or is_date_line(line):
        return False
    if (label := _LABEL.match(following)) and ("::" in label[0] or (following[0].isupper() and _LABEL.match(line))):
        return False
    if "::" in line and _LABEL.match(line):
        return False
    if len(line) >= WRAPPED_LINE_CHARS or following[:1].islower():
        return True
    # One sentence that happens to break before a capital: it has small words on both sides, and ends only below.
    has_small_words = all(any(map(str.islower, part.split()[1:])) for part in (line, following))
    return has_small_words and line[-1].isalpha() and ":" not in line and following.endswith((".", "!", "?"))


def raised(before: str, text: str) -> str:
    """What parts a superscript from the text before it, so that 10³ is not read as 103."""
    return "^" if before[-1:].isalnum() and text.lstrip("-−+")[:1].isdecimal() else ""
