"""The first load of a made-up studio into Neo4j, by this checkout and by another, each on a new server.

On a shared server, the second would find Java's code compiled by the first, and the store filled by it.

python -m benchmarks.neo4j_load --edges 1000000 --beside ../released/.venv/bin/python
"""

import argparse
import sys
import tempfile
from pathlib import Path

import psutil

from benchmarks.graph import studio
from benchmarks.harness import checkout_environment, measure
from tests.graph.server import neo4j_server

WARM_UP_EDGES = 20_000
LOAD = """
import json, sys, time, uuid
import polars as pl
from brain_pipeline.config.sections.neo4j import Neo4jSection
from brain_pipeline.graph.neo4j_backend import Neo4jGraph

uri, user, *files = sys.argv[1:]
nodes, edges = map(pl.read_parquet, files)
graph = Neo4jGraph(Neo4jSection(uri=uri, user=user), uuid.uuid4().hex[:12])
began = time.monotonic(), time.process_time()
graph.load(nodes, edges)
assert graph.stats().edges == edges.height
print(json.dumps([time.monotonic() - began[0], time.process_time() - began[1]]))
"""


def server_cpu_s() -> float:
    """0 for a server that this process did not start."""
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--edges", type=int, default=1_000_000)
    parser.add_argument("--beside", metavar="PYTHON", help="the interpreter of another checkout's environment")
    options = parser.parse_args()
    pythons = {"this checkout": sys.executable} | ({"the other": options.beside} if options.beside else {})
    for name, python in pythons.items():
        with tempfile.TemporaryDirectory() as scratch, neo4j_server() as server:
            files = [Path(scratch, f"{table}.parquet") for table in ("nodes", "edges")]
            for size in (WARM_UP_EDGES, options.edges):
                for frame, file in zip(studio(size), files, strict=True):
                    frame.write_parquet(file)
                before, environment = server_cpu_s(), checkout_environment(python) | {"NEO4J_PASSWORD": server.password}
                command = [python, "-P", "-c", LOAD, server.uri, server.user, *files]
                elapsed, client = measure(command, environment).result
                print(
                    f"{size:>9,} edges, {name:<14} {elapsed:6.1f} s elapsed, {client:6.1f} CPU s of the client, "
                    f"{server_cpu_s() - before:6.1f} of the server",
                    flush=True,
                )


if __name__ == "__main__":
    main()
