"""The `local` extractor: the names model, on every core or on a cluster."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import regex

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.fanout import Parallelism, batches, fan_out
from brain_pipeline.core.progress import Progress
from brain_pipeline.core.sentences import split_sentences
from brain_pipeline.domains.spec import Domain, NameKind
from brain_pipeline.extraction.kinds import UNKNOWN
from brain_pipeline.extraction.lexicon import lexicon_for
from brain_pipeline.extraction.recipes import Recipe, Text
from brain_pipeline.extraction.workers import cluster_for
from brain_pipeline.models.hub import CONVERSION_VERSION, ModelFiles
from brain_pipeline.schema.facts import Facts, NodeFact, Standing

if TYPE_CHECKING:
    from brain_pipeline.models.names import NamesModel

VERSION = 1
"""Raise this when a text would give other names, as it may after a change to the English function words."""
TEXTS_PER_SAVE = 8
KINDS: dict[str, NameKind] = {"PER": "person", "ORG": "organization", "LOC": "place"}
# A model's label is a vote, however sure the model is.
MAX_TYPE_CONFIDENCE = 0.99
SURE_NAME = 0.8

_FIRST_WORD = regex.compile(r"\P{L}*(\p{Lu}\p{Ll}*)\b")
_NAME_LETTER = regex.compile(r"(?!\bI\b)[\p{Lu}\p{Lt}\p{Lo}]")
"""A capital, or a letter of a script that has none."""

WITHOUT_MODELS = "work without models: `brain init --no-models`, or `brain compile --no-models` for a brain that exists"


def names_model_files(brain: BrainFolder) -> ModelFiles:
    return ModelFiles.named(brain.config.compiler.names_model, brain.root, WITHOUT_MODELS)


def local_recipe(brain: BrainFolder, domain: Domain) -> Recipe:
    files = names_model_files(brain)
    revision = f"{files.revision}+{CONVERSION_VERSION}"
    return Recipe("local", VERSION, files.name, revision, schema_id=domain.schema_id)


def without_nameless(text: str) -> str:
    """Blank the sentences in which no letter could begin a name, to spare the model. No offset moves."""
    parts: list[str] = []
    done, openers = 0, lexicon_for("en").function_words
    for start, end in split_sentences(text):
        first = _FIRST_WORD.match(text, start, end)
        if not _NAME_LETTER.search(text, first.end() if first and first[1].lower() in openers else start, end):
            parts += (text[done:start], " " * (end - start))
            done = end
    return "".join([*parts, text[done:]])


class LocalExtractor:
    def __init__(self, brain: BrainFolder, domain: Domain, progress: Progress) -> None:
        from brain_pipeline.models.names import NamesModel

        self._read = partial(_read, NamesModel(names_model_files(brain), progress), domain)
        self._spread = cluster_for(brain, domain, progress) or Parallelism.THREADS

    def extract(self, texts: Sequence[Text]) -> Iterator[dict[str, Facts]]:
        # A key is a digest, so this mixes books with notes: batches weigh alike, and the pace so far predicts the rest.
        mixed = sorted(texts, key=lambda text: text.key)
        return fan_out(self._read, batches(mixed, TEXTS_PER_SAVE), self._spread)


def _read(model: "NamesModel", domain: Domain, texts: Sequence[Text]) -> dict[str, Facts]:
    return {text.key: Facts(list(_names(model, domain, text.text))) for text in texts}


def _names(model: "NamesModel", domain: Domain, text: str) -> Iterator[NodeFact]:
    read = without_nameless(text) if model.is_cased else text
    for start, end, label, confidence, label_confidence in model.tag(read).names:
        kind = KINDS.get(label, "thing")
        if node_type := domain.type_of(kind):
            name = text[start:end]
            is_sure = confidence >= SURE_NAME and (kind != "thing" or " " in name)
            yield NodeFact(
                name,
                node_type,
                (start, end),
                confidence=confidence,
                type_confidence=min(
                    label_confidence, MAX_TYPE_CONFIDENCE if label in KINDS else 3 * UNKNOWN.confidence
                ),
                standing=Standing.NAME if is_sure else Standing.LIKELY,
            )
