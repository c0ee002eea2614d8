"""A page or journal of a Logseq graph. It is rewritten line for line as Markdown, so that line numbers still hold."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import PurePosixPath
from urllib.parse import unquote

from brain_pipeline.schema.documents import Block, Parsed, Span
from brain_pipeline.sources.decode import decode
from brain_pipeline.sources.parsers import SourceFile
from brain_pipeline.sources.parsers.frontmatter import day_in
from brain_pipeline.sources.parsers.markdown import parse_text

TAB_WIDTH = 4

_FENCE = re.compile(r"```[^`]*$|#\+(?:BEGIN|END)_(?:SRC|EXAMPLE)", re.IGNORECASE)
_PROPERTY = re.compile(r"([\w.-]+)::(?: +(.*)|$)")
_INTERNAL = re.compile(
    r"id|collapsed|heading|icon|public|filters|todo|doing|now|later|done|background[-_]color|(?:created|updated)[-_]at"
    r"|(?:card|query|hl|ls|template|exclude-from)[-_].*|logseq\..*"
)
_BOXES = dict.fromkeys("TODO DOING NOW LATER WAIT WAITING IN-PROGRESS".split(), "[ ] ")
_BOXES |= {"DONE": "[x] ", "CANCELED": "[-] ", "CANCELLED": "[-] "}
_TASK = re.compile(rf"({'|'.join(_BOXES)}) +(?:\[#[A-C]\] +)?")
_PLANNED = re.compile(r"\b(SCHEDULED|DEADLINE): <(\d{4}-\d\d-\d\d)[^<>]*>")
_SECTION = re.compile(r"#\+(BEGIN|END)_(\w+).*", re.IGNORECASE)
_UUID = r"\(\(([0-9a-f-]{36})\)\)"
_REFERENCE = re.compile(_UUID)
_REWRITES = [
    (re.compile(rf"(`[^`]+`)|{pattern}"), replacement)
    for pattern, replacement in (
        (rf"\[([^\[\]]+)\]\({_UUID}\)", r"\2"),
        (r"\[([^\[\]]+)\]\(\[\[([^\[\]]+)\]\]\)", r"[[\3|\2]]"),
        (r"\{\{embed +(\[\[[^\[\]]+\]\]) *\}\}", r"!\2"),
        (r"\{\{(?:embed|cloze|video|youtube|tweet|twitter|vimeo) +([^{}]*?) *\}\}", r"\2"),
        (r"\{\{(?:query|renderer|function|cards|namespace|youtube-timestamp)\b[^{}]*\}\}|\{:height [^{}]*\}", ""),
        (r"\[\[([^\[\]|]+/[^\[\]|]+)\]\]", r"[[\2|\2]]"),  # A namespace is part of the name, and no folder.
        (r"\^\^([^^]+)\^\^", r"\2"),
    )
]
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()


def parse(file: SourceFile) -> Parsed:
    warnings: list[str] = []
    lines = file.text(warnings).split("\n")
    properties = _take_page_properties(lines)
    referred = dict(_blocks_by_id(lines))
    for data in file.neighbours.values():
        referred |= _blocks_by_id(decode(data, file.language, [], file.settings.encoding).split("\n"))
    path = PurePosixPath(file.path)
    title = properties.pop("title", None) or unquote(path.stem.replace("___", "/"))
    parsed = Parsed([], title, warnings=warnings)
    parse_text("\n".join(_as_markdown(lines, referred, warnings)), file, parsed)
    parsed.blocks = list(map(_with_long_tags, parsed.blocks))
    parsed.title = parsed.title or title
    parsed.aliases += _names(properties.pop("alias", ""))
    parsed.tags += _names(properties.pop("tags", ""))
    parsed.properties |= properties
    if "journals" in path.parts and (day := day_in(path.stem.replace("_", "-"))):
        parsed.title, parsed.stated_on = day.isoformat(), day
        parsed.aliases.append(_journal_name(day))
    return parsed


def _take_page_properties(lines: list[str]) -> dict[str, str]:
    """They are the first lines of the file, or all of its first block."""
    properties: dict[str, str] = {}
    for number, line in enumerate(lines):
        found = _PROPERTY.fullmatch((line if properties else line.removeprefix("- ")).strip())
        if not found and (properties or line.strip()):
            break
        if found:
            properties[found[1].lower()], lines[number] = found[2] or "", ""
    return {name: value for name, value in properties.items() if value and not _INTERNAL.fullmatch(name)}


def _names(value: str) -> list[str]:
    found = re.findall(r"\[\[([^\[\]]+)\]\]|([^,，#\[\]]+)", value)
    return [name for linked, bare in found if (name := (linked or bare).strip())]


def _blocks_by_id(lines: list[str]) -> Iterator[tuple[str, str]]:
    """A reference shows the first line of its block. It is not the task again."""
    for _, (first, *rest) in _blocks(lines):
        text = first[task.end() :] if (task := _TASK.match(first)) else first.lstrip("# ")
        yield from ((line.strip()[5:], _REFERENCE.sub("", text)) for line in rest if line.strip().startswith("id:: "))


def _blocks(lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Each block's depth, and its lines without bullet and indent. Text that has no bullet has depth 0.

    Logseq takes any deeper bullet for a child, where Markdown would take one that is much deeper for code.
    """
    indents: list[int] = []
    block: list[str] = []
    is_code = False
    for line in (line.expandtabs(TAB_WIDTH).rstrip() for line in lines):
        text = line.lstrip(" ")
        indent = len(line) - len(text)
        is_inside = not text or not indents or indent > indents[-1]
        if (text == "-" or text.startswith("- ")) and not (is_code and is_inside):
            if block:
                yield len(indents), block
            indents, block, is_code = [each for each in indents if each < indent] + [indent], [text[2:].strip()], False
        elif not indent and not is_inside and not is_code:
            yield len(indents), block
            indents, block = [], [text]
        else:
            block.append(line[min(indent, indents[-1] + 2 if indents else 0) :])
        is_code ^= bool(_FENCE.match(block[-1].strip()))
    yield len(indents), block


