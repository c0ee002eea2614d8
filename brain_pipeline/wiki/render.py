"""Turns a page's contents into its text, through the templates."""

import json
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from brain_pipeline.domains.spec import Domain
from brain_pipeline.wiki import markup


@dataclass(frozen=True)
class Page:
    properties: dict[str, Any]
    body: str


def render(template: str, **values: Any) -> str:
    return _templates().get_template(f"{template}.md.jinja").render(values).strip() + "\n"


def node_page(node: dict[str, Any], domain: Domain) -> Page:
    def heading(row: dict[str, Any]) -> str:
        return domain.edges[row["edge_type"]].label(outgoing=row["outgoing"])

    groups: dict[str, dict[str, Any]] = {}
    for (name, _), rows in groupby(node["relations"], key=lambda row: (heading(row), row["outgoing"])):
        listed, group = list(rows), groups.setdefault(name, {"rows": [], "total": 0})
        group["rows"] += listed
        group["total"] += listed[0]["total"]
    properties = {"type": node["node_type"], "id": markup.label(node["canonical_id"])}
    if node["aliases"]:
        properties["aliases"] = list(map(markup.label, node["aliases"]))
    values = node | {"relations": groups, "properties": json.loads(node["properties"])}
    return Page(properties, render("source" if node["is_source"] else "entity", **values))


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {"text": lambda value: markup.escape(str(value)), "count": _counted}
    environment.globals |= {"link": markup.link, "passage": markup.passage}
    return environment


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
