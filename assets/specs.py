"""What Dagster is told of each stage, from its declaration: partitions, deps, code version, columns and automation."""

from collections.abc import Callable
from typing import Any, cast

import dagster as dg

from brain_pipeline.assets.partitions import per_brain, per_brain_and_day
from brain_pipeline.pipeline.stages import STAGES, Stage, parents
from brain_pipeline.resources.tags import BRAIN, SPANS_DAYS
from brain_pipeline.schema.live import LIVE_TABLES
from brain_pipeline.schema.table import Table
from brain_pipeline.schema.tables import TABLES

RECIPE = "recipe"
"""The external asset whose data version is a brain's configured recipe."""

_TABLE_NAMES = {
    "raw_files": "sources",
    "parsed_chunks": "chunks",
    "memory_candidates": "memories",
    "page_plan": "wiki_pages",
    "lint_report": "lint_findings",
}


def table_of(asset: str) -> Table | None:
    """The table that has a row for each of an asset's own."""
    return (TABLES | LIVE_TABLES).get(_TABLE_NAMES.get(asset, asset))


def upstream(stage: Stage) -> dict[str, bool]:
    """Each asset that a stage depends on, and whether that has a partition per day."""
    assets = {asset: parent.per_day for parent in parents(stage) for asset in parent.assets}
    return assets | ({RECIPE: False} if f"[{RECIPE}]" in stage.reads else {})


def stage_asset(name: str, **more: Any) -> Callable[[Callable[..., Any]], dg.AssetsDefinition]:
    """`@dg.asset`, with all that the list of stages knows."""
    return cast("Callable[[Callable[..., Any]], dg.AssetsDefinition]", dg.asset(**declared(name), **more))


def declared(name: str, asset: str | None = None) -> dict[str, Any]:
    """The arguments of `@asset` for a stage, or of `AssetSpec` for one `asset` of its several."""
    stage = STAGES[name]
    across = dg.MultiToSingleDimensionPartitionMapping(BRAIN)
    deps = [
        dg.AssetDep(key, partition_mapping=None if per_day == stage.per_day else across)
        for key, per_day in upstream(stage).items()
    ]
    arguments: dict[str, Any] = {"deps": deps, "group_name": stage.group, "code_version": stage.code_version}
    if table := table_of(asset or name):
        columns = [
            dg.TableColumn(column.name, column.type.value, column.meaning, dg.TableColumnConstraints(column.nullable))
            for column in table.columns
        ]
        arguments["metadata"] = {"dagster/table_name": table.name, "dagster/column_schema": dg.TableSchema(columns)}
    if stage.per_day:
        return arguments | {"partitions_def": per_brain_and_day, "backfill_policy": dg.BackfillPolicy.single_run()}
    follows = stage.group in ("learning", "graph", "outputs")
    return arguments | {"partitions_def": per_brain, "automation_condition": _after_days(stage) if follows else None}


def check_spec(asset: str, name: str, description: str | None = None) -> dg.AssetCheckSpec:
    """A check whose results are kept for each brain."""
    key = dg.AssetKey.from_user_string(asset)
    return dg.AssetCheckSpec(name, asset=key, description=description, partitions_def=per_brain)


def _after_days(stage: Stage) -> dg.AutomationCondition[Any]:
    """Follow days that were materialized on their own, once their run or backfill has ended."""
    when = dg.AutomationCondition
    is_due: dg.AutomationCondition[Any] = when.any_deps_match(when.will_be_requested())
    if days := [key for key, per_day in upstream(stage).items() if per_day]:
        by_a_run = when.any_new_update_has_run_tags(tag_keys={BRAIN})  # gc reports old days again, outside any run.
        alone = when.newly_updated() & by_a_run & ~when.all_new_updates_have_run_tags(tag_keys={SPANS_DAYS})
        is_due |= when.any_deps_match(alone).allow(dg.AssetSelection.assets(*days))
    return (is_due.since_last_handled() & ~when.any_deps_in_progress() & ~when.in_progress()).with_label("after_days")
