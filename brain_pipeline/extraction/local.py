"""The `local` extractor: the names model and its relation head, on every core or on a cluster."""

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
from brain_pipeline.extraction.relations import HEAD_MODEL, is_head_fitted_to
from brain_pipeline.extraction.workers import cluster_for
from brain_pipeline.models.hub import CONVERSION_VERSION, ModelFiles
from brain_pipeline.schema.facts import LABEL, EdgeFact, Facts, NodeFact, Ref, Standing

if TYPE_CHECKING:
    from brain_pipeline.models.names import FoundName, NamesModel
    from brain_pipeline.models.relations.head import FoundRelation, RelationHead

VERSION = 2
"""Raise this when a text would give other facts: after the head is refitted, or the English function words change."""
TEXTS_PER_SAVE = 8
MAX_QUOTE_GAP = 300
"""Two names that are further apart, in characters, are quoted by the later one's sentence alone."""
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


def uses_relation_head(brain: BrainFolder, domain: Domain) -> bool:
    return _why_no_head(brain, domain) is None


def describe_relation_method(brain: BrainFolder, domain: Domain) -> str:
    if brain.config.compiler.extractor == "llm":
        return "the LLM"
    local = f"rules, as {reason}" if (reason := _why_no_head(brain, domain)) else "the local head"
    return f"{local}, and the LLM where that is unsure" if brain.config.compiler.extractor == "hybrid" else local


def _why_no_head(brain: BrainFolder, domain: Domain) -> str | None:
    settings = brain.config.compiler
    if not domain.head_relations:
        return f"the domain {domain.name} takes none from the head"
    if settings.extractor not in ("local", "hybrid"):
        return f"compiler.extractor is {settings.extractor}"
    is_fitted = is_head_fitted_to(settings.names_model, brain.config.brain.language)
    return None if is_fitted else f"the head needs English and {HEAD_MODEL}"


def local_recipe(brain: BrainFolder, domain: Domain) -> Recipe:
    files = names_model_files(brain)
    revision = f"{files.revision}+{CONVERSION_VERSION}"
    if uses_relation_head(brain, domain):
        revision += "+relations"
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
        from brain_pipeline.models.relations.head import RelationHead

        head = RelationHead() if uses_relation_head(brain, domain) else None
        model = NamesModel(names_model_files(brain), progress, head.layers if head else ())
        self._read = partial(_read, model, head, domain)
        self._spread = cluster_for(brain, domain, progress) or Parallelism.THREADS

    def extract(self, texts: Sequence[Text]) -> Iterator[dict[str, Facts]]:
        # A key is a digest, so this mixes books with notes: batches weigh alike, and the pace so far predicts the rest.
        mixed = sorted(texts, key=lambda text: text.key)
        return fan_out(self._read, batches(mixed, TEXTS_PER_SAVE), self._spread)


def _read(model: "NamesModel", head: "RelationHead | None", domain: Domain, texts: Sequence[Text]) -> dict[str, Facts]:
    found = {}
    for key, title, body, _ in texts:
        subject = head.subject_line(title) if head else ""
        text = subject + body
        tagged = model.tag(without_nameless(text) if model.is_cased else text)
        names = [_moved(name, len(subject)) for name in tagged.names if name.start >= len(subject)]
        relations = head.find(text, tagged, subject) if head else ()
        edges = [_edge(each, len(subject), body) for each in relations]
        found[key] = Facts(list(_nodes(names, domain, body)), edges)
    return found


def _moved(name: "FoundName", back: int) -> "FoundName":
    return name._replace(start=name.start - back, end=name.end - back)


def _edge(relation: "FoundRelation", subject_length: int, text: str) -> EdgeFact:
    """Its ends are only places so far. `extraction/relations.py` gives them their names."""
    names = (_moved(name, subject_length) for name in (relation.start, relation.end))
    start, end = ((name.start, name.end) if name.start >= 0 else None for name in names)
    spans = sorted(filter(None, (start, end)))
    between = text[spans[0][1] : spans[-1][0]]
    quote = spans[-1] if len(between) > MAX_QUOTE_GAP or "\n" in between else (spans[0][0], spans[-1][1])
    properties = {LABEL: relation.label} if relation.label else {}
    return EdgeFact(relation.type, Ref(), Ref(), quote, properties, relation.confidence, (start, end))


def _nodes(names: Sequence["FoundName"], domain: Domain, text: str) -> Iterator[NodeFact]:
    for start, end, label, confidence, label_confidence in names:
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
