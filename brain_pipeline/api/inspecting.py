"""The state of a brain."""

from brain_pipeline.api.base import BrainBase
from brain_pipeline.schema.reports import Status
from brain_pipeline.steps.build import Build
from brain_pipeline.steps.projecting import PROJECTIONS, shows_head


class Inspecting(BrainBase):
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
        )
