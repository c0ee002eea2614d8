"""Adds the facts of topics to those of names: a node for each key phrase and thread, and the text that is about it."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import polars as pl

from brain_pipeline.domains.spec import Domain
from brain_pipeline.extraction.lexicon import lexicon_for
from brain_pipeline.lake.frames import SPAN, looked_up, quotes_at
from brain_pipeline.lake.tables import Frames, among
from brain_pipeline.linking.context import with_days
from brain_pipeline.linking.memo import Memo
from brain_pipeline.linking.topics.cores import Cores
from brain_pipeline.linking.topics.index import NoteIndex, index_notes
from brain_pipeline.linking.topics.known import KnownNodes, Node
from brain_pipeline.linking.topics.phrases import IS_NOTES, OCCASION, in_corpus, placed
from brain_pipeline.linking.topics.salience import KEY_PHRASE, MAX_CAPITALS, MIN_LINES, WORTH_A_PAGE, salience
from brain_pipeline.linking.topics.threads import STANDING_OCCASIONS, STANDING_SHARE, Thread, threads, with_threads
from brain_pipeline.schema.facts import AGENDA_ITEM, MENTIONS, Role, Standing

CONFIDENCE = 0.8
MANY_LINES = 8
UNTITLED_OCCASIONS = 3
"""A ticket that never has a title is a topic if it comes up this often, and its project is known."""


class Usage(NamedTuple):
    salience: float = 0
    lines: int = 0


def with_topics(
    facts: pl.DataFrame, corpus: Frames, domain: Domain, language: str, memo: Memo
) -> tuple[pl.DataFrame, list[str]]:
    """`facts` are node and alias facts with their ids. Also returns the nodes that are only generic words."""
    files = corpus["sources"].filter(origin="file")
    chunks = corpus["chunks"].filter(IS_NOTES, pl.col("source_id").is_in(files["source_id"].implode()))
    if chunks.is_empty() or not domain.tagging:
        return facts, []
    cores = Cores(lexicon := lexicon_for(language))
    # The head knows English words alone.
    function_words = lexicon.function_words if language.split("-")[0] == "en" else None
    index = index_notes(chunks, _agenda_items(corpus["extractions"]), function_words, cores, memo)
    counts, items = salience(index.counts), index.items
    known = KnownNodes(facts, pl.concat([counts["key"], items["key"], items["ticket"]]).drop_nulls(), domain, lexicon)
    generic = known.generic(counts, cores)

    phrases = _key_phrases(index, chunks, counts, known, cores)
    telling = counts.filter(pl.col("key").is_in(items["core"].implode()) | (pl.col("salience") >= KEY_PHRASE))
    scores = {key: Usage(*rest) for key, *rest in telling.select("key", *Usage._fields).iter_rows()}
    occasions = _occasions(among(chunks, chunk_id=index.sentences["chunk_id"]))
    items = with_threads(_without_people(items, known).join(occasions, on="chunk_id"), cores.small_words, memo)
    topics = _topic_of_each(items, occasions, scores, known, set(generic))
    named = _things_in_heads(items, facts, phrases, known, scores, generic)
    about = pl.concat([topics, named.join(topics, on="item", how="anti")], how="diagonal")
    added = pl.concat([phrases, _text_under(about, index.sentences)], how="diagonal")

    # They are the rules' facts, from the run that made their source's own node.
    made_by = corpus["extractions"].select("source_id", "ordinal", "run_id", "extracted_at").filter(ordinal=0)
    added = looked_up(with_days(added, chunks), made_by.drop("ordinal"), "source_id").with_columns(
        is_alias=known.is_named(added["canonical_id"]),
        kind=pl.lit("node"),
        model_id=pl.lit("rules"),
        confidence=CONFIDENCE,
        key=pl.col("canonical_id").str.replace(r"^[^:]*:", ""),
    )
    added = added.select(set(added.columns) & set(facts.columns)).rechunk()
    return pl.concat([facts, added], how="diagonal_relaxed"), generic


def _agenda_items(extractions: pl.DataFrame) -> pl.DataFrame:
    """An `item` has a row for each chunk that it reaches, and the first has its own line."""
    place = ("source_id", "ordinal", "chunk_id", "name_start", "name_end", "scope_start", "scope_end")
    rows = extractions.select(*place, "kind", "name", ticket="to_key", is_heading=pl.col("standing") == Standing.NAME)
    rows = rows.filter(kind=AGENDA_ITEM).sort("source_id", "ordinal").drop("kind")
    return rows.with_columns(item=pl.col("name_start").is_not_null().cum_sum())


def _key_phrases(
    index: NoteIndex, chunks: pl.DataFrame, counts: pl.DataFrame, known: KnownNodes, cores: Cores
) -> pl.DataFrame:
    """A fact for each use of a key phrase, unless it is part of a longer one."""
    needed = pl.when(pl.col("lines") >= MANY_LINES).then(WORTH_A_PAGE).otherwise(KEY_PHRASE)
    chosen = counts.filter(
        pl.col("salience") >= needed, pl.col("lines") >= MIN_LINES, pl.col("capitals") < MAX_CAPITALS
    )
    keys = [
        key for key in chosen["key"] if not known.is_a_person(key) and (core := cores.of(key)) and key.endswith(core)
    ]
    start, end = pl.col("name_start"), pl.col("name_end")
    reach = in_corpus("name_end")
    found = index.uses.select("source_id", "number", "key", start, end).filter(pl.col("key").is_in(keys))
    uses = (
        placed(found, index.sentences, "wording", *SPAN)
        .join(_template(index.sentences), on="wording", how="anti")
        .sort("sentence", start, -end)
        .filter((reach > reach.cum_max().shift(1)).fill_null(True))
        .filter(pl.len().over("key") >= MIN_LINES)
    )
    uses = uses.with_columns(name=quotes_at(uses.select("chunk_id", char_start=start, char_end=end), chunks))
    spellings = uses.group_by("key", "name").len().sort("key", -pl.col("len").cast(pl.Int64), "name")
    names = spellings.unique("key", keep="first", maintain_order=True).select("key", "name")
    nodes = [(key, *known.node(key, name)) for key, name in names.iter_rows()]
    of_key = pl.DataFrame(nodes, dict.fromkeys(("key", *Node._fields), pl.String), orient="row")
    place = ("source_id", "chunk_id", "char_start", "char_end", "name", "name_start", "name_end")
    return uses.join(of_key, on="key").select(*place, *Node._fields, edge_type=pl.lit(MENTIONS))


def _template(sentences: pl.DataFrame) -> pl.DataFrame:
    """The `wording` of each sentence that stands in much of the notes."""
    standing = max(STANDING_OCCASIONS, STANDING_SHARE * sentences["occasion"].n_unique())
    return sentences.group_by("wording").agg(pl.n_unique("occasion")).filter(pl.col("occasion") >= standing)


def _occasions(chunks: pl.DataFrame) -> pl.DataFrame:
    """For each chunk. A series is a folder's meetings."""
    series = pl.col("source_id").str.replace(r"[^/]*$", "")
    return chunks.select("chunk_id", day="stated_on", occasion=OCCASION, series=series)


