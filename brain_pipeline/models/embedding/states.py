"""The state of each token halfway through the sentence model, which the heads for statements and memory read.

The upper layers were trained to say what a sentence is about, and blur its tense and mood. The lower ones keep those,
at half the cost.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path

from filelock import FileLock

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.files import replacing
from brain_pipeline.core.hashing import digest
from brain_pipeline.core.progress import Progress
from brain_pipeline.models.embedding.base import Vectors
from brain_pipeline.models.embedding.local import LAYOUTS
from brain_pipeline.models.embedding.sentences import SENTENCE_FILES
from brain_pipeline.models.hub import cache_folder

MAX_TOKENS = 64
INPUTS = ["input_ids", "attention_mask", "token_type_ids"]
THIRD_LAYER = "/encoder/layer.2/output/LayerNorm/Add_1_output_0"
"""Its name in the ONNX file of the pinned revision."""

ReadStates = Callable[[str], Vectors]


@lru_cache(maxsize=256)  # Minutes repeat their template from meeting to meeting.
def token_states(text: str) -> Vectors:
    """A row for each of the first `MAX_TOKENS` tokens. Raises a `ModelError` if the model cannot be loaded."""
    return _shared_model().states(text)


def for_workers(brain: BrainFolder) -> ReadStates:
    """`token_states`, for work that fans out. A cluster's workers are sent the model."""
    return _shared_model().states if brain.config.compiler.workers else token_states


class _LowerLayers:
    def __init__(self) -> None:
        from brain_pipeline.models.runtime import Encoder, load_tokenizer

        self._encoder, self._tokenizer = Encoder(SENTENCE_FILES, _cut_model()), load_tokenizer(SENTENCE_FILES)
        self._tokenizer.enable_truncation(MAX_TOKENS)

    def states(self, text: str) -> Vectors:
        return self._encoder.run(self._tokenizer.encode(text.encode(errors="replace").decode()).ids)


_shared_model = cache(_LowerLayers)


def _cut_model() -> Path:
    files = SENTENCE_FILES
    cut = cache_folder() / f"{Path(files.name).name}-{digest(files.name, files.revision, THIRD_LAYER)[:12]}.onnx"
    cut.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(cut.with_suffix(".lock")):
        if not cut.exists():
            import onnx
            from google.protobuf.message import DecodeError

            whole = files.require(str(LAYOUTS[files.name].onnx_file), progress=Progress())
            try:
                model = onnx.load(whole)
            except DecodeError as error:
                raise files.error(f"cannot be loaded ({error}). Delete {whole} to fetch it again") from error
            model.graph.output.append(onnx.helper.make_tensor_value_info(THIRD_LAYER, onnx.TensorProto.FLOAT, None))
            with replacing(cut) as temporary:
                temporary.write_bytes(
                    onnx.utils.Extractor(model).extract_model(INPUTS, [THIRD_LAYER]).SerializeToString()
                )
    return cut
