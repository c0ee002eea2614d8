"""Git LFS pointers: the few lines that a repository holds in place of a large file."""

import re

MAX_POINTER_BYTES = 1024
_POINTER = re.compile(rb"version https://\S+/spec/v1\r?\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\r?\nsize \d+\s*")


def pointed_at(content: bytes) -> str | None:
    """The SHA-256 of the file that a pointer stands for; None if the content is no pointer."""
    found = _POINTER.fullmatch(content)
    return found[1].decode() if found else None
