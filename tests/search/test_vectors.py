import json

import numpy as np
import pytest

from brain_pipeline import Brain
from brain_pipeline.config.sections.search import MULTILINGUAL_EMBEDDER
from brain_pipeline.core.budget import count_tokens
from brain_pipeline.core.errors import ModelError
from brain_pipeline.models.embedding import configured_embedder
from brain_pipeline.models.llm import ConsentNeeded
from tests.llm_server import Reply
from tests.models import tiny
from tests.search.notes import indexed, paths
from tests.support import Workspace

NOTES = {"a.md": "# Otters\n\nThe otter dives for eels.\n", "b.md": "# Herons\n\nA heron stands still.\n"}


@pytest.fixture
def served(space, llm_server):
    space.brain.update_config({"search.embedder": "small", "search.embedder_api_base": llm_server.url})
    return space


def build(space, files=None):
    space.build(files, projections=["search_index"], yes=True)


def embedded(server):
    texts = [text for request in server.requests for text in request.body["input"] if text != "health check"]
    server.requests.clear()
    return len(texts)


@pytest.mark.slow
def test_nothing_is_embedded_twice_and_a_new_embedder_starts_afresh(served, llm_server):
    build(served, NOTES)
    assert embedded(llm_server) == 2
    (served.notes / "a.md").rename(served.notes / "moved.md")
    build(served, {"copy.md": NOTES["b.md"], "c.md": "A newt."})
    assert embedded(llm_server) == 1
    served.brain.set_config("search.embedder", "large")
    assert "4 passages have no vector" in served.brain.query("otter").warnings[-1]
    build(served)
    assert embedded(llm_server) == 3
    served.brain.set_config("search.embedder", "small")
    build(served)
    assert embedded(llm_server) == 0
    assert paths(served.brain.query("the otter dives for eels", mode="vector"))[0] == "moved.md"


def test_a_server_is_priced_and_accepted_before_it_is_called(served, llm_server):
    with pytest.raises(ConsentNeeded, match="2 calls"):
        indexed(served, NOTES)
    assert llm_server.requests == []
    assert served.brain.compile(dry_run=True).llm.calls == 2


@pytest.mark.slow
def test_a_server_that_fails_is_named_and_costs_only_the_vectors(served, llm_server):
    llm_server.script = lambda request: Reply("no such model", status=404)
    served.write(NOTES)
    report = served.brain.compile(yes=True)
    assert list(report.failed_projections) == ["search_index"]
    assert "search.embedder_api_base" in report.failed_projections["search_index"]
    assert embedded(llm_server) == 0, "the health check comes first"
    result = served.brain.query("otter")
    assert paths(result) == ["a.md"] and "no vector" in result.warnings[0]

    llm_server.script = lambda request: None
    build(served)
    assert served.brain.query("otter").warnings == []
    llm_server.script = lambda request: Reply("no such model", status=404)
    with pytest.raises(ModelError, match="--mode keyword"):
        served.brain.query("otter")
    assert paths(served.brain.query("otter", mode="keyword")) == ["a.md"]


def test_a_local_model_reads_all_of_a_long_text_and_ignores_its_batch(space):
    tiny.write_checkpoint(space.brain.path / "model")
    config = space.brain.path / "model/config.json"
    config.write_text(config.read_text().replace("BertForTokenClassification", "BertModel"))
    space.brain.set_config("search.embedder", "model")
    embedder, start = configured_embedder(space.folder), "we met " * tiny.POSITIONS
    vectors = embedder.embed([f"{start} zor quen", f"{start} in tess", "", "we \ud800"])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1)
    assert not np.allclose(vectors[0], vectors[1])
    assert np.array_equal(embedder.embed([f"{start} in tess"])[0], vectors[1])


def test_a_server_gets_a_long_passage_in_parts_and_e5_its_prefixes(served, llm_server):
    served.brain.update_config({"search.embedder": "intfloat/e5-small-v2", "search.embedder_window": 40})
    build(served, {"long.md": "A heron stands still. " * 30 + "The otter dives."})
    sent = [text for request in llm_server.requests for text in request.body["input"]]
    assert all(text.startswith("passage: ") and count_tokens(text) <= 40 for text in sent) and "otter" in sent[-1]
    assert paths(served.brain.query("heron stands still", mode="vector")) == ["long.md"]
    assert llm_server.requests[-1].body["input"] == ["query: heron stands still"]


def test_a_local_model_is_pooled_and_prompted_as_its_files_say(space):
    def vectors(name, files, text):
        tiny.write_checkpoint(folder := space.brain.path / name)
        config = folder / "config.json"
        config.write_text(config.read_text().replace("BertForTokenClassification", "BertModel"))
        (folder / "1_Pooling").mkdir()
        for path, content in files.items():
            (folder / path).write_text(json.dumps(content))
        space.brain.set_config("search.embedder", name)
        return configured_embedder(space.folder).embed([text], is_question=True)

    plain = vectors("plain", {}, "we met tess")
    assert np.allclose(
        vectors("led", {"config_sentence_transformers.json": {"prompts": {"query": "we "}}}, "met tess"), plain
    )
    assert not np.allclose(
        vectors("max", {"1_Pooling/config.json": {"pooling_mode_max_tokens": True}}, "we met tess"), plain
    )


def test_init_chooses_the_embedder_by_language(tmp_path):
    assert Brain.init(tmp_path / "es", language="es").get_config("search.embedder") == MULTILINGUAL_EMBEDDER
    assert Brain.init(tmp_path / "en", language="en-GB").get_config("search.embedder") != MULTILINGUAL_EMBEDDER


@pytest.mark.models
@pytest.mark.parametrize(("language", "question"), [("en", "automobile repair"), ("es", "reparación del automóvil")])
def test_the_default_embedders_find_by_meaning(tmp_path, language, question):
    space = Workspace(
        tmp_path, language=language, models=True, settings={"compiler.extractor": "rules", "lint.nli_model": "none"}
    )
    brain = indexed(space, NOTES | {"c.md": "The mechanic fixed the engine of my car."})
    assert paths(brain.query(question)) == ["c.md"]
    assert paths(brain.query("qwzxvbk plomptrix")) == []
