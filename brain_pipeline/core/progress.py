"""How long work tells its caller what it is doing. The base class is silent; each face subclasses it."""

import time

FIRST_ESTIMATE_S = 5
LONGEST_SILENCE_S = 60


class Progress:
    seconds_left: float | None = None
    """The estimate for the whole compile, which is set before each call. None until the files are read."""

    def start(self, stage: str, total: int | None = None) -> None:
        """Begin a stage of `total` units, which ends the one before."""

    def advance(self, units: int = 1) -> None:
        """Count finished units of the current stage."""

    def note(self, message: str) -> None:
        """Tell the person who waits something that is no warning."""


class Pace:
    """Estimates what is left of a stage.

    The pace is taken from the first result on, as that may have waited for a model to load or travel. It is watched for
    as long as the first result took, as calls that began together end together.
    """

    def __init__(self, total: int | None) -> None:
        self.total, self.done = total or 0, 0
        self.left_s: float | None = None
        self._began = self._since = time.monotonic()
        self._done_then = 0

    @property
    def watched_s(self) -> float:
        return time.monotonic() - self._since

    def advance(self, units: int) -> None:
        if not self.done:
            self._since, self._done_then = time.monotonic(), units
        self.done += units
        is_known = self.watched_s >= max(FIRST_ESTIMATE_S, self._since - self._began)
        if is_known and self._done_then < self.done < self.total:
            self.left_s = self.watched_s * (self.total - self.done) / (self.done - self._done_then)
        else:
            self.left_s = None


class LineProgress(Progress):
    """For a log: it gives `note` a line for each stage, and then the time left, soon at first and then more rarely."""

    def __init__(self) -> None:
        self._stage, self._pace, self._due_s = "", Pace(None), 0.0

    def start(self, stage: str, total: int | None = None) -> None:
        self._stage, self._pace, self._due_s = stage, Pace(total), 0.0
        left = f", {time_left(self.seconds_left)}" if (self.seconds_left or 0) >= LONGEST_SILENCE_S / 2 else ""
        self.note(f"{stage} ({total:,}){left}" if total else stage + left)

    def advance(self, units: int = 1) -> None:
        pace = self._pace
        pace.advance(units)
        if pace.left_s and pace.watched_s >= self._due_s:
            self._due_s = pace.watched_s + min(pace.watched_s, LONGEST_SILENCE_S)
            self.note(f"{self._stage}: {pace.done:,} of {pace.total:,}, {time_left(self.seconds_left or pace.left_s)}")


def time_left(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 90:
        return f"about {max(1, round(seconds))} s left"
    minutes = round(seconds / 60)
    return f"about {minutes} min left" if minutes < 90 else f"about {minutes // 60} h {minutes % 60} min left"
