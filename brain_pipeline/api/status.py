"""`Brain.status`, and the registry of the user's brains."""

from pathlib import Path

from brain_pipeline.api.base import BrainBase
from brain_pipeline.config.registry import Registry
from brain_pipeline.core.errors import BrainError, describe
from brain_pipeline.extraction.local import describe_relation_method
from brain_pipeline.lake.receipts import read_note
from brain_pipeline.lake.store import Lake
from brain_pipeline.memory.sync.jobs import last_results
from brain_pipeline.pipeline.inputs import Inputs
from brain_pipeline.pipeline.stages import PROJECTIONS
from brain_pipeline.schema.maintenance import BrainInfo
from brain_pipeline.schema.reports import Running, Status
from brain_pipeline.schema.tables import TABLES
from brain_pipeline.sources.away import last_away
from brain_pipeline.statements.method import describe_method


class StatusApi(BrainBase):
    @staticmethod
    def registered() -> list[BrainInfo]:
        """Every brain that Dagster knows. One that cannot be opened is listed with the reason."""
        registry = Registry()
        return [_describe(registry, name, path) for name, path in registry.brains().items()]

    @staticmethod
    def unregister(name: str) -> None:
        """Take a brain off that list, and so out of the nightly run. Its next compile registers it again."""
        Registry().forget(name)

    def register(self) -> None:
        """Put this brain on that list. `init` and every compile do so too."""
        self._registry.register(self.name, self.path)

    def status(self) -> Status:
        """What is published, and what is left to do. It opens no table."""
        inputs = Inputs(self._folder())
        head, settings = inputs.head, inputs.brain.config.brain
        tables = [name for name in head.tables if name in TABLES] if head else []
        running = read_note(inputs.lake.progress) if inputs.lake.is_locked() else {}
        return Status(
            name=settings.name,
            path=str(self.path),
            domain=settings.domain,
            snapshot=head.id if head else None,
            published_at=head.published_at if head else None,
            pending_chunks=head.summary.pending_chunks if head else 0,
            stale_chunks=inputs.stale_chunks(),
            paused=inputs.lake.is_paused(head),
            rows={name: head.rows(name) for name in tables} if head else {},
            projections={stage.name: inputs.is_current(stage) for stage in PROJECTIONS},
            vault=str(inputs.brain.vault),
            wiki=str(inputs.brain.wiki),
            parquet={name: list(map(str, inputs.lake.paths(head, name))) for name in tables} if head else {},
            relations_by=describe_relation_method(inputs.brain, inputs.domain),
            statements_by=describe_method(inputs.brain),
            sync=last_results(inputs.brain),
            away=last_away(inputs.brain),
            running=Running(**running) if running else None,
        )


def _describe(registry: Registry, name: str, path: Path) -> BrainInfo:
    info = BrainInfo(name=name, path=str(path))
    try:
        lake = Lake(registry.open(name).lake)
        if head := lake.head():
            info.snapshot, info.published_at, info.paused = head.id, head.published_at, lake.is_paused(head)
    except (BrainError, OSError) as error:
        info.error = describe(error)
    return info
