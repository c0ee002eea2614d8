"""From `compiler.extractor` to its recipe and its extractor."""

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.progress import Progress
from brain_pipeline.domains.spec import Domain
from brain_pipeline.extraction.local import LocalExtractor, local_recipe
from brain_pipeline.extraction.recipes import RULES, Extractor, Recipe


def configured_recipe(brain: BrainFolder, domain: Domain) -> Recipe:
    """This loads no model and uses no network."""
    return local_recipe(brain, domain) if brain.config.compiler.extractor == "local" else RULES


def open_extractor(brain: BrainFolder, domain: Domain, progress: Progress) -> Extractor:
    """The extractor of a recipe that has a model."""
    return LocalExtractor(brain, domain, progress)
