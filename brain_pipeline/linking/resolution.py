"""Applies people's decisions to identified facts: splits first, then merges."""

from collections.abc import Collection

import polars as pl

from brain_pipeline.core.names import slug
from brain_pipeline.linking.decisions import Decisions, Split
from brain_pipeline.linking.ids import key_of
from brain_pipeline.linking.keys import mapped
from brain_pipeline.linking.notes import IS_NOTE_SUBJECT

MOST_MENTIONS = 0.75


def resolve(facts: pl.DataFrame, decisions: Decisions) -> tuple[pl.DataFrame, dict[str, str]]:
    """Return the node and alias facts with their final ids, and what each id that no longer stands has become."""
    noted = facts.filter(IS_NOTE_SUBJECT)["canonical_id"].unique().to_list()
    merged = [node_id for merge in decisions.merges.values() for node_id in (merge.node_id, merge.into) if node_id]
    recorded = {*noted, *merged, *(split.node_id for split in decisions.splits)}
    if not recorded:
        return facts, {}
    made = {split.new_id for split in decisions.splits}
    followed = successors(facts, recorded - made - {merge.into for merge in decisions.merges.values()})
    for split in decisions.splits:
        facts = _split(facts, split, followed.get(split.node_id, split.node_id))

    # The kept node of a merge keeps its id and type, whatever the sources come to vote.
    kept = {decisions.survivor(node_id) for node_id in decisions.merges}
    became = {node_id: decisions.survivor(node_id) for node_id in decisions.merges}
    returned = {now: then for then, now in successors(facts, kept).items() if now not in became}
    became |= {now: became[then] for then, now in followed.items() if then in became and now not in kept}
    became |= {then: became.get(now, now) for then, now in followed.items() if then not in became}
    ids, targets = pl.col("canonical_id"), [*became.values(), *returned.values()]
    types = dict(facts.filter(ids.is_in(targets)).select("canonical_id", "canonical_type").unique().iter_rows())
    types |= {merge.into: merge.node_type for merge in decisions.merges.values()}
    facts = facts.with_columns(
        is_alias=pl.col("is_alias") | ids.is_in(list(became)), canonical_id=_replaced(ids, became | returned)
    )
    is_target = ids.is_in(targets)
    canonical_type = pl.when(is_target).then(_replaced(ids, types)).otherwise("canonical_type")
    return facts.with_columns(canonical_type=canonical_type), became | returned


def renamed_ends(edges: pl.DataFrame, became: dict[str, str]) -> pl.DataFrame:
    return edges.with_columns(_replaced(pl.col(end), became) for end in ("from_node", "to_node"))


def _replaced(column: pl.Expr, mapping: dict[str, str]) -> pl.Expr:
    return column.replace(mapping) if mapping else column


def successors(facts: pl.DataFrame, recorded: Collection[str]) -> dict[str, str]:
    """What each recorded id that is gone has become.

    An id holds a type, which new sources can outvote: it means the one node that has its key. It also holds a name,
    which can turn out to be short for another: it then means the node to which most mentions of that name went.
    """
    wanted = pl.DataFrame({"then": list(recorded)}, schema={"then": pl.String})
    standing = facts.select("canonical_id", "key", "node_key", "name", is_noted=IS_NOTE_SUBJECT).filter(
        ~pl.col("is_noted")
    )
    # What linking finds by itself, such as a topic, has only its wording.
    wordings = standing.filter(pl.col("node_key").is_null(), pl.col("key").is_not_null())["name"].drop_nulls().unique()
    standing = standing.with_columns(
        node_key=pl.coalesce("node_key", mapped("name", {each: slug(each) for each in wordings}))
    )
    gone = wanted.join(standing, left_on="then", right_on="canonical_id", how="anti")
    keyed = gone.with_columns(key=pl.col("then").str.replace(r"^[^:]*:", ""))
    retyped = keyed.join(standing, on="key").select("then", "canonical_id").unique()
    renamed = (
        keyed.join(retyped, on="then", how="anti")
        .join(standing.drop_nulls("key"), left_on="key", right_on="node_key")
        .group_by("then", "canonical_id")
        .len()
        .filter(pl.col("len") >= MOST_MENTIONS * pl.sum("len").over("then"))
    )
    return dict([*retyped.filter(pl.col("then").is_unique()).rows(), *renamed.drop("len").rows()])


def _split(facts: pl.DataFrame, split: Split, node_id: str) -> pl.DataFrame:
    is_moved = pl.col("canonical_id") == node_id
    if key_of(node_id) != key_of(split.node_id):  # It has since become a part of a larger node.
        is_moved = pl.col("node_key").eq_missing(key_of(split.node_id))
    if split.source_id:
        is_moved &= pl.col("source_id") == split.source_id
    if split.alias:
        is_moved &= pl.col("name").str.to_lowercase() == split.alias.lower()
        facts = facts.filter(~(is_moved & (pl.col("kind") == "alias")))
    # With no key, the new node is never taken for the old one under another type.
    values = {"canonical_id": split.new_id, "full_name": split.name, "is_alias": False, "key": None}
    return facts.with_columns(
        pl.when(is_moved).then(pl.lit(value)).otherwise(name).alias(name) for name, value in values.items()
    )
