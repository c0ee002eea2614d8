import numpy as np
import pytest

from brain_pipeline.config.sections.lint import LintSection
from brain_pipeline.core.progress import Progress
from brain_pipeline.models.convert import convert
from brain_pipeline.models.hub import ModelFiles
from brain_pipeline.models.nli import NliModel
from brain_pipeline.models.runtime import Encoder
from tests.models import tiny_deberta


@pytest.mark.parametrize("length", [1, 5, 32])
def test_a_converted_deberta_gives_the_numbers_of_the_plain_arithmetic(tmp_path, length):
    folder = tmp_path / "model"
    weights, ids = tiny_deberta.write_checkpoint(folder), np.random.default_rng(1).integers(0, 9, length).tolist()
    convert(folder / "config.json", folder / "model.safetensors", tmp_path / "out.onnx", int8=False)
    scores = Encoder(ModelFiles("tiny", folder, ""), tmp_path / "out.onnx").run(ids)
    np.testing.assert_allclose(scores, tiny_deberta.forward(weights, ids), atol=1e-4)


@pytest.mark.models
def test_the_default_model_tells_a_contradiction_from_a_rewording(tmp_path):
    model = NliModel(ModelFiles.named(LintSection().nli_model, tmp_path, ""), Progress())
    assert min(model.both_ways("The mill was built in 1793.", "The mill was built in 1821.")[::2]) > 0.9
    assert max(model.both_ways("The mill was built in 1793.", "The mill dates from 1793.")[::2]) < 0.2
