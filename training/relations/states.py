"""Runs the names model over the examples once, and keeps what it gave on disk."""

import pickle
from hashlib import sha256
from pathlib import Path

import numpy as np

from brain_pipeline.core.hashing import digest
from brain_pipeline.core.progress import Progress
from brain_pipeline.extraction.excerpts import excerpts_of, without_nameless
from brain_pipeline.extraction.relations import HEAD_MODEL
from brain_pipeline.models.heads import head_file
from brain_pipeline.models.hub import ModelFiles
from brain_pipeline.models.names import NamesModel, TaggedText
from brain_pipeline.models.results import ResultStore
from brain_pipeline.models.tagging_head import NAME as TAGGING
from brain_pipeline.models.tagging_head import TaggingHead
from training.relations.examples import Example

MODEL = HEAD_MODEL
LAYERS = (5, 8)


class States:
    def __init__(self, work: Path, *, as_compiled: bool) -> None:
        """`as_compiled` reads excerpts under the tagging head. Otherwise the whole model reads whole texts."""
        work.mkdir(parents=True, exist_ok=True)
        self.files, self._as_compiled = ModelFiles(MODEL, None, "try again later"), as_compiled
        self._model = NamesModel(self.files, Progress(), LAYERS, TaggingHead() if as_compiled else None)
        self._store = ResultStore(work / "states.sqlite")
        tagger = sha256(head_file(TAGGING).read_bytes()).hexdigest() if as_compiled else None
        self._recipe = digest(MODEL, self.files.revision, LAYERS, tagger)

    def of(self, example: Example) -> TaggedText:
        """The states are in half precision, so that all of them fit in memory."""
        text, has_subject = example.text, bool(example.subject)
        excerpts = excerpts_of(text, has_subject=has_subject) if self._as_compiled else [(0, without_nameless(text))]
        key = digest(text, excerpts)
        if stored := self._store.get(self._recipe, [key]):
            return pickle.loads(stored[key])
        tagged = next(self._model.tag_excerpts([(text, excerpts)]))
        tagged = tagged._replace(states=tagged.states.astype(np.float16))
        self._store.put(self._recipe, {key: pickle.dumps(tagged)})
        return tagged
