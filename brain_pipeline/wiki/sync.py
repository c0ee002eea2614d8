"""Brings the wiki's folder in line with a snapshot, touching only the pages that differ."""

import os
from collections import Counter
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path

from brain_pipeline.config.folder import WIKI_MARKER, BrainFolder
from brain_pipeline.core.names import fold
from brain_pipeline.core.progress import Progress
from brain_pipeline.lake.receipts import read_note, write_note
from brain_pipeline.snapshot import Shown, Snapshot
from brain_pipeline.wiki.contents import Contents
from brain_pipeline.wiki.overviews import (
    AGENTS,
    INDEX,
    LINT,
    LOG,
    agents_page,
    index_page,
    log_page,
    retired_page,
    theme_page,
)
from brain_pipeline.wiki.ownership import Outcome, put_page, retire_page
from brain_pipeline.wiki.page import Page
from brain_pipeline.wiki.render import Renderer
from brain_pipeline.wiki.survey import claim_folder, ledger_file, present_pages
from brain_pipeline.wiki.themes import theme_sheets


class Wiki:
    """The pages that a snapshot gives, but for the lint report."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._namespace = snapshot, snapshot.brain.config.brain.vault_namespace
        self.renderer = Renderer(snapshot.brain, snapshot.domain)
        self._nodes = Contents(snapshot.tables, self._namespace).sheets()
        self._themes = theme_sheets(snapshot.tables, self._namespace)

    def fingerprints(self) -> dict[str, int | None]:
        """By each page's path. A page with none must be rendered to tell whether it has changed."""
        overviews = dict.fromkeys(f"{self._namespace}/{name}" for name in (INDEX, LOG))
        return {**self._nodes.fingerprints(), **self._themes.fingerprints(), **overviews}

    def pages(self, paths: Collection[str]) -> Iterator[tuple[str, Page]]:
        yield from ((node["path"], self.renderer.node_page(node)) for node in self._nodes.of(paths))
        yield from ((theme["path"], theme_page(self.renderer, theme)) for theme in self._themes.of(paths))
        if (path := f"{self._namespace}/{INDEX}") in paths:
            yield path, index_page(self.renderer, self._snapshot, self._nodes.pages)
        if (path := f"{self._namespace}/{LOG}") in paths:
            yield path, log_page(self.renderer, self._snapshot)


def sync_wiki(snapshot: Snapshot, progress: Progress) -> Shown:
    brain, vault = snapshot.brain, snapshot.brain.vault
    is_first = not (brain.wiki / WIKI_MARKER).exists()
    claim_folder(brain)
    wiki, present = Wiki(snapshot), present_pages(brain, tidy=True)
    wanted, stamp, note = wiki.fingerprints(), wiki.renderer.stamp, read_note(ledger_file(brain))
    # Without the ledger, every page is rendered and compared.
    ledger = note["pages"] if note.get("stamp") == stamp else {}
    due = {
        path
        for path, mark in wanted.items()
        if mark is None or path not in present or ledger.get(path) != [mark, present[path]]
    }

    outcomes: Counter[Outcome] = Counter()
    unwanted = present.keys() - wanted.keys() - {f"{brain.config.brain.vault_namespace}/{LINT}"}
    arriving = {fold(path): vault / path for path in wanted.keys() - present.keys()} if unwanted else {}
    for path in sorted(unwanted):
        # Where the file system ignores case, an old page may be the very file of a new one.
        if not ((twin := arriving.get(fold(path))) and twin.exists()):
            outcomes[retire_page(vault / path, partial(retired_page, wiki.renderer, snapshot, path))[0]] += 1
    progress.start("Writing the wiki", len(due))
    signatures: dict[str, str | None] = dict(present)
    for path, page in wiki.pages(due):
        outcome, signatures[path] = put_page(vault / path, page)
        outcomes[outcome] += 1
        progress.advance()
    put_page(brain.root / AGENTS, agents_page(wiki.renderer, snapshot))
    pages = {path: [mark, signatures[path]] for path, mark in wanted.items()}
    write_note(ledger_file(brain), {"stamp": stamp, "folder": _place(brain), "pages": pages})
    warnings = _left_behind(brain, note.get("folder"))
    if is_first and (theirs := len(unwanted) - outcomes[Outcome.REMOVED]):
        warnings.append(
            f"{brain.wiki} already held {theirs} pages. They stay as they are, and enter the brain as sources marked "
            "human. To keep them apart from the wiki, set brain.vault_namespace to another folder."
        )

    # The name of a page that is gone must not outlive it in the receipt.
    staying = [path for path in unwanted if (vault / path).exists()]
    files: list[Path | str] = [os.path.join(vault, path) for path in (*wanted, *staying)]
    files += [brain.root / AGENTS, brain.wiki / WIKI_MARKER, *wiki.renderer.own_files]
    counts = {f"pages_{outcome.value}": outcomes[outcome] for outcome in Outcome if outcome != Outcome.UNCHANGED}
    return Shown(files, counts | {"pages": snapshot.manifest.rows("wiki_pages")}, warnings)


def _place(brain: BrainFolder) -> str:
    """As the settings have it, so that moving the brain changes nothing."""
    return f"{brain.config.brain.vault}/{brain.config.brain.vault_namespace}"


def _left_behind(brain: BrainFolder, before: str | None) -> list[str]:
    old = brain.resolve(before) if before else None
    if old is None or old == brain.wiki.resolve() or not (old / WIKI_MARKER).exists():
        return []
    return [
        f"the wiki is now in {brain.wiki}. The old one, {old}, is no longer refreshed or read: move the pages that "
        "you wrote on to the same places in the new one, and delete the rest."
    ]
