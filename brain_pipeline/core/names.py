"""When two spellings are one name. A slug is both the key that linking joins on and the tail of a node's id."""

import re
import unicodedata
from functools import lru_cache

import regex

from brain_pipeline.core.hashing import digest

MAX_SLUG_CHARS = 120

# Marks are accents only in these scripts. In Devanagari, Thai or kana they make another letter.
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}])\p{Mn}+")
_UNDECOMPOSED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"})
_SYMBOLS = re.compile(r"(?<=\w)(\+\+?|#)(?!\w)")
_SYMBOL_WORDS = {"+": " plus", "++": " plus plus", "#": " sharp"}
_INITIALISM = re.compile(r"\b(?:\w\.){2,}|\b(?:\w\.)+\w\b")
_APOSTROPHES = re.compile(r"['’ʼ`]")
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*")
_QUALIFIER = re.compile(r"\s*\(([^()]+)\)$")


def fold(text: str) -> str:
    """Remove differences of case, accent and Unicode form."""
    if text.isascii():
        return text.lower()
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", plain).translate(_UNDECOMPOSED)


@lru_cache(maxsize=65536)
def slug(name: str) -> str:
    """`The Café Müller` gives `cafe-muller`. Letters of any script are kept; a name with none gives a digest."""
    if name.isascii() and name.isalnum() and len(name) <= MAX_SLUG_CHARS:
        return name.lower()
    text = _SYMBOLS.sub(lambda found: _SYMBOL_WORDS[found[0]], fold(name).replace("&", " and "))
    text = _INITIALISM.sub(lambda found: found[0] if found[0][0].isdigit() else found[0].replace(".", ""), text)
    words = _WORD.findall(_APOSTROPHES.sub("", text))
    if len(words) > 1 and words[0] == "the":
        del words[0]
    joined = "-".join(words)
    if 0 < len(joined) <= MAX_SLUG_CHARS:
        return joined
    return f"{joined[: MAX_SLUG_CHARS - 9]}-{digest(joined or name)[:8]}".lstrip("-")


def split_qualifier(title: str) -> tuple[str, str]:
    """`Mercury (planet)` gives `("Mercury", "planet")`."""
    found = _QUALIFIER.search(title)
    return (title[: found.start()], found[1]) if found and found.start() else (title, "")
