"""Turns a text file's bytes into text, whatever editor saved it."""

import codecs
import re
import unicodedata

from brain_pipeline.core.errors import UnreadableSource

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CODE_PAGES = {
    "cp1250": "cs hr hu pl ro sk sl",
    "cp1251": "be bg mk ru sr uk",
    "cp1253": "el",
    "cp1254": "tr",
    "cp1255": "he",
    "cp1256": "ar fa ur",
    "cp1257": "et lt lv",
    "cp932": "ja",
    "cp949": "ko",
    "gb18030": "zh",
}
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1f\x7f]")
_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_INVISIBLE = re.compile(r"[\u00ad\u200b\u2060\ufeff]")
_NO_BREAK = re.compile(r"[\u00a0\u2007\u202f]")
_LINE_ENDS = re.compile(r"\r+\n|\r")
_SEPARATORS = re.compile(r"[\x0b\x0c\x85\u2028\u2029]")
_RUN_OF_ACCENTS = re.compile(rb"[\x80-\xff]{4}")


def decode(data: bytes, language: str, warnings: list[str], encoding: str | None = None, separators: str = "\n") -> str:
    """Return composed text with `\\n` line ends. A guess that could be wrong is added to `warnings`.

    `encoding` serves only for what is not Unicode, since a file that is saved again keeps its old declaration.
    `separators` replaces form feeds and Unicode's line separators.
    """
    text = _COLOURS.sub("", _characters(data, language, warnings, encoding))
    if len(_CONTROLS.findall(text)) > max(2, len(text) // 50):
        raise UnreadableSource("it holds binary data, not text. Give it its real ending, or list it in .brainignore.")
    text = _INVISIBLE.sub("", _NO_BREAK.sub(" ", _CONTROLS.sub("", text)))
    return unicodedata.normalize("NFC", _SEPARATORS.sub(separators, _LINE_ENDS.sub("\n", text)))


def _characters(data: bytes, language: str, warnings: list[str], stated: str | None) -> str:
    marked = next((name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)), None)
    encoding = marked or _unmarked_utf16(data) or "utf-8"
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        mended = data.decode(encoding, errors="replace")
    broken = mended.count("\ufffd")
    if encoding != "utf-8" or sum(character > "\x7f" for character in mended) > 2 * broken:
        warnings.append(f"{broken} damaged characters were replaced. Open it in an editor and save it as UTF-8.")
        return mended
    return _as_stated(data, stated) or _legacy(data, language, warnings)


def _as_stated(data: bytes, name: str | None) -> str | None:
    """None if the name is of no use. As in browsers, Latin-1 means Windows-1252, which has the curly quotes."""
    try:
        codec = codecs.lookup(name or "").name
        return None if codec.startswith("utf") else data.decode("cp1252" if codec == "iso8859-1" else codec)
    except (LookupError, UnicodeDecodeError):
        return None


def _unmarked_utf16(data: bytes) -> str | None:
    even, odd = data[0:4096:2], data[1:4096:2]
    for high, low, name in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if high.count(0) > len(high) * 0.4 and low.count(0) < len(low) * 0.05:
            return name
    return None


def _legacy(data: bytes, language: str, warnings: list[str]) -> str:
    """Detection alone takes short Spanish for Polish, so the brain's language chooses the code page if it can."""
    page = next((page for page, codes in _CODE_PAGES.items() if language.split("-")[0] in codes.split()), "cp1252")
    if page != "cp1252" or not _RUN_OF_ACCENTS.search(data):
        text = data.decode(page, errors="replace")
        if "\ufffd" not in text:
            return text
    from charset_normalizer import from_bytes

    if best := from_bytes(data, cp_isolation=["cp1252", "big5", "koi8_r", "mac_roman", *_CODE_PAGES]).best():
        warnings.append(f"it is not UTF-8, and was read as {best.encoding}. If that looks wrong, set sources.encoding.")
        return str(best)
    raise UnreadableSource(
        "it is binary, or text in an unknown encoding. Save it as UTF-8, or list it in .brainignore."
    )
