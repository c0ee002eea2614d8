"""The verdict on a decision or a task, and a later sentence. When unsure, it is that both are true.

They need three things that other claims do not: their subject is a matter and no named thing, a task is ended by a
report of it, and a reversal often says so itself. What the words leave open goes to the comparison of all claims.
"""

from collections.abc import Callable
from typing import NamedTuple

import regex

from brain_pipeline.claims import outcomes
from brain_pipeline.claims.claim import Claim, Comparison, Verdict
from brain_pipeline.core.terms import token_terms, words
from brain_pipeline.extraction.lexicon import lexicon_for

SAME_OVERLAP = 0.7
FEWEST_TERMS_TO_STAND_ALONE = 4
LATE_DAYS = 90
"""A report that comes later than this after the last mention must name all that the statement does."""
SURE = 0.7
"""How confident a verdict of the general comparison must be to join or end anything."""

Judge = Callable[[Claim, Claim], Comparison]

_FRAME = frozenset(
    """will ll going need needs want agreed agree decided decide decision action item items todo ai task please yes ok
    still volunteered s ve re d m t don won team group agenda discuss discussed discussion previous previously
    acordamos decidimos va voy""".split()
)
"""They make a sentence a decision or a task, or are said at every meeting, and tell nothing of the matter."""
_ADDRESS = regex.compile(r"https?://\S*?(\d*)/?(?=\s|$)")


class Commitment(NamedTuple):
    claim: Claim
    kind: str
    """`decision` or `task`; or for a report, `done` or `dropped`."""
    terms: tuple[str, ...]
    """In the order of the text, so a task's verb comes first."""
    values: frozenset[str]
    """Its numbers, and a decision's days. A task's day is when it is due, and may slip."""
    topic: frozenset[str]
    owner: str | None

    @classmethod
    def of(cls, claim: Claim, kind: str, about: str, heading: str, owner: str | None, language: str) -> "Commitment":
        """`about` is the claim's text without its owner's name."""
        calendar, listed = lexicon_for(language).calendar, words(_ADDRESS.sub(r"\1", about))
        days = {place for place, word in enumerate(listed) if word.removesuffix("s") in calendar}
        numbers = {place for place, word in enumerate(listed) if word[0].isdigit()}
        values = numbers | days if kind == "decision" else {at for at in numbers if not days & {at - 1, at + 1}}
        topic = frozenset(telling_terms(heading, language))
        return cls(claim, kind, telling_terms(about, language), frozenset(listed[at] for at in values), topic, owner)


def telling_terms(text: str, language: str) -> tuple[str, ...]:
    """The stems that say what matter it is, each once."""
    lexicon = lexicon_for(language)
    telling = (
        outcomes.IRREGULAR_PASTS.get(word, word)
        for word in words(_ADDRESS.sub("", text))
        if not (word[0].isdigit() or word in _FRAME or word in lexicon.function_words)
        and word.removesuffix("s") not in lexicon.calendar
    )
    return tuple(dict.fromkeys(term for word in telling for term in token_terms(word, language)))


def compare_commitments(earlier: Commitment, later: Commitment, judge: Judge, language: str) -> Verdict:
    """`earlier` is a decision or a task. `judge` is the general comparison, and is asked about few pairs."""
    if not _may_meet(earlier, later):
        return Verdict.BOTH_TRUE
    if earlier.kind == later.kind:
        return _of_tasks(earlier, later, judge) if later.kind == "task" else _of_decisions(earlier, later, judge)
    may_end = later.kind == "dropped" or (earlier.kind, later.kind) == ("task", "done")
    return Verdict.CHANGE if may_end and _reports_on(earlier, later, language) else Verdict.BOTH_TRUE


def _of_tasks(earlier: Commitment, later: Commitment, judge: Judge) -> Verdict:
    one, other = set(earlier.terms), set(later.terms)
    if (earlier.owner and later.owner and earlier.owner != later.owner) or not _agree(earlier, later):
        return Verdict.BOTH_TRUE
    is_shortened = min(len(one), len(other)) >= 3 and (one <= other or other <= one)
    if is_shortened or _overlap(one, other) >= SAME_OVERLAP:
        return Verdict.SAME
    has_other_verb = len(one) >= 3 and earlier.terms[1:] == later.terms[1:]
    is_reworded = has_other_verb and _is_sure(judge(earlier.claim, later.claim), Verdict.SAME)
    return Verdict.SAME if is_reworded else Verdict.BOTH_TRUE


