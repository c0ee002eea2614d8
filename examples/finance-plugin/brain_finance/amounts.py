"""Each row's exact amount, negative for money out, whichever way its bank shows the direction."""

from collections.abc import Sequence
from decimal import Decimal

from brain_finance.columns import Columns, key
from brain_pipeline.plugins import Row, UnreadableSource, read_numbers

SET_POSITIVE = 'Set options.positive to "out" or "in" for this file in sources.files.'

_DIRECTIONS = dict.fromkeys("debit dr d dbit s soll af withdrawal expense cargo".split(), -1)
_DIRECTIONS |= dict.fromkeys("credit cr c crdt h haben bij deposit income abono".split(), 1)
# Cards and shops list what was spent as positive, and current accounts do the opposite.
_OF_SPENDING = frozenset("merchant merchantname cardmember cardno cardnumber cardusedfortransaction orderid".split())
_NOTHING = ("", "-", "--", "–")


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
    if is_split:
        debits, credits = values
        out = 1 if all(debit <= 0 for debit in debits if debit) else -1
        return [
            None if debit is None and credit is None else out * (debit or Decimal()) + (credit or 0)
            for debit, credit in zip(debits, credits, strict=True)
        ]
    signs = _signs(rows, values[0], columns, positive, warnings)
    return [value and value * sign for value, sign in zip(values[0], signs, strict=True)]


def _signs(
    rows: Sequence[Row], values: list[Decimal | None], columns: Columns, positive: str | None, warnings: list[str]
) -> list[int]:
    above, below = (sum(1 for value in values if value and sign * value > 0) for sign in (1, -1))
    stated = [
        next((_DIRECTIONS[key(c)] for c in columns.cells(row, "direction") if key(c) in _DIRECTIONS), 0) for row in rows
    ]
    if not below and all(sign for sign, value in zip(stated, values, strict=True) if value):
        return stated
    if positive:
        return [-1 if positive == "out" else 1] * len(rows)
    are_expenses = any(key(columns.cell(row, "category")) in ("expense", "expenses") for row in rows)
    if (above > below and _OF_SPENDING & set(columns.keys)) or (above and not below and (are_expenses or -1 in stated)):
        raise UnreadableSource(
            f"it seems to list spending as positive amounts, and nothing in it says so for sure. {SET_POSITIVE}"
        )
    if above and not below:
        warnings.append(f"all its amounts are positive, and were read as money in. {SET_POSITIVE}")
    return [1] * len(rows)
