"""What each chunk asserts, before any linking, and what was refused."""

from brain_pipeline.schema.table import Column, Table, Type

PROVENANCE = (
    Column("confidence", Type.NUMBER, "From 0 to 1."),
    Column("model_id", Type.TEXT, "The model that found it, or `rules`."),
    Column("prompt_version", Type.TEXT, "The prompt's label, where a prompt was used.", nullable=True),
    Column("run_id", Type.TEXT, "The run that extracted it.", of_run=True),
    Column("extracted_at", Type.TIME, "When it was extracted.", of_run=True),
)

EXTRACTIONS = Table(
    "extractions",
    "One row per fact that a source asserts by itself. The graph is derived from these.",
    key=("source_id", "ordinal"),
    split_by="source_id",
    columns=(
        Column("source_id", Type.TEXT, "The source.", references="sources.source_id"),
        Column("ordinal", Type.INTEGER, "The position among the source's facts, from 0."),
        Column("chunk_id", Type.TEXT, "The chunk; null for a file's name or metadata.", True, "chunks.chunk_id"),
        Column("kind", Type.TEXT, "`node`, `edge`, `alias`, `link`, an agenda's `item`, or an LLM's `statements`."),
        Column("name", Type.TEXT, "A node's or alias's name as written, or a link's target.", nullable=True),
        Column("full_name", Type.TEXT, "The fullest name that this source has for the node.", nullable=True),
        Column("node_key", Type.TEXT, "The slug of the node's full name; for an edge, its start's.", nullable=True),
        Column("node_type", Type.TEXT, "The type that this source gives that node.", nullable=True),
        Column("node_id", Type.TEXT, "That node's id, where the fact states one.", nullable=True),
        Column("type_confidence", Type.NUMBER, "How sure the type is; 1 when it was asserted.", nullable=True),
        Column("standing", Type.TEXT, "How sure a name is: `name`, `likely`, `title` or `possible`.", nullable=True),
        Column("edge_type", Type.TEXT, "An edge's type; for a node, the edge from the document.", nullable=True),
        Column("to_key", Type.TEXT, "A ticket, or the slug of an edge's end, an alias or a title.", nullable=True),
        Column("to_type", Type.TEXT, "The type of an edge's end.", nullable=True),
        Column("to_id", Type.TEXT, "The id of an edge's end, where the fact states one.", nullable=True),
        Column("properties", Type.JSON, "The properties that the fact states.", nullable=True),
        Column("name_start", Type.INTEGER, "Where the name begins in the chunk.", nullable=True),
        Column("name_end", Type.INTEGER, "Where the name ends.", nullable=True),
        Column("role", Type.TEXT, "`speaker`, `topic` or `owner` of a text; `present` or `absent`.", nullable=True),
        Column("scope_start", Type.INTEGER, "Where that text begins.", nullable=True),
        Column("scope_end", Type.INTEGER, "Where it ends.", nullable=True),
        Column("char_start", Type.INTEGER, "Where the quote begins in the chunk.", nullable=True),
        Column("char_end", Type.INTEGER, "Where the quote ends.", nullable=True),
        *PROVENANCE,
    ),
)

REJECTS = Table(
    "rejects",
    "One row per asserted fact that was kept out of the graph.",
    key=("source_id", "chunk_id", "stage", "reason", "payload"),
    split_by="source_id",
    columns=(
        Column("source_id", Type.TEXT, "The source.", references="sources.source_id"),
        Column("chunk_id", Type.TEXT, "The chunk.", True, "chunks.chunk_id"),
        Column("stage", Type.TEXT, "`extraction` or `linking`."),
        Column("reason", Type.TEXT, "Why, such as `unknown_type` or `wrong_endpoints`."),
        Column("payload", Type.JSON, "The fact as it was asserted."),
        *(column for column in PROVENANCE if column.name in ("model_id", "prompt_version")),
    ),
)
