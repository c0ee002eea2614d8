import numpy as np
import pytest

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
