"""Validates a caller's values, and words each error."""

from collections.abc import Iterable
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from brain_pipeline.core.errors import UsageError

MAX_SHOWN_CHARS = 60

Model = TypeVar("Model", bound=BaseModel)


def checked(model: type[Model], values: Any) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise UsageError(" ".join(_explain(model, problem) for problem in error.errors())) from None


def choices(name: str, values: str | Iterable[str] | None, allowed: Any) -> list[str]:
    """One value or several as a list, each of which is among those of the `Literal` type `allowed`."""
    chosen = as_list(values)
    if wrong := [value for value in chosen if value not in get_args(allowed)]:
        raise UsageError(f"the {name} cannot be {wrong[0]!r}. Allowed: {', '.join(get_args(allowed))}.")
    return chosen


def as_list(values: str | Iterable[str] | None) -> list[str]:
    return [values] if isinstance(values, str) else list(values or ())


def _explain(model: type[BaseModel], problem: ErrorDetails) -> str:
    name = ".".join(map(str, problem["loc"]))
    if not name:
        return f"it should be an object with the keys {', '.join(model.model_fields)}."
    if problem["type"] == "missing":
        return f"`{name}` is missing; add it."
    if problem["type"] == "extra_forbidden":
        return f"there is no key `{name}`. Allowed: {', '.join(model.model_fields)}."
    rule = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if problem["type"].startswith(("datetime", "timezone")):
        rule = "it should be a time with its zone, such as 2026-03-02T09:00:00Z"
    shown = ascii(problem["input"]) if "surrogate" in rule else repr(problem["input"])
    return f"`{name}` cannot be {shown[:MAX_SHOWN_CHARS]}: {rule}."
