"""What a server says of itself, the overview of a brain, and what the graph's explorer and writers get."""

from datetime import datetime
from typing import Any, Literal

from brain_pipeline.core.errors import UsageError
from brain_pipeline.schema.events import RejectedLine
from brain_pipeline.schema.memories import MemoryCounts
from brain_pipeline.schema.reports import Report
from brain_pipeline.schema.traversal import Entity

State = Literal["busy", "ready", "warning", "error"]


class Step(Report):
    stage: str
    done: int = 0
    total: int | None = None

    def __str__(self) -> str:
        return f"{self.stage}: {self.done:,} of {self.total:,}" if self.total else self.stage


class Job(Report):
    task: str
    started_at: datetime
    finished_at: datetime | None = None
    progress: Step
    snapshot: str | None = None
    """The one that was current when it finished."""
    warnings: list[str] = []
    error: str | None = None


class ServerStatus(Report):
    state: State
    message: str
    running: Job | None
    """None if the brain is idle, or busy in another process."""
    step: Step | None = None
    """What is being done, in whichever process."""
    seconds_left: int | None = None
    """The estimate for the whole compile, once there is one."""
    last: Job | None
    """The last job that this server ran."""
    models_loading: bool
    """Whether models and indexes are being loaded. A query waits for them."""
    errors: list[str]
    warnings: list[str]
    name: str | None = None
    """None if the brain cannot be opened."""
    snapshot: str | None = None
    published_at: datetime | None = None
    pending_chunks: int = 0
    stale_chunks: int = 0
    paused: bool = False
    rows: dict[str, int] = {}
    wiki: str | None = None


class Run(Report):
    """A compile that published a snapshot."""

    snapshot_id: str
    published_at: datetime
    files_added: int
    files_changed: int
    files_removed: int
    files_failed: int


class Overview(Report):
    name: str
    domain: str
    timezone: str
    llm_model: str | None
    """The model that writes answers, if the brain has one."""
    path: str
    folders: list[str]
    """Where its files are read from."""
    snapshot: str | None
    sources: int = 0
    failed: int = 0
    """Sources that could not be read."""
    skipped: int = 0
    """Sources whose format no parser knows."""
    chunks: int = 0
    nodes: int = 0
    edges: int = 0
    pages: int = 0
    findings: dict[str, int] = {}
    """How many of each kind."""
    node_types: list[str] = []
    """The types that `retype` can give a node."""
    last_run: Run | None = None
    memory: MemoryCounts


class GraphNode(Entity):
    degree: int
    """Its edges in the whole graph."""
    aliases: list[str]
    properties: dict[str, Any]
    low_confidence: bool


class GraphEdge(Report):
    id: str
    type: str
    from_node: str
    to_node: str
    directed: bool
    confidence: float


class GraphView(Report):
    """A part of the graph that is small enough to draw."""

    snapshot: str
    root: GraphNode | None
    nodes: list[GraphNode]
    """Those that the caller does not have yet, without the root."""
    edges: list[GraphEdge]
    """Those between any two of the nodes, the root and what the caller has."""
    total: int
    """The root's neighbours of the wanted types; without a root, all nodes of those types."""
    remaining: int
    """How many of those are neither here nor with the caller."""
    node_types: dict[str, int]
    """Counted in the whole graph, as are `edge_types`."""
    edge_types: dict[str, int]


class GraphWritten(Report):
    source_id: str
    """The generated source that holds the records."""
    nodes: int
    edges: int
    changed: bool
    """False if the journal had just this already."""


class RecordsRefused(UsageError):
    """Some graph records are not valid, so none was stored."""

    def __init__(self, rejected: list[RejectedLine]) -> None:
        self.rejected = rejected
        more = f", and {len(rejected) - 1} more faults" if len(rejected) > 1 else ""
        first = f"record {rejected[0].line}: {rejected[0].reason}"
        super().__init__(f"nothing was written, because of {first}{more}. Correct that, and send all of it again.")
