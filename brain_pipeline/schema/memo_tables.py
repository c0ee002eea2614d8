"""Tables that a snapshot holds only so that the next compile need not work them out again. Analysts never see them."""

from dataclasses import replace

from brain_pipeline.schema.table import Column, Table, Type
from brain_pipeline.schema.tables.statements import STATEMENTS
from brain_pipeline.schema.topic_memo_tables import TOPIC_TABLES

HASHES = Table(
    "hashes",
    "One row per step and thing that it worked on, for `DerivedDelta`.",
    key=("step", "key"),
    split_by="key",
    columns=(
        Column("step", Type.TEXT, "The step."),
        Column("key", Type.TEXT, "A name, an id or a path, or the number of a bucket of them."),
        Column("hash", Type.INTEGER, "A hash of the rows that the step was given for it."),
    ),
)
LINKING_HASHES = replace(HASHES, name="linking_hashes")
STATEMENT_HASHES = replace(HASHES, name="statement_hashes")
CLAIM_HASHES = replace(HASHES, name="claim_hashes")
THEME_HASHES = replace(HASHES, name="theme_hashes")
LINT_HASHES = replace(HASHES, name="lint_hashes")

_STEP = Column("step", Type.TEXT, "The step of linking.")

NAME_MATCHES = Table(
    "name_matches",
    "One row per step and place where it found a title or a known name in a text.",
    key=("source_id", "chunk_id", "name_start", "step", "role"),
    split_by="source_id",
    columns=(
        _STEP,
        Column("role", Type.TEXT, "`mention`, or a `fragment` of one that was taken for a name."),
        Column("source_id", Type.TEXT, "The source."),
        Column("chunk_id", Type.TEXT, "The chunk."),
        Column("name_start", Type.INTEGER, "Where the words begin."),
        Column("name_end", Type.INTEGER, "Where they end."),
        Column("char_start", Type.INTEGER, "Where a mention's sentence begins.", nullable=True),
        Column("char_end", Type.INTEGER, "Where it ends.", nullable=True),
        Column("name", Type.TEXT, "A mention's words.", nullable=True),
        Column("pattern", Type.TEXT, "The pattern that a mention matches.", nullable=True),
    ),
)

LOWER_CASE_USES = Table(
    "lower_case_uses",
    "One row per source and known name of everyday words that it writes without capitals.",
    key=("source_id", "key"),
    split_by="source_id",
    columns=(
        Column("source_id", Type.TEXT, "The source."),
        Column("key", Type.TEXT, "The name's key."),
        Column("uses", Type.INTEGER, "How often it does."),
    ),
)

NAME_MEANINGS = Table(
    "name_meanings",
    "One row per source, day and short name that fits a person, but for names on lists of those present or absent.",
    key=("source_id", "day", "key", "name"),
    split_by="source_id",
    columns=(
        Column("source_id", Type.TEXT, "The source."),
        Column("day", Type.DAY, "The day of the text.", nullable=True),
        Column("key", Type.TEXT, "The short name's key."),
        Column("name", Type.TEXT, "How it is written."),
        Column("meant", Type.TEXT, "The person's key; empty if several fit."),
    ),
)

THING_KEYS = Table(
    "thing_keys",
    "One row per key that is another way of writing a thing.",
    key=("key",),
    columns=(Column("key", Type.TEXT, "The key."), Column("meant", Type.TEXT, "The thing's own key.")),
)

NAME_TYPES = Table(
    "name_types",
    "One row per key that earns a node, source, and type that the source gives it.",
    key=("source_id", "key", "node_type"),
    split_by="source_id",
    row_weight=2,
    columns=(
        Column("source_id", Type.TEXT, "The source."),
        Column("key", Type.TEXT, "The key."),
        Column("node_type", Type.TEXT, "The source's type."),
        Column("canonical_type", Type.TEXT, "The type that the whole corpus settles on."),
    ),
)

_OF_THE_THREAD = ("thread_id", "status", "closed_by", "closed_on", "closed_source_id", "closed_quote")

FOUND_STATEMENTS = Table(
    "found_statements",
    "One row per decision, task or report as its source alone gives it, with what it is compared by.",
    key=("source_id", "ordinal"),
    split_by="source_id",
    columns=(
        *(column for column in STATEMENTS.columns if column.name not in _OF_THE_THREAD),
        Column("ordinal", Type.INTEGER, "Its place in the source."),
        Column("status", Type.TEXT, "`done` or `dropped` if it is marked so, and else empty."),
        Column("text", Type.TEXT, "The words that are compared."),
        Column("content_hash", Type.TEXT, "That of its chunk."),
        Column("matter", Type.TEXT, "Its heading, if that names a matter."),
        Column("above", Type.TEXT, "Its context, without a speaker's label."),
        Column("people", Type.TEXTS, "A task's owner or a report's speaker, as written and by node."),
        Column("keys", Type.TEXTS, "The terms and tickets by which it finds earlier statements."),
        Column("hash", Type.INTEGER, "A hash of all that following its thread reads of it."),
    ),
)

STATEMENT_VERDICTS = Table(
    "statement_verdicts",
    "One row per found statement and earlier thread that it was compared with.",
    key=("number", "place"),
    split_by="number",
    columns=(
        Column("number", Type.INTEGER, "The statement's place among all, in the order of their days."),
        Column("place", Type.INTEGER, "The comparison's place among the statement's."),
        Column("thread", Type.INTEGER, "The thread's number, in the order in which threads began."),
        Column("pair", Type.INTEGER, "A hash of the hashes of the thread's latest statement and of this one."),
        Column("verdict", Type.TEXT, "`same`, `change` or `both_true`."),
        Column("confidence", Type.NUMBER, "From 0 to 1."),
    ),
)

CLAIM_PAIRS = Table(
    "claim_pairs",
    "One row per pair of claims on a node that is worth comparing.",
    key=("canonical_id", "one", "other"),
    split_by="canonical_id",
    columns=(
        Column("canonical_id", Type.TEXT, "The node."),
        Column("one", Type.INTEGER, "The place of a claim among those on it."),
        Column("other", Type.INTEGER, "That of a later one."),
        Column("overlap", Type.NUMBER, "The share of the shorter one's words that the other has too."),
    ),
)

_OF_NAMES = (NAME_MATCHES, LOWER_CASE_USES, NAME_MEANINGS, THING_KEYS, NAME_TYPES)
_OF_STATEMENTS = (FOUND_STATEMENTS, STATEMENT_VERDICTS, STATEMENT_HASHES)
_OTHERS = (LINKING_HASHES, *_OF_STATEMENTS, CLAIM_PAIRS, CLAIM_HASHES, THEME_HASHES, LINT_HASHES)
LINKING_TABLES = {table.name: table for table in (*_OF_NAMES, *TOPIC_TABLES)}
MEMO_TABLES = LINKING_TABLES | {table.name: table for table in _OTHERS}
