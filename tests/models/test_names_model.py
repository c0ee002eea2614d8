import http.server
import os
import pickle
import threading
from pathlib import Path

import numpy as np
import pytest

from brain_pipeline.core.errors import ModelError
from brain_pipeline.core.progress import Progress
from brain_pipeline.extraction.excerpts import excerpts_of, without_nameless
from brain_pipeline.models.convert import convert
from brain_pipeline.models.hub import ModelFiles
from brain_pipeline.models.names import NamesModel
from brain_pipeline.models.runtime import Encoder
from brain_pipeline.models.tagging_head import TaggingHead
from tests.models import tiny


@pytest.fixture
def tagger(tmp_path, monkeypatch):
    monkeypatch.setenv("BRAIN_MODEL_CACHE", str(tmp_path / "converted"))
    tiny.write_checkpoint(tmp_path / "tagger", tagger=True)
    return tmp_path / "tagger"


@pytest.mark.parametrize(("int8", "tolerance"), [(False, 1e-4), (True, 0.15)])
def test_the_conversion_computes_bert(tmp_path, int8, tolerance):
    folder, ids = tmp_path / "model", [2, 7, 6, 8, 9, 10, 5, 3]
    weights = tiny.write_checkpoint(folder)
    convert(folder / "config.json", folder / "model.safetensors", folder / "model.onnx", int8=int8)
    files = ModelFiles.named("model", tmp_path, "")
    scores = Encoder(files, files.onnx(Progress())).run(ids)
    np.testing.assert_allclose(scores, tiny.forward(weights, ids), atol=tolerance)


@pytest.fixture
def converted(tmp_path):
    tiny.write_checkpoint(folder := tmp_path / "model")
    convert(folder / "config.json", folder / "model.safetensors", target := tmp_path / "converted.onnx")
    assert target.with_suffix(".weights").stat().st_size
    return ModelFiles.named("model", tmp_path, "do without it"), target


def test_a_pickled_model_needs_none_of_its_files(converted):
    converted[1].with_suffix(".backup").hardlink_to(converted[1].with_suffix(".weights"))
    encoder, ids = Encoder(*converted), [2, 7, 6, 3]
    scores, pickled = encoder.run(ids), pickle.dumps(encoder)
    del encoder
    for path in converted[1].parent.glob("converted.*"):
        path.unlink()
    assert np.array_equal(pickle.loads(pickled).run(ids), scores)


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: os.truncate(path, 100)])
def test_lost_weights_name_the_file_to_delete(converted, damage):
    damage(converted[1].with_suffix(".weights"))
    with pytest.raises(ModelError, match=r"Delete .*converted\.onnx to fetch it again"):
        Encoder(*converted)


def test_text_longer_than_the_window_loses_no_name(tagger):
    text = "we met zorblat quen in tess. " * 20
    found = NamesModel(ModelFiles.named(str(tagger), tagger, ""), Progress()).tag(text).names
    assert [(text[name.start : name.end], name.label) for name in found] == [
        ("zorblat quen", "PER"),
        ("tess", "LOC"),
    ] * 20


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("It rained all day. Ada left.", "Ada left."),
        ("Then I left. We met Ada.\n12 | 3.5 | n/a", "We met Ada."),
        ("Lisbon is warm. The iPhone is not. IT called.", "Lisbon is warm. The iPhone is not. IT called."),
        ("The talk was in 東京.", "The talk was in 東京."),
        ("x = load(path)", ""),
    ],
)
def test_only_sentences_that_could_hold_a_name_are_read(text, read):
    assert without_nameless(text).strip() == read
    assert without_nameless(text).find(read) == text.find(read)


@pytest.mark.parametrize(
    ("text", "read"),
    [
        (
            "We talked for a long time about Ada and her plans for the coming year.",
            ["a long time about Ada and her plans for"],
        ),
        ("- Ask Ada @Ada-B about `Big.Call()` https://example.org/Docs #12", ["Ask Ada about"]),
        ("Ada Brennick\nit rained\nTom Weller", ["Ada Brennick", "Tom Weller"]),
        ("The rain has stopped.", []),
    ],
)
def test_of_english_only_the_words_near_a_capital_are_read(text, read):
    excerpts = excerpts_of(text, has_subject=False)
    assert [" ".join(part.split()) for _, part in excerpts] == read
    assert all(letter in (" ", text[start + at]) for start, part in excerpts for at, letter in enumerate(part))


def test_no_text_of_a_batch_changes_the_states_of_another(tmp_path):
    folder, ids = tmp_path / "model", np.random.default_rng(0).integers(0, len(tiny.VOCABULARY), (9, 7)).tolist()
    tiny.write_checkpoint(folder)
    weights = folder / "config.json", folder / "model.safetensors"
    convert(*weights, folder / "rounded.onnx", layers=[1], states_only=True)
    convert(*weights, folder / "exact.onnx", layers=[1], states_only=True, int8=False)
    files = ModelFiles.named("model", tmp_path, "")
    rounded, exact = (Encoder(files, folder / f"{name}.onnx") for name in ("rounded", "exact"))
    [together] = rounded.outputs(ids)
    assert np.array_equal(together, [rounded.run(each) for each in ids])
    np.testing.assert_allclose(together, exact.outputs(ids)[0], atol=0.15)


@pytest.mark.slow
def test_a_new_recipe_makes_chunks_stale_until_a_backfill_and_nothing_is_asked_twice(space, tagger, monkeypatch):
    space.build({"old.md": "we met zorblat quen."})
    space.brain.update_config({"compiler.extractor": "local", "compiler.names_model": str(tagger)})
    assert space.build({"new.md": "we met in tess."}).stale_chunks == 1
    assert set(space.nodes()) == {"place:tess"}
    assert space.brain.backfill().stale_chunks == 0
    assert set(space.nodes()) == {"place:tess", "person:zorblat-quen"}
    assert set(space.table("evidence").filter(subject_id="place:tess")["model_id"]) == {str(tagger)}

    monkeypatch.delattr(NamesModel, "tag_excerpts")
    (space.notes / "sub").mkdir()
    (space.notes / "new.md").rename(space.notes / "sub/new.md")
    assert space.build().pending_chunks == 0
    assert "place:tess" in space.nodes()


@pytest.mark.slow
def test_a_model_that_cannot_be_downloaded_is_an_error_that_names_the_way_out(space, tmp_path, monkeypatch):
    class Refusing(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_error(403)

    with http.server.HTTPServer(("127.0.0.1", 0), Refusing) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        for name in [name for name in os.environ if name.startswith("HF_")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        space.write({"a.md": "text"})
        space.brain.set_config("compiler.extractor", "local")
        said = space.run("compile", expect=1)
        hub.shutdown()
    assert "cannot be downloaded" in said
    assert "--no-models" in said
    assert space.brain.status().snapshot is None


@pytest.mark.models
@pytest.mark.parametrize("head", [None, TaggingHead()], ids=["whole", "under the tagging head"])
def test_the_default_model_gives_its_recorded_output(tmp_path, head):
    text = "Ada Brennick left Quillon Works and moved to Lisbon."
    found = NamesModel(ModelFiles.named("dslim/bert-base-NER", tmp_path, ""), Progress(), head=head).tag(text).names
    assert [(text[name.start : name.end], name.label) for name in found] == [
        ("Ada Brennick", "PER"),
        ("Quillon Works", "ORG"),
        ("Lisbon", "LOC"),
    ]
    assert min(name.label_confidence for name in found) > 0.9
