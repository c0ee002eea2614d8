"""Whether a later statement repeats an earlier one, finishes it or replaces it. When unsure, it does none of these."""

from dataclasses import dataclass

import regex

from brain_pipeline.core.names import fold
from brain_pipeline.core.terms import token_terms, words
from brain_pipeline.extraction.lexicon import lexicon_for
from brain_pipeline.statements import cues
from brain_pipeline.statements.statement import Statement

SAME_OVERLAP = 0.7
FEWEST_TERMS_TO_STAND_ALONE = 4

_FRAME = frozenset(
    """will ll going need needs want agreed agree decided decide decision action item items todo ai task please yes ok
    volunteered s ve re d m t don won team group acordamos decidimos va voy""".split()
)
"""They make a sentence a decision or a task, and say nothing of which one."""
_ADDRESS = regex.compile(r"https?://\S*?(\d*)/?(?=\s|$)")


@dataclass(frozen=True, slots=True)
class Gist:
    """What a statement is about, without who said it or when it is due."""

    statement: Statement
    terms: tuple[str, ...]
    """In the order of the text, so a task's verb comes first."""
    topic: frozenset[str]

    @classmethod
    def of(cls, statement: Statement, language: str) -> "Gist":
        text = cues.SPOKEN.sub("", statement.quote, count=1) if statement.speaker_id else statement.quote
        terms = _terms(text.replace(statement.owner_name or "\0", " "), language, keeps_days=statement.kind != "task")
        if statement.context and (len(terms) < 2 or cues.ASSENT.search(text)):
            terms = _terms(statement.context, language, keeps_days=False) or terms
        return cls(statement, terms, frozenset(_terms(statement.heading or "", language, keeps_days=True)))


def repeats(earlier: Gist, later: Gist) -> bool:
    one, other = set(earlier.terms), set(later.terms)
    owners = {fold(name) for each in (earlier.statement, later.statement) if (name := each.owner_id or each.owner_name)}
    if len(owners) > 1 and earlier.statement.owner_name != later.statement.owner_name:
        return False
    if _numbers(one) != _numbers(other) or _is_denied(earlier) != _is_denied(later) or not _may_meet(earlier, later):
        return False
    is_shortened = min(len(one), len(other)) >= 3 and (one <= other or other <= one) and later.statement.kind == "task"
    return is_shortened or len(one & other) >= SAME_OVERLAP * len(one | other)


def finishes(task: Gist, report: Gist, language: str) -> bool:
    """The report has the task's own verb in the past, or a word such as "done", and names the same things."""
    quote, wanted, said = report.statement.quote, set(task.terms), set(report.terms)
    if not _may_meet(task, report) or _numbers(wanted) - _numbers(said):
        return False
    ending = cues.ABANDONED if report.statement.kind == "dropped" else cues.FINISHED
    past = set(_terms(" ".join(cues.HAPPENED.findall(quote)), language, keeps_days=False))
    if not past & set(task.terms[:2]):
        if not ending.search(quote):
            return False
        wanted, said = wanted - {task.terms[0]}, said - set(_terms(" ".join(ending.findall(quote)), language, False))
        return bool(wanted) and (wanted == said or (len(wanted) > 1 and _covers(wanted, said)))
    return len(wanted) > 1 and _covers(wanted, said)


def replaces(earlier: Gist, later: Gist) -> bool:
    """The later one says that something changes, or denies what the earlier one says, and both name the same things."""
    one, other, quote = set(earlier.terms), set(later.terms), later.statement.quote
    shared = one & other
    if not _may_meet(earlier, later) or (
        _numbers(one) and _numbers(other) and not _numbers(shared) and len(shared) < 3
    ):
        return False
    if cues.REVERSED.search(quote) or later.statement.kind == "dropped":
        return len(shared) >= max(1 if earlier.topic & later.topic else 2, len(one) / 3)
    return _is_denied(earlier) != _is_denied(later) and len(shared) >= max(2, 0.7 * len(one))


def _covers(wanted: set[str], said: set[str]) -> bool:
    """One holds the other, or nearly. "Sent the invoice to Ana" does not cover "send the lease to Ana"."""
    shared = len(wanted & said)
    return wanted <= said or (said <= wanted and shared >= 2) or shared >= max(3, 0.7 * len(wanted))


def _may_meet(one: Gist, other: Gist) -> bool:
    """Few words, such as "Ana will open an issue", mean one thing under one heading and another under the next."""
    if not (one.topic and other.topic) or min(len(one.terms), len(other.terms)) >= FEWEST_TERMS_TO_STAND_ALONE:
        return True
    if one.statement.topic_id and one.statement.topic_id == other.statement.topic_id:
        return True
    return 2 * len(one.topic & other.topic) >= min(len(one.topic), len(other.topic))


def _is_denied(gist: Gist) -> bool:
    return bool(cues.DENIED.search(cues.ASSENT.sub("", gist.statement.quote)))


def _numbers(terms: set[str]) -> set[str]:
    return {term for term in terms if term[0].isdigit()}


def _terms(text: str, language: str, keeps_days: bool) -> tuple[str, ...]:
    lexicon = lexicon_for(language)
    telling = (
        cues.IRREGULAR_PASTS.get(word, word)
        for word in words(_ADDRESS.sub(r"\1", text))
        if word not in _FRAME and word not in lexicon.function_words and (keeps_days or word not in lexicon.calendar)
    )
    return tuple(dict.fromkeys(term for word in telling for term in token_terms(word, language)))
