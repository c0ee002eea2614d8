"""Words that are written with a capital. They stand in for the names that the graph has no node for."""

import regex

_WORD = r"\p{Lu}[\p{L}\p{M}\p{N}]*(?:[-&]\p{L}+)*"
_RUN = regex.compile(rf"(?<![\p{{L}}\p{{N}}]){_WORD}(?:(?:['’]\p{{L}}+)?\.? {_WORD})*")
_OPENING_WORD = regex.compile(rf"(?:^|(?<=[.!?] ))\W*{_WORD}")
_LOWER_WORD = regex.compile(r"\b\p{Ll}")


def capitalised(text: str) -> list[str]:
    """Each run of such words."""
    return list(_RUN.findall(text))


def typed_names(question: str) -> list[str]:
    """The runs that a question capitalises by choice: not its first word, and none if it capitalises every word."""
    return capitalised(_OPENING_WORD.sub("", question)) if _LOWER_WORD.search(question) else []
