"""Partitions: one per brain, and one per brain and day."""

import warnings

import dagster as dg

from brain_pipeline.resources.brains import DAY
from brain_pipeline.resources.runner import PARTITIONS
from brain_pipeline.resources.tags import BRAIN

FIRST_DAY = "2025-01-01"

per_brain = dg.DynamicPartitionsDefinition(name=PARTITIONS)
# Without the offset, today would have no partition until tomorrow.
per_brain_and_day = dg.MultiPartitionsDefinition(
    {BRAIN: per_brain, DAY: dg.DailyPartitionsDefinition(start_date=FIRST_DAY, end_offset=1)}
)


def every_day_of(asset: dg.AssetsDefinition) -> dg.AssetDep:
    """A brain's asset depends on all of that brain's days."""
    with warnings.catch_warnings(action="ignore", category=dg.BetaWarning):
        return dg.AssetDep(asset, partition_mapping=dg.MultiToSingleDimensionPartitionMapping(BRAIN))
