"""Finds a brain's domain: one that is built in, a plugin's, or one declared in a TOML file."""

import sys
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.errors import UsageError, describe
from brain_pipeline.core.hashing import digest, digest_file
from brain_pipeline.domains.spec import Domain
from brain_pipeline.domains.validation import faults
from brain_pipeline.schema.reports import Report

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINTS = "brain_pipeline.domains"
BUILT_IN = {name: f"brain_pipeline.domains.{name}:{name.upper()}" for name in ("general", "studio", "tj")}


class InstalledDomain(Report):
    name: str
    origin: str
    """`built in`, or the package that provides it."""
    description: str = ""
    node_types: list[str] = []
    edge_types: list[str] = []
    error: str | None = None
    """Why it cannot be loaded."""


def load_domain(brain: BrainFolder) -> Domain:
    name = brain.config.brain.domain
    if not name.lower().endswith(".toml"):
        return named_domain(name)
    from brain_pipeline.domains.toml_domain import read_domain

    path = brain.root / Path(name).expanduser()
    domain = read_domain(path, named_domain)
    if found := list(faults(domain)):
        raise UsageError(f"the domain {path} needs correcting: {'; '.join(found)}.")
    return domain


def named_domain(name: str) -> Domain:
    """Only the plugin that is asked for is imported, so a broken one stops no brain that does not use it."""
    if name in BUILT_IN:
        domain: Domain = resolve_name(BUILT_IN[name])
        return domain
    plugins = _plugins()
    offers = [plugin for plugin in plugins if plugin.name == name]
    if not offers:
        names = ", ".join(dict.fromkeys([*BUILT_IN, *(plugin.name for plugin in plugins)]))
        raise UsageError(
            f"brain.domain cannot be {name!r}: there is no such domain. Allowed: {names}, or the path of a .toml file. "
            "A plugin's domain needs its package installed."
        )
    if len(offers) > 1:
        raise UsageError(
            f"{' and '.join(map(_package, offers))} each provide the domain {name}. Uninstall all but one."
        )
    return _load_plugin(offers[0])


def installed_domains() -> list[InstalledDomain]:
    """Every built-in domain and plugin, each loaded to see whether it can be."""
    listed = [_described(name, "built in") for name in BUILT_IN]
    for plugin in _plugins():
        if plugin.name in BUILT_IN:
            error = "a built-in domain has this name, so the plugin is never used. Rename its entry point."
            listed.append(InstalledDomain(name=plugin.name, origin=_package(plugin), error=error))
        else:
            listed.append(_described(plugin.name, _package(plugin)))
    return listed


def _described(name: str, origin: str) -> InstalledDomain:
    try:
        domain = named_domain(name)
    except UsageError as error:
        return InstalledDomain(name=name, origin=origin, error=str(error))
    types = {"node_types": list(domain.nodes), "edge_types": list(domain.edges)}
    return InstalledDomain.model_validate({"name": name, "origin": origin, "description": domain.description} | types)


def _plugins() -> list["EntryPoint"]:
    from importlib.metadata import entry_points

    return sorted(entry_points(group=ENTRY_POINTS), key=lambda plugin: plugin.name)


def _package(plugin: "EntryPoint") -> str:
    return f"{plugin.dist.name} {plugin.dist.version}" if plugin.dist else plugin.module


def _load_plugin(plugin: "EntryPoint") -> Domain:
    try:
        domain = plugin.load()
        found = list(faults(domain)) if isinstance(domain, Domain) else [f"{plugin.value} is no Domain"]
    except (Exception, SystemExit) as error:  # A plugin's import can raise anything.
        found = [describe(error)]
    if found:
        raise UsageError(
            f"the domain plugin {plugin.name} ({_package(plugin)}) failed to load: {'; '.join(found)}. "
            "Upgrade or mend that package, or set brain.domain to another."
        )
    versioned: Domain = replace(domain, version=digest(domain.version, _package(plugin), _code_of(plugin.module)))
    return versioned


def _code_of(module_name: str) -> list[str]:
    """Digests of a plugin's files, so that an edit to its hooks makes them run again."""
    module = sys.modules[module_name]
    home = sys.modules[module.__package__] if module.__package__ else None
    files = sorted(Path(next(iter(home.__path__))).rglob("*.py")) if home else [Path(module.__file__ or "")]
    return [digest_file(path) for path in files if path.is_file()]
