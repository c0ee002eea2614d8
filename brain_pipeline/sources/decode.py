"""Turns a text file's bytes into text, whatever editor saved it. chardet names the encoding."""

import re
import unicodedata
from functools import cache

import chardet
from chardet import EncodingEra
from chardet.registry import REGISTRY

from brain_pipeline.core.errors import UnreadableSource

_COLOURS = re.compile(rb"\x1b\[[0-9;?]*[A-Za-z]")
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\u00ad\u200b\u2060\ufeff]")
_NO_BREAK = re.compile(r"[\u00a0\u2007\u202f]")
_LINE_ENDS = re.compile(r"\r+\n|\r")
_SEPARATORS = re.compile(r"[\x0b\x0c\x85\u2028\u2029]")


def decode(data: bytes, language: str, warnings: list[str], encoding: str | None = None, separators: str = "\n") -> str:
    """Return composed text with `\\n` line ends. A guess is added to `warnings`.

    `encoding` overrules a guess, but not Unicode: a folder may hold both, and a file that is saved again keeps its old
    declaration. `separators` replaces form feeds and Unicode's line separators.
    """
    data = _COLOURS.sub(b"", data)
    options = _encodings_of(language.split("-")[0])
    found = chardet.detect(data, max_bytes=len(data) + 1, compat_names=False, include_encodings=options)["encoding"]
    name = found if found and found.startswith(("utf", "ascii")) else encoding or found
    if not name:
        raise UnreadableSource(
            "it holds binary data, not text. Give it its real ending, set sources.encoding, or list it in .brainignore."
        )
    text = data.decode(name, errors="replace")
    if not encoding and not name.startswith(("utf", "ascii")):
        warnings.append(f"it is not UTF-8, and was read as {name}. If that looks wrong, set sources.encoding.")
    elif "\ufffd" in text:
        warnings.append(f"it has damaged characters, read as {name}. Save it as UTF-8, or check sources.encoding.")
    return tidy(text, separators)


def tidy(text: str, separators: str = "\n") -> str:
    """For text that its format has decoded already."""
    text = _INVISIBLE.sub("", _NO_BREAK.sub(" ", text))
    return unicodedata.normalize("NFC", _SEPARATORS.sub(separators, _LINE_ENDS.sub("\n", text)))


@cache
def _encodings_of(language: str) -> list[str]:
    """Unicode, Western Windows, and the language's own. English, the default, also allows those of today's web."""
    own = EncodingEra.MODERN_WEB | EncodingEra.LEGACY_MAC | (0 if language == "en" else EncodingEra.LEGACY_ISO)
    is_telling = language != "en" and any(language in each.languages for each in REGISTRY.values())
    return [
        name
        for name, each in REGISTRY.items()
        if name != "utf-7"
        if not each.languages
        or name == "cp1252"
        or (language in each.languages and (each.era & own or each.is_multibyte_cjk))
        or (not is_telling and each.era & EncodingEra.MODERN_WEB)
    ]
