"""Themes: clusters of documents, each with its central things and their best quotes.

Every week's minutes name the same things, so of dated notes it is the topics that are clustered, and not the files.
"""

import polars as pl

from brain_pipeline.core.hashing import digest
from brain_pipeline.domains.spec import Domain
from brain_pipeline.lake.delta import Delta, DerivedDelta
from brain_pipeline.lake.tables import Frames, among
from brain_pipeline.schema.facts import Role
from brain_pipeline.schema.memo_tables import THEME_HASHES
from brain_pipeline.schema.tables.review import THEME_MEMBERS, THEMES
from brain_pipeline.wiki.clusters import cluster
from brain_pipeline.wiki.page_hashes import PageRows, hashed
from brain_pipeline.wiki.paths import spelled_as_noted, unique_paths
from brain_pipeline.wiki.places import Places
from brain_pipeline.wiki.statements import ranked, sentences_naming

FOLDER = "Themes"
MIN_DOCUMENTS = 3
MAX_TOPICS = 10
CENTRAL_NODES = 8
NAMED_AFTER = 3
MAX_NAME_CHARS = 70
"""A theme is named after fewer things if their names are long."""
_QUOTE = ("canonical_id", "quote", "source_id", "chunk_id")


def find_themes(tables: Frames, domain: Domain, namespace: str, delta: Delta | None) -> dict[str, pl.DataFrame]:
    """`themes`, `theme_members` and `theme_hashes`. Only files count: the journal's sources all read alike."""
    files = tables["sources"].filter(origin="file").select("source_id", document="canonical_id").drop_nulls()
    passages = _passages_of_topics(tables, files)
    documents = files.join(passages, on="source_id", how="anti")
    named = tables["edges"].select(document="from_node", thing="to_node")
    under = _named_under(tables, passages, domain.type_of("person"))
    of_documents, of_topics = _uses(documents, named), _uses(passages, under)
    uses = pl.concat([of_documents, of_topics])
    clusters = pl.concat(
        [cluster(of_documents), cluster(of_topics, MAX_TOPICS).with_columns(cluster=-1 - pl.col("cluster"))]
    ).filter(pl.len().over("cluster") >= MIN_DOCUMENTS)
    counts = _counts(tables, uses, clusters)
    reach = pl.concat([documents, passages.select(*files.columns, "stated_on")], how="diagonal")
    reach = reach.join(clusters, on="document")
    sizes = reach.group_by("cluster").agg(
        documents=pl.n_unique("source_id"), weight=pl.struct("source_id", "stated_on").n_unique()
    )
    derived = DerivedDelta.of(delta, THEME_HASHES)
    kept, kept_members = _unchanged(counts, reach, tables, delta, derived)
    members = _members(tables, counts.filter(~pl.col("cluster").is_in(kept["cluster"].implode())))
    quotes = _quotes(tables, members.filter(pl.col("rank") < CENTRAL_NODES), reach)
    members = members.join(quotes, on="canonical_id", how="left", maintain_order="left")

    themes = pl.concat([_named(members), kept], how="diagonal").join(sizes, on="cluster")
    paths = unique_paths(themes["theme_id"], f"{namespace}/{FOLDER}", themes["centre_name"])
    themes = themes.with_columns(path=spelled_as_noted(paths, tables["sources"], namespace))
    members = THEME_MEMBERS.conform(members.join(themes.select("cluster", "theme_id"), on="cluster"))
    return {
        THEMES.name: THEMES.conform(themes),
        THEME_MEMBERS.name: pl.concat([kept_members, members]),
        THEME_HASHES.name: derived.hashes,
    }


def theme_rows(themes: pl.DataFrame, tables: Frames, places: Places) -> PageRows:
    """The pages in these rows of `themes`."""
    documents = places.documents
    members = (
        places.cited(among(tables["theme_members"], theme_id=themes["theme_id"]))
        .join(places.names, on="canonical_id")
        .drop_nulls("path")
        .with_columns(position="rank", is_source=pl.col("canonical_id").is_in(documents["canonical_id"].implode()))
    )
    return PageRows("theme_id", themes, [hashed(members, "theme_id")], lambda pages: {"members": members})


