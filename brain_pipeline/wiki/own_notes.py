"""The sources that are notes in the vault itself, and the things that are at home in one."""

import polars as pl

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.lake.tables import Frames
from brain_pipeline.wiki.markup import UNLINKABLE
from brain_pipeline.wiki.statements import statements, subjects_of_sources

FEWEST_WORDS_THAT_ADD = 6
"""A sentence with fewer words than this besides a thing's name only points to the thing."""


def own_notes(tables: Frames, brain: BrainFolder) -> pl.DataFrame:
    """The `source_id` of each, and under `note` its path in the vault."""
    path, note = pl.col("path"), pl.lit(None, pl.String)
    for name, root in brain.source_folders.items():
        if root.is_relative_to(brain.vault):
            inside = _prefix(root.relative_to(brain.vault).parts) + path
        elif brain.vault.is_relative_to(root):
            above = _prefix(brain.vault.relative_to(root).parts)
            inside = pl.when(path.str.starts_with(above)).then(path.str.strip_prefix(above))
        else:
            continue
        note = pl.when(folder=name).then(inside).otherwise(note)
    notes = tables["sources"].filter(path.str.ends_with(".md")).select("source_id", note=note)
    return notes.filter(~pl.col("note").str.contains(UNLINKABLE.pattern))


def homes(tables: Frames, notes: pl.DataFrame) -> pl.DataFrame:
    """For each thing that one of these notes is titled after: its `canonical_id`, and the `source_id` and `note`."""
    titled = (
        subjects_of_sources(tables)
        .join(notes, on="source_id")
        .join(tables["sources"].select("source_id", "title"), on="source_id")
        .join(tables["nodes"].select("canonical_id", "name"), on="canonical_id")
    )
    best_first = titled.sort(pl.col("title") != pl.col("name"), "source_id")
    return best_first.unique("canonical_id", keep="first").select("canonical_id", "source_id", "note")


def needing_no_page(tables: Frames, at_home: pl.DataFrame, pages: pl.DataFrame) -> pl.DataFrame:
    """The things of which no other source says anything, and to whose generated page no note links."""
    if at_home.is_empty():
        return at_home
    count = pl.col("quote").str.count_matches(r"\w+") - pl.col("name").str.count_matches(r"\w+")
    said = statements(tables, at_home).join(tables["nodes"].select("canonical_id", "name"), on="canonical_id")
    own_sources = subjects_of_sources(tables)
    adding = pl.concat([said.filter(count >= FEWEST_WORDS_THAT_ADD).select(own_sources.columns), own_sources])
    targets = tables["links"].filter(pl.col("to_source_id").is_null())["target"].str.strip_suffix(".md")
    ending = r"[^/]+/[^/]+$"
    linked = pages.filter(
        pl.col("path").str.strip_suffix(".md").str.extract(ending, 0).is_in(targets.str.extract(ending, 0).implode())
    )
    added_to = adding.join(at_home, on=["canonical_id", "source_id"], how="anti")
    return at_home.join(added_to, on="canonical_id", how="anti").join(linked, on="canonical_id", how="anti")


def _prefix(folders: tuple[str, ...]) -> str:
    return "".join(f"{folder}/" for folder in folders)
