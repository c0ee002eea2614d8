"""Reads a reply into claims. One malformed claim is set aside; a reply of the wrong shape is no answer at all."""

from dataclasses import dataclass, field
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from brain_pipeline.extraction.llm.prompt import REPLY_FORM
from brain_pipeline.models.llm import json_object

UNSTATED_CONFIDENCE = 0.9
"""The prompt asks for a confidence only where the model is unsure."""


class Claim(BaseModel):
    """What a model says, before it is held to the text."""

    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True, defer_build=True)

    quote: str = ""
    confidence: float = Field(default=UNSTATED_CONFIDENCE, ge=0, le=1)

    @field_validator("confidence", mode="before")
    @classmethod
    def _from_percent(cls, value: Any) -> Any:
        return value / 100 if type(value) in (int, float) and 10 < value <= 100 else value

    @property
    def payload(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True, exclude_unset=True)


class TypedClaim(Claim):
    type: str
    properties: dict[str, Any] = {}

    @field_validator("properties")
    @classmethod
    def _without_blanks(cls, properties: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in properties.items() if value not in (None, "")}


class NodeClaim(TypedClaim):
    name: str = Field(min_length=1)
    aliases: list[str] = []


class EdgeClaim(TypedClaim):
    start: str = Field(alias="from")
    end: str = Field(alias="to")
    label: str = ""


class StatementClaim(Claim):
    kind: str
    topic: str = ""
    owner: str = ""


Kind = TypeVar("Kind", NodeClaim, EdgeClaim, StatementClaim)


@dataclass
class Claims:
    nodes: list[NodeClaim] = field(default_factory=list)
    edges: list[EdgeClaim] = field(default_factory=list)
    statements: list[StatementClaim] | None = None
    """None if the reply does not speak of them."""
    malformed: list[Any] = field(default_factory=list)


def read_reply(reply: str) -> Claims:
    """Raises `ValueError` for a reply that is no answer."""
    value, claims = json_object(reply), Claims()
    if not (isinstance(value.get("nodes"), list) and isinstance(value.get("edges"), list)):
        raise ValueError('it lacks the lists "nodes" and "edges"')
    if value["nodes"] == REPLY_FORM["nodes"]:
        raise ValueError("it repeats the empty form")
    claims.nodes = _claims(NodeClaim, value["nodes"], claims.malformed)
    if claims.malformed and not claims.nodes:
        raise ValueError('none of its nodes has a "type" and a "name"')
    claims.edges = _claims(EdgeClaim, value["edges"], claims.malformed)
    if isinstance(statements := value.get("statements"), list):
        claims.statements = _claims(StatementClaim, statements, claims.malformed)
    elif statements is not None:
        claims.malformed.append({"statements": statements})
    return claims


def _claims(kind: type[Kind], items: list[Any], malformed: list[Any]) -> list[Kind]:
    claims = []
    for item in items:
        stated = {key: value for key, value in item.items() if value is not None} if isinstance(item, dict) else item
        try:
            claims.append(kind.model_validate(stated))
        except ValidationError:
            malformed.append(item)
    return claims
