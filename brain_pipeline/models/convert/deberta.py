"""DeBERTa-v3 (He et al., 2021) as an ONNX graph that classifies a text or a pair of texts.

It is BERT with disentangled attention: tokens carry no position, and each attention score instead gains two terms
from an embedding of the distance between the two tokens.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from brain_pipeline.models.convert.bert import Config, attend, finish_layer, split_heads
from brain_pipeline.models.convert.graph import GraphBuilder

_SUPPORTED = {
    "hidden_act": "gelu",
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
    "relative_attention": True,
    "share_att_key": True,
    "type_vocab_size": 0,
}


def deberta(graph: GraphBuilder, config: Config) -> str:
    """Give the score of each label."""
    for key, value in _SUPPORTED.items():
        if config.get(key) != value:
            raise ValueError(f"its {key} is {config.get(key)}, and only {value} can be")
    ids = graph.input("input_ids")
    words = graph.op("Gather", graph.weight("embeddings.word_embeddings.weight"), ids)
    hidden = graph.layer_norm(words, "embeddings.LayerNorm", config["layer_norm_eps"])
    distances = _Distances(graph, config, ids)
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        hidden = finish_layer(graph, config, layer, hidden, _attention(graph, config, layer, hidden, distances))
    first = graph.op("Gather", hidden, graph.constant(0, np.int64), axis=1)
    return graph.linear(graph.op("Gelu", graph.linear(first, "pooler.dense", exact=True)), "classifier", exact=True)


def distance_rows(buckets: int, positions: int) -> NDArray[np.int64]:
    """The embedding's row for each pair of positions. Near distances have a row each, and far ones share by log."""
    distance, near = np.subtract.outer(np.arange(positions), np.arange(positions)), buckets // 2
    size = np.abs(distance).clip(min=1)
    far = near + np.ceil(np.log(size / near) / np.log((positions - 1) / near) * (near - 1))
    bucket = np.where(size <= near, distance, np.sign(distance) * far)
    return (bucket + buckets).clip(0, 2 * buckets - 1).astype(np.int64)


class _Distances:
    """Scores tokens against distances. A short text uses few rows of the embedding, so only those are multiplied."""

    def __init__(self, graph: GraphBuilder, config: Config, ids: str) -> None:
        self._graph, self._heads = graph, config["num_attention_heads"]
        table = graph.weights["encoder.rel_embeddings.weight"].astype(np.float32)
        spread = np.sqrt(table.var(axis=1, keepdims=True) + config["layer_norm_eps"])
        standard = (table - table.mean(axis=1, keepdims=True)) / spread
        gain, bias = (graph.weights[f"encoder.LayerNorm.{part}"] for part in ("weight", "bias"))
        self._embedding: NDArray[Any] = standard * gain + bias

        length = graph.op("Shape", ids, start=1)
        square = graph.op("Concat", length, length, axis=0)
        every = graph.constant(distance_rows(config["position_buckets"], config["max_position_embeddings"]), np.int64)
        rows = graph.op("Slice", every, graph.integers(0, 0), square)
        flat = graph.op("Reshape", rows, graph.integers(-1))
        self._first = graph.op("ReduceMin", flat)
        self._stop = graph.op("Add", graph.op("ReduceMax", flat), graph.integers(1))
        shape = graph.op("Concat", graph.integers(1, self._heads), square, axis=0)
        self.by_query = graph.op("Expand", graph.op("Sub", rows, self._first), shape)
        self.by_key = _swap(graph, self.by_query)

    def scores(self, tokens: str, projection: str, rows: str) -> str:
        graph = self._graph
        projected = self._embedding @ graph.weights[f"{projection}.weight"].T + graph.weights[f"{projection}.bias"]
        by_head = graph.constant(projected.reshape(len(projected), self._heads, -1).transpose(1, 2, 0))
        used = graph.op("Slice", by_head, self._first, self._stop, graph.integers(2))
        return graph.op("GatherElements", graph.op("MatMul", tokens, used), rows, axis=-1)


def _attention(graph: GraphBuilder, config: Config, layer: str, hidden: str, distances: _Distances) -> str:
    query, key, value = (f"{layer}.attention.self.{part}_proj" for part in ("query", "key", "value"))
    queries, keys, values = (split_heads(graph, config, graph.linear(hidden, part)) for part in (query, key, value))
    scores = graph.op("MatMul", queries, _swap(graph, keys))
    scores = graph.op("Add", scores, distances.scores(queries, key, distances.by_query))
    scores = graph.op("Add", scores, _swap(graph, distances.scores(keys, query, distances.by_key)))
    return attend(graph, scores, values, (3 * config["hidden_size"] // config["num_attention_heads"]) ** -0.5)


def _swap(graph: GraphBuilder, x: str) -> str:
    return graph.op("Transpose", x, perm=(0, 1, 3, 2))
