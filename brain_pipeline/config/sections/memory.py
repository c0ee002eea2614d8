"""`[memory]`, `[rollups]` and `[sync]`: what the brain learns from, and what it writes about that."""

import re
from datetime import timedelta
from typing import Any, Literal

from pydantic import ConfigDict, Field, field_validator

from brain_pipeline.config.sections import Section

_INTERVAL = re.compile(r"([1-9]\d{0,4})([smhdw])")
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


class MemorySection(Section):
    drafting: Literal["auto", "rules"] = "auto"
    """`auto` has `compiler.llm_model` draft candidates if it is set; `rules` never sends events to a model."""
    promote_score: float = Field(default=0.6, ge=0, le=1)
    """A candidate with this score or more becomes a memory."""
    reject_score: float = Field(default=0.4, ge=0, le=1)
    """A candidate under this score is rejected. One between the two waits for a person."""


class RollupsSection(Section):
    roster: list[str] = []
    """Names that every leaderboard lists, active or not."""
    languages: list[Literal["en", "es", "ar"]] = []
    """Each rollup is written in each of these. If empty, in `brain.language` where that is one of them, else `en`."""
    history_months: int = Field(default=12, ge=1, le=1200)
    """How far back rollups are written. Older ones stay as they are."""


class SyncJob(Section):
    """Its further keys are the options of its kind, which checks them."""

    model_config = ConfigDict(extra="allow")

    name: str = Field(pattern=r"^[a-z0-9][a-z0-9_-]{0,62}$")
    kind: str
    every: str = "1h"

    @property
    def interval(self) -> timedelta:
        return timedelta(**{_UNITS[self.every[-1]]: int(self.every[:-1])})

    @property
    def folder_name(self) -> str:
        """What begins the `source_id`s of its files. No folder of `brain.sources` can have this name."""
        return f"@sync-{self.name}"

    @property
    def options(self) -> dict[str, Any]:
        return dict(self.model_extra or {})

    @field_validator("every")
    @classmethod
    def _an_interval(cls, every: str) -> str:
        if not _INTERVAL.fullmatch(every):
            raise ValueError("use a number and s, m, h, d or w, such as 15m")
        return every


class SyncSection(Section):
    jobs: list[SyncJob] = []
    """Tables with a `name` in lower case, a `kind` such as `git` or `sql`, an interval `every`, and its options."""

    @field_validator("jobs")
    @classmethod
    def _distinct_names(cls, jobs: list[SyncJob]) -> list[SyncJob]:
        names = [job.name for job in jobs]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two jobs are called {repeated[0]}; rename one")
        return jobs
