"""`Brain`'s methods for servers and agents: the overview, the explorer, graph writes and prompt bundles."""

from collections.abc import Iterable
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from brain_pipeline.api.graph import GraphApi
from brain_pipeline.api.memories import MemoriesApi, Some
from brain_pipeline.api.per_snapshot import PerSnapshot
from brain_pipeline.api.search import SearchApi
from brain_pipeline.api.statements import Day, StatementsApi, parse_day
from brain_pipeline.config.registry import Registry
from brain_pipeline.core.errors import NotCompiledError, NotFoundError
from brain_pipeline.domains.registry import load_domain
from brain_pipeline.journal.store import Journal
from brain_pipeline.lake.store import Lake
from brain_pipeline.memory.session import check_page
from brain_pipeline.memory.validation import as_list
from brain_pipeline.schema.bundle import DEFAULT_BUDGET, Bundle
from brain_pipeline.schema.memories import Page
from brain_pipeline.schema.server import GraphNode, GraphView, GraphWritten, Overview, Run
from brain_pipeline.schema.traversal import Quote
from brain_pipeline.snapshot import Snapshot
from brain_pipeline.statements.corrections import Corrections

if TYPE_CHECKING:
    from brain_pipeline.graph.explorer import Explorer
    from brain_pipeline.prompt_bundle.bundle import SnapshotContext
    from brain_pipeline.prompt_bundle.statements import StandingStatements

MAX_BUNDLE_RESULTS = 100


