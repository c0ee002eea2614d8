"""Finds and reads the text in a picture, with RapidOCR and the PP-OCR models that its package holds.

Each model is given by its path, since RapidOCR would otherwise download one that it misses. One line is read at a time,
on one thread, so a picture's result depends on nothing else.
"""

import math
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from brain_pipeline.core.errors import ModelError

MAX_PIXELS = 3_000_000
"""A larger picture is scaled down. This is an A4 page at 175 dots an inch."""
GLANCE_PIXELS = 500_000
"""A photo is first searched for text at this size, which takes a sixth of the time."""
MIN_PIXELS = 300_000
LINES_THAT_VOTE = 9

_MODELS = {"Det": "PP-OCRv6_det_small", "Cls": "ch_ppocr_mobile_v2.0_cls_mobile", "Rec": "PP-OCRv6_rec_small"}


class OwnModel(NamedTuple):
    """A recognition model in place of the built-in one, and its characters."""

    onnx: Path
    keys: Path


def read_lines(picture: Image.Image, own: OwnModel | None, *, is_photo: bool = False) -> list[list[Any]]:
    """Each line's text, confidence, left, top, right and bottom, as if the page lay upright and straight."""
    engine = _engine(own)
    if is_photo and picture.width * picture.height > GLANCE_PIXELS and not _detect(engine, picture, GLANCE_PIXELS)[0]:
        return []
    crops, boxes = _detect(engine, picture, MAX_PIXELS)
    if not crops:
        return []
    corners = np.array([[complex(x, y) for x, y in box] for box in boxes])
    across, down = corners[:, 1] - corners[:, 0], corners[:, 3] - corners[:, 0]
    # RapidOCR has turned each tall box a quarter to the left. All lines then vote on whether the page is upside down.
    is_sideways = abs(down).sum() > abs(across).sum()
    along = down if is_sideways else across
    longest = np.argsort(-abs(along), kind="stable")[:LINES_THAT_VOTE]
    _, votes = engine.cls_and_rotate([crops[n][:, : 4 * len(crops[n])] for n in longest])
    is_upside_down = sum(score if label == "180" else -score for label, score in votes.cls_res) > 0
    angle = median(np.angle(along[longest])) + math.pi * is_upside_down
    corners = corners * np.exp(-1j * angle)
    read = engine.recognize_txt([np.rot90(crop, 2 * is_upside_down).copy() for crop in crops])
    return [
        [text, round(float(score), 2), *(round(edge) for edge in _bounds(box))]
        for text, score, box in zip(read.txts, read.scores, corners, strict=True)
    ]


def _bounds(corners: NDArray[np.complex128]) -> tuple[float, float, float, float]:
    xs, ys = sorted(corners.real), sorted(corners.imag)
    return xs[0], (ys[0] + ys[1]) / 2, xs[3], (ys[2] + ys[3]) / 2


def _detect(engine: Any, picture: Image.Image, max_pixels: int) -> tuple[list[NDArray[np.uint8]], Any]:
    """The picture of each line of text, and its four corners."""
    from rapidocr.main import RapidOCRError

    pixels = picture.width * picture.height
    scale = min(math.sqrt(max_pixels / pixels), 2 if pixels < MIN_PIXELS else 1)
    scaled = picture.resize([max(32, round(side * scale)) for side in picture.size], Image.Resampling.LANCZOS)
    try:
        crops, found = engine.detect_and_crop(np.asarray(scaled)[:, :, ::-1].copy(), {})
    except RapidOCRError:  # This is how it says that there is no text.
        return [], []
    return crops, found.boxes


@cache
def _engine(own: OwnModel | None) -> Any:
    remedy = "or turn OCR off: `brain config set sources.ocr off`"
    try:
        import cv2
        import rapidocr

        cv2.setNumThreads(0)
        folder = Path(rapidocr.__file__).parent / "models"
        options: dict[str, Any] = {f"{step}.model_path": str(folder / f"{name}.onnx") for step, name in _MODELS.items()}
        options |= {"Rec.model_path": str(own.onnx), "Rec.rec_keys_path": str(own.keys)} if own else {}
        options |= {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
        options |= {"Rec.rec_batch_num": 1, "Det.limit_side_len": 32, "Global.log_level": "error"}
        engine = rapidocr.RapidOCR(params=options)
        engine(np.zeros((48, 48, 3), np.uint8), use_det=False)  # It loads each model when that is first used.
        engine(np.zeros((48, 48, 3), np.uint8), use_det=True)
    except Exception as error:  # Its own errors and ONNX Runtime's share no base class.
        mend = "Check sources.ocr_model" if own else "Install brain-pipeline again"
        raise ModelError(f"OCR cannot be loaded ({str(error).strip()[-200:]}). {mend}, {remedy}.") from None
    return engine
