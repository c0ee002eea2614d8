"""The whole of linking: from `extractions` to `nodes`, `edges`, `evidence` and `links`."""

import polars as pl

from brain_pipeline.domains.spec import Domain
from brain_pipeline.lake.frames import looked_up, quotes_at
from brain_pipeline.lake.tables import Frames
from brain_pipeline.linking.assemble import (
    assemble_edges,
    assemble_nodes,
    check_edges,
    occasion_counts,
    property_values,
)
from brain_pipeline.linking.attachments import with_attachments
from brain_pipeline.linking.context import CONTEXT, with_context
from brain_pipeline.linking.corrections import corrected, without_wrong_edges
from brain_pipeline.linking.decisions import Decisions
from brain_pipeline.linking.declared_edges import with_declared
from brain_pipeline.linking.identity import identify
from brain_pipeline.linking.ids import key_of
from brain_pipeline.linking.keys import corpus_keys
from brain_pipeline.linking.known_names import with_known_names
from brain_pipeline.linking.links import resolve_links
from brain_pipeline.linking.memo import Memo
from brain_pipeline.linking.notes import IS_NOTE_SUBJECT, with_notes
from brain_pipeline.linking.patterns import Searches
from brain_pipeline.linking.people import with_one_key_a_person
from brain_pipeline.linking.record_nodes import with_recorded
from brain_pipeline.linking.resolution import renamed_ends, resolve
from brain_pipeline.linking.things import with_one_key_a_thing
from brain_pipeline.linking.titles import with_title_mentions
from brain_pipeline.linking.topics.facts import with_topics
from brain_pipeline.schema.facts import LABEL, LINKS_TO, Role
from brain_pipeline.schema.tables.extraction import PROVENANCE, REJECTS
from brain_pipeline.schema.tables.graph import EDGES, EVIDENCE, LINKS, MENTIONS, NODES, PROPERTY_VALUES

_SUPPORT = ["source_id", "chunk_id", "char_start", "char_end", "quote", *(column.name for column in PROVENANCE)]
_EDGE_FACT = ["edge_type", "from_node", "to_node", "properties", "ordinal", "stated_on", *_SUPPORT]
_LABEL = pl.col("properties").str.json_path_match(f"$.{LABEL}")
_OF_EDGES = ["to_type", "to_id"]
_NODE_FACT = [
    *("kind", "canonical_id", "canonical_type", "name", "full_name", "is_alias", "edge_type", "properties", "ordinal"),
    *("node_key", "node_type", "name_start", "name_end", "role", "scope_start", "scope_end"),
    *_SUPPORT,
]


