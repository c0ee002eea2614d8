"""A real model, end to end. SmolLM2 is far too small to extract well: this shows that its inventions stay out."""

import shutil
import socket
import subprocess
import time
from urllib.request import urlopen

import polars as pl
import pytest

from brain_pipeline.extraction.llm import extractor, prompt

pytestmark = pytest.mark.llama

NOTES = {
    "mill.md": "Ada Brennick founded Quillon Works in 1951.",
    "pond.md": "Tomas Okonedo was born in Lagos.",
}


@pytest.fixture
def llama(tmp_path):
    """The address of llama.cpp's server."""
    from tests.llm.gguf_file import write_smollm

    program = shutil.which("llama-server")
    assert program, "llama-server is not on PATH; conda-forge has it in the package llama.cpp"
    write_smollm(tmp_path / "model.gguf")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = {"--model": tmp_path / "model.gguf", "--host": "127.0.0.1", "--port": port, "--ctx-size": 4096}
    command = [program, "--threads", "1", "--parallel", "1", *(str(word) for pair in options.items() for word in pair)]
    log = tmp_path / "llama.log"
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            deadline = time.monotonic() + 180
            while not _is_ready(f"http://127.0.0.1:{port}/health"):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def _is_ready(url):
    try:
        urlopen(url, timeout=5).close()
    except OSError as error:
        getattr(error, "close", lambda: None)()
        return False
    return True


def short_schema(domain):
    """Left free, this model repeats itself until it is cut off, so the server is made to end its lists."""
    schema = prompt.reply_schema(domain)
    for facts, most in zip(schema["properties"].values(), (2, 1, 1), strict=True):
        fact = facts["items"]
        facts["maxItems"], fact["properties"] = most, {name: fact["properties"][name] for name in fact["required"]}
    return schema


def test_a_real_model_adds_only_what_the_notes_hold(space, llama, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setattr(extractor, "reply_schema", short_schema)
    settings = {"extractor": "llm", "llm_model": "openai/smollm2", "llm_api_base": llama, "concurrency": 1}
    settings |= {"llm_max_output_tokens": 300, "llm_pack_tokens": 1}
    space.brain.update_config({f"compiler.{key}": value for key, value in settings.items()})
    space.write(NOTES)
    report = space.brain.compile(yes=True)

    calls, chunks = space.table("llm_calls"), space.table("chunks")
    print(calls["outcome"].to_list(), space.table("rejects").select("reason", "payload").rows(), report.warnings)
    answered = calls.filter(outcome="ok").height
    assert answered and set(calls["outcome"]) <= {"ok", "cut_off", "wrong_shape"} and calls["prompt_tokens"].min() > 0
    assert report.pending_chunks == len(NOTES) - answered and report.llm.calls == calls.height

    facts = space.table("extractions").filter(model_id="openai/smollm2").join(chunks, on="chunk_id")
    print(facts.select("kind", "name", "node_type", "edge_type", "text").rows())
    assert facts.height, "not even one name came through"
    names = facts.drop_nulls("name_start")
    written = pl.col("text").str.slice(pl.col("name_start"), pl.col("name_end") - pl.col("name_start"))
    assert names.filter(written != pl.col("name")).is_empty()
