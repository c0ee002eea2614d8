"""Finds the names that the corpus knows wherever the extractors missed them, in one Aho-Corasick pass."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import polars as pl

from brain_pipeline.core.names import fold, slug
from brain_pipeline.extraction.lexicon import is_dictionary_word, lexicon_for
from brain_pipeline.lake.frames import looked_up
from brain_pipeline.linking.context import IS_LISTED
from brain_pipeline.linking.decisions import Alias
from brain_pipeline.linking.keys import HAS_KEY
from brain_pipeline.linking.patterns import Search, Searches, flattened_names
from brain_pipeline.schema.facts import MENTIONS, Standing
from brain_pipeline.schema.memo_tables import LOWER_CASE_USES, NAME_MATCHES

CONFIDENCE = 0.7
MIN_LOWER_CASE_CHARS = 3
_MATCH = {name: NAME_MATCHES.schema[name] for name in ("role", "chunk_id", "name_start", "name_end", "name", "pattern")}
# A part of a path, a file's name or a longer word.
_JOINED_BEFORE = re.compile(r"(?<=[@_\\])|(?<=\w[./-])")
_JOINED_AFTER = re.compile(r"[_/\\.]\w|-[a-z0-9]")


def with_known_names(
    names: pl.DataFrame, searches: Searches, aliases: Sequence[Alias]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Add the mentions. Also returns how often each `key` that is made of everyday words stands `in_lower_case`.

    Such a name must have its capitals, and any other is found in any case. A mention added here makes no node,
    unless it is of one of the `aliases` that a person has added.
    """
    declared = {slug(each.alias) for each in aliases}
    known = _known(names, aliases)
    spellings = _spellings(known["name"].unique())
    search = searches.plan(
        "known names", spellings.select("pattern", "spelling", declared=pl.lit(" ".join(sorted(declared))))
    )
    found = pl.DataFrame(list(_matches(search, spellings, declared)), schema=_MATCH, orient="row")
    own = names.filter(is_searched := search.sources.has("source_id")).drop_nulls("key")
    redone = search.in_sentences(_unclaimed(found.filter(role="mention"), own), masks=("literal", "embed", "tag"))
    placed = searches.memo.patch_and_store(NAME_MATCHES, is_searched, redone, "known names").drop("role")
    small = found.filter(role="lower_case").join(search.chunks.select("chunk_id", "source_id"), on="chunk_id")
    uses = searches.memo.patch_and_store(
        LOWER_CASE_USES, is_searched, small.group_by("source_id", key="name").len("uses")
    )

    like = _first_facts(names, known.join(spellings.join(placed, on="pattern", how="semi"), on="name"))
    added = looked_up(placed, like.drop(set(placed.columns) - {"pattern"}), "pattern").with_columns(
        kind=pl.lit("node"),
        edge_type=pl.lit(MENTIONS),
        standing=pl.lit(Standing.POSSIBLE.value),
        confidence=pl.lit(CONFIDENCE),
        type_confidence=pl.lit(0.0),
        is_alias=pl.lit(True),
        model_id=pl.lit("rules"),
    )
    unset = ("properties", "role", "scope_start", "scope_end", "to_key", "prompt_version")
    names = pl.concat([names, added.drop("pattern", *unset).rechunk()], how="diagonal")
    if declared:
        is_declared = pl.col("key").is_in(list(declared))
        names = names.with_columns(
            standing=pl.when(is_declared).then(pl.lit(Standing.NAME.value)).otherwise("standing")
        )
    return names, uses.group_by("key").agg(in_lower_case=pl.sum("uses"))


def _known(names: pl.DataFrame, aliases: Sequence[Alias]) -> pl.DataFrame:
    """Each `name` to look for, with the `row` of each fact that gives it. On a list, a first name counts too."""
    is_sure = pl.col("standing").is_in([Standing.NAME.value, Standing.LIKELY.value]) | (pl.col("kind") == "alias")
    # Facts are wide, so they are chosen by their row numbers.
    facts = names.select(
        "name",
        "source_id",
        "ordinal",
        is_sure=is_sure & pl.col("chunk_id").is_not_null() & HAS_KEY,
        is_listed=IS_LISTED & HAS_KEY,
    ).with_row_index("row")
    first_names = facts.filter("is_listed").with_columns(pl.col("name").str.extract(r"^(\p{L}{3,}) "))
    first = facts.sort("source_id", "ordinal", "name").head(1) if aliases else facts.clear()
    added = [first.with_columns(name=pl.lit(each.alias), declared_type=pl.lit(each.node_type)) for each in aliases]
    parts = [*added, facts.filter("is_sure"), first_names.drop_nulls("name")]
    return pl.concat([part.with_columns(rank=rank) for rank, part in enumerate(parts)], how="diagonal")


