"""From `compiler.extractor` to its recipe and its extractor."""

from typing import TYPE_CHECKING

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.hashing import digest
from brain_pipeline.core.progress import Progress
from brain_pipeline.domains.spec import Domain
from brain_pipeline.extraction.llm.prompt import instructions
from brain_pipeline.extraction.local import LocalExtractor, local_recipe
from brain_pipeline.extraction.recipes import RULES, Extractor, Recipe

if TYPE_CHECKING:
    from brain_pipeline.models.llm import Llm

LLM_VERSION = 1
"""Raising it makes every LLM result stale. A change to the instructions does that by itself."""


def configured_recipe(brain: BrainFolder, domain: Domain) -> Recipe:
    """This loads no model and uses no network."""
    settings = brain.config.compiler
    if settings.extractor == "llm":
        return Recipe(
            "llm",
            LLM_VERSION,
            settings.llm_model,
            prompt_version=settings.prompt_version,
            prompt_id=digest(instructions(brain, domain)),
            language=brain.config.brain.language,
            schema_id=domain.schema_id,
        )
    return local_recipe(brain, domain) if settings.extractor == "local" else RULES


def open_extractor(brain: BrainFolder, domain: Domain, recipe: Recipe, llm: "Llm", progress: Progress) -> Extractor:
    """The extractor of a recipe that has a model."""
    if recipe.extractor == "llm":
        from brain_pipeline.extraction.llm.extractor import LlmExtractor

        return LlmExtractor(brain, domain, recipe, llm)
    return LocalExtractor(brain, domain, progress)
