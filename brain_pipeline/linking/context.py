"""Adds to each name what linking needs to know of the place where it stands."""

import polars as pl

from brain_pipeline.lake.frames import beside, looked_up, quotes_at
from brain_pipeline.lake.tables import among
from brain_pipeline.linking.keys import IS_SUBJECT
from brain_pipeline.schema.facts import Role, Standing

LIBRARY_SOURCES = 100
"""A folder with so many articles and abstracts is a library: it holds what its owner reads."""
ABSTRACT_TITLE_WORDS = 6
EXCERPT_CHUNKS = 2
_TEXT = pl.col("text").str
_IN_FIRST_PERSON = _TEXT.contains(r"^I\b") | _TEXT.contains(r"[ \n]I[ '’]| m[ey][ \n.,;!?]|My ")
"""It takes "type I errors" for a note too, which is the smaller mistake."""
HAS_AN_ITEM = pl.col("sentences").list.eval(pl.element().struct.field("kind") == "item").list.any()
"""Of a chunk: it holds a list."""
IS_LISTED = pl.col("role").is_in([Role.PRESENT.value, Role.ABSENT.value]).fill_null(False)
IS_SPEAKER = pl.col("role").eq_missing(Role.SPEAKER.value)
OCCASION = pl.struct("source_id", "day")
"""One file may hold a year of meetings."""
_NAME_AT = pl.col("name_start") - pl.col("char_start")
BEFORE = pl.col("quote").str.head(_NAME_AT)
AFTER = pl.col("quote").str.slice(pl.col("name_end") - pl.col("char_start"))


def with_context(names: pl.DataFrame, sources: pl.DataFrame, chunks: pl.DataFrame) -> pl.DataFrame:
    """An article is an undated source whose text is about its title, as an encyclopedia's is. All else is notes.

    The notes in a brain share their people and their shorthand. Articles share little but full names, and a library's
    excerpts share no people. `markup` is a hash of what the chunk's sentences are.
    """
    of_chunks = chunks.select("chunk_id", day="stated_on", markup=pl.col("sentences").hash())
    names = looked_up(names, of_chunks.unique("chunk_id"), "chunk_id")
    is_subject = IS_SUBJECT & (pl.col("standing") == Standing.NAME)
    rows = names.select(
        is_subject=is_subject,
        is_quoted=pl.col("chunk_id").is_not_null(),
        source=pl.col("source_id").hash(),
        key=pl.col("key").hash(),
    )
    pair = pl.col("source") ^ pl.col("key")
    about = rows.filter(pair.is_in(pair.filter("is_subject").implode()), "is_quoted")["source"]
    undated = sources.filter(pl.col("stated_on").is_null())["source_id"]
    articles = undated.filter(undated.hash().is_in(about.implode()))
    in_article = rows["source"].is_in(articles.hash().implode()) & names["day"].is_null()
    in_excerpt = rows["source"].is_in(_excerpts(names, sources, chunks, articles).hash().implode())
    return beside(names, in_article.alias("in_article"), in_excerpt.alias("in_excerpt"))


def _excerpts(names: pl.DataFrame, sources: pl.DataFrame, chunks: pl.DataFrame, articles: pl.Series) -> pl.Series:
    """The other sources in a library that are a page of undated running text, in which nobody is present or speaks."""
    source_id = pl.col("source_id")
    is_notes = pl.col("stated_on").is_not_null() | HAS_AN_ITEM | (pl.col("ordinal") >= EXCERPT_CHUNKS)
    notes = [chunks.select(source_id.filter(is_notes)), names.select(source_id.filter(IS_LISTED | IS_SPEAKER))]
    is_article = source_id.is_in(articles.implode())
    is_plain = pl.col("stated_on").is_null() & ~is_article & ~source_id.is_in(pl.concat(notes).to_series().implode())
    is_abstract = is_plain & (pl.col("title").str.count_matches(" ", literal=True) + 1 >= ABSTRACT_TITLE_WORDS)
    in_library = (is_article | is_abstract).sum().over(source_id.str.replace("[^/]*$", "")) >= LIBRARY_SOURCES
    plain = sources.select(source_id.filter(is_plain & in_library)).to_series()
    own = among(chunks.select(source_id, "text"), source_id=plain).filter(_IN_FIRST_PERSON)
    return plain.filter(~plain.is_in(own["source_id"].implode()))


def with_days(facts: pl.DataFrame, chunks: pl.DataFrame) -> pl.DataFrame:
    return looked_up(facts, chunks.select("chunk_id", day="stated_on"), "chunk_id")


def with_quotes(facts: pl.DataFrame, chunks: pl.DataFrame) -> pl.DataFrame:
    """Cutting out quotes is costly, so each step does it for the few facts whose words it reads."""
    return facts.with_columns(quotes_at(facts, chunks))


def with_sentence_kinds(names: pl.DataFrame, chunks: pl.DataFrame) -> pl.DataFrame:
    """A name `is_jotted` if it stands in an item, a heading, a row or a line that is no sentence."""
    own = chunks.select("chunk_id", "sentences").join(names, on="chunk_id", how="semi")
    kinds = own.explode("sentences").unnest("sentences").select("chunk_id", "char_start", stands_in="kind")
    is_unfinished = ~pl.col("quote").str.contains(r"""[.!?…。]["”)]?$""") | ~pl.col("quote").str.contains(
        r"\b\p{Ll}+\b.*\b\p{Ll}+\b|\.$|\p{Lo}"
    )
    return (
        looked_up(names, kinds.unique(["chunk_id", "char_start"]), "chunk_id", "char_start")
        .with_columns(is_jotted=((pl.col("stands_in") != "prose") | is_unfinished).fill_null(False))
        .drop("stands_in")
    )
