"""An active memory as a generated source: Markdown whose frontmatter names its tags and entities."""

import json
import re

from brain_pipeline.core.hashing import digest
from brain_pipeline.core.names import slug
from brain_pipeline.memory.session import Session
from brain_pipeline.memory.text import first_line
from brain_pipeline.schema.memories import Memory

MAX_TITLE_CHARS = 70

_MARKUP = re.compile(
    r"(?P<link>\[\[[^\[\]\n]+\]\])|(?P<mark>[\\`*_<&#\[\]|~]|%(?=%)|=(?==)|^[-+>=]|^\d+[.)](?=\s))",
    re.MULTILINE,
)
_CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f]")
"""Pasted terminal output has these, and would be taken for binary data."""
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufffe\uffff]")


def rollup_node(ref: str) -> str:
    """The tail of a rollup's node id. It follows the ref, so that a refreshed rollup is the same node."""
    return f"{slug(ref.removeprefix('rollup:'))[:80]}-{digest(ref)[:8]}"


def place_of(memory: Memory) -> tuple[str, str]:
    """Its source's origin and path."""
    if memory.kind == "rollup":
        return "rollup", f"{memory.properties['node']}.md"
    return "memory", f"{memory.id}.md"


def page_of(session: Session, memory: Memory) -> str:
    """Confidence is left out, so that an outcome makes no work for a compile."""
    fields = {
        "title": memory.properties.get("title") or first_line(memory.text, MAX_TITLE_CHARS),
        "kind": memory.kind,
        "date": session.day_of(memory.valid_at).isoformat(),
        "at": f"{memory.valid_at:%Y-%m-%dT%H:%M:%SZ}",
        "tags": memory.tags,
        "entities": memory.entities,
        "people": memory.properties.get("people"),
        "period": memory.properties.get("period"),
    }
    # JSON is YAML, once the few characters that YAML refuses are escaped.
    lines = "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items() if value)
    frontmatter = _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", lines)
    return f"---\n{frontmatter}---\n{_literal(memory.text)}\n"


def _literal(text: str) -> str:
    """Markdown that reads as the text does, so that `__init__` and `a<b>` survive. Wikilinks stay links."""
    flush = "\n".join(line.strip() for line in _CONTROLS.sub("", text).splitlines())
    return _MARKUP.sub(lambda found: found["link"] or f"{found['mark'][:-1]}\\{found['mark'][-1]}", flush)
