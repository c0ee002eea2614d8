"""A claim, and what comparing two of them gives."""

from datetime import date
from enum import StrEnum
from typing import NamedTuple


class Claim(NamedTuple):
    text: str
    """One sentence."""
    stated_on: date | None = None
    content_hash: str = ""
    """That of its chunk. What models say of a claim is stored for as long as its chunk, and not at all without one."""
    is_description: bool = False
    """Whether it stands in a text about the subject, so that "she" or "the film" means the subject."""


class Verdict(StrEnum):
    SAME = "same"
    """One repeats the other, in these or other words."""
    BOTH_TRUE = "both_true"
    """They speak of different things, or of two among many."""
    CHANGE = "change"
    """The later one ends the earlier: a new holder or value, a reversed decision, a task that is now done."""
    CONFLICT = "conflict"
    """They cannot both be true, and no passing of time explains it."""


class Comparison(NamedTuple):
    verdict: Verdict
    confidence: float
    """From 0 to 1."""
