"""Tells decisions and tasks by their layout and by plain cues, with no model."""

from functools import cache, lru_cache

from brain_pipeline.claims import outcomes
from brain_pipeline.claims.commitment import TICKET
from brain_pipeline.core.terms import words
from brain_pipeline.extraction.lexicon import lexicon_for
from brain_pipeline.schema.documents import URL
from brain_pipeline.schema.statements import Kind
from brain_pipeline.statements import cues, votes
from brain_pipeline.statements.candidates import Candidate
from brain_pipeline.statements.groups import group_spans, is_group_word

MOST_WORDS_OF_A_TITLE = 6

_OF_A_THING = (
    r"(?:\w+ly |now )?(?:still|no longer|have|need|remain|stay|cost|require|allow|become|happen|fail|break|expire"
    r"|include|contain|support|mean|work(?! on| with| out| through))"
)
"""What is said after "will" of how a thing behaves, and seldom of what a person takes on."""
_AGREES = r"(?:(?:I|\w+ly|strong|full) ){0,2}agree[ds]?(?:ment)?(?=\W*$|[,;:.!]| [-–—]| with\b)"
_ASKS = (
    r"(?:^|[,:;–—-] |(?<=\w) )please (?!(?:note|see|feel|do not|don't|be|let|find|join|add your\w*|reach|contact)\b)\w+"
)
_HANDLE = r"^@[\w/-]+$"
_IS_ASKED = r"(?:is|are|was|were) (?:asked|requested|tasked) to \w+"
_BY_A_DAY = r"(?:by|before) (?:the )?(?:end|next|tomorrow|eo[dwm]|\w+day|\d+\w*|(?-i:\p{Lu}\w+) \d+)"
_PRESENTS = r"present|update|report|lead|speak|cover|introduce|demo"
_LAYS_DOWN = (
    r"will now (?:require|need|have to|be required)|(?:must|shall) now|(?<!(?:day|week)s? )from now on|henceforth"
)
"""Any other "will now" mostly tells how a program behaves."""
_HANDS_OUT = rf"^@[\w/-]+(?: ?(?:[+&/,]|and) ?{cues.NAME})* ?(?:[-–—] |: (?=please))(?:please )?(?P<verb>\w+) \w+"

_pattern = cache(outcomes.phrases)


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


def evident_kind(candidate: Candidate) -> Kind | None:
    """What needs no judgement: the writer marked it, or it says that a vote was carried."""
    return marked_kind(candidate) or (
        "decision" if votes.is_carried(candidate) and may_be("decision", candidate) else None
    )


@lru_cache(maxsize=4)
def cued_kind(candidate: Candidate) -> Kind | None:
    """What its words plainly say that it is."""
    body = candidate.body
    if candidate.line.kind == "row":
        return None
    if cues.asserts(cues.ASSENT, body) or (cues.asserts(cues.DECIDED, body) and len(words(body)) > 2):
        return "decision" if may_be("decision", candidate) else None
    is_promised = cues.asserts(cues.PROMISED, body) and _can_promise(candidate)
    return "task" if is_promised and may_be("task", candidate) else None


def implied_kind(candidate: Candidate) -> Kind | None:
    """Shorthand that the head overlooks: a tally, a bare "Yes", a new rule, an order to "@someone", or a request.

    A request must have a day, an addressee or a ticket.
    """
    if votes.answers_a_question(candidate) or (votes.has_won(candidate) and may_be("decision", candidate)):
        return "decision"
    body, said = " ".join(candidate.body.split()), words(candidate.body)
    if not {"now", "henceforth"}.isdisjoint(said) and cues.asserts(_pattern(_LAYS_DOWN), body):
        return None if _is_someone(words(candidate.label), candidate) or "i" in said else "decision"
    order = _pattern(_HANDS_OUT).match(candidate.text) if candidate.text.startswith("@") else None
    if order and order["verb"].lower() in lexicon_for("en").verbs and not body.endswith("?"):
        return "task"
    if "please" in said and cues.asserts(_pattern(_ASKS), body):
        before = body[: body.lower().index("please")].rstrip(" ,:-–—")
        is_addressed = any(end == len(before) for _, end in group_spans(before)) or _pattern(_HANDLE).search(before)
        return "task" if is_addressed or _pattern(_BY_A_DAY).search(body) or _cites_a_ticket(candidate) else None
    if {"asked", "requested", "tasked"}.isdisjoint(said) or not cues.asserts(_pattern(_IS_ASKED), body):
        return None
    return "task" if _is_someone(words(_pattern(_IS_ASKED).split(body)[0])[-2:], candidate) else None


