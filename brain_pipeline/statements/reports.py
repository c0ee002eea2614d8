"""The sentences that say that something is over. Which task or decision that is, if any, is found later."""

from typing import Literal

import regex

from brain_pipeline.claims import outcomes
from brain_pipeline.claims.commitment import telling_terms
from brain_pipeline.claims.outcomes import phrases
from brain_pipeline.extraction.outline import Line
from brain_pipeline.statements import cues
from brain_pipeline.statements.candidates import Candidate

Outcome = Literal["done", "dropped"]


def _status(words: str) -> regex.Pattern[str]:
    """In a row's column, in brackets or after a dash at the end, or as a label."""
    return phrases(
        rf"(?<=^|\| )(?:status|state|estado): (?:{words})"
        rf"|(?:[(\[]|[-–—:>] )(?:{words})(?:,? (?:on )?[\d/-]+)?[)\].!:]*$|\((?:{words})[:)]|^\W*(?:{words})[:\])]"
    )


_DONE = _status(r"done|completed?|closed|finished|hech[oa]")
_TICKED = phrases(
    r"(?<=^|\| )done: (?:yes|x)|^\W*(?-i:DONE)|(?<!(?-i:NOT) )(?-i:DONE)\W*$|[✅✔✓]|:(?:white|heavy)_check_mark:"
)
_DROPPED = _status(r"dropped|cancell?ed|abandoned|obsolete|withdrawn|won't do|(?:no longer|not) needed|cancelad[oa]")


def marked_outcome(text: str, line: Line | None) -> Outcome | None:
    """Whether it is written down as done, or as cancelled. `line` is given if its box counts."""
    if (line and line.is_cancelled) or _DROPPED.search(text):
        return "dropped"
    is_done = (line and line.is_checked) or _DONE.search(text) or _TICKED.search(text)
    return "done" if is_done else None


def reported_outcome(candidate: Candidate) -> Outcome | None:
    """By a mark, or in words."""
    body = candidate.body
    if marked := marked_outcome(candidate.text, candidate.line if candidate.opens_line else None):
        return marked
    if cues.asserts(outcomes.ABANDONED, body):
        return "dropped"
    for cue in (outcomes.FINISHED, outcomes.HAPPENED, outcomes.IN_PLACE):
        if (found := cue.search(body)) and cues.asserts(cue, body) and not cues.PENDING.search(body, 0, found.start()):
            return "done"
    return None


def subject_of(report: Candidate) -> str | None:
    """The sentence before a bare "Done" or "Sent it", or else the list item above. Never the item beside it."""
    line = report.line
    if report.before and len(telling_terms(report.body, "en")) <= 1 and (line.depth is None or not report.opens_line):
        return report.before.text
    return line.parent.text if line.parent and line.parent.depth is not None else None
