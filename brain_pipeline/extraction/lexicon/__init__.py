"""Word lists for the rules. Each file has `[name]` lines, and under each its words, folded and parted by spaces.

An underscore joins the words of a phrase. A language's file adds to the English one, since notes mix languages.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from brain_pipeline.core.disk_cache import disk_cache
from brain_pipeline.core.names import fold


@dataclass(frozen=True)
class Lexicon:
    function_words: frozenset[str]
    """Never begin or end a name."""
    pronouns: frozenset[str]
    verbs: frozenset[str]
    """Are capitalised at the start of an instruction without being part of a name."""
    common_words: frozenset[str]
    """Are no name on their own."""
    calendar: frozenset[str]
    periods: frozenset[str]
    """Such as "this week", in which a function word says what a question is about."""
    demonyms: frozenset[str]
    honorifics: frozenset[str]
    offices: frozenset[str]
    given_names: frozenset[str]
    """With those of the next two lists."""
    womens_names: frozenset[str]
    mens_names: frozenset[str]
    places: frozenset[str]
    organizations: frozenset[str]
    """Known everywhere, so that notes never say what they are."""
    place_words: frozenset[str]
    organization_words: frozenset[str]
    event_words: frozenset[str]
    work_words: frozenset[str]
    person_words: frozenset[str]
    generic_titles: frozenset[str]
    form_words: frozenset[str]
    """Name the parts of a meeting, whatever it is about."""

    def is_verb(self, word: str) -> bool:
        stems = {word}
        for ending in ("ing", "ed"):
            if word.endswith(ending):
                stem = word.removesuffix(ending)
                stems |= {stem, f"{stem}e", stem[:-1]}
        return not stems.isdisjoint(self.verbs)

    def is_ordinary(self, word: str) -> bool:
        """Whether a folded word is an everyday one."""
        return word in self.function_words or word in self.calendar or self.is_verb(word) or self.is_noun(word)

    def is_noun(self, word: str) -> bool:
        lists = (self.common_words, self.offices, self.place_words, self.organization_words, self.event_words)
        forms = (word, word.removesuffix("s"), word.removesuffix("es"), word.removesuffix("ies") + "y")
        return any(form in words for words in (*lists, self.work_words, self.person_words) for form in forms)


@cache
def lexicon_for(language: str) -> Lexicon:
    lists: dict[str, set[str]] = {}
    for name in dict.fromkeys(("names", "en", language.split("-")[0])):
        if (path := Path(__file__).with_name(f"{name}.txt")).exists():
            for part in path.read_text(encoding="utf-8").split("[")[1:]:
                heading, _, words = part.partition("]")
                lists.setdefault(heading, set()).update(fold(word).replace("_", " ") for word in words.split())
    lists["given_names"] |= lists["womens_names"] | lists["mens_names"]
    return Lexicon(**{heading: frozenset(words) for heading, words in lists.items()})


@lru_cache(maxsize=65536)
def is_dictionary_word(word: str) -> bool:
    """Whether English has a folded word in lower case, as it has "survey" and "chrome" but not "matteo"."""
    return "\n" not in word and f"\n{word}\n" in _words_by_beginning().get(word[:3], "")


@disk_cache("simplemma")
def _words_by_beginning() -> dict[str, str]:
    """Lines of words, by their first three letters. One set of all would take longer to build than an edit uses it."""
    from simplemma.strategies import DefaultDictionaryFactory

    found: dict[str, list[str]] = {}
    for word, lemma in DefaultDictionaryFactory().get_dictionary("en").items():
        if lemma.islower():
            found.setdefault(word[:3], []).append(word)
    return {beginning: "\n".join(["", *words, ""]) for beginning, words in found.items()}
