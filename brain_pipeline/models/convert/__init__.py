"""Builds an ONNX model from a Hugging Face checkpoint's safetensors, so that users need no torch."""

import json
from collections.abc import Sequence
from pathlib import Path

from safetensors import SafetensorError
from safetensors.numpy import load_file

from brain_pipeline.models.convert.bert import bert
from brain_pipeline.models.convert.deberta import deberta
from brain_pipeline.models.convert.graph import GraphBuilder

ARCHITECTURES = {"bert": bert, "deberta-v2": deberta}


def convert(
    config_file: Path,
    weights_file: Path,
    target: Path,
    *,
    int8: bool = True,
    layers: Sequence[int] = (),
    states_only: bool = False,
) -> None:
    """The hidden states after each of `layers`, counted from 1, become further outputs.

    With `states_only` they are the only ones, no later layer runs, and the graph may be given batches.
    """
    config = json.loads(config_file.read_bytes())
    if config["model_type"] not in ARCHITECTURES:
        raise ValueError(f"its type is {config['model_type']}, and only {', '.join(ARCHITECTURES)} can be")
    try:
        weights = {_plain_name(name): array for name, array in load_file(weights_file).items()}
    except SafetensorError as error:
        raise ValueError(f"{weights_file} is damaged: {error}") from error
    if states_only:
        config |= {"num_hidden_layers": max(layers), "architectures": []}
    graph = GraphBuilder(weights, int8=int8, by_token=states_only)
    result = ARCHITECTURES[config["model_type"]](graph, config)
    states = [graph.layer_outputs[layer - 1] for layer in layers]
    graph.save(states if states_only else [result, *states], target)


def _plain_name(name: str) -> str:
    """Checkpoints differ in the encoder's prefix, and old ones call a layer norm's parameters gamma and beta."""
    name = name.removeprefix("bert.").removeprefix("deberta.")
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
