"""Moves the wiki out of its old folder after `brain.vault` or `brain.vault_namespace` has changed."""

import os
import shutil
from collections.abc import Collection, Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

from brain_pipeline.config.folder import WIKI_MARKER, BrainFolder
from brain_pipeline.lake.receipts import read_note, write_note
from brain_pipeline.wiki.page import PageText, read_page
from brain_pipeline.wiki.scan import is_claimed_by_another, owner_of, present_pages, remove_leftovers

MAX_PAGES_NAMED = 3


class Move(NamedTuple):
    """What will become of one page in the old folder."""

    file: Path
    target: Path | None
    """None for generated text alone, which is removed. A page of a person's own stays where it is, because the folder
    may have been theirs before it was the wiki."""
    content: bytes
    written: PageText


def planned_moves(brain: BrainFolder) -> Iterator[Move]:
    """This changes nothing, so that a scan can see the sources as they will be after the move."""
    if (former := former_place(brain)) is None:
        return
    taken: set[Path] = set()
    for path in sorted(present_pages(former)):
        file = former.vault / path
        written = read_page(content := file.read_bytes(), file.name)
        target = None if written.is_generated else file
        if written.is_generated and written.has_words:
            taken.add(target := _vacant(brain.wiki / file.relative_to(former.wiki), taken))
        yield Move(file, target, content, written)


def leaving_files(brain: BrainFolder) -> set[str]:
    """The files that the move takes out of the old folder. If that lies in a source folder, the rest are sources."""
    if (former := former_place(brain)) is None or is_claimed_by_another(brain):
        return set()
    return {str(former.wiki / WIKI_MARKER), *(str(m.file) for m in planned_moves(brain) if m.target != m.file)}


def move_in(brain: BrainFolder) -> list[str]:
    """Bring along the generated pages that people wrote on, and remove the others. Returns what to tell them."""
    former = former_place(brain)
    warnings = [_clear(former, brain)] if former else []
    # As the settings have it, so that moving the brain changes nothing.
    write_note(_note(brain), brain.config.brain.model_dump(include={"vault", "vault_namespace"}))
    return warnings


def last_place(brain: BrainFolder) -> BrainFolder | None:
    """The brain with the settings by which its wiki was last written, if that is known."""
    if not (place := read_note(_note(brain))):
        return None
    settings = brain.config.brain.model_copy(update=place)
    return BrainFolder(brain.root, brain.config.model_copy(update={"brain": settings}))


def former_place(brain: BrainFolder) -> BrainFolder | None:
    """The last place, if the wiki still lies there and the settings name another."""
    former = last_place(brain)
    if former is None or owner_of(former) != brain.config.brain.id:
        return None
    return None if brain.wiki.exists() and brain.wiki.samefile(former.wiki) else former


def _clear(former: BrainFolder, brain: BrainFolder) -> str:
    old, moved, staying = former.wiki, 0, []
    folders = {old}
    remove_leftovers(former)
    for file, target, _, _ in planned_moves(brain):
        if target == file:
            staying.append(file.relative_to(old).as_posix())
            continue
        folders.add(file.parent)
        if target:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(file, target)
            moved += 1
        else:
            file.unlink()
    (old / WIKI_MARKER).unlink()
    for folder in sorted(folders, reverse=True):
        if not os.listdir(folder):
            folder.rmdir()
    message = f"the wiki has moved from {old} to {brain.wiki}, with the {moved} pages that were written on."
    if staying:
        message += (
            f" Pages of your own ({len(staying)}), such as {', '.join(staying[:MAX_PAGES_NAMED])}, stay where they "
            "were. Unless that is a source folder, move them into the new wiki to keep them in the graph."
        )
    return message


def _vacant(path: Path, taken: Collection[Path]) -> Path:
    names = (path.with_stem(f"{path.stem} {number}") if number else path for number in count())
    return next(name for name in names if name not in taken and not name.exists())


def _note(brain: BrainFolder) -> Path:
    return brain.state / "wiki-place.json"
