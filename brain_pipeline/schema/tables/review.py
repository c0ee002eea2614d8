"""What people read: the wiki's pages and the findings of lint."""

from brain_pipeline.schema.table import Column, Table, Type

WIKI_PAGES = Table(
    "wiki_pages",
    "One row per node that has a page.",
    key=("canonical_id",),
    split_by="canonical_id",
    columns=(
        Column("canonical_id", Type.TEXT, "The node.", references="nodes.canonical_id"),
        Column("path", Type.TEXT, "The page's path from the vault's root."),
    ),
)

LINT_FINDINGS = Table(
    "lint_findings",
    "One row per thing in the snapshot that a person may want to mend.",
    key=("finding_id",),
    split_by="finding_id",
    columns=(
        Column("finding_id", Type.TEXT, "A digest of the kind and the subject, stable across compiles."),
        Column("kind", Type.TEXT, "The check that found it, such as `broken_link`."),
        Column("severity", Type.TEXT, "`error`, `warning` or `info`."),
        Column("message", Type.TEXT, "What is wrong, and the remedy."),
        Column("source_ids", Type.TEXTS, "The sources involved."),
        Column("paths", Type.TEXTS, "Their paths."),
        Column("subject_id", Type.TEXT, "The node or edge involved.", nullable=True),
    ),
)
