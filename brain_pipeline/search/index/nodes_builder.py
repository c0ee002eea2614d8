"""The nodes of the `Graph`, the names that they answer to, and which of them are namesakes."""

from operator import attrgetter
from typing import NamedTuple

import numpy as np
import polars as pl

from brain_pipeline.core.names import split_qualifier
from brain_pipeline.lake.delta import Delta
from brain_pipeline.lake.tables import Frames
from brain_pipeline.search.index.arrays import Ints, Lists, Texts
from brain_pipeline.search.index.file import Index
from brain_pipeline.search.index.graph import name_key
from brain_pipeline.search.index.merge import Merge, as_ints, as_series, as_texts, new_positions, taken


class Nodes(NamedTuple):
    """Sorted by id."""

    ids: Texts
    types: Ints
    names: Texts
    pages: Texts
    own_keys: Texts


def name_keys(names: pl.Series) -> pl.Series:
    """`name_key` of each. For most names it comes down to their runs of letters and digits, which Polars finds."""
    keys = names.str.to_lowercase().str.replace_all("[^a-z0-9]+", " ").str.strip_chars().str.strip_prefix("the ")
    others = names.str.contains(r"[^[:ascii:]]|[+#]").arg_true()
    return keys.scatter(others, pl.Series(map(name_key, names.gather(others).to_list()), dtype=pl.String))


def numbered_nodes(nodes: pl.DataFrame, pages: pl.DataFrame, type_names: pl.Series) -> Nodes:
    nodes = nodes.select("canonical_id", "node_type", "name").join(pages, on="canonical_id", how="left")
    nodes = nodes.sort("canonical_id")
    qualified = nodes["name"].str.ends_with(")").arg_true()
    bare = pl.Series([split_qualifier(name)[0] for name in nodes["name"].gather(qualified)], dtype=pl.String)
    return Nodes(
        ids=as_texts(nodes["canonical_id"]),
        types=as_ints(nodes["node_type"].cast(pl.Enum(type_names))),
        names=as_texts(nodes["name"]),
        pages=as_texts(nodes["path"].fill_null("")),
        own_keys=as_texts(name_keys(nodes["name"].clone().scatter(qualified, bare))),
    )


def spliced_nodes(tables: Frames, type_names: pl.Series, index: Index, delta: Delta) -> tuple[Nodes, Ints]:
    """With the new number of each old node."""
    changed = pl.concat([delta[name].values("canonical_id") for name in ("nodes", "wiki_pages")]).implode()
    rows, pages = (tables[name].filter(pl.col("canonical_id").is_in(changed)) for name in ("nodes", "wiki_pages"))
    fresh, old = numbered_nodes(rows, pages, type_names), Nodes(*attrgetter(*Nodes._fields)(index.graph))
    old = old._replace(types=new_positions(index.graph.type_names, type_names)[old.types])
    ids = as_series(old.ids)
    merge = Merge.by_key(ids, ids.is_in(changed).to_numpy(), as_series(fresh.ids))
    return Nodes(*(taken(*both, merge.rows) for both in zip(old, fresh, strict=True))), merge.numbers


def index_names(nodes: pl.DataFrame, numbered: Nodes, documents: Ints) -> tuple[Texts, Lists, Ints]:
    """The graph's `keys`, `named` and `thing`.

    A node answers to its name, with and without a qualifier, and to its aliases.
    """
    own = pl.DataFrame({"canonical_id": as_series(numbered.ids), "key": as_series(numbered.own_keys)})
    own = own.with_row_index("node")
    qualified = nodes.select("canonical_id", "name").filter(pl.col("name").str.ends_with(")"))
    aliases = nodes.select("canonical_id", name="aliases").explode("name").drop_nulls()
    others = pl.concat([qualified, aliases]).join(own, on="canonical_id")
    own, others = own.select("node", "key"), others.select("node", key=name_keys(others["name"]))
    names = pl.concat([own.with_columns(is_own=True), others.with_columns(is_own=False)]).sort("key")
    # Documents that share a title, such as README, are not namesakes: a link means one of them.
    is_document = pl.col("node").is_in(pl.Series(documents, dtype=pl.UInt32).implode())
    namesakes = names.filter("is_own", ~is_document, pl.col("key") != "")
    thing = np.arange(own.height, dtype=np.int32)
    thing[as_ints(namesakes["node"])] = as_ints(namesakes.select(pl.min("node").over(pl.col("key").rle_id()))["node"])
    names = names.filter(pl.col("key").str.contains(r"\D"))
    numbers = as_ints(names["key"].rle_id())
    keys = names["key"].filter(np.diff(numbers, prepend=-1) > 0)
    return as_texts(keys), Lists.distinct(numbers, as_ints(names["node"]), len(keys)), thing
