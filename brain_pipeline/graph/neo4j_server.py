"""The connection to Neo4j: the one importer of its driver, whose failures are worded here."""

import logging
import os
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import neo4j
from neo4j import exceptions

from brain_pipeline.config.sections.neo4j import PASSWORD_VARIABLE, Neo4jSection
from brain_pipeline.core.errors import BrainError, UsageError
from brain_pipeline.graph.errors import BackendError

CONNECT_TIMEOUT_S = 10
RETRY_FOR_S = 10
"""How long a statement is tried again after a deadlock or a lost connection."""

# The driver logs each retry, and Python would print that. What finally fails is raised.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Neo4jServer:
    def __init__(self, settings: Neo4jSection) -> None:
        if settings.uri is None:
            raise UsageError("neo4j.uri is not set. Run `brain config set neo4j.uri bolt://HOST:7687`.")
        self._settings, self._answered = settings, False
        self._password = os.environ.get(PASSWORD_VARIABLE)
        with self._worded():
            self._driver = neo4j.GraphDatabase.driver(
                settings.uri,
                auth=(settings.user, self._password) if self._password else None,
                connection_timeout=CONNECT_TIMEOUT_S,
                connection_acquisition_timeout=2 * CONNECT_TIMEOUT_S,
                max_transaction_retry_time=RETRY_FOR_S,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        self.close = weakref.finalize(self, self._driver.close)

    def read(self, cypher: str, parameters: Mapping[str, Any]) -> list[dict[str, Any]]:
        return self._run(cypher, parameters, writes=False)

    def write(self, cypher: str, parameters: Mapping[str, Any]) -> list[dict[str, Any]]:
        """It is tried again only if it surely took no effect. A commit that got no answer is an error."""
        return self._run(cypher, parameters, writes=True)

    def declare(self, constraint: str) -> None:
        """Two brains may create a constraint at the same moment, and `IF NOT EXISTS` does not cover that."""
        try:
            self.write(constraint, {})
        except BackendError as error:
            if not str(getattr(error.__cause__, "code", "")).endswith("EquivalentSchemaRuleAlreadyExists"):
                raise

    def ask(self, cypher: str, parameters: Mapping[str, Any]) -> list[dict[str, Any]]:
        """Run a person's query, which cannot write, and give plain Python values."""
        return [{name: _plain(value) for name, value in row.items()} for row in self.read(cypher, parameters)]

    def _session(self) -> neo4j.Session:
        if not self._answered:  # Or a server that is down would be tried again and again before anyone is told.
            self._driver.verify_connectivity()
            self._answered = True
        # The bookmarks make a read on a cluster wait for this client's own writes.
        bookmarks = self._driver.execute_query_bookmark_manager
        return self._driver.session(database=self._settings.database, bookmark_manager=bookmarks)

    def _run(self, cypher: str, parameters: Mapping[str, Any], *, writes: bool) -> list[dict[str, Any]]:
        def work(transaction: neo4j.ManagedTransaction) -> list[dict[str, Any]]:
            return [
                dict(zip(record.keys(), record, strict=True)) for record in transaction.run(cypher, dict(parameters))
            ]

        with self._worded(), self._session() as session:
            return session.execute_write(work) if writes else session.execute_read(work)

    @contextmanager
    def _worded(self) -> Iterator[None]:
        try:
            yield
        except (exceptions.Neo4jError, exceptions.DriverError) as error:
            raise self._explain(error) from error

    def _explain(self, error: Exception) -> BrainError:
        where, code = f"Neo4j at {self._settings.uri}", getattr(error, "code", None) or ""
        said = (error.message if isinstance(error, exceptions.Neo4jError) else None) or str(error)
        if isinstance(error, exceptions.AuthError) or code.endswith(("AuthenticationRateLimit", "CredentialsExpired")):
            cause = "refused the password" if self._password else "wants a password"
            return BackendError(
                f"{where} {cause} of the user {self._settings.user}. Set {PASSWORD_VARIABLE}, or correct neo4j.user."
            )
        if code.endswith("DatabaseNotFound"):
            return BackendError(f"{where} has no database {self._settings.database}. Correct neo4j.database.")
        if code.endswith("Statement.AccessMode"):
            return UsageError(_ONLY_READS)
        if code.startswith("Neo.ClientError.Statement."):
            return UsageError(f"the query failed. {said}")
        if isinstance(error, exceptions.DriverError):
            self._answered = False
            return BackendError(
                f"cannot reach {where} ({said.splitlines()[-1]}). Start the server or correct neo4j.uri; "
                "`brain migrate --to duckdb` goes on without it."
            )
        return BackendError(f"{where} failed: {said} ({code}). The server's log says more.")


_ONLY_READS = "a query only reads. Add to the graph through a source, such as a *.graph.jsonl file."


def _plain(value: Any) -> Any:
    if isinstance(value, neo4j.graph.Path):
        return _plain(list(value.nodes))
    if isinstance(value, neo4j.graph.Entity | dict):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, neo4j.time.Duration):
        return value.iso_format()
    return value.to_native() if hasattr(value, "to_native") else value