def _without_people(items: pl.DataFrame, known: KnownNodes) -> pl.DataFrame:
    """A title that is a person's name has no core."""
    people = list(filter(known.is_a_person, items["core"].drop_nulls().unique()))
    return items.with_columns(core=pl.when(~pl.col("core").is_in(people)).then("core"))


def _topic_of_each(
    items: pl.DataFrame,
    occasions: pl.DataFrame,
    scores: Mapping[str, Usage],
    known: KnownNodes,
    generic: Collection[str],
) -> pl.DataFrame:
    """The items that belong to a thread which is a topic, each with its node."""
    sizes = occasions.group_by("series").agg(size=pl.n_unique("occasion"))
    rows = [
        (thread.thread, *node)
        for thread in threads(items, sizes)
        if (node := _node_of(thread, scores, known)) and node.canonical_id not in generic
    ]
    nodes = pl.DataFrame(rows, dict.fromkeys(("thread", *Node._fields), pl.String), orient="row")
    found = items.join(nodes, on="thread").with_columns(has_title=pl.col("core").is_not_null())
    own = pl.when("has_title").then("name").otherwise("ticket")
    return found.with_columns(name=pl.when(known.is_named(found["canonical_id"])).then("full_name").otherwise(own))


def _node_of(thread: Thread, scores: Mapping[str, Usage], known: KnownNodes) -> Node | None:
    core, ticket = thread.core, thread.ticket or ""
    if not (core and thread.title):
        is_topic = thread.occasions >= UNTITLED_OCCASIONS and not ticket.startswith("#")
        return known.node(ticket, ticket, ticket.replace("#", " ")) if is_topic else None
    usage = scores.get(core, Usage())
    # A standing item is a topic only if the talk under it is of the thing too.
    if thread.is_standing and not ticket and 2 * usage.lines < thread.occasions:
        return None
    if core in known.by_key:
        return known.by_key[core]
    if ticket:
        is_topic = thread.occasions > 1 or bool(thread.is_heading)
    else:
        is_topic = thread.occasions > 1 and (thread.is_heading or usage.salience >= WORTH_A_PAGE)
    return known.node(core, thread.title, thread.first_title) if is_topic else None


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
    return items.drop("name").join(chosen, on="item")


def _text_under(items: pl.DataFrame, sentences: pl.DataFrame) -> pl.DataFrame:
    """A fact for each sentence of an item. The first carries its scope, unless it only refers to a ticket."""
    scopes = items.select("chunk_id", "scope_start", "scope_end").with_row_index()
    under = scopes.join(sentences.select(SPAN), on="chunk_id")
    under = under.filter(pl.col("char_start").is_between("scope_start", "scope_end"))
    is_first = pl.col("char_start") == pl.col("scope_start")
    return (
        items.select("source_id", "name", *Node._fields, "has_title")[under["index"]]
        .hstack(under.drop("index"))
        .with_columns(
            edge_type=pl.when(is_first).then(pl.lit(MENTIONS)),
            role=pl.when(is_first & pl.col("has_title")).then(pl.lit(Role.TOPIC.value)),
        )
    )
