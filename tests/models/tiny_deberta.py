"""A tiny DeBERTa checkpoint with random weights, and the same arithmetic in plain loops to hold the conversion to."""

import json
import math

import numpy as np
from safetensors.numpy import save_file

WIDTH, HEADS, BUCKETS, POSITIONS = 8, 2, 8, 32
VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", "was", "built", "in"]
LAYER = "encoder.layer.0"


def write_checkpoint(folder, *, alarmist=False):
    """An `alarmist` calls every pair a contradiction, which shows what the pipeline puts before the model."""
    random, weights = np.random.default_rng(0), {}
    dense = [f"{LAYER}.attention.self.{part}_proj" for part in ("query", "key", "value")]
    dense += [f"{LAYER}.{name}.dense" for name in ("attention.output", "intermediate", "output")]
    for name, rows in {**dict.fromkeys([*dense, "pooler.dense"], WIDTH), "classifier": 3}.items():
        weights |= {f"{name}.weight": random.normal(0, 0.4, (rows, WIDTH)), f"{name}.bias": random.normal(0, 0.1, rows)}
    for name in ("embeddings", "encoder", f"{LAYER}.attention.output", f"{LAYER}.output"):
        weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"] = random.normal(1, 0.2, (2, WIDTH))
    weights["embeddings.word_embeddings.weight"] = random.normal(0, 1, (len(VOCABULARY), WIDTH))
    weights["encoder.rel_embeddings.weight"] = random.normal(0, 1, (2 * BUCKETS, WIDTH))
    weights["classifier.bias"][0] += 50 * alarmist
    config = {
        "model_type": "deberta-v2",
        "hidden_act": "gelu",
        "norm_rel_ebd": "layer_norm",
        "position_biased_input": False,
        "relative_attention": True,
        "share_att_key": True,
        "type_vocab_size": 0,
        "hidden_size": WIDTH,
        "num_attention_heads": HEADS,
        "num_hidden_layers": 1,
        "position_buckets": BUCKETS,
        "max_position_embeddings": POSITIONS,
        "layer_norm_eps": 1e-12,
        "id2label": dict(enumerate(["contradiction", "entailment", "neutral"])),
    }
    folder.mkdir()
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "vocab.txt").write_text("\n".join(VOCABULARY))
    save_file({name: array.astype(np.float32) for name, array in weights.items()}, folder / "model.safetensors")
    return weights


def row_of(distance):
    near = BUCKETS // 2
    if abs(distance) > near:
        steps = math.ceil(math.log(abs(distance) / near) / math.log((POSITIONS - 1) / near) * (near - 1))
        distance = int(math.copysign(near + steps, distance))
    return min(max(distance + BUCKETS, 0), 2 * BUCKETS - 1)


def forward(weights, ids):
    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        standard = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return standard * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    def gelu(x):
        return x * (1 + np.vectorize(math.erf)(x / math.sqrt(2))) / 2

    def heads(x, part):
        return np.split(dense(x, f"{LAYER}.attention.self.{part}_proj"), HEADS, 1)

    x = norm(weights["embeddings.word_embeddings.weight"][ids], "embeddings")
    far, places, attended = norm(weights["encoder.rel_embeddings.weight"], "encoder"), range(len(ids)), []
    own = [heads(x, part) for part in ("query", "key", "value")]
    for q, k, v, far_q, far_k in zip(*own, heads(far, "query"), heads(far, "key"), strict=True):
        scores = [[q[i] @ (k[j] + far_k[row_of(i - j)]) + k[j] @ far_q[row_of(i - j)] for j in places] for i in places]
        scores = np.exp(np.array(scores) / math.sqrt(3 * WIDTH / HEADS))
        attended.append(scores / scores.sum(1, keepdims=True) @ v)
    x = norm(x + dense(np.hstack(attended), f"{LAYER}.attention.output.dense"), f"{LAYER}.attention.output")
    x = norm(x + dense(gelu(dense(x, f"{LAYER}.intermediate.dense")), f"{LAYER}.output.dense"), f"{LAYER}.output")
    return dense(gelu(dense(x[0], "pooler.dense")), "classifier")
