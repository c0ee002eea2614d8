"""The BERT encoder (Devlin et al., 2019) as an ONNX graph.

Texts are never padded, so the graph takes no attention mask.
"""

from collections.abc import Mapping
from typing import Any

from brain_pipeline.models.convert.graph import GraphBuilder

Config = Mapping[str, Any]


def bert(graph: GraphBuilder, config: Config) -> str:
    """Give each token's label scores if the checkpoint classifies tokens, and else its hidden state."""
    if config.get("hidden_act", "gelu") != "gelu":
        raise ValueError(f"its activation is {config['hidden_act']}, and only gelu can be")
    hidden = _embeddings(graph, config)
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        hidden = finish_layer(graph, config, layer, hidden, _attention(graph, config, layer, hidden))
    if any(name.endswith("ForTokenClassification") for name in config.get("architectures", [])):
        return graph.linear(hidden, "classifier", exact=True)
    return hidden


def split_heads(graph: GraphBuilder, config: Config, x: str) -> str:
    """From (batch, tokens, width) to (batch, heads, tokens, width of a head)."""
    by_head = graph.op("Reshape", x, graph.integers(0, 0, config["num_attention_heads"], -1))
    return graph.op("Transpose", by_head, perm=(0, 2, 1, 3))


def attend(graph: GraphBuilder, scores: str, values: str, scale: float) -> str:
    """Weigh the values by the scores, and join the heads again."""
    weights = graph.op("Softmax", graph.op("Mul", scores, graph.constant(scale)), axis=-1)
    by_token = graph.op("Transpose", graph.op("MatMul", weights, values), perm=(0, 2, 1, 3))
    return graph.op("Reshape", by_token, graph.integers(0, 0, -1))


def finish_layer(graph: GraphBuilder, config: Config, layer: str, hidden: str, attended: str) -> str:
    """The attention's output projection and the feed-forward block, each with its residual and layer norm."""

    def add_and_norm(x: str, residual: str, block: str) -> str:
        added = graph.op("Add", graph.linear(x, f"{block}.dense"), residual)
        return graph.layer_norm(added, f"{block}.LayerNorm", config["layer_norm_eps"])

    hidden = add_and_norm(attended, hidden, f"{layer}.attention.output")
    widened = graph.op("Gelu", graph.linear(hidden, f"{layer}.intermediate.dense"))
    graph.layer_outputs.append(add_and_norm(widened, hidden, f"{layer}.output"))
    return graph.layer_outputs[-1]


def _embeddings(graph: GraphBuilder, config: Config) -> str:
    def table(name: str) -> str:
        return graph.weight(f"embeddings.{name}_embeddings.weight")

    ids = graph.input("input_ids")
    words = graph.op("Gather", table("word"), ids)
    segments = graph.op("Gather", table("token_type"), graph.input("token_type_ids"))
    positions = graph.op("Slice", table("position"), graph.integers(0), graph.op("Shape", ids, start=1))
    total = graph.op("Add", graph.op("Add", words, segments), positions)
    return graph.layer_norm(total, "embeddings.LayerNorm", config["layer_norm_eps"])


def _attention(graph: GraphBuilder, config: Config, layer: str, hidden: str) -> str:
    queries, keys, values = (
        split_heads(graph, config, graph.linear(hidden, f"{layer}.attention.self.{part}"))
        for part in ("query", "key", "value")
    )
    scores = graph.op("MatMul", queries, graph.op("Transpose", keys, perm=(0, 1, 3, 2)))
    return attend(graph, scores, values, (config["hidden_size"] // config["num_attention_heads"]) ** -0.5)
