"""How sure the head is of each sentence, by which the `hybrid` extractor chooses chunks for the LLM."""

from collections.abc import Sequence
from itertools import islice

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.models.embedding.states import token_states
from brain_pipeline.schema.documents import Chunk
from brain_pipeline.statements.candidates import candidates
from brain_pipeline.statements.classifier import classify_by_head, classify_by_rules
from brain_pipeline.statements.method import HEAD, method_for
from brain_pipeline.statements.rules import marked_kind


def statement_chances(brain: BrainFolder, chunks: Sequence[Chunk]) -> list[list[float]]:
    """For each chunk, the chance that a sentence states a decision or a task. What the writer marked is in no doubt.

    A chunk is read without its neighbours, so that the choice depends only on what its result is stored under.
    """
    by_chunk = [[each for each in candidates([chunk]) if not marked_kind(each)] for chunk in chunks]
    every = [each for listed in by_chunk for each in listed]
    judged = iter(
        classify_by_head(every, token_states, threshold=0) if method_for(brain) == HEAD else classify_by_rules(every)
    )
    return [[each.confidence for each in islice(judged, len(listed)) if each] for listed in by_chunk]
