"""Where a brain's sources are read: in this process, in several, or on a cluster that has its domain's plugin."""

from dataclasses import replace

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.cluster import Cluster
from brain_pipeline.core.fanout import Parallelism
from brain_pipeline.core.progress import Progress
from brain_pipeline.domains.spec import Domain

SOURCES_PER_TASK = 50
BYTES_WORTH_PROCESSES = 2_000_000


def spread_for(brain: BrainFolder, domain: Domain | None, progress: Progress, size_bytes: int) -> Parallelism | Cluster:
    """Where pure Python works through this much input. Work that runs no hook of a domain is given none."""
    here = Parallelism.PROCESSES if size_bytes > BYTES_WORTH_PROCESSES else Parallelism.NONE
    return cluster_for(brain, domain, progress) or here


def cluster_for(brain: BrainFolder, domain: Domain | None, progress: Progress) -> Cluster | None:
    cluster = brain.config.compiler.workers
    return cluster and replace(cluster, plugin_modules=_plugin_modules(domain) if domain else (), progress=progress)


def _plugin_modules(domain: Domain) -> tuple[str, ...]:
    hooks = filter(None, (*domain.rules, *domain.rules_without_llm, domain.document_id))
    modules = {getattr(hook, "func", hook).__module__ for hook in hooks}  # A partial keeps its function in `func`.
    modules |= {parser.function.partition(":")[0] for parser in domain.parsers}
    return tuple(sorted(module for module in modules if not module.startswith("brain_pipeline.")))
