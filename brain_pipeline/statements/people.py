"""Tells the people of a document from the outsiders and things that it names.

"Ana will publish it" is a task and "Apple will publish it" is news. The head is shown one and the same name for every
person, so it learns that difference, and nothing of any team's members.
"""

from collections.abc import Sequence

import regex

from brain_pipeline.extraction.attendance import listed_people
from brain_pipeline.extraction.lexicon import lexicon_for
from brain_pipeline.extraction.outline import Line
from brain_pipeline.extraction.speakers import typed_turns
from brain_pipeline.schema.documents import Document
from brain_pipeline.statements.cues import ADDRESS

ANY_PERSON = "John"

_WORD = r"\p{L}[\p{L}\p{M}\p{N}_-]*+"
_NAMES = regex.compile(rf"(?<![\w./@])(?:@[\w-]+|{_WORD})(?:(?<=\p{{Lu}}\p{{L}}*) \p{{Lu}}[\p{{L}}\p{{M}}-]*+)*+")
_ALSO_WORDS = frozenset({"will", "may", "mark", "bill", "grant", "chair", "ai", "pr", "ci"})
"""They stay as they are at the start of a sentence, even if someone of that name is present."""


def people_of(lines: Sequence[Line]) -> frozenset[str]:
    """The words by which a document calls those who attend or speak: first names, surnames, initials and handles."""
    lexicon, untitled = lexicon_for("en"), Document("", "", "", "", "", "en", [], [], {}, None, [])
    names = [name for entry in listed_people(untitled, lines, lexicon) for name in (entry.name, *entry.aliases)]
    names += ("".join(part[0] for part in name.split()).upper() for name in list(names) if " " in name)
    names += (turn.name for turn in typed_turns(lines, lexicon) if turn.is_person)
    names += filter(None, (line.speaker for line in lines))
    words = {word.lower() for name in set(names) for word in regex.findall(_WORD, name) if len(word) > 1}
    return frozenset(word for word in words if not lexicon.is_ordinary(word))


def masked(text: str, people: frozenset[str]) -> str:
    """`ANY_PERSON` takes the place of those people, of handles, and of whoever has a common given name.

    Web addresses become one word.
    """
    given_names = lexicon_for("en").given_names

    def replaced(found: regex.Match[str]) -> str:
        words = found[0].split(" ")
        for place, word in enumerate(words):
            plain = word.lower()
            is_known = plain in people or (plain in given_names and word.istitle())
            is_word = plain in _ALSO_WORDS and (word == plain or word.isupper() or not found.start() + place)
            if word[0] == "@" or (is_known and not is_word):
                return " ".join([*words[:place], ANY_PERSON])
        return found[0]

    return _NAMES.sub(replaced, ADDRESS.sub("link", text))
