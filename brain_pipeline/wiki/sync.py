"""Brings the wiki's folder in line with a snapshot, touching only the pages that differ."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from brain_pipeline.config.folder import WIKI_MARKER, BrainFolder
from brain_pipeline.core.files import signature_of
from brain_pipeline.core.names import fold
from brain_pipeline.core.plurals import counted
from brain_pipeline.core.progress import Progress
from brain_pipeline.lake.receipts import read_note, write_note
from brain_pipeline.snapshot import ProjectionResult, Snapshot
from brain_pipeline.wiki.overviews import (
    AGENTS,
    agents_page,
    retired_page,
)
from brain_pipeline.wiki.page_files import Outcome, put_page, respell_page, retire_page
from brain_pipeline.wiki.relocation import move_in
from brain_pipeline.wiki.scan import (
    LINT,
    claim_folder,
    ledger_file,
    lies_in,
    listing_digest,
    present_pages,
    remove_leftovers,
    touched_pages,
)
from brain_pipeline.wiki.site import Wiki


def sync_wiki(snapshot: Snapshot, progress: Progress, *, allow_empty: bool = False) -> ProjectionResult:
    """The run's listing of the folder may be old. That is safe, as a page is read again before it is replaced."""
    brain, vault = snapshot.brain, snapshot.brain.vault
    present = present_pages(brain) if snapshot.wiki_files is None else snapshot.wiki_files
    warnings = _prepare(brain, present)
    wiki = Wiki(snapshot)
    wanted, stamp, note = wiki.fingerprints(), wiki.renderer.stamp, read_note(ledger_file(brain))
    # Without the ledger, every page is rendered and compared.
    known = note["pages"] if note.get("stamp") == stamp else {}
    ledger = {path: f"{mark} {present.get(path)}" for path, mark in wanted.items()}
    due = {path for path, mark in wanted.items() if mark is None or path not in present}
    due.update(path for path, entry in ledger.items() if known.get(path) != entry)

    if waiting := {path for path in due if lies_in(path, snapshot.untouchable_pages)}:
        due -= waiting
        # Each keeps whether it held a person's words, under a hash that makes it due when it is back.
        last = {} if allow_empty else note.get("pages", {})
        ledger = {path: entry for path, entry in ledger.items() if path not in waiting}
        ledger |= {path: f"away {last[path].partition(' ')[2]}" for path in waiting & last.keys()}

    lint = f"{brain.config.brain.vault_namespace}/{LINT}"
    unwanted = present.keys() - wanted.keys() - {lint}
    outcomes = Counter(_retire(wiki, snapshot, unwanted, due - present.keys()))
    _note_signatures(present, vault, dict.fromkeys(unwanted))
    progress.start("Writing the wiki", len(due))
    signatures: dict[str, str | None] = {}
    for path, page in wiki.pages(due):
        outcome, signatures[path] = put_page(vault / path, page)
        ledger[path] = f"{wanted[path]} {signatures[path]}"
        outcomes[outcome] += 1
        progress.advance()
    _note_signatures(present, vault, signatures)
    put_page(brain.root / AGENTS, agents_page(wiki.renderer, snapshot))
    write_note(ledger_file(brain), {"stamp": stamp, "pages": ledger})

    files: list[Path | str] = [brain.root / AGENTS, brain.wiki / WIKI_MARKER, *wiki.renderer.own_files]
    files += (vault / path for path in snapshot.untouchable_pages - waiting)
    counts = {f"pages_{outcome.value}": outcomes[outcome] for outcome in Outcome if outcome != Outcome.UNCHANGED}
    # Without a listing the wiki stays due. A page may come back without any sign of change.
    listing = None if waiting else listing_digest(brain, present)
    return ProjectionResult(files, counts | {"pages": snapshot.manifest.rows("wiki_pages")}, warnings, listing)


def _prepare(brain: BrainFolder, present: dict[str, str]) -> list[str]:
    """Make the folder this brain's wiki. Returns what to tell its owner."""
    warnings, is_first = [], not (brain.wiki / WIKI_MARKER).exists()
    claim_folder(brain)
    remove_leftovers(brain)
    if is_first and (theirs := sum(not written.is_generated for _, _, written in touched_pages(brain, present))):
        warnings.append(
            f"{brain.wiki} already held {counted(theirs, 'page')}. Such pages stay as they are, and enter the brain as "
            "sources marked human. To keep them apart from the wiki, set brain.vault_namespace to another folder."
        )
    if moved := move_in(brain):
        present.update(present_pages(brain))
    return warnings + moved


def _retire(wiki: Wiki, snapshot: Snapshot, unwanted: set[str], arriving: set[str]) -> Iterator[Outcome]:
    vault = snapshot.brain.vault
    twins = {fold(path): path for path in arriving} if unwanted else {}
    for path in sorted(unwanted):
        twin = twins.get(fold(path))
        if (vault / path).exists() and not (twin and respell_page(vault / path, vault / twin)):
            yield retire_page(vault / path, partial(retired_page, wiki.renderer, snapshot, path))[0]


def _note_signatures(present: dict[str, str], vault: Path, signatures: Mapping[str, str | None]) -> None:
    for path, known in signatures.items():
        if signature := known or signature_of(vault / path):
            present[path] = signature
        else:
            present.pop(path, None)
