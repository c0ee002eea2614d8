"""The tags of runs and jobs."""

BRAIN = "brain"
"""The brain's name. It is also the name of the partitions' dimension."""
BUDGET = "brain/budget"
"""The command, night or backfill whose one budget the run spends from."""
TRIGGER = "brain/trigger"
"""Why a sensor or the schedule asked for the run. One without it was asked for by a person."""
NIGHT = "brain/night"
"""The local time of the night that the run stands for."""
UNDER_LOCK = "brain/under_lock"
"""The run's caller holds the brain's lock from before its start until after its end."""
KILLED = "brain/killed"
"""The run's process died without a word."""
NIGHTLY_ORDER = "brain/nightly_order"

BACKFILL = "dagster/backfill"
NAMING_A_BRAIN = ("dagster/partition", f"dagster/partition/{BRAIN}")
"""Dagster's own tags for the run of a brain, and for that of a brain's day. Runs from the UI have no others."""
