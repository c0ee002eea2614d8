"""Distils the names model's last layers into the tagging head, and prints how far the two agree. See docs/heads.md.

python -m training.tagging --redocred dev_revised.json --fewrel val_wiki.json --minutes minutes/
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

import autograd.numpy as anp
import numpy as np
from autograd import grad
from autograd.tracer import getval
from scipy.special import softmax

from brain_pipeline.models.names import TaggedText
from brain_pipeline.models.tagging_head import NAME, label_logits, with_neighbours
from training.relations.examples import Example, fewrel, minutes, real_names, redocred
from training.relations.options import parse_options
from training.relations.states import LAYERS, MODEL, States
from training.relations.written import Writer
from training.shared import save_head

SEED = 0
CLASSES = ("PER", "ORG", "LOC", "MISC")
LABELS = ["O", *(f"{place}-{name}" for place in "BI" for name in CLASSES)]
WIDTH, EPOCHS, WORDS_PER_BATCH, LEARNING_RATE, WEIGHT_DECAY = 192, 5, 256, 1.5e-3, 0.1
SHARE_SET_ASIDE = 0.1
KEPT_AFTER_A_CAPITAL, KEPT_ELSEWHERE = 0.4, 0.06
"""Words in small letters are many and easy, so only a share of them is fitted to."""


class Words(NamedTuple):
    states: np.ndarray
    """A row of zeros, and then one for each word."""
    rows: np.ndarray
    """For each chosen word, its own row of `states` between its neighbours'."""
    targets: np.ndarray


def words_of(examples: Iterable[Example], states: States, chance: np.random.Generator) -> Words:
    held, rows, targets, count = [], [], [], 0
    for example in examples:
        text, tagged = example.text, states.of(example)
        firsts = [at for at, (start, _) in enumerate(tagged.offsets) if not _IN_A_WORD.match(text, start)]
        if not firsts:
            continue
        starts = np.array([tagged.offsets[at][0] for at in firsts])
        wanted = _targets(tagged, starts)
        is_hard = np.array([text[start].isupper() for start in starts]) | (wanted[:, 0] < 1)
        share = np.where(np.append(False, is_hard[:-1]), KEPT_AFTER_A_CAPITAL, KEPT_ELSEWHERE)
        chosen = is_hard | (chance.random(len(starts)) < share)
        near = with_neighbours(len(starts))
        # The product reads most lines alone, so a line's ends have no neighbour.
        lines = np.array([-1, *(text.count("\n", 0, start) for start in starts)])[near]
        rows.append(np.where(lines == lines[:, 1:2], near + count, 0)[chosen])
        held.append(tagged.states[firsts])
        targets.append(wanted[chosen])
        count += len(firsts)
    return Words(np.concatenate([np.zeros_like(held[0][:1]), *held]), np.concatenate(rows), np.concatenate(targets))


_IN_A_WORD = re.compile(r"(?<=[^\W_])[^\W_]")


def _targets(tagged: TaggedText, starts: np.ndarray) -> np.ndarray:
    """Each word's probability for each label, as the whole model's names give them."""
    targets = np.zeros((len(starts), len(LABELS)), np.float32)
    targets[:, 0] = 1
    for name in tagged.names:
        other = (name.confidence - name.label_confidence) / (len(CLASSES) - 1)
        shares = [name.label_confidence if each == name.label else other for each in CLASSES]
        for place, word in enumerate(np.flatnonzero((starts >= name.start) & (starts < name.end))):
            nothing = [0] * len(CLASSES)
            targets[word] = [1 - name.confidence, *(nothing + shares if place else shares + nothing)]
    return targets


def scores(weights: dict, words: Words, chosen: np.ndarray, xp=np):
    used, rows = np.unique(words.rows[chosen], return_inverse=True)
    return label_logits(weights, words.states[used].astype(np.float32), rows.reshape(-1, 3), xp)


def fit(words: Words, chance: np.random.Generator) -> dict:
    """Adam on the cross-entropy, with a rate that falls to 0."""
    shapes = {"words": (words.states.shape[1], WIDTH), "context": (3 * WIDTH, WIDTH), "labels": (WIDTH, len(LABELS))}
    weights = {
        f"{name}.weight": chance.standard_normal(shape, np.float32) * shape[0] ** -0.5 for name, shape in shapes.items()
    }
    weights |= {f"{name}.bias": np.zeros(shape[1], np.float32) for name, shape in shapes.items()}
    means, squares = ({key: np.zeros_like(value) for key, value in weights.items()} for _ in range(2))
    count = len(words.rows)
    plan = [
        batch for _ in range(EPOCHS) for batch in np.array_split(chance.permutation(count), count // WORDS_PER_BATCH)
    ]

    def loss(weights: dict, batch: np.ndarray) -> float:
        found = scores(weights, words, batch, anp)
        return anp.sum(found * (softmax(getval(found), axis=1) - words.targets[batch]))  # It has the same gradient.

    for step, batch in enumerate(plan, 1):
        rate = LEARNING_RATE * min(step / 50, 1 - step / len(plan))
        for key, gradient in grad(loss)(weights, batch).items():
            means[key] += 0.1 * (gradient - means[key])
            squares[key] += 0.01 * (gradient**2 - squares[key])
            weights[key] *= 1 - rate * WEIGHT_DECAY
            weights[key] -= (
                rate * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step) * means[key] / (np.sqrt(squares[key]) + 1e-6)
            )
    return weights


def agreement(weights: dict, words: Words) -> float:
    """F1 over the words of names, with the whole model's labels as the truth."""
    ours, theirs = scores(weights, words, np.arange(len(words.rows))).argmax(axis=1), words.targets.argmax(axis=1)
    return 2 * ((ours == theirs) & (theirs > 0)).sum() / ((ours > 0).sum() + (theirs > 0).sum())


def main() -> None:
    options = parse_options(__doc__)
    states, chance = States(options.work, as_compiled=False), np.random.default_rng(SEED)

    fitted, aside = [*fewrel(options.fewrel), *Writer(real_names(options.redocred), SEED).examples()], {}
    documents = [chunk for document in redocred(options.redocred) for chunk in document]
    for name, examples in {"Re-DocRED": documents, "minutes": list(minutes(options.minutes))}.items():
        cut = round(len(examples) * (1 - SHARE_SET_ASIDE))
        fitted += examples[:cut]
        aside[name] = examples[cut:]
    weights = fit(words_of(fitted, states, chance), chance)
    for name, examples in aside.items():
        print(f"{name}, set aside: agreement {agreement(weights, words_of(examples, states, chance)):.3f}")
    save_head(NAME, weights, model=MODEL, revision=states.files.revision, layers=LAYERS, labels=LABELS)


if __name__ == "__main__":
    main()
