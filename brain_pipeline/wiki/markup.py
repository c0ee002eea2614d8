"""Writing Obsidian's Markdown. Whatever comes from a source must show as text, and do nothing."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any

from brain_pipeline.schema.human import NOTES_MARK

"""Opens the comment that parts a page's generated text from a person's."""

_CODE_SPAN = re.compile(r"(?<!`)`([^`\n]+)`(?!`)")
_SPECIAL = re.compile(r"[\\`*\[\]#<$~^|]|(?<!\w)_|_(?!\w)|%(?=%)|(?<=%)%|=(?==)|&(?=#?\w+;)|:(?=:)")
_MAY_BE_SPECIAL = re.compile(r"[\\`*\[\]#<$~^|_%=&:]")
_ENTITIES = {"<": "&lt;", "&": "&amp;"}
_OPENS_A_BLOCK = re.compile(r"^(?:[>+=-]|\d+(?=[.)](?:\s|$)))")
_LIST_PREFIX = re.compile(r"\s*(?:(?:[-*•–]|(\d+)[.)])\s+)(\[[ xX]\] )?")
# Templater runs `<%` even in code, and Dataview runs inline code that begins with `=` or `$=`.
_RUNS_AS_CODE = re.compile(r"<%|^\s*\$?=")
_UNSAFE_IN_YAML = re.compile("<(?=%)|[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
UNLINKABLE = re.compile(r"[#|^\[\]]|%%|<%")  # Only a page that a person named can hold these.
_JSON = json.JSONEncoder(ensure_ascii=False)
_LABEL = str.maketrans({"[": "(", "]": ")", "|": "/", "<": "‹", ">": "›", "`": "'", "\\": "/", "\n": " "})


def escape(text: str) -> str:
    """One line of source text. Harmless inline code stays code."""
    escaped = " ".join(text.split())
    if _MAY_BE_SPECIAL.search(escaped):
        parts = enumerate(_CODE_SPAN.split(escaped))
        escaped = "".join(_escape_code(part) if number % 2 else _escape_plain(part) for number, part in parts)
    return _OPENS_A_BLOCK.sub(lambda found: f"{found[0]}\\" if found[0][0].isdigit() else f"\\{found[0]}", escaped)


def label(name: str) -> str:
    """A name for a link's text or a property, where a backslash escapes nothing."""
    return name.translate(_LABEL).replace("%%", "% %")


@lru_cache(maxsize=4096)
def link(path: str | None, name: str, chunk_id: str | None = None) -> str:
    """A link to a page, or to a passage on it. Without a page it is just the name."""
    if path is None or UNLINKABLE.search(path):
        return escape(name)
    return f"[[{path.removesuffix('.md')}{f'#^{chunk_id}' if chunk_id else ''}|{label(name)}]]"


def passage(text: str, sentences: Sequence[Mapping[str, Any]], chunk_id: str) -> str:
    """A chunk as a block quote with its id. Code stands outside the quote, where every tool sees its fences."""
    blocks: list[str] = []
    done = 0
    for kind, group in groupby(sentences, key=lambda sentence: sentence["kind"]):
        end = list(group)[-1]["char_end"]
        part, done = text[done:end].strip("\n"), end
        if kind == "code" and "<%" not in part and NOTES_MARK not in part:
            fence = "`" * max(3, 1 + max(map(len, re.findall("`+", part)), default=0))
            blocks.append(f"{fence}text\n{part}\n{fence}")
            continue
        quoted = "\n".join(f"> {_line(kind, line)}".rstrip() for line in part.split("\n"))
        if blocks and blocks[-1].startswith(">"):
            blocks[-1] += f"\n>\n{quoted}"
        else:
            blocks.append(quoted)
    return "\n\n".join([blocks[0], f"^{chunk_id}", *blocks[1:]])


def frontmatter(properties: Mapping[str, Any]) -> str:
    """Flat properties, each on one line. JSON is YAML, and quotes whatever needs it."""
    return "".join(f"{_key(name)}: {_value(value)}\n" for name, value in properties.items())


def _key(name: str) -> str:
    return name if name.isidentifier() else _value(name)


def _value(value: Any) -> str:
    return _UNSAFE_IN_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", _JSON.encode(value))


def _line(kind: str, line: str) -> str:
    if kind == "heading" and line:
        return f"**{escape(line)}**"
    return _item(line) if kind == "item" else escape(line)


def _item(line: str) -> str:
    """A task's box becomes a sign, or task plugins would list each task twice."""
    prefix = _LIST_PREFIX.match(line)
    if not prefix:
        return escape(line)
    indent = "  " * min(len(line) - len(line.lstrip()), 8)
    box = "" if not prefix[2] else "☐ " if prefix[2][1] == " " else "☑ "
    return f"{indent}{f'{prefix[1]}.' if prefix[1] else '-'} {box}{escape(line[prefix.end() :])}"


def _escape_code(code: str) -> str:
    return _escape_plain(f"`{code}`") if _RUNS_AS_CODE.search(code) else f"`{code}`"


def _escape_plain(text: str) -> str:
    return _SPECIAL.sub(lambda found: _ENTITIES.get(found[0], f"\\{found[0]}"), text)
