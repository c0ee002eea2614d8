"""Recipes, and their stored results. A result is stored under all that its model was shown, and its recipe."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.hashing import digest
from brain_pipeline.extraction.context import Context
from brain_pipeline.lake.manifest import RULES_RECIPE
from brain_pipeline.models.results import ResultStore
from brain_pipeline.schema.documents import Chunk
from brain_pipeline.schema.facts import Facts

PAID = ("llm", "hybrid")
"""The extractors that call an LLM."""


@dataclass(frozen=True)
class Recipe:
    """All but the text that decides what a model extracts."""

    extractor: str
    version: int = 0
    model: str | None = None
    revision: str | None = None
    prompt_version: str | None = None
    prompt_id: str | None = None
    language: str | None = None
    schema_id: str | None = None

    @cached_property
    def id(self) -> str:
        # Unset fields are left out, so that adding one later makes no stored result stale.
        fields = {name: value for name, value in asdict(self).items() if value is not None}
        return RULES_RECIPE if self == RULES else digest(fields)[:16]

    @property
    def is_paid(self) -> bool:
        return self.extractor in PAID

    @property
    def shows_context(self) -> bool:
        """Whether its results are stored under their `Context` too. The first prompt showed only text and title."""
        return self.is_paid and self.version > 1

    def outdates(self, other: Mapping[str, Any]) -> bool:
        """Whether a manifest's recipe is an earlier form of this free one, so that a compile redoes its results.

        The choice of another model is a person's, and waits for their backfill.
        """
        is_local = self.extractor == other.get("extractor") == "local"
        return is_local and (self.version != other["version"] or self.model == other["model"])

    def reprompts(self, other: Mapping[str, Any]) -> bool:
        """Whether a manifest's recipe has this paid one's settings, and the prompt of an earlier release."""
        has_settings = all(getattr(self, name) == other.get(name) for name in ("extractor", "model", "prompt_version"))
        return self.is_paid and has_settings and other["version"] < self.version


RULES = Recipe("rules")
"""Rules cost nothing and always run again, so their recipe never changes."""


class Text(NamedTuple):
    key: str
    title: str
    text: str
    chunk: Chunk | None = None
    """Only for a recipe that shows the context."""

    @property
    def context(self) -> Context:
        return Context.of(self.chunk) if self.chunk else Context()

    @property
    def bare(self) -> "Text":
        """As a model gets it that is shown no context."""
        return Text(self.chunk.text_key, self.title, self.text) if self.chunk else self


@dataclass(frozen=True)
class Result:
    """What a model found in one text, which may be nothing, and where that came from."""

    facts: Facts
    model_id: str
    prompt_version: str | None
    run_id: str
    extracted_at: str
    local: "Result | None" = None
    """For `hybrid`, the local model's relations that stand beside the LLM's facts."""

    @property
    def is_llm(self) -> bool:
        return self.prompt_version is not None

    def to_json(self) -> dict[str, Any]:
        value = vars(self) | {"facts": self.facts.to_json()}
        del value["local"]
        return value | {"local": self.local.to_json()} if self.local else value

    @classmethod
    def from_json(cls, value: dict[str, Any]) -> "Result":
        local = cls.from_json(value["local"]) if "local" in value else None
        return cls(**value | {"facts": Facts.from_json(value["facts"]), "local": local})


Results = Mapping[str, Result | None]
"""By text key. None stands for a text that an LLM has yet to answer."""


class Extractor(Protocol):
    def extract(self, texts: Sequence[Text]) -> Iterator[dict[str, Facts]]:
        """Yield facts by text key as they arrive. A text that is never answered stays pending."""
        ...


class ExtractionStore:
    def __init__(self, brain: BrainFolder) -> None:
        self._store = ResultStore(brain.cache / "extractions.sqlite")
        self.kept_open = self._store.kept_open

    def held(self, recipe_id: str, keys: Iterable[str]) -> set[str]:
        return set(keys) if recipe_id == RULES_RECIPE else self._store.held(recipe_id, keys)

    def put(self, recipe_id: str, results: Mapping[str, Result]) -> None:
        self._store.put(recipe_id, {key: json.dumps(result.to_json()).encode() for key, result in results.items()})

    def get(self, recipe_id: str, keys: Iterable[str]) -> dict[str, Result]:
        return {key: Result.from_json(json.loads(value)) for key, value in self._store.get(recipe_id, keys).items()}
