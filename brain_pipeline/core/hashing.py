"""Stable digests. Ids and cache keys are made of these, so the algorithm is part of the stored format."""

import hashlib
import json
import os
from functools import cache
from pathlib import Path

from brain_pipeline.core.layout import package_path

DIGEST_CHARS = 32
_to_json = json.JSONEncoder(sort_keys=True).encode


def digest_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:DIGEST_CHARS]


def digest_file(path: Path | str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:DIGEST_CHARS]


def digest(*parts: object) -> str:
    """Digest any values that JSON can hold."""
    return digest_bytes(_to_json(parts).encode())


def code_version(*folders: str) -> str:
    """Digest the files under some folders of the package, so that no one has to remember to raise a version by hand."""
    return digest([_folder_digest(folder) for folder in folders])


@cache
def _digest_code(path: str) -> str | None:
    """None for what is no file, such as an editor's lock."""
    return digest_bytes(Path(path).read_bytes()) if os.path.isfile(path) else None


@cache
def _folder_digest(folder: str) -> str:
    root = package_path(folder)
    paths = [str(root)]  # It may name a single module.
    for above, folders, names in os.walk(root):
        folders[:] = set(folders) - {"__pycache__"}
        paths += (os.path.join(above, name) for name in names if "." in name)
    if not (digests := list(filter(None, map(_digest_code, sorted(paths, key=lambda path: path.split(os.sep)))))):
        # The digest of nothing would never change, and so a renamed folder would keep old results for ever.
        raise LookupError(f"a version depends on the code in {root}, but there is none. Was it renamed?")
    return digest(digests)