def _passages_of_topics(tables: Frames, files: pl.DataFrame) -> pl.DataFrame:
    """The dated text that is about each topic with a page. The topic is in the column `document`."""
    scopes = (
        tables["mentions"]
        .filter(role=Role.TOPIC.value)
        .join(files, on="source_id", how="semi")
        .join(tables["chunks"].select("chunk_id", "stated_on").drop_nulls(), on="chunk_id")
        # Of two headings over the same text, the outer one is over more of its meeting.
        .with_columns(reach=pl.len().over("canonical_id", "source_id", "stated_on").cast(pl.Int64))
        .sort("chunk_id", "char_start", -pl.col("char_end"), -pl.col("reach"), "canonical_id")
    )
    # A heading over other topics would tie them all together.
    has_inner = (pl.col("char_start").shift(-1).over("chunk_id") < pl.col("char_end")).fill_null(False)
    innermost = scopes.with_columns(has_inner=has_inner).filter(pl.mean("has_inner").over("canonical_id") < 0.5)
    return innermost.join(tables["wiki_pages"], on="canonical_id", how="semi").rename({"canonical_id": "document"})


def _named_under(tables: Frames, passages: pl.DataFrame, person: str | None) -> pl.DataFrame:
    """What each topic's text names, but for people, who speak of everything, and for the headings over it."""
    is_outer = (pl.col("role") == Role.TOPIC.value) & ~pl.col("canonical_id").is_in(passages["document"].implode())
    chunks = tables["mentions"].join(passages, on="chunk_id", how="semi").filter(~is_outer)
    people = tables["nodes"].filter(node_type=person or "")
    named = chunks.join(tables["wiki_pages"], on="canonical_id", how="semi").join(people, on="canonical_id", how="anti")
    return (
        passages.join(named.select("chunk_id", thing="canonical_id", at="char_start"), on="chunk_id")
        .filter(pl.col("at").is_between("char_start", "char_end"))
        .select("document", "thing")
    )


def _uses(units: pl.DataFrame, named: pl.DataFrame) -> pl.DataFrame:
    """Each `document` of `units` with each `thing` that it names, as a hash, which is quicker to count than an id.

    A document uses itself, so that a link ties it to its target.
    """
    own = units.select("document", thing="document")
    named = named.filter(pl.col("document").is_in(own["document"].implode()))
    uses = pl.concat([own, named]).with_columns(pl.col("thing").hash())
    return uses.filter(uses.hash_rows().is_first_distinct())


def _counts(tables: Frames, uses: pl.DataFrame, clusters: pl.DataFrame) -> pl.DataFrame:
    """Each `thing` that belongs in a `cluster`, as it does where most of the documents that name it are."""
    uses = uses.filter(pl.col("thing").is_in(tables["wiki_pages"]["canonical_id"].hash().implode()))
    everywhere = uses.group_by("thing").len("everywhere")
    documents = pl.concat([tables["sources"]["canonical_id"], clusters["document"]]).hash()
    is_free = ~pl.col("thing").is_in(documents.implode())
    return (
        uses.select("thing", unit=pl.col("document").hash())
        .join(clusters.select("cluster", unit=pl.col("document").hash()), on="unit")
        .group_by("cluster", "thing")
        .agg(inside=pl.len(), is_clustered=(pl.col("thing") == pl.col("unit")).any())
        .join(everywhere, on="thing")
        .filter(pl.col("is_clustered") | (is_free & (2 * pl.col("inside") > pl.col("everywhere"))))
    )


