"""Asks whom each short name means, in the sources where the answer may differ from last time's."""

from collections.abc import Mapping, Sequence

import polars as pl

from brain_pipeline.domains.spec import Domain
from brain_pipeline.extraction.kinds import DEFINED, TITLES
from brain_pipeline.lake.delta import Due
from brain_pipeline.lake.frames import looked_up
from brain_pipeline.linking.context import IS_LISTED, IS_SPEAKER
from brain_pipeline.linking.decisions import Decisions
from brain_pipeline.linking.full_names import Name
from brain_pipeline.linking.ids import key_of
from brain_pipeline.linking.keys import mapped
from brain_pipeline.linking.memo import Memo
from brain_pipeline.linking.short_names import RECENT_DAYS, SEVERAL, Circles, Directory, Use
from brain_pipeline.schema.facts import Role
from brain_pipeline.schema.memo_tables import NAME_MEANINGS

IS_MEMBER = IS_LISTED | (IS_SPEAKER & (pl.col("type_confidence") >= DEFINED))
IS_TITLED = pl.col("key").str.contains(rf"^(?:{'|'.join(TITLES)})-")
IN_NOTES = ~pl.col("in_article") & ~pl.col("in_excerpt")
"""An excerpt counts as an article here, or an abstract's "ELISA" would be the one Elisa of the library."""
USE = ("source_id", "day", "key", "name")
_IS_PRESENT = pl.col("role").eq_missing(Role.PRESENT.value) | (IS_SPEAKER & IS_MEMBER)


def meanings(
    names: pl.DataFrame,
    keys: pl.DataFrame,
    people: Mapping[str, Sequence[Name]],
    sexes: Mapping[str, str],
    decisions: Decisions,
    domain: Domain,
    memo: Memo,
) -> pl.DataFrame:
    """Whom each short name `meant`, in each source and on each day."""
    named = names.select("source_id", "day", "key", "role", "type_confidence").filter(pl.col("key").is_in(list(people)))
    named, circles = named.select("source_id", "day", person="key", is_present=_IS_PRESENT).unique(), Circles()
    for source_id, day, person, is_present in named.iter_rows():
        circles.add(source_id, day, person, is_present=is_present)
    merged = {key_of(each): key_of(decisions.survivor(each)) for each in decisions.merges}
    directory = Directory(people, sexes, circles, merged)

    def resolved(uses: pl.DataFrame) -> pl.DataFrame:
        found: list[str | None] = []
        for use in map(Use._make, uses.iter_rows()):
            meant = directory.meaning(use)
            # Whoever it was on a list, they were there, so that name stays as it is.
            if (use.is_listed and meant == SEVERAL) or (meant and decisions.keeps_apart(use.key, meant, domain)):
                meant = None
            elif meant and use.is_listed:
                circles.add(use.source_id, use.day, meant, is_present=use.is_present)
            found.append(meant)
        return uses.with_columns(meant=pl.Series(found, dtype=pl.String)).drop_nulls("meant")

    uses = _uses(names, keys, directory, {*people, *decisions.settled_keys}, circles)
    # Names on lists are few. They come first, the longest leading, as each says who was present for all that follow.
    listed = resolved(uses.filter("is_listed").sort(-pl.col("key").str.len_chars().cast(pl.Int64), *USE))
    named = pl.concat([named, listed.select("source_id", "day", person="meant", is_present="is_present")])
    others = uses.filter(is_listed=False)
    is_due = _due_sources(others, named, directory, decisions, memo).has("source_id")
    kept = memo.patch_and_store(NAME_MEANINGS, is_due, resolved(others.filter(is_due)))
    return pl.concat([NAME_MEANINGS.conform(listed), kept])


def _due_sources(
    uses: pl.DataFrame, named: pl.DataFrame, directory: Directory, decisions: Decisions, memo: Memo
) -> Due:
    """A meaning depends on whom the name fits, on whom its source has `named`, and on who was named in those weeks."""
    short = uses.drop("source_id", "day").unique()
    fits = pl.Series((directory.describe_fits(Use("", None, *row)) for row in short.iter_rows()), dtype=pl.String)
    asked = looked_up(uses, short.with_columns(fits=fits.hash()), *short.columns)
    described = named.with_columns(mapped("person", {key: directory.describe(key) for key in named["person"].unique()}))
    due = memo.derived.due("meanings", "source_id", asked, described, setting=sorted(decisions.dismissed))

    # The days that are recent to one lie in its own period or the next on either side.
    period = pl.col("day").cast(pl.Int64) // RECENT_DAYS
    recent = named.select("person", "day", period=period).drop_nulls().unique()
    changed = memo.derived.due("recent people", "period", recent)
    return due | Due.of(uses.filter(pl.any_horizontal(changed.has(period + step) for step in (-1, 0, 1)))["source_id"])


def _uses(
    names: pl.DataFrame, keys: pl.DataFrame, directory: Directory, fixed: set[str], circles: Circles
) -> pl.DataFrame:
    """The names that may be short for a person's, with the fields of `Use`."""
    is_personal = (pl.col("support") >= pl.col("against")) | (pl.col("against") < 200) | pl.col("is_member")
    free = keys.filter(~pl.col("is_titled"), ~pl.col("key").is_in(list(fixed))).select("key", is_personal=is_personal)
    meetings = [source_id for (source_id, _), present in circles.present.items() if present]
    key, anywhere = pl.col("key"), [*directory.anywhere, *keys.filter(IS_TITLED)["key"]]
    in_meeting = pl.col("source_id").is_in(pl.Series(meetings, dtype=pl.String).implode())
    is_abbreviated = pl.col("name").str.contains(r"@|^\w[. ]+\w(?:\W|$)| \w\.?$")
    may_be_short = (
        (key.is_in(list(directory.as_label_only)) & IS_SPEAKER)
        | (key.is_in(list(directory.in_notes_only)) & IN_NOTES)
        | key.is_in(anywhere)
        | is_abbreviated
        | (in_meeting & ~key.str.strip_suffix("-i").str.contains("-", literal=True))
    )
    return (
        names.select(*USE, "kind", "in_article", "in_excerpt", "role", "type_confidence")
        # A quicker test first, which leaves few of a library's facts.
        .filter(IN_NOTES | IS_SPEAKER | in_meeting | key.is_in(anywhere) | is_abbreviated)
        .filter(may_be_short, kind="node")
        .with_columns(in_article=~IN_NOTES, is_listed=IS_LISTED, is_present=_IS_PRESENT, is_speaker=IS_SPEAKER)
        .group_by(USE)
        .agg(pl.any("in_article", "is_listed", "is_present", "is_speaker"))
        .join(free, on="key")
    )
