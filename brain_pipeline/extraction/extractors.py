"""From `compiler.extractor` to its recipe. This loads no model and uses no network."""

from dataclasses import replace

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.hashing import code_version, digest
from brain_pipeline.domains.spec import Domain
from brain_pipeline.extraction.llm.prompt import instructions
from brain_pipeline.extraction.local import local_recipe
from brain_pipeline.extraction.recipes import RULES, Recipe

LLM_VERSION = 2
"""Raising it makes every LLM result stale. A change to the instructions does that by itself."""
CHOOSING_CODE = ("extraction/doubt.py", "models/heads/statements.safetensors")
"""With the local recipe, what decides which chunks `hybrid` sends to the LLM."""


def configured_recipe(brain: BrainFolder, domain: Domain) -> Recipe:
    match brain.config.compiler.extractor:
        case "llm":
            return llm_recipe(brain, domain)
        case "hybrid":
            has_vectors = brain.config.search.embedder != "none"
            choice = digest(local_recipe(brain, domain).id, has_vectors, code_version(*CHOOSING_CODE))[:16]
            return replace(llm_recipe(brain, domain), extractor="hybrid", revision=choice)
        case "local":
            return local_recipe(brain, domain)
    return RULES


def llm_recipe(brain: BrainFolder, domain: Domain) -> Recipe:
    settings = brain.config.compiler
    return Recipe(
        "llm",
        LLM_VERSION,
        settings.llm_model,
        prompt_version=settings.prompt_version,
        prompt_id=digest(instructions(brain, domain)),
        language=brain.config.brain.language,
        schema_id=domain.schema_id,
    )
