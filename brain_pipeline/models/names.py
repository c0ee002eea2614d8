"""Finds names in text with a token classifier that uses BIO labels, or with its lower layers and a tagging head."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from brain_pipeline.core.fanout import batches
from brain_pipeline.core.progress import Progress
from brain_pipeline.models.hub import ModelFiles
from brain_pipeline.models.runtime import Encoder, load_tokenizer
from brain_pipeline.models.tagging_head import TaggingHead

WINDOW_OVERLAP = 0.25
TOKENS_PER_BATCH = 256

Floats = NDArray[np.float32]
Ids = tuple[int, ...]
Range = tuple[int, int]
Excerpt = tuple[int, str]
"""What the model reads in one pass: an offset, and the text from there on, with spaces for what is left out."""


class FoundName(NamedTuple):
    start: int
    end: int
    label: str
    confidence: float
    """That it is a name."""
    label_confidence: float
    """That it is a name with this label."""


class TaggedText(NamedTuple):
    names: list[FoundName]
    offsets: list[Range]
    """Where each token stands in the text."""
    states: Floats
    """For each token, the hidden states of the chosen layers, side by side."""


class _Tokens(NamedTuple):
    ids: Ids
    offsets: list[Range]
    firsts: list[int]
    """The first token of each word."""


class NamesModel:
    def __init__(
        self, files: ModelFiles, progress: Progress, layers: Sequence[int] = (), head: TaggingHead | None = None
    ) -> None:
        """With a `head`, the model ends after the head's layers, and gives their states in place of `layers`."""
        config = json.loads(files.require("config.json").read_bytes())
        labels = [label for _, label in sorted(config.get("id2label", {}).items(), key=lambda item: int(item[0]))]
        if "O" not in labels:
            raise files.error("does not label names. Choose a token classifier with BIO labels")
        self._head, labels = head, head.labels if head else labels
        self._begins = np.array([label.startswith("B-") for label in labels])
        self._classes = ["O", *sorted({label[2:] for label in labels} - {""})]
        # Sums the probabilities of B-PER and I-PER, and so on.
        self._by_class = np.array([[(label[2:] or "O") == name for name in self._classes] for label in labels], float)
        self._window = min(config.get("max_position_embeddings", 512), 512) - 2
        self._encoder = Encoder(files, files.onnx(progress, head.layers if head else layers, states_only=bool(head)))
        self._tokenizer = load_tokenizer(files)
        self._opening, self._closing = self._tokenizer.encode("").ids
        self.is_cased = self._tokenizer.encode("A").ids != self._tokenizer.encode("a").ids
        """Whether it tells capitals from small letters, and so relies on them."""

    def tag(self, text: str) -> TaggedText:
        return next(self.tag_excerpts([(text, [(0, text)])]))

    def tag_excerpts(self, texts: Sequence[tuple[str, Sequence[Excerpt]]]) -> Iterator[TaggedText]:
        """An excerpt that several texts share is read once. No text's result depends on the others."""
        tokenized = [[tokens for each in excerpts if (tokens := self._tokens(*each)).ids] for _, excerpts in texts]
        outputs = self._outputs({tokens.ids for parts in tokenized for tokens in parts})
        for (text, _), parts in zip(texts, tokenized, strict=True):
            names, offsets, states = list[FoundName](), list[Range](), list[Floats]()
            for tokens in parts:
                scores, own = np.hsplit(outputs[tokens.ids], [0 if self._head else len(self._begins)])
                scores = self._head.scores(own[tokens.firsts]) if self._head else scores[tokens.firsts]
                names += self._names(text, tokens, scores)
                offsets += tokens.offsets
                states.append(own)
            yield TaggedText(names, offsets, np.concatenate(states) if states else np.empty((0, 0), np.float32))

    def _tokens(self, offset: int, text: str) -> _Tokens:
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        words = encoding.word_ids
        offsets = [(offset + start, offset + end) for start, end in encoding.offsets]
        return _Tokens(
            tuple(encoding.ids), offsets, [at for at, word in enumerate(words) if not at or word != words[at - 1]]
        )

    def _names(self, text: str, tokens: _Tokens, scores: Floats) -> Iterator[FoundName]:
        """`scores` has a row for each word. A name goes on over no line break, and over nothing that was left out."""
        weights = np.exp(scores - scores.max(axis=1, keepdims=True))
        probabilities = weights / weights.sum(axis=1, keepdims=True)
        by_class, begins = probabilities @ self._by_class, self._begins[probabilities.argmax(axis=1)]
        starts = [tokens.offsets[first][0] for first in tokens.firsts]
        ends = [tokens.offsets[first - 1][1] for first in (*tokens.firsts[1:], len(tokens.ids))]
        runs: list[list[int]] = []
        for word in np.flatnonzero(by_class.argmax(axis=1)).tolist():
            gap = text[ends[word - 1] : starts[word]]
            if runs and runs[-1][-1] == word - 1 and not begins[word] and "\n" not in gap and len(gap.strip()) <= 1:
                runs[-1].append(word)
            else:
                runs.append([word])
        for run in runs:
            mean = by_class[run].mean(axis=0)
            best = 1 + int(mean[1:].argmax())
            confidences = round(1 - float(mean[0]), 3), round(float(mean[best]), 3)
            yield FoundName(starts[run[0]], ends[run[-1]], self._classes[best], *confidences)

    def _outputs(self, inputs: Iterable[Ids]) -> dict[Ids, Floats]:
        """A row for each token. Inputs of one length run together, if the graph keeps a batch's members apart."""
        outputs, by_length = {}, defaultdict(list)
        for ids in inputs:
            if len(ids) > self._window:
                outputs[ids] = self._in_windows(ids)
            else:
                by_length[len(ids)].append(ids)
        for length, alike in by_length.items():
            for batch in batches(alike, max(1, TOKENS_PER_BATCH // length) if self._head else 1):
                outputs.update(zip(batch, self._run(batch), strict=True))
        return outputs

    def _in_windows(self, ids: Ids) -> Floats:
        """They overlap, and the more central result stands."""
        margin = int(self._window * WINDOW_OVERLAP / 2)
        parts, done = [], 0
        while done < len(ids):
            start = max(0, done - margin)
            stop = len(ids) if start + self._window >= len(ids) else start + self._window - margin
            parts.append(self._run([ids[start : start + self._window]])[0, done - start : stop - start])
            done = stop
        return np.concatenate(parts)

    def _run(self, batch: Sequence[Ids]) -> Floats:
        outputs = self._encoder.outputs([[self._opening, *ids, self._closing] for ids in batch])
        return np.concatenate(outputs, axis=2)[:, 1:-1]
