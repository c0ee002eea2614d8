"""A `Build` is one writer's view of one brain, for as long as it holds the lock. Making one imports little."""

import uuid
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.errors import DamageError, SourceFolderError
from brain_pipeline.core.hashing import code_version, digest
from brain_pipeline.core.plurals import counted
from brain_pipeline.core.progress import Progress
from brain_pipeline.domains.registry import load_domain
from brain_pipeline.extraction.extractors import configured_recipe
from brain_pipeline.journal.store import Journal
from brain_pipeline.lake.manifest import Manifest
from brain_pipeline.lake.receipts import Receipt
from brain_pipeline.lake.store import Lake
from brain_pipeline.schema.reports import LlmUsage
from brain_pipeline.snapshot import Snapshot
from brain_pipeline.sources.generated import journal_sources
from brain_pipeline.sources.parsers import Parsers
from brain_pipeline.sources.scan import Scan, scan
from brain_pipeline.wiki.human import human_sources
from brain_pipeline.wiki.scan import present_pages

if TYPE_CHECKING:
    import polars as pl

    from brain_pipeline.lake.staging import Staging
    from brain_pipeline.lake.tables import Frames, Tables
    from brain_pipeline.models.llm import Llm


@dataclass(frozen=True)
class Options:
    allow_empty: bool = False
    """Accept a source folder that has become empty, or a journal that has lost entries."""
    strict: bool = False
    """Publish nothing if a file cannot be read."""
    yes: bool = False
    """Accept the estimate of what models will cost."""
    replace_stale: bool = False
    """Give the configured recipe to chunks that another one serves."""
    reread: bool = False
    """Parse a day's sources again, even if they have not changed."""
    unattended: bool = False
    """A sensor or the schedule asked for it, so it gives way to a rollback."""
    budget_id: str = field(default_factory=lambda: uuid.uuid4().hex)
    """Names the command, night or backfill whose one budget the run spends from."""


@dataclass
class Tally:
    """What happened during a build, for its report."""

    counts: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)
    failed_projections: dict[str, str] = field(default_factory=dict)
    llm: LlmUsage = field(default_factory=LlmUsage)


class Build:
    def __init__(self, brain: BrainFolder, options: Options | None = None, progress: Progress | None = None) -> None:
        self.brain, self.options, self.progress = brain, options or Options(), progress or Progress()
        self.domain, self.lake, self.journal = load_domain(brain), Lake(brain.lake), Journal(brain.journal)
        self.parsers, self.recipe = Parsers(self.domain.parsers), configured_recipe(brain, self.domain)
        self.head: Manifest | None = self.lake.head()
        self.journal_seq = self.journal.last_seq()
        self.tally = Tally()
        self.run_id = ""
        """The Dagster run that is under way."""
        self.live: pl.DataFrame | None = None
        """The scan as a table, until reading a file shows that it has changed since."""
        self.drafted: dict[str, pl.DataFrame] = {}
        """The draft's tables that this process made, so that it need not read them back."""

    @cached_property
    def scan(self) -> Scan:
        self.progress.start("Scanning")
        generated = [*journal_sources(self.journal, self.journal_seq), *human_sources(self.brain, self.wiki_files)]
        found = scan(self.brain, self.parsers, generated)
        self._refuse_emptied_folders(found)
        self._refuse_lost_journal()
        return found

    @cached_property
    def wiki_files(self) -> dict[str, str]:
        return present_pages(self.brain)

    @cached_property
    def parse_stamp(self) -> str:
        parsers = [parser.function for parser in self.domain.parsers]
        settings = self.brain.config.sources.model_dump(exclude_unset=True)
        code = code_version("core", "sources", "domains")
        return digest(code, self.language, settings, parsers, parsers and self.domain.version)

    @cached_property
    def rules_id(self) -> str:
        return digest(code_version("core", "extraction", "domains"), self.domain.fingerprint, self.language)[:16]

    @property
    def language(self) -> str:
        return self.brain.config.brain.language

    @property
    def inputs(self) -> str:
        """A digest of all that the tables are made from, but for stored model results."""
        return digest(self.scan.fingerprint(), self.settings_id, self.recipe.id, self.journal_seq)

    @cached_property
    def settings_id(self) -> str:
        return digest(self.brain.config.model_dump(mode="json"), self.domain.fingerprint, code_version("."))

    @cached_property
    def llm(self) -> "Llm":
        """Every step's calls go through it, and so share the budget, the consent and the report."""
        from brain_pipeline.models.llm import Llm

        yes, budget_id = self.options.yes, self.options.budget_id
        return Llm(self.brain, yes=yes, budget_id=budget_id, usage=self.tally.llm, run_id=lambda: self.run_id)

    @cached_property
    def published(self) -> "Tables":
        from brain_pipeline.lake.tables import Tables

        return Tables(self.lake, self.head)

    @cached_property
    def staging(self) -> "Staging":
        from brain_pipeline.lake.staging import Staging

        return Staging(self.lake, self.head, self.published)

    @property
    def snapshot(self) -> Snapshot:
        head = self.head or self.lake.require_head()
        return Snapshot(self.brain, self.domain, head, self.published, self.llm, self.wiki_files)

    def follow_head(self, known: "Frames | None" = None) -> None:
        """Take up the snapshot that has just been published. `known` are its tables that are in memory."""
        from brain_pipeline.lake.tables import Tables

        self.head, self.drafted = self.lake.head(), {}
        self.published = Tables(self.lake, self.head, known)
        vars(self).pop("staging", None)

    def is_settled(self) -> bool:
        """Whether HEAD is what a build would give, which can be told without opening a table."""
        is_complete = self.head is not None and not (
            self.head.summary.pending_chunks or self.head.rows("deferred_work")
        )
        return self.has_same_inputs() and is_complete and not any(self.lake.staging.glob("*"))

    def has_same_inputs(self) -> bool:
        """Whether HEAD was built from the sources, settings and journal as they are now."""
        return self._receipt.holds(self._settled_stamp)

    def settle(self) -> None:
        self._receipt.issue(self._settled_stamp)

    def head_stamp(self, *more: str) -> str:
        return digest(self.head and (self.head.id, self.head.published_at.isoformat()), more)

    @property
    def _receipt(self) -> Receipt:
        return Receipt(self.brain, "snapshot")

    @property
    def _settled_stamp(self) -> str:
        return self.head_stamp(self.inputs)

    def _refuse_lost_journal(self) -> None:
        """The journal only grows, and nothing can make it again."""
        if self.head and self.journal_seq < self.head.journal_seq and not self.options.allow_empty:
            raise DamageError(
                f"{self.journal.path} is missing, or older than snapshot {self.head.id}, so a compile would drop "
                "memories or decisions. Nothing was changed. Restore it from a backup, or go on without them: "
                "`brain compile --allow-empty`."
            )

    def _refuse_emptied_folders(self, found: Scan) -> None:
        """An unmounted drive looks like a folder whose files were all deleted."""
        filled = {source.folder for source in found.sources.values()}
        for name, path in self.brain.source_folders.items():
            had = self.head.summary.folders.get(name, 0) if self.head else 0
            if had and name not in filled and not self.options.allow_empty:
                raise SourceFolderError(
                    f"the source folder {path} had {counted(had, 'file')} and has none now. Nothing was changed. "
                    "If they were deleted on purpose, run `brain compile --allow-empty`."
                )
        for key, source in found.sources.items():
            if key.endswith("/") and self.head:
                held = self.published["sources"]["source_id"]
                if (held.str.starts_with(key) & (held != key)).any():
                    raise SourceFolderError(f"cannot list {source.location}: {source.error} Nothing was changed.")
