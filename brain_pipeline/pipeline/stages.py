"""The stages, in the order in which they run.

Dagster's assets, versions and jobs, the check for nothing to do, the dry run and the docs' diagram all come from this
list. A stage is the function `run` in the module of its name, and its parameters name what `Runner` gives it.
"""

from dataclasses import dataclass, field
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Literal, NamedTuple

from brain_pipeline.core.hashing import code_version

if TYPE_CHECKING:
    import polars as pl

    from brain_pipeline.lake.tables import Frames

Group = Literal["sync", "learning", "sources", "graph", "outputs", "analytics"]


@dataclass(frozen=True)
class Stage:
    name: str
    group: Group
    reads: str = ""
    """Names of tables, and in brackets of what is stored elsewhere. Reading any other table is an error."""
    writes: str = ""
    code: str = ""
    """The package's folders that decide its result, besides its own module and `SHARED_CODE`."""
    settings: str = ""
    """The keys or sections of config.toml that decide its result."""
    per_day: bool = False
    """Its partition is a brain's day, and not the whole brain."""
    asks_a_server: bool = False
    """It may cost money, so its module has a function `plan` for the dry run."""
    other_assets: tuple[str, ...] = ()

    @property
    def assets(self) -> tuple[str, ...]:
        return self.name, *self.other_assets

    @property
    def module(self) -> ModuleType:
        """Imported on first use, so that a compile with nothing to do loads no dataframe library."""
        return import_module(f"{__package__}.{self.name}")

    @property
    def code_version(self) -> str:
        return code_version(f"pipeline/{self.name}.py", *SHARED_CODE, *self.code.split())[:12]

    def require_read(self, table: str) -> None:
        if table not in self.reads.split():
            raise AssertionError(f"the stage {self.name} reads {table}. Add that to its `reads` in {__name__}.")


class Check(NamedTuple):
    """The outcome of one check of what a stage made. `fault` is None if it passed."""

    asset: str
    name: str
    fault: str | None
    is_warning: bool = False


@dataclass
class StageResult:
    """`counts` and `work_left` reach Dagster's history, so they hold no text of a source."""

    counts: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    tables: "Frames" = field(default_factory=dict)
    """What a stage of the graph adds to the draft."""
    touched: "dict[str, pl.Series]" = field(default_factory=dict)
    """For those of them that were patched from HEAD's: the values of `split_by` whose rows differ."""
    work_left: str | None = None
    """What a model did not get done, with the remedy. It fails the step, and the later stages still run."""


SHARED_CODE = ("core", "config", "schema")
_CORPUS = "sources chunks extractions rejects times"
_LINKING_MEMO = (
    "linking_hashes name_matches lower_case_uses name_meanings thing_keys name_types"
    " note_sentences phrase_uses phrase_counts title_keys alike_titles"
)
_GRAPH = "nodes edges evidence mentions links property_values"
_PAGES = "wiki_pages themes theme_members leads period_leads"
_PERIODS = "edge_periods period_sources"
_FINDINGS = "contradictions changes skipped_checks deferred_work lint_findings"
_DOMAIN = "brain.domain brain.language"

