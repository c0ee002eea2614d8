"""Tasks that are overdue or long silent. Both count from the latest note, so that an idle night changes nothing."""

from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from brain_pipeline.core.plurals import counted
from brain_pipeline.lake.tables import Frames, among
from brain_pipeline.lint.finding import MAX_SOURCES_NAMED, finding
from brain_pipeline.schema.findings import Finding
from brain_pipeline.schema.statements import StatementItem
from brain_pipeline.statements.brief import latest_day
from brain_pipeline.statements.listing import SILENT_AFTER_DAYS, StatementReader


def neglected_tasks(tables: Frames) -> Iterator[Finding]:
    """Old minutes leave many tasks open, so the silent ones make one finding for each owner."""
    statements = tables["statements"].filter((pl.col("status") == "open").any().over("thread_id"))
    if statements.is_empty() or not (latest := latest_day(tables)):
        return
    owners = tables["nodes"].filter(pl.col("canonical_id").is_in(statements["owner_id"].implode()))
    sources = among(tables["sources"], source_id=statements["source_id"])
    needed = {"statements": statements, "nodes": owners, "sources": sources, "chunks": tables["chunks"]}
    reader = StatementReader(needed, latest)
    silent: dict[tuple[str | None, str | None], list[StatementItem]] = defaultdict(list)
    for task in (reader.item(thread) for thread in reversed(reader.threads()) if thread[-1].status == "open"):
        if task.is_overdue and task.due_on:
            whose = f" of {task.owner}" if task.owner else ""
            message = (
                f'A task{whose} was due on {task.due_on}: "{task.quote}" '
                f"If it is done, run `brain close {task.statement_id[:8]}`."
            )
            about, weight = (task.thread_id, str(task.due_on)), task.due_on.toordinal()
            yield finding("overdue_task", "info", message, [task.source_id], about, task.owner_id, weight=weight)
        elif (task.days_since_stated or 0) > SILENT_AFTER_DAYS:
            silent[task.owner_id, task.owner].append(task)
    for (owner_id, owner), tasks in silent.items():
        last, whose = tasks[0], f"of {owner}" if owner else "with no owner"
        message = (
            f"No note has mentioned {counted(len(tasks), 'open task')} {whose} since {last.stated_on}, "
            f'such as "{last.quote}" `brain tasks` lists them, and `brain close ID` ends one.'
        )
        source_ids = list(dict.fromkeys(task.source_id for task in tasks))[:MAX_SOURCES_NAMED]
        weight = last.stated_on.toordinal() if last.stated_on else 0
        yield finding("silent_task", "info", message, source_ids, last.thread_id, owner_id, weight=weight)
