"""What the dbt project declares. Reading its files takes milliseconds, where asking dbt would take seconds."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from brain_pipeline.core.layout import package_path

PROJECT = package_path("dbt_project")
SOURCE = "brain"
"""The name of the dbt source, and of the database that holds its tables."""
ALL_TESTS = "dbt_tests"
"""The name of the check that sums up a mart's tests."""

_REFERENCE = re.compile(r"\bref\('(\w+)'\)")


@dataclass(frozen=True)
class Model:
    name: str
    layer: str
    """`staging` or `marts`."""
    description: str
    columns: dict[str, str]
    """Each described column's meaning."""
    parents: list[str]
    """The models that it selects from."""
    types: dict[str, str]
    """Each described column's DuckDB type."""
    tests: list[str]
    """The names of its dbt tests."""


@cache
def models() -> list[Model]:
    return [model for layer in ("staging", "marts") for model in _layer(PROJECT / "models" / layer)]


def mart_names() -> list[str]:
    return [model.name for model in models() if model.layer == "marts"]


def _layer(folder: Path) -> list[Model]:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return [
        Model(
            name=model["name"],
            layer=folder.name,
            description=model["description"],
            columns={column["name"]: column["description"] for column in model.get("columns", [])},
            parents=sorted(set(_REFERENCE.findall((folder / f"{model['name']}.sql").read_text(encoding="utf-8")))),
            types={column["name"]: column["data_type"] for column in model.get("columns", [])},
            tests=_test_names(model),
        )
        for model in yaml.load((folder / f"_{folder.name}.yml").read_bytes(), loader)["models"]
    ]


def _test_names(model: dict[str, Any]) -> list[str]:
    """A test is written as `kind: {name: ...}`, under the model or under one of its columns."""
    tests = [test for owner in (model, *model.get("columns", [])) for test in owner.get("data_tests", [])]
    return [settings["name"] for test in tests for settings in test.values()]
