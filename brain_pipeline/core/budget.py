"""The one token-budget packer, for search, recall and prompts.

The reader's tokenizer is not known, so tokens are estimated from above: a text that fits here fits in practice.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

ELLIPSIS = "…"
MIN_USEFUL_TOKENS = 12
"""A text is left out rather than cut shorter than this."""

# Each match is one token: a short run of letters or of digits, a run of white space, or any other character.
_PIECE = re.compile(r" ?[A-Za-z]{1,4}|[0-9]{1,2}|\s{1,4}|.", re.DOTALL)
# Chinese and Japanese characters often take two tokens, and emoji three.
_DEAR = re.compile("[^\x00-\u2e7f]")
_DEARER = re.compile("[\U00010000-\U0010ffff]")


@lru_cache(maxsize=256)  # A text is counted to see if it fits, and again by each caller that adds up what it took.
def count_tokens(text: str) -> int:
    return len(_PIECE.findall(text)) + (0 if text.isascii() else len(_DEAR.findall(text)) + len(_DEARER.findall(text)))


def shorten(text: str, tokens: int) -> str:
    """The text if it fits. Otherwise its beginning, cut between words where there are any, and an ellipsis."""
    if count_tokens(text) <= tokens:
        return text
    left, end = tokens - count_tokens(ELLIPSIS), 0
    for piece in _PIECE.finditer(text):
        if (left := left - count_tokens(piece[0])) < 0:
            break
        end = piece.end()
    if (space := text.rfind(" ", 0, end + 1)) > end // 2:
        end = space
    return f"{kept}{ELLIPSIS}" if (kept := text[:end].rstrip()) else ""


def pack(items: Iterable[str | Sequence[str]], budget: int, *, overhead: int = 0, cut: bool = True) -> list[str]:
    """Take items, best first, until one does not fit. The result matches the first of them, in order.

    An item is a text, or several forms of one from the fullest to the shortest, of which the first that fits is taken.
    With `cut`, the item at which the budget ends is shortened. `overhead` is what the caller adds to each.
    """
    packed: list[str] = []
    for item in items:
        forms, room = [item] if isinstance(item, str) else item, budget - overhead
        text = next((form for form in forms if count_tokens(form) <= room), None)
        if text is None:
            if cut and (room >= MIN_USEFUL_TOKENS or not packed) and (text := shorten(forms[-1], room)):
                packed.append(text)
            break
        packed.append(text)
        budget = room - count_tokens(text)
    return packed
