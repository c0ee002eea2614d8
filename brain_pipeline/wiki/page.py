"""A page as a file: generated properties and text under a seal, then a person's notes. It loads no heavy library.

The seal is `v1`, a digest of the file's name and the generated text, and a short digest of each generated property
value. So the file alone tells which of its parts a person wrote, however its frontmatter has been reformatted.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any

from brain_pipeline.core.hashing import digest
from brain_pipeline.core.names import fold
from brain_pipeline.schema.human import NOTES_MARK, SEAL
from brain_pipeline.sources.wiki_copies import page_text
from brain_pipeline.wiki.markup import frontmatter
from brain_pipeline.wiki.phrases import in_every_language

LOCK = "human_edited"
NOTES_HINT = "Write below this line. The text above is refreshed, unless you edit it."
SHARED_LISTS = ("aliases", "tags")
"""Properties that hold both generated values and a person's."""
SUBJECT = ("title", "type", "id")
"""The generated properties that say what a person's notes are about."""
NOTED, NOTED_WORDS = "brain_noted_", "brain_noted_words"
"""When a compile changes one of those under a person's notes, the old value stays under its name with this prefix,
beside a digest of the notes. So a compile never changes the source that the notes are, which is its own input."""

_FENCED = re.compile(r"\A\s*---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\Z)", re.DOTALL)
_MARK = re.compile(rf"^[ \t]*{re.escape(NOTES_MARK)}(?P<inside>[^\n]*?)-->", re.MULTILINE)
_ENTRY_START = re.compile(r"^(?=[^\s-]|-\S)", re.MULTILINE)
_WHOLE_NUMBER = re.compile(r"\A(-?\d+)\.0\Z")
_YAML_REMARK = re.compile(r"[#&!*%]")
"""What begins a comment, an anchor, a tag, an alias or a directive, none of which is part of a value."""


@dataclass(frozen=True)
class Page:
    properties: dict[str, Any]
    body: str
    notes_heading: str = "Notes"
    notes_hint: str = ""


@dataclass(frozen=True)
class PageText:
    """What a page's file holds, sorted by who wrote it."""

    is_generated: bool = True
    """Whether it began as a generated page. If not, all of it is a person's."""
    is_locked: bool = False
    seal: str = ""
    properties: dict[str, Any] = field(default_factory=dict)
    added: dict[str, Any] = field(default_factory=dict)
    """A person's properties, and their values in the shared lists."""
    added_yaml: str = ""
    """Their properties and comments as they wrote them, without the shared lists."""
    tail: str = ""
    """All that follows the generated text."""
    own_mark: str = ""
    """The comment that ends the generated text, if a person typed inside it."""

    @property
    def notes(self) -> str:
        return self.tail and _notes_heading().sub("", self.tail, count=1).strip()

    @property
    def has_words(self) -> bool:
        return bool(self.is_locked or self.added or self.added_yaml.strip() or self.own_mark or self.notes)

    @property
    def is_source(self) -> bool:
        """A property such as `modified`, which a plugin may put on every page, makes no source on its own."""
        return bool(self.notes) or any(key in SHARED_LISTS or "[[" in str(value) for key, value in self.added.items())

    @property
    def words_digest(self) -> str:
        # The letter keeps YAML from reading it as a number.
        return f"w{digest(self.notes, frontmatter(dict(sorted(self.added.items()))))[:8]}"

    @property
    def subject(self) -> dict[str, Any]:
        """The page's title, type and id when a person last changed their words on it."""
        values = self.properties
        prefix = NOTED if values.get(NOTED_WORDS) == self.words_digest else ""
        return {key: values.get(prefix + key, values[key]) for key in SUBJECT if key in values}


def compose(page: Page, name: str, kept: PageText) -> tuple[bytes, str]:
    """The file for a page with what a person added to the one before, and its seal."""
    generated = {key: value for key, value in page.properties.items() if key in SHARED_LISTS or key not in kept.added}
    if kept.is_source and (noted := {NOTED + k: v for k, v in kept.subject.items() if generated.get(k, v) != v}):
        generated |= noted | {NOTED_WORDS: kept.words_digest}
    shown = dict(generated)
    for key in SHARED_LISTS:
        own = kept.added.get(key, [])
        generated[key] = [value for value in generated.get(key, []) if value not in own]
        shown[key] = generated[key] + own
    seal = " ".join(["v1", text_digest(page.body, name), *sorted({mark for mark, _, _ in _marks(generated)})])
    head = frontmatter({key: value for key, value in shown.items() if value != []})
    head += kept.added_yaml + frontmatter({LOCK: False, SEAL: seal})
    tail = kept.tail if kept.notes else f"\n\n## {page.notes_heading}\n"
    mark = kept.own_mark or f"{NOTES_MARK} {page.notes_hint} -->"
    text = f"---\n{head}---\n\n{page.body}\n{mark}{tail}"
    return text.encode(errors="surrogateescape"), seal


