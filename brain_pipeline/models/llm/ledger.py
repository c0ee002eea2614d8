"""The record of every request, and of consent. A request is written before it is sent, so a kill hides none."""

import sqlite3
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.database import Database, transaction
from brain_pipeline.models.llm.errors import CapReached
from brain_pipeline.models.llm.prompts import CallInfo, Size
from brain_pipeline.schema.tables.llm import LLM_CALLS

if TYPE_CHECKING:
    import polars as pl

MIGRATIONS = (
    """create table calls (
        call_id integer primary key autoincrement,
        budget_id text not null,
        run_id text,
        purpose text not null,
        model_id text not null,
        prompt_version text,
        started_at text not null,
        outcome text not null default 'unfinished',
        latency_ms integer,
        prompt_tokens integer,
        completion_tokens integer,
        cost_usd real
    );
    create index calls_by_budget on calls (budget_id, cost_usd);
    create table consents (model_id text primary key, accepted_at text not null)""",
)


class Ledger:
    """Like the journal, it is never rolled back. Reading never creates it."""

    def __init__(self, brain: BrainFolder) -> None:
        self.path, self._settings = brain.root / "ledger.sqlite", brain.config.compiler
        self._database = Database(self.path, MIGRATIONS)
        self.kept_open = self._database.kept_open

    def has_consent(self, model: str) -> bool:
        return bool(self._read("select 1 from consents where model_id = ?", model))

    def record_consent(self, model: str) -> None:
        with self._database.connect() as connection:
            connection.execute("insert or ignore into consents values (?, ?)", (model, _now()))

    def reserve(self, budget_id: str, run_id: str | None, model: str, info: CallInfo, most_usd: float | None) -> int:
        """Book a request at the most that it can cost, or raise `CapReached`. Processes may share a budget."""
        max_calls, max_usd = self._settings.max_llm_calls, self._settings.max_cost_usd
        with self._database.connect() as connection, transaction(connection):
            if max_calls is not None or max_usd is not None:
                query = "select count(*), total(cost_usd) from calls where budget_id = ?"
                calls, spent = connection.execute(query, (budget_id,)).fetchone()
                if max_calls is not None and calls >= max_calls:
                    raise CapReached(f"compiler.max_llm_calls ({max_calls}) is reached. Run it again, or raise it.")
                if max_usd is not None and spent + (most_usd or 0.0) > max_usd:
                    remedy = (
                        "Run it again, or raise it." if spent else "Raise it, or lower compiler.llm_max_output_tokens."
                    )
                    raise CapReached(
                        f"compiler.max_cost_usd ({max_usd:g}) has no room for a call that may cost "
                        f"${most_usd or 0:.4f}. {remedy}"
                    )
            added = connection.execute(
                """insert into calls (budget_id, run_id, model_id, purpose, prompt_version, started_at, cost_usd)
                   values (?, ?, ?, ?, ?, ?, ?)""",
                (budget_id, run_id, model, info.purpose, info.prompt_version, _now(), most_usd),
            )
        return added.lastrowid or 0

    def settle(self, call_id: int, outcome: str, latency_s: float, size: Size | None, usd: float | None) -> None:
        with self._database.connect() as connection:
            connection.execute(
                """update calls set outcome = ?, latency_ms = ?, prompt_tokens = ?, completion_tokens = ?, cost_usd = ?
                   where call_id = ?""",
                (outcome, round(latency_s * 1000), *(size or (None, None)), usd, call_id),
            )

    def calls(self) -> "pl.DataFrame":
        """`llm_calls`, as it is now."""
        rows = self._read("select * from calls order by call_id")
        return LLM_CALLS.frame(dict(row) | {"started_at": datetime.fromisoformat(row["started_at"])} for row in rows)

    def _read(self, query: str, *values: object) -> list[sqlite3.Row]:
        if not self.path.exists():
            return []
        with self._database.connect() as connection:
            cursor = connection.execute(query, values)
            return [sqlite3.Row(cursor, row) for row in cursor]


def _now() -> str:
    return datetime.now(UTC).isoformat()
