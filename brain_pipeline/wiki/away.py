"""Looks at the wiki once for a run: its pages, people's words on them, and what of it is out of reach."""

import os
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path

from brain_pipeline.config.folder import WIKI_MARKER, BrainFolder
from brain_pipeline.schema.human import HUMAN
from brain_pipeline.schema.reports import Away
from brain_pipeline.sources.away import CUT_TO_NOTHING, Unreachable, storable_path
from brain_pipeline.sources.generated import GeneratedSource
from brain_pipeline.wiki.human import human_sources
from brain_pipeline.wiki.relocation import former_place, last_place, leaving_files
from brain_pipeline.wiki.scan import is_claimed_by_another, lies_in, present_pages, touched_pages, written_pages

HUMAN_FOLDER = f"@{HUMAN}"


@dataclass
class WikiState:
    pages: dict[str, str] = field(default_factory=dict)
    """The signature of each page that can be read, by its path in the vault."""
    sources: list[GeneratedSource] = field(default_factory=list)
    leaving: set[str] = field(default_factory=set)
    """The files that a move of the wiki takes out of its old folder."""
    unreachable: list[Unreachable] = field(default_factory=list)
    untouchable: frozenset[str] = frozenset()
    """The pages and folders that must not be written, by their paths in the vault."""
    away: Away | None = None
    """Set if all of it is away, so that nothing may be written."""


def read_wiki(brain: BrainFolder, held: Callable[[], Collection[str]], *, allow_empty: bool = False) -> WikiState:
    """`held` gives the pages that are sources in the snapshot, by their paths in the wiki. It may open a table."""
    place = former_place(brain) or brain
    causes: dict[str, str] = {}
    pages = present_pages(place, causes)
    touched = [] if is_claimed_by_another(place) else list(touched_pages(place, pages, causes))
    inside = f"{place.wiki.relative_to(place.vault).as_posix()}/"
    if not allow_empty:
        if away := _whole_wiki(place, pages, causes.get(inside[:-1]), held):
            return _all_away(away)
        if empty := {path for path, signature in pages.items() if signature.startswith("0:")}:
            had_words = {inside + path for path in held()} | {p for p, words in written_pages(brain).items() if words}
            causes |= dict.fromkeys(empty & had_words, CUT_TO_NOTHING)
    if place is not brain:
        if causes and not allow_empty:
            path, cause = min(causes.items())
            return _all_away(
                Away(path=storable_path(str(place.vault / path)), cause=f"{cause}, so the wiki waits to move")
            )
        causes = {}
        pages = present_pages(brain, causes)
        touched = [] if is_claimed_by_another(brain) else list(touched_pages(brain, pages, causes))

    sources, leaving = list(human_sources(brain, touched)), leaving_files(brain)
    if allow_empty:  # What is confirmed as gone is written anew, unless its file is still there.
        causes = {path: cause for path, cause in causes.items() if os.path.lexists(brain.vault / path)}
    missed = {lies_in(path, causes) for path in written_pages(brain)} if causes else set()
    unreachable = [
        Unreachable(
            f"{HUMAN_FOLDER}/{storable_path(path.removeprefix(inside))}", str(brain.vault / path), cause, path in missed
        )
        for path, cause in causes.items()
    ]
    readable = {path: signature for path, signature in pages.items() if path not in causes}
    return WikiState(readable, sources, leaving, unreachable, frozenset(causes))


def _whole_wiki(
    brain: BrainFolder, pages: Collection[str], cause: str | None, held: Callable[[], Collection[str]]
) -> Away | None:
    """`cause` says why its folder cannot be listed. A wiki of generated text alone that was deleted is not away."""
    last = last_place(brain)
    if cause is None:
        if pages and any(os.path.isfile(brain.wiki / name) for name in (WIKI_MARKER, "index.md")):
            return None
        is_unmoved = last is not None and last.wiki == brain.wiki
        if is_unmoved and not brain.vault.is_relative_to(brain.root) and not brain.vault.exists():
            return Away(path=storable_path(str(brain.vault)), cause="the vault is missing")
        if is_unmoved and not brain.wiki.exists() and (renamed := _renamed(brain)):
            cause = f"it seems to be called {renamed.name} now, which brain.vault_namespace can follow"
        elif any(written_pages(brain).values()) or held():
            cause = "the wiki is missing, and held a person's words"
    return Away(path=storable_path(str((last or brain).wiki)), cause=storable_path(cause)) if cause else None


def _renamed(brain: BrainFolder) -> Path | None:
    markers = sorted(brain.wiki.parent.glob(f"[!.]*/{WIKI_MARKER}"))
    ours = (
        path for path in markers if os.access(path, os.R_OK) and brain.config.brain.id.encode() in path.read_bytes()
    )
    return next((path.parent for path in ours), None)


def _all_away(away: Away) -> WikiState:
    return WikiState(unreachable=[Unreachable(HUMAN_FOLDER, away.path, away.cause, is_missed=True)], away=away)
