"""Finds sentences by rule. A sentence is the unit of a quote, so none is allowed to grow long."""

import re
from collections.abc import Iterator

MAX_SENTENCE_CHARS = 600

ABBREVIATIONS = frozenset(
    """mr mrs ms dr prof st sr jr sra srta dra gen col lt capt sgt rev hon gov sen rep mt ft vs cf vol pp fig
    ch approx ca inc ltd co corp bros jan feb mar apr jun jul aug sep sept oct nov dec al ed eds op dept univ""".split()
)
_END = re.compile(r"""(?<![.!?…؟।])[.!?…؟।]++["'”’»)\]]*+(?=\s)|[。！？]+[”」』）]*|\n""")
_LAST_WORD = re.compile(r"\w+\Z")
_NEXT = re.compile(r"""\s*["'“‘«(\[¿¡]*\s*(.?)""")


def split_sentences(text: str) -> list[tuple[int, int]]:
    """Return the start and end of each sentence, without the white space around it. A line break always ends one."""
    spans: list[tuple[int, int]] = []
    start = 0
    for found in _END.finditer(text):
        if _ends_sentence(text, found):
            spans.extend(bounded(text, start, found.end()))
            start = found.end()
    spans.extend(bounded(text, start, len(text)))
    return spans


def bounded(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Trim a span, and break it at a clause or a space if it is too long to quote."""
    while start < end:
        stop = end
        if end - start > MAX_SENTENCE_CHARS:
            low, high = start + MAX_SENTENCE_CHARS // 2, start + MAX_SENTENCE_CHARS
            stop = next((at + 1 for mark in ("; ", ", ", " ") if (at := text.rfind(mark, low, high)) >= 0), high)
        piece = text[start:stop]
        if stripped := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            yield first, first + len(stripped)
        start = stop


def _ends_sentence(text: str, found: re.Match[str]) -> bool:
    if found[0][0] in "\n。！？":
        return True
    following = _NEXT.match(text, found.end())
    letter = following[1] if following else ""
    if letter.islower():
        return False
    word = _LAST_WORD.search(text, max(0, found.start() - 12), found.start())
    if found[0] != "." or not word:
        return True
    is_initial = len(word[0]) == 1 and word[0].isalpha()
    # "Ps. 23" and "Fig. 2": a short capitalised word before a number is taken for an abbreviation.
    is_reference = letter.isdigit() and word[0].istitle() and len(word[0]) <= 5
    return not (is_initial or is_reference or word[0].lower() in ABBREVIATIONS)
