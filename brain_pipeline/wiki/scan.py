"""Lists the wiki's pages, and reads those that a person may have edited.

A page whose file signature is unchanged since we wrote it, with nobody's words on it, is not read.
"""

import os
from collections.abc import Callable, Container, Iterator, Mapping
from pathlib import Path
from typing import Any
from zlib import crc32

from pydantic_core import to_json

from brain_pipeline.config.folder import WIKI_MARKER, BrainFolder
from brain_pipeline.core.errors import BrainError
from brain_pipeline.core.files import TEMPORARY_PREFIX, signature, signature_of, write_atomically
from brain_pipeline.lake.receipts import read_note
from brain_pipeline.sources.away import IN_THE_CLOUD, cause_of, placeholder_for
from brain_pipeline.wiki.page import PageText, read_page

LINT = "lint.md"
"""The one page that the lint report writes, and not the wiki."""
WRITTEN_ON = "None"
"""Stands for the signature of a page that a person has written on."""

_ledgers: dict[Path, tuple[str | None, Mapping[str, Any]]] = {}
"""Each ledger as it was last read or written, with its file's signature then. A run asks for it several times."""


def ledger_file(brain: BrainFolder) -> Path:
    """The record of what we wrote: `pages`, the `hashes` of the rows behind them, and the snapshot that it `shows`.

    `pages` maps a path to the signature of its file, or to `WRITTEN_ON`. `hashes` are those of a `DerivedDelta`, as
    Parquet in Base64. They vouch for the files only together with the signatures, so one file holds both.
    """
    return brain.state / "wiki.json"


def write_ledger(brain: BrainFolder, **ledger: object) -> None:
    write_atomically(path := ledger_file(brain), to_json(ledger), durable=False)
    _ledgers[path] = signature_of(path), ledger


def read_ledger(brain: BrainFolder) -> Mapping[str, Any]:
    now, known = signature_of(path := ledger_file(brain)), _ledgers.get(path)
    if known is None or known[0] != now:
        known = _ledgers[path] = now, {"pages": {}} | read_note(path)
    return known[1]


def written_pages(brain: BrainFolder) -> dict[str, bool]:
    """Each page of the last compile, and whether a person had written on it. Format 1 has a hash before the entry."""
    return {path: entry.endswith(WRITTEN_ON) for path, entry in read_ledger(brain)["pages"].items()}


def unrecorded_pages(brain: BrainFolder, present: Mapping[str, str]) -> list[str]:
    """Those that are not known to hold generated text alone."""
    recorded = read_ledger(brain)["pages"].get
    return [path for path, signature in present.items() if recorded(path) != signature]


def lies_in(path: str, places: Container[str]) -> str:
    """Which of some pages and folders a page is, or lies in; empty if none."""
    while path and path not in places:
        path = path.rpartition("/")[0]
    return path


def owner_of(brain: BrainFolder) -> str:
    """The id of the brain that has claimed the wiki's folder, if any has."""
    marker = brain.wiki / WIKI_MARKER
    return marker.read_text(encoding="utf-8", errors="replace").strip() if os.path.isfile(marker) else ""


def is_claimed_by_another(brain: BrainFolder) -> bool:
    return owner_of(brain) not in ("", brain.config.brain.id)


def claim_folder(brain: BrainFolder) -> None:
    """Mark the folder as this brain's. Two brains in one folder would each remove the other's pages."""
    marker = brain.wiki / WIKI_MARKER
    if is_claimed_by_another(brain):
        raise BrainError(
            f"{brain.wiki} is another brain's wiki. Set brain.vault_namespace to another folder, or delete {marker} "
            "if that brain is gone."
        )
    if not owner_of(brain):
        write_atomically(marker, f"{brain.config.brain.id}\n")


def present_pages(brain: BrainFolder, unreachable: dict[str, str] | None = None) -> dict[str, str]:
    """The signature of each Markdown file, by its path in the vault.

    `unreachable` is given the pages and folders that cannot be looked at, each with the cause.
    """
    present, vault, causes = {}, brain.vault, {} if unreachable is None else unreachable

    def note(error: OSError) -> None:
        if os.path.islink(error.filename) or not isinstance(error, FileNotFoundError | NotADirectoryError):
            causes[Path(error.filename).relative_to(vault).as_posix()] = cause_of(error, error.filename)

    for folder, names in _walk(brain, note):
        prefix = Path(folder).relative_to(vault).as_posix()
        for name in names:
            if name[0] != ".":
                try:
                    status = os.stat(f"{folder}/{name}")
                except OSError as error:
                    note(error)
                    continue
                if name.endswith(".md"):
                    present[f"{prefix}/{name}"] = signature(status)
            elif (page := placeholder_for(name)) and page not in names:
                causes[f"{prefix}/{page}"] = IN_THE_CLOUD
    return present


def listing_digest(brain: BrainFolder, present: dict[str, str]) -> str:
    """It changes when a page does, comes or goes. The lint page has a receipt of its own."""
    lint = f"{brain.config.brain.vault_namespace}/{LINT}"
    marks = (f"{path} {mark}".encode("utf-8", "surrogatepass") for path, mark in present.items() if path != lint)
    return str(sum(map(crc32, marks)))


def remove_leftovers(brain: BrainFolder) -> None:
    """Delete the temporary files of a run that was killed while it wrote pages."""
    for folder, names in _walk(brain):
        for name in names:
            if name.startswith(TEMPORARY_PREFIX):
                os.unlink(f"{folder}/{name}")


def _walk(brain: BrainFolder, on_error: Callable[[OSError], None] | None = None) -> Iterator[tuple[str, list[str]]]:
    """A link to a folder is followed if pages were written there: a person has moved them, and linked them back."""

    def is_entered(path: Path) -> bool:
        if path.name[0] == "." or os.path.exists(path / WIKI_MARKER):
            return False
        inside = f"{path.relative_to(brain.vault).as_posix()}/"
        return not os.path.islink(path) or any(page.startswith(inside) for page in written_pages(brain))

    for folder, folders, names in os.walk(brain.wiki, onerror=on_error, followlinks=True):
        folders[:] = [name for name in folders if is_entered(Path(folder, name))]
        yield folder, names


def touched_pages(
    brain: BrainFolder, present: dict[str, str], unreachable: dict[str, str] | None = None
) -> Iterator[tuple[str, bytes, PageText]]:
    """Each page that may hold a person's words, with its path in the vault and its bytes.

    One that cannot be read is noted in `unreachable`, and is an error without that.
    """
    vault = brain.vault
    for path in sorted(unrecorded_pages(brain, present)):
        try:
            content = (vault / path).read_bytes()
        except FileNotFoundError:
            continue
        except OSError as error:
            if unreachable is None:
                raise BrainError(
                    f"cannot read the wiki page {vault / path}: {error.strerror}. Check its permissions."
                ) from error
            unreachable[path] = cause_of(error, vault / path)
            continue
        if content.strip():
            yield path, content, read_page(content, path.rpartition("/")[2])
