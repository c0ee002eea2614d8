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

    _stage, _total, _done = "", 0, 0
    _began, _first, _due = 0.0, (0.0, 0), 0.0

    def start(self, stage: str, total: int | None = None) -> None:
        self._stage, self._total, self._done, self._began = stage, total or 0, 0, time.monotonic()
        self.note(f"{stage} ({total:,})" if total else stage)

    def advance(self, units: int = 1) -> None:
        now, is_first = time.monotonic(), not self._done
        self._done += units
        if is_first:
            # The pace is taken from here, as the first result may have waited for a model to load or travel. It is
            # watched for as long again, as calls that began together end together.
            self._first, self._due = (now, self._done), now + max(FIRST_ESTIMATE_S, now - self._began)
        since, done_then = self._first
        if now >= self._due and done_then < self._done < self._total:
            self._due = now + min(now - since, LONGEST_SILENCE_S)
            left = time_left((now - since) * (self._total - self._done) / (self._done - done_then))
            self.note(f"{self._stage}: {self._done:,} of {self._total:,}, {left}")


def time_left(seconds: float) -> str:
    if seconds < 90:
        return f"about {max(1, round(seconds))} s left"
    minutes = round(seconds / 60)
    return f"about {minutes} min left" if minutes < 90 else f"about {minutes // 60} h {minutes % 60} min left"
