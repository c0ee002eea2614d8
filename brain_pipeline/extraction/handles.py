"""Handles and mail addresses: each is a mention of someone, and an alias of the name that it stands beside."""

from collections.abc import Iterator, Sequence

import regex

from brain_pipeline.schema.documents import Chunk
from brain_pipeline.schema.facts import NodeFact, Standing

# A slash makes it a team or a package, and a bracket a decorator. "@Tom Hardwick" is a name in full.
HANDLE = r"(?<![\w/@.])@(?!\p{Lu}\p{Ll}+ \p{Lu}\p{Ll})\p{L}[\w-]*+(?:\.\w[\w-]*+)?+(?![/@(])"
ADDRESS = r"(?<![\w.+-])[\w.+-]{1,64}+@[\w-]++(?:\.[\w-]++)++"
CONFIDENCE = 0.8

_CONTACT = regex.compile(f"{ADDRESS}|{HANDLE}")
# Brackets bind the two. Without them, "Ada @ivo" may be one person speaking to another.
_AFTER_A_NAME = regex.compile(rf""""? ?[(<\[](?:mailto:)?({ADDRESS}|{HANDLE})[,)>\]]| ({ADDRESS})""")
_BEFORE_A_NAME = regex.compile(rf"({ADDRESS}|{HANDLE}) \($")


def contacts_in(text: str) -> list[str]:
    return _CONTACT.findall(text) if "@" in text else []


def contact_mentions(chunk: Chunk, text: str, person: str) -> Iterator[NodeFact]:
    """`text` is the chunk's readable text. An address makes no node, and a handle does if a second source has it."""
    if "@" not in chunk.text:
        return
    for found in _CONTACT.finditer(chunk.text):
        is_handle = found[0][0] == "@"
        if chunk.sentence_at(found.start()).kind != "code" and (not is_handle or text[found.start()] == "@"):
            standing = Standing.LIKELY if is_handle else Standing.POSSIBLE
            yield NodeFact(
                found[0], person, found.span(), confidence=CONFIDENCE, type_confidence=CONFIDENCE, standing=standing
            )


def note_contacts(names: Sequence[NodeFact], chunk: Chunk, person: str) -> None:
    """In "Zoë Larkspur (@zlark)" and "Zoë Larkspur <zoe@example.org>", the second becomes an alias of the first."""
    if "@" not in chunk.text:
        return
    for name in names:
        if name.span and name.type == person and "@" not in name.name:
            start, end = name.span
            is_bracketed = chunk.text.startswith(")", end)
            before = _BEFORE_A_NAME.search(chunk.text, max(0, start - 80), start) if is_bracketed else None
            if found := _AFTER_A_NAME.match(chunk.text, end) or before:
                name.aliases = list(dict.fromkeys([*name.aliases, found[found.lastindex or 0]]))
