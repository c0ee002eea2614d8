"""What was read: the sources and their text."""

from brain_pipeline.schema.table import Column, Table, Type

WAITING = "waiting"
"""The `rules_id` of a source that an early snapshot lists and nothing has extracted yet."""

SOURCES = Table(
    "sources",
    "One row per file in a source folder, and per source that the brain generates.",
    key=("source_id",),
    split_by="source_id",
    row_weight=4,
    columns=(
        Column("source_id", Type.TEXT, "The folder's name, a slash and the path."),
        Column("folder", Type.TEXT, "The source folder's name. Those of generated sources begin with `@`."),
        Column("path", Type.TEXT, "The path inside the source folder."),
        Column("origin", Type.TEXT, "`file`, or what generated the source."),
        Column("title", Type.TEXT, "The frontmatter's title, else the document's own, else the file's name."),
        Column("format", Type.TEXT, "The parser that read it, such as `markdown`.", nullable=True),
        Column("content_hash", Type.TEXT, "A digest of the file's bytes; null if they were not read.", nullable=True),
        Column("size_bytes", Type.INTEGER, "The file's size."),
        Column("status", Type.TEXT, "`ok`; `failed` if it cannot be read; `skipped` if no parser knows its format."),
        Column("error", Type.TEXT, "Why it failed or was skipped, with the remedy.", nullable=True),
        Column("warnings", Type.TEXTS, "What was wrong in a file that could still be read."),
        Column("aliases", Type.TEXTS, "Other titles, from the frontmatter."),
        Column("tags", Type.TEXTS, "Tags from the frontmatter."),
        Column("properties", Type.JSON, "The rest of the frontmatter, or the format's metadata."),
        Column("stated_on", Type.DAY, "The date that the document gives itself.", nullable=True),
        Column("canonical_id", Type.TEXT, "The node that stands for it.", True, "nodes.canonical_id"),
        Column("version_id", Type.TEXT, "A digest of the bytes and of all that decides how they are parsed."),
        Column("rules_id", Type.TEXT, f"A digest of the rules and the domain that extracted it, or `{WAITING}`."),
        Column("has_old_chunks", Type.BOOLEAN, "True while it keeps an earlier parser's paid chunks.", nullable=True),
        Column("day", Type.DAY, "The UTC day on which this version was first seen.", of_run=True),
    ),
)

CHUNKS = Table(
    "chunks",
    "One row per passage of a source.",
    key=("source_id", "ordinal"),
    split_by="source_id",
    row_weight=8,
    columns=(
        Column("chunk_id", Type.TEXT, "A digest of the source's id and the text; edits elsewhere leave it alone."),
        Column("source_id", Type.TEXT, "The source.", references="sources.source_id"),
        Column("ordinal", Type.INTEGER, "The position in the source, from 0."),
        Column("locator", Type.TEXT, "Where a reader finds it: headings, a page or lines."),
        Column("text", Type.TEXT, "The passage, without markup."),
        Column("stated_on", Type.DAY, "The day of its messages or its dated heading, else its source's.", True),
        Column("content_hash", Type.TEXT, "A digest of the text."),
        Column("text_key", Type.TEXT, "A digest of the text and the title, under which model results are stored."),
        Column("sentences", Type.SPANS, "The units of quotes: `prose`, `heading`, `item`, `row` or `code`."),
        Column("marks", Type.SPANS, "What the markup said, such as `link`, `url`, `tag`, `speaker` or `literal`."),
        Column("recipe_id", Type.TEXT, "The recipe whose results serve it; null while pending.", nullable=True),
    ),
)
