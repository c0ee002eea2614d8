"""What people read: the wiki's pages, themes and leads, and the findings of lint."""

from brain_pipeline.schema.table import Column, Table, Type

WIKI_PAGES = Table(
    "wiki_pages",
    "One row per node that has a page.",
    key=("canonical_id",),
    split_by="canonical_id",
    row_weight=2,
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
        Column("weight", Type.NUMBER, "Orders the findings of one kind; the highest matters most.", nullable=True),
        Column("first_seen_in", Type.TEXT, "The snapshot since which it has stood.", nullable=True, of_run=True),
    ),
)

SKIPPED_CHECKS = Table(
    "skipped_checks",
    "One row per lint check that did not run for this snapshot.",
    key=("kind", "reason"),
    columns=(
        Column("kind", Type.TEXT, "The kind of finding that may be missing."),
        Column("reason", Type.TEXT, "Why, with the remedy."),
    ),
)

DEFERRED_WORK = Table(
    "deferred_work",
    "One row per step that left work for the next compile.",
    key=("step",),
    columns=(
        Column("step", Type.TEXT, "`statement`, `contradiction` or `lead`."),
        Column("items", Type.INTEGER, "How many statements, pairs of claims or pages are waiting."),
        Column("reason", Type.TEXT, "Why, with the remedy."),
    ),
)

CONTRADICTIONS = Table(
    "contradictions",
    "One row per pair of statements, in two sources, that cannot both be true and that nobody has dismissed.",
    key=("finding_id",),
    columns=(
        Column("finding_id", Type.TEXT, "Its finding in `lint_findings`: a digest of the two statements."),
        Column("canonical_id", Type.TEXT, "The node that they are about.", references="nodes.canonical_id"),
        Column("method", Type.TEXT, "What showed it: `model`, `relation` or `property`."),
        Column("score", Type.NUMBER, "The probability that the head gives a conflict; else 1."),
        Column("severity", Type.TEXT, "`warning`; or `info` if the score is below 0.75."),
        *(
            column
            for side in ("first", "second")
            for column in (
                Column(f"{side}_source_id", Type.TEXT, f"The {side} source.", references="sources.source_id"),
                Column(f"{side}_chunk_id", Type.TEXT, "Its chunk; null for metadata.", True, "chunks.chunk_id"),
                Column(f"{side}_quote", Type.TEXT, "What it says."),
            )
        ),
    ),
)

THEMES = Table(
    "themes",
    "One row per cluster of documents, or of the topics of dated notes, that name the same things.",
    key=("theme_id",),
    columns=(
        Column("theme_id", Type.TEXT, "`theme:` and a digest of its most central node's id."),
        Column("name", Type.TEXT, "The names of its most central nodes."),
        Column("path", Type.TEXT, "Its overview page, from the vault's root."),
        Column("documents", Type.INTEGER, "How many documents it has, or its topics come up in."),
        Column("weight", Type.INTEGER, "The days and documents that it takes up, which rank it.", nullable=True),
        Column("overview", Type.TEXT, "Its central nodes with a quote each, as plain text."),
    ),
)

THEME_MEMBERS = Table(
    "theme_members",
    "One row per document or topic in a theme, and per thing with a page that is named mostly there.",
    key=("canonical_id",),
    split_by="theme_id",
    columns=(
        Column("canonical_id", Type.TEXT, "The node.", references="nodes.canonical_id"),
        Column("theme_id", Type.TEXT, "The theme.", references="themes.theme_id"),
        Column("rank", Type.INTEGER, "From 0, the most central first: things, and then documents."),
        Column("quote", Type.TEXT, "For a central node, the sentence that says best what it is.", nullable=True),
        Column("source_id", Type.TEXT, "The quote's source.", True, "sources.source_id"),
        Column("chunk_id", Type.TEXT, "The quote's chunk.", True, "chunks.chunk_id"),
    ),
)

LEADS = Table(
    "leads",
    "One row per sentence of a lead that an LLM wrote, and passage that it cites.",
    key=("canonical_id", "ordinal", "chunk_id"),
    split_by="canonical_id",
    columns=(
        Column("canonical_id", Type.TEXT, "The node whose page it opens.", references="nodes.canonical_id"),
        Column("ordinal", Type.INTEGER, "The sentence's position, from 0."),
        Column("text", Type.TEXT, "The sentence."),
        Column("source_id", Type.TEXT, "The source that it cites.", references="sources.source_id"),
        Column("chunk_id", Type.TEXT, "The passage that it cites.", references="chunks.chunk_id"),
        Column("quote", Type.TEXT, "The words that it cites there; null in a lead from an earlier prompt.", True),
    ),
)

PERIOD_LEADS = Table(
    "period_leads",
    "One row per sentence that an LLM wrote on where a period's work stood, and passage that it cites.",
    key=("period", "ordinal", "chunk_id"),
    columns=(Column("period", Type.TEXT, "A month or a week, such as `2026-03` or `2026-W11`."), *LEADS.columns[1:]),
)

CHANGES = Table(
    "changes",
    "One row per node and pair of sentences, of two days, of which the later ends what the earlier says.",
    key=("canonical_id", "earlier_quote", "later_quote"),
    columns=(
        Column("canonical_id", Type.TEXT, "The node that they are about.", references="nodes.canonical_id"),
        Column("confidence", Type.NUMBER, "The probability that the head gives a change."),
        *(
            column
            for side in ("earlier", "later")
            for column in (
                Column(f"{side}_on", Type.DAY, f"The day on which the {side} one was stated."),
                Column(f"{side}_source_id", Type.TEXT, "Its source.", references="sources.source_id"),
                Column(f"{side}_chunk_id", Type.TEXT, "Its chunk.", references="chunks.chunk_id"),
                Column(f"{side}_quote", Type.TEXT, "The sentence."),
            )
        ),
    ),
)
