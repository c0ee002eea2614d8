"""`[neo4j]`: the server that holds the graph when `brain.graph_backend` is `neo4j`."""

import re

from pydantic import Field, field_validator

from brain_pipeline.config.sections import Section

PASSWORD_VARIABLE = "NEO4J_PASSWORD"
_ADDRESS = re.compile(r"(bolt|neo4j)(\+s|\+ssc)?://([\w.-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?/?(\?\S*)?")


class Neo4jSection(Section):
    uri: str | None = None
    """The server's address, such as `bolt://localhost:7687`."""
    user: str = Field(default="neo4j", min_length=1)
    """The user to log in as. The password is read from the environment variable `NEO4J_PASSWORD`."""
    database: str = Field(default="neo4j", min_length=1)
    """The database on that server. Several brains can share one."""

    @field_validator("uri")
    @classmethod
    def _bolt_address(cls, uri: str | None) -> str | None:
        if uri is not None and not _ADDRESS.fullmatch(uri):
            raise ValueError("use bolt://HOST:PORT or neo4j://HOST:PORT, with +s for TLS and no user or password in it")
        return uri
