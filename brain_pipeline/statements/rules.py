"""Tells decisions and tasks by their layout and by plain cues, with no model."""

from functools import lru_cache

from brain_pipeline.claims import outcomes
from brain_pipeline.core.terms import words
from brain_pipeline.extraction.lexicon import lexicon_for
from brain_pipeline.schema.statements import Kind
from brain_pipeline.statements import cues
from brain_pipeline.statements.candidates import Candidate

MOST_WORDS_OF_A_TITLE = 6


@lru_cache(maxsize=4)  # The head asks again, for this sentence and for the next.
def marked_kind(candidate: Candidate) -> Kind | None:
    """What the writer marked it as: with a label, a checkbox, a heading or a table's columns."""
    line, headings = candidate.line, candidate.headings
    text = candidate.body if line.speaker else candidate.text
    if line.kind == "row":
        return "task" if cues.OWNER_COLUMN.search(text) else None
    if cues.NOTHING.match(candidate.body) or not words(candidate.body) or _is_only_a_heading(candidate):
        return None
    if cues.TASK_LABEL.search(text):
        return "task"
    if cues.DECISION_LABEL.search(text):
        return "decision"
    if not candidate.opens_line or text.endswith("?"):
        return None
    if line.is_checked is not None and not _ticks_off_people_or_topics(candidate):
        return "task"
    if len(headings) > 1 and is_name(headings[0]):  # A list that is grouped by person.
        headings = headings[1:]
    if line.depth is None or not headings or len(words(text)) < 2:
        return None
    if cues.TASK_HEADING.search(headings[0]):
        return "task"
    return "decision" if cues.DECISION_HEADING.search(headings[0]) else None


@lru_cache(maxsize=4)
def cued_kind(candidate: Candidate) -> Kind | None:
    """What its words plainly say that it is."""
    body = candidate.body
    if candidate.line.kind == "row":
        return None
    if cues.asserts(cues.ASSENT, body) or (cues.asserts(cues.DECIDED, body) and len(words(body)) > 2):
        return "decision"
    return "task" if cues.asserts(cues.PROMISED, body) else None


def may_state(candidate: Candidate) -> bool:
    """Not a row, a bare address or a label such as "Action items:", which only says what follows it.

    Nor a title in bold, an attendee, or a note on when an item comes up, unless it has a plain cue.
    """
    body = cues.ADDRESS.sub("", candidate.body)
    is_label = body.endswith(":") and len(words(body)) <= 3
    is_aside = _is_bold_title(candidate) or _is_an_attendee(candidate) or cues.MOVES_AN_ITEM.search(body)
    if is_aside and not _has_cue(body):
        return False
    return candidate.line.kind != "row" and bool(words(body)) and not (is_label or _is_only_a_heading(candidate))


def only_looks_back(candidate: Candidate) -> bool:
    """As "Nora has sent the lease" does. It has all the words of the task that it ends, so it looks like one."""
    body = candidate.body
    if not (subject := cues.DOER.match(body)) or subject[0].strip().lower() in lexicon_for("en").verbs:
        return False  # "Fix failed jobs" has no subject.
    return bool(outcomes.HAPPENED.match(body, subject.end())) and not cues.LOOKS_AHEAD.search(body)


def _has_cue(text: str) -> bool:
    return any(cue.search(text) for cue in (cues.DECIDED, cues.ASSENT, cues.PROMISED, cues.ASSIGNED))


def _is_bold_title(candidate: Candidate) -> bool:
    """A few bold words that open a longer line."""
    line, (start, end) = candidate.line, candidate.span
    if not candidate.opens_line or end == line.span[1] or len(words(candidate.text)) > MOST_WORDS_OF_A_TITLE:
        return False
    return any(mark.kind == "strong" and mark.char_start <= start and mark.char_end >= end - 1 for mark in line.marks)


def _is_an_attendee(candidate: Candidate) -> bool:
    """As "Ana Ruiz (guest, to present the budget)" is, under "Present"."""
    parent = candidate.line.parent
    return bool(parent and cues.ROLL_CALL.match(parent.text) and cues.ATTENDEE.fullmatch(candidate.text))


def _is_only_a_heading(candidate: Candidate) -> bool:
    text = candidate.text
    is_heading = cues.TASK_HEADING.search(text) or cues.DECISION_HEADING.search(text) or is_name(text)
    return bool(is_heading) and (candidate.has_children or text.endswith(":")) and not candidate.label


def _ticks_off_people_or_topics(candidate: Candidate) -> bool:
    """Minutes also use checkboxes for who came, and for which items of the agenda were reached."""
    for heading in candidate.headings[:2]:
        if cues.TASK_HEADING.search(heading):
            return False
        if len(words(heading)) <= 4 and (cues.ROLL_CALL_HEADING.search(heading) or cues.AGENDA_HEADING.search(heading)):
            return True
    return bool(cues.PERSON_ENTRY.fullmatch(candidate.text))


def is_name(text: str) -> bool:
    return bool(cues.ONLY_NAME.fullmatch(text)) and not cues.TASK_HEADING.search(text)
