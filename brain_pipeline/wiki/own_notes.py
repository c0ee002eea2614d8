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
    if notes.is_empty():
        return notes.select(canonical_id="source_id", source_id="source_id", note="note")
    titled = (
        subjects_of_sources(tables)
        .join(notes, on="source_id")
        .join(tables["sources"].select("source_id", "title"), on="source_id")
        .join(tables["nodes"].select("canonical_id", "name"), on="canonical_id")
    )
    best_first = titled.sort(pl.col("title") != pl.col("name"), "source_id")
    return best_first.unique("canonical_id", keep="first").select("canonical_id", "source_id", "note")


def needing_no_page(tables: Frames, at_home: pl.DataFrame, pages: pl.DataFrame) -> pl.DataFrame:
    """The things of which no other source says anything, and to whose generated page no note links.

    An undated note that links to the thing's own note adds nothing, as Obsidian shows it among the backlinks.
    """
    if at_home.is_empty():
        return at_home
    pair, titled = ["canonical_id", "source_id"], subjects_of_sources(tables)
    count = pl.col("quote").str.count_matches(r"\w+") - pl.col("name").str.count_matches(r"\w+")
    said = (
        statements(tables, at_home)
        .join(tables["nodes"].select("canonical_id", "name"), on="canonical_id")
        .filter(count >= FEWEST_WORDS_THAT_ADD)
        .join(tables["chunks"].select("chunk_id", day="stated_on"), on="chunk_id")
    )
    backlinks = tables["links"].join(at_home, left_on="to_source_id", right_on="source_id")
    adding = [said.drop_nulls("day"), said.join(backlinks, on=pair, how="anti"), titled]
    added_to = pl.concat(rows.select(pair) for rows in adding).join(at_home, on=pair, how="anti")
    targets = tables["links"].filter(pl.col("to_source_id").is_null()).select(ending=_ending("target"))
    linked = pages.with_columns(ending=_ending("path")).join(targets, on="ending", how="semi")
    return at_home.join(added_to, on="canonical_id", how="anti").join(linked, on="canonical_id", how="anti")


def _ending(column: str) -> pl.Expr:
    """A path's last folder and its name. A link by the name alone finds the person's own note."""
    return pl.col(column).str.strip_suffix(".md").str.to_lowercase().str.extract(r"[^/]+/[^/]+$", 0)


def _prefix(folders: tuple[str, ...]) -> str:
    return "".join(f"{folder}/" for folder in folders)