def read_page(content: bytes, name: str) -> PageText:
    text = page_text(content)
    fenced = _FENCED.match(text)
    source, body = (fenced[1] or "", text[fenced.end() :]) if fenced else ("", text)
    mark = _MARK.search(body)
    if mark is None and f"{SEAL}:" not in text and f'"{SEAL}"' not in source:
        return PageText(is_generated=False, is_locked=True)
    if mark:
        above, tail = body[: mark.start()], body[mark.end() :]
    else:
        cut = max((heading.start() for heading in _notes_heading().finditer(body)), default=len(body))
        above, tail = body[:cut], f"\n\n{body[cut:]}"
    values = _load(source) or {}
    seal = " ".join(str(values.get(SEAL, "")).split())
    if not seal.startswith("v1 "):
        return PageText(is_locked=True, properties=values, tail=tail)

    _, text_mark, *sealed = seal.split()
    is_unambiguous = _join_repeated_keys(source, values)
    marks = list(_marks(values))
    added: dict[str, Any] = {}
    for value_mark, key, value in marks:
        if value_mark not in sealed:
            added[key] = [*added.get(key, []), value] if key in SHARED_LISTS else values[key]
    added_yaml, is_safe = _own_entries(source, values, added)
    is_intact = text_mark == text_digest(above, name) and set(sealed) <= {value_mark for value_mark, _, _ in marks}
    is_claimed = str(values.get(LOCK)).lower() not in ("false", "no", "off", "0", "none", "")
    is_locked = is_claimed or not (is_intact and is_safe and is_unambiguous)
    is_typed_in = mark and " ".join(mark["inside"].split()) not in ("", *in_every_language(NOTES_HINT))
    return PageText(True, is_locked, seal, values, added, added_yaml, tail, mark[0] if mark and is_typed_in else "")


def readable_parts(content: bytes) -> tuple[dict[str, Any], str]:
    """A page's properties, and its Markdown without the comment and the empty heading that invite notes."""
    text = page_text(content).encode(errors="replace").decode()
    fenced = _FENCED.match(text)
    source, body = (fenced[1] or "", text[fenced.end() :]) if fenced else ("", text)
    if mark := _MARK.search(body):
        tail = body[mark.end() :]
        body = body[: mark.start()] + (tail if PageText(tail=tail).notes else "")
    return _load(source) or {}, body.strip()


def text_digest(body: str, name: str) -> str:
    """Blank lines and line ends do not count. The file's name does, so a copy or a renamed page is its maker's."""
    return digest(fold(name), [line.rstrip() for line in body.split("\n") if line.strip()])[:12]


def sealed_digest(written: PageText) -> str | None:
    """The `text_digest` that the page had when it was last generated."""
    return written.seal.split()[1] if written.seal else None


def _marks(properties: Mapping[str, Any]) -> Iterator[tuple[str, str, Any]]:
    """A digest of each value. Quoting, order and the way in which a list is written make no difference."""
    for key, value in properties.items():
        if key in (SEAL, LOCK):
            continue
        items = [value]
        if key in SHARED_LISTS:
            items = [item for item in (value if isinstance(value, list) else items) if item not in (None, "")]
        for item in items:
            yield digest(key, item)[:8] if isinstance(item, list | dict) else _scalar_mark(key, str(item)), key, item


@lru_cache(maxsize=256)
def _scalar_mark(key: str, text: str) -> str:
    return digest(key, _WHOLE_NUMBER.sub(r"\1", text))[:8]


def _join_repeated_keys(source: str, values: dict[str, Any]) -> bool:
    """YAML keeps the last of two entries with one key. Shared lists are joined instead; False if another repeats."""
    entries = defaultdict(list)
    for entry in _ENTRY_START.split(source):
        entries[_key_of(entry)].append(entry)
    repeated = {key for key in values if len(entries[key]) > 1}
    for key in repeated.intersection(SHARED_LISTS):
        values[key] = [item for entry in entries[key] for _, _, item in _marks(_load(entry) or {})]
    return repeated <= set(SHARED_LISTS)


def _key_of(entry: str) -> str:
    return entry.partition(":")[0].strip().strip("\"'")


def _own_entries(source: str, values: Mapping[str, Any], added: Mapping[str, Any]) -> tuple[str, bool]:
    """A person's YAML as it stands, and whether the rest can be rewritten without losing a word of theirs."""
    own = {key: value for key, value in added.items() if key not in SHARED_LISTS}
    kept, is_safe = "", True
    for entry in _ENTRY_START.split(source):
        key = _key_of(entry)
        if key in values and key not in own:
            is_safe &= _is_only_values(entry)
        else:
            kept += entry
    if _load(kept) == own:
        return kept, is_safe
    # Frontmatter that a tool wrote as one JSON object has no entries to take apart.
    return frontmatter(own), source.lstrip().startswith("{") and _is_only_values(source)


def _is_only_values(source: str) -> bool:
    """Whether writing this YAML again from its values would keep every word."""
    if not _YAML_REMARK.search(source):
        return True
    import yaml

    try:
        scalars = [token for token in yaml.scan(source) if isinstance(token, yaml.ScalarToken)]
    except yaml.YAMLError:
        return False
    for token in reversed(scalars):
        start, end = token.start_mark.index, token.end_mark.index
        header = source[start:end].partition("\n")[0] if token.style in ("|", ">") else ""
        source = source[:start] + header + source[end:]
    return not _YAML_REMARK.search(source)


def _load(source: str) -> dict[str, Any] | None:
    """None if it is broken. Generated frontmatter has JSON values, which are read far sooner than YAML."""
    try:
        lines = (line.partition(": ") for line in source.split("\n") if line)
        values = {key: json.loads(value) for key, _, value in lines}
        if all(key.isidentifier() for key in values):
            return values
    except ValueError:
        pass
    from brain_pipeline.sources.parsers.frontmatter import load_properties

    try:
        return load_properties(source)
    except ValueError:
        return None


@cache
def _notes_heading() -> re.Pattern[str]:
    return re.compile(rf"^## (?:{'|'.join(in_every_language('Notes'))})[ \t]*$", re.MULTILINE)
