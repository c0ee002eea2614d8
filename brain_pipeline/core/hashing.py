"""Stable digests. Ids and cache keys are made of these, so the algorithm is part of the stored format."""

import hashlib
import json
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


_digest_code = cache(digest_file)


@cache
def _folder_digest(folder: str) -> str:
    root = package_path(folder)
    paths = sorted(path for path in root.rglob("*.*") if "__pycache__" not in path.parts)
    paths.append(root)  # It may name a single module.
    if not (digests := [_digest_code(path) for path in paths if path.is_file()]):
        # The digest of nothing would never change, and so a renamed folder would keep old results for ever.
        raise LookupError(f"a version depends on the code in {root}, but there is none. Was it renamed?")
    return digest(digests)
