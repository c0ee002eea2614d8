"""Joins text to the nodes that graph records state, so that a note which names a venture is in its spine."""

import re
from collections.abc import Iterator
from typing import Any

import polars as pl
from ahocorasick_rs import AhoCorasick

from brain_pipeline.core.names import slug
from brain_pipeline.domains.spec import Domain
from brain_pipeline.schema.facts import ASSERTED, MENTIONS, Standing
from brain_pipeline.schema.records import FORMAT

CONFIDENCE = 0.8
MIN_NAME_CHARS = 3
_ORDINARY_WORDS = r"^[\p{Ll}\s]+$|^\P{L}+$"
"""A repository called `docs` or `2024` is not what a text means by that word."""
# Scripts from U+2E80 on have no spaces, so their letters do not continue a word.
_JOINED_BEFORE = re.compile(r"[^\W\u2e80-\uffff][-.]?$")
_JOINED_AFTER = re.compile(r"[-.]?[^\W\u2e80-\uffff]")
_UNREAD = ("code", "literal", "tag")


def with_recorded(facts: pl.DataFrame, sources: pl.DataFrame, chunks: pl.DataFrame, domain: Domain) -> pl.DataFrame:
    """Give extracted names the ids that records give them, and find the names of recorded nodes that have pages."""
    in_records = pl.col("source_id").is_in(sources.filter(format=FORMAT)["source_id"].implode())
    stated = facts.filter(in_records, pl.col("kind").is_in(["node", "alias"]), pl.col("chunk_id").is_not_null())
    if stated.is_empty():
        return facts
    stated = stated.sort("source_id", "ordinal").unique(["name", "node_id"], keep="first", maintain_order=True)
    facts = _adopted(facts, stated, domain)
    sought = stated.filter(
        pl.col("node_type").is_in([name for name, spec in domain.nodes.items() if spec.always_page]),
        pl.col("name").str.len_chars() >= MIN_NAME_CHARS,
        ~pl.col("name").str.contains(_ORDINARY_WORDS),
    ).filter(pl.col("name").is_unique())
    if sought.is_empty():
        return facts
    found = pl.DataFrame(list(_mentions(sought.to_dicts(), chunks.filter(~in_records))), schema=facts.schema)
    return _reconciled(facts, found)


def _adopted(facts: pl.DataFrame, stated: pl.DataFrame, domain: Domain) -> pl.DataFrame:
    """A person named Ana Ruiz in a note is the one whom a record calls so, even if her id there is `person:u17`."""
    stated = stated.filter(pl.col("node_type").is_in(facts.filter(pl.col("node_id").is_null())["node_type"].implode()))
    keys = pl.Series([slug(name) for name in stated["name"]], dtype=pl.String)
    formats = {name: spec.id_format.partition("{slug}") for name, spec in domain.nodes.items()}
    before, after = (
        pl.col("node_type").replace_strict(
            {name: parts[side] for name, parts in formats.items()}, return_dtype=pl.String
        )
        for side in (0, 2)
    )
    ids = (
        stated.select("node_type", node_key=keys, recorded_id="node_id", recorded_name="full_name")
        .unique(["node_type", "node_key", "recorded_id"], keep="first", maintain_order=True)
        .filter(pl.struct("node_type", "node_key").is_unique())
        .filter(pl.col("recorded_id") != pl.concat_str(before, "node_key", after))
    )
    is_name = pl.col("kind").is_in(["node", "alias"]) & pl.col("node_id").is_null()
    return (
        facts.join(ids, on=["node_type", "node_key"], how="left", maintain_order="left")
        .with_columns(
            node_id=pl.when(is_name).then("recorded_id").otherwise("node_id"),
            full_name=pl.coalesce(pl.when(is_name).then("recorded_name"), "full_name"),
        )
        .select(facts.columns)
    )


def _mentions(sought: list[dict[str, Any]], chunks: pl.DataFrame) -> Iterator[dict[str, Any]]:
    """Names count as whole words, spelled with the same capitals; the longest at a place wins."""
    names = [record["name"] for record in sought]
    automaton = AhoCorasick(names)
    for chunk in chunks.filter(pl.col("text").str.contains_any(names)).iter_rows(named=True):
        text, reached = chunk["text"], 0
        matches = automaton.find_matches_as_indexes(text, overlapping=True)
        for index, start, end in sorted(matches, key=lambda match: (match[1], -match[2])):
            if (
                start < reached
                or _JOINED_BEFORE.search(text[max(0, start - 2) : start])
                or _JOINED_AFTER.match(text, end)
            ):
                continue
            reached, spans = end, (*chunk["sentences"], *chunk["marks"])
            around = [span for span in spans if span["char_start"] <= start and end <= span["char_end"]]
            if around and around[0] in chunk["sentences"] and not any(span["kind"] in _UNREAD for span in around):
                yield sought[index] | {
                    "kind": "node",
                    "source_id": chunk["source_id"],
                    "chunk_id": chunk["chunk_id"],
                    "standing": Standing.NAME.value,
                    "edge_type": MENTIONS,
                    "to_key": None,
                    "properties": None,
                    "name_start": start,
                    "name_end": end,
                    "char_start": around[0]["char_start"],
                    "char_end": around[0]["char_end"],
                    "confidence": CONFIDENCE,
                }


def _reconciled(facts: pl.DataFrame, found: pl.DataFrame) -> pl.DataFrame:
    """A longer name holds its place, as Ana Ruiz does against Ana. A guess at the same words gives way."""
    facts, found = facts.with_row_index("row"), found.with_row_index("match")
    pairs = found.select("match", "chunk_id", start="name_start", end="name_end", recorded_type="node_type").join(
        facts.filter(kind="node").drop_nulls("name_start"), on="chunk_id"
    )
    pairs = pairs.filter(pl.col("name_start") <= pl.col("start"), pl.col("name_end") >= pl.col("end"))
    is_same = (pl.col("name_start") == pl.col("start")) & (pl.col("name_end") == pl.col("end"))
    is_guess = pl.col("node_id").is_null() & (pl.col("type_confidence") < ASSERTED)
    gives_way = is_same & is_guess & (pl.col("node_type") != pl.col("recorded_type"))
    holds = ~gives_way & (pl.col("standing") == Standing.NAME)
    return pl.concat(
        [
            facts.join(pairs.filter(gives_way), on="row", how="anti", maintain_order="left").drop("row"),
            found.join(pairs.filter(holds), on="match", how="anti", maintain_order="left").drop("match"),
        ]
    )
