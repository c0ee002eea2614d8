"""How long work tells its caller what it is doing. The base class is silent; each face subclasses it."""

import time

FIRST_ESTIMATE_S = 5
LONGEST_SILENCE_S = 60


class Progress:
    def start(self, stage: str, total: int | None = None) -> None:
        """Begin a stage of `total` units, which ends the one before."""

    def advance(self, units: int = 1) -> None:
        """Count finished units of the current stage."""

    def note(self, message: str) -> None:
        """Tell the person who waits something that is no warning."""


class LineProgress(Progress):
    """For a log: it gives `note` a line for each stage, and then the time left, soon at first and then more rarely."""

    _stage, _total, _done, _started, _due_s = "", 0, 0, 0.0, 0.0

    def start(self, stage: str, total: int | None = None) -> None:
        self._stage, self._total, self._done = stage, total or 0, 0
        self._started, self._due_s = time.monotonic(), FIRST_ESTIMATE_S
        self.note(f"{stage} ({total:,})" if total else stage)

    def advance(self, units: int = 1) -> None:
        self._done += units
        elapsed_s = time.monotonic() - self._started
        if 0 < self._done < self._total and elapsed_s >= self._due_s:
            self._due_s = elapsed_s + min(elapsed_s, LONGEST_SILENCE_S)
            left = time_left(elapsed_s * (self._total - self._done) / self._done)
            self.note(f"{self._stage}: {self._done:,} of {self._total:,}, {left}")


def time_left(seconds: float) -> str:
    if seconds < 90:
        return f"about {max(1, round(seconds))} s left"
    minutes = round(seconds / 60)
    return f"about {minutes} min left" if minutes < 90 else f"about {minutes // 60} h {minutes % 60} min left"
