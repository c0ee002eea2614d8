import uuid
from contextlib import ExitStack, closing

import pytest

from brain_pipeline.config.sections.neo4j import Neo4jSection
from brain_pipeline.graph.duckdb_backend import DuckDBGraph
from tests.support import Workspace

BACKENDS = ["duckdb", pytest.param("neo4j", marks=pytest.mark.neo4j)]


@pytest.fixture(scope="session")
def running_server():
    from tests.graph.server import neo4j_server

    with neo4j_server() as server:
        yield server


@pytest.fixture
def server(running_server, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", running_server.password)
    return running_server


@pytest.fixture(params=BACKENDS)
def backend(request):
    return request.param


@pytest.fixture
def open_graph(request):
    """Opens empty graphs in which NEAR is undirected, and removes them afterwards."""
    with ExitStack() as stack:

        def open_one(backend):
            if backend == "duckdb":
                return stack.enter_context(closing(DuckDBGraph(undirected=["NEAR"])))
            from brain_pipeline.graph.neo4j_backend import Neo4jGraph

            server, brain_id = request.getfixturevalue("server"), uuid.uuid4().hex
            stack.callback(server.forget, brain_id)
            settings = Neo4jSection(uri=server.uri, user=server.user)
            return stack.enter_context(closing(Neo4jGraph(settings, brain_id, undirected=["NEAR"])))

        yield open_one


@pytest.fixture
def graph(open_graph, backend):
    return open_graph(backend)


@pytest.fixture
def make_space(request, tmp_path):
    """Makes brains on a backend, and removes from the server what they loaded."""
    with ExitStack() as stack:

        def make(backend, name="brain", domain="studio"):
            space = Workspace(tmp_path / name, name, domain=domain)
            if backend == "neo4j":
                server = request.getfixturevalue("server")
                space.brain.update_config(server.settings | {"brain.graph_backend": "neo4j"})
                stack.callback(server.forget, space.brain.get_config("brain.id"))
            return space

        yield make
