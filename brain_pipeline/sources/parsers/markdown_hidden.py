"""What a Markdown file holds and the note does not say: comments, blobs, drawing data, and struck HTML."""

import re
from collections.abc import Iterator

from brain_pipeline.schema.documents import Range
from brain_pipeline.sources.parsers.text import blobs

QUERY_LANGUAGES = frozenset({"dataview", "dataviewjs", "query", "tasks", "base", "compressed-json"})
"""Of code blocks that Obsidian replaces with their result."""
MAX_CODE_CHARS = 2000
"""How far the end of inline code is looked for."""

_OPENER = re.compile(
    r"^[ \t>]*(?:[-*+] +)?(?P<fence>`{3,}(?=[^`\n]*$)|~{3,})|(?P<code>`+)|\\.|(?P<comment>(?<!\d)%%|<!--)"
    r"|(?P<table><table\b)|<(?P<struck>del|s|strike)(?:\s[^<>]*)?>"
    r"|<(?P<styled>span|div|p|font)\s[^<>]*(?:line-through|display: ?none)[^<>]*>",
    re.MULTILINE | re.IGNORECASE,
)
_BLANK_LINES = re.compile(r"(?<=\n)[ \t]*\n")
_DRAWING_DATA = re.compile(r"^#+ (?:Drawing|Embedded [Ff]iles|Element Links)\s*$", re.MULTILINE)
_DRAWING_FRAME = re.compile(r"^(?:%%|#+ (?:Excalidraw Data|Text Elements)|==⚠.*)[ \t]*$", re.MULTILINE)


def without_drawing(body: str) -> str:
    """Of a note that Excalidraw saved, the words in the drawing and the notes above it."""
    return _DRAWING_FRAME.sub("", _DRAWING_DATA.split(body, maxsplit=1)[0])


def visible(body: str, warnings: list[str]) -> tuple[str, list[int]]:
    """The text that is shown, and for each of its lines the line of `body` on which it begins, from 0.

    A comment leaves no blank line behind, which would end a table or a paragraph.
    """
    parts, numbers, position, line = [], [0], 0, 0
    for start, end in [*sorted((*_hidden(body, warnings), *blobs(body))), (len(body), len(body))]:
        if start < position:
            continue
        parts.append(body[position:start])
        shown = body.count("\n", position, start)
        numbers += range(line + 1, line + shown + 1)
        line += shown + body.count("\n", start, end)
        if start == 0 or body[start - 1] == "\n":
            numbers[-1] = line
        position = end
    return "".join(parts), numbers


def _hidden(body: str, warnings: list[str]) -> Iterator[Range]:
    position = table_end = 0
    unclosed: set[str] = set()  # Each is looked for once, or a file full of them would take quadratic time.
    while found := _OPENER.search(body, position):
        position, closer = found.end(), _closer(found)
        if found["fence"] or found["code"]:
            position = _after_code(body, found)
        elif not closer or closer in unclosed or (found["table"] and position < table_end):
            continue
        elif (end := body.find(closer, position)) < 0:
            unclosed.add(closer)
            if found["comment"] and body[found.start() - 1 : found.start()] in ("", "\n"):
                warnings.append(f"a comment is never closed, so it was read as text. End it with {closer}.")
        elif found["table"]:  # To CommonMark a blank line ends a piece of HTML.
            yield from (blank.span() for blank in _BLANK_LINES.finditer(body, position, end))
            table_end = end
        elif closer == "%%" and _are_two_words(body, found.start(), end):
            continue
        else:
            position = end + len(closer)
            yield _with_its_space(body, found.start(), position)


def _are_two_words(body: str, start: int, end: int) -> bool:
    """Such as `%%time` in one paragraph and `%%bash` in a later one. What closes a comment begins no word."""
    return body[end + 2 : end + 3].isalnum() and bool(_BLANK_LINES.search(body, start, end))


def _closer(found: re.Match[str]) -> str:
    if element := found["struck"] or found["styled"] or (found["table"] or "")[1:]:
        return f"</{element}>"
    return {"%%": "%%", "<!--": "-->"}.get(found[0], "")


def _after_code(body: str, found: re.Match[str]) -> int:
    """A fence that is never closed runs to the end, and a lone backtick opens nothing."""
    if fence := found["fence"]:
        closing = re.compile(rf"\n[ \t>]*{fence}{fence[0]}*[ \t]*$", re.MULTILINE).search(body, found.end())
        return closing.end() if closing else len(body)
    closing = re.compile(rf"(?<!`){found[0]}(?!`)|\n[ \t]*\n").search(body, found.end(), found.end() + MAX_CODE_CHARS)
    return closing.end() if closing and closing[0] == found[0] else found.end()


def _with_its_space(body: str, start: int, end: int) -> Range:
    """A comment that stands alone takes its line with it, and one inside a line a space."""
    first, last = start, end
    while first and body[first - 1] in " \t":
        first -= 1
    while last < len(body) and body[last] in " \t":
        last += 1
    if first and body[first - 1] != "\n":
        return (first, end) if last > end or body[last : last + 1] in "\n.,;:!?" else (start, end)
    return (first, last + 1) if body[last : last + 1] == "\n" else (start, last)