STAGES = {
    stage.name: stage
    for stage in (
        Stage("synced", "sync", writes="[files] events", code="memory", settings="sync"),
        Stage("events", "learning", reads="events", writes="events", code="memory", per_day=True),
        Stage(
            "memory_candidates", "learning", "events memories", "memories", "memory statements", "memory", per_day=True
        ),
        Stage("memories", "learning", "events memories tags", "memories tags", "memory", "memory brain.timezone"),
        Stage("rollups", "learning", "events rollups", "rollups", "memory", "rollups brain.timezone"),
        Stage("raw_files", "sources", reads="[files]", writes="[scan]", code="sources", per_day=True),
        Stage(
            "parsed_chunks",
            "sources",
            reads="[scan]",
            writes="sources chunks",
            code="sources domains",
            settings=f"sources brain.timezone {_DOMAIN}",
            per_day=True,
        ),
        Stage(
            "chunk_embeddings",
            "sources",
            reads="sources chunks",
            writes="[vectors]",
            code="models extraction",
            settings="search.embedder search.embedder_api_base brain.language",
            per_day=True,
            asks_a_server=True,
        ),
        Stage(
            "extractions",
            "sources",
            reads="sources chunks [recipe]",
            writes=_CORPUS,
            code="extraction statements times domains",
            settings=f"sources.date_order {_DOMAIN}",
            per_day=True,
            asks_a_server=True,
        ),
        Stage(
            "nodes",
            "graph",
            reads=f"{_CORPUS} memories rollups",
            writes=f"{_GRAPH} rejects {_LINKING_MEMO}",
            code="linking extraction domains",
            settings=_DOMAIN,
            other_assets=("edges",),
        ),
        Stage(
            "edge_periods",
            "graph",
            reads="sources chunks times nodes edges evidence mentions",
            writes=_PERIODS,
            code="periods claims models extraction times domains",
            settings="brain.domain",
        ),
        Stage(
            "statements",
            "graph",
            reads="sources chunks extractions times nodes mentions",
            writes="statements deferred_work found_statements statement_verdicts statement_hashes",
            code="statements claims models linking extraction",
            settings="brain.language compiler.extractor search.embedder lint.nli_model",
        ),
        Stage(
            "contradictions",
            "graph",
            reads=f"{_CORPUS} {_GRAPH} deferred_work",
            writes="contradictions changes skipped_checks deferred_work claim_pairs claim_hashes",
            code="lint claims times models extraction domains",
            settings=f"lint search.embedder compiler.extractor compiler.llm_model {_DOMAIN}",
            asks_a_server=True,
        ),
        Stage(
            "page_plan",
            "graph",
            reads=f"{_CORPUS} {_GRAPH} statements deferred_work",
            writes=f"{_PAGES} deferred_work theme_hashes",
            code="wiki domains",
            settings=f"wiki brain.sources brain.vault brain.vault_namespace compiler.llm_model lint {_DOMAIN}",
            asks_a_server=True,
        ),
        Stage(
            "lint_findings",
            "graph",
            reads=f"{_CORPUS} {_GRAPH} {_PAGES} contradictions statements",
            writes="lint_findings lint_hashes",
            code="lint wiki statements linking extraction sources domains",
            settings=f"wiki brain.sources brain.vault brain.vault_namespace {_DOMAIN}",
        ),
        Stage(
            "snapshot",
            "graph",
            reads=f"{_CORPUS} {_GRAPH} {_PAGES} {_FINDINGS} {_PERIODS} statements runs llm_calls",
            writes="[snapshot] runs llm_calls",
            code="lake memory",
        ),
        Stage(
            "graph_load",
            "outputs",
            reads=f"[snapshot] {_CORPUS} {_GRAPH} {_PAGES} {_FINDINGS} {_PERIODS} statements runs llm_calls",
            writes="[database]",
            code="analytics graph periods",
            settings="neo4j brain.graph_backend brain.id brain.name brain.domain",
        ),
        Stage(
            "search_index",
            "outputs",
            reads=f"[snapshot] [vectors] {_CORPUS} {_GRAPH} {_PAGES} statements {_PERIODS}",
            writes="[index]",
            code="search models extraction times",
            settings=f"search.embedder search.embedder_api_base {_DOMAIN}",
        ),
        Stage(
            "wiki_pages",
            "outputs",
            reads=f"[snapshot] {_CORPUS} {_GRAPH} {_PAGES} contradictions changes {_PERIODS} statements runs",
            writes="[wiki]",
            code="wiki lint statements extraction domains",
            settings="brain wiki compiler.extractor",
        ),
        Stage(
            "lint_report",
            "outputs",
            reads=f"[snapshot] [wiki] {_CORPUS} {_GRAPH} {_PAGES} {_FINDINGS} {_PERIODS} statements",
            writes="[lint_page]",
            code="lint wiki statements extraction domains",
            settings="brain wiki",
        ),
        Stage(
            "marts",
            "analytics",
            reads=f"[snapshot] {_CORPUS} {_GRAPH} {_PAGES} {_FINDINGS} {_PERIODS} statements runs llm_calls",
            writes="[marts]",
            code="analytics dbt_project",
        ),
    )
}


def stages_in(*groups: Group) -> list[Stage]:
    return [stage for stage in STAGES.values() if stage.group in groups]


BUILD = stages_in("sources", "graph")
"""From the sources to a snapshot."""
PROJECTIONS = stages_in("outputs")


def parents(stage: Stage) -> list[Stage]:
    """The last earlier writer of each thing that a stage reads, less those that another of them already leads to."""
    writers = _writers(stage)
    implied = {further for writer in writers for further in ancestors(writer)}
    return [writer for writer in STAGES.values() if writer in writers - implied]


def ancestors(stage: Stage) -> list[Stage]:
    found: set[Stage] = set()
    for each in reversed(STAGES.values()):
        if each == stage or each in found:
            found |= _writers(each)
    return [each for each in STAGES.values() if each in found]


def _writers(stage: Stage) -> set[Stage]:
    earlier = list(STAGES.values())[: list(STAGES).index(stage.name)]
    last_writer = {name: writer for writer in earlier for name in writer.writes.split()}
    return {last_writer[name] for name in stage.reads.split() if name in last_writer}
