"""The history of compiles."""

from brain_pipeline.schema.table import Column, Table, Type

RUNS = Table(
    "runs",
    "One row per compile that published a snapshot.",
    key=("published_at", "snapshot_id"),
    history=True,
    columns=(
        Column("run_id", Type.TEXT, "The Dagster run that published it."),
        Column("snapshot_id", Type.TEXT, "The snapshot."),
        Column("published_at", Type.TIME, "When."),
        Column("files_added", Type.INTEGER, "Sources that the snapshot before did not have."),
        Column("files_changed", Type.INTEGER, "Sources whose bytes changed."),
        Column("files_removed", Type.INTEGER, "Sources that are gone."),
        Column("files_failed", Type.INTEGER, "Sources that cannot be read, in all."),
        Column("sources", Type.INTEGER, "Sources in all."),
        Column("chunks", Type.INTEGER, "Chunks in all."),
        Column("nodes", Type.INTEGER, "Nodes in all."),
        Column("edges", Type.INTEGER, "Edges in all."),
        Column("pending_chunks", Type.INTEGER, "Chunks that still wait for a model."),
        Column("findings", Type.JSON, "The number of lint findings of each kind."),
    ),
)