def _cites_a_ticket(candidate: Candidate) -> bool:
    """ "Please review #12" asks for one thing. Any other link may be a template's, such as the calendar."""
    start, end = candidate.span
    links = (mark.target for mark in candidate.line.marks if mark.kind == URL and start <= mark.char_start < end)
    return any(TICKET.search(text) for text in (candidate.body, *links) if text)


def may_be(kind: Kind, candidate: Candidate) -> bool:
    """Whatever its words suggest, a motion or another body's approval is no decision, and a report is no task."""
    if kind == "decision":
        is_news = candidate.hosts.reports_an_approval(candidate.body)
        return not (is_news or votes.decides_nothing(candidate) or _agrees_alone(candidate))
    is_of_this_meeting = takes_the_minutes(candidate) or _names_the_presenter(candidate)
    return not (_only_looks_back(candidate) or votes.is_only_put(candidate) or is_of_this_meeting)


def is_anothers_plan(candidate: Candidate) -> bool:
    """It stands under "Next steps" inside a report, so it tells what those who report mean to do."""
    headings = [line.text for line in candidate.line.ancestors() if line.depth is not None]
    if len(headings) < 2 or words(headings[0])[:1] != ["next"] or cues.TASK_LABEL.search(candidate.text):
        return False
    return any(word.removesuffix("s") in ("update", "report") for text in headings[1:] for word in words(text))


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


def _only_looks_back(candidate: Candidate) -> bool:
    """As "Nora has sent the lease" does. It has all the words of the task that it ends, so it looks like one."""
    body = candidate.body
    if not (subject := cues.DOER.match(body)) or subject[0].strip().lower() in lexicon_for("en").verbs:
        return False  # "Fix failed jobs" has no subject.
    return bool(outcomes.HAPPENED.match(body, subject.end())) and not cues.LOOKS_AHEAD.search(body)


def is_one_voice(candidate: Candidate) -> bool:
    """Minutes give it as one person's words, and it does not say that the others agreed."""
    return _is_someone(words(candidate.label), candidate) and cued_kind(candidate) != "decision"


def _agrees_alone(candidate: Candidate) -> bool:
    """As "Ana: agreed, it is too dear" does."""
    if not (candidate.label and "agree" in candidate.body.lower() and _is_someone(words(candidate.label), candidate)):
        return False
    return bool(_pattern(_AGREES).match(candidate.body))


def takes_the_minutes(candidate: Candidate) -> bool:
    """It stands under the call for someone to do so, who is done when the meeting ends."""
    said = " ".join(words("".join(candidate.headings[:1])))
    is_named = any(each in f" {said} " for each in (" scribe ", " note taker ", " notetaker "))
    return is_named and "next" not in said


def _names_the_presenter(candidate: Candidate) -> bool:
    """As "Moorings (Nora will present)" does, above the notes of what she said."""
    title, _, aside = candidate.body.rpartition(" (")
    is_a_title = candidate.has_children and candidate.opens_line and title and aside.endswith(")")
    return bool(is_a_title and cues.PROMISED.match(aside) and not _has_cue(title) and _pattern(_PRESENTS).search(aside))


def _can_promise(candidate: Candidate) -> bool:
    """ "Ana will publish it" is a task, and "Rosetta will still work" is none: its subject is no person or group."""
    found = cues.PROMISED.search(candidate.body)
    if not (found and (who := found["who"])) or who[0] == "@" or " will" not in found[0]:
        return True
    named, lexicon = words(who), lexicon_for("en")
    if _is_someone(named, candidate):
        return True
    if _pattern(_OF_A_THING).match(candidate.body, found.end() + 1):
        return False
    return not (lexicon.is_noun(named[-1]) or lexicon.is_verb(named[-1]) or named[-1] in lexicon.organizations)


def _is_someone(named: list[str], candidate: Candidate) -> bool:
    given_names = lexicon_for("en").given_names
    return any(word in candidate.people or word in given_names or is_group_word(word) for word in named)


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
