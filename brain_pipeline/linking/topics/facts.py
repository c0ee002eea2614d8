"""Adds the facts of topics to those of names: a node for each key phrase and thread, and the text that is about it."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import polars as pl

from brain_pipeline.domains.spec import Domain
from brain_pipeline.extraction.lexicon import lexicon_for
from brain_pipeline.lake.tables import Frames
from brain_pipeline.linking.context import with_days
from brain_pipeline.linking.topics.known import KnownNodes, Node
from brain_pipeline.linking.topics.phrases import OCCASION, key_of, note_sentences, occurrences, phrase_counts
from brain_pipeline.linking.topics.salience import KEY_PHRASE, MAX_CAPITALS, MIN_LINES, WORTH_A_PAGE, salience
from brain_pipeline.linking.topics.threads import STANDING_OCCASIONS, STANDING_SHARE, Item, Thread, threads
from brain_pipeline.schema.facts import AGENDA_ITEM, MENTIONS, Role, Standing

CONFIDENCE = 0.8
MANY_LINES = 8
UNTITLED_OCCASIONS = 3
"""A ticket that never has a title is a topic if it comes up this often, and its project is known."""


class Usage(NamedTuple):
    salience: float = 0
    lines: int = 0


def with_topics(facts: pl.DataFrame, corpus: Frames, domain: Domain, language: str) -> tuple[pl.DataFrame, list[str]]:
    """`facts` are node and alias facts with their ids. Also returns the nodes that are only generic words."""
    files = corpus["sources"].filter(origin="file")
    sentences = note_sentences(corpus["chunks"].filter(pl.col("source_id").is_in(files["source_id"].implode())))
    if sentences.is_empty() or not domain.tagging:
        return facts, []
    lexicon, items = lexicon_for(language), corpus["extractions"].filter(kind=AGENDA_ITEM)
    # An item has a row for each chunk that it reaches, and the first has its own line.
    items = items.sort("source_id", "ordinal").with_columns(item=pl.col("name_start").is_not_null().cum_sum())
    # The head knows English words alone.
    found = occurrences(sentences if language.split("-")[0] == "en" else sentences.clear(), lexicon.function_words)
    counts = salience(phrase_counts(found, sentences, items))
    asked = pl.concat([counts["key"], items.select(key_of(pl.col("name")))["name"], items["to_key"]]).drop_nulls()
    known = KnownNodes(facts, asked, domain, lexicon)
    generic = known.generic(counts)

    phrases = _key_phrases(found, sentences, counts, known)
    scores = {key: Usage(*rest) for key, *rest in counts.select("key", *Usage._fields).iter_rows()}
    items = items.join(occasions := _occasions(sentences), on="chunk_id")
    topics = _thread_of_each(items, occasions, scores, known, generic)
    named = _things_in_heads(items, facts, phrases, known, scores, generic)
    about = pl.concat([topics, named.join(topics, on="item", how="anti")], how="diagonal")
    added = pl.concat([phrases, _text_under(about, sentences)], how="diagonal")

    # They are the rules' facts, from the run that made their source's own node.
    made_by = corpus["extractions"].select("source_id", "ordinal", "run_id", "extracted_at").filter(ordinal=0)
    added = (
        with_days(added.with_columns(is_alias=known.is_named(added["canonical_id"])), corpus["chunks"])
        .join(made_by.drop("ordinal"), on="source_id")
        .with_columns(
            kind=pl.lit("node"),
            model_id=pl.lit("rules"),
            confidence=CONFIDENCE,
            key=pl.col("canonical_id").str.replace(r"^[^:]*:", ""),
        )
    )
    added = added.select(set(added.columns) & set(facts.columns)).rechunk()
    return pl.concat([facts, added], how="diagonal_relaxed"), generic


def _key_phrases(found: pl.DataFrame, sentences: pl.DataFrame, counts: pl.DataFrame, known: KnownNodes) -> pl.DataFrame:
    """A fact for each use of a key phrase, unless it is part of a longer one."""
    needed = pl.when(pl.col("lines") >= MANY_LINES).then(WORTH_A_PAGE).otherwise(KEY_PHRASE)
    chosen = counts.filter(
        pl.col("salience") >= needed, pl.col("lines") >= MIN_LINES, pl.col("capitals") < MAX_CAPITALS
    )
    cores = {key: known.core(key) for key in chosen["key"] if not known.is_a_person(key)}
    keys = [key for key, core in cores.items() if core and key.endswith(core)]
    start, end = pl.col("name_start"), pl.col("name_end")
    uses = (
        found.filter(pl.col("key").is_in(keys))
        .join(_template(sentences), on="wording", how="anti")
        .select("sentence", "key", "name_start", "name_end")
        .sort("sentence", start, -end)
        .filter((end > end.cum_max().shift(1).over("sentence")).fill_null(True))
        .filter(pl.len().over("key") >= MIN_LINES)
        .join(sentences, on="sentence")
        .with_columns(name=pl.col("quote").str.slice(start - pl.col("char_start"), end - start))
    )
    spellings = uses.group_by("key", "name").len().sort("key", -pl.col("len").cast(pl.Int64), "name")
    names = spellings.unique("key", keep="first", maintain_order=True).select("key", "name")
    nodes = [(key, *known.node(key, name)) for key, name in names.iter_rows()]
    of_key = pl.DataFrame(nodes, dict.fromkeys(("key", *Node._fields), pl.String), orient="row")
    place = ("source_id", "chunk_id", "char_start", "char_end", "quote", "name", "name_start", "name_end")
    return uses.join(of_key, on="key").select(*place, *Node._fields, edge_type=pl.lit(MENTIONS))


def _template(sentences: pl.DataFrame) -> pl.DataFrame:
    """The `wording` of each sentence that stands in much of the notes."""
    standing = max(STANDING_OCCASIONS, STANDING_SHARE * sentences["occasion"].n_unique())
    return sentences.group_by("wording").agg(pl.n_unique("occasion")).filter(pl.col("occasion") >= standing)


def _occasions(sentences: pl.DataFrame) -> pl.DataFrame:
    """For each chunk. A series is a folder's meetings."""
    chunks = sentences.select("source_id", "chunk_id", "stated_on").unique()
    series = pl.col("source_id").str.replace(r"[^/]*$", "")
    return chunks.select("chunk_id", day="stated_on", occasion=OCCASION, series=series)


