"""The sentences that say something of each node, ranked so that the one that best defines it comes first."""

import polars as pl

from brain_pipeline.lake.tables import Frames, among
from brain_pipeline.schema.facts import ABOUT
from brain_pipeline.schema.human import HUMAN

# The subject, any aside in brackets or between commas, and "is a".
_DEFINES = (
    r"^(?:[^ ,(]+ ){0,7}[^ ,(]+(?: ?\([^)]*\)[^,]*)?(?:,[^,]+,)? "
    r"(?:(?:is|was|are|were) (?:an?|the|one of)|refers to|(?:es|fue|era|son) (?:una?|el|la|los|las)) "
)
# A plural has no article, so it counts as a definition only where it opens a document about the thing.
_DEFINES_A_PLURAL = r"^(?:[^ ,(]+ ){1,4}(?:are|son) "
_OPENING_CHARS = 6
IS_HEADED = pl.col("sentences").list.first().struct.field("kind") == "heading"
"""No chunk crosses a heading, so one that has any opens with one."""


def subjects_of_sources(tables: Frames, nodes: pl.Series | None = None) -> pl.DataFrame:
    """The `source_id` and `canonical_id` of each source that is about a node, or about one of these."""
    edges = tables["edges"].select("edge_type", "from_node", canonical_id="to_node")
    about = (edges if nodes is None else among(edges, canonical_id=nodes)).filter(edge_type=ABOUT).drop("edge_type")
    return about.join(tables["sources"].select("source_id", from_node="canonical_id"), on="from_node").drop("from_node")


def sentences_of(chunks: pl.DataFrame, kinds: tuple[str, ...]) -> pl.DataFrame:
    """One row per sentence, with `source_id`, `chunk_id`, `char_start` and `quote`."""
    spans = chunks.select("source_id", "chunk_id", "text", "sentences").explode("sentences").unnest("sentences")
    quote = pl.col("text").str.slice(pl.col("char_start"), pl.col("char_end") - pl.col("char_start"))
    return spans.filter(pl.col("kind").is_in(kinds)).select("source_id", "chunk_id", "char_start", quote=quote)


def sentences_naming(tables: Frames, subjects: pl.DataFrame) -> pl.DataFrame:
    """The same columns and `canonical_id`, for the sentences that name one of these nodes."""
    evidence = tables["evidence"].select("source_id", "chunk_id", "char_start", "quote", canonical_id="subject_id")
    return among(evidence, canonical_id=subjects["canonical_id"]).drop_nulls("quote")


def statements(tables: Frames, subjects: pl.DataFrame) -> pl.DataFrame:
    """For these `canonical_id`s, the sentences that name one or stand in a document about it, ranked and distinct."""
    own = subjects_of_sources(tables, subjects["canonical_id"])
    within = sentences_of(tables["chunks"].join(own, on="source_id", how="semi"), ("prose",)).join(own, on="source_id")
    both = [sentences_naming(tables, subjects).with_columns(is_named=True), within.with_columns(is_named=False)]
    return (
        ranked(tables, pl.concat(both))
        .with_columns(words=pl.col("quote").str.to_lowercase().str.replace_all(r"[\s\p{P}]+", " ").str.strip_chars())
        .with_columns(pl.col("is_named").any().over("canonical_id", "words"))
        .unique(["canonical_id", "words"], keep="first", maintain_order=True)
        .with_columns(rank=pl.int_range(pl.len()).over("canonical_id"))
        .with_columns(is_lead=(pl.col("rank") == 0) & pl.col("can_lead"))
    )


def ranked(tables: Frames, sentences: pl.DataFrame) -> pl.DataFrame:
    """Sort each node's sentences, the best first. `can_lead` marks those that can open a page, as no person's can."""
    quote, name, is_own, is_prose = map(pl.col, ("quote", "name", "is_own", "is_prose"))
    opening = quote.str.strip_chars_start("\"'“").str.strip_prefix("The ")
    is_first = (pl.col("ordinal") == 0) & (pl.col("char_start") <= pl.col("title").str.len_chars() + 2)
    is_subject = opening.str.starts_with(name.str.strip_prefix("The ")) | (
        is_own & (is_first | opening.str.starts_with(name.str.head(_OPENING_CHARS)))
    )
    own = subjects_of_sources(tables, sentences["canonical_id"]).with_columns(is_own=True)
    found = (
        _stating(tables, sentences)
        .join(tables["nodes"].select("canonical_id", "name"), on="canonical_id")
        .filter(quote.str.len_bytes() > name.str.len_bytes() + 3)
        .join(own, on=["canonical_id", "source_id"], how="left")
        .join(tables["chunks"].select("chunk_id", "ordinal"), on="chunk_id")
        .join(tables["sources"].select("source_id", "origin", "title", "stated_on"), on="source_id")
        .with_columns(is_own.fill_null(False), is_prose=quote.str.tail(3).str.contains("[.!。।]"))
        .with_columns(is_subject=is_subject & is_prose & (pl.col("origin") != HUMAN))
        .with_columns(defines=pl.when("is_subject").then(quote).str.contains(_DEFINES).fill_null(False))
        .with_columns(
            pl.col("defines") | (pl.col("is_subject") & is_own & is_first & quote.str.contains(_DEFINES_A_PLURAL))
        )
        .with_columns(can_lead=pl.col("defines") | (pl.col("is_subject") & is_own))
    )
    merits = ("defines", "can_lead", "is_own", "is_subject", "is_prose")
    return found.sort(*(~pl.col(merit) for merit in merits), "source_id", "ordinal", "char_start", "quote").drop("name")


def _stating(tables: Frames, sentences: pl.DataFrame) -> pl.DataFrame:
    """Without headings and the lead-ins of lists or examples, which say nothing apart from what follows them."""
    spans = among(tables["chunks"].select("chunk_id", "sentences"), chunk_id=sentences["chunk_id"]).filter(IS_HEADED)
    headings = spans.explode("sentences").unnest("sentences").filter(kind="heading")
    return sentences.filter(~pl.col("quote").str.tail(1).is_in([":", "："])).join(
        headings.select("chunk_id", pl.col("char_start").cast(sentences.schema["char_start"])),
        on=["chunk_id", "char_start"],
        how="anti",
    )
