"""What a compile starts from, and whether HEAD and its projections were made from it. This opens no table."""

from dataclasses import asdict
from functools import cached_property, reduce
from importlib import metadata
from typing import TYPE_CHECKING, Any

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.errors import BrainError, DamageError, SourceFolderError
from brain_pipeline.core.hashing import code_version, digest
from brain_pipeline.core.plurals import counted
from brain_pipeline.core.progress import Progress
from brain_pipeline.domains.registry import load_domain
from brain_pipeline.extraction.extractors import configured_recipe
from brain_pipeline.graph.projection import server_shows
from brain_pipeline.journal.store import Journal
from brain_pipeline.lake.manifest import Manifest
from brain_pipeline.lake.receipts import Receipt
from brain_pipeline.lake.store import Lake
from brain_pipeline.models.hub import ModelFiles
from brain_pipeline.pipeline.stages import BUILD, PROJECTIONS, Stage
from brain_pipeline.snapshot import Snapshot
from brain_pipeline.sources.generated import journal_sources
from brain_pipeline.sources.parsers import IMAGE, Parsers
from brain_pipeline.sources.scan import Scan, scan
from brain_pipeline.wiki.away import HUMAN_FOLDER, WikiState, read_wiki
from brain_pipeline.wiki.scan import listing_digest

if TYPE_CHECKING:
    from brain_pipeline.lake.delta import Comparisons, Delta
    from brain_pipeline.lake.tables import Frames, Tables


