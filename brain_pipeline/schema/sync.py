"""What sync jobs report, to `sync` and to `status`."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

from brain_pipeline.core.field_docs import DocumentedModel


class SyncResult(DocumentedModel):
    """How a sync job's last run went."""

    model_config = ConfigDict(defer_build=True)

    name: str
    kind: str
    outcome: Literal["ok", "failed", "never"] = "never"
    ran_at: datetime | None = None
    cursor: str | None = None
    """How far it has read."""
    events: int = 0
    """The events that were new."""
    files_written: int = 0
    files_removed: int = 0
    warnings: list[str] = []
    error: str | None = None

    @property
    def summary(self) -> str:
        if self.ran_at is None:
            return "not run yet"
        done = f"new events {self.events:,}, files written {self.files_written:,}, removed {self.files_removed:,}"
        return f"{self.outcome} at {self.ran_at:%Y-%m-%d %H:%M} UTC: {self.error or done}"


class SyncReport(BaseModel):
    model_config = ConfigDict(defer_build=True)

    jobs: list[SyncResult]

    @property
    def failed(self) -> list[SyncResult]:
        return [job for job in self.jobs if job.outcome == "failed"]
