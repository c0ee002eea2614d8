"""Proposes nodes that may be one thing, and files that are one text.

Names are compared only within blocks that share a key, so the work grows with the nodes and not with their pairs.
"""

import shlex
from collections.abc import Iterator
from itertools import product
from typing import Any

import polars as pl

from brain_pipeline.domains.spec import Domain
from brain_pipeline.lake.tables import Frames
from brain_pipeline.linking.decisions import Decisions
from brain_pipeline.linking.ids import keys_of
from brain_pipeline.linking.notes import IS_NOTE_SUBJECT
from brain_pipeline.lint.finding import MAX_SOURCES_NAMED, finding, path_of
from brain_pipeline.schema.facts import ABOUT, MENTIONS
from brain_pipeline.schema.findings import Finding

MAX_BLOCK = 20
MIN_TYPO_CHARS = 11
_LEGAL_FORM = r"-(?:inc|ltd|llc|plc|gmbh|corp|corporation|co|limited|sa|sl|ag)$"
# Names that differ in one of these are of different things, however alike they look.
_DISTINGUISHING = r"\d+|\b(?:[ivx]{1,5}|jr|sr|junior|senior|elder|younger)\b"
_NOT_BOTH_TITLED = ~(pl.col("is_titled") & pl.col("is_titled_right"))
_REASONS = {
    "spacing": (4, "differ only in spacing, word order or a legal form"),
    "plural": (3, "differ only in number"),
    "typo": (3, "differ by one letter"),
    "middle": (2, "differ only in a middle name"),
    "initial": (1, "differ in a shortened first name"),
}


def duplicate_files(tables: Frames) -> Iterator[Finding]:
    texts = tables["sources"].filter(origin="file").join(tables["chunks"], on="source_id", how="semi")
    copies = (
        texts.filter(pl.col("content_hash").is_duplicated()).group_by("content_hash").agg(pl.col("source_id").sort())
    )
    for _, (first, *rest) in copies.iter_rows():
        named = rest[: MAX_SOURCES_NAMED - 1]
        more = f" and {len(rest) - len(named)} more" if rest != named else ""
        message = (
            f"{path_of(first)} has the same bytes as {', '.join(map(path_of, named))}{more}, so each counts as a "
            "source of its own. Delete a copy, or list it in .brainignore."
        )
        yield finding("duplicate", "info", message, [first, *named], [first, *rest], weight=5)


def duplicate_nodes(tables: Frames, domain: Domain, decisions: Decisions) -> Iterator[Finding]:
    names = _names(tables, domain)
    pairs = pl.concat([_spacing(names, domain), _typos(names), *_people(names, domain)])
    pairs = _without_known_others(pairs.unique(["id", "id_right"], keep="first"), tables)
    cited = tables["evidence"].join(
        pairs.select(subject_id=pl.concat_list("id", "id_right")).explode("subject_id"), on="subject_id"
    )
    first_source = dict(cited.group_by("subject_id").agg(pl.min("source_id")).iter_rows())
    nodes = names.join(cited, left_on="id", right_on="subject_id", how="semi").rows_by_key(
        "id", named=True, unique=True
    )
    paired = tables["nodes"].filter(pl.col("canonical_id").is_in(list(nodes)))
    spellings = dict(paired.select("canonical_id", "aliases").iter_rows())
    parted = {frozenset((split.node_id, split.new_id)) for split in decisions.splits}
    for *ids, reason in pairs.iter_rows():
        keys = (keys_of(each, spellings[each]) for each in ids)
        if frozenset(ids) in parted or any(decisions.keeps_apart(one, other, domain) for one, other in product(*keys)):
            continue
        keep, other = sorted(ids, key=lambda each: (*_merit(nodes[each]), each))
        rank, why = _REASONS[reason]
        message = (
            f'"{nodes[keep]["name"]}" and "{nodes[other]["name"]}" {why}. If they are one, run '
            f"`brain merge {shlex.quote(keep)} {shlex.quote(other)}`."
        )
        weight = rank + 1 - 1 / (nodes[keep]["source_count"] + nodes[other]["source_count"])
        source_ids = list(dict.fromkeys((first_source[keep], first_source[other])))
        yield finding("duplicate", "info", message, source_ids, sorted(ids), keep, weight=weight)


def _merit(node: dict[str, Any]) -> tuple[bool, bool, int]:
    """The node to keep comes first."""
    return not node["is_titled"], node["is_untyped"], -node["source_count"]


def _names(tables: Frames, domain: Domain) -> pl.DataFrame:
    """The nodes that take their ids from their names. Those whose sources state an id are distinct by that id."""
    stated = tables["extractions"].filter(~IS_NOTE_SUBJECT)["node_id"].drop_nulls()
    titled, node_id = tables["edges"].filter(edge_type=ABOUT)["to_node"], pl.col("canonical_id")
    named = tables["nodes"].filter(
        pl.col("node_type").is_in(list(domain.name_types.values())), ~node_id.is_in(stated.implode())
    )
    key = node_id.str.splitn(":", 2).struct[1]
    return named.select(
        "name",
        "node_type",
        "source_count",
        id=node_id,
        key=key,
        is_untyped=pl.col("node_type") == (domain.type_of("thing") or ""),
        is_titled=node_id.is_in(titled.implode()),
    )


