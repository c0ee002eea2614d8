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
    files = tables["sources"].select("source_id", "origin", "content_hash").filter(origin="file")
    is_copy = pl.col("content_hash").is_duplicated()
    texts = files.filter(is_copy).join(tables["chunks"], on="source_id", how="semi")
    copies = texts.filter(is_copy).group_by("content_hash").agg(pl.col("source_id").sort())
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
    paired_ids = pl.concat([pairs["id"], pairs["id_right"]]).implode()
    cited = tables["evidence"].select("subject_id", "source_id").filter(pl.col("subject_id").is_in(paired_ids))
    first_source = dict(cited.group_by("subject_id").agg(pl.min("source_id")).iter_rows())
    nodes = names.filter(pl.col("id").is_in(paired_ids)).rows_by_key("id", named=True, unique=True)
    paired = tables["nodes"].filter(pl.col("canonical_id").is_in(paired_ids))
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
    stated = tables["extractions"].lazy().drop_nulls("node_id").filter(~IS_NOTE_SUBJECT).select("node_id").collect()
    titled, node_id = tables["edges"].select("edge_type", "to_node").filter(edge_type=ABOUT), pl.col("id")
    named = (
        tables["nodes"]
        .select("name", "node_type", "source_count", id="canonical_id")
        .filter(
            pl.col("node_type").is_in(list(domain.name_types.values())), ~node_id.is_in(stated["node_id"].implode())
        )
    )
    return (
        named.rechunk()
        .with_columns(
            key=node_id.str.splitn(":", 2).struct[1],
            is_untyped=pl.col("node_type") == (domain.type_of("thing") or ""),
            is_titled=node_id.is_in(titled["to_node"].implode()),
        )
        .with_columns(
            words=pl.col("key").str.count_matches("-", literal=True) + 1,
            chars=pl.col("key").str.len_chars().cast(pl.Int32),
        )
    )


def _blocked(names: pl.DataFrame, block: list[pl.Expr], reason: str, *conditions: pl.Expr) -> pl.DataFrame:
    """The pairs of names that agree in all of `block` and meet the conditions. The second's columns end in `_right`."""
    blocks = names.select(part.alias(str(place)) for place, part in enumerate(block)).hash_rows()
    rows = names.with_columns(block=blocks).filter(pl.len().over("block").is_between(2, MAX_BLOCK))
    rows = rows.drop("name", "source_count").sort("id").with_row_index()
    pairs = rows.select("block", "index").join(rows.select("block", "index"), on="block")
    pairs = pairs.filter(pl.col("index") < pl.col("index_right"))
    pairs = rows[pairs["index"]].hstack(rows[pairs["index_right"]].select(pl.all().name.suffix("_right")))
    marks, others = (pl.col(key).str.extract_all(_DISTINGUISHING).list.join(" ") for key in ("key", "key_right"))
    # One key with two types is a pair of namesakes, which linking has kept apart on purpose.
    for condition in (*conditions, pl.col("key") != pl.col("key_right"), marks == others):
        pairs = pairs.filter(condition)
    return pairs.select("id", "id_right", "key", "key_right", "block", reason=pl.lit(reason))


def _spacing(names: pl.DataFrame, domain: Domain) -> pl.DataFrame:
    key, types = pl.col("key"), ("node_type", "node_type_right")
    fits = (pl.col(types[0]) == pl.col(types[1])) | pl.col("is_untyped") | pl.col("is_untyped_right")
    bare = names.with_columns(bare=key.str.replace(_LEGAL_FORM, "")).filter(pl.col("bare").str.len_chars() > 3)
    people, both = (
        names.filter(words=2, node_type=domain.type_of("person") or ""),
        key.str.splitn("-", 2).struct.unnest(),
    )
    # "Adams" is no plural of "Adam", nor "Cars" of "Car".
    terms = names.filter(pl.col("chars") > 4, pl.col("source_count") > 1, "is_untyped")
    found = [
        _blocked(bare, [pl.col("bare").str.replace_all("-", "", literal=True)], "spacing", fits),
        _blocked(people, [pl.min_horizontal(both), pl.max_horizontal(both)], "spacing"),
        _blocked(terms, [key.str.strip_suffix("s")], "plural", _NOT_BOTH_TITLED),
    ]
    return pl.concat(found).select("id", "id_right", "reason")


def _typos(names: pl.DataFrame) -> pl.DataFrame:
    """One wrong letter leaves either the start or the end of a name as it was, and its first and last letters."""
    key, other, chars, half = pl.col("key"), pl.col("key_right"), pl.col("chars"), MIN_TYPO_CHARS // 2
    long, shape = names.filter(chars >= MIN_TYPO_CHARS), [pl.col("node_type"), pl.col("words")]
    near = [(chars - pl.col("chars_right")).abs() <= 1, _NOT_BOTH_TITLED]
    # Wherever a name is cut, one side is as it was. Few pairs pass this, and only those need Python.
    for cut in (chars // 3, chars * 2 // 3):
        near.append(other.str.starts_with(key.str.head(cut)) | other.str.ends_with(key.str.slice(cut + 1)))
    pairs = pl.concat(
        _blocked(long, [*shape, key.str.head(head), key.str.tail(tail)], "typo", *near)
        for head, tail in ((half, 1), (1, half))
    )
    is_slip = [_is_slip(*both) for both in pairs.select("key", "key_right").iter_rows()]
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
    people = names.filter(pl.col("words").is_between(2, 4), node_type=domain.type_of("person") or "")
    people = people.filter(~pl.col("key").str.contains(r"-(?:of|de|von|the)-")).with_columns(
        parts=pl.col("key").str.split("-")
    )
    people = people.with_columns(first=pl.col("parts").list.first(), last=pl.col("parts").list.last()).drop("parts")
    first, only = pl.col("first"), pl.len().over("block") == 1
    is_shorter = (pl.col("words") == 2) != (pl.col("words_right") == 2)
    other = pl.col("first_right")
    # "Tom" may be "Tomas", but "Paul" is not "Paula".
    is_short_form = (other.str.starts_with(first) | first.str.starts_with(other)) & (
        (first.str.len_chars().cast(pl.Int64) - other.str.len_chars()).abs() > 1
    )
    found = [
        _blocked(people, [first, pl.col("last")], "middle", is_shorter, _NOT_BOTH_TITLED),
        _blocked(
            people.filter(words=2), [first.str.head(1), pl.col("last")], "initial", is_short_form, _NOT_BOTH_TITLED
        ),
    ]
    return [pairs.filter(only).select("id", "id_right", "reason") for pairs in found]


def _without_known_others(pairs: pl.DataFrame, tables: Frames) -> pl.DataFrame:
    """Two nodes that a relation joins are two things."""
    ends = ("from_node", "to_node")
    edges = tables["edges"].select("edge_type", *ends).filter(pl.col("edge_type") != MENTIONS)
    joined = edges.select(id=pl.min_horizontal(ends), id_right=pl.max_horizontal(ends))
    return pairs.join(joined, on=["id", "id_right"], how="anti")
