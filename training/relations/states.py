"""Runs the names model over the examples once, and keeps what it gave on disk."""

import pickle
from pathlib import Path

import numpy as np

from brain_pipeline.core.hashing import digest
from brain_pipeline.core.progress import Progress
from brain_pipeline.extraction.excerpts import without_nameless
from brain_pipeline.extraction.relations import HEAD_MODEL
from brain_pipeline.models.hub import ModelFiles
from brain_pipeline.models.names import NamesModel, TaggedText
from brain_pipeline.models.results import ResultStore

MODEL = HEAD_MODEL
LAYERS = (5, 8)


class States:
    def __init__(self, work: Path) -> None:
        work.mkdir(parents=True, exist_ok=True)
        self.files = ModelFiles(MODEL, None, "try again later")
        self._model, self._store = NamesModel(self.files, Progress(), LAYERS), ResultStore(work / "states.sqlite")
        self._recipe = digest(MODEL, self.files.revision, LAYERS)

    def of(self, text: str) -> TaggedText:
        """The states are in half precision, so that all of them fit in memory."""
        key = digest(text)
        if stored := self._store.get(self._recipe, [key]):
            return pickle.loads(stored[key])
        tagged = self._model.tag(without_nameless(text))
        tagged = tagged._replace(states=tagged.states.astype(np.float16))
        self._store.put(self._recipe, {key: pickle.dumps(tagged)})
        return tagged
