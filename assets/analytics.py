"""The dbt models as assets, and their tests as checks.

They are read from the project's YAML. dagster-dbt would add seconds to the start of every run, compiles included.
"""

import dagster as dg

from brain_pipeline.analytics.dbt_models import ALL_TESTS, Model, models
from brain_pipeline.assets.reporting import Results, materialize
from brain_pipeline.assets.specs import check_spec, declared
from brain_pipeline.resources.brains import BrainsResource

_KEYS = {model.name: f"{model.layer}/{model.name}" for model in models()}


def _spec(model: Model) -> dg.AssetSpec:
    arguments = declared("marts")
    if model.parents:
        arguments["deps"] = [dg.AssetKey.from_user_string(_KEYS[parent]) for parent in model.parents]
    if model.columns:
        columns = [dg.TableColumn(name, model.types[name], meaning) for name, meaning in model.columns.items()]
        arguments["metadata"] = {"dagster/column_schema": dg.TableSchema(columns)}
    return dg.AssetSpec([model.layer, model.name], **arguments, description=model.description, kinds={"dbt", "duckdb"})


@dg.multi_asset(
    specs=list(map(_spec, models())),
    check_specs=[
        check_spec(_KEYS[model.name], name, "All of its dbt tests pass." if name == ALL_TESTS else "A dbt test.")
        for model in models()
        if model.layer == "marts"
        for name in (ALL_TESTS, *model.tests)
    ],
)
def dbt_models(context: dg.AssetExecutionContext, brains: BrainsResource) -> Results:
    yield from materialize(context, brains, "marts")
