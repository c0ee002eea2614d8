"""The roles of columns whose names say nothing, or that have none, from the values in them."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise

from brain_finance.amounts import DIRECTIONS
from brain_finance.columns import SAMPLE_ROWS, is_day, is_words, key, mostly
from brain_pipeline.plugins import Row, read_numbers

_MONEY = re.compile(r"\D{0,5}\d[\d.,' ]*[.,]\d\d\D{0,5}")
_CURRENCY = re.compile(r"[A-Z]{3}")


def roles_from_values(rows: Sequence[Row]) -> list[str] | None:
    """None unless there is a column of days, one of words, and beside any balance just one of sums of money."""
    rows = [row for row in rows[:SAMPLE_ROWS] if any(map(is_day, row.filled))]
    columns = [[row.cell(index) for row in rows] for index in range(max((len(row.cells) for row in rows), default=0))]
    days = [n for n, cells in enumerate(columns) if mostly(is_day, cells) and all(cells)]
    sums = {n: cells for n, cells in enumerate(columns) if mostly(is_money, cells)}
    balances = [n for n in sums if any(_runs_on(sums[n], sums[other]) for other in sums if other != n)]
    amounts = list({tuple(cells): n for n, cells in sums.items() if n not in balances}.values())
    words = [n for n, cells in enumerate(columns) if n not in days and n not in sums and mostly(is_words, cells)]
    directions = [n for n in words if all(key(cell) in DIRECTIONS for cell in columns[n])]
    currencies = [n for n in words if n not in directions and all(map(_CURRENCY.fullmatch, columns[n]))]
    texts = [n for n in words if n not in directions and n not in currencies]
    if not days or not texts or len(amounts) != 1:
        return None
    description = max(texts, key=lambda n: sum(map(len, set(columns[n]))))
    roles = {days[0]: "date", amounts[0]: "amount", description: "description"}
    for role, found in (("balance", balances), ("direction", directions), ("currency", currencies)):
        roles |= dict.fromkeys(found[:1], role)
    return [roles.get(n, "") for n in range(len(columns))]


def is_money(cell: str) -> bool:
    return bool(_MONEY.fullmatch(cell)) and not is_day(cell) and _value(cell) is not None


def _value(cell: str) -> Decimal | None:
    return read_numbers([cell], ".")[0]


def _runs_on(balances: list[str], amounts: list[str]) -> bool:
    """Whether each balance differs from the one beside it by an amount, with the latest row first or last."""
    steps = [abs((_value(one) or 0) - (_value(other) or 0)) for one, other in pairwise(balances)]
    sizes = [abs(_value(cell) or 0) for cell in amounts]
    return any(steps) and steps in (sizes[1:], sizes[:-1])
