"""The weights of the small fitted heads, one safetensors file each. `training/` writes them; see docs/heads.md."""

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

FOLDER = Path(__file__).parent
SETTINGS_KEY = "settings"


class Head(NamedTuple):
    weights: dict[str, NDArray[np.float32]]
    settings: dict[str, Any]
    """What else the head needs, such as its labels. `model` names the model on whose output it was fitted."""


def head_file(name: str) -> Path:
    return FOLDER / f"{name}.safetensors"


@cache
def load_head(name: str) -> Head:
    with safe_open(head_file(name), "numpy") as file:
        weights = {key: file.get_tensor(key).astype(np.float32) for key in file.keys()}  # noqa: SIM118, as it is no dict
        return Head(weights, json.loads(file.metadata()[SETTINGS_KEY]))
