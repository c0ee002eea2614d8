"""Gives the verdict on pairs of claims. The order within a pair does not matter.

A head tells how the two are related, and their days do the rest: what cannot hold at once is a change if they were
stated on different days, and else a conflict.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from brain_pipeline.claims.claim import Claim, Comparison, Verdict
from brain_pipeline.claims.difference import Difference
from brain_pipeline.claims.head import HEAD, features, relation_chances
from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.fanout import Parallelism, batches, fan_out
from brain_pipeline.core.hashing import code_version, digest
from brain_pipeline.core.progress import Progress
from brain_pipeline.models.embedding.base import Vectors
from brain_pipeline.models.embedding.sentences import has_sentence_vectors, with_model
from brain_pipeline.models.hub import CONVERSION_VERSION, ModelFiles
from brain_pipeline.models.results import ResultStore

if TYPE_CHECKING:
    from brain_pipeline.models.nli import NliModel

PAIRS_PER_TASK = 10
PAIRS_WORTH_A_CLUSTER = 200
"""Fewer are judged here in about the time that sending the model takes."""

Pair = tuple[Claim, Claim]


def compare(pairs: Sequence[Pair], brain: BrainFolder, progress: Progress | None = None) -> list[Comparison]:
    """With those of the models that the brain has switched on. Raises a `ModelError` if one cannot be loaded.

    A new pair costs about 60 ms, so give it only pairs that are on one subject and one matter.
    """
    if brain.config.lint.nli_model == "none":
        return [compare_by_rules(one, other, brain.config.brain.language) for one, other in pairs]
    judge = Judge(brain)
    found = judge.stored(pairs)
    found |= judge.judge([pair for pair in dict.fromkeys(pairs) if pair not in found], progress or Progress())
    return [found[pair] for pair in pairs]


@lru_cache(maxsize=4096)
def compare_by_rules(one: Claim, other: Claim, language: str = "en") -> Comparison:
    """From the words and the days alone, with no pretrained model."""
    return comparison(one, other, relation_chances("words", features(Difference(one, other, language))))


def comparison(one: Claim, other: Claim, chances: Sequence[float]) -> Comparison:
    """From the probability of each of the head's `RELATIONS`. A change or a conflict must be more likely than not."""
    same, compatible, succession, one_at_a_time, impossible = chances
    is_dated_apart = bool(one.stated_on and other.stated_on and one.stated_on != other.stated_on)
    change = succession + one_at_a_time * is_dated_apart
    conflict = impossible + one_at_a_time * (not is_dated_apart)
    if change + conflict > same + compatible:
        options = {Verdict.CHANGE: change, Verdict.CONFLICT: conflict}
    else:
        options = {Verdict.BOTH_TRUE: compatible, Verdict.SAME: same}
    verdict = max(options, key=options.__getitem__)
    return Comparison(verdict, round(options[verdict], 3))


class Judge:
    """Compares with the NLI model, and stores each result as it arrives."""

    def __init__(self, brain: BrainFolder) -> None:
        remedy = "run `brain config set lint.nli_model none`"
        self._files = files = ModelFiles.named(brain.config.lint.nli_model, brain.root, remedy)
        self._language, self._has_vectors = brain.config.brain.language, has_sentence_vectors(brain)
        self._cluster = brain.config.compiler.workers
        self._store = ResultStore(brain.cache / "verdicts.sqlite")
        code = code_version("claims", "times", f"models/heads/{HEAD}.safetensors")
        self._recipe_id = digest(
            files.name, files.revision, CONVERSION_VERSION, code, self._language, self._has_vectors
        )[:16]

    def stored(self, pairs: Sequence[Pair]) -> dict[Pair, Comparison]:
        keys = {pair: pair_key(pair) for pair in pairs}
        held = self._store.get(self._recipe_id, keys.values())
        return {pair: comparison(*pair, json.loads(held[key])) for pair, key in keys.items() if key in held}

    def judge(self, pairs: Sequence[Pair], progress: Progress) -> Iterator[tuple[Pair, Comparison]]:
        if not pairs:
            return
        self._files.onnx(progress)  # A first download shows its progress.
        model = _loaded_model(self._files, self._files.revision)
        embed = with_model(progress) if self._has_vectors else None
        cluster = self._cluster if len(pairs) >= PAIRS_WORTH_A_CLUSTER else None
        progress.start("Comparing claims", len(pairs))
        work, tasks = partial(_chances, model, embed, self._language), batches(pairs, PAIRS_PER_TASK)
        for chances, task in zip(fan_out(work, tasks, cluster or Parallelism.THREADS), tasks, strict=True):
            found = dict(zip(task, chances, strict=True))
            of_chunks = (pair for pair in found if all(claim.content_hash for claim in pair))
            if values := {pair_key(pair): json.dumps(found[pair]).encode() for pair in of_chunks}:
                self._store.put(self._recipe_id, values)
            yield from ((pair, comparison(*pair, each)) for pair, each in found.items())
            progress.advance(len(found))


def _chances(
    model: "NliModel", embed: Callable[[Sequence[str]], Vectors] | None, language: str, pairs: Sequence[Pair]
) -> list[list[float]]:
    found = []
    for one, other in pairs:
        difference = Difference(one, other, language)
        row = features(difference, model.both_ways(one.text, other.text), embed(difference.phrases) if embed else None)
        found.append(relation_chances("vectors" if embed else "nli", row))
    return found


@lru_cache(maxsize=1)
def _loaded_model(files: ModelFiles, revision: str) -> "NliModel":
    """Statements are compared one pair at a time, and loading takes far longer than a pair does."""
    from brain_pipeline.models.nli import NliModel

    return NliModel(files, Progress())


def pair_key(pair: Pair) -> str:
    """It begins with the chunks' digests, so `gc` keeps a result for as long as both of them."""
    said = sorted((claim.text, str(claim.stated_on), claim.is_description) for claim in pair)
    return f"{'+'.join(sorted(claim.content_hash for claim in pair))}#{digest(said)}"
