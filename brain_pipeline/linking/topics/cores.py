"""What is left of a title's or a phrase's key without the words that any agenda has."""

import re

from brain_pipeline.extraction.lexicon import Lexicon

_CLOCK = re.compile(r"\d[ap]m\b")
_NO_NOUN = re.compile(r"\w|[\W\d].*")


class Cores:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.small_words = {*lexicon.function_words, *lexicon.calendar, *lexicon.form_words}

    def of(self, key: str) -> str:
        """`update-on-the-roof` gives `roof`. A date, a time, a number or a verb alone gives nothing."""
        words = key.split("-")
        telling = [n for n, word in enumerate(words) if not self.is_small(word)]
        if _CLOCK.search(key) or all(_NO_NOUN.fullmatch(words[n]) or self._is_verb(words[n]) for n in telling):
            return ""
        return "-".join(words[telling[0] : telling[-1] + 1])

    def of_title(self, key: str) -> str | None:
        """A title such as "Future of" has lost its link, or only begins a sentence, so it has none."""
        is_unfinished = key.rpartition("-")[2] in self._lexicon.function_words and key.count("-") < 4
        return None if is_unfinished else self.of(key) or None

    def is_small(self, word: str) -> bool:
        return all(part in self.small_words or f"{part}s" in self.small_words for part in word.split("/"))

    def _is_verb(self, word: str) -> bool:
        return self._lexicon.is_verb(word) and not word.endswith("ing") and not self._lexicon.is_noun(word)