def _of_decisions(earlier: Commitment, later: Commitment, judge: Judge) -> Verdict:
    one, other, text = set(earlier.terms), set(later.terms), later.claim.text
    says_so = bool(outcomes.REVERSED.search(text)) and not outcomes.REVERSED.search(earlier.claim.text)
    if _agree(earlier, later) and (one == other or (not says_so and _is_restated(one, other))):
        return Verdict.SAME
    shared, is_under_one_heading = len(one & other), earlier.topic and earlier.topic == later.topic
    is_one_matter = shared >= max(min(2, len(one)), 0.6 * len(one), len(other) / 4)
    if says_so and (is_one_matter or (is_under_one_heading and shared >= len(one) / 3)):
        return Verdict.CHANGE
    if outcomes.TAKEN_BACK.search(text) and shared >= max(2, len(one) / 2):
        return Verdict.CHANGE
    if _is_denied(earlier) != _is_denied(later) and shared >= max(2, SAME_OVERLAP * len(one)):
        return Verdict.CHANGE
    may_differ_in_one_thing = is_one_matter and _overlap(one, other) >= 0.4
    is_changed = may_differ_in_one_thing and _is_sure(judge(earlier.claim, later.claim), Verdict.CHANGE)
    return Verdict.CHANGE if is_changed else Verdict.BOTH_TRUE


def _reports_on(earlier: Commitment, report: Commitment, language: str) -> bool:
    """The report has the task's own verb in the past, or a word such as "done", and names the same things."""
    text, wanted, said = report.claim.text, set(earlier.terms), set(report.terms)
    if {value for value in earlier.values if value[0].isdigit()} - report.values:
        return False
    first, last = earlier.claim.stated_on, report.claim.stated_on
    if first and last and (last - first).days > LATE_DAYS and not set(earlier.terms[1:]) <= said:
        return False
    past = telling_terms(" ".join(outcomes.HAPPENED.findall(text)), language)
    if report.kind == "done" and earlier.terms[0] in past:
        return len(wanted) > 1 and _covers(wanted, said)
    endings = (outcomes.ABANDONED if report.kind == "dropped" else outcomes.FINISHED).findall(text)
    verbs = {earlier.terms[0], *telling_terms(" ".join(endings), language)}
    wanted, said = wanted - verbs, said - verbs
    return bool(endings and wanted) and (wanted == said or (len(wanted) > 1 and _covers(wanted, said)))


def _covers(wanted: set[str], said: set[str]) -> bool:
    """One holds the other, or nearly. "Sent the invoice to Ana" does not cover "send the lease to Ana"."""
    shared = len(wanted & said)
    return (
        wanted <= said
        or (said <= wanted and shared >= max(2, 0.6 * len(wanted)))
        or shared >= max(3, SAME_OVERLAP * len(wanted))
    )


def _may_meet(one: Commitment, other: Commitment) -> bool:
    """Few words, such as "Ana will open an issue", mean one thing under one heading and another under the next."""
    if not (one.topic and other.topic) or len(set(one.terms) & set(other.terms)) >= FEWEST_TERMS_TO_STAND_ALONE:
        return True
    return 2 * len(one.topic & other.topic) >= min(len(one.topic), len(other.topic)) or one.topic <= set(other.terms)


def _is_restated(one: set[str], other: set[str]) -> bool:
    """Words were added or left out. One word in the place of another may be what has changed."""
    return (one <= other or other <= one) and _overlap(one, other) >= SAME_OVERLAP


def _agree(one: Commitment, other: Commitment) -> bool:
    return one.values == other.values and _is_denied(one) == _is_denied(other)


def _is_denied(commitment: Commitment) -> bool:
    return bool(outcomes.DENIED.search(commitment.claim.text))


def _is_sure(comparison: Comparison, verdict: Verdict) -> bool:
    return comparison.verdict is verdict and comparison.confidence >= SURE


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / len(one | other)
