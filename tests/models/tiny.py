"""A tiny BERT checkpoint with random weights, and the same arithmetic in plain NumPy to hold the conversion to."""

import json
import math

import numpy as np
from safetensors.numpy import save_file

WIDTH, HEADS, POSITIONS = 16, 2, 24
VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", "met", "we", "zor", "##blat", "quen", "in", "tess"]
LABELS = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]
TAGGED = {"zor": "B-PER", "quen": "I-PER", "tess": "B-LOC"}


def write_checkpoint(folder, *, tagger=False, width=WIDTH):
    """With `tagger`, the layers pass each word's embedding through, and the words of TAGGED get their labels."""
    random, weights = np.random.default_rng(0), {}

    def add(name, rows, columns=None):
        shape = (rows, columns) if columns else rows
        weights[f"{name}.weight"] = random.normal(0 if columns else 1, 0 if tagger else 0.3, shape)
        if not name.endswith("_embeddings"):
            weights[f"{name}.bias"] = random.normal(0, 0 if tagger else 0.1, rows)

    for name, rows in {"word": len(VOCABULARY), "position": POSITIONS, "token_type": 2}.items():
        add(f"embeddings.{name}_embeddings", rows, width)
    layer = "encoder.layer.0"
    for name in ("attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"):
        add(f"{layer}.{name}", width, width)
    add(f"{layer}.intermediate.dense", 32, width)
    add(f"{layer}.output.dense", width, 32)
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        add(f"{name}.LayerNorm", width)
    add("classifier", len(LABELS), width)
    if tagger:
        labels = [LABELS.index(TAGGED.get(word, "O")) for word in VOCABULARY]
        weights["embeddings.word_embeddings.weight"] = np.eye(width)[labels]
        weights["classifier.weight"] = 3 * np.eye(len(LABELS), width)
    config = {
        "model_type": "bert",
        "architectures": ["BertForTokenClassification"],
        "hidden_size": width,
        "num_attention_heads": HEADS,
        "num_hidden_layers": 1,
        "max_position_embeddings": POSITIONS,
        "layer_norm_eps": 1e-12,
        "id2label": dict(enumerate(LABELS)),
    }
    folder.mkdir()
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "vocab.txt").write_text("\n".join(VOCABULARY))
    save_file({name: array.astype(np.float32) for name, array in weights.items()}, folder / "model.safetensors")
    return weights


def forward(weights, ids):
    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        standard = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return standard * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    word, position, segment = (weights[f"embeddings.{n}_embeddings.weight"] for n in ("word", "position", "token_type"))
    x, layer = norm(word[ids] + position[: len(ids)] + segment[0], "embeddings"), "encoder.layer.0"
    q, k, v = (np.split(dense(x, f"{layer}.attention.self.{n}"), HEADS, 1) for n in ("query", "key", "value"))
    scores = [np.exp(q[head] @ k[head].T / math.sqrt(WIDTH / HEADS)) for head in range(HEADS)]
    attended = np.hstack([scores[head] / scores[head].sum(1, keepdims=True) @ v[head] for head in range(HEADS)])
    x = norm(x + dense(attended, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
    wide = dense(x, f"{layer}.intermediate.dense")
    wide *= (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
    return dense(norm(x + dense(wide, f"{layer}.output.dense"), f"{layer}.output"), "classifier")
