"""The job `night`: every stage, the jobs that have joined through `nightly()`, and gc, in one run."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import dagster as dg

from brain_pipeline.assets.maintenance import collect_garbage
from brain_pipeline.assets.partitions import per_brain
from brain_pipeline.assets.stage_ops import priority, require_complete, run_stages
from brain_pipeline.pipeline.runner import PAUSED
from brain_pipeline.pipeline.stages import STAGES
from brain_pipeline.resources.brains import BrainsResource
from brain_pipeline.resources.run_history import prune_runs
from brain_pipeline.resources.tags import NIGHTLY_ORDER, SPANS_DAYS
from brain_pipeline.sources.scan import distrust_signatures

NIGHT_JOB = "night"
GC_ORDER = 100
_GATE = "night"
"""The input that is added to each op of a job that has joined."""


@dg.op(out=dg.Out(dg.Nothing, is_required=False))
def lead_night(context: dg.OpExecutionContext, brains: BrainsResource) -> Iterator[dg.Output[None]]:
    """Takes the brain's lock, drops its old runs, and has the compile read every file again."""
    with brains.open(context) as runner:
        if runner.inputs.lake.is_paused(runner.inputs.head):
            if not runner.options.unattended:
                raise dg.Failure(f"No night runs: {PAUSED}")
            context.log.warning(PAUSED)
            return
        distrust_signatures(runner.brain)
    prune_runs(context.instance, context.partition_key)  # gc does so too, but does not follow a failed compile.
    yield dg.Output(None)


@dg.graph
def _stages() -> None:
    published = run_stages(STAGES.values(), lead_night())["snapshot"]
    require_complete(after=published)
    # After a compile that published nothing, gc could take results that are paid for and not yet used.
    collect_garbage.tag(priority(GC_ORDER))(after=published)


def night_job(
    joined: Sequence[dg.JobDefinition], joined_assets: dg.JobDefinition | None, resources: dict[str, Any]
) -> dg.JobDefinition:
    """`joined_assets` has the assets of all the asset jobs among `joined`, since a job takes them from one place."""
    definitions, dependencies = list(_stages.node_defs), dict(_stages.dependencies)
    for job in joined:
        order = int(job.tags[NIGHTLY_ORDER])
        gate = dg.DependencyDefinition("make_snapshot" if order > 0 else lead_night.name)
        # Dagster finds an asset by the name of its node, so those stay at the top.
        nodes = _gated_nodes(job.graph, order, job.name) if job.is_asset_job else None
        for node, definition, inputs in nodes or [(job.name, _gated(job.graph, order, job.name), {})]:
            definitions.append(definition)
            dependencies[dg.NodeInvocation(definition.name, node, priority(order))] = inputs | {_GATE: gate}
        resources = {**resources, **job.resource_defs}
    graph = dg.GraphDefinition(NIGHT_JOB, node_defs=definitions, dependencies=dependencies)
    return graph.to_job(
        description="One brain's night: syncing and learning, the compile, the marts, and gc.",
        tags={SPANS_DAYS: "true"},
        config=dg.PartitionedConfig(per_brain, run_config_for_partition_key_fn=partial(_run_config, joined)),
        resource_defs=resources,
        asset_layer=joined_assets.asset_layer if joined_assets else None,
    )


def _run_config(joined: Sequence[dg.JobDefinition], brain: str) -> dict[str, Any]:
    """The default config of the jobs that have joined."""
    ops: dict[str, Any] = {}
    for job in joined:
        default = job.partitioned_config.get_run_config_for_partition_key(brain) if job.partitioned_config else {}
        if own := default.get("ops"):
            ops |= own if job.is_asset_job else {job.name: {"ops": own}}
    return {"ops": ops} if ops else {}


def _gated(definition: Any, order: int, job: str) -> Any:
    """A copy of an op or a graph that waits for one more input, and runs at its place in the night."""
    name = f"{job}_nightly_{definition.name}"
    if isinstance(definition, dg.OpDefinition):
        return definition.with_replaced_properties(name, {**definition.ins, _GATE: dg.In(dg.Nothing)})
    nodes = _gated_nodes(definition, order, job)
    gates = [
        dg.InputMapping(graph_input_name=_GATE, mapped_node_name=n, mapped_node_input_name=_GATE) for n, _, _ in nodes
    ]
    return dg.GraphDefinition(
        name,
        node_defs=[inner for _, inner, _ in nodes],
        dependencies={dg.NodeInvocation(inner.name, node, priority(order)): inputs for node, inner, inputs in nodes},
        input_mappings=[*definition.input_mappings, *gates],
        output_mappings=definition.output_mappings,
        config=definition.config_mapping,
    )


def _gated_nodes(graph: dg.GraphDefinition, order: int, job: str) -> list[tuple[str, Any, dict[str, Any]]]:
    """Each node's name, definition and dependencies."""
    copies = {definition.name: _gated(definition, order, job) for definition in graph.node_defs}
    inputs = {node.alias or node.name: dict(own) for node, own in graph.dependencies.items()}
    return [(node.name, copies[node.definition.name], inputs.get(node.name, {})) for node in graph.nodes]