class Inputs:
    """A brain's settings, HEAD, journal and files. Each is read once, so that all stages see the same."""

    def __init__(self, brain: BrainFolder, progress: Progress | None = None, *, allow_empty: bool = False) -> None:
        self.brain, self._progress, self._allow_empty = brain, progress or Progress(), allow_empty
        self.domain, self.lake, self.journal = load_domain(brain), Lake(brain.lake), Journal(brain.journal)
        self.parsers = Parsers([*[IMAGE] * brain.config.has_ocr, *self.domain.parsers])
        self.recipe = configured_recipe(brain, self.domain)
        self.head: Manifest | None = self.lake.head()
        self.journal_seq = self.journal.last_seq()

    @cached_property
    def scan(self) -> Scan:
        self._progress.start("Scanning")
        generated = [*journal_sources(self.journal, self.journal_seq), *self.wiki.sources]
        found = scan(self.brain, self.parsers, generated, self.wiki.leaving)
        found.unreachable += self.wiki.unreachable
        self.keep_what_is_away(found)
        self._refuse_emptied_folders(found)
        self._refuse_lost_journal()
        return found

    @cached_property
    def wiki(self) -> WikiState:
        return read_wiki(self.brain, self._pages_that_are_sources, allow_empty=self._allow_empty)

    def keep_what_is_away(self, found: Scan) -> None:
        if found.unreachable and not self._allow_empty:
            found.keep(self.published["sources"])

    def require_wiki(self) -> None:
        if self.wiki.away:
            raise BrainError(self.wiki.away.message)

    @cached_property
    def comparisons(self) -> "Comparisons":
        from brain_pipeline.lake.delta import Comparisons

        return Comparisons(self.lake)

    @cached_property
    def published(self) -> "Tables":
        from brain_pipeline.lake.tables import Tables

        return Tables(self.lake, self.head, files=self.comparisons.files)

    @property
    def snapshot(self) -> Snapshot:
        head = self.head or self.lake.require_head()
        wiki = self.wiki
        return Snapshot(
            self.brain, self.domain, head, self.published, wiki_files=wiki.pages, untouchable_pages=wiki.untouchable
        )

    def follow_head(self, known: "Frames") -> None:
        """Take up the snapshot that has just been published. `known` are its tables that are in memory."""
        from brain_pipeline.lake.tables import Tables

        self.head = self.lake.require_head()
        self.comparisons.files.keep_only(self.head)
        self.published = Tables(self.lake, self.head, known, self.comparisons.files)

    def version(self, stage: Stage) -> str:
        """A digest of the code and the settings that a stage declares."""
        config, keys = self.brain.config.model_dump(mode="json", exclude_unset=True), stage.settings.split()
        values = [reduce(lambda within, name: within.get(name, {}), key.split("."), config) for key in keys]
        return digest(stage.code_version, values, "brain.domain" in keys and self.domain.fingerprint)[:16]

    @cached_property
    def build_version(self) -> str:
        """A digest of the code and the settings that the tables are made with. Any new code counts.

        So do new files in the folder of the model that compares claims, since a snapshot holds its verdicts.
        """
        judge = ModelFiles.named(self.brain.config.lint.nli_model, self.brain.root, remedy="")
        return digest(list(map(self.version, BUILD)), code_version("."), metadata.version("polars"), judge.revision)

    def fingerprint(self) -> str:
        """A digest of all that the tables are made from, but for stored model results."""
        return digest(self.scan.fingerprint(), self.build_version, self.recipe.id, self.journal_seq)

    def stamp(self, stage: Stage, shown: Manifest | None = None) -> str:
        """What the receipt of the snapshot, or of a projection, says while it shows HEAD or the snapshot `shown`."""
        made_from = self.fingerprint() if stage in BUILD else [self.version(stage), self.recipe.id, code_version(".")]
        shown = shown or self.head
        return digest(shown and (shown.id, shown.published_at.isoformat()), made_from)

    def delta(self, projection: Stage) -> "Delta | None":
        """From the snapshot that a projection shows to HEAD, or None if it has to be made whole."""
        from brain_pipeline.lake.delta import Delta

        receipt = Receipt(self.brain, projection.name)
        delta = Delta.since(self.lake, receipt.snapshot_id(), self.snapshot.manifest, self.comparisons)
        return delta if delta and receipt.stamp() == self.stamp(projection, delta.before) else None

    def is_current(self, stage: Stage) -> bool:
        """For the snapshot or a projection."""
        listing = (lambda: listing_digest(self.brain, self.wiki.pages)) if stage.name == "wiki_pages" else None
        if not Receipt(self.brain, stage.name).holds(self.stamp(stage), listing) or self.head is None:
            return False
        return stage.name != "graph_load" or server_shows(self.brain, self.head)

    def is_settled(self) -> bool:
        """Whether HEAD is what a build would give."""
        if not self.is_current(BUILD[-1]) or self.head is None:
            return False
        has_work = self.head.summary.pending_chunks or self.head.rows("deferred_work") or self.outdated_recipes()
        return not (has_work or any(self.lake.staging.glob("*")))

    def projections_are_current(self) -> bool:
        return all(map(self.is_current, PROJECTIONS))

    def stale_chunks(self) -> int:
        return self.head.summary.stale_chunks(self.recipe.id) if self.head else 0

    def recipes(self) -> dict[str, dict[str, Any]]:
        """HEAD's recipes and the configured one, by their ids."""
        used = {key: use.recipe for key, use in self.head.summary.recipes.items()} if self.head else {}
        return used | {self.recipe.id: asdict(self.recipe)}

    def outdated_recipes(self) -> list[str]:
        """Those of HEAD whose results cost nothing to redo, so that a compile does so unasked."""
        return [key for key, other in self.recipes().items() if key != self.recipe.id and self.recipe.outdates(other)]

    def _pages_that_are_sources(self) -> list[str]:
        if not (self.head and self.head.summary.folders.get(HUMAN_FOLDER)):
            return []
        return self.published["sources"].filter(folder=HUMAN_FOLDER)["path"].to_list()

    def _refuse_lost_journal(self) -> None:
        """The journal only grows, and nothing can make it again."""
        if self.head and self.journal_seq < self.head.journal_seq and not self._allow_empty:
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
            if had and name not in filled and not self._allow_empty:
                raise SourceFolderError(
                    f"the source folder {path} had {counted(had, 'file')} and has none now. Nothing was changed. "
                    "If they were deleted on purpose, run `brain compile --allow-empty`."
                )
