"""The pipeline's own document events. They hold paths only, and feed nothing but the timeline."""

import polars as pl

from brain_pipeline.core.errors import BrainError
from brain_pipeline.memory.events import record_document_events
from brain_pipeline.sources.scan import FILE_ORIGIN
from brain_pipeline.steps.build import Build


def record_changes(build: Build, before: pl.DataFrame) -> None:
    """Compare the files of the snapshot that was just published with `before`, the `sources` of the one before."""
    old, new = (
        sources.filter(origin=FILE_ORIGIN).select("source_id", "content_hash")
        for sources in (before, build.published["sources"])
    )
    changes = {
        "added": new.join(old, on="source_id", how="anti"),
        "changed": new.join(old, on="source_id").filter(
            pl.col("content_hash").ne_missing(pl.col("content_hash_right"))
        ),
        "removed": old.join(new, on="source_id", how="anti"),
    }
    try:
        record_document_events(build.brain, {action: sorted(rows["source_id"]) for action, rows in changes.items()})
    except BrainError as error:  # The snapshot is published, so the compile has not failed.
        build.tally.warnings.append(f"the timeline lacks this compile's changes: {error}")
