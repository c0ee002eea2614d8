"""One estimate for a whole compile, from what each stage should cost and how long the finished ones took."""

import json
import time
from collections import deque
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from brain_pipeline.core.files import write_atomically
from brain_pipeline.core.interrupts import raise_lost_interrupt
from brain_pipeline.core.progress import Pace, Progress

WRITE_INTERVAL_S = 1
TRUSTED_S = 5
"""The expected times count as this much work that went as planned, so that one odd stage does not decide the pace."""


class Forecast(Progress):
    """Passes progress on to a face, with the estimate. Once a stage is entered, `file` has both for other processes."""

    def __init__(self, face: Progress, file: Path) -> None:
        self.face, self._file = face, file
        self._started_at: str | None = None
        self._step, self._pace, self._written = "", Pace(None), 0.0
        self._later: deque[tuple[str, float]] | None = None
        self._entered, self._stage_s = time.monotonic(), 0.0
        self._taken_s = self._expected_s = float(TRUSTED_S)

    def expect(self, stages: Iterable[tuple[str, float]]) -> None:
        """The stages that are to come, in order, each with its seconds on a usual machine, or 0 if nobody can say."""
        self._later = deque(stages)

    def enter(self, stage: str) -> None:
        raise_lost_interrupt()
        self._started_at = self._started_at or datetime.now(UTC).isoformat()
        if self._stage_s:
            self._taken_s += time.monotonic() - self._entered
            self._expected_s += self._stage_s
        self._entered, self._stage_s, self._pace = time.monotonic(), 0.0, Pace(None)
        if self._later and stage in dict(self._later):
            while (first := self._later.popleft())[0] != stage:
                pass
            self._stage_s = first[1]

    def start(self, stage: str, total: int | None = None) -> None:
        self._step, self._pace = stage, Pace(total)
        self._update(is_due=True)
        self.face.start(stage, total)

    def advance(self, units: int = 1) -> None:
        self._pace.advance(units)
        self._update(is_due=time.monotonic() - self._written >= WRITE_INTERVAL_S)
        self.face.advance(units)

    def note(self, message: str) -> None:
        self.face.note(message)

    def _estimate(self) -> float | None:
        if self._later is None:
            return None
        spent, left, slowness = time.monotonic() - self._entered, self._pace.left_s, self._taken_s / self._expected_s
        if left is None:
            left = max(0.0, self._stage_s * slowness - spent)
        if self._stage_s:
            slowness = (self._taken_s + spent + left) / (self._expected_s + self._stage_s)
        return left + slowness * sum(seconds for _, seconds in self._later)

    def _update(self, *, is_due: bool) -> None:
        raise_lost_interrupt()
        self.face.seconds_left = left = self._estimate()
        if is_due and self._started_at:
            state = {
                "started_at": self._started_at,
                "step": self._step,
                "done": self._pace.done,
                "total": self._pace.total or None,
                "seconds_left": None if left is None else round(left),
            }
            write_atomically(self._file, json.dumps(state), durable=False)
            self._written = time.monotonic()
