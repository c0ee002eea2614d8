"""Finds the pairs of sentences that are worth a model's time: of two sources, on one subject, about the same matter.

A sentence meets a bounded number of others, so the work grows in step with what is said of a subject.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from brain_pipeline.claims import Claim
from brain_pipeline.core.fanout import batches
from brain_pipeline.core.terms import token_terms, words
from brain_pipeline.extraction.lexicon import lexicon_for
from brain_pipeline.lake.delta import Delta, DerivedDelta
from brain_pipeline.lake.tables import Frames
from brain_pipeline.lint.contradictions.rows import CitedSentence
from brain_pipeline.models.embedding.base import Vectors
from brain_pipeline.schema.memo_tables import CLAIM_HASHES, CLAIM_PAIRS
from brain_pipeline.schema.tables.corpus import WAITING
from brain_pipeline.wiki.statements import sentences_of, subjects_of_sources

MAX_WORDS_BEFORE_SUBJECT = 3
SHORT_SENTENCE_WORDS = 14
"""A sentence this short is a claim about each thing that it names, and a longer one about what it opens with."""
DAYS_OF_A_SERIES = 3
"""Notes of so many days under one title are a meeting's or a diary's, and no descriptions of one thing."""
MAX_BLOCK = 12
"""Among the claims on a subject that share a word, each meets only so many of those stated just before it."""
MAX_PARTNERS = 2
MIN_OVERLAP = 0.5
FEW_CLAIMS = 5
"""Short claims are also paired by their meaning: all of them if a subject has only so many, and else the undated."""
MAX_GROUP = 100
MIN_COSINE = 0.55

_SOMETHING_ELSE = r"(?i)\b(?:he|she|it|they|his|her|its|their|this)\b"
"""Before a name, it stands for what the sentence is about: "He died in Rome" is no claim about Rome."""


class Candidate(NamedTuple):
    said: CitedSentence
    claim: Claim
    stems: frozenset[str]
    """Its content, without the subject's name, numbers and dates. Empty once its pairs are known."""
    opens: bool
    """Whether it is the first sentence of a document about the subject."""
    place: int
    """Among the claims on its subject, as in `claim_pairs`."""


class Pair(NamedTuple):
    node_id: str
    one: Candidate
    other: Candidate
    overlap: float
    """The share of the shorter claim's words that the other has too."""

    @property
    def claims(self) -> tuple[Claim, Claim]:
        return self.one.claim, self.other.claim


Embed = Callable[[list[Claim]], Vectors]


def claim_pairs(
    tables: Frames, language: str, embed: Embed | None, delta: Delta | None = None
) -> tuple[list[Pair], Frames]:
    """The pairs, the closest in wording first, and their tables. A subject with the same claims keeps its pairs."""
    claims = _claims(tables).with_columns(place=pl.int_range(pl.len()).over("canonical_id"))
    derived = DerivedDelta.of(delta, CLAIM_HASHES)
    is_due = pl.col("canonical_id").is_in(derived.changed("claims", "canonical_id", claims).implode())
    pairs = _paired(claims.filter(is_due), language, embed)
    found = CLAIM_PAIRS.frame(
        {"canonical_id": node_id, "one": one.place, "other": other.place, "overlap": overlap}
        for node_id, one, other, overlap in pairs
    )

    kept = delta.earlier[CLAIM_PAIRS.name].filter(~is_due) if delta else CLAIM_PAIRS.frame()
    sides = (
        kept.select("canonical_id", place=side).join(claims, on=["canonical_id", "place"], maintain_order="left")
        for side in ("one", "other")
    )
    for one, other, overlap in zip(*(each.to_dicts() for each in sides), kept["overlap"], strict=True):
        pairs.append(Pair(one["canonical_id"], _candidate(one), _candidate(other), overlap))
    pairs.sort(key=lambda pair: (-pair.overlap, pair.node_id, pair.one.said, pair.other.said))
    return pairs, {CLAIM_PAIRS.name: pl.concat([kept, found]), CLAIM_HASHES.name: derived.hashes}


def _paired(rows: pl.DataFrame, language: str, embed: Embed | None) -> list[Pair]:
    pairs: list[Pair] = []
    groups: list[tuple[str, Sequence[Candidate]]] = []
    for (node_id, name), own in rows.rows_by_key(["canonical_id", "name"], named=True, include_key=True).items():
        own_words = frozenset(words(name))
        stems = ((_stem(word, language) for word in words(row["quote"]) if word not in own_words) for row in own)
        claims = [_candidate(row, frozenset(filter(None, each))) for row, each in zip(own, stems, strict=True)]
        pairs += _alike_in_words(node_id, claims)
        short = [each for each in claims if len(each.claim.text.split()) <= SHORT_SENTENCE_WORDS]
        short = short if len(short) <= FEW_CLAIMS else [each for each in short if not each.claim.stated_on]
        groups += ((node_id, group) for group in batches(short, MAX_GROUP) if len(group) > 1)
    if embed and groups:
        vectors = iter(embed([each.claim for _, group in groups for each in group]))
        for node_id, group in groups:
            pairs += _alike_in_meaning(node_id, group, np.stack(list(islice(vectors, len(group)))))
    return pairs


def _candidate(row: dict[str, Any], stems: frozenset[str] = frozenset()) -> Candidate:
    quote, is_own = row["quote"], row["is_own"]
    said = CitedSentence(row["source_id"], row["chunk_id"], quote)
    claim = Claim(_with_name(quote, row["name"]) if is_own else quote, row["stated_on"], row["content_hash"], is_own)
    return Candidate(said, claim, stems, row["opens"], row["place"])


def _with_name(sentence: str, name: str) -> str:
    """A description that opens with a pronoun is compared as if it had the name."""
    first, _, rest = sentence.partition(" ")
    return f"{name} {rest}" if first in ("It", "He", "She") else sentence


def _claims(tables: Frames) -> pl.DataFrame:
    """What is stated of each node that several sources name, in the order of the days."""
    # Rollups and diaries say the same of one period after another.
    is_periodic = (pl.col("origin") == "rollup") | pl.col("properties").str.contains('"kind": "diary"', literal=True)
    sources = tables["sources"].filter(~is_periodic, pl.col("format") != "graph")
    sources = sources.filter(pl.col("rules_id").ne_missing(WAITING))  # An early snapshot must not wait for the model.
    nodes = tables["nodes"].filter(pl.col("source_count") > 1).select("canonical_id", "name")
    own = _descriptions(tables, sources).join(nodes, on="canonical_id", how="semi")
    names = tables["mentions"].filter(role="name").join(nodes, on="canonical_id", how="semi")
    chunks = tables["chunks"].join(sources, on="source_id", how="semi")
    chunks = chunks.join(pl.concat([own.select("source_id"), names.select("source_id")]), on="source_id", how="semi")
    quote = pl.col("quote")
    sentences = (
        sentences_of(chunks, ("prose", "item"))
        .join(chunks.select("chunk_id", "ordinal", "content_hash", "stated_on"), on="chunk_id")
        .sort("source_id", "ordinal", "char_start")
        .with_columns(opens=pl.col("source_id").is_first_distinct(), length=quote.str.count_matches(r"\S+"))
        .filter(pl.col("length") >= 3, quote.str.contains(r" [\p{Ll}\p{Lo}]{2}"), ~quote.str.contains(r"[?:]\W*$|://"))
    )
    found = [
        sentences.join(own, on="source_id").with_columns(is_own=True),
        _naming(sentences, names).with_columns(opens=False, is_own=False),
    ]
    return (
        pl.concat(found, how="diagonal")
        .sort("canonical_id", ~pl.col("opens"), ~pl.col("is_own"), "source_id", "ordinal", "char_start")
        .unique(["canonical_id", "quote"], keep="first", maintain_order=True)
        .filter(pl.col("source_id").n_unique().over("canonical_id") > 1)
        .join(nodes, on="canonical_id")
        .sort("canonical_id", "stated_on", "source_id", "ordinal", "char_start")
        .select(
            "canonical_id", "name", "source_id", "chunk_id", "quote", "content_hash", "stated_on", "is_own", "opens"
        )
    )


