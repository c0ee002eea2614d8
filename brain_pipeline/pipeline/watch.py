"""Decides when a brain's files have changed and settled. It runs in a sensor, so it writes nothing and reads little."""

import os
from dataclasses import dataclass, replace

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.errors import BrainError, describe
from brain_pipeline.core.files import signature_of
from brain_pipeline.core.hashing import digest
from brain_pipeline.pipeline.inputs import Inputs
from brain_pipeline.pipeline.stages import STAGES
from brain_pipeline.sources.scan import glance

RETRIES_AFTER_S = (120, 600, 3600)
"""The waits for a compile that failed or was stopped. The last one repeats."""
JOURNAL_EVERY_S = 300
"""Agents may write all the time, so the journal is compiled at intervals, and is not waited for to settle."""
MAX_BYTES_TO_HASH = 200_000_000


@dataclass(frozen=True)
class Watch:
    """What the sensor remembers of one brain."""

    seen: str = ""
    seen_since: float = 0
    judged: str = ""
    """The files as they were when a compile was last asked for, or found needless."""
    judged_at: float = 0
    journal_seq: int = 0
    tries: int = 0
    """The compiles that were asked for since the files changed or the brain was up to date."""


def look(brain: BrainFolder, before: Watch, now: float, *, is_busy: bool = False) -> tuple[Watch, bool]:
    """Returns what to remember, and whether to compile."""
    try:
        inputs = Inputs(brain)
        files, unread_bytes = glance(brain, inputs.parsers)
        # With HEAD in it, the outputs follow a `snapshot` that was materialized alone.
        seen, journal_seq = digest(files, _other_inputs(brain), inputs.lake.head_id()), inputs.journal_seq
    except (BrainError, OSError) as error:
        # The run fails in the same way, where a person will see it.
        seen, unread_bytes, journal_seq = digest(describe(error)), 0, before.journal_seq
    watch = before if seen == before.seen else replace(before, seen=seen, seen_since=now, tries=0)
    rest_s = RETRIES_AFTER_S[watch.tries - 1 if 0 < watch.tries < len(RETRIES_AFTER_S) else -1]
    if journal_seq != watch.journal_seq:
        rest_s = JOURNAL_EVERY_S
    is_news = seen != watch.judged or now - watch.judged_at >= rest_s
    if is_busy or not is_news or now - watch.seen_since < brain.config.automation.settle_seconds:
        return watch, False
    is_due = unread_bytes > MAX_BYTES_TO_HASH or not _is_up_to_date(brain)
    tries = watch.tries + 1 if is_due else 0
    return replace(watch, judged=seen, judged_at=now, journal_seq=journal_seq, tries=tries), is_due


def _is_up_to_date(brain: BrainFolder) -> bool:
    """Pending chunks are no reason to compile: a cap that a person's command reached must not be spent again."""
    try:
        inputs = Inputs(brain)
        return inputs.is_current(STAGES["snapshot"]) and inputs.projections_are_current()
    except (BrainError, OSError):
        return False


def _other_inputs(brain: BrainFolder) -> list[object]:
    """The settings, the prompts, and the wiki's pages, on which people write notes."""
    paths = [
        os.path.join(folder, name)
        for root in (brain.root / "prompts", brain.wiki)
        for folder, _, names in os.walk(root)
        for name in names
        if name.endswith(".md")
    ]
    return [brain.config.model_dump(mode="json"), [(ascii(path), signature_of(path)) for path in sorted(paths)]]
