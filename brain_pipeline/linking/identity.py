"""Decides which keys become nodes, of which type, and so with which id."""

from collections.abc import Collection

import polars as pl

from brain_pipeline.domains.spec import Domain
from brain_pipeline.lake.frames import SPAN, looked_up
from brain_pipeline.linking.context import IS_LISTED, IS_SPEAKER, OCCASION, with_quotes, with_sentence_kinds
from brain_pipeline.linking.keys import HAS_KEY, IS_SUBJECT
from brain_pipeline.linking.memo import Memo
from brain_pipeline.linking.noise import without_noise
from brain_pipeline.linking.usage import types_by_usage
from brain_pipeline.schema.facts import ASSERTED, Standing
from brain_pipeline.schema.memo_tables import NAME_TYPES

BOILERPLATE_SOURCES = 5
"""A sentence that this many sources share is a template or a footer."""
SURE_OF_TYPE = 0.89
SUBJECT_VOTES = 3
_JUDGED_BY = (
    *("kind", "key", "name", "full_name", "is_alias", "node_type", "type_confidence", "standing", "edge_type", "role"),
    *("source_id", "chunk_id", "char_start", "char_end", "name_start", "name_end", "day", "in_article", "markup"),
)


def identify(
    names: pl.DataFrame,
    chunks: pl.DataFrame,
    lower_case: pl.DataFrame,
    agents: pl.Series,
    vouched: Collection[str],
    domain: Domain,
    memo: Memo,
) -> pl.DataFrame:
    """Keep the facts whose key earns a node, and give them `canonical_id` and `canonical_type`.

    Each key is judged by its own facts alone. `agents` are the keys whose types an edge relies on, and a person has
    `vouched` for others.
    """
    sentence = pl.struct("chunk_id", "char_start").hash()
    facts = names.select(
        *_JUDGED_BY,
        counts=_is_no_repeat(names, chunks),
        is_agent=pl.col("node_key").is_in(agents.implode()),
        is_vouched=pl.col("key").is_in(pl.concat([agents, pl.Series(list(vouched), dtype=pl.String)]).implode()),
        is_on_a_list=sentence.is_in(sentence.filter(IS_LISTED & HAS_KEY).implode()) & pl.col("chunk_id").is_not_null(),
    )
    is_due = memo.derived.due("types", "key", facts, lower_case).has("key")
    due = with_quotes(looked_up(facts.filter(is_due, HAS_KEY), lower_case, "key"), chunks)
    types = memo.patch_and_store(NAME_TYPES, is_due, _judged(with_sentence_kinds(due, chunks), domain))

    formats = {name: spec.id_format.partition("{slug}") for name, spec in domain.nodes.items()}
    before, after = (
        pl.col("canonical_type").replace_strict(
            {name: parts[side] for name, parts in formats.items()}, return_dtype=pl.String
        )
        for side in (0, 2)
    )
    types = types.with_columns(canonical_id=pl.concat_str(before, "key", after))
    typed = looked_up(names, types, "source_id", "key", "node_type")
    return typed.filter(facts["counts"], pl.col("canonical_type").is_not_null())


def _judged(names: pl.DataFrame, domain: Domain) -> pl.DataFrame:
    names = without_noise(names, domain)
    votes = names.filter("counts").select(
        "kind",
        "key",
        "source_id",
        "standing",
        "node_type",
        "type_confidence",
        subject=IS_SUBJECT,
        occasion=OCCASION.hash(),
        said=pl.col("quote").hash(),
    )
    earned = votes.join(_earned(votes.filter(kind="node")), on="key", how="semi")
    return _types(earned, types_by_usage(names, domain), domain)


def _is_no_repeat(names: pl.DataFrame, chunks: pl.DataFrame) -> pl.Series:
    """A name in boilerplate counts once, in the first source that has it in that sentence."""
    start = pl.col("char_start")
    # Few names stand several times at one place of equally long sentences, and only those need their quotes.
    shapes = names.select("name", at=pl.col("name_start") - start, length=pl.col("char_end") - start).hash_rows()
    ordered = shapes.filter(names["key"].is_not_null()).sort()
    common = ordered.filter(ordered == ordered.shift(BOILERPLATE_SOURCES - 1))
    places = names.select("name", "key", "source_id", *SPAN).with_row_index()
    suspects = with_quotes(places.filter(shapes.is_in(common.implode()), HAS_KEY), chunks).drop_nulls("quote")
    source, said = pl.col("source_id"), ("quote", "name")
    repeats = suspects.filter(source.n_unique().over(said) >= BOILERPLATE_SOURCES, source != source.min().over(said))
    is_stated = (pl.col("type_confidence") >= ASSERTED) | IS_LISTED | IS_SPEAKER
    return names.select(~pl.row_index().is_in(repeats["index"].implode()) | is_stated).to_series()


def _earned(mentions: pl.DataFrame) -> pl.DataFrame:
    standing = pl.col("standing")
    # An agenda item that is carried over from week to week says it once.
    likely = pl.min_horizontal(
        pl.col(each).filter(standing == Standing.LIKELY).n_unique() for each in ("occasion", "said")
    )
    return (
        mentions.group_by("key")
        .agg(named=(standing == Standing.NAME).any(), titled=(standing == Standing.TITLE).any(), likely=likely)
        .filter(pl.col("named") | (pl.col("likely") + pl.col("titled") >= 2))
    )


def _types(votes: pl.DataFrame, by_usage: pl.DataFrame, domain: Domain) -> pl.DataFrame:
    """Each source has one vote on a key's type, which `by_usage` overrules. One that is sure of a namesake keeps it."""
    opinions = votes.group_by("source_id", "key", "node_type").agg(pl.max("type_confidence"), pl.any("subject"))
    # Whole numbers add up alike in any order, and cubing lets one sure source outvote many guesses.
    weight = (pl.col("type_confidence").pow(3) * 1000).cast(pl.Int64) * pl.when("subject").then(
        SUBJECT_VOTES
    ).otherwise(1)
    winners = (
        opinions.group_by("key", "node_type")
        .agg(weight=weight.sum(), titled=pl.col("subject").any())
        .group_by("key")
        .agg(winner=pl.col("node_type").sort_by(-pl.col("weight"), "node_type").first(), titled=pl.col("titled").any())
    )
    namesakes = [f"{one} {other}" for pair in domain.namesakes for one, other in (pair, pair[::-1])]
    # A title of several words is rarely also the name of something else, and models often mistake its type.
    is_distinctive = pl.col("titled") & pl.col("key").str.contains("-", literal=True)
    is_namesake = pl.concat_str("node_type", "winner", separator=" ").is_in(namesakes) & ~is_distinctive
    stands = (pl.col("type_confidence") >= ASSERTED) | (is_namesake & (pl.col("type_confidence") >= SURE_OF_TYPE))
    types = opinions.join(winners, on="key").select(
        "source_id", "key", "node_type", canonical_type=pl.when(stands).then("node_type").otherwise("winner")
    )
    types = looked_up(types, by_usage.rename({"guessed": "canonical_type"}), "key", "canonical_type")
    return types.with_columns(canonical_type=pl.coalesce("instead", "canonical_type")).drop("instead")