def _blocked(names: pl.DataFrame, block: pl.Expr, reason: str, *conditions: pl.Expr) -> pl.DataFrame:
    rows = names.with_columns(block=block).filter(pl.col("block").is_duplicated())
    rows = rows.filter(pl.len().over("block") <= MAX_BLOCK)
    rows = rows.with_columns(marks=pl.col("key").str.extract_all(_DISTINGUISHING).list.join(" "))
    pairs = rows.join(rows, on=["block", "marks"]).filter(pl.col("id") < pl.col("id_right"), *conditions)
    # One key with two types is a pair of namesakes, which linking has kept apart on purpose.
    return pairs.filter(pl.col("key") != pl.col("key_right")).with_columns(reason=pl.lit(reason))


def _spacing(names: pl.DataFrame, domain: Domain) -> pl.DataFrame:
    types, bare = ("node_type", "node_type_right"), pl.col("key").str.replace(_LEGAL_FORM, "")
    fits = (pl.col(types[0]) == pl.col(types[1])) | pl.col("is_untyped") | pl.col("is_untyped_right")
    people = names.filter(pl.col("key").str.count_matches("-") == 1, node_type=domain.type_of("person") or "")
    # "Adams" is no plural of "Adam", nor "Cars" of "Car".
    terms = names.filter(pl.col("key").str.len_chars() > 4, pl.col("source_count") > 1, "is_untyped")
    found = [
        _blocked(names.filter(bare.str.len_chars() > 3), bare.str.replace_all("-", ""), "spacing", fits),
        _blocked(people, pl.col("key").str.split("-").list.sort().list.join("-"), "spacing"),
        _blocked(terms, pl.col("key").str.strip_suffix("s"), "plural", _NOT_BOTH_TITLED),
    ]
    return pl.concat(found).select("id", "id_right", "reason")


def _typos(names: pl.DataFrame) -> pl.DataFrame:
    """One wrong letter leaves either the start or the end of a name as it was, and its first and last letters."""
    key, half = pl.col("key"), MIN_TYPO_CHARS // 2
    long = names.filter(key.str.len_chars() >= MIN_TYPO_CHARS)
    near = (key.str.len_chars().cast(pl.Int64) - pl.col("key_right").str.len_chars()).abs() <= 1
    shape = pl.format("{} {} ", "node_type", key.str.count_matches("-", literal=True))
    pairs = pl.concat(
        _blocked(long, shape + part, "typo", near, _NOT_BOTH_TITLED)
        for part in (key.str.head(half) + key.str.tail(1), key.str.head(1) + key.str.tail(half))
    )
    is_slip = [_is_slip(one, other) for one, other in pairs.select("key", "key_right").iter_rows()]
    return pairs.filter(pl.Series(is_slip, dtype=pl.Boolean)).select("id", "id_right", "reason")


def _is_slip(one: str, other: str) -> bool:
    """One letter is added, dropped, changed or swapped inside a long word. At its ends, that makes another name."""
    differing = [pair for pair in zip(one.split("-"), other.split("-"), strict=True) if pair[0] != pair[1]]
    short, long = sorted(differing[0], key=len)
    if len(differing) > 1 or len(long) < 6 or short[:1] != long[0] or short[-1] != long[-1]:
        return False
    at = next(index for index, letter in enumerate(long) if short[index : index + 1] != letter)
    swapped = long[:at] + long[at : at + 2][::-1] + long[at + 2 :]
    return short in (swapped, long[:at] + long[at + 1 :], long[:at] + short[at : at + 1] + long[at + 1 :])


def _people(names: pl.DataFrame, domain: Domain) -> list[pl.DataFrame]:
    """A shorter form is proposed only if one longer name fits it."""
    words = pl.col("key").str.split("-")
    people = names.filter(
        pl.col("node_type") == (domain.type_of("person") or ""),
        words.list.len().is_between(2, 4),
        ~pl.col("key").str.contains(r"-(?:of|de|von|the)-"),
    ).with_columns(first=words.list.first(), last=words.list.last(), words=words.list.len())
    first, only = pl.col("first"), pl.len().over("block") == 1
    is_shorter = (pl.col("words") == 2) != (pl.col("words_right") == 2)
    other = pl.col("first_right")
    # "Tom" may be "Tomas", but "Paul" is not "Paula".
    is_short_form = (other.str.starts_with(first) | first.str.starts_with(other)) & (
        (first.str.len_chars().cast(pl.Int64) - other.str.len_chars()).abs() > 1
    )
    found = [
        _blocked(people, first + " " + pl.col("last"), "middle", is_shorter, _NOT_BOTH_TITLED),
        _blocked(
            people.filter(words=2), first.str.head(1) + " " + pl.col("last"), "initial", is_short_form, _NOT_BOTH_TITLED
        ),
    ]
    return [pairs.filter(only).select("id", "id_right", "reason") for pairs in found]


def _without_known_others(pairs: pl.DataFrame, tables: Frames) -> pl.DataFrame:
    """Two nodes that a relation joins are two things."""
    edges = tables["edges"].filter(pl.col("edge_type") != MENTIONS)
    ends = ("from_node", "to_node")
    joined = edges.select(id=pl.min_horizontal(ends), id_right=pl.max_horizontal(ends))
    return pairs.join(joined, on=["id", "id_right"], how="anti")
