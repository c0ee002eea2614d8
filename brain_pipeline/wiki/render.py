"""Turns a page's contents into its text, through the brain's own templates, the domain's and the built-in ones."""

import json
import re
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, DictLoader, FileSystemLoader, PrefixLoader, TemplateError

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.errors import UsageError
from brain_pipeline.core.hashing import code_version, digest, digest_file
from brain_pipeline.core.names import slug
from brain_pipeline.domains.spec import Domain
from brain_pipeline.linking.properties import CONFLICTING
from brain_pipeline.wiki import markup
from brain_pipeline.wiki.page import NOTES_HINT, Page
from brain_pipeline.wiki.phrases import Phrases
from brain_pipeline.wiki.sandbox import Sandbox

ENDING = ".md.jinja"
_RESERVED = ("title", "type", "id", "aliases", "tags", "cssclasses")


class Renderer:
    def __init__(self, brain: BrainFolder, domain: Domain) -> None:
        self._domain, self._folder = domain, brain.root / "templates"
        self.phrases, self._settings = Phrases(brain.config.brain.language), brain.config.brain
        self._period = brain.config.wiki.period
        built_in = FileSystemLoader(Path(__file__).with_name("templates"))
        of_domain = DictLoader(
            {f"{name}{ENDING}": spec.template for name, spec in domain.nodes.items() if spec.template}
        )
        loaders = [FileSystemLoader(self._folder), of_domain, built_in, PrefixLoader({"default": built_in})]
        helpers = {"link": markup.link, "passage": markup.passage, "t": self.phrases, "cite": _cite}
        self._templates = Sandbox(ChoiceLoader(loaders), helpers | {"namespace_folder": self._settings.vault_namespace})
        self._templates.filters |= {"text": lambda value: markup.escape(_plain(value)), "count": self.phrases.count}
        self._template = cache(self._templates.get_template)
        self._names = set(self._templates.list_templates())

    @property
    def own_files(self) -> list[Path]:
        """The brain's templates and their folder, which need not exist."""
        return [self._folder, *sorted(path for path in self._folder.rglob("*") if path.is_file())]

    @property
    def stamp(self) -> str:
        """A digest of all but its rows that decides a page's text."""
        own = [(path.name, digest_file(path)) for path in self.own_files[1:]]
        code = code_version("wiki", "statements", "extraction", "lake/delta.py")
        return digest(code, self._domain.fingerprint, self._settings.language, self._period, own)

    def page(self, template: str, properties: dict[str, Any], /, **values: Any) -> Page:
        try:
            body = self._template(template + ENDING).render(values)
        except (TemplateError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            line = f" at line {number}" if (number := getattr(error, "lineno", None)) else ""
            raise UsageError(
                f"the template {template}{ENDING} failed{line}: {error}. Correct it in {self._folder}, or delete it "
                "there to get the built-in one."
            ) from error
        hint = self.phrases(NOTES_HINT)
        return Page(properties, body.strip() + "\n", self.phrases("Notes"), hint)

    def node_page(self, node: dict[str, Any]) -> Page:
        node_type, stated = node["node_type"], json.loads(node["properties"])
        template = node_type if node_type + ENDING in self._names else "source" if node["is_source"] else "entity"
        values = node | {"relations": self._grouped(node["relations"]), "properties": stated}
        values["facts"] = _standing(node["facts"], stated)
        return self.page(template, self._frontmatter(node, stated), **values)

    def meeting_page(self, meeting: dict[str, Any]) -> Page:
        properties = {"type": "Minutes", "date": meeting["day"].isoformat(), "tags": ["brain/minutes"]}
        return self.page("minutes", properties | _listed(meeting), **meeting)

    def _frontmatter(self, node: dict[str, Any], stated: dict[str, Any]) -> dict[str, Any]:
        """Only declared properties are sure to be flat, and to have one type across the vault."""
        properties = {"title": markup.label(node["name"]), "type": node["node_type"], "id": node["canonical_id"]}
        declared = self._domain.nodes[node["node_type"]].properties
        for name in declared:
            if name not in _RESERVED and isinstance(value := stated.get(name), str | int | float):
                properties[name] = markup.label(value) if isinstance(value, str) else value
        if days := [file["stated_on"] for file in node["files"] if file["stated_on"]]:
            properties["date"] = days[0].isoformat()
        for days_named in node["named"]:
            properties |= {"first_named": str(days_named["first_day"]), "last_named": str(days_named["last_day"])}
        if node["is_source"] or node["is_person"]:
            properties = properties | {k: v for k, v in _listed(node).items() if k not in declared}
        tags = [f"brain/{slug(node['node_type'])}", *(_tag(tag) for file in node["files"] for tag in file["tags"])]
        aliases = map(markup.label, node["aliases"])
        return properties | {"aliases": list(dict.fromkeys(aliases)), "tags": list(dict.fromkeys(filter(None, tags)))}

    def _grouped(self, relations: list[dict[str, Any]]) -> dict[str, dict[str, Any]]:
        """An undirected type's edges come from both ends, and stand under one heading."""
        groups: dict[str, dict[str, Any]] = {}
        for (edge_type, outgoing), rows in groupby(relations, key=lambda row: (row["edge_type"], row["outgoing"])):
            heading = self.phrases(self._domain.edges[edge_type].label(outgoing=outgoing))
            listed, group = (
                list(rows),
                groups.setdefault(heading, {"type": edge_type, "outgoing": outgoing, "rows": [], "total": 0}),
            )
            group["rows"] += listed
            group["total"] += listed[0]["total"]
        return groups


def _listed(page: dict[str, Any]) -> dict[str, list[str]]:
    """The properties by which Bases and Dataview list what still holds.

    Each decision and task is on the page that states it last, and a task also on its owner's.
    """
    is_theirs = page.get("is_person", False)
    decisions = [row for row in page["decisions"] if row["status"] == "standing" and row.get("is_latest")]
    tasks = [row for row in page["tasks"] if row["status"] == "open" and (is_theirs or row["is_latest"])]
    lists = {
        "decisions": [row["quote"] for row in decisions],
        "open_tasks": [row["quote"] + (f" ({row['due_on']})" if row["due_on"] else "") for row in tasks],
        "task_owners": [] if is_theirs else sorted({row["owner"] for row in tasks if row["owner"]}),
    }
    return {name: list(map(markup.label, values)) for name, values in lists.items() if values}


def _standing(facts: list[dict[str, Any]], stated: dict[str, Any]) -> list[dict[str, Any]]:
    """The values that the type's conflict policy has left in the graph: one, or all of those that it flags."""
    read = [fact | {"value": json.loads(fact["value"])} for fact in facts]
    disputed = stated.get(CONFLICTING, {}) if facts else {}
    return [fact for fact in read if fact["value"] in disputed.get(fact["name"], [stated.get(fact["name"])])]


def _cite(row: dict[str, Any], text: str | None = None) -> str:
    return markup.link(row["source_page"], text or row["source_title"], row["chunk_id"])


def _plain(value: object) -> str:
    return ", ".join(map(_plain, value)) if isinstance(value, list) else str(value)


def _tag(name: str) -> str:
    """Obsidian's tags have no spaces or punctuation, and are not numbers."""
    tag = re.sub(r"[^\w/-]+", "-", name).strip("-/")
    return "" if tag.isdigit() else tag
