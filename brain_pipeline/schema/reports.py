"""What compiling and `status` return, to Python callers and as JSON."""

from datetime import datetime

from pydantic import ConfigDict

from brain_pipeline.core.field_docs import DocumentedModel
from brain_pipeline.schema.sync import SyncResult


class Report(DocumentedModel):
    model_config = ConfigDict(defer_build=True)


class FileCounts(Report):
    """Each file is added, changed or unchanged. The other counts describe the same files again."""

    added: int = 0
    changed: int = 0
    removed: int = 0
    unchanged: int = 0
    moved: int = 0
    """Added files that have the bytes of a removed one."""
    failed: int = 0
    skipped: int = 0


class LlmUsage(Report):
    calls: int = 0
    cache_hits: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    reasoning_tokens: int = 0
    """The part of `completion_tokens` that the model spent on thought."""
    cost_usd: float | None = 0.0
    """None where the model's price is unknown."""


class Away(Report):
    """A file or folder that is out of reach. The brain keeps what it last read there."""

    path: str
    cause: str

    @property
    def message(self) -> str:
        return (
            f"{self.path} is away: {self.cause}. Its last content is kept until it is back. If it is gone for good, "
            "run `brain compile --allow-empty`."
        )


class CompileReport(Report):
    snapshot: str | None
    changed: bool
    dry_run: bool = False
    files: FileCounts
    nodes: int | None
    edges: int | None
    pages_written: int = 0
    pages_removed: int = 0
    pending_chunks: int = 0
    stale_chunks: int = 0
    findings: dict[str, int] = {}
    """The number of lint findings of each kind in the snapshot."""
    warnings: list[str] = []
    failed_projections: dict[str, str] = {}
    """Each projection that could not be brought up to date, with the cause."""
    away: list[Away] = []
    llm: LlmUsage = LlmUsage()

    @property
    def work_left(self) -> bool:
        return not self.dry_run and bool(self.pending_chunks or self.failed_projections or self.away)


class Running(Report):
    """A run that is writing to the brain, whichever process started it."""

    started_at: datetime
    step: str
    done: int
    total: int | None
    """The step's units of work, if it counts them."""
    seconds_left: int | None
    """The estimate for the whole compile. Null until the files are read, and for a small change."""


class Status(Report):
    name: str
    path: str
    domain: str
    snapshot: str | None
    published_at: datetime | None
    pending_chunks: int
    stale_chunks: int
    paused: bool
    rows: dict[str, int]
    """The number of rows in each table."""
    projections: dict[str, bool]
    """Whether each projection shows the snapshot."""
    vault: str
    wiki: str
    parquet: dict[str, list[str]]
    relations_by: str = ""
    """What finds relations: the local head, an LLM, or the rules and why."""
    statements_by: str = ""
    """What finds decisions and tasks: the local head, or the rules and why."""
    sync: list[SyncResult] = []
    """The last result of each sync job."""
    away: list[Away] = []
    """What the last compile could not reach."""
    running: Running | None = None
    """The run that is under way, if there is one."""