def _thread_of_each(
    items: pl.DataFrame,
    occasions: pl.DataFrame,
    scores: Mapping[str, Usage],
    known: KnownNodes,
    generic: Collection[str],
) -> pl.DataFrame:
    """The items that belong to a thread which is a topic, each with its node."""
    titles = items.select(pl.col("name").drop_nulls().unique()).with_columns(key=key_of(pl.col("name")))
    cores = {title: known.core(key) for title, key in titles.iter_rows() if not known.is_unfinished(key)}
    cores = {title: key for title, key in cores.items() if key and not known.is_a_person(key)}
    columns = ("name", "to_key", "occasion", "series", "day", pl.col("standing") == Standing.NAME)
    listed = [Item(title, cores.get(title), *rest) for title, *rest in items.select(columns).iter_rows()]
    sizes = dict(occasions.group_by("series").agg(pl.n_unique("occasion")).iter_rows())
    nodes: dict[Item, Node] = {}
    for thread in sorted(threads(listed, known.small_words), key=Thread.order):
        if (node := _node_of(thread, sizes, scores, known)) and node.canonical_id not in generic:
            nodes |= dict.fromkeys(thread.items, node)
    rows = [(*nodes.get(item, (None,) * 3), item.key is not None) for item in listed]
    schema = dict.fromkeys(Node._fields, pl.String) | {"has_title": pl.Boolean}
    found = items.hstack(pl.DataFrame(rows, schema, orient="row").rename({"full_name": "topic"}))
    found = found.drop_nulls("canonical_id")
    is_new = ~known.is_named(found["canonical_id"])
    name = pl.when(is_new).then(pl.when("has_title").then("name").otherwise("to_key")).otherwise("topic")
    return found.with_columns(name=name, full_name="topic")


def _node_of(thread: Thread, sizes: Mapping[str, int], scores: Mapping[str, Usage], known: KnownNodes) -> Node | None:
    if not (main := thread.main):
        ticket = thread.tickets[0]
        is_topic = thread.occasions >= UNTITLED_OCCASIONS and not ticket.startswith("#")
        return known.node(ticket, ticket, ticket.replace("#", " ")) if is_topic else None
    assert main.key and main.title
    usage = scores.get(main.key, Usage())
    # A standing item is a topic only if the talk under it is of the thing too.
    if thread.is_template(sizes) and 2 * usage.lines < thread.occasions:
        return None
    if main.key in known.by_key:
        return known.by_key[main.key]
    is_heading = any(item.is_heading for item in thread.titled)
    if thread.tickets:
        is_topic = thread.occasions > 1 or is_heading
    else:
        is_topic = thread.occasions > 1 and (is_heading or usage.salience >= WORTH_A_PAGE)
    return known.node(main.key, main.title, thread.titled[0].title) if is_topic else None


def _things_in_heads(
    items: pl.DataFrame,
    facts: pl.DataFrame,
    phrases: pl.DataFrame,
    known: KnownNodes,
    scores: Mapping[str, Usage],
    generic: Collection[str],
) -> pl.DataFrame:
    """An item that is no thread is about the least named of the subjects that its own line names."""
    salient = (key for key, usage in scores.items() if usage.salience >= KEY_PHRASE and key in known.by_key)
    subjects = {known.by_key[key].canonical_id for key in salient}
    place = ("chunk_id", *Node._fields, pl.col("name_start").alias("at"))
    named = pl.concat([facts.select(place), phrases.select(place)]).filter(
        pl.col("canonical_id").is_in(list(subjects - set(generic)))
    )
    chosen = (
        items.drop_nulls("name")
        .select("item", "chunk_id", "name_start", "name_end")
        .join(named.with_columns(uses=pl.len().over("canonical_id")), on="chunk_id")
        .filter(pl.col("at").is_between("name_start", "name_end"))
        .sort("uses", "canonical_id", "full_name")
        .unique("item", keep="first")
        .select("item", *Node._fields, name="full_name", has_title=True)
    )
    return items.drop("name", "full_name").join(chosen, on="item")


def _text_under(items: pl.DataFrame, sentences: pl.DataFrame) -> pl.DataFrame:
    """A fact for each sentence of an item. The first carries its scope, unless it only refers to a ticket."""
    place = sentences.select("chunk_id", "char_start", "char_end", "quote")
    is_first = pl.col("char_start") == pl.col("scope_start")
    return (
        items.select("source_id", "chunk_id", "name", *Node._fields, "has_title", "scope_start", "scope_end")
        .join(place, on="chunk_id")
        .filter(pl.col("char_start").is_between("scope_start", "scope_end"))
        .with_columns(
            edge_type=pl.when(is_first).then(pl.lit(MENTIONS)),
            role=pl.when(is_first & pl.col("has_title")).then(pl.lit(Role.TOPIC.value)),
        )
    )
