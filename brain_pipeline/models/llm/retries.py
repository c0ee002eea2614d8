"""The one retry loop. Every attempt is booked against the budget, and a fault that no retry mends stops them all."""

import random
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from typing import TypeVar

from brain_pipeline.core.errors import ModelError
from brain_pipeline.models.llm import transport
from brain_pipeline.models.llm.budget import Booking, Budget
from brain_pipeline.models.llm.diagnosis import LONGEST_WAIT_S
from brain_pipeline.models.llm.dialects import Dialect
from brain_pipeline.models.llm.errors import BadReply, CallFailed, CapReached
from brain_pipeline.models.llm.prompts import CallInfo, Endpoint, Size

Answer = TypeVar("Answer")
Attempt = Callable[[Booking, Dialect, bool], Answer]
"""Sends a request. The flag says whether it has had a bad reply before."""

FIRST_WAIT_S = 1.0
ATTEMPTS = {"rate_limited": 7, "unavailable": 5, "unreachable": 3, "server_error": 3, "timeout": 2}
"""How often a fault that may pass is met before giving up."""
ENDS_THE_RUN = {
    *("bad_key", "unknown_model", "not_loaded", "no_quota", "unreachable", "unavailable", "rate_limited"),
    *("effort_refused", "output_limit_refused"),
}
"""Faults that have nothing to do with the prompt."""
MAX_TIMEOUTS_IN_A_ROW = 8


class Retrier:
    """All that the threads which call one endpoint know of it."""

    def __init__(self, to: Endpoint, budget: Budget) -> None:
        self.to, self._budget = to, budget
        self._dialect = Dialect()
        self._first, self._is_tried = threading.Lock(), False
        self._stopped, self._reason = threading.Event(), ""
        self._not_before, self._timeouts = 0.0, 0

    def call(self, info: CallInfo, attempt: Attempt[Answer], bad_replies: int) -> Answer:
        """It gives up after so many `bad_replies`."""
        met: Counter[str] = Counter()
        transport.load()
        while True:
            with ExitStack() as turn:
                # The first request goes alone, so that a wrong key or a refused schema costs one and not a volley.
                if not self._is_tried:
                    turn.enter_context(self._first)
                if self._is_tried:
                    turn.close()
                dialect = self._dialect
                try:
                    return self._once(info, attempt, dialect, met)
                except CapReached:
                    raise
                except CallFailed as fault:
                    self._plan_retry(fault, met, bad_replies, dialect)

    def stop(self, reason: str) -> None:
        """Wake the threads that wait, and refuse every further request."""
        self._reason = self._reason or reason
        self._stopped.set()

    def _once(self, info: CallInfo, attempt: Attempt[Answer], dialect: Dialect, met: Counter[str]) -> Answer:
        while (left := self._not_before - time.monotonic()) > 0 and not self._stopped.wait(left):
            pass
        if self._stopped.is_set():
            raise ModelError(self._reason)
        with self._budget.book(self.to.model, info) as booking:
            try:
                answer = attempt(booking, dialect, met["bad_reply"] > 0)
            except CallFailed as fault:
                booking.outcome = fault.outcome
                # A provider charges nothing for an error, but it may finish a request that we stopped waiting for.
                if not isinstance(fault, BadReply) and fault.outcome != "timeout":
                    booking.size = Size(0, 0)
                raise
            booking.outcome, self._is_tried, self._timeouts = "ok", True, 0
            return answer

    def _plan_retry(self, fault: CallFailed, met: Counter[str], bad_replies: int, sent: Dialect) -> None:
        """Return if the request is to be sent again."""
        kind = "bad_reply" if isinstance(fault, BadReply) else fault.outcome
        met[kind] += 1
        self._timeouts = self._timeouts + 1 if kind == "timeout" else 0
        if (plainer := sent.after(kind)) != sent:
            if self._dialect == sent:  # Or another thread has met a refusal first.
                self._dialect = plainer
            return
        is_last = met[kind] >= (bad_replies if kind == "bad_reply" else ATTEMPTS.get(kind, 1))
        is_down = kind == "unreachable" and not self._is_tried
        if (is_last and kind in ENDS_THE_RUN) or is_down or self._timeouts >= MAX_TIMEOUTS_IN_A_ROW:
            self.stop(str(fault))
            raise ModelError(str(fault)) from None
        self._is_tried = True
        if is_last:
            raise fault
        if kind != "bad_reply":
            back_off = FIRST_WAIT_S * 2 ** (met[kind] - 1) * random.uniform(1, 1.25)
            wait_s = back_off if fault.retry_after_s is None else min(fault.retry_after_s, LONGEST_WAIT_S)
            # The server's trouble is every thread's, so they all wait.
            self._not_before = max(self._not_before, time.monotonic() + wait_s)