def link(
    corpus: Frames, domain: Domain, decisions: Decisions | None = None, language: str = "en", memo: Memo | None = None
) -> dict[str, pl.DataFrame]:
    """`corpus` has the per-source tables. The `rejects` returned are theirs with those of linking.

    `memo` saves work, and changes no result.
    """
    sources, chunks, facts = corpus["sources"], corpus["chunks"], corpus["extractions"]
    documents = sources.select("source_id", "stated_on", document="canonical_id")
    kind = pl.col("kind")

    links = resolve_links(facts.filter(kind == "link"), sources)
    facts = with_recorded(facts, sources, chunks, domain)
    facts = with_declared(with_notes(facts, sources, domain), sources, links, domain)

    decisions = decisions or Decisions()
    node_facts = _node_facts(facts, sources, chunks, domain, decisions, language, memo or Memo())
    node_facts, generic = with_topics(node_facts, corpus, domain, language)
    node_facts, became = resolve(with_attachments(node_facts, sources, domain), decisions)
    node_facts, became, wrong = corrected(node_facts, became, decisions, domain)
    node_facts = looked_up(node_facts.select(_NODE_FACT), documents, "source_id")
    spellings, mentions = node_facts.select("canonical_id", "name"), node_facts.filter(kind == "node")
    del node_facts
    nodes = assemble_nodes(mentions, spellings, domain).join(occasion_counts(mentions, chunks), on="canonical_id")
    nodes = nodes.with_columns(is_generic=pl.col("canonical_id").is_in(generic))

    others = _quoted(facts.filter(kind.is_in(["edge", "link"])), chunks).join(documents, on="source_id")
    candidates = [
        mentions.with_columns(from_node="document", to_node="canonical_id", properties=pl.lit(None, pl.String))
        .select(_EDGE_FACT)
        .drop_nulls("edge_type"),
        renamed_ends(_relations(others.filter(kind == "edge"), mentions), became),
        _links(others.filter(kind == "link"), links, documents),
    ]
    edge_facts, refused = check_edges(pl.concat(frame.select(_EDGE_FACT) for frame in candidates), nodes, domain)
    edge_facts, refused = without_wrong_edges(edge_facts, refused, wrong, domain)
    del candidates

    support = [
        mentions.select(*_SUPPORT, subject_id="canonical_id", label=pl.lit(None, pl.String)),
        edge_facts.select(*_SUPPORT, subject_id="edge_id", label=_LABEL),
    ]
    return {
        "nodes": NODES.conform(nodes),
        "edges": EDGES.conform(assemble_edges(edge_facts, domain)),
        "evidence": EVIDENCE.conform(_best_support(pl.concat(support))),
        "mentions": _mention_rows(mentions, domain),
        "property_values": PROPERTY_VALUES.frame(
            [
                *property_values(mentions, "canonical_id", "canonical_type", domain.nodes),
                *property_values(edge_facts, "edge_id", "edge_type", domain.edges),
            ]
        ),
        "links": LINKS.conform(links),
        "rejects": pl.concat([corpus["rejects"].filter(pl.col("stage") != "linking"), _rejects(refused)]),
    }


def _node_facts(
    facts: pl.DataFrame,
    sources: pl.DataFrame,
    chunks: pl.DataFrame,
    domain: Domain,
    decisions: Decisions,
    language: str,
    memo: Memo,
) -> pl.DataFrame:
    """Node and alias facts with their quotes and ids. A fact that states an id needs no resolving."""
    is_name, has_id = pl.col("kind").is_in(["node", "alias"]), pl.col("node_id").is_not_null()
    titles = sources.select("source_id", "title")
    # One variable, so that each step's frame is freed by the next.
    named = corpus_keys(facts.drop(_OF_EDGES).filter(is_name, ~has_id), titles, domain.type_of("person"))
    searches = Searches(named, chunks, memo)
    named = with_title_mentions(named, searches)
    named, lower_case = with_known_names(named, searches, decisions.aliases)
    named = with_context(_quoted(named, chunks), sources, chunks)
    named = with_one_key_a_person(named, domain, decisions, language)
    named = with_one_key_a_thing(named, domain, decisions)
    noted = facts.select(id=pl.col("node_id").filter(IS_NOTE_SUBJECT))["id"]
    vouched = decisions.vouched_keys.union(map(key_of, noted))
    named = identify(named, chunks, lower_case, _agents(facts, domain), vouched, domain, memo).drop(CONTEXT)
    stated = _quoted(facts.filter(is_name, has_id), chunks).with_columns(
        canonical_id="node_id", canonical_type="node_type", is_alias=IS_NOTE_SUBJECT
    )
    return pl.concat([named, stated], how="diagonal")


def _agents(facts: pl.DataFrame, domain: Domain) -> pl.Series:
    """The keys at those ends of edges where a thing of no known type cannot stand."""
    edges, thing = facts.select("kind", "edge_type", "node_key", "to_key").filter(kind="edge"), domain.type_of("thing")
    starts = [name for name, spec in domain.edges.items() if spec.from_types and thing not in spec.from_types]
    ends = [name for name, spec in domain.edges.items() if spec.to_types and thing not in spec.to_types]
    kind = pl.col("edge_type")
    return pl.concat(
        [edges.filter(kind.is_in(starts))["node_key"], edges.filter(kind.is_in(ends))["to_key"]]
    ).drop_nulls()


