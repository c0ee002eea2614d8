"""Tells what is out of reach from what was deleted. A source that is away keeps its rows of the last snapshot."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.errors import BrainError
from brain_pipeline.core.plurals import counted
from brain_pipeline.lake.receipts import read_note, write_note
from brain_pipeline.schema.reports import Away

if TYPE_CHECKING:
    import polars as pl

IN_THE_CLOUD = "iCloud has left only a placeholder"
CUT_TO_NOTHING = "it has 0 bytes, as when a sync has not finished"
MAX_NAMED = 10

_PLACEHOLDER = re.compile(r"\.(.+)\.icloud", re.DOTALL)


class NotDownloaded(OSError):
    """A file for which only a placeholder is on this machine."""


class NotMounted(OSError):
    """An empty folder where a link leads or a drive was mounted. It is no fault unless files were read from it."""


class Unreachable(NamedTuple):
    """A file or folder that cannot be read now."""

    source_id: str
    """The file's, or what those in the folder begin with, without the last slash."""
    location: str
    cause: str
    is_missed: bool = False
    """It counts as away even if the snapshot has no source from it."""
    needed_by: tuple[str, ...] = ()
    """The sources that cannot be read rightly without it, such as Slack's days without the list of users."""


def placeholder_for(name: str) -> str | None:
    """The name of the file that iCloud has taken off this machine, if this one stands in its place."""
    found = _PLACEHOLDER.fullmatch(name)
    return found[1] if found else None


def cause_of(error: OSError, location: str | Path) -> str:
    if isinstance(error, FileNotFoundError) and os.path.islink(location):
        return f"it is a link to {storable_path(os.readlink(location))}, which is missing"
    return error.strerror or str(error)


def storable_path(path: str) -> str:
    """A name that is not valid UTF-8 cannot stand in a table as it is."""
    return path if path.isascii() else os.fsencode(path).decode(errors="backslashreplace")


def held_sources(sources: "pl.DataFrame", places: Iterable[Unreachable]) -> "pl.DataFrame":
    """The rows of `sources` that were read from these places, each with the `place` that it is or lies in.

    Those that need such a source come too, with no place.
    """
    import polars as pl

    places = list(places)
    ids, needed = {place.source_id for place in places}, [place.source_id for place in places if place.needed_by]

    def place_of(source_id: str) -> str | None:
        while source_id and source_id not in ids:
            source_id = source_id.rpartition("/")[0]
        return source_id or None

    rows = sources.with_columns(place=pl.Series(list(map(place_of, sources["source_id"])), dtype=pl.String))
    # A place that could not be read before either has a row that says so, and no content to keep.
    is_inside = pl.col("source_id").str.strip_suffix("/") != pl.col("place")
    was_needed = pl.col("source_id").is_in(needed) & (pl.col("status") != "failed")
    held = rows.drop_nulls("place").filter(is_inside | was_needed | (pl.col("status") == "ok"))
    holding = set(held["source_id"])
    waiting = {key for place in places if place.source_id in holding for key in place.needed_by} - holding
    return pl.concat([held, rows.filter(pl.col("source_id").is_in(list(waiting)), status="ok")])


def away_warnings(away: list[Away]) -> list[str]:
    more = [f"and {len(away) - MAX_NAMED} more are away; `brain status --json` lists them."]
    return [each.message for each in away[:MAX_NAMED]] + (more if len(away) > MAX_NAMED else [])


def refuse_away(away: list[Away]) -> None:
    if away:
        details = "".join(f"\n  {warning}" for warning in away_warnings(away))
        raise BrainError(f"{counted(len(away), 'place')} cannot be reached, so --strict publishes nothing.{details}")


def last_away(brain: BrainFolder) -> list[Away]:
    """What the last compile found to be away."""
    return [Away(**each) for each in read_note(brain.state / "away.json").get("away", [])]


def note_away(brain: BrainFolder, away: list[Away]) -> None:
    if away != last_away(brain):
        write_note(brain.state / "away.json", {"away": [each.model_dump() for each in away]})
