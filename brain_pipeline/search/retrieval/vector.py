"""The vector stage: the exact cosine between the question and every passage."""

import numpy as np

from brain_pipeline.core.errors import ModelError
from brain_pipeline.models.embedding import Embedder
from brain_pipeline.search.corpus import Corpus
from brain_pipeline.search.index.arrays import Floats


def similarities(asked: Floats, corpus: Corpus, embedder: Embedder) -> Floats:
    """0 for a passage that has no vector."""
    cosines = np.zeros(len(corpus), np.float32)
    for first, segment in corpus.segments:
        if not segment.vectors.size:
            continue
        if segment.vectors.shape[1] != len(asked):
            raise ModelError(
                f"the embedder {embedder.name} now gives vectors of another size than the stored ones, so it is not "
                "the model that it was. Delete cache/embeddings.sqlite and state/search.arrow, and compile again."
            )
        # Unlike `@`, this starts no BLAS threads, which spin for longer than the product takes.
        cosines[first : first + len(segment)] = np.vecdot(segment.vectors, asked)
    return cosines
