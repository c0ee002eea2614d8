"""What the sources decide and promise, and whether it still holds."""

from brain_pipeline.schema.table import Column, Table, Type

_NODE = "nodes.canonical_id"

STATEMENTS = Table(
    "statements",
    "One row per place in a source that states a decision or a task.",
    key=("statement_id",),
    split_by="source_id",
    columns=(
        Column("statement_id", Type.TEXT, "A digest of the source's id, the kind and the quote."),
        Column("kind", Type.TEXT, "`decision` or `task`."),
        Column("source_id", Type.TEXT, "The source.", references="sources.source_id"),
        Column("chunk_id", Type.TEXT, "The chunk.", references="chunks.chunk_id"),
        Column("char_start", Type.INTEGER, "Where the quote begins, in code points from 0."),
        Column("char_end", Type.INTEGER, "Where the quote ends."),
        Column("quote", Type.TEXT, "The chunk's text from `char_start` to `char_end`; at most 400 characters."),
        Column("heading", Type.TEXT, "The heading or list item that says what it is about.", nullable=True),
        Column("context", Type.TEXT, "The sentence before, where the quote means little alone.", nullable=True),
        Column("stated_on", Type.DAY, "Its chunk's day.", nullable=True),
        Column("topic_id", Type.TEXT, "The most specific topic that it stands under.", True, _NODE),
        Column("speaker_id", Type.TEXT, "Who said or wrote it.", True, _NODE),
        Column("owner_id", Type.TEXT, "Who is to do a task.", True, _NODE),
        Column("owner_name", Type.TEXT, "The owner as written, even if that name has no node.", nullable=True),
        Column("due_on", Type.DAY, "The last day of the time by which a task is to be done.", nullable=True),
        Column("thread_id", Type.TEXT, "The first statement of the same task or decision, which its repeats share."),
        Column("status", Type.TEXT, "Its thread's: `standing` or `superseded`; `open`, `done` or `dropped`."),
        Column("closed_by", Type.TEXT, "What ended it: a `statement_id`, a report's `chunk_id`, or `journal`.", True),
        Column("closed_on", Type.DAY, "The day of what ended it.", nullable=True),
        Column("closed_source_id", Type.TEXT, "The source that ended it.", True, "sources.source_id"),
        Column("closed_quote", Type.TEXT, "The words that ended it.", nullable=True),
        Column("confidence", Type.NUMBER, "From 0 to 1."),
        Column("model_id", Type.TEXT, "`rules`, or the head that found it."),
    ),
)
