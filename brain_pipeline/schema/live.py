"""The tables that are read from the journal at the time of a query. No snapshot holds them."""

from brain_pipeline.schema.table import Column, Table, Type

EVENTS = Table(
    "events",
    "One row per thing that happened: a message, a task, a commit, a change to a document.",
    key=("id",),
    history=True,
    columns=(
        Column("id", Type.TEXT, "A digest of the event."),
        Column("source", Type.TEXT, "`conversation`, `document`, `todo`, `task`, `forum` or `commit`."),
        Column("ref", Type.TEXT, "What it happened to, such as a task's number."),
        Column("action", Type.TEXT, "What happened, such as `completed`."),
        Column("happened_at", Type.TIME, "When it happened."),
        Column("text", Type.TEXT, "What was said; empty once a memory that came from it is forgotten."),
        Column("actor", Type.TEXT, "Who did it.", nullable=True),
        Column("entities", Type.TEXTS, "The ids or names of the things that it concerns."),
        Column("tags", Type.TEXTS, "Its tags."),
        Column("by_agent", Type.BOOLEAN, "Whether an agent made it."),
        Column("by_pipeline", Type.BOOLEAN, "Whether it is a compile's own record of a changed file."),
        Column("recorded_at", Type.TIME, "When it reached the journal."),
        Column("learned_at", Type.TIME, "When learning read it; null while it is pending.", nullable=True),
    ),
)

MEMORIES = Table(
    "memories",
    "One row per memory or candidate that was not forgotten, in its current state.",
    key=("id",),
    columns=(
        Column("id", Type.TEXT, "The id. An active memory's node is `memory:` and this."),
        Column("kind", Type.TEXT, "`fact`, `decision`, `rule`, `diary` or `rollup`."),
        Column("state", Type.TEXT, "`draft`, `reviewed`, `active`, `archived`, `rejected` or `superseded`."),
        Column("text", Type.TEXT, "What it says."),
        Column("confidence", Type.NUMBER, "From 0 to 1. Recorded outcomes move it."),
        Column("tags", Type.TEXTS, "Its tags."),
        Column("entities", Type.TEXTS, "The ids or names of the things that it is linked to."),
        Column("valid_at", Type.TIME, "The time that it speaks of."),
        Column("source", Type.TEXT, "Its events' source, or `person`, `agent` or `pipeline`."),
        Column("source_ref", Type.TEXT, "Its identity; a new text under the same one supersedes it.", nullable=True),
        Column("by_agent", Type.BOOLEAN, "Whether an agent proposed it."),
        Column("score", Type.NUMBER, "What learning scored it, from 0 to 1.", nullable=True),
        Column("reason", Type.TEXT, "Why it is in its state."),
        Column("superseded_by", Type.TEXT, "The memory that took its place.", nullable=True),
        Column("severity", Type.TEXT, "A rule's weight: `critical`, `high`, `normal` or `low`.", nullable=True),
        Column("triggers", Type.TEXTS, "The words that call up a rule."),
        Column("activities", Type.TEXTS, "The activities that call up a rule."),
        Column("event_ids", Type.TEXTS, "The events that it came from."),
        Column("revision", Type.INTEGER, "The number of its latest change, from 1."),
        Column("created_at", Type.TIME, "When it was written."),
        Column("updated_at", Type.TIME, "When it last changed."),
    ),
)

ROLLUPS = Table(
    "rollups",
    "One row per current rollup.",
    key=("ref",),
    columns=(
        Column("ref", Type.TEXT, "Its identity, which a refresh keeps."),
        Column("canonical_id", Type.TEXT, "Its node, from the next compile on."),
        Column("memory_id", Type.TEXT, "Its row in `memories`."),
        Column("kind", Type.TEXT, "`leaderboard`, `weekly` or `monthly`; `external` if it came from outside."),
        Column("period", Type.TEXT, "Such as `2026-W10` or `2026-03`.", nullable=True),
        Column("language", Type.TEXT, "The language of its text.", nullable=True),
        Column("valid_at", Type.TIME, "The period's end; while that is in progress, the time of writing."),
        Column("entities", Type.TEXTS, "The ids or names of the things that it is linked to."),
        Column("counts", Type.JSON, "The number of events of each actor.", nullable=True),
        Column("text", Type.TEXT, "What it says."),
    ),
)

TAGS = Table(
    "tags",
    "One row per tag of a memory or an event, but for those that a person deleted.",
    key=("id",),
    columns=(
        Column("id", Type.TEXT, "The tag, in lower case and without `#`."),
        Column("score", Type.NUMBER, "From 0 to 1, as of the last learning run."),
        Column("level", Type.TEXT, "`important` or `secondary`."),
        Column("choice", Type.TEXT, "`promoted` or `demoted`, if a person chose the level.", nullable=True),
        Column("memories", Type.INTEGER, "How many active memories carry it."),
        Column("events", Type.INTEGER, "How many events carry it."),
        Column("last_used_at", Type.TIME, "The time of the latest of those.", nullable=True),
    ),
)

LIVE_TABLES = {table.name: table for table in (EVENTS, MEMORIES, ROLLUPS, TAGS)}
