"""Each row's exact amount, negative for money out, whichever way its bank shows the direction."""

import re
from collections.abc import Sequence
from decimal import Decimal

from brain_finance.columns import Columns, key
from brain_pipeline.plugins import Row, UnreadableSource, read_numbers

SET_POSITIVE = 'Set options.positive to "out" or "in" for this file in sources.files.'

DIRECTIONS = dict.fromkeys("debit dr d dbit s soll af withdrawal expense cargo".split(), -1)
DIRECTIONS |= dict.fromkeys("credit cr c crdt h haben bij deposit income abono".split(), 1)
# Cards and shops list what was spent as positive, and current accounts do the opposite.
_OF_SPENDING = frozenset("merchant merchantname cardmember cardno cardnumber cardusedfortransaction orderid".split())
_NOTHING = ("", "-", "--", "–")
_MARKED = re.compile(r"(?<![a-z])(CR|DR)\b", re.IGNORECASE)


def read_amounts(
    rows: Sequence[Row], columns: Columns, decimal_mark: str, positive: str | None, warnings: list[str]
) -> list[Decimal | None]:
    """None where a row has no amount."""
    is_split = "amount" not in columns or ("debit" in columns and "credit" in columns)
    roles = ("debit", "credit") if is_split else ("amount",)
    # Balances are read too, since they may show which mark is the decimal one.
    cells = [columns.cell(row, role) for role in (*roles, "balance") for row in rows]
    value_of = dict(zip(cells, read_numbers(cells, decimal_mark), strict=True))
    for row in rows:
        for cell in (columns.cell(row, role) for role in roles):
            if value_of[cell] is None and cell not in _NOTHING:
                raise UnreadableSource(f"the amount {cell!r} on line {row.lines[0]} is no number. Correct that cell.")
    values = [[value_of[columns.cell(row, role)] for row in rows] for role in roles]
    if "amount" not in columns and "debit" not in columns and any(value and value < 0 for value in values[1]):
        return values[1]  # A lone column of money in, which shows money out with a minus.
    if is_split:
        return _netted(values[0], values[1], positive)
    signs = _signs(rows, values[0], columns, positive, warnings)
    return [value and value * sign for value, sign in zip(values[0], signs, strict=True)]


def _tally(values: Sequence[Decimal | None]) -> tuple[int, int]:
    """How many are above zero, and how many below."""
    return sum(value > 0 for value in values if value), sum(value < 0 for value in values if value)


def _netted(debits: list[Decimal | None], credits: list[Decimal | None], positive: str | None) -> list[Decimal | None]:
    """Banks write either column with a minus or without. An amount against its column's usual sign is a reversal."""
    above, below = _tally(debits)
    if above and above == below and not positive:
        raise UnreadableSource(f"as many of its debits are negative as positive. {SET_POSITIVE}")
    is_signed = below > above or (0 < below == above and positive == "in")
    debit_sign, credit_sign = (1, 1) if is_signed else (-1, 1 if _tally(credits)[0] else -1)
    return [
        None if debit is None and credit is None else debit_sign * (debit or Decimal()) + credit_sign * (credit or 0)
        for debit, credit in zip(debits, credits, strict=True)
    ]


def _signs(
    rows: Sequence[Row], values: list[Decimal | None], columns: Columns, positive: str | None, warnings: list[str]
) -> list[int]:
    """What each amount is multiplied by. A row that says its own direction keeps it, whatever the others need."""
    marks = ["".join(_MARKED.findall(columns.cell(row, "amount"))).upper() for row in rows]
    stated = [
        next((DIRECTIONS[key(c)] for c in columns.cells(row, "direction") if key(c) in DIRECTIONS), 0) for row in rows
    ]
    has_minus = any(value and value < 0 and not mark for value, mark in zip(values, marks, strict=True))
    own = [1 if mark else 0 if has_minus else sign for mark, sign in zip(marks, stated, strict=True)]
    has_plus = ["+" in columns.cell(row, "amount") for row in rows]
    if any(has_plus) and not has_minus and not positive:  # Where money in has a plus, spending has no sign.
        own = [sign or (1 if plus else -1) for sign, plus in zip(own, has_plus, strict=True)]
    elif not has_minus and not all(has_plus):
        own = [sign or plus for sign, plus in zip(own, has_plus, strict=True)]
    above, below = _tally([value for value, sign in zip(values, own, strict=True) if not sign])
    if above > below and not positive:
        are_expenses = any(key(columns.cell(row, "category")) in ("expense", "expenses") for row in rows)
        if _OF_SPENDING & set(columns.keys) or (not below and (are_expenses or any(stated) or "CR" in marks)):
            raise UnreadableSource(
                f"it seems to list spending as positive amounts, and nothing in it says so for sure. {SET_POSITIVE}"
            )
        if "DR" not in marks:
            warnings.append(
                f"{'most' if below else 'all'} of its amounts are positive and were read as money in, though on a "
                f"card they are spending. {SET_POSITIVE}"
            )
    return [sign or (-1 if positive == "out" else 1) for sign in own]
