"""Fits a tool's text into a token budget, and ends it with the way to get the rest."""

from collections.abc import Callable, Sequence
from typing import Annotated

from pydantic import Field

from brain_pipeline.core.budget import count_tokens, pack, shorten

DEFAULT_BUDGET = 2000
MAX_HEAD_SHARE = 4
"""A title or a closing line takes at most a quarter of the budget."""

Budget = Annotated[int, Field(ge=200, description="The most tokens to return.")]


def paged(head: str, items: Sequence[str], budget: int, ending: Callable[[int], str]) -> str:
    """`head`, as many items as fit, and the `ending` for that number of them. Only a first item is ever cut."""
    head = shorten(head, budget // MAX_HEAD_SHARE)
    room = budget - count_tokens(head) - 1
    shown = pack(items, room, overhead=1, cut=False)
    while True:
        end = shorten(ending(len(shown)), budget // MAX_HEAD_SHARE)
        if not shown or sum(count_tokens(line) + 1 for line in (*shown, end)) <= room:
            break
        shown.pop()
    if items and not shown:
        end = shorten(f"That was cut: raise `budget`. {ending(1)}", budget // MAX_HEAD_SHARE)
        shown = pack(items[:1], room - count_tokens(end) - 1, overhead=1)
    return "\n".join(filter(None, [head, *shown, end]))


def more(next_offset: int, total: int) -> str:
    return f"{total - next_offset} more: call again with offset={next_offset}." if next_offset < total else ""
