"""Themes: clusters of documents, each with its central things and their best quotes."""

import polars as pl

from brain_pipeline.core.hashing import digest
from brain_pipeline.lake.tables import Frames
from brain_pipeline.schema.tables.review import THEME_MEMBERS, THEMES
from brain_pipeline.wiki.clusters import cluster
from brain_pipeline.wiki.page_hashes import PageRows, cited, hashed
from brain_pipeline.wiki.paths import spelled_as_noted, unique_paths
from brain_pipeline.wiki.statements import ranked, sentences_naming

FOLDER = "Themes"
MIN_DOCUMENTS = 3
CENTRAL_NODES = 8
NAMED_AFTER = 3


def find_themes(tables: Frames, namespace: str) -> dict[str, pl.DataFrame]:
    """The tables `themes` and `theme_members`. Only files count: the journal's sources all read alike."""
    documents = tables["sources"].filter(origin="file").select(document="canonical_id").drop_nulls().unique()
    named = tables["edges"].select(document="from_node", thing="to_node").join(documents, on="document", how="semi")
    # A document uses itself, so that a link ties it to its target.
    uses = pl.concat([named, documents.with_columns(thing="document")]).unique()
    clusters = cluster(uses).filter(pl.len().over("cluster") >= MIN_DOCUMENTS)
    members = _members(tables, uses, clusters)
    central = members.filter(pl.col("rank") < CENTRAL_NODES)
    members = members.join(_quotes(tables, central, clusters), on="canonical_id", how="left").sort("cluster", "rank")

    line = pl.concat_str("name", "quote", separator=": ", ignore_nulls=True)
    themes = members.group_by("cluster", maintain_order=True).agg(
        centre=pl.first("canonical_id"),
        centre_name=pl.first("name"),
        name=pl.col("name").unique(maintain_order=True).head(NAMED_AFTER).str.join(" · "),
        documents=pl.sum("is_document"),
        overview=line.head(CENTRAL_NODES).str.join("\n"),
    )
    ids = pl.Series([f"theme:{digest(centre)[:12]}" for centre in themes["centre"]], dtype=pl.String)
    paths = unique_paths(ids, f"{namespace}/{FOLDER}", themes["centre_name"])
    themes = themes.with_columns(theme_id=ids, path=spelled_as_noted(paths, tables["sources"], namespace))
    members = members.join(themes.select("cluster", "theme_id"), on="cluster")
    return {THEMES.name: THEMES.conform(themes), THEME_MEMBERS.name: THEME_MEMBERS.conform(members)}


def theme_rows(tables: Frames, documents: pl.DataFrame) -> PageRows:
    members = (
        cited(tables["theme_members"], documents)
        .join(tables["nodes"].select("canonical_id", "name", "node_type"), on="canonical_id")
        .join(tables["wiki_pages"], on="canonical_id")
        .with_columns(position="rank", is_source=pl.col("canonical_id").is_in(documents["canonical_id"].implode()))
    )
    return PageRows("theme_id", tables["themes"], [hashed(members, "theme_id")], lambda pages: {"members": members})


def _members(tables: Frames, uses: pl.DataFrame, clusters: pl.DataFrame) -> pl.DataFrame:
    """A thing belongs where most of the documents that name it are, and is the more central the more of them do."""
    inside = (
        uses.with_columns(everywhere=pl.len().over("thing"))
        .join(clusters, on="document")
        .group_by("cluster", canonical_id="thing")
        .agg(pl.first("everywhere"), inside=pl.len(), is_document=(pl.col("thing") == pl.col("document")).any())
    )
    is_source = pl.col("canonical_id").is_in(tables["sources"]["canonical_id"].drop_nulls().implode())
    is_thing = ~is_source & (2 * pl.col("inside") > pl.col("everywhere"))
    centrality = pl.col("inside").cast(pl.Int64).pow(2) / pl.col("everywhere")
    return (
        inside.filter(pl.col("is_document") | is_thing)
        .join(tables["wiki_pages"], on="canonical_id", how="semi")
        .join(tables["nodes"].select("canonical_id", "name"), on="canonical_id")
        .sort("is_document", -centrality, "name", "canonical_id")
        .with_columns(rank=pl.int_range(pl.len()).over("cluster"))
    )


def _quotes(tables: Frames, central: pl.DataFrame, clusters: pl.DataFrame) -> pl.DataFrame:
    """The best sentence that names each central thing in the theme, unless a more central one has taken it."""
    sources = tables["sources"].select("source_id", document="canonical_id").join(clusters, on="document")
    things = central.filter(~pl.col("is_document")).select("canonical_id", "cluster", centrality="rank")
    naming = sentences_naming(tables, things).join(things, on="canonical_id")
    return (
        ranked(tables, naming.join(sources, on=["source_id", "cluster"], how="semi"))
        .unique("canonical_id", keep="first", maintain_order=True)
        .sort(~pl.col("can_lead"), "centrality")
        .unique(["cluster", "quote"], keep="first")
        .select("canonical_id", "quote", "source_id", "chunk_id")
    )
