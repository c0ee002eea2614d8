"""The graph, and the evidence for each part of it."""

from brain_pipeline.schema.table import Column, Table, Type
from brain_pipeline.schema.tables.extraction import PROVENANCE

_ASSERTED = (
    Column("properties", Type.JSON, "The properties that its sources state."),
    Column("confidence", Type.NUMBER, "The highest confidence of its evidence."),
    Column("low_confidence", Type.BOOLEAN, "Whether that is under its type's threshold."),
    Column("source_count", Type.INTEGER, "How many sources give evidence for it."),
)

NODES = Table(
    "nodes",
    "One row per document, and per thing that the documents name.",
    key=("canonical_id",),
    split_by="canonical_id",
    row_weight=2,
    columns=(
        Column("canonical_id", Type.TEXT, "The id, after its type's pattern, such as `person:ada-brennick`."),
        Column("node_type", Type.TEXT, "A node type of the domain."),
        Column("name", Type.TEXT, "The name that its own document, or else most sources, give it."),
        Column("aliases", Type.TEXTS, "Its other names and spellings."),
        *_ASSERTED,
        Column("occasion_count", Type.INTEGER, "As `source_count`, but each day of a source counts.", nullable=True),
        Column("is_generic", Type.BOOLEAN, "Whether it is only an ordinary word, or a template's.", nullable=True),
    ),
)

EDGES = Table(
    "edges",
    "One row per type of relation between two nodes.",
    key=("edge_id",),
    split_by="from_node",
    row_weight=2,
    columns=(
        Column("edge_id", Type.TEXT, "The start's id, the type and the end's id, joined by ` > `."),
        Column("edge_type", Type.TEXT, "An edge type of the domain."),
        Column("from_node", Type.TEXT, "The start; if undirected, the lesser id.", references="nodes.canonical_id"),
        Column("to_node", Type.TEXT, "The end.", references="nodes.canonical_id"),
        *_ASSERTED,
    ),
)

EVIDENCE = Table(
    "evidence",
    "One row per place in a source that supports a node or an edge.",
    key=("source_id", "subject_id", "chunk_id", "char_start", "char_end"),
    split_by="source_id",
    columns=(
        Column("subject_id", Type.TEXT, "A `canonical_id` or an `edge_id`."),
        Column("source_id", Type.TEXT, "The source.", references="sources.source_id"),
        Column("chunk_id", Type.TEXT, "The chunk; null for a file's name or metadata.", True, "chunks.chunk_id"),
        Column("char_start", Type.INTEGER, "Where the quote begins, in code points from 0.", nullable=True),
        Column("char_end", Type.INTEGER, "Where the quote ends.", nullable=True),
        Column("quote", Type.TEXT, "The chunk's text from `char_start` to `char_end`.", nullable=True),
        Column("label", Type.TEXT, "How this place says that an edge's ends are related.", nullable=True),
        *PROVENANCE,
    ),
)

MENTIONS = Table(
    "mentions",
    "One row per stretch of text that names a node, was said by it, or is about it.",
    key=("source_id", "chunk_id", "char_start", "char_end", "role", "canonical_id"),
    split_by="source_id",
    columns=(
        Column("canonical_id", Type.TEXT, "The node.", references="nodes.canonical_id"),
        Column("role", Type.TEXT, "What the node is to the text: its `name`, `speaker`, `topic` or `owner`."),
        Column("source_id", Type.TEXT, "The source.", references="sources.source_id"),
        Column("chunk_id", Type.TEXT, "The chunk.", references="chunks.chunk_id"),
        Column("char_start", Type.INTEGER, "Where the text begins, in code points from 0."),
        Column("char_end", Type.INTEGER, "Where it ends."),
    ),
)

LINKS = Table(
    "links",
    "One row per source and link target, whether or not it leads anywhere.",
    key=("source_id", "target"),
    split_by="source_id",
    columns=(
        Column("source_id", Type.TEXT, "The source that holds the link.", references="sources.source_id"),
        Column("target", Type.TEXT, "The target as written, without a heading or block."),
        Column("to_source_id", Type.TEXT, "The source that it leads to, if any.", True, "sources.source_id"),
    ),
)

PROPERTY_VALUES = Table(
    "property_values",
    "One row per source and value that it gives to a declared property of a node or an edge.",
    key=("subject_id", "name", "source_id", "value"),
    split_by="subject_id",
    columns=(
        Column("subject_id", Type.TEXT, "A `canonical_id` or an `edge_id`."),
        Column("name", Type.TEXT, "The property."),
        Column("value", Type.JSON, "The value."),
        Column("source_id", Type.TEXT, "The source.", references="sources.source_id"),
        Column("chunk_id", Type.TEXT, "The chunk; null for a file's metadata.", True, "chunks.chunk_id"),
        Column("quote", Type.TEXT, "The words that state it.", nullable=True),
    ),
)
