"""Scores a candidate memory from 0 to 1, with the reasons."""

from typing import NamedTuple

from brain_pipeline.memory import cues
from brain_pipeline.memory.drafts import Basis, Draft

FLOOR = 0.1
BASES: dict[Basis, tuple[float, str]] = {
    "request": (1.0, "someone asked to remember it"),
    "decision": (0.7, "it records a decision"),
    "fact": (0.6, "it states a lasting fact or preference"),
    "finished": (0.6, "it is a finished task"),
    # A rule steers agents from then on, so one remark is not enough.
    "rule": (0.5, "it is worded as a rule"),
    "doubtful": (0.5, "it may be a lasting decision or fact"),
    "head": (0.5, "that is how lasting the local classifier finds it"),
    "model": (0.5, "the model drafted it"),
    "invented": (0.0, "the model wrote what its events do not say"),
    "passing": (0.25, "it is about the next days, or means little alone"),
    "none": (0.25, "it holds no decision, rule or lasting fact"),
    "task": (FLOOR, "a to-do passes, and holds no lasting fact"),
}
PER_ECHO, MAX_ECHOES = 0.1, 2
MAX_SCORE = 0.95
"""Only a request scores more."""
MIN_TELLING_WORDS = 3


class Score(NamedTuple):
    value: float
    reason: str


def score(draft: Draft, echoes: int) -> Score:
    """`echoes` counts the other events that say much the same. They lift only a rule: small talk is repeated too."""
    value, reason = BASES[draft.basis]
    if draft.basis in ("request", "invented"):
        return Score(value, reason)
    if draft.basis == "task" or draft.events[0].source == "todo":
        return Score(*BASES["task"])
    # The head tells "I prefer tabs" from "Good idea".
    if len(cues.telling_words(draft.text)) < MIN_TELLING_WORDS - (draft.basis == "head"):
        return Score(FLOOR, "it is too short to stand on its own")
    if draft.text.endswith(("?", "؟")):
        return Score(FLOOR, "it is a question")
    if draft.importance is not None:
        value = draft.importance
    if draft.kind == "rule" and value >= BASES["rule"][0]:
        value, reason = BASES["rule"]
        if echoes:
            value, reason = value + PER_ECHO * min(echoes, MAX_ECHOES), f"{reason}, and {echoes + 1} events say it"
    return Score(round(min(value, MAX_SCORE), 2), reason)
