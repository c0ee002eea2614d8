"""Reading the graph, and adding to it."""

from typing import Annotated

from fastapi import APIRouter, Body, Query

from brain_pipeline.schema.memories import Page
from brain_pipeline.schema.server import GraphNode, GraphView, GraphWritten
from brain_pipeline.schema.traversal import Direction, Neighbors, Quote, Spine
from brain_pipeline.server import requests
from brain_pipeline.server.routes import AsOf, Limit, Offset, Some, TheBrain

router = APIRouter(prefix="/graph", tags=["graph"])


@router.get("/spine")
def spine(
    brain: TheBrain,
    entity: str,
    depth: int = 2,
    per_group: Annotated[int, Query(alias="perGroup")] = 10,
    roles: Annotated[list[str] | None, Query()] = None,
    hubs: Annotated[list[str] | None, Query()] = None,
    window: str | None = None,
    since: str | None = None,
    until: str | None = None,
    time_roles: Annotated[list[str] | None, Query(alias="timeRoles")] = None,
    as_of: Annotated[str | None, Query(alias="asOf")] = None,
) -> Spine:
    """Everything about one entity, grouped by role. An unknown one gives 404, with `candidates`."""
    return brain.spine(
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


@router.post("/spine")
def spine_from_body(brain: TheBrain, body: requests.SpineRequest) -> Spine:
    """The same as the GET."""
    return brain.spine(**body.given())


@router.get("/neighbors")
def neighbors(
    brain: TheBrain,
    entity: str,
    hops: int = 1,
    edge_types: Annotated[list[str] | None, Query(alias="edgeTypes")] = None,
    direction: Direction = "both",
    limit: Limit = 50,
    as_of: Annotated[str | None, Query(alias="asOf")] = None,
) -> Neighbors:
    """The nodes near an entity, each with the periods of the relation that leads to it."""
    return brain.neighbors(entity, hops=hops, edge_types=edge_types, direction=direction, limit=limit, as_of=as_of)


@router.get("/nodes")
def nodes(
    brain: TheBrain, type: Some, q: str = "", limit: Limit = 20, offset: Offset = 0, as_of: AsOf = None
) -> Page[GraphNode]:
    """The nodes with `q` in a name: whole names first, and then the best connected."""
    return brain.find_nodes(q, types=type, limit=limit, offset=offset, as_of=as_of)


@router.post("/explore")
def explore(brain: TheBrain, body: Annotated[requests.Explore, Body(default_factory=requests.Explore)]) -> GraphView:
    """An entity's next neighbours, or without one the graph's hubs, with the edges to draw and true totals."""
    return brain.explore(**body.given())


@router.get("/evidence")
def evidence(brain: TheBrain, id: str, limit: Limit = 20, offset: Offset = 0, as_of: AsOf = None) -> Page[Quote]:
    """The quotes behind a node or an edge, the surest first."""
    return brain.quotes(id, limit=limit, offset=offset, as_of=as_of)


@router.post("/write")
def write(brain: TheBrain, body: requests.GraphWrite) -> GraphWritten:
    """Add nodes and edges, all of them or none. They join the graph at the next compile."""
    return brain.write_graph([*body.nodes, *body.edges, *body.records], ref=body.ref)
