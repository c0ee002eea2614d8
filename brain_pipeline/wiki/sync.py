"""Brings the wiki's folder in line with a snapshot, touching only the pages that differ."""

import os
from collections import Counter
from pathlib import Path

from brain_pipeline.config.folder import WIKI_MARKER, BrainFolder
from brain_pipeline.core.errors import BrainError
from brain_pipeline.core.files import TEMPORARY_PREFIX, signature_of, write_atomically
from brain_pipeline.core.hashing import code_version, digest
from brain_pipeline.core.progress import Progress
from brain_pipeline.lake.receipts import read_note, write_note
from brain_pipeline.snapshot import Shown, Snapshot
from brain_pipeline.wiki.contents import Contents
from brain_pipeline.wiki.overviews import INDEX, LINT, LOG, agents_page, index_page, log_page
from brain_pipeline.wiki.ownership import Outcome, put_page, remove_page
from brain_pipeline.wiki.render import node_page


def sync_wiki(snapshot: Snapshot, progress: Progress) -> Shown:
    brain, vault = snapshot.brain, snapshot.brain.vault
    claim_folder(brain)
    contents, namespace = Contents(snapshot.tables), brain.config.brain.vault_namespace
    wanted, present = contents.fingerprints(), _present(brain)
    overviews = {f"{namespace}/{INDEX}": index_page(snapshot, contents.pages), f"{namespace}/{LOG}": log_page(snapshot)}

    # The ledger has each page's fingerprint and its file's signature. Without it, every page is rendered and compared.
    ledger_file, stamp = brain.state / "wiki.json", digest(code_version("wiki"), snapshot.domain.fingerprint)
    note = read_note(ledger_file)
    ledger = note["pages"] if note.get("stamp") == stamp else {}
    due = {path for path, fingerprint in wanted.items() if ledger.get(path) != [fingerprint, present.get(path)]}

    outcomes: Counter[Outcome] = Counter()
    # Removal comes first: where the file system ignores case, an old page may hold a new page's name.
    for path in present.keys() - wanted.keys() - overviews.keys() - {f"{namespace}/{LINT}"}:
        outcomes[remove_page(vault / path)] += 1
    progress.start("Writing the wiki", len(due))
    for node in contents.of(due):
        outcomes[put_page(vault / node["path"], node_page(node, snapshot.domain))] += 1
        present[node["path"]] = signature_of(vault / node["path"])
        progress.advance()
    for path, page in overviews.items():
        outcomes[put_page(vault / path, page)] += 1
    put_page(brain.root / "CLAUDE.md", agents_page(snapshot))
    write_note(ledger_file, {"stamp": stamp, "pages": {path: [mark, present[path]] for path, mark in wanted.items()}})

    files: list[Path | str] = [os.path.join(vault, path) for path in (*wanted, *overviews)]
    counts = {f"pages_{outcome.value}": outcomes[outcome] for outcome in Outcome if outcome != Outcome.UNCHANGED}
    return Shown([*files, brain.root / "CLAUDE.md", brain.wiki / WIKI_MARKER], counts | {"pages": len(wanted)})


def claim_folder(brain: BrainFolder) -> None:
    """Two brains in one folder would each remove the other's pages."""
    marker, own = brain.wiki / WIKI_MARKER, brain.config.brain.id
    if not marker.exists():
        write_atomically(marker, f"{own}\n")
    elif marker.read_text(encoding="utf-8", errors="replace").strip() != own:
        raise BrainError(
            f"{brain.wiki} is another brain's wiki. Set brain.vault_namespace to another folder, or delete {marker} "
            "if that brain is gone."
        )


def _present(brain: BrainFolder) -> dict[str, str | None]:
    """The signature of each Markdown file in the wiki, by its path in the vault. Leftovers of a kill are removed."""
    present, vault = {}, brain.vault
    for folder, folders, names in os.walk(brain.wiki):
        folders[:] = [name for name in folders if not os.path.exists(os.path.join(folder, name, WIKI_MARKER))]
        prefix = Path(folder).relative_to(vault).as_posix()
        for name in names:
            if name.startswith(TEMPORARY_PREFIX):
                os.unlink(os.path.join(folder, name))
            elif name.endswith(".md") and (signature := signature_of(os.path.join(folder, name))):
                present[f"{prefix}/{name}"] = signature
    return dict(present)
