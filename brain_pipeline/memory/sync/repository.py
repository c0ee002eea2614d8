"""Reads a git repository through the `git` program. It only reads what is committed, and never a working tree."""

import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from brain_pipeline.core.errors import BrainError
from brain_pipeline.core.fanout import batches
from brain_pipeline.schema.events import storable

TIMEOUT_S = 1800
BLOBS_PER_CALL = 200

_URL = re.compile(r"[a-z][a-z0-9+.-]*://|[\w.-]+@[\w.-]+:")
_DEFAULT_BRANCH = re.compile(rb"^ref: (refs/heads/\S+)\tHEAD$", re.MULTILINE)
_REGULAR_MODES = (b"100644", b"100755")
# A hook that runs `brain sync` has these set for its own repository.
_OF_ANOTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")


class Commit(NamedTuple):
    sha: str
    author: str
    at: datetime
    message: str


class Blob(NamedTuple):
    path: str
    sha: str
    size_bytes: int


def is_url(location: str) -> bool:
    return _URL.match(location) is not None


class Repository:
    def __init__(self, path: Path) -> None:
        if not path.is_dir():
            raise BrainError(f"{path} is not a folder. Set `repository` to a git repository's folder or URL.")
        self.path = path

    @classmethod
    def fetched(cls, url: str, copy: Path) -> Self:
        """Bring a bare copy of a remote repository up to date."""
        copy.mkdir(parents=True, exist_ok=True)
        repository = cls(copy)
        if (copy / "HEAD").exists():
            repository._git("fetch", "--quiet", "--prune", "--", url, "+refs/heads/*:refs/heads/*")
            # A fetch leaves HEAD at what was the default branch when the copy was made.
            if default := _DEFAULT_BRANCH.search(repository._git("ls-remote", "--symref", "--", url, "HEAD")):
                repository._git("symbolic-ref", "HEAD", os.fsdecode(default[1]))
        else:
            repository._git("clone", "--quiet", "--bare", "--", url, ".")
        return repository

    def resolve(self, branch: str | None) -> str | None:
        """The tip of a branch, or else of the current one. None if nothing is committed yet."""
        self._git("rev-parse", "--git-dir")
        tip = self._git(
            "rev-parse", "--verify", "--quiet", "--end-of-options", f"{branch or 'HEAD'}^{{commit}}", ok=(0, 1)
        )
        if not tip and (branch or self._git("rev-list", "--all", "--max-count=1")):
            raise BrainError(f"{self.path} has no branch {branch or 'HEAD'}. Set `branch` to one that it has.")
        return tip.decode().strip() or None

    def commits(self, tip: str, after: str | None = None) -> list[Commit]:
        """Oldest first, without merges. An `after` that was rewritten away counts as none."""
        fields = "--format=%H%n%at%n%aN%n%B"
        options = ("-z", "--reverse", "--no-merges", "--no-show-signature", "--encoding=UTF-8", "--ignore-missing")
        log = self._git("log", *options, fields, tip, *([f"^{after}"] if after else []), "--").decode(errors="replace")
        parts = (entry.split("\n", 3) for entry in log.split("\0") if entry)
        return [
            Commit(sha, storable(author), datetime.fromtimestamp(int(at or 0), UTC), storable(message))
            for sha, at, author, message in parts
        ]

    def blobs(self, tip: str) -> Iterator[Blob]:
        """Regular files only: no links and no submodules."""
        for entry in filter(None, self._git("ls-tree", "-r", "-z", "--long", "--full-tree", tip).split(b"\0")):
            about, _, path = entry.partition(b"\t")
            mode, _, sha, size = about.split()
            if mode in _REGULAR_MODES:
                yield Blob(path.decode(errors="replace"), sha.decode(), int(size))

    def read(self, blobs: Sequence[Blob]) -> Iterator[tuple[str, bytes]]:
        for batch in batches(blobs, BLOBS_PER_CALL):
            output, end = self._git("cat-file", "--batch", given="".join(f"{blob.sha}\n" for blob in batch)), 0
            for blob in batch:
                start = output.index(b"\n", end) + 1
                yield blob.path, output[start : start + blob.size_bytes]
                end = start + blob.size_bytes + 1

    def large_file(self, oid: str) -> Path:
        """Where Git LFS keeps the file with this SHA-256, once it has been fetched."""
        return self._git_folder / "lfs" / "objects" / oid[:2] / oid[2:4] / oid

    @cached_property
    def _git_folder(self) -> Path:
        return self.path / os.fsdecode(self._git("rev-parse", "--git-common-dir").strip())

    def _git(self, *arguments: str, given: str = "", ok: Sequence[int] = (0,)) -> bytes:
        environment = {name: value for name, value in os.environ.items() if name not in _OF_ANOTHER_REPOSITORY}
        # Without the ceiling, a folder that is no repository would stand for one that it lies in.
        environment |= {"GIT_TERMINAL_PROMPT": "0", "GIT_CEILING_DIRECTORIES": str(self.path.parent)}
        command = ["git", "-C", str(self.path), *arguments]
        try:
            done = subprocess.run(
                command, input=given.encode(), capture_output=True, env=environment, timeout=TIMEOUT_S
            )
        except FileNotFoundError:
            raise BrainError("the program git is not installed. Install it, and run `brain sync` again.") from None
        except subprocess.TimeoutExpired:
            raise BrainError(f"git {arguments[0]} took over {TIMEOUT_S} s. Check the network and the drive.") from None
        if done.returncode not in ok:
            said = " ".join(done.stderr.decode(errors="replace").split())
            raise BrainError(f"git {arguments[0]} failed in {self.path}: {said}. Check `repository` and its access.")
        return done.stdout
