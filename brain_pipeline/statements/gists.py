"""How an agenda's item ended, in the minutes' own words. The classifier misses what is put in shorthand, so the brief
also quotes the few sentences of each item that are likeliest to hold its outcome.

They are ranked by the head's regression alone, which needs no model and so can run when the brief is asked for.
"""

from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

from brain_pipeline.core.terms import words
from brain_pipeline.extraction.appointments import appointments
from brain_pipeline.schema.documents import URL
from brain_pipeline.statements import head, votes
from brain_pipeline.statements.candidates import Candidate

MOST_QUOTES, MOST_QUOTES_OF_THE_REST = 3, 5
PLAUSIBLE_LOGIT, LIKELY_LOGIT = -3.0, -1.5
"""The best sentence of an item is quoted if it is plausible, and others if they are likely."""
FEWEST_WORDS = 3
MOST_SENTENCES = 200
"""Of a longer item, or a day of chat, only the last are read."""

_THANKS = ("thank", "we thank", "gracias")

Place = tuple[str, int]
"""A chunk's id and an offset into its text."""


class Marks(NamedTuple):
    """What the tables know of a note's text."""

    days_to_come: Set[Place]
    language: str


def of_an_item(sentences: Sequence[Candidate], marks: Marks, *, is_decided: bool) -> list[Candidate]:
    """What stands out in it. Unless a decision tells how it ended, also its best sentence and its last word."""
    logits = _logits(sentences, marks.language)
    best = [each for each in list(logits)[:1] if logits[each] >= PLAUSIBLE_LOGIT]
    last = [each for each in sentences if each in logits and _may_end(each)][-1:]
    outcomes, likely, dated = _standing_out(logits, marks)
    chosen = [*outcomes, *likely[:1], *dated[:1], *([] if is_decided else [*best, *last]), *likely]
    return sorted(list(dict.fromkeys(chosen))[:MOST_QUOTES], key=sentences.index)


def of_the_rest(sentences: Sequence[Candidate], marks: Marks) -> list[Candidate]:
    """What stands out among those under no item, which may each be of another matter."""
    outcomes, likely, dated = _standing_out(_logits(sentences, marks.language), marks)
    return sorted(list(dict.fromkeys([*outcomes, *likely, *dated]))[:MOST_QUOTES_OF_THE_REST], key=sentences.index)


def _logits(sentences: Sequence[Candidate], language: str) -> dict[Candidate, float]:
    """The likeliest first, and without thanks."""
    latest = sentences[-MOST_SENTENCES:]
    logits = {each: _logit(each, language) for each in latest if not each.body.lower().startswith(_THANKS)}
    return dict(sorted(logits.items(), key=lambda pair: -pair[1]))


def _standing_out(logits: Mapping[Candidate, float], marks: Marks) -> tuple[list[Candidate], ...]:
    """Outcomes, those that are likely to decide or promise, and those that name a day to come."""
    return (
        [each for each in logits if _is_an_outcome(each)],
        [each for each in logits if logits[each] >= LIKELY_LOGIT],
        [each for each in logits if _names_a_day_to_come(each, marks)],
    )


def _is_an_outcome(sentence: Candidate) -> bool:
    """That of a vote, or a change of role whose holder or body is not known well enough for the graph."""
    changes = (each.change in ("begins", "succeeds", "ends") for each in appointments(sentence.text))
    return votes.step_of(sentence.body) in (*votes.WON, votes.Step.FAILED) or any(changes)


def _logit(sentence: Candidate, language: str) -> float:
    """The head knows only English."""
    if language.startswith("en") and not sentence.text.endswith("?"):
        return head.regression_logit(sentence)
    return -float("inf")


def _names_a_day_to_come(sentence: Candidate, marks: Marks) -> bool:
    start, end = sentence.span
    return any(chunk_id == sentence.line.chunk.chunk_id and start <= at < end for chunk_id, at in marks.days_to_come)


def _may_end(sentence: Candidate) -> bool:
    """Unlike a link to the slides, or a word or two."""
    start, end = sentence.span
    text = sentence.line.chunk.text
    linked = (mark for mark in sentence.line.marks if mark.kind == URL and start <= mark.char_start < end)
    own = len(words(sentence.body)) - sum(len(words(text[mark.char_start : mark.char_end])) for mark in linked)
    return own >= FEWEST_WORDS
