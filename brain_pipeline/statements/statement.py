"""A decision, a task or a report, as it is worked on in memory."""

from dataclasses import dataclass
from datetime import date

from brain_pipeline.schema.statements import STATUSES

BY_A_PERSON = "journal"


@dataclass(slots=True, eq=False)
class Statement:
    """Its fields are the columns of `statements`.

    A report that something was done or given up has the `kind` `done` or `dropped`. It can close a task or a decision,
    and is no row itself.
    """

    kind: str
    source_id: str
    chunk_id: str
    char_start: int
    char_end: int
    quote: str
    heading: str | None = None
    context: str | None = None
    stated_on: date | None = None
    confidence: float = 1.0
    model_id: str = ""
    statement_id: str = ""
    topic_id: str | None = None
    speaker_id: str | None = None
    owner_id: str | None = None
    owner_name: str | None = None
    due_on: date | None = None
    thread_id: str = ""
    status: str = ""
    closed_by: str | None = None
    closed_on: date | None = None
    closed_source_id: str | None = None
    closed_quote: str | None = None

    @property
    def is_report(self) -> bool:
        return self.kind not in STATUSES

    def reopen(self) -> None:
        self.status = STATUSES["task" if self.kind == "task" else "decision"][0]
        self.closed_by = self.closed_on = self.closed_source_id = self.closed_quote = None

    def close(self, status: str, by: "Statement") -> None:
        self.status, self.closed_by = status, by.chunk_id if by.is_report else by.statement_id
        self.closed_on, self.closed_source_id, self.closed_quote = by.stated_on, by.source_id, by.quote
