"""The groups and offices that minutes name: as the owners of tasks, and as other bodies whose approvals are news."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from brain_pipeline.claims.outcomes import phrases
from brain_pipeline.core.terms import words
from brain_pipeline.extraction.lexicon import lexicon_for
from brain_pipeline.extraction.outline import Line
from brain_pipeline.schema.documents import Range
from brain_pipeline.statements import cues

BODIES = frozenset("board council committee subcommittee group team wg sig foundation".split())
ROLES = frozenset(
    """staff member lead chair co-chair maintainer officer trustee director manager editor organiser organizer
    clerk secretary secretariat treasurer""".split()
)
MOST_WORDS_BEFORE_THE_NOUN = 3
FEWEST_MENTIONS_OF_A_HOST = 3

_PUNCTUATION = "()[]{},.:;!?*_\"“”'’"
_ANY_HOST = frozenset({"group", "team", "committee"})
"""What minutes call their own body, whatever its name."""
_APPROVALS = ("approved", "accepted", "ratified", "endorsed", "adopted", "voted")
_BODY = rf"(?:(?-i:\p{{Lu}}[\w-]*) ){{0,3}}?(?:{'|'.join(sorted(BODIES))}|(?-i:\p{{Lu}}{{2,5}}))"
_APPROVED_BY = (
    rf"(?<=(?:^|[,:;–—-]|\b(?:the|and|that|but))\W*)(?P<body>they|{_BODY})(?: (?:ha[sd]|have|just|also|already|\w+ly))*"
    rf" (?:{'|'.join(_APPROVALS)})(?:(?<=they .*)|(?= (?!(?:as|by|for|in|at|with|unanimously)\b)\w))"
    rf"|(?:{'|'.join(_APPROVALS)})(?: \w+ly)? by (?:the )?(?P<body>{_BODY})(?! members?)"
)

_pattern = cache(phrases)


def is_group_word(word: str) -> bool:
    return (noun := word.lower().removesuffix("s")) in BODIES or noun in ROLES


def group_spans(text: str) -> Iterator[Range]:
    """As "staff", "the Clerk", "WG leads" and "the events team": such a noun, with the words that say which."""
    lexicon, run, at = lexicon_for("en"), list[Range](), 0
    spaced = text.split(" ")
    for spelled, following in zip(spaced, [*spaced[1:], ""], strict=True):
        word = spelled.strip(_PUNCTUATION)
        start, at = at + spelled.find(word), at + len(spelled) + 1
        if not spelled.startswith(word):
            run = []
        before = text[:start].lower()
        is_a_verb = word in ("lead", "chair", "staff", "team", "group") and before.endswith(("ll ", "to ", "can "))
        is_the_last = not (spelled.endswith(word) and is_group_word(following.strip(_PUNCTUATION)))
        if is_group_word(word) and is_the_last and not is_a_verb:
            which = run[-MOST_WORDS_BEFORE_THE_NOUN:]
            yield which[0][0] if which else start, start + len(word)
        is_a_name = word[:1].isupper() and not lexicon.is_verb(word.lower())
        says_which = is_a_name or is_group_word(word) or before.endswith("the ")
        goes_on = says_which and spelled.endswith(word) and word.lower() not in lexicon.function_words
        run = [*run, (start, start + len(word))] if goes_on else []


class Hosts:
    """The bodies whose minutes a document may be: those of its title, and the one that it names most."""

    def __init__(self, title: str, lines: Sequence[Line]) -> None:
        self._title, self._lines = title, lines
        self._words: frozenset[str] | None = None

    def reports_an_approval(self, text: str) -> bool:
        """Whether the sentence tells what another body approved. Where no host is known, no body is another."""
        if not any(word in text for word in _APPROVALS) or not (found := _pattern(_APPROVED_BY).search(text)):
            return False
        if cues.DECIDED.search(text[: found.start()] + text[found.end() :]) or cues.ASSENT.search(text):
            return False  # It also has a decision of its own.
        if self._words is None:
            self._words = self._find()
        named = set(words(found["body"])) - lexicon_for("en").function_words
        if not self._words or (named and named <= _ANY_HOST):
            return False
        return not named or not (named <= self._words or _initials(found["body"]) in self._words)

    def _find(self) -> frozenset[str]:
        text = "\n".join(line.text for line in self._lines)
        bodies = _pattern(_BODY).findall(self._title)
        named = {name.lower() for name in _pattern(rf"the ({_BODY})").findall(text)} - _ANY_HOST
        uses = Counter(name.lower() for name in _pattern(rf"(?!the )(?:{_BODY})").findall(text))
        most_named = max(sorted(named), key=uses.__getitem__, default="")
        bodies += [most_named] * (uses[most_named] >= FEWEST_MENTIONS_OF_A_HOST)
        return frozenset([*words(" ".join([self._title, *bodies])), *map(_initials, bodies)] if bodies else [])


def _initials(name: str) -> str:
    return "".join(word[0] for word in words(name) if word != "the")
