"""The domain's hooks: the ids of publications, the facts that references state, and lint."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import TYPE_CHECKING

from brain_pipeline.core.names import slug
from brain_pipeline.domains.spec import COMMON_NODES, Problem
from brain_pipeline.domains.tj.books import Verse
from brain_pipeline.domains.tj.references import Passage, find_passages
from brain_pipeline.schema.documents import Chunk, Document, Range
from brain_pipeline.schema.facts import EdgeFact, NodeFact, Ref, Reject

if TYPE_CHECKING:
    import polars as pl

NO_SUCH_VERSE = "no_such_verse"
NEIGHBOURS_IN_SENTENCE, NEIGHBOURS_IN_PARAGRAPH = 10, 3
"""How many following passages each is paired with. Pairing all would make an index's edges grow with its square."""
SHORT_RANGE = 3
"""Each verse of such a range is cross-referenced; of a longer one, the first."""


def publication_id(document: Document) -> str:
    symbol, language = document.properties.get("symbol"), document.properties.get("language")
    code = slug(str(symbol) if symbol else document.path.removesuffix(".md"))
    is_code = isinstance(language, str) and language.replace("-", "").isalnum() and language.isascii()
    return f"pub:{code}:{str(language if is_code else document.language).lower()}"


def citations(document: Document, chunk: Chunk, names: Sequence[NodeFact]) -> Iterator[NodeFact | EdgeFact | Reject]:
    if chunk is document.chunks[0]:
        for passage in find_passages(document.title):
            yield from _cited(document, passage, None, is_theme=True)
    passages = []
    for passage in find_passages(chunk.text):
        kind = chunk.sentence_at(passage.span[0]).kind
        if kind != "code" and passage.first.exists:
            passages.append(passage)
            yield from _cited(document, passage, passage.span, is_theme=kind == "heading")
        elif kind != "code" and passage.confidence == 1:
            yield Reject(NO_SUCH_VERSE, {"reference": passage.first.name(document.language)})
    yield from _cross_references(chunk, passages)


def _cited(
    document: Document, passage: Passage, span: Range | None, *, is_theme: bool
) -> Iterator[NodeFact | EdgeFact]:
    is_publication = all(spec.name.lower() != document.origin for spec in COMMON_NODES)
    publication, confidence = Ref(id=publication_id(document)), passage.confidence
    for verse in passage.verses:
        name, numbers = verse.name(document.language), verse._asdict()
        yield NodeFact(name, "Verse", span, id=verse.id, properties=numbers, confidence=confidence)
        if is_publication:
            yield EdgeFact("CITED_IN", Ref(id=verse.id), publication, span, confidence=confidence)
            if is_theme:
                yield EdgeFact("EXPANDS", publication, Ref(id=verse.id), span, confidence=confidence)


def _cross_references(chunk: Chunk, passages: list[Passage]) -> Iterator[EdgeFact]:
    anchors = list(map(_anchors, passages))
    for index, one in enumerate(passages):
        for distance, other in enumerate(passages[index + 1 : index + 1 + NEIGHBOURS_IN_SENTENCE], start=1):
            quote = one.span[0], other.span[1]
            in_sentence = chunk.sentence_at(one.span[0]) == chunk.sentence_at(other.span[0])
            if not in_sentence and (distance > NEIGHBOURS_IN_PARAGRAPH or "\n\n" in chunk.text[slice(*quote)]):
                break
            confidence = min(0.9 if in_sentence else 0.6, one.confidence, other.confidence)
            for start, end in product(anchors[index], anchors[index + distance]):
                yield EdgeFact("CROSS_REFERENCES", Ref(id=start.id), Ref(id=end.id), quote, confidence=confidence)


def _anchors(passage: Passage) -> list[Verse]:
    verses = passage.verses
    return verses if len(verses) <= SHORT_RANGE else verses[:1]


def unknown_verses(tables: Mapping[str, "pl.DataFrame"]) -> Iterator[Problem]:
    refused = tables["rejects"].filter(reason=NO_SUCH_VERSE).select("source_id", "payload").unique()
    for source_id, payload in refused.iter_rows():
        path, reference = source_id.partition("/")[2], json.loads(payload)["reference"]
        message = f"{path} cites {reference}, and the Bible has no such verse. Correct the reference."
        yield Problem("unknown_verse", "warning", message, [source_id])
