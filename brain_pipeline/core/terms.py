"""From text to the terms that are matched. An index and its questions go through the same functions."""

import re
import threading
import unicodedata
from functools import cache, lru_cache
from itertools import pairwise

import regex
import Stemmer

from brain_pipeline.core.names import fold

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]+(?:(?:\+\+|#)(?![\p{{L}}\p{{N}}]))?"
_LETTER = rf"[[{_UNSPACED}]&&[\p{{L}}\p{{N}}]]\p{{M}}*"
_JOINER = r"[-_./:@\\]"

_WORDS = regex.compile(rf"{_WORD}|{_LETTER}", regex.V1)
_TOKENS = regex.compile(rf"{_WORD}(?:{_JOINER}{_WORD})*|(?:{_LETTER})+", regex.V1)
# The same for ASCII text, on which they are several times faster.
_ASCII_WORD = r"[a-z0-9]+(?:(?:\+\+|#)(?![a-z0-9]))?"
_ASCII_WORDS = re.compile(_ASCII_WORD)
_ASCII_TOKENS = re.compile(rf"{_ASCII_WORD}(?:{_JOINER}{_ASCII_WORD})*")
_UNSPACED_LETTER = regex.compile(_LETTER, regex.V1)
_HAN = regex.compile(r"\p{Han}")
_ARABIC = regex.compile(r"\p{Arabic}")
_ARABIC_ARTICLE = regex.compile(r"^[وف]?(?:[بك]?ال|لل)(?=...)")
_HANGUL = regex.compile(r"\p{Hangul}")
# Particles follow a Korean word without a space, and may follow one another. Short words keep the ambiguous ones.
_PARTICLES = regex.compile(
    r"(?:(?<=.)(?:에서|에게|한테|으로|부터|까지|처럼|보다|입니다|[은는이가을를에])|(?<=..)[의와과도만로들])+$"
)
_DIGIT = regex.compile(r"[\p{Nd}--[0-9]]", regex.V1)
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Variation_Selector}--\u200b]", regex.V1)
# Arabic letters that people type for one another, the stretching stroke, Russian ё, and typographic hyphens.
_ALIKE = str.maketrans({"ى": "ي", "ی": "ي", "ک": "ك", "ة": "ه", "ٱ": "ا", "ـ": "", "ё": "е", "‐": "-", "–": "-"})
_STEMMER_NAMES = {"nb": "no", "nn": "no"}
# Snowball knows these endings only with their accents, which `normalise` has removed. Endings that read as another
# without them, such as the Spanish -ía, are left out.
_ACCENTED_ENDINGS = {
    language: {fold(ending): ending for ending in endings.split()}
    for language, endings in {
        "es": "ábamos áramos ásemos iéramos iésemos áis éis",
        "fr": "ée ées ière ières",
        "hu": "ból ról tól nál nél",
        "pl": "ów",
        "pt": "ção ções ávamos ássemos êssemos íssemos",
    }.items()
}

_stemming = threading.Lock()


def normalise(text: str) -> str:
    """Remove differences of case, accent, Unicode form, letter form and digit script."""
    if text.isascii():
        return text.lower()
    plain = fold(_INVISIBLE.sub("", text)).translate(_ALIKE)
    return _DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0], 0)), plain)


def words(text: str) -> list[str]:
    """The normalised words, not stemmed. In a script without spaces, each letter is one."""
    plain = normalise(text)
    return (_ASCII_WORDS if plain.isascii() else _WORDS).findall(plain)


def tokens(text: str) -> list[str]:
    """The normalised stretches of text that `token_terms` takes: words, ids, paths and unspaced runs."""
    plain = normalise(text)
    return (_ASCII_TOKENS if plain.isascii() else _TOKENS).findall(plain)


def terms(text: str, language: str) -> list[str]:
    """Every term of a text, with repeats."""
    return [term for token in tokens(text) for term in token_terms(token, language)]


@lru_cache(maxsize=1 << 17)
def token_terms(token: str, language: str) -> tuple[str, ...]:
    """A word gives its stem. `dec-0054` gives its parts and itself. An unspaced run gives each pair of letters."""
    parts = (_ASCII_WORDS if token.isascii() else _WORDS).findall(token)
    if is_unspaced(token):
        # One Chinese character is often a word.
        singles = [letter for letter in parts if len(parts) == 1 or _HAN.match(letter)]
        return (*map("".join, pairwise(parts)), *singles)
    stems = tuple(_stem(part, language) for part in parts)
    return stems if len(parts) == 1 else (*stems, token.replace("\\", "/"))


def is_unspaced(token: str) -> bool:
    return not token.isascii() and _UNSPACED_LETTER.match(token) is not None


def _stem(word: str, language: str) -> str:
    language = language.split("-")[0]
    if not word.isascii() and _HANGUL.match(word[-1]):
        word = _PARTICLES.sub("", word)
    # Arabic joins its article and prepositions to the word, so it is stemmed in a brain of any language.
    if not word.isascii() and _ARABIC.match(word) and language != "fa":
        language, word = "ar", _ARABIC_ARTICLE.sub("", word)
    if (stemmer := _stemmer(language)) is None:
        return word
    for plain, accented in _ACCENTED_ENDINGS.get(language, {}).items():
        if word.endswith(plain):
            return fold(_stemmed(word.removesuffix(plain) + accented, stemmer))
    return _stemmed(word, stemmer)


def _stemmed(word: str, stemmer: "Stemmer.Stemmer") -> str:
    with _stemming:
        return str(stemmer.stemWord(word)) or word


@cache
def _stemmer(language: str) -> "Stemmer.Stemmer | None":
    """None for a language that Snowball has no rules for: its words match as they are written."""
    try:
        return Stemmer.Stemmer(_STEMMER_NAMES.get(language, language), 0)
    except KeyError:
        return None
