"""The probes of the servers that a brain's settings name. No model is asked anything, so none of this costs money."""

import os
import socket
from collections.abc import Iterator
from functools import partial
from http.client import HTTPException
from importlib.util import find_spec
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import urlopen

from brain_pipeline.config.settings import Config
from brain_pipeline.core.errors import BrainError, install_extra
from brain_pipeline.doctor.probe import Probe
from brain_pipeline.models.embedding.server import PROVIDER

ANSWER_WITHIN_S = 5
OLLAMA = "http://localhost:11434"


def server_probes(config: Config) -> Iterator[Probe]:
    compiler, search = config.compiler, config.search
    if compiler.llm_model or compiler.extractor in ("llm", "hybrid"):
        yield "LLM", partial(_model_server, compiler.llm_model, compiler.llm_api_base, "compiler.llm_api_base")
    if has_embedding_server(config):
        yield "Embedder", partial(_model_server, search.embedder, search.embedder_api_base, "search.embedder_api_base")
    if config.brain.graph_backend == "neo4j":
        yield "Neo4j", partial(_neo4j, config)
    if compiler.cluster:
        yield "Dask", partial(_dask, compiler.cluster)


def has_embedding_server(config: Config) -> bool:
    search = config.search
    return search.embedder != "none" and bool(search.embedder_api_base or search.embedder.startswith(PROVIDER))


def _model_server(model: str | None, address: str | None, setting: str) -> str:
    if model is None:
        raise BrainError(
            "the extractor needs an LLM, and none is named. Run `brain config set compiler.llm_model NAME`."
        )
    if address is None and model.startswith("ollama"):
        address = os.environ.get("OLLAMA_API_BASE", OLLAMA)
    if address is None:
        return _provider_keys(model)
    try:
        urlopen(address, timeout=ANSWER_WITHIN_S).close()
    except HTTPError as reply:  # Most servers have no page at their base address. Any reply shows that one is there.
        reply.close()
    except (OSError, HTTPException, ValueError) as error:
        cause = getattr(error, "reason", error)
        raise BrainError(f"{address} does not answer ({cause}). Start the server, or correct {setting}.") from error
    return f"{address} answers; {model} was not asked"


def _provider_keys(model: str) -> str:
    from brain_pipeline.models.llm.transport import missing_keys

    if missing := missing_keys(model):
        raise BrainError(f"{model} has no key. Set {' and '.join(missing)} in the environment.")
    return f"no key that {model} is known to need is missing; its provider was not asked"


def _neo4j(config: Config) -> str:
    from brain_pipeline.graph.neo4j_server import Neo4jServer

    server = Neo4jServer(config.neo4j)
    try:
        server.read("RETURN 1", {})
    finally:
        server.close()
    return f"{config.neo4j.uri} answers, and accepts the user {config.neo4j.user}"


def _dask(address: str) -> str:
    otherwise = "run `brain config unset compiler.cluster`"
    if find_spec("distributed") is None:
        raise BrainError(f"Dask is not installed. {install_extra('cluster')} Or {otherwise}.")
    parts = urlsplit(address if "://" in address else f"tcp://{address}")
    try:
        socket.create_connection((parts.hostname, parts.port or 0), ANSWER_WITHIN_S).close()
    except (OSError, ValueError) as error:
        raise BrainError(f"{address} does not answer ({error}). Start its scheduler, or {otherwise}.") from error
    return f"{address} takes connections"
