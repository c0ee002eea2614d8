"""The cluster that reads a brain's sources, with what its domain asks of each worker."""

from dataclasses import replace

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.cluster import Cluster
from brain_pipeline.core.progress import Progress
from brain_pipeline.domains.spec import Domain


def cluster_for(brain: BrainFolder, domain: Domain, progress: Progress) -> Cluster | None:
    cluster = brain.config.compiler.workers
    return cluster and replace(cluster, plugin_modules=_plugin_modules(domain), progress=progress)


def _plugin_modules(domain: Domain) -> tuple[str, ...]:
    hooks = filter(None, (*domain.rules, *domain.rules_without_llm, domain.document_id))
    modules = {getattr(hook, "func", hook).__module__ for hook in hooks}  # A partial keeps its function in `func`.
    modules |= {parser.function.partition(":")[0] for parser in domain.parsers}
    return tuple(sorted(module for module in modules if not module.startswith("brain_pipeline.")))
