"""Looks up the text of each picture that a parser wants, and runs OCR on the rest. Results are kept as they arrive."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from functools import cached_property, partial
from queue import SimpleQueue
from typing import TYPE_CHECKING

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.child_process import ChildProcess, Interrupted
from brain_pipeline.core.fanout import Parallelism, cores, fan_out
from brain_pipeline.core.hashing import digest
from brain_pipeline.core.progress import Progress
from brain_pipeline.models.hub import ModelFiles
from brain_pipeline.models.results import ResultStore
from brain_pipeline.sources.pictures import Picture, recognise
from brain_pipeline.sources.reader import Reader, Waiting
from brain_pipeline.sources.scanned import ScannedSource

if TYPE_CHECKING:
    from brain_pipeline.models.ocr import OwnModel

RECIPE_VERSION = 1
"""Raise this when other models, or pictures drawn another way, are worth reading every scan again."""
MAX_PROCESSES = 8
"""Each takes about a gigabyte."""


def ocr_recipe(brain: BrainFolder) -> str | None:
    """None if OCR is off."""
    files = _own_files(brain)
    return digest("ocr", RECIPE_VERSION, files and (files.name, files.revision))[:16] if brain.config.has_ocr else None


class OcrCache:
    """A result's key is `SOURCE#PICTURE`, each a hash, so `gc` keeps it for as long as it keeps the source."""

    def __init__(self, brain: BrainFolder, progress: Progress, *, dry_run: bool = False) -> None:
        self._brain, self._progress, self.dry_run = brain, progress, dry_run
        self._store, self._recipe = ResultStore(brain.cache / "ocr.sqlite"), ocr_recipe(brain) or ""
        self.pages_left = 0
        """What a dry run has not read."""

    def fill(self, waiting: Sequence[Waiting], reader: Reader) -> list[Waiting]:
        """Returns the sources to parse again. A dry run reads and stores nothing, and so leaves some out."""
        missing: dict[str, tuple[ScannedSource, Picture]] = {}
        for found, pictures in waiting:
            missing |= {picture.key: (found, picture) for picture in pictures if picture.key not in self._keys}
        if self.dry_run:
            self.pages_left = len(missing)
            return [each for each in waiting if not any(picture.key in missing for picture in each.pictures)]
        if missing:
            self._recognise(list(missing.values()), reader)
        for each in waiting:  # An attachment's text is now held by its mailbox's new version too.
            keys = {key: _key(each.found, key) for key in self._known(each)}
            if new := set(keys.values()) - self._store.held(self._recipe, keys.values()):
                self._store.put(self._recipe, {keys[k]: v for k, v in self.results([each]).items() if keys[k] in new})
        return list(waiting)

    def results(self, waiting: Sequence[Waiting]) -> dict[str, bytes]:
        """By picture. One over which OCR hung or crashed has none."""
        stored = self._store.get(self._recipe, (self._keys[key] for each in waiting for key in self._known(each)))
        return {key.partition("#")[2]: value for key, value in stored.items()}

    @cached_property
    def _keys(self) -> dict[str, str]:
        return {key.partition("#")[2]: key for key in self._store.keys(self._recipe)}

    def _known(self, waiting: Waiting) -> list[str]:
        return [picture.key for picture in waiting.pictures if picture.key in self._keys]

    def _recognise(self, pictures: list[tuple[ScannedSource, Picture]], reader: Reader) -> None:
        """In child processes, as a damaged picture may crash its decoder. The time limit is for each page."""
        own = self._own_model()
        self._progress.start("Reading scans and pictures (OCR)", len(pictures))
        with ExitStack() as stack:
            idle: SimpleQueue[ChildProcess] = SimpleQueue()
            for _ in range(min(cores(), MAX_PROCESSES)):
                idle.put(stack.enter_context(ChildProcess()))
            work = partial(_in_a_child, idle, own, reader)
            done = stack.enter_context(closing(fan_out(work, _with_bytes(pictures, reader), Parallelism.THREADS)))
            for (found, picture), result in zip(pictures, done, strict=True):
                if result is not None:
                    self._keys[picture.key] = _key(found, picture.key)
                    self._store.put(self._recipe, {self._keys[picture.key]: result})
                self._progress.advance()

    def _own_model(self) -> "OwnModel | None":
        from brain_pipeline.models.ocr import OwnModel

        if (files := _own_files(self._brain)) is None:
            return None
        return OwnModel(files.require("model.onnx", progress=self._progress), files.require("keys.txt"))


def _own_files(brain: BrainFolder) -> ModelFiles | None:
    name = brain.config.sources.ocr_model
    return ModelFiles.named(name, brain.root, "unset sources.ocr_model") if name else None


def _key(found: ScannedSource, picture_key: str) -> str:
    return f"{found.content_hash}#{picture_key}"


def _with_bytes(pictures: list[tuple[ScannedSource, Picture]], reader: Reader) -> Iterator[tuple[str, Picture]]:
    """One source at a time is in memory. One that has changed since it was parsed gives no bytes."""
    sources = {found.source_id: found for found, picture in pictures if not picture.data}
    loaded = (batch[0] for batch in reader.load_each([found] for found in sources.values()))
    current, data = None, b""
    for found, picture in pictures:
        if not picture.data and found.source_id != current:
            current, (_, data, _) = found.source_id, next(loaded)
        is_own = not picture.data and found.content_hash == picture.content_hash
        yield found.source_id, picture._replace(data=data) if is_own else picture


def _in_a_child(
    idle: SimpleQueue[ChildProcess], own: "OwnModel | None", reader: Reader, item: tuple[str, Picture]
) -> bytes | None:
    source_id, picture = item
    child, seconds = idle.get(), reader.settings.for_source(source_id).timeout_seconds
    try:
        return child.call(seconds, recognise, picture, own) if picture.data else None
    except Interrupted:
        return None
    finally:
        idle.put(child)
