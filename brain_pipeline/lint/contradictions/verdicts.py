"""Has the NLI model judge pairs of claims. Verdicts are stored as they arrive, and one run makes only so many."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.errors import ModelError
from brain_pipeline.core.fanout import Parallelism, batches, fan_out
from brain_pipeline.core.hashing import digest
from brain_pipeline.core.progress import Progress
from brain_pipeline.lint.contradictions.claims import Pair
from brain_pipeline.lint.contradictions.rows import contradiction
from brain_pipeline.models.hub import CONVERSION_VERSION, ModelFiles
from brain_pipeline.models.results import ResultStore

THRESHOLD = 0.5
PAIRS_PER_TASK = 10


@dataclass
class Verdicts:
    contradictions: list[dict[str, Any]] = field(default_factory=list)
    waiting: int = 0
    reason: str = ""
    """Why some pairs are waiting."""


def judge(pairs: Sequence[Pair], brain: BrainFolder, progress: Progress) -> Verdicts:
    settings, store = brain.config.lint, ResultStore(brain.cache / "verdicts.sqlite")
    files = ModelFiles.named(settings.nli_model, brain.root, "run `brain config set lint.nli_model none`")
    recipe_id = digest(files.name, files.revision, CONVERSION_VERSION)[:16]
    by_key = {_key(pair): pair for pair in pairs}
    scores = {key: float(value) for key, value in store.get(recipe_id, by_key).items()}
    due = [(key, pair) for key, pair in by_key.items() if key not in scores][: settings.max_pairs]
    reason = f"one compile judges {settings.max_pairs}. Compile again, or raise lint.max_pairs."
    try:
        for found in _scores(due, files, progress):
            store.put(recipe_id, {key: str(score).encode() for key, score in found.items()})
            scores |= found
    except ModelError as error:
        reason = str(error)
    found_rows = [
        # With no word in common the model is mostly guessing that a thing cannot be of two kinds.
        contradiction(
            pair.node_id, "model", score, "warning" if pair.overlap else "info", pair.one.said, pair.other.said
        )
        for pair in pairs
        if (score := scores.get(_key(pair), 0.0)) > THRESHOLD
    ]
    return Verdicts(found_rows, len(by_key) - len(scores), reason)


def _scores(due: Sequence[tuple[str, Pair]], files: ModelFiles, progress: Progress) -> Iterator[dict[str, float]]:
    if not due:
        return
    from brain_pipeline.models.nli import NliModel

    model = NliModel(files, progress)

    def work(batch: Sequence[tuple[str, Pair]]) -> dict[str, float]:
        return {key: model.mutual_contradiction(pair.one.said.quote, pair.other.said.quote) for key, pair in batch}

    progress.start("Comparing claims", len(due))
    for found in fan_out(work, batches(due, PAIRS_PER_TASK), Parallelism.THREADS):
        yield found
        progress.advance(len(found))


def _key(pair: Pair) -> str:
    """It begins with the chunks' digests, so `gc` keeps a verdict for as long as both of them."""
    sides = (pair.one, pair.other)
    return (
        f"{'+'.join(sorted(side.content_hash for side in sides))}#{digest(sorted(side.said.quote for side in sides))}"
    )