def _quoted(facts: pl.DataFrame, chunks: pl.DataFrame) -> pl.DataFrame:
    is_placed = pl.col("char_start").is_not_null()
    return facts.with_columns(quotes_at(facts, chunks), chunk_id=pl.when(is_placed).then("chunk_id"))


def _relations(facts: pl.DataFrame, mentions: pl.DataFrame) -> pl.DataFrame:
    """An end that is given by name means the node that this name became in the same chunk, or else source.

    The names in a sentence that many sources repeat count in one of them, and mean the same nodes in the others.
    """
    name = ("node_key", "node_type")
    named = mentions.select("source_id", "chunk_id", "quote", *name, "canonical_id").join(
        facts, on="source_id", how="semi"
    )
    here = named.group_by("chunk_id", *name).agg(here=pl.min("canonical_id"))
    became = named.group_by("source_id", *name).agg(became=pl.min("canonical_id"))
    repeated = named.group_by("quote", "node_key").agg(repeated=pl.min("canonical_id"))
    for end, key, node_type, node_id in (
        ("from_node", "node_key", "node_type", "node_id"),
        ("to_node", "to_key", "to_type", "to_id"),
    ):
        facts = facts.join(became, left_on=["source_id", key, node_type], right_on=became.columns[:3], how="left")
        facts = facts.join(here, left_on=["chunk_id", key, node_type], right_on=here.columns[:3], how="left")
        facts = facts.join(repeated, left_on=["quote", key], right_on=repeated.columns[:2], how="left")
        found = ("here", "became", "repeated")
        facts = facts.with_columns(pl.coalesce(node_id, *found, key).alias(end)).drop(found)
    return facts


def _links(facts: pl.DataFrame, links: pl.DataFrame, documents: pl.DataFrame) -> pl.DataFrame:
    targets = documents.select(to_source_id="source_id", to_node="document").drop_nulls()
    return (
        facts.join(links, left_on=["source_id", "name"], right_on=["source_id", "target"])
        .join(targets, on="to_source_id")
        .with_columns(from_node="document", edge_type=pl.lit(LINKS_TO))
    )


def _mention_rows(facts: pl.DataFrame, domain: Domain) -> pl.DataFrame:
    place = ("canonical_id", "source_id", "chunk_id")
    names = facts.select(*place, role=pl.lit(Role.NAME.value), char_start="name_start", char_end="name_end")
    # A label such as "Sigstore:" stands where a speaker's would.
    may_have_role = (pl.col("role") != Role.SPEAKER) | (pl.col("canonical_type") == (domain.type_of("person") or ""))
    scopes = facts.filter(may_have_role).select(*place, "role", char_start="scope_start", char_end="scope_end")
    return MENTIONS.conform(pl.concat([names, scopes]).drop_nulls().unique())


def _best_support(support: pl.DataFrame) -> pl.DataFrame:
    """Where several facts cite one place for one subject, the surest stands for them."""
    is_shared = support.select(EVIDENCE.key).hash_rows().is_duplicated()
    ranked = support.filter(is_shared).sort(-pl.col("confidence"), "model_id", "prompt_version", "label")
    return pl.concat([support.filter(~is_shared), ranked.unique(list(EVIDENCE.key), keep="first")])


def _rejects(refused: pl.DataFrame) -> pl.DataFrame:
    payload = pl.struct("edge_type", "from_node", "to_node", "from_type", "to_type", "quote").struct.json_encode()
    rejects = refused.with_columns(stage=pl.lit("linking"), payload=payload).sort("model_id", "prompt_version")
    return REJECTS.conform(rejects).unique(list(REJECTS.key), keep="first")
