"""Clears the wiki's old folder after `brain.vault` or `brain.vault_namespace` has changed."""

import os
import shutil
from itertools import count
from pathlib import Path

from brain_pipeline.config.folder import WIKI_MARKER, BrainFolder
from brain_pipeline.lake.receipts import read_note, write_note
from brain_pipeline.wiki.page import read_page
from brain_pipeline.wiki.scan import owner_of, present_pages, remove_leftovers

MAX_PAGES_NAMED = 3


def former_place(brain: BrainFolder) -> BrainFolder | None:
    """The brain with the settings of its last wiki, if that still lies somewhere else."""
    settings = brain.config.brain.model_copy(update=read_note(_note(brain)))
    former = BrainFolder(brain.root, brain.config.model_copy(update={"brain": settings}))
    if owner_of(former) != settings.id or (brain.wiki.exists() and brain.wiki.samefile(former.wiki)):
        return None
    return former


def move_in(brain: BrainFolder) -> list[str]:
    """Bring along the generated pages that people wrote on, and remove the others. Returns what to tell them."""
    former = former_place(brain)
    warnings = [_clear(former, brain.wiki)] if former else []
    # As the settings have it, so that moving the brain changes nothing.
    write_note(_note(brain), brain.config.brain.model_dump(include={"vault", "vault_namespace"}))
    return warnings


def _clear(former: BrainFolder, wiki: Path) -> str:
    """A page of a person's own stays, because the folder may have been theirs before it was the wiki."""
    old, vault, moved, staying = former.wiki, former.vault, 0, []
    folders = {old}
    remove_leftovers(former)
    for path in sorted(present_pages(former)):
        file = vault / path
        written = read_page(file.read_bytes(), file.name)
        if not written.is_generated:
            staying.append(file.relative_to(old).as_posix())
            continue
        folders.add(file.parent)
        if written.has_words:
            shutil.move(file, _vacant(wiki / file.relative_to(old)))
            moved += 1
        else:
            file.unlink()
    (old / WIKI_MARKER).unlink()
    for folder in sorted(folders, reverse=True):
        if not os.listdir(folder):
            folder.rmdir()
    message = f"the wiki has moved from {old} to {wiki}, with the {moved} pages that were written on."
    if staying:
        message += (
            f" Pages of your own ({len(staying)}), such as {', '.join(staying[:MAX_PAGES_NAMED])}, stay where they "
            "were. Unless that is a source folder, move them into the new wiki to keep them in the graph."
        )
    return message


def _vacant(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    names = (path.with_stem(f"{path.stem} {number}") if number else path for number in count())
    return next(name for name in names if not name.exists())


def _note(brain: BrainFolder) -> Path:
    return brain.state / "wiki-place.json"
