"""The whole of config.toml as one typed value, and errors that name the key and what it allows."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, cast

from pydantic import ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from brain_pipeline.config.sections import Section
from brain_pipeline.config.sections.automation import AutomationSection
from brain_pipeline.config.sections.brain import BrainSection
from brain_pipeline.config.sections.compiler import CompilerSection
from brain_pipeline.config.sections.lint import LintSection
from brain_pipeline.config.sections.memory import MemorySection, RollupsSection, SyncSection
from brain_pipeline.config.sections.neo4j import Neo4jSection
from brain_pipeline.config.sections.search import SearchSection
from brain_pipeline.config.sections.sources import SourcesSection
from brain_pipeline.config.sections.wiki import WikiSection
from brain_pipeline.core.errors import FormatVersionError, UsageError

FORMAT_VERSION = 1


class Config(Section):
    format_version: int = FORMAT_VERSION
    brain: BrainSection
    sources: SourcesSection = SourcesSection()
    neo4j: Neo4jSection = Neo4jSection()
    compiler: CompilerSection = CompilerSection()
    search: SearchSection = SearchSection()
    lint: LintSection = LintSection()
    wiki: WikiSection = WikiSection()
    memory: MemorySection = MemorySection()
    rollups: RollupsSection = RollupsSection()
    sync: SyncSection = SyncSection()
    automation: AutomationSection = AutomationSection()

    @property
    def has_ocr(self) -> bool:
        """`--no-models` has no setting for it, so that it holds for brains that were made before OCR was."""
        return self.sources.ocr == "on" or (self.sources.ocr == "auto" and self.compiler.extractor != "rules")

    @property
    def llm_judges_claims(self) -> bool:
        is_wanted = self.lint.ask_llm == "on" or (self.lint.ask_llm == "auto" and self.compiler.extractor == "hybrid")
        return is_wanted and self.lint.nli_model != "none"

    def get(self, key: str) -> Any:
        section, name = split_key(key)
        return getattr(self, section).model_dump(mode="json")[name]


def known_keys() -> dict[str, FieldInfo]:
    """Every dotted key, in the order of the file."""
    return {
        f"{section}.{name}": field
        for section, outer in Config.model_fields.items()
        if isinstance(outer.annotation, type) and issubclass(outer.annotation, Section)
        for name, field in outer.annotation.model_fields.items()
    }


def meaning_of(key: str) -> str:
    section, name = split_key(key)
    return cast("type[Section]", Config.model_fields[section].annotation).meanings()[name]


def split_key(key: str) -> tuple[str, str]:
    if key not in known_keys():
        raise UsageError(_unknown(key))
    section, _, name = key.partition(".")
    return section, name


def parse_config(values: Mapping[str, Any], origin: object) -> Config:
    version = values.get("format_version", FORMAT_VERSION)
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise FormatVersionError(origin, version, FORMAT_VERSION)
    try:
        return Config.model_validate(values)
    except ValidationError as error:
        raise UsageError(f"{origin}: " + " ".join(dict.fromkeys(map(_explain, error.errors())))) from None


def _unknown(key: str) -> str:
    keys = list(known_keys())
    close = get_close_matches(key, keys, n=1)
    allowed = [known for known in keys if known.partition(".")[0] == key.partition(".")[0]] or keys
    hint = f" Did you mean {close[0]}?" if close else ""
    return f"there is no setting {key}.{hint} Allowed: {', '.join(allowed)}."


def _explain(problem: ErrorDetails) -> str:
    key = ".".join(map(str, problem["loc"][:2]))
    if problem["type"] == "extra_forbidden" and len(problem["loc"]) <= 2:
        return _unknown(key)
    meaning = f" ({meaning_of(key)})" if key in known_keys() else ""
    if problem["type"] == "missing":
        return f"{'.'.join(map(str, problem['loc']))} is missing; add it{meaning}."
    rule = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    return f"{key} cannot be {problem['input']!r}: {rule}{meaning}."
