"""One budget: the consent, the estimate, the caps and the running total of a command, a night or a backfill."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.config.sections.compiler import Price
from brain_pipeline.core.errors import UsageError
from brain_pipeline.models.llm.errors import CapReached, ConsentNeeded
from brain_pipeline.models.llm.estimates import Calibration, Tally
from brain_pipeline.models.llm.ledger import Ledger, Reservation
from brain_pipeline.models.llm.prices import cost_usd, price_of
from brain_pipeline.models.llm.prompts import EMBEDDING, CallInfo, Size
from brain_pipeline.schema.reports import LlmUsage


@dataclass
class Booking:
    """What the sender learns of a request."""

    outcome: str = "unfinished"
    size: Size | None = None
    """None if the provider did not say, and then the request is charged at its most."""


class Budget:
    def __init__(
        self, brain: BrainFolder, budget_id: str, *, accepted: bool, usage: LlmUsage, run_id: Callable[[], str]
    ) -> None:
        self.id, self.usage, self.ledger = budget_id, usage, Ledger(brain)
        self._settings, self._accepted, self._run_id = brain.config.compiler, accepted, run_id
        self._consented: set[str] = set()
        self._calibrations: dict[tuple[str, str], Calibration] = {}
        self._changed, self._in_flight = threading.Condition(), 0

    def price(self, model: str) -> Price | None:
        self.require_price(model)
        return price_of(model, self._settings)

    def require_price(self, model: str) -> None:
        if self._settings.max_cost_usd is not None and price_of(model, self._settings) is None:
            example = f'{{"{model}" = {{input = 0.15, output = 0.6}}}}'
            raise UsageError(
                f"compiler.max_cost_usd cannot be kept, because the price of {model} is unknown. Give it in dollars "
                f"per million tokens, as in `brain config set compiler.llm_prices '{example}'`, or use "
                "compiler.max_llm_calls instead."
            )

    def calibrated(self, model: str, purpose: str, guess: Size) -> Size:
        """The size to expect, going by what the model has used in this brain for the same purpose."""
        if (model, purpose) not in self._calibrations:
            effort = None if purpose == EMBEDDING else self._settings.llm_reasoning_effort
            self._calibrations[model, purpose] = self.ledger.calibration(model, purpose, effort, self.id)
        return self._calibrations[model, purpose].applied(guess, self._settings.llm_max_output_tokens)

    def estimate(self, model: str, sizes: list[Size]) -> LlmUsage:
        total = Size.total(sizes)
        cost = cost_usd(self.price(model), total) if sizes else 0.0
        return LlmUsage(calls=len(sizes), cost_usd=cost, **total._asdict())

    def has_consent(self, model: str) -> bool:
        return self._accepted or model in self._consented or self.ledger.has_consent(model)

    def require_consent(self, model: str, sizes: list[Size]) -> None:
        """`sizes` are those of the calls that are about to be made."""
        if sizes and model not in self._consented:
            self.require_price(model)
            if self._accepted:
                self.ledger.record_consent(model)
            elif not self.ledger.has_consent(model):
                raise ConsentNeeded(model, self.estimate(model, sizes))
            self._consented.add(model)

    def expect(self, model: str, sizes: list[Size]) -> None:
        """Require consent for these calls, and add them to the estimate that bounds the bill."""
        self.require_consent(model, sizes)
        self.ledger.record_estimate(self.id, Tally(len(sizes), Size.total(sizes)))

    def count(self, more: LlmUsage) -> None:
        with self._changed:
            add_usage(self.usage, more)

    @contextmanager
    def book(self, model: str, info: CallInfo) -> Iterator[Booking]:
        """Hold room for one request while it is under way, and then charge what it cost."""
        price, booking = self.price(model), Booking()
        # No estimate bounds embeddings, so a question's vector need not wait for the ledger's history.
        expected = self.calibrated(model, info.purpose, info.guess) if info.is_chat else info.guess
        booked, started = self._reserve(model, info, price), time.monotonic()
        try:
            yield booking
        finally:
            cost = cost_usd(price, booking.size or info.most)
            # A server that counts no tokens would otherwise use the estimate up with its first replies.
            billed = booking.size or (expected if booking.outcome == "ok" else booked.held.size)
            with self._changed:
                self._in_flight -= 1
                self._changed.notify_all()
                self.count(LlmUsage(calls=1, cost_usd=cost, **(booking.size or Size(0, 0))._asdict()))
                self.ledger.settle(booked, booking.outcome, time.monotonic() - started, booking.size, cost, billed)

    def _reserve(self, model: str, info: CallInfo, price: Price | None) -> Reservation:
        with self._changed:
            while True:
                try:
                    booked = self.ledger.reserve(self.id, self._run_id() or None, model, info, price)
                except CapReached:
                    if not self._in_flight:
                        raise
                    self._changed.wait()  # Requests under way mostly cost less than they hold.
                else:
                    self._in_flight += 1
                    return booked


def add_usage(total: LlmUsage, more: LlmUsage) -> None:
    total.calls += more.calls
    total.cache_hits += more.cache_hits
    total.prompt_tokens += more.prompt_tokens
    total.completion_tokens += more.completion_tokens
    total.reasoning_tokens += more.reasoning_tokens
    total.cost_usd = None if total.cost_usd is None or more.cost_usd is None else total.cost_usd + more.cost_usd
