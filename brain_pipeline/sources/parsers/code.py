"""Source code, cut at its definitions.

They are found by their first line, which looks much the same in most languages, so no grammar is needed and a file
with a syntax error is still read. A definition that is too long for a chunk is cut again at those inside it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from brain_pipeline.schema.documents import Block, Parsed
from brain_pipeline.sources.chunking import MAX_CHUNK_CHARS
from brain_pipeline.sources.parsers import SourceFile

LONGEST_SIGNATURE = 400

_MODIFIERS = (
    r"(?:(?:export|default|declare|public|private|protected|internal|static|final|abstract|sealed|open|override|async"
    r"|unsafe|extern|inline|partial|data|case|local|typedef|suspend|pub(?:\([\w ]+\))?)\s+)*"
)
_KEYWORDS = (
    "def|defp|defmodule|class|function|func|fn|fun|sub|struct|enum|interface|trait|impl|module|mod|namespace|object"
    "|protocol|extension|record|type"
)
_STATEMENTS = r"if|else|elif|for|foreach|while|switch|catch|return|throw|new|await|yield|with|match|using|assert|raise"
_DEFINITIONS = [
    re.compile(pattern)
    for pattern in (
        rf"{_MODIFIERS}(?:{_KEYWORDS})\b\*?(?:<[^>]*>)?\s+(?:\([^)]*\)\s*)?(?P<name>[^\W\d][\w.$]*)",
        rf"{_MODIFIERS}(?:const|let|var)\s+(?P<name>[\w$]+)[^=]*=\s*(?:async\s*)?(?:function\b|(?:\(.*\).*|\w+\s*)=>)",
        r"(?P<name>[\w.]+)\s*(?:<-|=)\s*function\b",
        r"(?i)create\s+(?:\w+\s+){0,3}?(?:table|view|function|procedure|trigger|index)\s+(?:if not exists\s+)?"
        r"(?P<name>[\w.\"`]+)",
    )
]
# C, Java, shell and methods in JavaScript have no keyword: a name and parameters, and then a brace.
_SIGNATURE = re.compile(
    rf"(?!(?:{_STATEMENTS})\b)(?:[\w:<>,\[\]*&?]+\s+)*[*&]*(?P<name>[\w:~$]+)\s*\([^;=]*\)[^;=()]*\{{"
)
_PREAMBLE = ("#", "//", "/*", "*", "--", "@", "[", "template")
_QUOTED = re.compile(r'""".*?"""|\'\'\'.*?\'\'\'|^[ \t]*/\*.*?\*/', re.DOTALL | re.MULTILINE)


class _Definition(NamedTuple):
    line: int
    """Where its comments and decorators begin, from 0."""
    indent: int
    name: str


def parse(file: SourceFile) -> Parsed:
    parsed = Parsed([])
    text = file.text(parsed.warnings)
    lines = text.split("\n")
    for name, start, end in _parts(lines, list(_definitions(text, lines)), "", 0, len(lines)):
        if filled := [number for number in range(start, end) if lines[number].strip()]:
            first, last = filled[0] + 1, filled[-1] + 1
            place = f"line {first}" if first == last else f"lines {first}-{last}"
            section = f"{name}, {place}" if name else ""
            parsed.blocks.append(Block("\n".join(lines[first - 1 : last]), "code", (), section, (first, last)))
    return parsed


def _definitions(text: str, lines: list[str]) -> Iterator[_Definition]:
    bare = _QUOTED.sub(lambda found: "\n" * found[0].count("\n"), text).split("\n")
    for number, line in enumerate(bare):
        code = line.strip()
        if not code or len(code) > LONGEST_SIGNATURE:
            continue
        following = "".join(bare[number + 1 : number + 2]).strip()
        found = next(filter(None, (pattern.match(code) for pattern in _DEFINITIONS)), None)
        if found := found or _SIGNATURE.match(code + "{" * (following == "{")):
            start = number
            while start and lines[start - 1].lstrip().startswith(_PREAMBLE) and "#include" not in lines[start - 1]:
                start -= 1
            yield _Definition(start, len(line) - len(line.lstrip()), found["name"].strip('"`'))


def _parts(
    lines: list[str], definitions: list[_Definition], owner: str, start: int, end: int
) -> Iterator[tuple[str, int, int]]:
    """The name, start and end of each stretch. What follows a definition stays with it, up to the next one."""
    if not definitions or (owner and sum(len(line) + 1 for line in lines[start:end]) <= MAX_CHUNK_CHARS):
        yield owner, start, end
        return
    indent = min(definition.indent for definition in definitions)
    outer = [index for index, definition in enumerate(definitions) if definition.indent == indent]
    yield owner, start, definitions[outer[0]].line
    for index, following in zip(outer, [*outer[1:], len(definitions)], strict=True):
        line, _, name = definitions[index]
        stop = definitions[following].line if following < len(definitions) else end
        yield from _parts(lines, definitions[index + 1 : following], f"{owner}.{name}" if owner else name, line, stop)
