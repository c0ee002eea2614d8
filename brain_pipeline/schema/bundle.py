"""The prompt bundle: what an agent should have in front of it for one prompt."""

from typing import Literal

from brain_pipeline.schema.memories import Severity
from brain_pipeline.schema.reports import Report
from brain_pipeline.schema.statements import StatementItem

DEFAULT_BUDGET = 2000


class Rule(Report):
    id: str
    """A memory's id, or a note's `source_id`."""
    text: str
    severity: Severity
    confidence: float
    triggers: list[str]
    activities: list[str]
    matched: list[str] = []
    """The triggers and activities that chose it."""


class Result(Report):
    id: str
    """A `chunk_id`, a memory's id or a `theme_id`."""
    kind: Literal["passage", "memory", "theme"]
    source: str
    """A path, or a theme's name."""
    text: str
    circumstances: str = ""
    """A passage's day and speaker, and the status of what it states, as far as it has them."""
    stands_for: list[str] = []
    """The results that a theme's overview replaces."""


class Bundle(Report):
    text: str
    """All channels, ready to put before the prompt."""
    tokens: int
    budget: int
    always_on: list[Rule]
    triggered: list[Rule]
    statements: list[StatementItem] = []
    """The standing decisions and open tasks that bear on the prompt."""
    ranked: list[Result]
    ids: list[str]
    """Of all that is here in full. Send them back in `exclude` for as long as the agent has this text."""
    omitted: list[str]
    """The rules that apply and did not fit."""
    warnings: list[str]
