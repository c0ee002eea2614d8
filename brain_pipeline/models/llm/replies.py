"""Finds the answer in a reply, among think blocks, fences and prose. Nothing is repaired: half a reply is none."""

import json
import math
import re
from typing import Any

_TAGS = "think|thinking|thought|reasoning"
_LANDMARK = re.compile(rf"""\{{\s*["}}]|\[\s*[{{\]]|<(?P<closes>/?)(?P<tag>{_TAGS})>""", re.IGNORECASE)
_THOUGHT = re.compile(rf"\A\s*<({_TAGS})>.*?(</\1>|\Z)|\A(?:(?!<think>).)*?</think>", re.IGNORECASE | re.DOTALL)
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_DECODER = json.JSONDecoder(strict=False)


def storable(text: str) -> str:
    """Replace NUL and lone surrogates, which UTF-8 files and databases refuse."""
    return _UNSTORABLE.sub("\ufffd", text)


def prose(reply: str) -> str:
    """The reply without its think block."""
    if answer := _THOUGHT.sub("", reply, count=1).strip():
        return answer
    raise ValueError("it holds only a think block")


def is_bare_json(text: str) -> bool:
    """Whether it is one object and nothing else, fences aside. One among other words may be a draft."""
    bare = text.strip().removeprefix("```json").strip("`").strip()
    value, end = _value_at(bare, 0)
    return isinstance(value, dict) and end == len(bare)


def json_object(reply: str) -> dict[str, Any]:
    """The longest JSON value outside think blocks. Raises `ValueError` unless that is a whole object."""
    longest, value, at = 0, None, 0
    while found := _LANDMARK.search(reply, at):
        if found["closes"]:
            # Some chat templates open the block themselves, so all before its end was thought.
            longest, value, at = 0, None, found.end()
        elif found["tag"]:
            end = re.compile(f"</{found['tag']}>", re.IGNORECASE).search(reply, found.end())
            at = end.end() if end else len(reply)
        else:
            candidate, at = _value_at(reply, found.start())
            if at - found.start() > longest:
                longest, value = at - found.start(), candidate
    if not isinstance(value, dict):
        raise ValueError("it is a list, not an object" if isinstance(value, list) else "it holds no whole JSON object")
    return value


def _value_at(reply: str, start: int) -> tuple[Any, int]:
    """A value and its end; or None, and where it breaks off."""
    try:
        value, end = _DECODER.raw_decode(reply, start)
        return _cleaned(value), end
    except json.JSONDecodeError as error:
        return None, max(error.pos, start + 1)
    except (RecursionError, ValueError):
        return None, len(reply)


def _cleaned(value: Any) -> Any:
    if isinstance(value, dict):
        return {storable(key): _cleaned(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_cleaned, value))
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return storable(value) if isinstance(value, str) else value
