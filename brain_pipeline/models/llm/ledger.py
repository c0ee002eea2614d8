"""The record of every request, estimate and consent. A request is written before it is sent, so a kill hides none."""

import sqlite3
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.config.sections.compiler import Price
from brain_pipeline.core.database import Database, transaction
from brain_pipeline.models.llm.errors import OVERRUN, CapReached
from brain_pipeline.models.llm.estimates import Calibration, Tally, overrun
from brain_pipeline.models.llm.prices import cost_usd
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
    """alter table calls add column reasoning_tokens integer;
    alter table calls add column reasoning_effort text;
    alter table calls add column guessed_prompt_tokens integer;
    alter table calls add column guessed_completion_tokens integer;
    create index calls_by_purpose on calls (model_id, purpose);
    create table tallies (
        budget_id text not null,
        kind text not null check (kind in ('estimated', 'billed')),
        calls integer not null,
        prompt_tokens integer not null,
        completion_tokens integer not null,
        primary key (budget_id, kind)
    )""",
)
CALLS_TO_CALIBRATE_ON = 200
OVERRUN_REMEDY = (
    "Run it again to go on, with an estimate that knows of these calls. If replies were cut off, first raise "
    "compiler.llm_max_output_tokens, or lower compiler.llm_reasoning_effort or compiler.llm_pack_tokens."
)


class Reservation(NamedTuple):
    call_id: int
    budget_id: str
    held: Tally
    """What it counts for against the estimate, until it is settled."""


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

    def record_estimate(self, budget_id: str, estimate: Tally) -> None:
        """Add work to a budget's estimate. The runs of one backfill each add their own."""
        with self._database.connect() as connection:
            _add(connection, budget_id, "estimated", estimate)

    def calibration(self, model: str, purpose: str, effort: str | None, budget_id: str) -> Calibration:
        """From the latest replies. A budget's own are left out, or an overrun would raise its own bound."""
        rows = self._read(
            """select prompt_tokens, completion_tokens, reasoning_tokens,
                      guessed_prompt_tokens, guessed_completion_tokens
               from calls
               where model_id = ? and purpose = ? and reasoning_effort is ? and budget_id != ?
                 and outcome in ('ok', 'cut_off') and prompt_tokens > 0 and guessed_prompt_tokens is not null
               order by call_id desc limit ?""",
            *(model, purpose, effort, budget_id, CALLS_TO_CALIBRATE_ON),
        )
        used, guessed = Size.total(Size(*row[:3]) for row in rows), Size.total(Size(*row[3:]) for row in rows)
        return Calibration.from_history(Tally(len(rows), used), guessed, effort)

    def reserve(
        self, budget_id: str, run_id: str | None, model: str, info: CallInfo, price: Price | None
    ) -> Reservation:
        """Book a request at the most that it can cost, or raise `CapReached`. Processes may share a budget."""
        most_usd, held = cost_usd(price, info.most), Tally(0, Size(0, 0))
        with self._database.connect() as connection, transaction(connection):
            self._require_room(connection, budget_id, most_usd)
            if info.is_chat:
                held = Tally(1, Size(info.guess.prompt_tokens, info.most.completion_tokens))
                estimate, billed = (_tally(connection, budget_id, kind) for kind in ("estimated", "billed"))
                if why := overrun(estimate, billed, held.size, price):
                    raise CapReached(f"{why} {OVERRUN_REMEDY}", OVERRUN)
                _add(connection, budget_id, "billed", held)
            effort = self._settings.llm_reasoning_effort if info.is_chat else None
            row = (budget_id, run_id, model, info.purpose, info.prompt_version, _now(), most_usd, effort)
            added = connection.execute(
                """insert into calls (budget_id, run_id, model_id, purpose, prompt_version, started_at, cost_usd,
                                      reasoning_effort, guessed_prompt_tokens, guessed_completion_tokens)
                   values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
                (*row, info.guess.prompt_tokens, info.guess.completion_tokens),
            )
        return Reservation(added.lastrowid or 0, budget_id, held)

    def settle(
        self, booked: Reservation, outcome: str, latency_s: float, size: Size | None, usd: float | None, billed: Size
    ) -> None:
        """`size` is the provider's count, if it gave one. `billed` is what stays counted against the estimate."""
        with self._database.connect() as connection, transaction(connection):
            connection.execute(
                """update calls set outcome = ?, latency_ms = ?, cost_usd = ?,
                                    prompt_tokens = ?, completion_tokens = ?, reasoning_tokens = ?
                   where call_id = ?""",
                (outcome, round(latency_s * 1000), usd, *(size or (None, None, None)), booked.call_id),
            )
            if booked.held.calls:
                change = Size(*(now - before for now, before in zip(billed, booked.held.size, strict=True)))
                _add(connection, booked.budget_id, "billed", Tally(0 if any(billed) else -1, change))

    def calls(self) -> "pl.DataFrame":
        """`llm_calls`, as it is now."""
        rows = self._read("select * from calls order by call_id")
        return LLM_CALLS.frame(dict(row) | {"started_at": datetime.fromisoformat(row["started_at"])} for row in rows)

    def _require_room(self, connection: sqlite3.Connection, budget_id: str, most_usd: float | None) -> None:
        max_calls, max_usd = self._settings.max_llm_calls, self._settings.max_cost_usd
        if max_calls is None and max_usd is None:
            return
        query = "select count(*), total(cost_usd) from calls where budget_id = ?"
        calls, spent = connection.execute(query, (budget_id,)).fetchone()
        if max_calls is not None and calls >= max_calls:
            raise CapReached(f"compiler.max_llm_calls ({max_calls}) is reached. Run it again, or raise it.")
        if max_usd is not None and spent + (most_usd or 0.0) > max_usd:
            remedy = "Run it again, or raise it." if spent else "Raise it, or lower compiler.llm_max_output_tokens."
            raise CapReached(
                f"compiler.max_cost_usd ({max_usd:g}) has no room for a call that may cost "
                f"${most_usd or 0:.4f}. {remedy}"
            )

    def _read(self, query: str, *values: object) -> list[sqlite3.Row]:
        if not self.path.exists():
            return []
        with self._database.connect() as connection:
            cursor = connection.execute(query, values)
            return [sqlite3.Row(cursor, row) for row in cursor]


def _tally(connection: sqlite3.Connection, budget_id: str, kind: str) -> Tally:
    query = "select calls, prompt_tokens, completion_tokens from tallies where budget_id = ? and kind = ?"
    calls, *tokens = connection.execute(query, (budget_id, kind)).fetchone() or (0, 0, 0)
    return Tally(calls, Size(*tokens))


def _add(connection: sqlite3.Connection, budget_id: str, kind: str, more: Tally) -> None:
    connection.execute(
        """insert into tallies values (?, ?, ?, ?, ?)
           on conflict (budget_id, kind) do update set
               calls = calls + excluded.calls,
               prompt_tokens = prompt_tokens + excluded.prompt_tokens,
               completion_tokens = completion_tokens + excluded.completion_tokens""",
        (budget_id, kind, more.calls, more.size.prompt_tokens, more.size.completion_tokens),
    )


def _now() -> str:
    return datetime.now(UTC).isoformat()
