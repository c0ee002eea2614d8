"""When two texts are one memory, and how tags are spelled."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import regex

from brain_pipeline.core.hashing import digest

MAX_TAG_CHARS = 100

_QUOTES = str.maketrans("‘’“”", "''\"\"")
# A sign, a unit or a separator inside a number is part of what it says.
_TOKEN = regex.compile(r"[-+−]?\p{N}(?:[.,:/-]?\p{N})*|[\p{L}\p{M}]+(?:'\p{L}+)?|[\p{S}%#?!≠](?<!!(?!=))")
_FILLERS = frozenset("the an please just really el la los las por favor".split())
_HASHTAG = regex.compile(r"(?<![^\s(])#(\p{L}[\p{L}\p{M}\p{N}_/-]*)")


def text_hash(text: str) -> str:
    """Equal for texts that differ only in case, spacing, Unicode form, the shape of quotes or the final stop."""
    return digest(_plain(text).rstrip(".!。 "))


@lru_cache(maxsize=1 << 16)
def gist(text: str) -> str:
    """Equal for texts that also differ in punctuation or articles.

    Every other word counts, in its order. Similarity would not do: one number, name or negation makes another fact.
    """
    return " ".join(word for word in _TOKEN.findall(_plain(text)) if word not in _FILLERS) or _plain(text)


def tag_names(tags: Iterable[str]) -> list[str]:
    names = (re.sub(r"[\s,]+", "-", _plain(tag).lstrip("# "))[:MAX_TAG_CHARS] for tag in tags)
    return sorted(set(filter(None, names)))


def hashtags(text: str) -> list[str]:
    return tag_names(_HASHTAG.findall(text))


def first_line(text: str, max_chars: int) -> str:
    line = " ".join(text.strip().partition("\n")[0].split())
    return line if len(line) <= max_chars else (line[:max_chars].rpartition(" ")[0] or line[: max_chars - 1]) + "…"


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().translate(_QUOTES).split())
