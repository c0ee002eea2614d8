"""What `brain doctor` reports."""

from typing import Literal

from brain_pipeline.schema.reports import Report


class Diagnosis(Report):
    subject: str
    status: Literal["ok", "warning", "failed"]
    """What has `failed` stops a compile or one of its outputs."""
    message: str
    """What was found and, unless it is ok, the remedy."""
    brain: str | None = None
    """The brain's folder. None for the machine and the installation."""


class DoctorReport(Report):
    version: str
    ok: bool
    """Whether nothing failed."""
    checks: list[Diagnosis]
