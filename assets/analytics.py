"""The dbt models as assets. They are no part of a compile, because dbt takes seconds."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import dagster as dg

from brain_pipeline.analytics.dbt_models import Model, mart_names, models
from brain_pipeline.assets.graph import snapshot
from brain_pipeline.assets.jobs import nightly
from brain_pipeline.assets.metadata import ROW_COUNT
from brain_pipeline.assets.partitions import per_brain
from brain_pipeline.resources.brains import Brains

if TYPE_CHECKING:
    from brain_pipeline.analytics.dbt_run import Outcome

GROUP = "analytics"
TESTS = "dbt_tests"

_KEYS = {model.name: dg.AssetKey([model.layer, model.name]) for model in models()}


def _spec(model: Model) -> dg.AssetSpec:
    columns = [dg.TableColumn(name, "", meaning) for name, meaning in model.columns.items()]
    return dg.AssetSpec(
        _KEYS[model.name],
        deps=[_KEYS[parent] for parent in model.parents] or [snapshot],
        description=model.description,
        metadata={"dagster/column_schema": dg.TableSchema(columns)} if columns else None,
        group_name=GROUP,
        kinds={"dbt", "duckdb"},
        partitions_def=per_brain,
    )


@dg.multi_asset(
    specs=list(map(_spec, models())),
    check_specs=[dg.AssetCheckSpec(TESTS, asset=_KEYS[name], description="Its dbt tests.") for name in mart_names()],
)
def dbt_models(
    context: dg.AssetExecutionContext, brains: dg.ResourceParam[Brains]
) -> Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]:
    from brain_pipeline.analytics.dbt_run import MartsFailed, build_marts

    try:
        with brains.open(context) as build:
            report, outcomes = build_marts(build.snapshot, build.progress)
    except MartsFailed as failure:
        yield from _checks(failure.outcomes)
        raise
    for name, key in _KEYS.items():
        rows = {ROW_COUNT: report.marts[name]} if name in report.marts else {}
        yield dg.MaterializeResult(asset_key=key, metadata={"snapshot": report.snapshot, **rows})
    yield from _checks(outcomes)


def _checks(outcomes: "list[Outcome]") -> Iterator[dg.AssetCheckResult]:
    for name in mart_names():
        if tests := [outcome for outcome in outcomes if outcome.model == name]:
            failed = [test.name for test in tests if test.fault]
            description = f"Failed: {', '.join(failed)}." if failed else f"{len(tests)} passed."
            yield dg.AssetCheckResult(
                asset_key=_KEYS[name], check_name=TESTS, passed=not failed, description=description
            )


analytics = dg.define_asset_job(
    "analytics",
    dg.AssetSelection.groups(GROUP),
    description="Builds and tests the dbt models on one brain's current snapshot.",
    tags=nightly(10),
)
