"""How sure the head is of each sentence, by which the `hybrid` extractor chooses chunks for the LLM."""

from collections.abc import Sequence
from itertools import islice

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.errors import UsageError
from brain_pipeline.schema.documents import Chunk
from brain_pipeline.statements.candidates import candidates
from brain_pipeline.statements.classifier import classify_by_head
from brain_pipeline.statements.method import HEAD, why_no_head


def statement_chances(brain: BrainFolder, chunks: Sequence[Chunk]) -> list[list[float]]:
    """For each chunk, the chance that it states a decision or a task, of each sentence that the head has to judge.

    A chunk is read without its neighbours, so that the choice depends only on what its result is stored under.
    """
    if reason := why_no_head(brain):
        raise UsageError(f"the hybrid extractor needs the local heads, but {reason}. Change that, or use `llm`.")
    by_chunk = [list(candidates([chunk])) for chunk in chunks]
    judged = iter(classify_by_head([each for listed in by_chunk for each in listed], brain, threshold=0))
    return [
        [each.confidence for each in islice(judged, len(listed)) if each and each.model_id == HEAD]
        for listed in by_chunk
    ]
