"""Runs a stage for Dagster, and reports what it made: as an asset's results, or as events from an op."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import Any

import dagster as dg
from dagster._core.definitions.asset_checks.asset_check_evaluation import AssetCheckEvaluationTargetMaterializationData

from brain_pipeline.assets.metadata import Materialized, materialized, snapshot_checks, source_days
from brain_pipeline.assets.partitions import days_by_brain, partition_key
from brain_pipeline.assets.specs import RECIPE, upstream
from brain_pipeline.core.plurals import counted
from brain_pipeline.pipeline.inputs import Inputs
from brain_pipeline.pipeline.runner import Runner
from brain_pipeline.pipeline.stages import STAGES, Check, Stage
from brain_pipeline.resources.brains import Brains, Context
from brain_pipeline.resources.tags import INPUT_POINTER

Results = Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]

DATA_VERSION = "dagster/data_version"


def materialize(context: dg.AssetExecutionContext, brains: Brains, name: str) -> Results:
    """The body of a stage's asset. Work that is left fails the step, after what was done has been recorded."""
    stage, left = STAGES[name], list[str]()
    made: dict[dg.AssetKey, list[Materialized]] = {}
    tags: dict[str, str] = {}
    checks: list[Check] = []
    still_stale: list[tuple[str, Materialized]] = []
    keys = list(context.partition_keys)
    selected = days_by_brain(keys) if stage.per_day else dict[str, Any].fromkeys(keys)
    try:
        for brain, days in selected.items():
            with brains.open(context, brain) as runner:
                runner.selected_days, checks = days, runner.checks  # A stage with checks has one brain in a run.
                for each in _run(context, runner, stage):
                    if (asset := dg.AssetKey.from_user_string(each.asset)) not in context.selected_asset_keys:
                        continue
                    made.setdefault(asset, []).append(each)
                    if each.has_stale_chunks and RECIPE in upstream(stage):
                        still_stale.append((brain, each))
                    if each.metadata:
                        key = partition_key(brain, each.day) if stage.per_day else None
                        context.add_asset_metadata(each.metadata, asset, key)
                if RECIPE in upstream(stage):  # Dagster looked it up before the step observed it.
                    tags = _input_tags(context.instance, RECIPE, brain)
                left += filter(None, [runner.results[name].work_left])
        for asset, (first, *others) in made.items():
            version = None if others else dg.DataVersion(first.data_version or stage.code_version)
            yield dg.MaterializeResult(asset_key=asset, data_version=version, tags=tags)
        for brain, each in still_stale:  # A result's tags stand for all its days, so these get a record of their own.
            report(context, stage, each, brain)
    finally:
        yield from (dg.AssetCheckResult(**_outcome(check)) for check in checks)
    if left:
        raise dg.Failure(" ".join(left))


def run_and_report(context: dg.OpExecutionContext, runner: Runner, stage: Stage) -> None:
    """The body of a stage's op."""
    try:
        for each in _run(context, runner, stage):
            report(context, stage, each)
        for each in source_days(runner, stage, runner.days_left) if stage.group == "sources" else ():
            report(context, stage, each)
    finally:
        report_checks(context, runner.checks)


def report(context: Context, stage: Stage, made: Materialized, name: str | None = None) -> None:
    """Record a materialization with the versions that Dagster gives an asset's, so that it tells what is stale."""
    name = name or context.partition_key
    tags = {"dagster/code_version": stage.code_version, DATA_VERSION: made.data_version or stage.code_version}
    for asset, per_day in upstream(stage).items():
        # Dagster follows no dependency on hundreds of days. A day without its recipe shows as stale.
        if (stage.per_day or not per_day) and not (asset == RECIPE and made.has_stale_chunks):
            partition = partition_key(name, made.day if per_day else None)
            tags |= _input_tags_for_run(context.run.run_id, context.instance, asset, partition)
    key, partition = dg.AssetKey.from_user_string(made.asset), partition_key(name, made.day)
    context.log_event(dg.AssetMaterialization(key, partition=partition, metadata=made.metadata, tags=tags))


