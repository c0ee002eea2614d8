"""Brings the wiki's folder in line with a snapshot, touching only the pages that differ."""

from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

import polars as pl

from brain_pipeline.config.folder import WIKI_MARKER, BrainFolder
from brain_pipeline.core.files import signature_of
from brain_pipeline.core.names import fold
from brain_pipeline.core.plurals import counted
from brain_pipeline.core.progress import Progress
from brain_pipeline.lake.delta import DerivedDelta
from brain_pipeline.lake.tables import to_parquet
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
    WRITTEN_ON,
    claim_folder,
    ledger_file,
    lies_in,
    listing_digest,
    present_pages,
    read_ledger,
    remove_leftovers,
    touched_pages,
    unrecorded_pages,
    write_ledger,
)
from brain_pipeline.wiki.site import Wiki

PAGES = "pages"
"""The step under which the delta keeps the pages' hashes."""


def sync_wiki(snapshot: Snapshot, progress: Progress, *, allow_empty: bool = False) -> ProjectionResult:
    """The run's listing of the folder may be old. That is safe, as a page is read again before it is replaced."""
    brain, vault = snapshot.brain, snapshot.brain.vault
    present = present_pages(brain) if snapshot.wiki_files is None else snapshot.wiki_files
    warnings = _prepare(snapshot, present)
    wiki, last = Wiki(snapshot), read_ledger(brain)
    paths, stamp = wiki.paths(), wiki.renderer.stamp
    unwanted, arriving = unmatched(paths.to_list(), present)
    due = {*arriving, *unrecorded_pages(brain, present)} - unwanted
    # Without last time's hashes, every page is rendered and compared.
    earlier = _earlier_hashes(brain, warnings) if last.get("stamp") == stamp else None
    derived, delta = DerivedDelta(earlier), snapshot.delta
    if earlier is None or (delta and last["shows"] != delta.before.id):
        delta = None
    wiki.narrow(delta, derived, due)
    due |= _changed_pages(wiki.fingerprints(), paths, derived)

    waiting = {path for path in due if lies_in(path, snapshot.untouchable_pages)}
    ledger = dict(present)
    for path in unwanted | waiting:
        ledger.pop(path, None)
    if waiting:
        due -= waiting
        # Each keeps whether it held a person's words, and has no hash, so that it is due when it is back.
        derived.forget(PAGES, waiting)
        ledger |= {} if allow_empty else {path: last["pages"][path] for path in waiting & last["pages"].keys()}

    unwanted.discard(f"{brain.config.brain.vault_namespace}/{LINT}")
    outcomes = Counter(_retire(wiki, snapshot, unwanted, arriving - waiting))
    _note_signatures(present, vault, dict.fromkeys(unwanted))
    progress.start("Writing the wiki", len(due))
    signatures: dict[str, str | None] = {}
    for path, page in wiki.pages(due):
        outcome, signatures[path] = put_page(vault / path, page)
        ledger[path] = signatures[path] or WRITTEN_ON
        outcomes[outcome] += 1
        progress.advance()
    _note_signatures(present, vault, signatures)
    put_page(brain.root / AGENTS, agents_page(wiki.renderer, snapshot))
    # A page that waits has no hash to keep, so the next run hashes all.
    shows, hashes = None if waiting else snapshot.manifest.id, b64encode(to_parquet(derived.hashes)).decode()
    write_ledger(brain, stamp=stamp, shows=shows, pages=ledger, hashes=hashes)

    files: list[Path | str] = [brain.root / AGENTS, brain.wiki / WIKI_MARKER, *wiki.renderer.own_files]
    files += (vault / path for path in snapshot.untouchable_pages - waiting)
    counts = {f"pages_{outcome.value}": outcomes[outcome] for outcome in Outcome if outcome != Outcome.UNCHANGED}
    # Without a listing the wiki stays due. A page may come back without any sign of change.
    listing = None if waiting else listing_digest(brain, present)
    return ProjectionResult(files, counts | {"pages": snapshot.manifest.rows("wiki_pages")}, warnings, listing)


def unmatched(paths: Iterable[str], present: dict[str, str]) -> tuple[set[str], set[str]]:
    """The files that are none of these pages, and the pages that have no file."""
    odd = set(paths)
    odd.symmetric_difference_update(present)
    missing = odd.difference(present)
    return odd - missing, missing


def _changed_pages(fresh: pl.DataFrame, paths: pl.Series, derived: DerivedDelta) -> set[str]:
    """Of all the wiki's `paths`, the `fresh` ones have just been hashed. One that has no hash always counts."""
    skipped = paths.filter(~paths.is_in(fresh["path"].implode()))
    changed = derived.changed(PAGES, "path", fresh.drop_nulls(), skipped=skipped)
    return set(fresh.filter(pl.col("hash").is_null() | pl.col("path").is_in(changed.implode()))["path"].to_list())


def _earlier_hashes(brain: BrainFolder, warnings: list[str]) -> pl.DataFrame | None:
    try:
        return pl.read_parquet(b64decode(read_ledger(brain)["hashes"]))
    except (KeyError, ValueError, pl.exceptions.PolarsError):
        warnings.append(f"{ledger_file(brain)} was damaged, so every page was compared, and it was written anew.")
        return None


def _prepare(snapshot: Snapshot, present: dict[str, str]) -> list[str]:
    """Make the folder this brain's wiki. Returns what to tell its owner."""
    brain = snapshot.brain
    warnings, is_first = [], not (brain.wiki / WIKI_MARKER).exists()
    claim_folder(brain)
    if snapshot.delta is None:  # With one, the last run came to its end.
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
