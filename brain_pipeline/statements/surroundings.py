"""The heading and the earlier sentence that tell a reader what a decision or a task is about."""

from itertools import islice

import regex

from brain_pipeline.claims.commitment import TICKET, telling_terms
from brain_pipeline.claims.outcomes import phrases
from brain_pipeline.core.names import fold
from brain_pipeline.core.terms import words
from brain_pipeline.extraction.lexicon import lexicon_for
from brain_pipeline.extraction.outline import Line
from brain_pipeline.statements import cues, rules, votes
from brain_pipeline.statements.candidates import Candidate

FEWEST_WORDS_TO_STAND_ALONE = 6
FEWEST_TELLING_TERMS = 3
MOST_WORDS_OF_A_SUBHEADING = 12
SENTENCES_SINCE_A_PROPOSAL = 4

_PROPOSAL = phrases(r"any(?: \w+)? (?:objections?|concerns?)|propos(?:e[sd]?|al|ing)|motion|shall we|should we|can we")
_PRONOUN = phrases(r"^(?:s?he|they|it|this|these|instead)|(?:t?his|these|that|those|it|them)(?= up| along| out|\W*$)")
_REMARK = phrases(r"^\S+ (?:->|is|was)|(?:is|are|was|to)$")
_TIME_BOX = regex.compile(
    r"[-–—(\[][\W_]*\d+ ?min(?:ute)?s?(?:[\W_]*$|[ _*)\]]*(?=[-–—] ))|^[\W_]*\d+ ?min(?:ute)?s?[_*]*(?:[)\]:]| [-–—])"
)
_HANDLE = regex.compile(r"@|\p{Ll}[\w.-]*: .*:$")


def heading_of(candidate: Candidate) -> str | None:
    """The nearest line above it that names a subject. In an item's discussion that is the item, and no remark on it."""
    if not candidate.opens_line and (title := lead_in(candidate.line)):
        return title
    above = [line for line in candidate.line.ancestors() if not is_plain(line.text)]
    if tickets := [line.text for line in above if line.depth is not None and TICKET.search(line.text)]:
        return tickets[-1]
    if timed := next((line.text for line in above if has_a_time_box(line.text)), None):
        return timed
    for line, outer in zip(above, [*above[1:], None], strict=False):
        is_nested = outer is not None and outer.depth is not None
        if not (_is_remark(line.text) if is_nested else _is_a_turn(line)):
            return line.text
    return None


def context_of(candidate: Candidate, *, has_heading: bool) -> str | None:
    """For "No objections", what was asked, even if others spoke in between. For "I'll do it", the sentence before."""
    is_a_result = votes.is_bare(candidate.body)
    near = [each for each in islice(candidate.earlier(), SENTENCES_SINCE_A_PROPOSAL) if _says_something(each)]
    if is_a_result or cues.ASSENT.search(candidate.body):
        heading = heading_of(candidate)
        asked = (each.text for each in near if _PROPOSAL.search(each.text) and heading_of(each) == heading)
        nearest, put = next(asked, None), votes.what_was_put(candidate)
        if found := (put or nearest) if is_a_result else (nearest or put):
            return found
    elif put := votes.what_was_put(candidate):
        return put
    if is_a_result or votes.answers_a_question(candidate):
        parent = candidate.line.parent
        if parent and parent.depth is not None:
            return parent.text
    elif question := _question_above(candidate):
        return question
    elif not _leans_on_what_precedes(candidate, has_heading) or _follows_another_item(candidate):
        return None
    return near[0].text if near else None


def _follows_another_item(candidate: Candidate) -> bool:
    """The sentence before is the last under the item above, and nothing in this one points to it."""
    depth, before = candidate.line.depth, candidate.before
    return bool(before and depth is not None and (before.line.depth or 0) > depth and not _points_back(candidate.body))


def _points_back(text: str) -> bool:
    return bool(cues.ASSENT.search(text) or cues.POINTS_BACK.search(text))


