"""Runs an encoder on ONNX Runtime: the only module that imports it.

It runs on one thread, and callers spread texts over threads. Most graphs round a whole batch with one scale, so that a
text's result would depend on its neighbours, and an incremental build would differ from a clean one. They get one text
at a time.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import BertWordPieceTokenizer, Tokenizer

from brain_pipeline.models.hub import ModelFiles

Batch = Sequence[Sequence[int]]


class Encoder:
    def __init__(self, files: ModelFiles, onnx_file: Path) -> None:
        try:
            self._open(onnx_file)
        except Exception as error:  # ONNX Runtime's errors share no base class.
            raise files.error(f"cannot be loaded ({error}). Delete {onnx_file} to fetch it again") from error

    def __getstate__(self) -> bytes:
        """It pickles as its weights, so that a worker on another machine computes with the very same ones."""
        return self._model if isinstance(self._model, bytes) else _with_weights(self._model)

    def __setstate__(self, model: bytes) -> None:
        self._open(model)

    def _open(self, model: Path | bytes) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        self._model, self._session = model, onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._inputs = [entry.name for entry in self._session.get_inputs()]

    def run(self, token_ids: Sequence[int], segment_ids: Sequence[int] | None = None) -> NDArray[np.float32]:
        """The model's first output for one text."""
        first: NDArray[np.float32] = self.outputs([token_ids], None if segment_ids is None else [segment_ids])[0][0]
        return first

    def outputs(self, token_ids: Batch, segment_ids: Batch | None = None) -> list[NDArray[np.float32]]:
        """All its outputs, for texts of one length."""
        ids = np.array(token_ids, dtype=np.int64)
        segments = np.zeros_like(ids) if segment_ids is None else np.array(segment_ids, dtype=np.int64)
        feeds = {"input_ids": ids, "token_type_ids": segments, "attention_mask": np.ones_like(ids)}
        return list(self._session.run(None, {name: feeds[name] for name in self._inputs}))


def _with_weights(onnx_file: Path) -> bytes:
    """A graph and the weights beside it, as one. `onnx.load` would refuse weights that a backup has hard-linked."""
    import onnx

    model = onnx.load(onnx_file, load_external_data=False)
    for tensor in filter(onnx.external_data_helper.uses_external_data, model.graph.initializer):
        place = onnx.external_data_helper.ExternalDataInfo(tensor)
        with (onnx_file.parent / place.location).open("rb") as file:
            file.seek(place.offset or 0)
            tensor.raw_data = file.read(place.length or -1)
        tensor.ClearField("external_data")
        tensor.ClearField("data_location")
    return bytes(model.SerializeToString())


def load_tokenizer(files: ModelFiles) -> Tokenizer:
    """The model's tokenizer, without the truncation and padding that its file may ask for."""
    path = files.require("tokenizer.json", "vocab.txt")
    if path.suffix == ".json":
        tokenizer = Tokenizer.from_file(str(path))
    else:
        settings = files.optional("tokenizer_config.json")
        lowercase = json.loads(settings.read_bytes()).get("do_lower_case", True) if settings else False
        pieces = BertWordPieceTokenizer(str(path), lowercase=lowercase)
        tokenizer = Tokenizer.from_str(pieces.to_str())
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer
