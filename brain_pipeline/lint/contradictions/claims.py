"""Finds the pairs of sentences that are worth a model's time: of two sources, on one subject, about the same matter."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from brain_pipeline.lake.tables import Frames
from brain_pipeline.lint.contradictions.compatibility import Wording, can_both_hold, read_wording
from brain_pipeline.lint.contradictions.rows import CitedSentence
from brain_pipeline.wiki.statements import sentences_of, subjects_of_sources

MAX_PARTNERS = 3
"""Each claim is set against this many others at most, the closest in wording."""
MAX_BLOCK = 25
"""Among the claims on a subject that share a word, each meets only so many."""
MIN_OVERLAP = 0.5
# What may stand before a name that is the sentence's subject: an opening phrase, and "the bridge at".
_BEFORE_SUBJECT = (
    r"^(?:(?:In|On|By|Since|From|Until|As of|En|Desde) [^,]{0,20}\d,? |[A-Z][^,]{0,40}, )?"
    r"(?:(?i:the|el|la) (?:[\w-]+ ){1,3}(?:at|of|in|on|for|de|del|en) )?(?i:the |el |la )?[\"“]?$"
)
# What must follow it: a verb or "'s", after any aside. A label such as "Results" is followed by neither.
_AFTER_SUBJECT = (
    r"""^["”]?(?:['’]s |(?: ?\([^)]*\))?(?:,[^,]+,)? (?:[a-z]+ly |never |no |now |still |also )?"""
    r"(?:[a-z]+(?:ed|s|ó|n['’]t)|are|were|have|had|did|do|will|can|cannot"
    r"|won|left|began|sold|built|made|fue|era|tiene|vive) "
    r"|(?: [a-z]+){1,2} (?:is|was) )"
)


class Claim(NamedTuple):
    said: CitedSentence
    content_hash: str
    """Its chunk's."""
    wording: Wording
    opens: bool
    """Whether it is the first sentence of a document about the subject."""


class Pair(NamedTuple):
    node_id: str
    one: Claim
    other: Claim
    overlap: float
    """The share of the shorter claim's words that the other has too."""


def claim_pairs(tables: Frames, language: str) -> list[Pair]:
    """The closest in wording come first."""
    pairs: list[Pair] = []
    for (node_id, name), rows in _claims(tables).rows_by_key(["canonical_id", "name"]).items():
        claims = [
            Claim(
                CitedSentence(source_id, chunk_id, quote),
                content_hash,
                read_wording(quote, name, stated_on, language),
                opens,
            )
            for source_id, chunk_id, quote, content_hash, stated_on, opens in rows
        ]
        pairs += _pairs(node_id, [claim for claim in claims if claim.wording.is_claim])
    return sorted(pairs, key=lambda pair: (-pair.overlap, pair.node_id, pair.one.said, pair.other.said))


def _claims(tables: Frames) -> pl.DataFrame:
    """The sentences in documents about a node, and those elsewhere that open with its name."""
    # Rollups and diaries say the same of one period after another.
    is_periodic = (pl.col("origin") == "rollup") | pl.col("properties").str.contains('"kind": "diary"', literal=True)
    sources = tables["sources"].filter(~is_periodic, pl.col("format") != "graph").select("source_id", "stated_on")
    nodes = tables["nodes"].filter(pl.col("source_count") > 1).select("canonical_id", "name", "aliases")
    own = subjects_of_sources(tables).join(nodes, on="canonical_id", how="semi")
    around = pl.col("quote").str.split(pl.col("written")).list
    named = (
        tables["evidence"]
        .select("source_id", "chunk_id", "char_start", "quote", canonical_id="subject_id")
        .join(
            nodes.select("canonical_id", written=pl.concat_list("name", "aliases")).explode("written"),
            on="canonical_id",
        )
        .filter(
            around.first().str.contains(_BEFORE_SUBJECT), around.get(1, null_on_oob=True).str.contains(_AFTER_SUBJECT)
        )
        .select("canonical_id", "source_id", "chunk_id", "char_start")
    )
    speakers = pl.concat([own, named.select(own.columns)]).unique().join(sources, on="source_id", how="semi")
    speakers = speakers.filter(pl.len().over("canonical_id") > 1)
    chunks = tables["chunks"].join(speakers, on="source_id", how="semi")
    sentences = sentences_of(chunks, ("prose", "item")).join(
        chunks.select("chunk_id", "ordinal", "content_hash"), on="chunk_id"
    )
    sentences = sentences.sort("source_id", "ordinal", "char_start")
    found = [
        sentences.with_columns(opens=pl.col("source_id").is_first_distinct()).join(own, on="source_id"),
        sentences.with_columns(opens=False).join(named, on=["source_id", "chunk_id", "char_start"]),
    ]
    return (
        pl.concat(found)
        .join(speakers, on=["canonical_id", "source_id"], how="semi")
        .join(sources, on="source_id")
        .join(nodes, on="canonical_id")
        .filter(pl.col("quote").str.count_matches(r"\S+") >= 3)
        .sort("canonical_id", ~pl.col("opens"), "source_id", "ordinal", "char_start")
        .unique(["canonical_id", "quote"], keep="first", maintain_order=True)
        .select("canonical_id", "name", "source_id", "chunk_id", "quote", "content_hash", "stated_on", "opens")
    )


def _pairs(node_id: str, claims: list[Claim]) -> Iterator[Pair]:
    blocks: dict[str, list[int]] = defaultdict(list)
    candidates: list[tuple[float, int, int]] = []
    for number, claim in enumerate(claims):
        # The empty key gathers the opening sentences, which meet whatever their words.
        keys = [*claim.wording.stems, *[""] * claim.opens]
        for earlier in {each for key in keys for each in blocks[key][:MAX_BLOCK]}:
            if (overlap := _overlap(claims[earlier], claim)) is not None:
                candidates.append((-overlap, earlier, number))
        for key in keys:
            blocks[key].append(number)
    partners: Counter[int] = Counter()
    for overlap, one, other in sorted(candidates):
        if min(partners[one], partners[other]) == 0 or max(partners[one], partners[other]) < MAX_PARTNERS:
            partners.update((one, other))
            yield Pair(node_id, claims[one], claims[other], -overlap)


def _overlap(first: Claim, second: Claim) -> float | None:
    """None for a pair that is not to be judged."""
    one, other = first.wording, second.wording
    if first.said.source_id == second.said.source_id:
        return None
    overlap = len(one.stems & other.stems) / max(1, min(len(one.stems), len(other.stems)))
    both_define = first.opens and second.opens
    is_close = overlap >= MIN_OVERLAP or (
        both_define and (overlap > 0 or one.denies != other.denies or (one.classifies and other.classifies))
    )
    return overlap if is_close and not can_both_hold(one, other) else None
