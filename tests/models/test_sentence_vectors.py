import numpy as np
import pytest

from brain_pipeline.models.embedding import configured_embedder, local
from brain_pipeline.models.embedding.passages import Passage, PassageStore
from brain_pipeline.models.embedding.sentences import Sentence, sentence_vectors, unstored_vectors


@pytest.mark.models
def test_sentence_vectors_ignore_the_search_embedder_and_go_with_their_chunk(space):
    space.build({"a.md": "We moved to Paddle.", "b.md": "The winch needs oil."})
    space.brain.set_config("search.embedder", "some/other-model")
    sentences = [Sentence(*row) for row in space.table("chunks").sort("text").select("content_hash", "text").rows()]
    assert np.array_equal(sentence_vectors(space.folder, sentences), unstored_vectors([s.text for s in sentences]))

    space.brain.set_config("search.embedder", "none")
    (space.notes / "a.md").unlink()
    space.build()
    assert space.brain.gc(keep=1).results_removed == 2  # The vector, and the source's decisions and tasks.


@pytest.mark.models
def test_a_list_is_read_by_its_lines_once_and_prose_as_a_whole(space, monkeypatch):
    space.brain.set_config("search.embedder", local.ENGLISH_EMBEDDER)
    embedder, read, vector = configured_embedder(space.folder), [], local._Model.vector
    monkeypatch.setattr(local._Model, "vector", lambda *given: read.append(given[1]) or vector(*given))
    passages = {
        "monday": Passage("Yard", "- Oil the winch\n  - Paint the hull blue"),
        "tuesday": Passage("Yard", "- Oil the winch\n- Pay the tax"),
        "prose": Passage("Yard", "The heron is back.\nIt nests here."),
    }
    store = PassageStore(space.folder, embedder)
    assert (store.fill(passages), store.fill(passages)) == (3, 0)
    assert sorted(read) == ["Oil the winch", "Paint the hull blue", "Pay the tax", "Yard", passages["prose"].whole]
    alike = store.get(list(passages)) @ embedder.embed(["a blue boat", "taxes", "a bird"]).T
    assert alike.argmax(axis=0).tolist() == [0, 1, 2]
