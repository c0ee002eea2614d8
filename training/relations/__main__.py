"""Fits the relation head, writes it into the package and prints its error rates. docs/heads.md names the data.

python -m training.relations --redocred dev_revised.json --fewrel val_wiki.json --minutes minutes/
"""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.special import expit

from brain_pipeline.models.relations.network import logits
from training.relations.dataset import RELATIONS, SYMMETRIC, Labelled, labelled
from training.relations.examples import Example, fewrel, minutes, real_names, redocred
from training.relations.fitting import Weights, calibration, fit
from training.relations.options import parse_options
from training.relations.states import LAYERS, MODEL, States
from training.relations.written import Writer, held_out
from training.shared import save_head

SEED = 0
CALIBRATION_DOCUMENTS = 40
LOWEST_LOGIT = -3


def claims(weights: Weights, examples: Sequence[Labelled]) -> tuple[np.ndarray, np.ndarray]:
    """The best logit for each relation between two entities that the head leans to, and whether the labels have it."""
    found = []
    for each in examples:
        scores = logits(weights, each.pairs._replace(states=each.pairs.states.astype(np.float32)))
        best = {}
        for pair, column in np.argwhere((scores > LOWEST_LOGIT) & each.known[:, None]):
            relation = RELATIONS[column % len(RELATIONS)]
            ends = frozenset(each.entities[side[pair]] for side in (each.pairs.first, each.pairs.second))
            key = ends if relation == SYMMETRIC else each.groups[pair, column]
            best[key] = max(best.get(key, (LOWEST_LOGIT, 0)), (scores[pair, column], each.targets[pair, column]))
        found += best.values()
    scores, right = np.array(found).T
    return scores, right


def report(name: str, probabilities: np.ndarray, right: np.ndarray, examples: Iterable[Example]) -> None:
    facts = sum(len(example.facts) for example in examples)
    kept = right[probabilities >= 0.5]
    print(f"{name}: {len(kept)} edges, precision {kept.mean():.2f}, recall {kept.sum() / facts:.2f} of {facts} facts")
    for low, high in ((0.3, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1.0)):
        band = right[(probabilities > low) & (probabilities <= high)]
        print(f"  confidence {low} to {high}: {band.sum():.0f} of {len(band)} right")


def main() -> None:
    options = parse_options(__doc__)
    states = States(options.work, as_compiled=True)

    def prepared(examples: Iterable[Example]) -> list[Labelled]:
        return [each for example in examples if (each := labelled(example, states)) and each.known.any()]

    documents = redocred(options.redocred)
    fitted, aside = documents[:-CALIBRATION_DOCUMENTS], documents[-CALIBRATION_DOCUMENTS:]
    examples = [
        *(chunk for document in fitted for chunk in document),
        *fewrel(options.fewrel),
        *minutes(options.minutes),
        *Writer(real_names(options.redocred), SEED).examples(),
    ]
    weights = fit(prepared(examples), SEED)

    scores, right = claims(weights, prepared(chunk for document in aside for chunk in document))
    slope, intercept = calibration(scores, right)
    report("Re-DocRED, set aside", expit(slope * scores + intercept), right, (document[0] for document in aside))
    scores, right = claims(weights, prepared(held_out()))
    report("held_out.txt", expit(slope * scores + intercept), right, held_out())
    weights["relations.weight"] *= slope
    weights["relations.bias"] = slope * weights["relations.bias"] + intercept
    save_head("relations", weights, model=MODEL, revision=states.files.revision, layers=LAYERS, relations=RELATIONS)


if __name__ == "__main__":
    main()
