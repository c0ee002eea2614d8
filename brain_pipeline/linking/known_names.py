"""Finds the names that the corpus knows wherever the extractors missed them, in one Aho-Corasick pass."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import polars as pl
from ahocorasick_rs import AhoCorasick

from brain_pipeline.core.names import fold, slug
from brain_pipeline.extraction.lexicon import is_dictionary_word, lexicon_for
from brain_pipeline.lake.frames import looked_up
from brain_pipeline.linking.context import IS_LISTED
from brain_pipeline.linking.decisions import Alias
from brain_pipeline.linking.titles import flattened
from brain_pipeline.schema.facts import MENTIONS, Standing

CONFIDENCE = 0.7
MIN_LOWER_CASE_CHARS = 3
_MATCH = {"chunk_id": pl.String, "name_start": pl.Int64, "name_end": pl.Int64, "name": pl.String, "pattern": pl.String}
# A part of a path, a file's name or a longer word.
_JOINED_BEFORE = re.compile(r"(?<=[@_\\])|(?<=\w[./-])")
_JOINED_AFTER = re.compile(r"[_/\\.]\w|-[a-z0-9]")


def with_known_names(
    names: pl.DataFrame, chunks: pl.DataFrame, aliases: Sequence[Alias]
) -> tuple[pl.DataFrame, Mapping[str, int]]:
    """Add the mentions. Also returns how often each name that is made of everyday words stands in lower case, by key.

    Such a name must have its capitals, and any other is found in any case. A mention added here makes no node,
    unless it is of one of the `aliases` that a person has added.
    """
    declared = {slug(each.alias) for each in aliases}
    known = _known(names, aliases)
    if known.is_empty():
        return names, {}
    lower_case: Counter[str] = Counter()
    found = pl.DataFrame(list(_search(known, chunks, declared, lower_case)), schema=_MATCH, orient="row")
    found = found.cast({name: names.schema[name] for name in ("name_start", "name_end")})
    placed = _in_sentences(_unclaimed(found, names), chunks)
    like = known.sort("source_id", "ordinal", "name").unique("pattern", keep="first")
    like = like.drop(set(placed.columns) - {"pattern"})
    added = looked_up(placed, like, "pattern").with_columns(
        kind=pl.lit("node"),
        edge_type=pl.lit(MENTIONS),
        standing=pl.lit(Standing.POSSIBLE.value),
        confidence=pl.lit(CONFIDENCE),
        type_confidence=pl.lit(0.0),
        is_alias=pl.lit(True),
        model_id=pl.lit("rules"),
    )
    unset = ("properties", "role", "scope_start", "scope_end", "to_key", "prompt_version")
    names = pl.concat([names, added.drop("pattern", *unset)], how="diagonal")
    is_declared = pl.col("key").is_in(pl.Series(list(declared), dtype=pl.String).implode())
    standing = pl.when(is_declared).then(pl.lit(Standing.NAME.value)).otherwise("standing")
    return names.with_columns(standing=standing), lower_case


def _known(names: pl.DataFrame, aliases: Sequence[Alias]) -> pl.DataFrame:
    """One fact for each spelling to look for, with its `pattern`. Of someone on a list, the first name is one too."""
    is_sure = pl.col("standing").is_in([Standing.NAME.value, Standing.LIKELY.value]) | (pl.col("kind") == "alias")
    # Facts are wide, so they are chosen by their row numbers.
    facts = names.select(
        "name", "source_id", "ordinal", is_sure=is_sure & pl.col("chunk_id").is_not_null(), is_listed=IS_LISTED
    )
    facts = facts.with_row_index("row").sort("source_id", "ordinal", "name")
    first_names = facts.filter("is_listed").with_columns(pl.col("name").str.extract(r"^(\p{L}{3,}) "))
    chosen = pl.concat([facts.filter("is_sure"), first_names.drop_nulls("name")]).unique("name", keep="first")
    like = names[facts["row"].head(1)].with_columns(is_alias=False)
    added = [like.with_columns(name=pl.lit(each.alias), node_type=pl.lit(each.node_type)) for each in aliases]
    known = pl.concat([*added, names[chosen["row"]].with_columns(name=chosen["name"])]).unique("name", keep="first")
    known = known.with_columns(pl.col("name").str.strip_prefix("@")).filter(pl.col("name").str.len_chars() > 1)
    spellings = known["name"].to_list()
    keys = pl.Series(list(map(slug, spellings)), dtype=pl.String)
    patterns = pl.Series([f" {flattened(name).strip()} " for name in spellings], dtype=pl.String)
    # A short form means what it does only in its own source, so it starts again from its own key.
    is_alias = pl.col("name").str.contains(r"\s|^[\p{Lu}\d&.]{3,}$") & pl.col("is_alias")
    known = known.with_columns(node_key=keys, key=pl.when(is_alias).then("key").otherwise(keys), pattern=patterns)
    return known.with_columns(full_name="name").filter(pl.col("pattern").str.len_chars() > 3)


def _search(
    known: pl.DataFrame, chunks: pl.DataFrame, declared: set[str], lower_case: Counter[str]
) -> Iterator[tuple[object, ...]]:
    spellings: dict[str, set[str]] = defaultdict(set)
    for pattern, name in known.select("pattern", "name").iter_rows():
        spellings[pattern].add(name)
    patterns = sorted(spellings)
    is_everyday = [all(map(is_dictionary_word, pattern.split())) for pattern in patterns]
    small_words = lexicon_for("en").function_words | lexicon_for("en").calendar | {"will", "may"}
    automaton = AhoCorasick(patterns)
    for chunk_id, text in chunks.select("chunk_id", "text").iter_rows():
        matches = automaton.find_matches_as_indexes(f" {flattened(text)} ", overlapping=True)
        reached = 0
        for number, start, padded_end in sorted(matches, key=lambda match: (match[1], -match[2])):
            pattern, end = patterns[number], padded_end - 2
            written = text[start:end]
            if start < reached or _JOINED_BEFORE.match(text, start) or _JOINED_AFTER.match(text, end):
                continue
            is_lower = written.islower()
            if pattern.strip() in small_words and not is_lower and slug(written) not in declared:
                continue  # "Will" and "March" have capitals of their own.
            if is_everyday[number] and is_lower and not (written in spellings[pattern] and slug(written) in declared):
                lower_case[slug(written)] += 1
            elif written in spellings[pattern] or (
                not is_everyday[number] and _is_recased(written, spellings[pattern])
            ):
                reached = end
                yield chunk_id, start, end, written, pattern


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


def _in_sentences(found: pl.DataFrame, chunks: pl.DataFrame) -> pl.DataFrame:
    """With the source and the sentence of each match. Code, addresses and tags name nothing."""

    def around(column: str) -> pl.DataFrame:
        spans = chunks.select("chunk_id", "source_id", column).join(found, on="chunk_id", how="semi")
        pairs = found.join(spans.explode(column).unnest(column), on="chunk_id")
        return pairs.filter(pl.col("char_start") <= pl.col("name_start"), pl.col("char_end") >= pl.col("name_end"))

    masked = around("marks").filter(pl.col("kind").is_in(["literal", "embed", "tag"]))
    placed = around("sentences").filter(pl.col("kind") != "code").join(masked, on="match", how="anti")
    return placed.select(*_MATCH, "source_id", "char_start", "char_end")
