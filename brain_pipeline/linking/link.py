"""The whole of linking: from `extractions` to `nodes`, `edges`, `evidence` and `links`."""

import polars as pl

from brain_pipeline.domains.spec import Domain
from brain_pipeline.lake.frames import beside, in_one_piece, looked_up
from brain_pipeline.lake.tables import Frames
from brain_pipeline.linking.attachments import with_attachments
from brain_pipeline.linking.context import with_context, with_days
from brain_pipeline.linking.corrections import corrected
from brain_pipeline.linking.decisions import Decisions
from brain_pipeline.linking.declared_edges import with_declared
from brain_pipeline.linking.graph_tables import EDGE_FACT, NODE_FACT, graph_tables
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
from brain_pipeline.linking.stated_edges import link_edges, relations
from brain_pipeline.linking.things import with_one_key_a_thing
from brain_pipeline.linking.titles import with_title_mentions
from brain_pipeline.linking.topics.facts import with_topics
from brain_pipeline.schema.tables.graph import LINKS

_OF_EDGES = ["to_type", "to_id"]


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

    decisions, memo = decisions or Decisions(), memo or Memo()
    node_facts = _node_facts(facts, sources, chunks, domain, decisions, language, memo)
    node_facts, generic = with_topics(node_facts, corpus, domain, language, memo)
    node_facts, became = resolve(with_attachments(node_facts, sources, domain), decisions)
    node_facts, became, wrong = corrected(node_facts, became, decisions, domain)

    others = _placed(facts.filter(kind.is_in(["edge", "link"]))).join(documents, on="source_id")
    stated = [
        renamed_ends(relations(others.filter(kind == "edge"), node_facts, chunks), became),
        link_edges(others.filter(kind == "link"), links, sources),
    ]
    node_facts = looked_up(node_facts, documents, "source_id").select(NODE_FACT)
    edge_facts = pl.concat(each.select(EDGE_FACT) for each in stated)
    return graph_tables(node_facts, edge_facts, generic, wrong, corpus, domain, memo) | {"links": LINKS.conform(links)}


def _node_facts(
    facts: pl.DataFrame,
    sources: pl.DataFrame,
    chunks: pl.DataFrame,
    domain: Domain,
    decisions: Decisions,
    language: str,
    memo: Memo,
) -> pl.DataFrame:
    """Node and alias facts with their ids. A fact that states an id needs no resolving."""
    is_name, has_id = pl.col("kind").is_in(["node", "alias"]), pl.col("node_id").is_not_null()
    titles = sources.select("source_id", "title")
    # One variable, so that each step's frame is freed by the next.
    named = corpus_keys(in_one_piece(facts.drop(_OF_EDGES), is_name & ~has_id), titles, domain.type_of("person"))
    searches = Searches(named, chunks, memo)
    named = with_title_mentions(named, searches)
    named, lower_case = with_known_names(named, searches, decisions.aliases)
    named = with_context(_placed(named), sources, chunks)
    named = with_one_key_a_person(named, chunks, domain, decisions, language, memo)
    named = with_one_key_a_thing(named, domain, decisions, memo)
    noted = facts.select(id=pl.col("node_id").filter(IS_NOTE_SUBJECT))["id"]
    vouched = decisions.vouched_keys.union(map(key_of, noted))
    named = identify(named, chunks, lower_case, _agents(facts, domain), vouched, domain, memo)
    stated = with_days(_placed(in_one_piece(facts.drop(_OF_EDGES), is_name & has_id)), chunks).with_columns(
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


def _placed(facts: pl.DataFrame) -> pl.DataFrame:
    """A fact that has no quote is cited by its source alone."""
    unquoted = facts["char_start"].is_null() & facts["chunk_id"].is_not_null()
    return beside(facts, facts["chunk_id"].scatter(unquoted.arg_true(), None))
