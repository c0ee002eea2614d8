"""Makes the graph's tables from facts that have their ids. Only the nodes whose facts changed are made again.

A node's rows depend on its own facts alone, and an edge's on those of its two ends.
"""

from collections.abc import Sequence

import polars as pl

from brain_pipeline.domains.spec import Domain
from brain_pipeline.lake.delta import Due
from brain_pipeline.lake.tables import Frames
from brain_pipeline.linking.assemble import (
    assemble_edges,
    assemble_nodes,
    check_edges,
    occasion_counts,
    property_values,
)
from brain_pipeline.linking.context import with_quotes
from brain_pipeline.linking.corrections import without_wrong_edges
from brain_pipeline.linking.memo import Memo
from brain_pipeline.linking.properties import overriding_types
from brain_pipeline.schema.facts import LABEL, Role
from brain_pipeline.schema.tables.extraction import PROVENANCE, REJECTS
from brain_pipeline.schema.tables.graph import EDGES, EVIDENCE, MENTIONS, NODES, PROPERTY_VALUES

_SUPPORT = ["source_id", "chunk_id", "char_start", "char_end", *(column.name for column in PROVENANCE)]
_ENDS = ("from_node", "to_node")
EDGE_FACT = ["edge_type", *_ENDS, "properties", "ordinal", "stated_on", *_SUPPORT]
NODE_FACT = [
    *("kind", "canonical_id", "canonical_type", "name", "full_name", "is_alias", "edge_type", "properties", "ordinal"),
    *("name_start", "name_end", "role", "scope_start", "scope_end", "document", "stated_on", "day"),
    *_SUPPORT,
]
_NO_TEXT = pl.lit(None, pl.String)
_LABEL = pl.col("properties").str.json_path_match(f"$.{LABEL}")


def graph_tables(
    node_facts: pl.DataFrame,
    stated: pl.DataFrame,
    generic: Sequence[str],
    wrong: Sequence[tuple[str, str, str]],
    corpus: Frames,
    domain: Domain,
    memo: Memo,
) -> dict[str, pl.DataFrame]:
    """`stated` are the facts of relations and links, `generic` the ids of mere words, and `wrong` corrections."""
    chunks, due = corpus["chunks"], _due_nodes(node_facts, stated, generic, wrong, domain, memo)
    is_due, has_due_end = due.has("canonical_id"), due.has("from_node") | due.has("to_node")

    near = with_quotes(node_facts.filter(is_due | due.has("document")), chunks)
    mentions = near.filter(is_due, kind="node")
    made = assemble_nodes(mentions, near.select("canonical_id", "name").filter(is_due), domain)
    made = made.join(occasion_counts(mentions), on="canonical_id")
    nodes = memo.patched(NODES, is_due, made.with_columns(is_generic=pl.col("canonical_id").is_in(generic)))
    mention_rows = _mention_rows(mentions, domain)
    values = list(property_values(mentions, "canonical_id", "canonical_type", domain.nodes))
    support = [_best_support(mentions.select(*_SUPPORT, "quote", subject_id="canonical_id", label=_NO_TEXT))]
    del mentions  # Of a first build, each of these frames holds the whole corpus.

    candidates = [
        near.with_columns(from_node="document", to_node="canonical_id", properties=_NO_TEXT)
        .select(*EDGE_FACT, "quote")
        .filter((near["kind"] == "node") & near["edge_type"].is_not_null()),
        with_quotes(stated.filter(has_due_end), chunks),
    ]
    edge_facts, refused = check_edges(pl.concat(candidates), nodes, domain)
    del near, candidates
    edge_facts, refused = without_wrong_edges(edge_facts, refused, wrong, domain)
    values += property_values(edge_facts, "edge_id", "edge_type", domain.edges)
    support.append(_best_support(edge_facts.select(*_SUPPORT, "quote", subject_id="edge_id", label=_LABEL)))

    replaced = [memo.earlier(NODES).filter(is_due)["canonical_id"], memo.earlier(EDGES).filter(has_due_end)["edge_id"]]
    has_due_subject = pl.col("subject_id").is_in(pl.concat(replaced).implode())
    of_sources = pl.col("stage") != "linking"
    rejects = pl.concat([corpus["rejects"].filter(of_sources), _rejects(refused)])
    was_refused = pl.any_horizontal(due.has(pl.col("payload").str.json_path_match(f"$.{end}")) for end in _ENDS)
    return {
        "nodes": nodes,
        "edges": memo.patched(EDGES, has_due_end, assemble_edges(edge_facts, domain)),
        "evidence": memo.patched(EVIDENCE, has_due_subject, pl.concat(support)),
        "mentions": memo.patched(MENTIONS, is_due, mention_rows),
        "property_values": memo.patched(PROPERTY_VALUES, has_due_subject, PROPERTY_VALUES.frame(values)),
        "rejects": memo.patched(REJECTS, was_refused | of_sources, rejects),
    }


def _due_nodes(
    node_facts: pl.DataFrame,
    stated: pl.DataFrame,
    generic: Sequence[str],
    wrong: Sequence[tuple[str, str, str]],
    domain: Domain,
    memo: Memo,
) -> Due:
    of_run = [column.name for column in PROVENANCE if column.of_run]
    marked = pl.DataFrame(wrong, dict.fromkeys(("from_node", "edge_type", "to_node"), pl.String), orient="row")
    of_ends = (edges.with_columns(canonical_id=end) for edges in (stated.drop(of_run), marked) for end in _ENDS)
    words = pl.DataFrame({"canonical_id": generic}, {"canonical_id": pl.String})
    due = memo.derived.due("nodes", "canonical_id", node_facts.drop(of_run), words, *of_ends)
    # An edge that overrides others depends on their ends too, so all such edges are made again.
    may_override = pl.col("edge_type").is_in(overriding_types(domain))
    for facts, end in ((node_facts, "canonical_id"), (stated, "from_node")):
        due |= Due.of(facts.select(pl.col(end).filter(may_override)).to_series())
    return due


def _mention_rows(facts: pl.DataFrame, domain: Domain) -> pl.DataFrame:
    place = ("canonical_id", "source_id", "chunk_id")
    names = facts.select(*place, role=pl.lit(Role.NAME.value), char_start="name_start", char_end="name_end")
    # A label such as "Sigstore:" stands where a speaker's would.
    may_have_role = (pl.col("role") != Role.SPEAKER) | (pl.col("canonical_type") == (domain.type_of("person") or ""))
    scopes = (
        facts.drop_nulls("role")
        .filter(may_have_role)
        .select(*place, "role", char_start="scope_start", char_end="scope_end")
    )
    return pl.concat([names.drop_nulls(), scopes.drop_nulls()]).unique()


def _best_support(support: pl.DataFrame) -> pl.DataFrame:
    """Where several facts cite one place for one subject, the surest stands for them."""
    is_shared = support.select(EVIDENCE.key).hash_rows().is_duplicated()
    ranked = support.filter(is_shared).sort(-pl.col("confidence"), "model_id", "prompt_version", "label")
    return pl.concat([support.filter(~is_shared), ranked.unique(list(EVIDENCE.key), keep="first")])


def _rejects(refused: pl.DataFrame) -> pl.DataFrame:
    payload = pl.struct("edge_type", "from_node", "to_node", "from_type", "to_type", "quote").struct.json_encode()
    rejects = refused.with_columns(stage=pl.lit("linking"), payload=payload).sort("model_id", "prompt_version")
    return REJECTS.conform(rejects).unique(list(REJECTS.key), keep="first")
