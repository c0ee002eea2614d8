"""A real Neo4j server for tests and benchmarks: the one at NEO4J_URI, or Neo4j Community from Maven, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import neo4j

from tests.support import REPOSITORY

VERSION = "5.26.30"
START_DEADLINE_S = 300

POM = f"""<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>brain-pipeline</groupId><artifactId>test-server</artifactId><version>1</version><packaging>pom</packaging>
  <dependencies>
    <dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{VERSION}</version></dependency>
  </dependencies>
</project>
"""
SETTINGS = """server.default_listen_address=127.0.0.1
server.default_advertised_address=127.0.0.1
server.bolt.listen_address=127.0.0.1:{port}
server.bolt.advertised_address=127.0.0.1:{port}
server.bolt.telemetry.enabled=false
server.http.enabled=false
server.memory.pagecache.size=1g
db.tx_log.preallocate=false
dbms.usage_report.enabled=false
"""


class Server(NamedTuple):
    uri: str
    user: str
    password: str

    @property
    def settings(self):
        return {"neo4j.uri": self.uri, "neo4j.user": self.user}

    def run(self, cypher, **parameters):
        """Run any statement, as an administrator would."""
        with neo4j.GraphDatabase.driver(self.uri, auth=(self.user, self.password), telemetry_disabled=True) as driver:
            return [record.data() for record in driver.execute_query(cypher, parameters).records]

    def forget(self, brain_id):
        self.run("MATCH (n:BrainNode|BrainSnapshot {brain: $brain}) DETACH DELETE n", brain=brain_id)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def neo4j_server():
    if uri := os.environ.get("NEO4J_URI"):
        yield Server(uri, os.environ.get("NEO4J_USER", "neo4j"), os.environ.get("NEO4J_PASSWORD", ""))
        return
    jars, port = _fetch(), free_port()
    with tempfile.TemporaryDirectory() as home, open(Path(home, "server.log"), "wb") as log:
        Path(home, "neo4j.conf").write_text(SETTINGS.format(port=port))
        command = ["java", "-Xmx2g", "-cp", f"{jars}/*", "org.neo4j.server.CommunityEntryPoint"]
        with subprocess.Popen([*command, f"--home-dir={home}", f"--config-dir={home}"], stdout=log, stderr=log) as java:
            try:
                server = Server(f"bolt://127.0.0.1:{port}", "neo4j", "only-for-tests")
                _set_first_password(server, java, Path(log.name))
                yield server
            finally:
                java.kill()


def _fetch():
    folder = REPOSITORY / "build" / f"neo4j-{VERSION}"
    if missing := [program for program in ("java", "mvn") if not shutil.which(program)]:
        raise RuntimeError(f"{missing[0]} is missing. Install Java 17 and Maven, or set NEO4J_URI and NEO4J_PASSWORD.")
    if not (folder / "lib").exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "pom.xml").write_text(POM)
        goal = ["dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=partial"]
        subprocess.run(["mvn", "--batch-mode", "--quiet", *goal], cwd=folder, check=True)
        (folder / "partial").rename(folder / "lib")
    return folder / "lib"


def _set_first_password(server, java, log):
    """A new server has the password `neo4j`, which is good for nothing but changing it."""
    deadline = time.monotonic() + START_DEADLINE_S
    with neo4j.GraphDatabase.driver(server.uri, auth=("neo4j", "neo4j"), telemetry_disabled=True) as driver:
        while True:
            try:
                with driver.session(database="system") as session:
                    session.run("ALTER CURRENT USER SET PASSWORD FROM 'neo4j' TO $new", new=server.password).consume()
                return
            except (neo4j.exceptions.ServiceUnavailable, neo4j.exceptions.TransientError) as error:
                if java.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"Neo4j did not start:\n{log.read_text()}") from error
                time.sleep(0.5)