def _question_above(candidate: Candidate) -> str | None:
    """The first item under a question answers it, and leaves out what the question has said."""
    before, parent = candidate.before, candidate.line.parent
    return parent.text if before and parent and before.line is parent and parent.text.endswith("?") else None


def _says_something(candidate: Candidate) -> bool:
    """Unlike "+1", "Congrats!", "Ana seconds" or a tally."""
    is_procedure = votes.step_of(candidate.text) is votes.Step.SECOND or votes.is_bare(candidate.text)
    is_a_cheer = len(words(candidate.body)) <= 2 and candidate.body.endswith("!")
    return any(map(str.isalpha, candidate.body)) and not (is_procedure or is_a_cheer)


def is_said_by_all(candidate: Candidate) -> bool:
    """A result, or "No objections", that has no speaker of its own is the meeting's, whoever asked."""
    if candidate.line.speaker or (candidate.opens_line and cues.SPOKEN.match(candidate.text)):
        return False
    body = candidate.body
    is_assent = cues.ASSENT.search(body) and {"i", "me", "my"}.isdisjoint(words(body))
    return bool(is_assent or votes.step_of(body) in votes.WON or (votes.answers_a_question(candidate)))


def means_little_alone(quote: str) -> bool:
    """As "No objections", "I'll do it" and "Approved" do. Only the sentence before tells one from another."""
    leans = cues.ASSENT.search(quote) or votes.is_bare(quote) or cues.POINTS_BACK.search(quote)
    return bool(leans) or len(telling_terms(quote, "en")) < FEWEST_TELLING_TERMS


def lead_in(line: Line) -> str | None:
    """A bold first sentence is the heading of the rest of its line."""
    if len(line.sentences) < 2:
        return None
    _, start, end, _ = line.sentences[0]
    is_bold = any(
        mark.kind == "strong" and mark.char_start <= start and mark.char_end >= end - 1 for mark in line.marks
    )
    return line.chunk.text[start:end].rstrip(".") if is_bold else None


def is_plain(text: str) -> bool:
    """As "Notes", "Action items", "Attendance" and a date are."""
    if cues.ROLL_CALL.match(text):
        return True
    return bool(
        cues.PLAIN_HEADING.fullmatch(text) or cues.TASK_HEADING.search(text) or cues.DECISION_HEADING.search(text)
    )


def has_a_time_box(text: str) -> bool:
    """As "Mooring fees - 10 min" has. Only an item of the agenda is given one, however long its title."""
    return bool(_TIME_BOX.search(text))


def without_time_box(text: str) -> str:
    return _TIME_BOX.sub("", text).strip()


def _is_remark(text: str) -> bool:
    if has_a_time_box(text):
        return False
    is_sentence = text.endswith((".", ":", "?")) or len(words(text)) > MOST_WORDS_OF_A_SUBHEADING
    return bool(
        is_sentence or votes.step_of(text) or cues.SPOKEN.match(text) or _REMARK.search(text) or is_a_person(text)
    )


def _is_a_turn(line: Line) -> bool:
    """A speaker's name, or "ana: Next item:", looks like a label."""
    return line.kind != "heading" and bool(is_a_person(line.text) or (line.depth is None and _HANDLE.match(line.text)))


def is_a_person(text: str) -> bool:
    return rules.is_name(text) and (
        text[0] == "@" or fold(text.split()[0].rstrip(":")) in lexicon_for("en").given_names
    )


def _leans_on_what_precedes(candidate: Candidate, has_heading: bool) -> bool:
    body = candidate.body
    if candidate.opens_line and candidate.line.is_checked is not None:
        return False
    if not candidate.opens_line and (_PRONOUN.search(body) or not has_heading):
        return True
    return _points_back(body) or (len(words(body)) < FEWEST_WORDS_TO_STAND_ALONE and not rules.marked_kind(candidate))
