"""Builds the marts aside with `dbt build`, and moves them into place if every model and test passed."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from brain_pipeline.analytics.dbt_models import PROJECT, SOURCE, mart_names
from brain_pipeline.analytics.marts import Marts
from brain_pipeline.analytics.sql import READ_LIVE, copy_live_table
from brain_pipeline.core.errors import BrainError
from brain_pipeline.core.files import replacing, write_atomically
from brain_pipeline.core.progress import Progress
from brain_pipeline.graph.connection import connect, literal, select_from
from brain_pipeline.schema.analytics import SNAPSHOT_TABLE, AnalyticsReport
from brain_pipeline.schema.tables import TABLES
from brain_pipeline.snapshot import Snapshot


@dataclass(frozen=True)
class Outcome:
    """What dbt says of one model or test."""

    name: str
    model: str | None
    """For a test, the model that it tests."""
    fault: str | None


class MartsFailed(BrainError):
    def __init__(self, what: str, log: Path, outcomes: list[Outcome]) -> None:
        super().__init__(f"the marts were not built, and any earlier ones stay. {what} dbt's log is {log}.")
        self.outcomes = outcomes


def build_marts(snapshot: Snapshot, progress: Progress) -> tuple[AnalyticsReport, list[Outcome]]:
    progress.start("Running dbt")
    marts = Marts(snapshot.brain)
    shutil.rmtree(marts.workspace, ignore_errors=True)
    marts.workspace.mkdir(parents=True)
    built = marts.workspace / marts.database.name
    try:
        _write_sources(snapshot, marts.workspace / f"{SOURCE}.duckdb")
        outcomes = _run_dbt(marts.workspace)
        rows, warnings = _publish(built, marts, snapshot.manifest.id)
    finally:
        for database in marts.workspace.glob("*.duckdb*"):
            shutil.rmtree(database) if database.is_dir() else database.unlink()
    report = AnalyticsReport(
        snapshot=snapshot.manifest.id,
        path=marts.database.relative_to(snapshot.brain.root).as_posix(),
        marts=rows,
        tests_passed=sum(outcome.model is not None for outcome in outcomes),
        warnings=warnings,
    )
    write_atomically(marts.report_file, report.model_dump_json(indent=1), durable=False)
    return report, outcomes


def _write_sources(snapshot: Snapshot, path: Path) -> None:
    """Views of the snapshot's files, in the shape of `graph/brain.duckdb`, which may be behind or held open."""
    with connect() as connection:
        connection.execute(f"attach {literal(path)} as sources; use sources")
        for table in TABLES.values():
            if table.name in READ_LIVE:
                copy_live_table(connection, snapshot.brain, table.name)
            else:
                connection.execute(f"create view {table.name} as {select_from(table, snapshot.files(table.name))}")


def _run_dbt(folder: Path) -> list[Outcome]:
    """In a process of its own, as dbt keeps global state and takes seconds to import."""
    paths = {"project-dir": PROJECT, "profiles-dir": PROJECT, "target-path": folder / "target", "log-path": folder}
    command = [sys.executable, "-m", "dbt.cli.main", "build", "--quiet", "--no-use-colors", "--no-partial-parse"]
    command += [f"--{option}={path}" for option, path in paths.items()]
    # A person's settings for their own dbt projects, such as DBT_TARGET, are not meant for this one.
    environment = {key: value for key, value in os.environ.items() if not key.startswith(("DBT_", "BRAIN_MARTS"))}
    done = subprocess.run(
        command,
        cwd=folder,
        env=environment | {"PYTHONUTF8": "1"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    outcomes = _outcomes(folder / "target")
    faults = [f"{outcome.name}: {outcome.fault}" for outcome in outcomes if outcome.fault]
    if done.returncode or faults or not outcomes:
        said = "; ".join(faults) or (done.stdout.strip() or done.stderr.strip())[-500:]
        raise MartsFailed(" ".join(said.split()).rstrip(".") + ".", folder / "dbt.log", outcomes)
    return outcomes


def _outcomes(target: Path) -> list[Outcome]:
    if not (target / "run_results.json").exists():
        return []
    nodes = json.loads((target / "manifest.json").read_bytes())["nodes"]
    outcomes = []
    for result in json.loads((target / "run_results.json").read_bytes())["results"]:
        if result["status"] != "skipped":
            node = nodes[result["unique_id"]]
            tested = nodes[node["attached_node"]]["name"] if node.get("attached_node") else None
            fault = None if result["status"] in ("success", "pass") else result["message"] or result["status"]
            outcomes.append(Outcome(node["name"], tested, fault))
    return outcomes


def _publish(built: Path, marts: Marts, snapshot_id: str) -> tuple[dict[str, int], list[str]]:
    """The report is removed first and written last, so that marts from two builds never pass for one."""
    rows = {}
    marts.report_file.unlink(missing_ok=True)
    with connect() as connection:
        connection.execute(f"attach {literal(built)} as built; use built")
        connection.execute(f"create table {SNAPSHOT_TABLE} as select {literal(snapshot_id)} as snapshot_id")
        for name in mart_names():
            with replacing(marts.folder / f"{name}.parquet", durable=False) as path:
                [(rows[name],)] = connection.execute(f"copy {name} to {literal(path)} (format parquet)").fetchall()
        connection.execute("use memory; detach built")
    warnings = marts.remove_database()
    shutil.move(built, marts.database)
    for path in marts.files():
        if path.stem not in rows:
            path.unlink()
    return rows, warnings
