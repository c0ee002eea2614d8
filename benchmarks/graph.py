"""Load time, and the latency of two hops and of a spine, on a made-up studio with a million edges."""

import argparse
import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from benchmarks.harness import run_brain
from brain_pipeline import Brain
from brain_pipeline.analytics.analyst_files import write_analyst_files
from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.progress import Progress
from brain_pipeline.graph.projection import load_neo4j
from brain_pipeline.lake.manifest import Manifest, Summary
from brain_pipeline.lake.store import Lake
from brain_pipeline.lake.tables import write_table
from brain_pipeline.pipeline.inputs import Inputs
from brain_pipeline.schema.tables.graph import EDGES, NODES

WARM_UP, QUESTIONS = 20, 50


def studio(edges: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each activity has a repo and an author; each person works on two repos; ten repos make a venture."""
    counts = {"Venture": edges // 5000, "Repo": edges // 500, "Person": edges // 100}
    counts["Activity"] = (edges - counts["Repo"] - 2 * counts["Person"]) // 2
    number, chance = pl.col("number"), random.Random(0)

    def numbered(kind: str) -> pl.DataFrame:
        name = pl.format(f"{kind.lower()}-{{}}", number)
        return pl.DataFrame({"number": range(counts[kind])}).with_columns(
            canonical_id=f"{kind.lower()}:" + name, name=name, node_type=pl.lit(kind)
        )

    def joined(start: str, edge_type: str, end: str, ends: Sequence[int]) -> pl.DataFrame:
        to_node = numbered(end)["canonical_id"].gather(ends)
        return numbered(start).select(from_node="canonical_id", edge_type=pl.lit(edge_type), to_node=to_node)

    def drawn(start: str, end: str) -> list[int]:
        return chance.choices(range(counts[end]), k=counts[start])

    homes = drawn("Person", "Repo")
    links = pl.concat(
        [
            joined("Repo", "PART_OF", "Venture", [repo % counts["Venture"] for repo in range(counts["Repo"])]),
            joined("Person", "WORKS_ON", "Repo", homes),
            joined("Person", "WORKS_ON", "Repo", [(repo + 1) % counts["Repo"] for repo in homes]),
            joined("Activity", "PART_OF", "Repo", drawn("Activity", "Repo")),
            joined("Activity", "AUTHORED", "Person", drawn("Activity", "Person")).select(
                from_node="to_node", edge_type="edge_type", to_node="from_node"
            ),
        ]
    )
    at = (pl.lit(datetime(2026, 1, 1, tzinfo=UTC)) + pl.duration(minutes=number)).dt.strftime(
        '{"at": "%Y-%m-%dT%H:%M:%SZ"}'
    )
    asserted = {"confidence": 1.0, "low_confidence": False, "source_count": 1}
    nodes = pl.concat(map(numbered, counts)).with_columns(aliases=[], properties=at, **asserted)
    edge_id = pl.concat_str("from_node", "edge_type", "to_node", separator=" > ")
    return NODES.conform(nodes), EDGES.conform(links.with_columns(edge_id=edge_id, properties=pl.lit("{}"), **asserted))


def publish(folder: BrainFolder, nodes: pl.DataFrame, edges: pl.DataFrame) -> None:
    """Write the two tables as a snapshot, so that no time goes to extraction."""
    lake = Lake(folder.lake)
    tables = {
        table.name: write_table(lake, table, frame, lake.head()) for table, frame in ((NODES, nodes), (EDGES, edges))
    }
    draft = {"base": lake.head_id(), "inputs": "", "journal_seq": 0, "tables": tables, "summary": Summary()}
    lake.swap_head(Manifest(**draft, id=lake.next_id(), published_at=datetime.now(UTC), run_id="benchmark"))


def timed(work: Callable[[], object]) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


def report(name: str, work: Callable[[], object]) -> None:
    print("{:<36} {:8.1f} s  {:8.1f} CPU s".format(name, *timed(work)), flush=True)


def ask(brain: Brain, backend: str, nodes: pl.DataFrame) -> None:
    ventures = nodes.filter(node_type="Venture")
    questions = (
        ("two hops", nodes, lambda entity: brain.neighbors(entity, hops=2)),
        ("spine", ventures, lambda entity: brain.spine(entity, since="2026-06-01")),
    )
    report(f"{backend}: first question", lambda: brain.neighbors(ventures["canonical_id"][0]))
    for name, roots, question in questions:
        ids = roots["canonical_id"].sample(WARM_UP + QUESTIONS, with_replacement=True, seed=0)
        costs = [timed(lambda: question(entity)) for entity in ids][WARM_UP:]  # noqa: B023
        wall, cpu = (1000 * statistics.median(each) for each in zip(*costs, strict=True))
        print(f"{f'{backend}: {name}, median':<36} {wall:8.1f} ms {cpu:8.1f} CPU ms", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, default=1_000_000)
    parser.add_argument("--neo4j", action="store_true", help="also on the server that `make test-neo4j` would use")
    options = parser.parse_args()
    nodes, edges = studio(options.edges)
    print(f"{nodes.height} nodes, {edges.height} edges. CPU time is this process's, without the server's.")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["BRAIN_HOME"] = str(home := Path(scratch, "home"))
        brain = Brain.init(Path(scratch, "brain"), domain="studio", models=False)
        publish(folder := BrainFolder.open(brain.path), nodes, edges)
        report("duckdb: write brain.duckdb", lambda: write_analyst_files(Inputs(folder).snapshot, Progress()))
        ask(brain, "duckdb", nodes)
        cost = run_brain(home, "spine", "venture-0", "--brain", brain.path)
        print(
            f"{'duckdb: `brain spine`, cold':<36} {cost.wall_s:8.1f} s  {cost.cpu_s:8.1f} CPU s {cost.peak_mb:.0f} MB"
        )
        if options.neo4j:
            on_neo4j(brain, nodes, edges)


def on_neo4j(brain: Brain, nodes: pl.DataFrame, edges: pl.DataFrame) -> None:
    from tests.graph.server import neo4j_server

    with neo4j_server() as server:
        os.environ["NEO4J_PASSWORD"] = server.password
        brain.update_config(server.settings | {"brain.graph_backend": "neo4j"})
        folder = BrainFolder.open(brain.path)
        report("neo4j: first load", lambda: load_neo4j(Inputs(folder).snapshot, Progress()))
        ask(brain, "neo4j", nodes)
        publish(folder, nodes, edges[100:])
        report("neo4j: load after 100 deletions", lambda: load_neo4j(Inputs(folder).snapshot, Progress()))
        if "NEO4J_URI" in os.environ:
            print(f"The server keeps the nodes whose `brain` is {folder.config.brain.id}.")


if __name__ == "__main__":
    main()
