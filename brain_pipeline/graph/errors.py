"""Failures of the graph's backends."""

from brain_pipeline.core.errors import BrainError


class BackendError(BrainError):
    """The graph database cannot be reached, or does not hold what was loaded. The snapshot is unharmed."""


class BackendBehind(BackendError):
    """The graph database shows another snapshot, or a load into it is not finished."""
