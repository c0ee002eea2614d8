"""The `local` extractor: the names model and its heads, on every core or on a cluster."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.fanout import Parallelism, fan_out
from brain_pipeline.core.progress import Progress
from brain_pipeline.domains.spec import Domain, NameKind
from brain_pipeline.extraction.excerpts import excerpts_of, without_nameless
from brain_pipeline.extraction.kinds import UNKNOWN
from brain_pipeline.extraction.recipes import Recipe, Text
from brain_pipeline.extraction.relations import HEAD_MODEL, is_head_fitted_to
from brain_pipeline.extraction.workers import cluster_for
from brain_pipeline.models.hub import CONVERSION_VERSION, ModelFiles
from brain_pipeline.schema.facts import LABEL, EdgeFact, Facts, NodeFact, Ref, Standing

if TYPE_CHECKING:
    from brain_pipeline.models.names import FoundName, NamesModel
    from brain_pipeline.models.relations.head import FoundRelation, RelationHead

VERSION = 4
"""Raise this when a text would give other facts: after a head is refitted, or the English word lists change."""
CHARS_PER_TASK = 40_000
"""A task reads each distinct line once, holds its states in memory, and is saved as a whole."""
MAX_QUOTE_GAP = 300
"""Two names that are further apart, in characters, are quoted by the later one's sentence alone."""
KINDS: dict[str, NameKind] = {"PER": "person", "ORG": "organization", "LOC": "place"}
# A model's label is a vote, however sure the model is.
MAX_TYPE_CONFIDENCE = 0.99
SURE_NAME = 0.8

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
    return None if _uses_tagging_head(brain) else f"the head needs English and {HEAD_MODEL}"


def _uses_tagging_head(brain: BrainFolder) -> bool:
    return is_head_fitted_to(brain.config.compiler.names_model, brain.config.brain.language)


def local_recipe(brain: BrainFolder, domain: Domain) -> Recipe:
    files = names_model_files(brain)
    revision = f"{files.revision}+{CONVERSION_VERSION}"
    if _uses_tagging_head(brain):
        revision += "+tagging"
    if uses_relation_head(brain, domain):
        revision += "+relations"
    return Recipe("local", VERSION, files.name, revision, schema_id=domain.schema_id)


class LocalExtractor:
    def __init__(self, brain: BrainFolder, domain: Domain, progress: Progress) -> None:
        from brain_pipeline.models.names import NamesModel
        from brain_pipeline.models.relations.head import RelationHead
        from brain_pipeline.models.tagging_head import TaggingHead

        tagger = TaggingHead() if _uses_tagging_head(brain) else None
        relations = RelationHead() if uses_relation_head(brain, domain) else None
        model = NamesModel(names_model_files(brain), progress, head=tagger)
        self._read = partial(_read, model, relations, domain, tagger is not None)
        self._spread = cluster_for(brain, domain, progress) or Parallelism.THREADS

    def extract(self, texts: Sequence[Text]) -> Iterator[dict[str, Facts]]:
        from threadpoolctl import threadpool_limits

        with threadpool_limits(1, "blas"):  # Between the heads' small products, its other threads would only spin.
            yield from fan_out(self._read, _tasks(texts), self._spread)


def _tasks(texts: Sequence[Text]) -> list[list[Text]]:
    """Texts that begin alike go together, since they tend to share lines."""
    tasks, room = list[list[Text]](), 0
    for text in sorted(texts, key=lambda text: (text.text, text.key)):
        if room <= 0:
            tasks.append([])
            room = CHARS_PER_TASK
        tasks[-1].append(text)
        room -= len(text.text)
    # A key is a digest, so this mixes books with notes, and the pace so far predicts the rest.
    return sorted(tasks, key=lambda task: task[0].key)


def _read(
    model: "NamesModel", head: "RelationHead | None", domain: Domain, in_excerpts: bool, texts: Sequence[Text]
) -> dict[str, Facts]:
    def excerpts(subject: str, text: str) -> list[tuple[int, str]]:
        if in_excerpts:
            return excerpts_of(text, has_subject=bool(subject))
        return [(0, without_nameless(text) if model.is_cased else text)]

    subjects = [head.subject_line(text.title) if head else "" for text in texts]
    read = [
        (subject + each.text, excerpts(subject, subject + each.text))
        for subject, each in zip(subjects, texts, strict=True)
    ]
    found = {}
    for (key, _, body, _), subject, tagged in zip(texts, subjects, model.tag_excerpts(read), strict=True):
        names = [_moved(name, len(subject)) for name in tagged.names if name.start >= len(subject)]
        relations = head.find(subject + body, tagged, subject) if head else ()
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
