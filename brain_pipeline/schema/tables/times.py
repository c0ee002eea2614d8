"""The days that the sources' words refer to."""

from brain_pipeline.schema.table import Column, Table, Type

TIMES = Table(
    "times",
    "One row per expression that refers to a day, week, month or year, resolved from its chunk's `stated_on`.",
    key=("source_id", "chunk_id", "char_start"),
    split_by="source_id",
    columns=(
        Column("source_id", Type.TEXT, "The source.", references="sources.source_id"),
        Column("chunk_id", Type.TEXT, "The chunk.", references="chunks.chunk_id"),
        Column("char_start", Type.INTEGER, "Where the words begin in the chunk's text, in code points from 0."),
        Column("char_end", Type.INTEGER, "Where they end."),
        Column("quote", Type.TEXT, "The words, such as `next Friday`."),
        Column("first_day", Type.DAY, "The first day that they refer to."),
        Column("last_day", Type.DAY, "The last one."),
    ),
)
