"""Chooses what the names model reads of a text. Its cost is by the word, and most words are far from any name."""

import regex

from brain_pipeline.core.sentences import split_sentences
from brain_pipeline.extraction.lexicon import lexicon_for
from brain_pipeline.extraction.names import is_no_name

CONTEXT_WORDS = 4
"""How many are read on each side of a word that could be part of a name."""

_FIRST_WORD = regex.compile(r"\P{L}*(\p{Lu}\p{Ll}*)\b")
_NAME_LETTER = regex.compile(r"(?!\bI\b)[\p{Lu}\p{Lt}\p{Lo}]")
"""A capital, or a letter of a script that has none."""
_READ_BY_RULES = regex.compile(
    r"(?m)^[ \t]*[-*](?= )(?: \[[ x]\])?"  # A bullet
    r"|\b(?:https?://|www\.)\S+|`[^`\n]+`"
    r"|(?<!\S)(?:@[\w-]+|(?:[\w.-]+/[\w.-]+)?#\d+|[\w.+-]+@[\w.-]+\w)"  # A handle, a ticket or an address
)
_WORD, _LINE = regex.compile(r"\S+"), regex.compile(r"\S[^\n]*")


def without_nameless(text: str) -> str:
    """Blank the sentences in which no letter could begin a name. No offset moves."""
    parts: list[str] = []
    done, openers = 0, lexicon_for("en").function_words
    for start, end in split_sentences(text):
        first = _FIRST_WORD.match(text, start, end)
        if not _NAME_LETTER.search(text, first.end() if first and first[1].lower() in openers else start, end):
            parts += (text[done:start], " " * (end - start))
            done = end
    return "".join([*parts, text[done:]])


def around_names(text: str) -> str:
    """Blank all of an English text but the words around those that could be part of a name. No offset moves."""
    text = _READ_BY_RULES.sub(lambda found: " " * len(found[0]), text)
    kept = ["\n" if character == "\n" else " " for character in text]
    for start, end in split_sentences(text):
        first = _FIRST_WORD.match(text, start, end)
        # The rules would refuse an everyday first word as a name, unless another capital follows.
        after = first.end() if first and is_no_name([first[1].lower()], lexicon_for("en")) else start
        words = [word.span() for word in _WORD.finditer(text, start, end)]
        for at, (begins, ends) in enumerate(words):
            if _NAME_LETTER.search(text, max(begins, after), max(ends, after)):
                near = slice(words[max(0, at - CONTEXT_WORDS)][0], words[min(at + CONTEXT_WORDS, len(words) - 1)][1])
                kept[near] = text[near]
    return "".join(kept)


def excerpts_of(text: str, *, has_subject: bool) -> list[tuple[int, str]]:
    """What is read of an English text, each part after its offset.

    Lines are read apart, so that one which recurs is read once. In a note on a subject they are read together, since
    each may speak of that subject.
    """
    near = around_names(text)
    return [(0, near)] if has_subject else [(line.start(), line[0]) for line in _LINE.finditer(near)]
