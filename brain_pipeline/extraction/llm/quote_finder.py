"""Finds a model's copy of some words in their source, forgiving case, white space, curly quotes and Unicode form."""

import re
import unicodedata
from functools import cache, lru_cache

from brain_pipeline.schema.documents import Range

_PLAIN = {
    **dict.fromkeys('‘’‚‛ʼ′`´"“”„‟«»″', "'"),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    **dict.fromkeys("\u00ad\u200b\u2060\ufeff", ""),
}
# ASCII words with single spaces between them fold character for character, and so in one go.
_PIECE = re.compile(r"(?P<plain>[!-~]+(?: [!-~]+)*)|.", re.DOTALL)
_PLAIN_ASCII = str.maketrans({key: plain for key, plain in _PLAIN.items() if key.isascii()})


class Source:
    """A text, folded once, with the way back to its own characters."""

    def __init__(self, text: str) -> None:
        self.text = text
        folded: list[str] = []
        self._origins: list[int] = []
        for piece in _PIECE.finditer(text):
            if piece["plain"]:
                folded.append(piece[0].lower().translate(_PLAIN_ASCII))
                self._origins += range(*piece.span())
                continue
            for plain in _fold(piece[0]):
                if plain != " " or folded[-1:] != [" "]:
                    folded.append(plain)
                    self._origins.append(piece.start())
        self._folded = "".join(folded)

    def find(self, words: str) -> list[Range]:
        """Every place where the words stand whole, so that "Ann" is not found in "Anna"."""
        wanted, places = fold(words), []
        if (at := self._folded.find(wanted)) < 0 or not any(map(str.isalnum, wanted)):
            return []
        while at >= 0:
            end = at + len(wanted)
            if is_whole := self._is_boundary(at) and self._is_boundary(end):
                places.append((self._origins[at], self._origins[end - 1] + 1))
            at = self._folded.find(wanted, end if is_whole else at + 1)
        return places

    def _is_boundary(self, at: int) -> bool:
        """Scripts without capitals often join words, or attach particles to names, so there any letter may end one."""
        if at in (0, len(self._folded)):
            return True
        if self._origins[at - 1] == self._origins[at] or unicodedata.category(self._folded[at]).startswith("M"):
            return False
        before = at - 1
        while before and unicodedata.combining(self._folded[before]):
            before -= 1
        return not (_is_of_spaced_word(self._folded[before]) and _is_of_spaced_word(self._folded[at]))


@lru_cache(maxsize=8192)
def fold(words: str) -> str:
    return " ".join("".join(map(_fold, words)).split())


@cache
def _fold(character: str) -> str:
    if character in _PLAIN:
        return _PLAIN[character]
    if character.isspace():
        return " "
    # Symbols keep their form: as letters, the ™ of "Quillon™" would hide the name.
    is_spelled_out = character.isalpha() or character.isdecimal() or character == "…"
    plain = unicodedata.normalize("NFKD" if is_spelled_out else "NFD", character)
    return unicodedata.normalize("NFD", plain.casefold())


def _is_of_spaced_word(character: str) -> bool:
    return character.islower() or character.isdecimal()
