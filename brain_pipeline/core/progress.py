"""How long work tells its caller what it is doing. The base class is silent; each face subclasses it."""


class Progress:
    def start(self, stage: str, total: int | None = None) -> None:
        """Begin a stage of `total` units, which ends the one before."""

    def advance(self, units: int = 1) -> None:
        """Count finished units of the current stage."""

    def note(self, message: str) -> None:
        """Tell the person who waits something that is no warning."""
