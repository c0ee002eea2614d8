"""What the caller of a run asks for, beside the brain's settings."""

import uuid
from dataclasses import dataclass, field
from datetime import date


@dataclass(frozen=True)
class Options:
    allow_empty: bool = False
    """Accept that what is empty or away is gone, or that the journal has lost entries."""
    strict: bool = False
    """Publish nothing if a file cannot be read."""
    yes: bool = False
    """Accept the estimate of what models will cost."""
    replace_stale: bool = False
    """Give the configured recipe to chunks that another one serves."""
    retry_pending: bool = True
    """Ask the model again about chunks that it has not answered."""
    first_day: date = date.min
    last_day: date = date.max
    """The extraction model is asked only about the sources of these days."""
    reread: bool = False
    """Parse sources and write projections again, even if they are up to date."""
    unattended: bool = False
    """A sensor or the schedule asked for it, so it gives way to a rollback."""
    waiting: tuple[str, ...] = ()
    """The sources that an early snapshot only lists."""
    sync_jobs: tuple[str, ...] = ()
    """The sync jobs to run; none means all."""
    restart_sync: bool = False
    """Sync from the beginning, whatever the cursors say."""
    budget_id: str = field(default_factory=lambda: str(uuid.uuid4()))
    """Names the command, night or backfill whose one budget the run spends from."""