def _spellings(names: pl.Series) -> pl.DataFrame:
    spelled = names.to_frame().with_columns(spelling=names.str.strip_prefix("@"))
    patterns = spelled.with_columns(pattern=" " + flattened_names(spelled["spelling"]) + " ")
    return patterns.filter(pl.col("spelling").str.len_chars() > 1, pl.col("pattern").str.len_chars() > 3)


def _first_facts(names: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """For each `pattern`, the fact whose type and provenance its mentions take."""
    chosen = known.sort("rank", "source_id", "ordinal").unique("name", keep="first")
    chosen = chosen.sort("source_id", "ordinal", "spelling", "name").unique("pattern", keep="first")
    facts = names[chosen["row"]].with_columns(chosen["pattern"], name=chosen["spelling"], full_name=chosen["spelling"])
    if (declared := chosen.get_column("declared_type", default=None)) is not None:
        facts = facts.with_columns(node_type=declared.fill_null(facts["node_type"]))
        facts = facts.with_columns(pl.col("is_alias") & declared.is_null())
    keys = pl.Series(map(slug, facts["name"]), dtype=pl.String)
    # A short form means what it does only in its own source, so it starts again from its own key.
    is_alias = pl.col("name").str.contains(r"\s|^[\p{Lu}\d&.]{3,}$") & pl.col("is_alias")
    return facts.with_columns(node_key=keys, key=pl.when(is_alias).then("key").otherwise(keys))


def _matches(search: Search, known: pl.DataFrame, declared: set[str]) -> Iterator[tuple[object, ...]]:
    spellings: dict[str, set[str]] = defaultdict(set)
    sought = pl.col("pattern").is_in(pl.Series(search.patterns, dtype=pl.String).implode())
    for pattern, name in known.filter(sought).select("pattern", "spelling").iter_rows():
        spellings[pattern].add(name)
    is_everyday = [all(map(is_dictionary_word, pattern.split())) for pattern in search.patterns]
    small_words = lexicon_for("en").function_words | lexicon_for("en").calendar | {"will", "may"}
    for chunk_id, text, found in search.matches():
        reached = 0
        for number, start, padded_end in found:
            pattern, end = search.patterns[number], padded_end - 2
            written = text[start:end]
            if start < reached or _JOINED_BEFORE.match(text, start) or _JOINED_AFTER.match(text, end):
                continue
            is_lower = written.islower()
            if pattern.strip() in small_words and not is_lower and slug(written) not in declared:
                continue  # "Will" and "March" have capitals of their own.
            if is_everyday[number] and is_lower and not (written in spellings[pattern] and slug(written) in declared):
                yield "lower_case", chunk_id, start, end, slug(written), pattern
            elif written in spellings[pattern] or (
                not is_everyday[number] and _is_recased(written, spellings[pattern])
            ):
                reached = end
                yield "mention", chunk_id, start, end, written, pattern


def _is_recased(written: str, spellings: set[str]) -> bool:
    return len(written) >= MIN_LOWER_CASE_CHARS and fold(written) in map(fold, spellings)


def _unclaimed(found: pl.DataFrame, names: pl.DataFrame) -> pl.DataFrame:
    """The matches that are no mention yet, and no part of a longer name."""
    span = ["chunk_id", "name_start", "name_end"]
    spans = names.select(*span, "kind", "standing").filter(kind="node")
    found = found.join(spans, on=span, how="anti").with_row_index("match")
    pairs = found.select("match", *span).join(spans.filter(pl.col("standing") != Standing.POSSIBLE), on="chunk_id")
    overlaps = (pl.col("name_start") < pl.col("name_end_right")) & (pl.col("name_start_right") < pl.col("name_end"))
    return found.join(pairs.filter(overlaps), on="match", how="anti")
