"""Numbers as people spell them, read exactly. The cells of a file decide together which mark is the decimal one."""

import re
from collections.abc import Sequence
from decimal import Decimal

import regex

from brain_pipeline.core.errors import UnreadableSource

MARKS = (".", ",")

_UNIT = r"[A-Z]{0,2}\p{Sc}|(?!CR|DR)[A-Z]{3}|kr\.?|zł|Fr\."
_AMOUNT = regex.compile(
    rf"(?:(?P<sign>[-+(])\s?|(?P<unit>{_UNIT})\s?){{0,3}}(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?)"
    rf"(?:\s?(?P<sign>[-+)]|(?i:CR|DR))|\s?(?P<unit>{_UNIT})){{0,2}}"
)
_SIGNS = {"": 1, "+": 1, "CR": 1, "-": -1, "()": -1, "DR": -1}
_PLAIN = str.maketrans(dict.fromkeys("−–", "-") | dict.fromkeys("\u00a0\u202f\u2009", " ") | {"’": "'"})
_PLAIN |= {wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)}  # Full-width forms of ASCII.
# Groups have three digits, or in India two before the last three.
_DIGITS = {
    mark: re.compile(rf"([0-9]*|[1-9][0-9]{{0,2}}([{other}' ])(?:[0-9]{{2,3}}\2)*[0-9]{{3}})(?:[{mark}]([0-9]+))?")
    for mark, other in (MARKS, MARKS[::-1])
}


class UndecidedNumbers(UnreadableSource):
    """The numbers can be read in more than one way, or only in ways that exclude each other."""


def readings(text: str) -> dict[str, Decimal]:
    """What a text means under each decimal mark that makes it a number. It is empty for what is no number."""
    amount = _AMOUNT.fullmatch(text.translate(_PLAIN).strip())
    if not amount or not (sign := _SIGNS.get("".join(amount.captures("sign")).upper())):
        return {}
    found = {}
    for mark, pattern in _DIGITS.items():
        if parts := pattern.fullmatch(amount["digits"]):
            value = Decimal(f"{re.sub('[^0-9]', '', parts[1]) or 0}.{parts[3] or ''}")
            found[mark] = value.copy_negate() if sign < 0 and value else value
    return found


def unit_of(text: str) -> str:
    """The currency's sign or code that stands beside a number."""
    amount = _AMOUNT.fullmatch(text.translate(_PLAIN).strip())
    return (amount and amount["unit"]) or ""


def read_numbers(cells: Sequence[str], decimal_mark: str = "auto") -> list[Decimal | None]:
    """Each cell's value, or None where it is no number. `decimal_mark` decides only what the cells leave open."""
    options = {cell: found for cell in dict.fromkeys(cells) if (found := readings(cell))}
    marks = [mark for mark in MARKS if all(mark in found for found in options.values())]
    if not marks:
        first, second = (next(cell for cell, found in options.items() if mark not in found) for mark in MARKS)
        raise UndecidedNumbers(f"the numbers {first} and {second} have different decimal marks. Write them alike.")
    if decimal_mark in marks:
        marks = [decimal_mark]
    for cell, found in options.items():
        if len(values := sorted({found[mark] for mark in marks})) > 1:
            raise UndecidedNumbers(
                f"the number {cell} may be {values[0]} or {values[1]}, and no other number in the file decides. "
                'Set sources.decimal_mark to "." or ",", or set it for this file in sources.files.'
            )
    return [options[cell][marks[0]] if cell in options else None for cell in cells]
