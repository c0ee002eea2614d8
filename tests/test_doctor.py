import json
import shutil
import socket
import sqlite3
from contextlib import closing

import pytest

from brain_pipeline import BrainError
from brain_pipeline.config.registry import Registry
from brain_pipeline.doctor import machine
from brain_pipeline.doctor.brains import diagnose_brain
from brain_pipeline.doctor.disk import room
from brain_pipeline.lake.store import Lake
from brain_pipeline.models.embedding.sentences import SENTENCE_MODEL
from tests.support import Workspace, files_under, run_program


def findings(space):
    """What is not ok, by its subject."""
    checks = diagnose_brain(space.brain.path, lambda: space.folder)
    return {check.subject: f"{check.status}: {check.message}" for check in checks if check.status != "ok"}


@pytest.fixture(autouse=True)
def any_disk_is_large_enough(monkeypatch):
    monkeypatch.setattr("brain_pipeline.doctor.disk.LITTLE_ROOM_BYTES", 0)


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_the_program_looks_at_every_brain_and_one_fault_hides_no_other(space, tmp_path):
    space.build({"a.md": "The heron came."})
    shutil.rmtree(Workspace(tmp_path, "gone").brain.path)
    before = files_under(space.brain.path)
    done = run_program("doctor", "--json", expect=1, cwd=tmp_path)
    checks = json.loads(done.stdout)["checks"]
    [failed] = [check for check in checks if check["status"] == "failed"]
    assert "brain list --forget gone" in failed["message"] and "1 check failed: Settings" in done.stderr
    assert {"Python", "Libraries", "Snapshot", "Lock"} <= {each["subject"] for each in checks if each["status"] == "ok"}
    assert files_under(space.brain.path) == before
    assert "gone" not in run_program("doctor", "--brain", "brain").stdout
    assert list(Registry().brains()) == ["brain", "gone"]


def test_a_brains_faults_come_with_their_remedies(space):
    assert findings(space) == {"Snapshot": "warning: nothing is published yet. Run `brain compile`."}
    space.build({"a.md": "The heron came."})
    lake = Lake(space.folder.lake)
    with lake.lock():
        assert list(findings(space)) == ["Lock"]
    lake.paths(lake.head(), "nodes")[0].unlink()
    shutil.rmtree(space.notes)
    with closing(sqlite3.connect(space.folder.journal)) as journal:
        journal.execute("pragma user_version = 99")
    found = findings(space)
    assert "brain check" in found["Snapshot"] and "brain.sources" in found["Sources"]
    assert found["Journal"].startswith("failed") and "Upgrade brain-pipeline" in found["Journal"]


def test_a_model_is_looked_for_and_not_fetched(space):
    space.brain.set_config("lint.nli_model", "judge")
    assert "is not on this machine" in findings(space)["Model"]
    (folder := space.brain.path / "judge").mkdir()
    assert findings(space)["Model"].startswith("failed") and "lint.nli_model" in findings(space)["Model"]
    (folder / "model.onnx").touch()
    assert "Model" not in findings(space)


def test_the_middle_way_needs_an_llm_and_every_local_model(space):
    settings = {"compiler.extractor": "hybrid", "compiler.names_model": "reader", "search.embedder": "finder"}
    space.brain.update_config(settings)
    checks = diagnose_brain(space.brain.path, lambda: space.folder)
    models = [each.message.removeprefix("the model ").split()[0] for each in checks if each.subject == "Model"]
    assert models == ["reader", "finder", SENTENCE_MODEL]
    assert "compiler.llm_model" in findings(space)["LLM"]


def test_servers_are_reached_and_no_model_is_asked(space, llm_server, closed_port):
    space.brain.set_config("compiler.llm_model", "openai/scripted")
    space.brain.set_config("compiler.llm_api_base", llm_server.url)
    assert "LLM" not in findings(space) and not llm_server.requests
    space.brain.set_config("compiler.llm_api_base", f"http://127.0.0.1:{closed_port}/v1")
    space.brain.set_config("compiler.cluster", f"127.0.0.1:{closed_port}")
    space.brain.set_config("neo4j.uri", f"bolt://127.0.0.1:{closed_port}")
    space.brain.set_config("brain.graph_backend", "neo4j")
    found = findings(space)
    assert "compiler.llm_api_base" in found["LLM"] and "compiler.cluster" in found["Dask"]
    assert "neo4j.uri" in found["Neo4j"]


def test_a_providers_missing_key_is_named(space, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    monkeypatch.delenv("ANTHROPIC_AUTH_TOKEN", raising=False)
    space.brain.set_config("compiler.llm_model", "anthropic/claude-haiku-4-5")
    assert "Set ANTHROPIC_API_KEY" in findings(space)["LLM"]


def test_a_library_that_ends_python_and_a_folder_that_cannot_be_written_are_named(tmp_path, monkeypatch):
    (tmp_path / "too_new.py").write_text("import os; os._exit(132)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(BrainError, match="too_new cannot be loaded: it ended Python with status 132"):
        machine.libraries(("json", "too_new", "csv"))
    with pytest.raises(BrainError, match=r"cannot write to .*too_new.py.* or move it"):
        room(tmp_path / "too_new.py" / "home", "move it")


def test_a_source_folder_with_a_name_of_its_own_is_looked_at(space):
    space.brain.update_config({"brain.sources": [{"name": "minutes", "path": str(space.notes)}]})
    assert "Sources" not in findings(space)
    space.notes.rmdir()
    assert str(space.notes) in findings(space)["Sources"]
