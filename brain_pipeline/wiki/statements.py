"""The sentences that say something of each node, ranked so that the one that best defines it comes first."""

import polars as pl

from brain_pipeline.lake.tables import Frames
from brain_pipeline.schema.facts import ABOUT
from brain_pipeline.schema.human import HUMAN

_DEFINES = (
    r"^(?:[^.,(]{1,70}|[^(]{1,90}\([^)]*\)[^.]{0,60}|[^,]{1,60},[^,]{1,60},) ?\b"
    r"(?:(?:is|was|are|were) (?:an?|the|one of)|refers to|(?:es|fue|era|son) (?:una?|el|la|los|las))\b"
)
_OPENING_CHARS = 24


def subjects_of_sources(tables: Frames) -> pl.DataFrame:
    """The `source_id` and `canonical_id` of each source that is about a node."""
    about = tables["edges"].filter(edge_type=ABOUT).select("from_node", canonical_id="to_node")
    return about.join(tables["sources"].select("source_id", from_node="canonical_id"), on="from_node").drop("from_node")


def sentences_of(chunks: pl.DataFrame, kinds: tuple[str, ...]) -> pl.DataFrame:
    """One row per sentence, with `source_id`, `chunk_id`, `char_start` and `quote`."""
    spans = chunks.select("source_id", "chunk_id", "text", "sentences").explode("sentences").unnest("sentences")
    quote = pl.col("text").str.slice(pl.col("char_start"), pl.col("char_end") - pl.col("char_start"))
    return spans.filter(pl.col("kind").is_in(kinds)).select("source_id", "chunk_id", "char_start", quote=quote)


def statements(tables: Frames, subjects: pl.DataFrame) -> pl.DataFrame:
    """For these `canonical_id`s, the sentences that name one or stand in a document about it, none twice.

    `is_lead` marks the first of a node if it can open a page. What a person wrote is never taken for that.
    """
    nodes = tables["nodes"].join(subjects, on="canonical_id", how="semi").select("canonical_id", "name")
    own = subjects_of_sources(tables).join(nodes, on="canonical_id", how="semi")
    columns = ("canonical_id", "source_id", "chunk_id", "char_start", "quote")
    naming = tables["evidence"].drop_nulls("quote").rename({"subject_id": "canonical_id"}).select(columns)
    within = sentences_of(tables["chunks"].join(own, on="source_id", how="semi"), ("prose",)).join(own, on="source_id")
    quote, name = pl.col("quote"), pl.col("name")
    opens = quote.str.head(_OPENING_CHARS).str.strip_prefix("The ").str.strip_chars_start("\"'“").str.to_lowercase()
    is_first = (pl.col("ordinal") == 0) & (
        pl.col("char_start") == pl.col("char_start").filter("is_prose").min().over("chunk_id")
    )
    is_own, is_prose = pl.col("is_own"), pl.col("is_prose")
    is_subject = quote.str.strip_prefix("The ").str.starts_with(name.str.strip_prefix("The ")) | (
        is_own & (is_first | opens.str.starts_with(name.str.to_lowercase().str.head(6)))
    )
    found = (
        pl.concat([naming.with_columns(is_named=True), within.select(columns).with_columns(is_named=False)])
        .join(nodes, on="canonical_id")
        .filter(quote.str.len_chars() > name.str.len_chars() + 3)
        .join(own.with_columns(is_own=True), on=["canonical_id", "source_id"], how="left")
        .join(tables["chunks"].select("chunk_id", "ordinal"), on="chunk_id")
        .join(tables["sources"].select("source_id", "origin", "stated_on"), on="source_id")
        .with_columns(is_own.fill_null(False), is_prose=quote.str.contains(r"""[.!。।]["'”’)]*$"""))
        .with_columns(is_subject=is_subject.fill_null(False) & is_prose & (pl.col("origin") != HUMAN))
        .with_columns(defines=pl.col("is_subject") & quote.str.contains(_DEFINES))
    )
    first = ["defines", pl.col("is_subject") & is_own, "is_own", "is_subject", "is_prose"]
    order = ["source_id", "ordinal", "char_start", "quote", ~pl.col("is_named")]
    return (
        found.sort(*first, *order, descending=[True] * len(first) + [False] * len(order))
        .with_columns(words=quote.str.to_lowercase().str.replace_all(r"[\s\p{P}]+", ""))
        .unique(["canonical_id", "words"], keep="first", maintain_order=True)
        .with_columns(rank=pl.int_range(pl.len()).over("canonical_id"))
        .select(
            *columns,
            "rank",
            "ordinal",
            "is_own",
            "is_named",
            "stated_on",
            is_lead=(pl.col("rank") == 0) & (pl.col("defines") | (pl.col("is_subject") & is_own)),
        )
    )
