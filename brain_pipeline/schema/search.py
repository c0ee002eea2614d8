"""What a search takes and returns, to Python callers and as JSON."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import Literal

from brain_pipeline.schema.reports import Report

Strategy = Literal["wiki", "graph", "hybrid", "vector", "keyword"]
Detail = Literal["summary", "standard", "full"]


class Mode(StrEnum):
    AUTO = "auto"
    WIKI = "wiki"
    GRAPH = "graph"
    VECTOR = "vector"
    KEYWORD = "keyword"


class Stage(StrEnum):
    FILTER = "filter"
    KEYWORD = "keyword"
    VECTOR = "vector"
    GRAPH = "graph"
    RANK = "rank"
    LINES = "lines"


@dataclass(frozen=True)
class Filters:
    paths: tuple[str, ...] = ()
    node_types: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    since: date | None = None
    until: date | None = None
    as_of: date | None = None
    excluded: tuple[str, ...] = ()


class PathStep(Report):
    from_path: str
    to_path: str
    via: str | None
    """The name that links the two. None where one has the words of the other's title or opening."""
    via_id: str | None


class HitExplanation(Report):
    stages: dict[str, float]
    """What each stage gave the passage: BM25, the cosine, and the probabilities of a hop and of a direct match."""
    terms: list[str]
    """The question's terms that it holds."""
    is_evidence: bool
    """Whether it was put first as evidence for what the question names."""
    path: list[PathStep]


class Citation(Report):
    path: str
    source_id: str
    node_id: str | None
    """The node that stands for the source; None until it is compiled."""
    title: str
    origin: str
    """`file`, or what generated the source, such as `memory`."""
    chunk_id: str
    locator: str
    stated_on: date | None = None
    """The day of its messages or its dated heading, else its source's."""
    heading: str | None = None
    """The heading or list item that its best line stands under."""
    speaker: str | None = None
    """Who said that line."""
    status: str | None = None
    """That of the decision or task that it is cited for: `standing` or `superseded`; `open`, `done` or `dropped`."""
    closed_on: date | None = None
    """The day on which that was superseded, done or dropped."""
    text: str
    """The passage, or under a budget the lines of it that answer. `…` marks a cut."""
    score: float
    """Orders the citations of one result, and means nothing between two."""
    relations: list[str] = []
    """The relations that the passage states, at full detail."""
    explanation: HitExplanation | None = None

    def circumstances(self) -> str:
        """Its day, speaker and status in a few words, as far as it has them."""
        status = f"{self.status} on {self.closed_on}" if self.closed_on else self.status
        return ", ".join(map(str, filter(None, [self.stated_on, self.speaker, status])))


class Entity(Report):
    id: str
    name: str
    type: str
    page: str | None
    """Its wiki page, from the vault's root."""


class Related(Entity):
    passages: int
    """How many passages mention it together with what the question names."""


class Explanation(Report):
    reason: str
    """Why the router chose the strategy."""
    terms: list[str]
    stages_ms: dict[str, float]
    """The stages that ran, with their times."""


class QueryResult(Report):
    question: str
    strategy: Strategy
    answer: str | None = None
    """Written by the LLM, if there is one. `[n]` is the nth citation."""
    confidence: float = 0.0
    """From 0 to 1: how much of the question the first citations match. It is no probability."""
    citations: list[Citation] = []
    entities: list[Entity] = []
    """What the question names."""
    related: list[Related] = []
    """What the sources mention together with that, most often first."""
    detail: Detail = "full"
    tokens: int = 0
    """What the result takes of a budget."""
    message: str | None = None
    """Why there are no citations, or that they fit badly."""
    warnings: list[str] = []
    snapshot: str | None = None
    explanation: Explanation | None = None
