"""YAML frontmatter: splitting it from the body, and reading what Obsidian keeps in it."""

import json
import math
import re
from datetime import date
from typing import Any

import yaml

from brain_pipeline.schema.documents import Parsed
from brain_pipeline.sources.dates import UndecidedDates, read_days
from brain_pipeline.sources.parsers import SourceFile

MAX_VALUES = 10_000
"""YAML's references can make a few lines stand for billions of values."""

_FENCED = re.compile(r"\A\s*---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_OPENED = re.compile(r"\A\s*---[ \t]*\n[\w-]+:\s")
_KEY = re.compile(r"""^["']?[\w -]+["']?:""", re.MULTILINE)
_BARE_LINKS = re.compile(r"^([\w -]+: +| *- +)((?:\[\[[^\[\]\n\"]+\]\],? *)+)$", re.MULTILINE)
_DAY = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")


class _Loader(yaml.SafeLoader):
    """Keeps dates, times and yes or no as they were written: `title: No` is a word, and `1:30` no number."""


def _number_or_text(loader: yaml.SafeLoader, node: Any) -> Any:
    text = node.value
    is_plain = re.fullmatch(r"-?(0|[1-9]\d{0,17})(\.\d*[1-9])?", text)
    return json.loads(text) if is_plain and math.isfinite(float(text)) else text


def _truth_or_text(loader: yaml.SafeLoader, node: Any) -> Any:
    return {"true": True, "false": False}.get(node.value.lower(), node.value)


for _tag in ("int", "float", "timestamp", "binary", "value"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _number_or_text)
_Loader.add_constructor("tag:yaml.org,2002:bool", _truth_or_text)


def is_left_open(text: str) -> bool:
    """Whether a note begins like frontmatter that never ends."""
    return bool(_OPENED.match(text)) and not _FENCED.match(text)


def split_frontmatter(text: str) -> tuple[str, str]:
    """Return the YAML and the body. A note that merely opens with a horizontal rule has no frontmatter."""
    found = _FENCED.match(text)
    if not found or (found[1] and found[1].strip() and not _KEY.search(found[1])):
        return "", text
    return found[1] or "", text[found.end() :]


def load_properties(source: str) -> dict[str, Any]:
    """Read YAML as values that JSON can hold. Raises ValueError if it is broken."""
    try:
        values = _plain(yaml.load(source, _Loader), [MAX_VALUES]) or {}
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise ValueError(f"is not valid YAML{f' at line {mark.line + 2}' if mark else ''}") from error
    if not isinstance(values, dict):
        raise ValueError("is not a set of `name: value` lines")
    return values


def read_frontmatter(source: str, parsed: Parsed, file: SourceFile) -> bool:
    """Return whether all of it was taken as properties. If not, it should be read as text too."""
    source, is_whole = _BARE_LINKS.sub(_quoted_links, source), True
    try:
        properties = load_properties(source)
    except ValueError as error:
        properties, is_whole = _salvaged(source)
        parsed.warnings.append(f"its frontmatter {error}, so it was read line by line. Quote values that hold a colon.")

    def take(*names: str) -> list[Any]:
        return [properties.pop(key) for key in list(properties) if key.lower() in names]

    parsed.title = ", ".join(_texts(take("title"))) or None
    parsed.aliases = [alias for value in take("aliases", "alias") for alias in _split(value, r",")]
    parsed.tags = [
        name for value in take("tags", "tag") for tag in _split(value, r"[,\s]") if (name := tag.strip("#[]"))
    ]
    dates = {key.lower(): value for key, value in properties.items()}
    for written in (str(dates[key]) for key in ("date", "created") if key in dates):
        try:
            day = day_in(written) or read_days([written], file.settings.date_order, file.language)[0]
        except UndecidedDates as doubt:
            parsed.warnings.append(f"its date was not used: {doubt}")
        else:
            parsed.stated_on = parsed.stated_on or day
    parsed.properties = properties
    return is_whole


def _quoted_links(found: re.Match[str]) -> str:
    """To YAML `[[Note]]` is a list in a list, and to its writer a link."""
    links = re.findall(r"\[\[.+?\]\]", found[2])
    return found[1] + json.dumps(links if len(links) > 1 else links[0], ensure_ascii=False)


def _salvaged(source: str) -> tuple[dict[str, Any], bool]:
    """Read each key by itself, and a line that YAML refuses as plain text."""
    properties: dict[str, Any] = {}
    is_whole = True
    for entry in re.split(r"\n(?=[^\s-])", source.strip()):
        try:
            properties |= load_properties(entry)
        except ValueError:
            if _KEY.match(entry) and "\n" not in entry.strip():
                name, _, value = entry.partition(":")
                properties[name.strip("\"'")] = value.strip()
            else:
                is_whole = False
    return properties, is_whole


def day_in(text: str) -> date | None:
    """The day that a text begins with, written year first, which no country reads otherwise."""
    found = _DAY.match(text)
    try:
        return date(*map(int, found.groups())) if found else None
    except ValueError:
        return None


def _split(value: Any, separator: str) -> list[str]:
    return _texts(re.split(separator, value) if isinstance(value, str) else value)


def _texts(value: Any) -> list[str]:
    if isinstance(value, list):
        return [text for item in value for text in _texts(item)]
    text = "" if value is None or isinstance(value, dict) else " ".join(str(value).split())
    return [text] if text else []


def _plain(value: Any, allowance: list[int]) -> Any:
    allowance[0] -= 1
    if allowance[0] < 0:
        raise ValueError(f"holds more than {MAX_VALUES:,} values")
    if isinstance(value, dict):
        return {_plain(str(key), allowance): _plain(item, allowance) for key, item in value.items()}
    if isinstance(value, list | tuple | set):
        return [_plain(item, allowance) for item in (sorted(value, key=str) if isinstance(value, set) else value)]
    # An escape such as "\ud800" makes text that cannot be stored.
    return value.encode(errors="replace").decode() if isinstance(value, str) else value