def _descriptions(tables: Frames, sources: pl.DataFrame) -> pl.DataFrame:
    """The `source_id` and `canonical_id` of each source that describes a node."""
    about = subjects_of_sources(tables).join(sources.select("source_id", "stated_on"), on="source_id")
    is_series = pl.col("stated_on").drop_nulls().n_unique().over("canonical_id") >= DAYS_OF_A_SERIES
    return about.filter(~is_series).select("source_id", "canonical_id")


def _naming(sentences: pl.DataFrame, names: pl.DataFrame) -> pl.DataFrame:
    """With the `canonical_id` of each thing that a sentence is a claim about. A speaker's label is none."""
    spans = names.select("canonical_id", "chunk_id", start="char_start", end="char_end").sort("start")
    found = spans.join_asof(
        sentences.sort("char_start"), left_on="start", right_on="char_start", by="chunk_id", check_sortedness=False
    )
    start, end, quote = pl.col("start") - pl.col("char_start"), pl.col("end") - pl.col("char_start"), pl.col("quote")
    is_early = quote.str.head(start).str.count_matches(r"\S+\s") <= MAX_WORDS_BEFORE_SUBJECT
    return found.filter(
        end <= quote.str.len_chars(),
        is_early | (pl.col("length") <= SHORT_SENTENCE_WORDS),
        ~quote.str.head(start).str.contains(_SOMETHING_ELSE),
        ~quote.str.contains(r"\b(?:him|them)\b"),
        ~quote.str.slice(end, 1).is_in([":", ")", "]"]),
    ).drop("start", "end")


def _alike_in_words(node_id: str, claims: Sequence[Candidate]) -> Iterator[Pair]:
    blocks: dict[str, deque[int]] = defaultdict(lambda: deque(maxlen=MAX_BLOCK))
    found: list[tuple[float, int, int]] = []
    for number, claim in enumerate(claims):
        # The empty key gathers the opening sentences, which meet whatever their words.
        keys = [*claim.stems, *[""] * claim.opens]
        for earlier in {each for key in keys for each in blocks[key]}:
            if claims[earlier].said.source_id != claim.said.source_id and _are_alike(claims[earlier], claim):
                found.append((-_overlap(claims[earlier], claim), number - earlier, number))
        for key in keys:
            blocks[key].append(number)
    partners: Counter[int] = Counter()
    for overlap, gap, number in sorted(found):
        counts = partners[number - gap], partners[number]
        if min(counts) == 0 or max(counts) < MAX_PARTNERS:
            partners.update((number - gap, number))
            yield Pair(node_id, claims[number - gap], claims[number], -overlap)


def _alike_in_meaning(node_id: str, claims: Sequence[Candidate], vectors: Vectors) -> Iterator[Pair]:
    """Two claims that are each other's nearest, though they share few words."""
    sources = np.array([each.said.source_id for each in claims])
    cosines = np.where(sources[:, None] == sources, -1, vectors @ vectors.T)
    nearest = cosines.argmax(axis=1)
    for first, second in enumerate(nearest):
        one, other = claims[first], claims[second]
        is_mutual = first < second and nearest[second] == first
        if is_mutual and cosines[first, second] >= MIN_COSINE and not _are_alike(one, other):
            yield Pair(node_id, one, other, _overlap(one, other))


def _are_alike(one: Candidate, other: Candidate) -> bool:
    """A long sentence may hold a short one's words by chance, unless it stands in a description of the subject."""
    shared, sizes = len(one.stems & other.stems), (len(one.stems), len(other.stems))
    needed = MIN_OVERLAP * (min(sizes) if one.claim.is_description or other.claim.is_description else sum(sizes) / 2)
    return (one.opens and other.opens) or shared >= max(1, needed)


def _overlap(one: Candidate, other: Candidate) -> float:
    return len(one.stems & other.stems) / max(1, min(len(one.stems), len(other.stems)))


@lru_cache(maxsize=1 << 16)
def _stem(word: str, language: str) -> str | None:
    """None for a word that carries no content."""
    lexicon = lexicon_for(language)
    is_empty = len(word) < 2 or word[0].isdigit() or word in lexicon.function_words or word in lexicon.calendar
    return None if is_empty else next(iter(token_terms(word, language)), None)
