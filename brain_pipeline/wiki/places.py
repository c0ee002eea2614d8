"""Where a link to each source and each node leads: to a generated page, or to a person's own note."""

from functools import cached_property

import polars as pl

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.lake.frames import looked_up
from brain_pipeline.lake.tables import Frames
from brain_pipeline.schema.human import HUMAN
from brain_pipeline.wiki.own_notes import homes, own_notes
from brain_pipeline.wiki.statements import subjects_of_sources

CITATION = ("chunk_id", "source_page", "source_title")
"""What a template's `cite` needs of a row."""


class Places:
    def __init__(self, tables: Frames, brain: BrainFolder) -> None:
        self._tables, self._brain = tables, brain
        self._notes = own_notes(tables, brain)

    @cached_property
    def documents(self) -> pl.DataFrame:
        """One row per source, with the page that shows it. For a person's notes, that is the page they are on."""
        return self._shown(self._tables["sources"], self._tables["wiki_pages"])

    def _shown(self, sources: pl.DataFrame, pages: pl.DataFrame) -> pl.DataFrame:
        is_human, namespace = pl.col("origin") == HUMAN, self._brain.config.brain.vault_namespace
        return (
            sources.drop_nulls("canonical_id")
            .join(pages.rename({"path": "page"}), on="canonical_id", how="left")
            .join(self._notes, on="source_id", how="left")
            .select(
                "source_id",
                "canonical_id",
                "stated_on",
                "version_id",
                "has_old_chunks",
                "note",
                is_human=is_human,
                has_blocks=~is_human & self._brain.config.wiki.copy_sources,
                source_title="title",
                source_page=pl.when(is_human)
                .then(f"{namespace}/" + pl.col("path"))
                .otherwise(pl.coalesce("page", "note")),
            )
        )

    @cached_property
    def subjects(self) -> pl.DataFrame:
        return subjects_of_sources(self._tables)

    @cached_property
    def homes(self) -> pl.DataFrame:
        return homes(self._tables, self._notes)

    @cached_property
    def paths(self) -> pl.DataFrame:
        """The `canonical_id` and `path` of each node that a link can reach."""
        pages, is_note = self._tables["wiki_pages"], pl.col("source_id").is_in(self._notes["source_id"].implode())
        written = self._tables["sources"].filter(is_note | (pl.col("origin") == HUMAN))
        notes = [
            self._shown(written, pages.clear()).select("canonical_id", path="source_page"),
            self.homes.select("canonical_id", path="note"),
        ]
        others = pl.concat(notes).drop_nulls().join(pages, on="canonical_id", how="anti")
        return pl.concat([pages, others.sort("path").unique("canonical_id", keep="first")])

    @cached_property
    def names(self) -> pl.DataFrame:
        """Each node's `canonical_id`, `name`, `node_type` and `path`, which may be null, in the order of `nodes`."""
        nodes = self._tables["nodes"].select("canonical_id", "name", "node_type")
        return looked_up(nodes.rechunk(), self.paths, "canonical_id")

    @cached_property
    def _citable(self) -> pl.DataFrame:
        """Sorted by the hashes of the sources' ids, as it is searched often and for few. A row of nulls ends it."""
        places = self.documents.select(
            "source_page", "source_title", "is_human", "has_blocks", key=pl.col("source_id").hash()
        )
        return pl.concat([places.sort("key"), places.clear(1)], rechunk=True)

    def cited(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Add the page and title to link to. `chunk_id` becomes null where that page has no block ids."""
        known, keys = self._citable["key"], rows["source_id"].hash()
        at = known.head(-1).search_sorted(keys)
        found = self._citable[at.set(known.gather(at).ne_missing(keys), len(known) - 1)].drop("key")
        return rows.hstack(found).with_columns(chunk_id=pl.when("has_blocks").then("chunk_id")).drop("has_blocks")