def _members(tables: Frames, counts: pl.DataFrame) -> pl.DataFrame:
    """A thing is the more central the more of the documents that name it are in its theme."""
    nodes = tables["nodes"].select("canonical_id", "name", "occasion_count", thing=pl.col("canonical_id").hash())
    is_source = pl.col("canonical_id").is_in(tables["sources"]["canonical_id"].drop_nulls().implode())
    # A topic of the notes is the more central the more often it has come up.
    weight = pl.when(pl.col("is_clustered") & ~is_source).then("occasion_count").otherwise("inside")
    centrality = weight.cast(pl.Int64) * pl.col("inside") / pl.col("everywhere")
    return (
        counts.join(nodes, on="thing")
        .with_columns(is_document=is_source)
        .sort("is_document", -centrality, "name", "canonical_id")
        .with_columns(rank=pl.int_range(pl.len()).over("cluster"))
    )


def _named(members: pl.DataFrame) -> pl.DataFrame:
    """One row for each `cluster`."""
    line = pl.concat_str("name", "quote", separator=": ", ignore_nulls=True)
    names = pl.col("name").unique(maintain_order=True).head(NAMED_AFTER)
    lengths = names.str.len_chars().cum_sum()
    themes = members.group_by("cluster", maintain_order=True).agg(
        centre=pl.first("canonical_id"),
        centre_name=pl.first("name"),
        name=names.filter((lengths <= MAX_NAME_CHARS) | (lengths == lengths.first())).str.join(" · "),
        overview=line.head(CENTRAL_NODES).str.join("\n"),
    )
    ids = [f"theme:{digest(centre)[:12]}" for centre in themes["centre"].to_list()]
    return themes.with_columns(theme_id=pl.Series(ids, dtype=pl.String))


def _unchanged(
    counts: pl.DataFrame, reach: pl.DataFrame, tables: Frames, delta: Delta | None, derived: DerivedDelta
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Last time's themes of documents that have the same counts and sources and no changed member, and their members.

    A theme of topics does not list its sources among its members, so it is always made again.
    """
    # Clusters are numbered anew each time, so one of its documents stands for each.
    anchors = counts.filter("is_clustered", pl.col("cluster") >= 0).group_by("cluster").agg(anchor=pl.min("thing"))
    anchored = (rows.join(anchors, on="cluster").drop("cluster") for rows in (counts, reach))
    due = derived.due("themes", "anchor", *anchored)
    if delta is None:
        return anchors.select("cluster").clear(), THEME_MEMBERS.frame()
    reread = pl.concat([delta.sources, delta["evidence"].values("source_id")])
    documents = among(tables["sources"].select("source_id", "canonical_id"), source_id=reread)
    changed = [delta[name].values("canonical_id") for name in ("sources", "nodes")]
    changed += [documents["canonical_id"], delta["edges"].values("from_node")]
    is_touched = pl.col("cluster").is_in(among(counts, thing=pl.concat(changed).hash())["cluster"].implode())
    members = delta.earlier[THEME_MEMBERS.name]
    centres = members.filter(rank=0).select("theme_id", "canonical_id")
    names = among(tables["nodes"].select("canonical_id", centre_name="name"), canonical_id=centres["canonical_id"])
    kept = (
        anchors.filter(~due.has("anchor"), ~is_touched)
        .join(members.select("theme_id", anchor=pl.col("canonical_id").hash()), on="anchor")
        .join(delta.earlier[THEMES.name], on="theme_id")
        .join(centres.join(names, on="canonical_id"), on="theme_id")
        .select("cluster", "theme_id", "centre_name", "name", "overview")
    )
    return kept, among(members, theme_id=kept["theme_id"])


def _quotes(tables: Frames, central: pl.DataFrame, sources: pl.DataFrame) -> pl.DataFrame:
    """The best sentence that names each central thing in the theme, unless a more central one has taken it."""
    things = central.filter(~pl.col("is_document")).select("canonical_id", "cluster", centrality="rank")
    naming = sentences_naming(tables, things).join(things, on="canonical_id")
    return (
        ranked(tables, naming.join(sources, on=["source_id", "cluster"], how="semi"))
        .unique("canonical_id", keep="first", maintain_order=True)
        .sort(~pl.col("can_lead"), "centrality")
        .unique(["cluster", "quote"], keep="first")
        .select(_QUOTE)
    )
