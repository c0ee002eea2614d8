"""Finds a brain's domain by its name."""

from pkgutil import resolve_name

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.errors import UsageError
from brain_pipeline.domains.spec import Domain

BUILT_IN = {"general": "brain_pipeline.domains.general:GENERAL", "studio": "brain_pipeline.domains.studio:STUDIO"}


def load_domain(brain: BrainFolder) -> Domain:
    name = brain.config.brain.domain
    if name not in BUILT_IN:
        raise UsageError(f"brain.domain cannot be {name!r}: there is no such domain. Allowed: {', '.join(BUILT_IN)}.")
    domain: Domain = resolve_name(BUILT_IN[name])
    return domain
