"""Stable digests. Ids and cache keys are made of these, so the algorithm is part of the stored format."""

import hashlib
import json
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
DIGEST_CHARS = 32


def digest_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:DIGEST_CHARS]


def digest_file(path: Path | str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:DIGEST_CHARS]


def digest(*parts: object) -> str:
    """Digest any values that JSON can hold."""
    return digest_bytes(json.dumps(parts, sort_keys=True).encode())


@cache
def code_version(*packages: str) -> str:
    """Digest the files of some subpackages, so that no one has to remember to raise a version by hand."""
    files = sorted(
        path
        for package in packages
        for path in (PACKAGE / package).rglob("*.*")
        if "__pycache__" not in path.parts and path.is_file()
    )
    return digest([digest_file(path) for path in files])