def report_checks(context: dg.OpExecutionContext, checks: list[Check]) -> None:
    for evaluation in evaluations(context.instance, checks, context.partition_key):
        context.log_event(evaluation)  # type: ignore[arg-type]


def recipe_change(instance: dg.DagsterInstance, inputs: Inputs) -> dg.AssetObservation | None:
    """The observation of a brain's recipe, if it is not the one that Dagster last saw."""
    name, recipe = inputs.brain.config.brain.name, inputs.recipe
    if recipe.id in _input_tags(instance, RECIPE, name).values():
        return None
    metadata = {"extractor": recipe.extractor, "model": recipe.model, "prompt_version": recipe.prompt_version}
    return dg.AssetObservation(RECIPE, partition=name, metadata=metadata, tags={DATA_VERSION: recipe.id})


def evaluations(instance: dg.DagsterInstance, checks: list[Check], brain: str) -> Iterator[dg.AssetCheckEvaluation]:
    """Each names the materialization that it judged, or the UI would show it as not run."""
    for asset, of_asset in groupby(checks, lambda check: check.asset):
        wanted = dg.AssetRecordsFilter(dg.AssetKey.from_user_string(asset), [brain])
        target = None
        for record in instance.fetch_materializations(wanted, limit=1).records:
            target = AssetCheckEvaluationTargetMaterializationData(
                storage_id=record.storage_id, run_id=record.run_id, timestamp=record.timestamp
            )
        for check in of_asset:
            yield dg.AssetCheckEvaluation(**_outcome(check), partition=brain, target_materialization_data=target)


def _run(context: Context, runner: Runner, stage: Stage) -> list[Materialized]:
    if RECIPE in upstream(stage) and (change := recipe_change(context.instance, runner.inputs)):
        context.log_event(change)
    before = runner.llm.usage.model_copy()
    runner.progress.enter(stage.name)
    result = runner.run(stage)
    if stage.name == "snapshot":
        runner.checks += snapshot_checks(runner.inputs)
    if stage.group != "outputs":  # A projection's warnings may name a page, and that is source text.
        for warning in filter(None, [*result.warnings, result.work_left]):
            context.log.warning(warning)
    totals: dict[str, Any] = {} if stage.group == "analytics" else dict(result.counts)
    if stage.asks_a_server or runner.llm.usage != before:
        spent = ((name, now, getattr(before, name)) for name, now in runner.llm.usage)
        totals |= {f"llm_{name}": "unknown" if now is None else now - (then or 0) for name, now, then in spent}
    made = list(materialized(runner, stage))
    if stage.per_day and len(made) > 1:  # On each day's record, they would be summed many times over.
        context.log.info(", ".join([counted(len(made), "day"), *(f"{name} {n}" for name, n in totals.items())]))
        return made
    return [each._replace(metadata=totals | each.metadata) for each in made]


def _outcome(check: Check) -> dict[str, Any]:
    return {
        "asset_key": dg.AssetKey.from_user_string(check.asset),
        "check_name": check.name,
        "passed": check.fault is None,
        "description": check.fault,
        "severity": dg.AssetCheckSeverity.WARN if check.is_warning else dg.AssetCheckSeverity.ERROR,
    }


@lru_cache(maxsize=32)
def _input_tags_for_run(run_id: str, instance: dg.DagsterInstance, asset: str, partition: str) -> dict[str, str]:
    """Asked once for all the readers of an input: a run does not make it again after the first has read it."""
    return _input_tags(instance, asset, partition)


def _input_tags(instance: dg.DagsterInstance, asset: str, partition: str) -> dict[str, str]:
    """The tags by which a materialization names the latest record of one of its inputs."""
    fetch = instance.fetch_observations if asset == RECIPE else instance.fetch_materializations
    version, pointer = "INITIAL", "NULL"
    for record in fetch(dg.AssetRecordsFilter(dg.AssetKey(asset), [partition]), limit=1).records:
        tags = (record.asset_event and record.asset_event.tags) or {}
        version, pointer = tags.get(DATA_VERSION, version), str(record.storage_id)
    return {f"dagster/input_data_version/{asset}": version, f"{INPUT_POINTER}/{asset}": pointer}