def _as_markdown(lines: list[str], referred: Mapping[str, str], warnings: list[str]) -> Iterator[str]:
    def shown(reference: re.Match[str]) -> str:
        if reference[1] not in referred:
            warnings.append(f"it refers to the block {reference[1]}, which no page of the graph has.")
        return referred.get(reference[1], "")

    for depth, block in _blocks(lines):
        first, *rest = _rewritten(block, shown)
        if not depth:
            yield from (first, *rest)
            continue
        if task := _TASK.match(first):
            first = _BOXES[task[1]] + first[task.end() :]
        # An empty item directly below a paragraph would underline it as a heading, so it is given an empty word.
        yield f"{'  ' * (depth - 1)}- {first or '<span></span>'}"
        yield from ("  " * depth + line for line in rest)


def _rewritten(block: list[str], shown: Callable[[re.Match[str]], str]) -> Iterator[str]:
    hidden_until, is_code = "", False
    for line in block:
        text = line.strip()
        section, found = _SECTION.fullmatch(text), _PROPERTY.fullmatch(text)
        if hidden_until:
            hidden_until, line = "" if text.upper() == hidden_until else hidden_until, ""
        elif _FENCE.match(text):
            is_code, line = not is_code, "```" if section else text
        elif is_code:
            pass
        elif text == ":LOGBOOK:":
            hidden_until, line = ":END:", ""
        elif section:
            is_hidden = section[1].upper() == "BEGIN" and section[2].upper() in ("QUERY", "COMMENT")
            hidden_until, line = f"#+END_{section[2].upper()}" if is_hidden else "", ""
        else:
            line = "" if found and _INTERNAL.fullmatch(found[1]) else _inline(line, shown)
        yield line


def _inline(text: str, shown: Callable[[re.Match[str]], str]) -> str:
    text = _PLANNED.sub(lambda found: f"{found[1].title()}: {found[2]}", text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(partial(_outside_code, replacement), text)
    return _REFERENCE.sub(shown, text)


def _outside_code(replacement: str, found: re.Match[str]) -> str:
    return found[1] or found.expand(replacement)


def _with_long_tags(block: Block) -> Block:
    """`#[[two words]]` is a tag, which Markdown read as a link."""
    if "#" not in block.text:
        return block
    marks = (
        Span("tag", mark.char_start - 1, mark.char_end, mark.target)
        if mark.kind == "link" and block.text[: mark.char_start].endswith("#")
        else mark
        for mark in block.marks
    )
    return replace(block, marks=tuple(marks))


def _journal_name(day: date) -> str:
    """`Mar 5th, 2026`, by which other pages link to it."""
    ending = "th" if 11 <= day.day <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
    return f"{_MONTHS[day.month - 1]} {day.day}{ending}, {day.year}"
