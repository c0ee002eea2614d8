"""A candidate memory before it is scored and stored, and the one that a request makes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from brain_pipeline.core.sentences import split_sentences
from brain_pipeline.memory import cues
from brain_pipeline.memory.events import select_events
from brain_pipeline.memory.session import Session
from brain_pipeline.schema.events import StoredEvent
from brain_pipeline.schema.memories import Kind
from brain_pipeline.statements.cues import DECIDED, asserts

MAX_DRAFT_CHARS = 600
RELAYED = "relayed"
"""The action that `brain hook` gives a prompt, or a part of one, that no person typed."""

Basis = Literal[
    "request",
    "decision",
    "rule",
    "fact",
    "finished",
    "doubtful",
    "head",
    "passing",
    "task",
    "model",
    "invented",
    "none",
]


@dataclass(frozen=True)
class Draft:
    text: str
    kind: Kind
    basis: Basis
    events: tuple[StoredEvent, ...]
    """Those that say it, the first being the one that it is taken from."""
    tags: tuple[str, ...] = ()
    source_ref: str | None = None
    importance: float | None = None
    """The head's or an LLM's own estimate."""


def is_request(event: StoredEvent) -> bool:
    return event.remember or _cue_in(event.text) is not None


def requested(session: Session, event: StoredEvent) -> Draft:
    """What follows "Remember this"; if nothing does, what stands before it, or else the thread's previous message."""
    text, events = event.text, [event]
    if place := _cue_in(text):
        text = text[place[1] :].strip() or text[: place[0]].rstrip(" ,;:(–—-\n")
    if not text:
        earlier = """where source = :source and ref = :ref and text != ''
                     and (at, seq) < (select at, seq from events where id = :id) order by at desc, seq desc limit 1"""
        for previous in select_events(session, earlier, event.model_dump(include={"source", "ref", "id"})):
            # A person may never have seen what a program sent earlier, and the first event decides about review.
            is_unseen = previous.action == RELAYED and previous.at != event.at
            text, events = previous.text, [previous, event] if is_unseen else [event, previous]
    if not text:
        return Draft(event.text, "fact", "none", (event,))
    is_word = re.match(r"[^\W\d_]+(?:[ ,]|$)", text) and text.split()[0].islower()
    return Draft(text[0].upper() + text[1:] if is_word else text, _kind_of(text), "request", tuple(events))


def _kind_of(text: str) -> Kind:
    if asserts(DECIDED, text) or asserts(cues.DECIDED_IN_ARABIC, text):
        return "decision"
    return "rule" if cues.RULE.search(text) else "fact"


def _cue_in(text: str) -> tuple[int, int] | None:
    """ "Remember that trip?" asks a question, and for nothing."""
    for found in cues.REMEMBER.finditer(text):
        sentence = next(_sentences(text[found.end() :]), "")
        if ":" in found[0] or not sentence.endswith(("?", "؟")):
            return found.span()
    return None


def _sentences(text: str) -> Iterator[str]:
    return (re.sub(r"^[-*•] ", "", text[start:end]) for start, end in split_sentences(text))
