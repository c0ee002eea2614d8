"""Graph records: nodes and edges that a person or a program states outright, one JSON object a line."""

import json
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, ValidationError, field_validator

ENDING = ".graph.jsonl"
FORMAT = "graph"
AT = "at"
"""The property that says when something happened, as RFC 3339 in UTC. Every type may have it."""


def _usable_id(value: str) -> str:
    if not value.isprintable() or " > " in f" {value} ":
        raise ValueError("an id holds no control character, and no > between spaces")
    return value


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Id = Annotated[Text, StringConstraints(max_length=1000), AfterValidator(_usable_id)]


class _Record(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)

    type: Text
    at: str | None = None
    properties: dict[str, Any] | None = None

    @field_validator("at", mode="before")
    @classmethod
    def _in_utc(cls, value: object) -> str | None:
        if value is None:
            return None
        try:
            moment = datetime.fromisoformat(value.isoformat() if isinstance(value, date) else str(value).upper())
            return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).isoformat().replace("+00:00", "Z")
        except (ValueError, OverflowError):
            raise ValueError("write a time such as 2026-03-02T09:00:00Z, or a date") from None

    @property
    def stated(self) -> dict[str, Any]:
        """The properties with `at`. One that is null states nothing."""
        stated = {name: value for name, value in (self.properties or {}).items() if value is not None}
        return stated | ({AT: self.at} if self.at else {})

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True, exclude_defaults=True)


class NodeRecord(_Record):
    id: Id
    name: Text
    aliases: list[Text] = []


class EdgeRecord(_Record):
    start: Id = Field(alias="from")
    end: Id = Field(alias="to")


Record = NodeRecord | EdgeRecord


def parse_record(value: object) -> Record:
    """Raises a `ValueError` that says what to correct."""
    if not isinstance(value, Mapping):
        raise ValueError("a record is a JSON object")
    is_edge = "from" in value or "to" in value
    try:
        record = (EdgeRecord if is_edge else NodeRecord).model_validate(dict(value))
        json.dumps(record.properties, allow_nan=False, ensure_ascii=False).encode()
    except ValidationError as error:
        raise ValueError("; ".join(_explain(problem) for problem in error.errors())) from None
    except (TypeError, ValueError):
        raise ValueError("`properties` holds a value that JSON cannot, such as NaN") from None
    if isinstance(record, EdgeRecord) and record.start == record.end:
        raise ValueError("an edge joins two different nodes")
    return record


def record_lines(records: Iterable[object]) -> str:
    """The text of a `*.graph.jsonl` source."""
    return "".join(json.dumps(parse_record(record).to_json(), ensure_ascii=False) + "\n" for record in records)


def _explain(problem: Mapping[str, Any]) -> str:
    key = problem["loc"][0] if problem["loc"] else "the record"
    if problem["type"] == "missing":
        return f"`{key}` is missing"
    if problem["type"] == "extra_forbidden":
        return f"`{key}` is no key of a record, so put it under `properties`"
    return f"`{key}`: {problem['msg'].removeprefix('Value error, ').replace('Input should', 'it should')}"
