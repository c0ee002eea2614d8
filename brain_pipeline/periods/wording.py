"""Reads from an English quote whether it begins, states or ends a relation, and on which days.

It needs only the quote and the places of the two names, so it serves the rules, the relation head and an LLM alike.
"""

import re
from collections.abc import Sequence
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from brain_pipeline.schema.documents import Range


class Phase(StrEnum):
    BEGINS = "begins"
    SUCCEEDS = "succeeds"
    """It begins, in the place of whoever had the role."""
    HOLDS = "holds"
    HELD = "held"
    """A past tense, which is too weak to end what is known to hold."""
    FORMER = "former"
    """It ended, at some time before the words were written."""
    ENDS = "ends"


class Time(NamedTuple):
    start: int
    end: int
    first_day: date
    last_day: date


class Wording(NamedTuple):
    phase: Phase
    since: date | None = None
    until: date | None = None
    """Both are days that the words themselves give."""


_STEP = r"(?:step(?:s|ped|ping)?|stands?|standing|stood)"
_TAKE = r"(?:takes?|taking|took|taken)"
_CUES = {
    Phase.FORMER: r"former(?:ly)?|ex(?=-)|no longer(?: \w+)?|used to \w+|previously(?: \w+)?",
    Phase.ENDS: rf"""left|leav(?:es|ing)|quits?|quitting|resign(?:s|ed|ing)|retir(?:es|ed|ing)|depart(?:s|ed|ing)
        |{_STEP} (?:down|back|aside)|fired|sacked|dismissed|laid off|let go|removed|ousted|stopped \w+|divorced
        |(?:replaced|succeeded) by|hand(?:s|ed) (?:over|in)|parted ways|(?:moved?s?|switched) from|withdrew""",
    Phase.SUCCEEDS: rf"{_TAKE} over|succeed(?:s|ed|ing)|replac(?:es|ed|ing)",
    Phase.BEGINS: rf"""(?:re)?join(?:s|ed|ing)?|start(?:s|ed|ing)(?: work\w*)?|began(?: work\w*)?|bec[ao]mes?
        |hire[sd]|recruited|(?:re-?)?elect(?:s|ed)|appoint(?:s|ed)|named|chosen|promoted|voted in|added|signed
        |new(?= [a-z])|welcomed?|{_TAKE} (?:a|up|on)|married|wed|mov(?:es|ed|ing) to|acquired|bought""",
    Phase.HELD: r"was|were|worked|served|chaired|headed|led|ran|lived|owned|studied|graduated|spent|played",
    Phase.HOLDS: r"""is|are|am|works?|working|has worked|has been|serves|remains|stays|continues
        |chairs|heads|leads|runs|lives""",
}
_CUE = re.compile(
    "|".join(rf"\b(?P<{phase}>{''.join(map(str.strip, cues.splitlines()))})\b" for phase, cues in _CUES.items()),
    re.IGNORECASE,
)
_PREDECESSOR = re.compile(rf"(?:{_TAKE} over from|succeed(?:s|ed|ing)|replac(?:es|ed|ing)) $", re.IGNORECASE)
_SUCCESSOR = re.compile(r"(?:(?:replaced|succeeded) by|hand(?:s|ed) over to) $", re.IGNORECASE)
_DESTINATION = re.compile(r" [A-Z].* (?:for|to)(?: the)? $")
_PASSIVE = re.compile(r"\b(?:is|are) $")
_SINCE = re.compile(r"\b(?:since|from|between|as of) $", re.IGNORECASE)
_UNTIL = re.compile(r"(?:\b(?:until|till|to|through|and) |[-–] ?)$", re.IGNORECASE)
_BIRTH = re.compile(r"\bborn\b[^()]{0,10}$|\($")


def read_wording(text: str, start: Range, end: Range, times: Sequence[Time]) -> Wording:
    """`start` and `end` are the names at the edge's ends. One that the quote leaves to a pronoun has an empty range."""
    first, second = sorted((start, end))
    cues = [cue for cue in _CUE.finditer(text) if not any(a <= cue.start() < b for a, b in (start, end))]
    before = [cue for cue in cues if cue.end() <= second[0]]
    after = [cue for cue in cues if cue.start() >= second[1]]
    between = [cue for cue in before if cue.start() >= first[1]]
    # "Ada, chair of the Trust, resigned" tells of it after both names, and "Former Trust chair Ada" before them.
    adjoining = [cue for cue in after[:2] if re.fullmatch(r",? (?:has |is |was )?", text[second[1] : cue.start()])]
    endings = [cue for cue in adjoining if cue.lastgroup == Phase.ENDS and not _has_object(text, cue)]
    leading = [cue for cue in before if first[0] - cue.end() <= 20 and cue.lastgroup in (Phase.FORMER, Phase.BEGINS)]
    cue = next(iter(between[-1:] or endings or leading[-1:]), None)
    phase = _phase(text, start, second, cue)

    clause_start = (
        cue.start() if cue in between[1:] and re.search(r"\b(?:and|but|then)\b", text[first[1] : second[0]]) else 0
    )
    following = [later for later in after if later is not cue and later not in adjoining]
    clause_end = following[0].start() if following else len(text)
    own = [time for time in times if clause_start <= time.start < clause_end and not _BIRTH.search(text, 0, time.start)]
    wording = dated(text, phase, own)
    # "joined in 2015 and left in 2019"
    if following and following[0].lastgroup == Phase.ENDS and not _has_object(text, following[0]):
        ending = next((time for time in times if 0 < time.start - following[0].end() <= len(" in the ")), None)
        return wording._replace(until=ending.last_day) if ending and phase != Phase.ENDS else wording
    return wording


def _phase(text: str, start: Range, second: Range, cue: re.Match[str] | None) -> Phase:
    if _PREDECESSOR.search(text, 0, start[0]):
        return Phase.ENDS
    if _SUCCESSOR.search(text, 0, start[0]):
        return Phase.SUCCEEDS
    phase = Phase(cue.lastgroup or Phase.HOLDS) if cue else Phase.HOLDS
    if cue and phase == Phase.ENDS and _DESTINATION.match(text, cue.end(), second[0]) and start < second:
        return Phase.BEGINS  # "left Quillon Works for Sable Optics"
    return Phase.HOLDS if cue and phase == Phase.HELD and _PASSIVE.search(text, 0, cue.start()) else phase


def _has_object(text: str, cue: re.Match[str]) -> bool:
    """Words such as "left for Lisbon" and "left a message" end nothing that was named before."""
    return not re.match(r"\W*$|[,.;]| (?:in|on|last|this|after|today|yesterday)\b", text[cue.end() :])


def dated(text: str, phase: Phase, times: Sequence[Time]) -> Wording:
    since = next((time for time in times if _SINCE.search(text, 0, time.start)), None)
    later = [time for time in times if not since or time.start > since.start]
    until = next((time for time in later if _UNTIL.search(text, 0, time.start)), None)
    bare = next((time for time in times if time is not until), None)
    if phase in (Phase.BEGINS, Phase.SUCCEEDS):
        since = since or bare
    elif phase == Phase.ENDS:
        since, until = (since, until) if until else (None, bare)
    return Wording(phase, since and since.first_day, until and until.last_day)
