"""A real Neo4j server for tests and benchmarks: the one at NEO4J_URI, or Neo4j Community from Maven, on loopback."""

import os
import random
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import neo4j
from filelock import FileLock

from tests.support import REPOSITORY

VERSION = "5.26.30"
START_DEADLINE_S = 300
FETCH_ATTEMPTS = 4
COPY_DEPENDENCIES = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
_FAILURES = (neo4j.exceptions.DriverError, neo4j.exceptions.Neo4jError)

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

    def wait_until_ready(self):
        """A database comes online after its server does, and a few wrong passwords lock a user out for seconds."""
        _keep_trying(lambda: self.run("RETURN 1"), deadline_s=60)

    def forget(self, brain_id):
        self.run("MATCH (n:BrainNode|BrainStatement|BrainSnapshot {brain: $brain}) DETACH DELETE n", brain=brain_id)


def free_port():
    """One below those that the system hands out, so that no connection takes it while the server starts."""
    for port in random.SystemRandom().sample(range(20000, 30000), 100):
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port
    raise RuntimeError("no port on loopback is free.")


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
                _await_start(server, java, Path(log.name))
                yield server
            finally:
                java.kill()


def _fetch():
    folder = REPOSITORY / "build" / f"neo4j-{VERSION}"
    if missing := [program for program in ("java", "mvn") if not shutil.which(program)]:
        raise RuntimeError(f"{missing[0]} is missing. Install Java 17 and Maven, or set NEO4J_URI and NEO4J_PASSWORD.")
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "lib").exists():
            _copy_jars(folder).rename(folder / "lib")
    return folder / "lib"


def _copy_jars(folder):
    (folder / "pom.xml").write_text(POM)
    # Without --update-snapshots, Maven would remember a failed download and not ask again.
    command = ["mvn", "--batch-mode", "--quiet", "--update-snapshots", COPY_DEPENDENCIES]
    command += ["-DincludeScope=runtime", "-DoutputDirectory=partial"]
    for attempt in range(FETCH_ATTEMPTS):
        time.sleep(5 * attempt)
        shutil.rmtree(folder / "partial", ignore_errors=True)
        if (done := subprocess.run(command, cwd=folder, capture_output=True, text=True)).returncode == 0:
            return folder / "partial"
    raise RuntimeError(f"Maven could not fetch Neo4j:\n{done.stdout}{done.stderr}")


def _await_start(server, java, log):
    """A new server has the password `neo4j`, which is good for nothing but changing it."""

    def set_password():
        if java.poll() is not None:
            raise RuntimeError(f"it exited with status {java.returncode}")
        with (
            neo4j.GraphDatabase.driver(server.uri, auth=("neo4j", "neo4j"), telemetry_disabled=True) as driver,
            driver.session(database="system") as session,
        ):
            session.run("ALTER CURRENT USER SET PASSWORD FROM 'neo4j' TO $new", new=server.password).consume()

    try:
        _keep_trying(set_password, START_DEADLINE_S)
        server.wait_until_ready()
    except (RuntimeError, *_FAILURES) as error:
        raise RuntimeError(f"Neo4j did not start: {error}\n{log.read_text()}") from error


def _keep_trying(work, deadline_s):
    deadline = time.monotonic() + deadline_s
    while True:
        try:
            return work()
        except _FAILURES:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.5)
