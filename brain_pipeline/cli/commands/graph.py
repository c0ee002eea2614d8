"""`brain spine`, `neighbors`, `path`, `cypher` and `migrate`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from brain_pipeline.cli.commands.analytics import print_rows
from brain_pipeline.cli.options import BrainOption, JsonOption, open_brain
from brain_pipeline.cli.output import complain, print_json, print_table
from brain_pipeline.cli.progress import showing_progress
from brain_pipeline.core.plurals import counted

if TYPE_CHECKING:
    from brain_pipeline.schema.traversal import Entity, Reached, ShortestPath, Spine

app = typer.Typer()
EntityArgument = Annotated[str, typer.Argument(help="An id or a name.")]
EdgeTypes = Annotated[str | None, typer.Option(metavar="A,B", help="Follow only these types of edge.")]
AsOf = Annotated[str | None, typer.Option(metavar="DAY", help="Only what was stated by this day, and held on it.")]
Direction = Annotated[Literal["out", "in", "both"], typer.Option(help="Which way to follow edges.")]


@app.command()
def spine(
    entity: EntityArgument,
    depth: Annotated[int, typer.Option(help="How many edges to go, from 1 to 4.")] = 2,
    per_group: Annotated[int, typer.Option(help="How many of each role to show, up to 200.")] = 10,
    roles: Annotated[str | None, typer.Option(metavar="A,B", help="Show these roles, even if empty.")] = None,
    hubs: Annotated[str | None, typer.Option(metavar="A,B", help="The roles to go through.")] = None,
    window: Annotated[str | None, typer.Option(help="Such as 24h, 7d, 2w, or 3m for three months.")] = None,
    since: Annotated[str | None, typer.Option(help="The first day or time, instead of a window.")] = None,
    until: Annotated[str | None, typer.Option(help="The last day or time.")] = None,
    time_roles: Annotated[str | None, typer.Option(metavar="A,B", help="The roles that time binds; * for all.")] = None,
    as_of: AsOf = None,
    brain: BrainOption = ".",
    as_json: JsonOption = False,
) -> None:
    """Show everything about one entity, grouped by role."""
    result = open_brain(brain).spine(
        entity,
        depth=depth,
        per_group=per_group,
        roles=roles,
        hubs=hubs,
        window=window,
        since=since,
        until=until,
        time_roles=time_roles,
        as_of=as_of,
    )
    _warn(result.warnings)
    print_json(result) if as_json else _print_spine(result)


@app.command()
def neighbors(
    entity: EntityArgument,
    hops: Annotated[int, typer.Option(help="How many edges to go.")] = 1,
    edge_types: EdgeTypes = None,
    direction: Direction = "both",
    limit: Annotated[int | None, typer.Option(help="How many to show. By default 50, and all in JSON.")] = None,
    as_of: AsOf = None,
    brain: BrainOption = ".",
    as_json: JsonOption = False,
) -> None:
    """List the nodes near an entity."""
    limit = 50 if limit is None and not as_json else limit
    result = open_brain(brain).neighbors(
        entity, hops=hops, edge_types=edge_types, direction=direction, limit=limit, as_of=as_of
    )
    _warn(result.warnings)
    if as_json:
        print_json(result)
        return
    _print_root(result.root, result.namesakes)
    print(f"{counted(result.total, 'node')} within {counted(hops, 'hop')}", end="")
    print(f"; the first {result.shown} follow, and --limit shows more." if result.capped else ".")
    if result.items:
        rows = ((item.depth, item.type, item.name, " ".join([item.edge_id, *_periods(item)])) for item in result.items)
        print_table(("hops", "type", "name", "by the edge"), rows)


@app.command("path")
def shortest_path(
    start: EntityArgument,
    end: EntityArgument,
    edge_types: EdgeTypes = None,
    direction: Direction = "both",
    brain: BrainOption = ".",
    as_json: JsonOption = False,
) -> None:
    """Show a shortest path between two entities, with the evidence for each edge."""
    result = open_brain(brain).shortest_path(start, end, edge_types=edge_types, direction=direction)
    _warn(result.warnings)
    print_json(result) if as_json else _print_path(result)


@app.command()
def cypher(query: str, brain: BrainOption = ".", as_json: JsonOption = False) -> None:
    """Run a read-only Cypher query on the brain's Neo4j server. $brain is the brain's id."""
    print_rows(open_brain(brain).cypher(query), as_json)


@app.command()
def migrate(
    to: Annotated[Literal["duckdb", "neo4j"], typer.Option(help="The backend to use from now on.")],
    brain: BrainOption = ".",
    as_json: JsonOption = False,
) -> None:
    """Load the graph into another backend, verify its counts, and switch to it."""
    opened = open_brain(brain)
    with showing_progress() as progress:
        report = opened.migrate(to, progress=progress)
    _warn(report.warnings)
    if as_json:
        print_json(report)
    else:
        counts = f"{counted(report.nodes, 'node')} and {counted(report.edges, 'edge')}"
        print(f"The backend is {report.backend}. It holds {counts}, as snapshot {report.snapshot} does.")


def _warn(warnings: Sequence[str]) -> None:
    for warning in warnings:
        complain("warning", warning)


def _label(entity: "Entity") -> str:
    return f"{entity.name} ({entity.type}, {entity.id})"


def _print_root(root: "Entity", namesakes: Sequence["Entity"]) -> None:
    print(_label(root))
    if namesakes:
        print(f"Of the same name: {', '.join(each.id for each in namesakes)}")


def _print_spine(result: "Spine") -> None:
    _print_root(result.root, result.namesakes)
    print(f"Depth {result.depth}, through {', '.join(result.hubs) or 'no hubs'}.")
    if window := result.window:
        ends = [f"{word} {at:%Y-%m-%d %H:%M}" for word, at in (("since", window.since), ("until", window.until)) if at]
        print(f"Only {' and '.join(ends)} UTC: {', '.join(window.applied_to)}.")
    if not result.groups:
        print("\nNothing is joined to it" + (" in that time." if result.window else "."))
    for group in result.groups:
        notes = [f"showing {group.shown}"] * group.capped + [f"{group.undated} more have no time"] * bool(group.undated)
        print(f"\n{group.role}: {'; '.join([f'{group.total:,}', *notes])}")
        for item in group.items:
            when = f"{item.at:%Y-%m-%d %H:%M}  " if item.at else ""
            print(f"  {when}{item.name}  ({', '.join([item.via, *item.path[-2:0:-1]])})", *_periods(item))


def _periods(item: "Reached") -> list[str]:
    """Such as `[chair from 2021-05-01 until 2025-07-23]`. A period that says nothing more than its edge is left out."""
    described = []
    for period in item.periods:
        end = f"until {period.valid_until}" if period.valid_until else "ended" * period.has_ended
        start = f"from {period.valid_from}" if period.valid_from else ""
        described.append(" ".join(filter(None, (period.label, start, end))))
    return [f"[{words}]" for words in dict.fromkeys(described) if words]


def _print_path(result: "ShortestPath") -> None:
    if not result.found:
        print(f"No path leads from {_label(result.start)} to {_label(result.end)}.")
        return
    print(_label(result.start))
    for edge, node in zip(result.edges, result.nodes[1:], strict=True):
        print(f"  -{edge.type}->" if edge.to_node == node.id else f"  <-{edge.type}-")
        for cited in edge.evidence:
            place = ", ".join(filter(None, (cited.path, cited.locator)))
            print(f'    "{" ".join(cited.quote.split())}" ({place})' if cited.quote else f"    from {place} itself")
        if more := edge.evidence_total - len(edge.evidence):
            print(f"    and {more} more")
        print(_label(node))
