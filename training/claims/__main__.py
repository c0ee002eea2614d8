"""Fits the networks that compare two claims, and prints their error rates on pairs that they were not fitted to.

python -m training.claims --minutes minutes/ --wikipedia corpus.jsonl [--cache scores.sqlite]
"""

import argparse
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from brain_pipeline.claims import Verdict
from brain_pipeline.claims.comparison import comparison
from brain_pipeline.claims.difference import Difference
from brain_pipeline.claims.head import HEAD, RELATIONS, Matrix, Network, features, relation_chances
from brain_pipeline.config.sections.lint import LintSection
from brain_pipeline.core.hashing import digest
from brain_pipeline.core.progress import Progress
from brain_pipeline.models.embedding.sentences import SENTENCE_MODEL, unstored_vectors
from brain_pipeline.models.hub import ModelFiles
from brain_pipeline.models.nli import NliModel
from brain_pipeline.models.results import ResultStore
from training.claims import examples as sources
from training.claims.examples import Example
from training.claims.network import fit
from training.shared import save_head

NLI_MODEL = LintSection().nli_model
PAIRS_PER_TEAM = 35
WIKIPEDIA_PAIRS = 200


def inputs(examples: Sequence[Example], store: ResultStore) -> dict[Network, Matrix]:
    model = NliModel(ModelFiles.named(NLI_MODEL, Path(), "fit the head later"), Progress())
    keyed = {digest(each.one, each.other): each for each in examples}
    for key in keyed.keys() - store.held(NLI_MODEL, keyed):
        store.put(NLI_MODEL, {key: json.dumps(model.both_ways(keyed[key].one, keyed[key].other)).encode()})
    stored = store.get(NLI_MODEL, keyed)
    nli = [json.loads(stored[digest(each.one, each.other)]) for each in examples]
    differences = [Difference(*each.claims, "en") for each in examples]
    phrases = sorted({phrase for difference in differences for phrase in difference.phrases})
    vector_of = dict(zip(phrases, unstored_vectors(phrases), strict=True))
    vectors = [np.stack([vector_of[phrase] for phrase in difference.phrases]) for difference in differences]
    return {
        "words": np.stack(list(map(features, differences))),
        "nli": np.stack(list(map(features, differences, nli))),
        "vectors": np.stack(list(map(features, differences, nli, vectors))),
    }


def report(examples: Sequence[Example], store: ResultStore) -> None:
    is_conflict = np.array([each.relations[0] in RELATIONS[3:] for each in examples])
    for network, rows in inputs(examples, store).items():
        chances = [relation_chances(network, row) for row in rows]
        verdicts = [comparison(*each.claims, found).verdict for each, found in zip(examples, chances, strict=True)]
        flagged = np.array(verdicts) == Verdict.CONFLICT
        right = np.mean([RELATIONS[np.argmax(c)] in each.relations for c, each in zip(chances, examples, strict=True)])
        print(
            f"{network:8} finds {flagged[is_conflict].sum()} of {is_conflict.sum()} conflicts, leaves "
            f"{(~flagged[~is_conflict]).sum()} of {(~is_conflict).sum()} others alone; right relation {right:.2f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=Path, required=True, help="A folder of Markdown minutes for each team.")
    parser.add_argument("--wikipedia", type=Path, required=True, help="JSON Lines with a passage's `title` and `text`.")
    parser.add_argument("--cache", type=Path, help="A file that keeps the NLI model's scores between runs.")
    options = parser.parse_args()
    described = [*sources.encyclopedic(), *sources.about_wikipedia(options.wikipedia)]
    examples = [
        *described,
        *sources.written("everyday"),
        *sources.written("everyday", seed=1, with_asides=True),
        *sources.said_to_change(sources.written("everyday", seed=2)),
        *sources.about_a_relative(sources.written("everyday", seed=3)),
        *sources.from_minutes(options.minutes, PAIRS_PER_TEAM),
        *sources.from_wikipedia(options.wikipedia, WIKIPEDIA_PAIRS),
    ]
    allowed = np.array([[name in each.relations for name in RELATIONS] for each in examples], np.float32)
    weights = np.ones(len(examples), np.float32)
    weights[: len(described)] = [6 if "impossible" in each.relations else 2 for each in described]  # They are few.
    with tempfile.TemporaryDirectory() as scratch:
        store = ResultStore(options.cache or Path(scratch) / "scores.sqlite")
        tensors = {
            f"{network}.{name}": tensor
            for network, rows in inputs(examples, store).items()
            for name, tensor in fit(rows, allowed, weights).items()
        }
        save_head(HEAD, tensors, model=NLI_MODEL, sentence_model=SENTENCE_MODEL)
        print(f"Fitted to {len(examples)} pairs.")
        report(list(sources.written("held_out")), store)


if __name__ == "__main__":
    main()
