"""Finds a question's words in a passage as it is written, by the same terms as the index."""

import regex

from brain_pipeline.core.terms import terms
from brain_pipeline.search.index.segment import function_terms

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_WORD = regex.compile(rf"[[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}]+(?:\+\+|#)?", regex.V1)
_PAIR = regex.compile(rf"(?:[{_UNSPACED}&&\p{{L}}]\p{{M}}*){{2}}", regex.V1)
_HAN = regex.compile(r"\p{Han}")


def highlights(question: str, text: str, language: str) -> list[tuple[int, int]]:
    """The start and end of each match, in code points, in order. Matches that touch are one."""
    asked = set(terms(question, language))
    asked = asked - function_terms(language) or asked
    pieces = [*_WORD.finditer(text), *_PAIR.finditer(text, overlapped=True), *_HAN.finditer(text)]
    spans: list[tuple[int, int]] = []
    for start, end in sorted(piece.span() for piece in pieces if asked.intersection(terms(piece[0], language)[:1])):
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans
