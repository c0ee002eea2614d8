"""Finds where sources name other documents' titles and aliases, in one Aho-Corasick pass."""

from collections.abc import Iterator

import polars as pl

from brain_pipeline.linking.keys import IS_SUBJECT, dropped
from brain_pipeline.linking.patterns import Search, Searches, flattened_names
from brain_pipeline.schema.facts import ASSERTED, MENTIONS, Standing
from brain_pipeline.schema.memo_tables import NAME_MATCHES

CONFIDENCE = 0.85
_UNSPACED = r"^[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー]{2,}$"
_CASELESS = r"^[^\p{Lu}\p{Ll}]+$"
_SPAN = ("chunk_id", "name_start", "name_end")
_IS_A_GUESS = (pl.col("kind") == "node") & (pl.col("type_confidence") < ASSERTED)


def with_title_mentions(names: pl.DataFrame, searches: Searches) -> pl.DataFrame:
    """Add a mention for each title in a text, in place of the fragments of it that were taken for names.

    A title of one word is left to the extractors, which know whether a capital marks a name.
    """
    subjects = names.with_row_index("row").select("row", "source_id", "key", "node_key", is_subject=IS_SUBJECT)
    subjects = subjects.filter("is_subject", pl.col("key") == pl.col("node_key"))
    titles = _titles(names, subjects)
    search = searches.plan("titles", titles.select("pattern", "spelling", "loose"))
    is_searched = search.sources.has("source_id")
    redone = _against_names(_placed(search, titles), names.filter(is_searched))
    matches = searches.memo.patch_and_store(NAME_MATCHES, is_searched, redone, "titles")

    fragments, found = matches.filter(role="fragment"), matches.filter(role="mention").drop("role")
    spans = fragments.select(_SPAN).hash_rows().implode()
    is_fragment = names.select(_SPAN).hash_rows().is_in(spans) & names.select(_IS_A_GUESS).to_series()
    first = subjects.filter(pl.col("key").is_in(titles.join(found, on="pattern", how="semi")["key"].implode()))
    first = first.sort("source_id").unique("key", keep="first").select("key", "row")
    found = found.join(titles.select("pattern", "key"), on="pattern").join(first, on="key")
    added = (
        names[found["row"]]
        .with_columns(*found)
        .with_columns(
            edge_type=pl.lit(MENTIONS),
            standing=pl.lit(Standing.NAME.value),
            confidence=pl.lit(CONFIDENCE),
            type_confidence=pl.lit(0.0),
        )
    )
    return pl.concat([dropped(names, is_fragment), added.select(names.columns).rechunk()])


def _titles(names: pl.DataFrame, subjects: pl.DataFrame) -> pl.DataFrame:
    """One row per pattern, with its subject's `key`. A term that its own document writes in lower case is `loose`."""
    pairs, wanted = (rows.select("source_id", "key").hash_rows() for rows in (names, subjects))
    own = names.select("key", "chunk_id", "name").filter(pairs.is_in(wanted.implode()))
    tail = pl.col("name").str.slice(1)
    is_term = own.group_by("key").agg(loose=((tail == tail.str.to_lowercase()) & tail.str.contains(r"[\s_-]")).any())
    spellings = own.filter(pl.col("chunk_id").is_null()).select("key", spelling="name")
    words = pl.lit(flattened_names(spellings["spelling"]))
    # The spaces around a pattern make it match whole words, in scripts that have spaces.
    pattern = pl.when(words.str.contains(r"^[\u2e80-\U0010ffff][^ ]*$")).then(words).otherwise(" " + words + " ")
    return (
        spellings.with_columns(pattern=pattern)
        .filter(pl.col("pattern").str.contains(r"\S +\S") | pl.col("pattern").str.contains(_UNSPACED))
        .group_by("key", "pattern")
        .agg(pl.max("spelling"))
        .filter(pl.col("pattern").is_unique())
        .join(is_term, on="key")
    )


def _inner_capitals(name: pl.Expr) -> pl.Expr:
    """The capitalised words after the first. Short ones inside a title are written either way, and do not count."""
    return name.str.count_matches(r"\W\p{Lu}(?:\w{3}|\w*\W*$)")


def _matches(search: Search) -> Iterator[tuple[str, str, int, int, str]]:
    for chunk_id, text, found in search.matches():
        reached = 0
        for number, start, end in found:
            padding = (pattern := search.patterns[number]).startswith(" ")
            if (first := start - 1 + padding) >= reached:
                reached = end - 1 - padding
                yield chunk_id, pattern, first, reached, text[first:reached]


def _placed(search: Search, titles: pl.DataFrame) -> pl.DataFrame:
    """Each match with its sentence, but for those in code or written as ordinary words."""
    schema = {name: NAME_MATCHES.schema[name] for name in ("chunk_id", "pattern", "name_start", "name_end", "name")}
    matches = pl.DataFrame(list(_matches(search)), schema=schema, orient="row").with_row_index("match")
    name = pl.col("name")
    has_its_capitals = _inner_capitals(name) >= _inner_capitals(pl.col("spelling"))
    has_its_capitals &= name.str.contains(r"\p{Lu}")
    return (
        search.in_sentences(matches, masks=("literal", "tag"))
        .join(titles.select("pattern", "spelling", "loose"), on="pattern")
        .filter(pl.col("loose") | has_its_capitals | name.str.contains(_CASELESS))
    )


def _against_names(found: pl.DataFrame, names: pl.DataFrame) -> pl.DataFrame:
    """The matches that no name covers, and the guesses that they cover."""
    spans = names.filter(kind="node").select(*_SPAN, "kind", "standing", "type_confidence").drop_nulls("name_start")
    pairs = found.select("match", "source_id", "chunk_id", start="name_start", end="name_end").join(
        spans, on="chunk_id"
    )
    covers = (pl.col("name_start") <= pl.col("start")) & (pl.col("name_end") >= pl.col("end"))
    is_longer = pl.col("name_end") - pl.col("name_start") > pl.col("end") - pl.col("start")
    beaten = pairs.filter(covers & (is_longer | (pl.col("standing") == Standing.NAME)))
    fragments = pairs.join(beaten, on="match", how="anti").filter(
        pl.col("name_start") >= pl.col("start"), pl.col("name_end") <= pl.col("end"), _IS_A_GUESS
    )
    both = [
        found.join(beaten, on="match", how="anti").with_columns(role=pl.lit("mention")),
        fragments.select("source_id", *_SPAN, role=pl.lit("fragment")),
    ]
    return pl.concat(both, how="diagonal")
