"""Makes each source's keys agree across the corpus: namesakes are parted, and aliases are joined."""

from collections.abc import Mapping

import polars as pl

from brain_pipeline.lake.frames import beside, looked_up
from brain_pipeline.schema.facts import ABOUT

IS_SUBJECT = (pl.col("edge_type") == ABOUT).fill_null(False) & pl.col("chunk_id").is_null()
HAS_KEY = pl.col("key").is_not_null()
"""The fact was not `dropped`."""


def corpus_keys(names: pl.DataFrame, titles: pl.DataFrame, person: str | None) -> pl.DataFrame:
    """Add `key` to the node and alias facts that have no id. `titles` has each source's title."""
    names = _part_namesakes(names, titles)
    aliases = dict(_unambiguous_aliases(names, person).iter_rows())
    return rekeyed(names.with_columns(is_alias=False), aliases)


def _part_namesakes(names: pl.DataFrame, titles: pl.DataFrame) -> pl.DataFrame:
    """Documents titled "Mercury (planet)" and "Mercury (element)" are about two things, named by the whole titles."""
    parted = (
        names.select("source_id", "node_key", "to_key", "edge_type", "chunk_id")
        .filter(IS_SUBJECT)
        .filter(pl.col("to_key").n_unique().over("node_key") > 1, pl.col("to_key") != pl.col("node_key"))
        .join(titles, on="source_id")
        .select("source_id", "node_key", "title", whole_key="to_key")
        .sort("whole_key")
        .unique(["source_id", "node_key"], keep="first")
    )
    names = names.with_columns(key="node_key")
    rows = names["source_id"].is_in(parted["source_id"].implode()).arg_true()
    own = looked_up(names.select("source_id", "node_key", "full_name")[rows], parted, "source_id", "node_key")
    values = own.select(key=pl.coalesce("whole_key", "node_key"), full_name=pl.coalesce("title", "full_name"))
    return beside(names, *(names[each.name].scatter(rows, each) for each in values))


def _unambiguous_aliases(names: pl.DataFrame, person: str | None) -> pl.DataFrame:
    """An alias holds beyond its source if it means one thing only, and is not itself a thing with a document."""
    declared = names.filter(pl.col("kind") == "alias", pl.col("to_key") != pl.col("key"))
    taken = pl.concat([names.select(pl.col("key").filter(IS_SUBJECT)).to_series(), declared["key"]])
    # One word that a model calls an alias, such as a surname, means that person only in the same source.
    is_telling = pl.col("chunk_id").is_null() | pl.col("name").str.contains(r"\s|^[\p{Lu}\d&.]{2,}$")
    is_initials = (pl.col("node_type") == (person or "")) & (pl.col("name").str.len_chars() <= 2)
    return (
        declared.filter(is_telling, ~is_initials, ~pl.col("to_key").is_in(taken.implode()))
        .select(alias="to_key", meant="key")
        .unique()
        .filter(pl.col("alias").is_unique())
    )


def rekeyed(names: pl.DataFrame, meant: Mapping[str, str], where: pl.Expr | bool = True) -> pl.DataFrame:
    """Give the facts the keys that theirs are `meant` to be. Few have such a key, so only those are touched."""
    if not meant:
        return names
    rows = names.select(pl.arg_where(pl.col("key").is_in(list(meant)) & where)).to_series()
    return with_keys(names, rows, names["key"].gather(rows).replace_strict(meant, return_dtype=pl.String))


def with_keys(names: pl.DataFrame, rows: pl.Series, keys: pl.Series) -> pl.DataFrame:
    """Give some rows other keys. Such a fact is an alias, and names no node."""
    changed = rows.filter(keys != names["key"].gather(rows))
    return beside(names, names["key"].scatter(rows, keys), names["is_alias"].scatter(changed, True))


def dropped(names: pl.DataFrame, where: pl.Series) -> pl.DataFrame:
    """A fact without a key counts for nothing, and `identify` takes it out. Doing so now would copy all the others."""
    return beside(names, names["key"].scatter(where.arg_true(), None))


def mapped(column: str, mapping: Mapping[str, str]) -> pl.Expr:
    """Null for a value that the mapping lacks."""
    if not mapping:
        return pl.lit(None, pl.String)
    return pl.col(column).replace_strict(mapping, default=None, return_dtype=pl.String)
