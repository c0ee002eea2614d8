"""The state of a brain."""

from pathlib import Path

from brain_pipeline.api.base import BrainBase
from brain_pipeline.config.registry import Registry
from brain_pipeline.core.errors import BrainError, describe
from brain_pipeline.lake.store import Lake
from brain_pipeline.memory.sync.jobs import last_results
from brain_pipeline.schema.reports import Status
from brain_pipeline.schema.upkeep import BrainInfo
from brain_pipeline.steps.build import Build
from brain_pipeline.steps.projecting import PROJECTIONS, shows_head


class Inspecting(BrainBase):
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
        build = Build(self._folder())
        head, settings = build.head, build.brain.config.brain
        return Status(
            name=settings.name,
            path=str(self.path),
            domain=settings.domain,
            snapshot=head.id if head else None,
            published_at=head.published_at if head else None,
            pending_chunks=head.summary.pending_chunks if head else 0,
            stale_chunks=head.summary.stale_chunks(build.recipe.id) if head else 0,
            paused=build.lake.is_paused(head),
            rows={name: head.rows(name) for name in head.tables} if head else {},
            projections={name: shows_head(build, name) for name in PROJECTIONS},
            vault=str(build.brain.vault),
            wiki=str(build.brain.wiki),
            parquet={name: list(map(str, build.lake.paths(head, name))) for name in head.tables} if head else {},
            sync=last_results(build.brain),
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