class ServerApi(GraphApi, SearchApi, MemoriesApi, StatementsApi):
    @staticmethod
    def registered_paths() -> dict[str, Path]:
        """The folder of each registered brain, without opening any."""
        return Registry().brains()

    def snapshot_id(self) -> str | None:
        """The current snapshot's id. It reads one small file, so it can be polled."""
        return Lake(self._folder().lake).head_id()

    def is_busy(self) -> bool:
        """Whether a compile, or any other writer, holds the brain's lock."""
        return Lake(self._folder().lake).is_locked()

    def warm(self) -> str | None:
        """Load what `query` and `prompt_bundle` need. Other tables load when they are asked for, and then stay.

        Returns the id of the snapshot that is searched, which lags while a compile stores the next one's index.
        """
        self._keeps_tables = True
        if self.snapshot_id() is None:
            return None
        view = self._live_corpus.view()
        view.corpus.warm()
        self._for_bundles()
        self._standing()
        return view.compiled.head.id if view.compiled.head else None

    def overview(self) -> Overview:
        """The brain in figures, with its last compile."""
        config, counts = self._folder().config, self.memory_counts()
        known = config.brain.model_dump(include={"name", "domain", "timezone"})
        known["llm_model"] = config.compiler.llm_model
        known |= {"path": str(self.path), "folders": list(map(str, self._folder().source_folders.values()))}
        if self.snapshot_id() is None:
            return Overview(**known, snapshot=None, memory=counts)
        snapshot = self._snapshot()
        head, runs = snapshot.manifest, snapshot.tables["runs"].sort("published_at").tail(1).to_dicts()
        rows: dict[str, Any] = {table: head.rows(table) for table in ("sources", "chunks", "nodes", "edges")}
        return Overview(
            **known | rows,
            snapshot=head.id,
            pages=head.rows("wiki_pages"),
            findings=head.summary.findings,
            failed=head.summary.files.failed,
            skipped=head.summary.files.skipped,
            node_types=[spec.name for spec in snapshot.domain.node_types if spec.id_format.count("{") == 1],
            last_run=Run(**runs[0]) if runs else None,
            memory=counts,
        )

    def highlights(self, question: str, texts: Iterable[str]) -> list[list[tuple[int, int]]]:
        """Where the question's words stand in each text, as starts and ends in code points."""
        from brain_pipeline.search.highlights import highlights

        language = self._folder().config.brain.language
        return [highlights(question, text, language) for text in texts]

    def find_nodes(
        self, text: str = "", *, types: Some = (), limit: int = 20, offset: int = 0, as_of: Day = None
    ) -> Page[GraphNode]:
        """The nodes with some text in a name or alias: whole names first, and then the best connected."""
        check_page(limit, offset)
        return self._explorer(as_of).search(text, as_list(types), limit, offset)

    def explore(
        self, entity: str | None = None, *, types: Some = (), have: Some = (), limit: int = 30, as_of: Day = None
    ) -> GraphView:
        """A part of the graph to draw: an entity's next neighbours that are not in `have`, or else the hubs."""
        check_page(limit)
        root = None
        if entity is not None:
            snapshot = self._snapshot()
            root = self._warm_graph.directory(snapshot).find(entity, snapshot.domain)[0].id
        return self._explorer(as_of).view(root, as_list(types), as_list(have), limit)

    def quotes(self, subject_id: str, *, limit: int = 20, offset: int = 0, as_of: Day = None) -> Page[Quote]:
        """A page of `evidence`. `as_of` leaves out what was stated later."""
        check_page(limit, offset)
        if not (quotes := self.evidence(subject_id)):
            raise NotFoundError(f"the graph has no node or edge {subject_id}. A compile may have removed it.")
        if day := parse_day(as_of):
            quotes = [each for each in quotes if (each.stated_on or day) <= day]
        return Page(items=quotes[offset:][:limit], total=len(quotes), limit=limit, offset=offset)

    def write_graph(self, records: Iterable[object], *, ref: str | None = None) -> GraphWritten:
        """Keep graph records for the next compile, all of them or none.

        A batch replaces the last one with its `ref`, and an empty batch withdraws that one.
        """
        from brain_pipeline.graph.records import write_records

        folder, snapshot = self._folder(), self._snapshot() if self.snapshot_id() else None
        return write_records(Journal(folder.journal), load_domain(folder), snapshot, list(records), ref)

    def prompt_bundle(
        self,
        prompt: str = "",
        *,
        activity: Some = (),
        budget: int = DEFAULT_BUDGET,
        rules_budget: int | None = None,
        limit: int = 8,
        exclude: Some = (),
    ) -> Bundle:
        """Always-on rules, rules for this prompt or `activity`, decisions and tasks, and up to `limit` results.

        All keep within `budget` tokens. Always-on rules may take `rules_budget` of it, by default a third. Ids in
        `exclude` are left out.
        """
        from brain_pipeline.graph.arguments import within
        from brain_pipeline.prompt_bundle import bundle, results, rules

        within("the budget", budget, 1)
        within("the limit", limit, 0, MAX_BUNDLE_RESULTS)
        rules_budget = within("the rules' budget", budget // 3 if rules_budget is None else rules_budget, 0)
        is_compiled, language = self.snapshot_id() is not None, self._folder().config.brain.language
        compiled = self._for_bundles() if is_compiled else bundle.SnapshotContext()
        had = {name for each in as_list(exclude) for name in (each, each.removeprefix("memory:"))}
        every = [*rules.memory_rules(self.rules()), *compiled.rules]
        unseen = [rule for rule in every if rule.id not in had]
        standing, chosen = rules.always_on(unseen), rules.triggered(unseen, prompt, as_list(activity), language)

        found, bearing, warnings = [], [], [*compiled.warnings]
        if not is_compiled and not self.memories(limit=1).total:
            warnings.append(str(NotCompiledError()))
        elif limit and prompt.strip():
            # What the caller has still counts towards the limit, or a long session would get ever worse matches.
            asked = self.query(prompt, k=limit, answer=False)
            found = results.new_results(asked.citations, compiled.themes, had | {rule.id for rule in every})
            if is_compiled:
                bearing = self._standing().bearing_on(prompt, [each.chunk_id for each in asked.citations])
                bearing = [each for each in bearing if had.isdisjoint((each.statement_id, each.source_id))]
            warnings += asked.warnings
        composed = bundle.compose(standing, chosen, found, budget, rules_budget, bearing)
        composed.warnings += warnings
        return composed

    def _explorer(self, as_of: Day = None) -> "Explorer":
        from brain_pipeline.graph.explorer import Explorer
        from brain_pipeline.periods.as_of import first_stated

        forgotten, kept = self._snapshot().forgotten, self._derived
        whole = kept["explorer"].of(self, Explorer, forgotten)
        if (day := parse_day(as_of)) is None:
            return whole

        def earlier(snapshot: Snapshot) -> "Explorer":
            firsts = kept["first_days"].of(self, lambda each: whole.first_days(first_stated(each.tables)), whole)
            return whole.as_of(day, firsts, snapshot.tables)

        return kept["earlier"].of(self, earlier, (whole, day))

    def _for_bundles(self) -> "SnapshotContext":
        from brain_pipeline.prompt_bundle.bundle import SnapshotContext

        return self._derived["bundles"].of(self, lambda snapshot: SnapshotContext.of(snapshot.tables))

    def _standing(self) -> "StandingStatements":
        """A task that a person has just closed is gone at once, and one may be overdue from today."""
        from brain_pipeline.prompt_bundle.statements import StandingStatements

        now = self._snapshot()
        settings = now.brain.config.brain
        today = datetime.now(ZoneInfo(settings.timezone)).date()
        waiting = Corrections(Journal(now.brain.journal), after=now.manifest.journal_seq).all
        return self._derived["standing"].of(
            self,
            lambda snapshot: StandingStatements(self._statement_reader(snapshot), settings.language),
            (now.forgotten, waiting, today),
        )

    @cached_property
    def _derived(self) -> dict[str, PerSnapshot]:
        return {name: PerSnapshot() for name in ("explorer", "first_days", "earlier", "bundles", "standing")}
