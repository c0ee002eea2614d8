"""When each relation between two entities held."""

from brain_pipeline.schema.table import Column, Table, Type

EDGE_PERIODS = Table(
    "edge_periods",
    "One row per period and label of each edge between two entities.",
    key=("edge_id", "ordinal"),
    split_by="edge_id",
    columns=(
        Column("edge_id", Type.TEXT, "The edge.", references="edges.edge_id"),
        Column("ordinal", Type.INTEGER, "The position among the edge's periods, from 0."),
        Column("label", Type.TEXT, "A role such as `chair`, or how else the two are related.", nullable=True),
        Column("valid_from", Type.DAY, "Its first day; null where no source says when it began.", nullable=True),
        Column("valid_until", Type.DAY, "Its last day; null where that is unknown, or it still holds.", nullable=True),
        Column("has_ended", Type.BOOLEAN, "Whether a source ends it, with or without a day."),
        Column("first_stated_on", Type.DAY, "The earliest day on which a source states it.", nullable=True),
        Column("last_stated_on", Type.DAY, "The latest such day.", nullable=True),
        Column("quote", Type.TEXT, "The words that tell of it first; null for a file's metadata.", nullable=True),
        Column("end_stated_on", Type.DAY, "The day on which its end was stated.", nullable=True),
        Column("end_quote", Type.TEXT, "The words that end it, which may be those of a successor.", nullable=True),
    ),
)

PERIOD_SOURCES = Table(
    "period_sources",
    "One row per period of an edge, with the sources of its quotes.",
    key=EDGE_PERIODS.key,
    split_by="edge_id",
    columns=(
        *EDGE_PERIODS.only(*EDGE_PERIODS.key).columns,
        Column("source_id", Type.TEXT, "The source that tells of it first.", references="sources.source_id"),
        Column("end_source_id", Type.TEXT, "The source that ends it.", True, "sources.source_id"),
    ),
)
