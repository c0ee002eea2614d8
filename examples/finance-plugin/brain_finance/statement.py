"""The parser: each row of a bank's export becomes a record. A CSV file that is no export is read as any table."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from brain_finance.amounts import DIRECTIONS, SET_POSITIVE, read_amounts
from brain_finance.columns import ROLES, Columns, is_day, is_number, key
from brain_finance.inference import roles_from_values
from brain_finance.vendors import vendor_in
from brain_pipeline.plugins import (
    Block,
    Parsed,
    Row,
    SourceFile,
    Table,
    UnreadableSource,
    fold,
    parse_csv,
    read_days,
    read_heading,
    read_table,
    unit_of,
)

NAME_COLUMNS = 'Name them in options.columns for this file in sources.files, such as ["date", "payee", "amount"].'
MAX_LINES_NAMED = 5

_NOT_BOOKED = frozenset("pending failed declined cancelled canceled reverted vorgemerkt pendiente".split())
_SUMMARY = re.compile(r"(sub)?totals?|((opening|closing|beginning|ending|starting) )?balance( .*)?|saldo( .*)?|summe")
_BALANCE = re.compile(
    r"(opening|closing|beginning|ending|starting|previous) balance( .*)?|balance( (brought|carried) forward)?"
    r"|saldo( inicial| final| anterior)?|(anfangs|end)saldo"
)


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid")

    positive: Literal["in", "out"] | None = None
    columns: list[str] = []
    account: str = ""
    tax_year_start: str = Field(default="01-01", pattern=r"^(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])$")


def parse(file: SourceFile) -> Parsed:
    parsed, options = Parsed([]), _options(file)
    table = _from_header(read_table(file.text(parsed.warnings, separators=" ")))
    columns = Columns(options.columns) if options.columns else Columns(_names(table), table.rows)
    guessed = None if columns.are_a_statement or options.columns else roles_from_values(table.rows)
    if guessed:
        columns = Columns(guessed)
        parsed.warnings.append(
            f"its columns have no known names, and were taken by their values for {json.dumps(guessed)}. "
            "Confirm or correct that in options.columns for this file in sources.files."
        )
    if not columns.are_a_statement:
        return _other_table(file, table, options)
    if "journalnumber" in columns.keys:
        raise UnreadableSource(
            "it is a double-entry journal, which lists each sum twice. Export the bank account's transactions instead."
        )
    read_heading(table, parsed)
    for row in table.rows:
        is_spilt = any(key(cell) not in DIRECTIONS for cell in row.cells[len(columns.names) :])
        if is_spilt and (table.header or len(row.cells) > len(table.rows[0].cells)):
            raise UnreadableSource(
                f"line {row.lines[0]} has more cells than there are columns. Quote the cell that holds the separator."
            )
    whole = _with_continuations(table.rows, columns)
    dated = _dated(whole, columns, file)
    rows = [row for row, _ in dated]
    amounts = read_amounts(rows, columns, file.settings.decimal_mark, options.positive, parsed.warnings)
    is_unsigned = not any(amount and amount < 0 for amount in amounts)
    if guessed and is_unsigned and not options.positive:
        if table.header:  # Any list of prices has such columns.
            return _other_table(file, table, options)
        raise UnreadableSource(
            f"it has no header and no signs, so nothing says which way its money went. {SET_POSITIVE}"
        )
    seen: Counter[str] = Counter()
    for (row, day), amount in zip(dated, amounts, strict=True):
        if amount is not None:
            parsed.blocks.append(_block(row, day, amount, columns, options, seen))
            parsed.stated_on = max(parsed.stated_on or day, day)
    _warn_of_omissions(whole, columns, parsed)
    if not parsed.blocks:
        parsed.warnings.append("it holds no booked transaction.")
    return parsed


def _options(file: SourceFile) -> Options:
    try:
        options = Options.model_validate(file.settings.options)
    except ValidationError as error:
        fault = error.errors()[0]
        raise UnreadableSource(
            f"its option {fault['loc'][0]} is wrong ({fault['msg']}). Allowed: {', '.join(Options.model_fields)}."
        ) from None
    for name in options.columns:
        if name and not any(key(name) in (role, *known) for role, known in ROLES.items()):
            raise UnreadableSource(
                f'its option columns holds {name!r}, which is no role. Allowed: {", ".join(ROLES)}, "".'
            )
    return options


def _names(table: Table) -> list[str]:
    return table.header.cells if table.header else []


def _from_header(table: Table) -> Table:
    """Some banks put a summary above the transactions that is as wide as they are."""
    rows = [*table.above, *filter(None, [table.header]), *table.rows]
    for index, row in enumerate(rows[:50]):
        if Columns(row.cells).are_a_statement or _heads(row, rows[index + 1 : index + 21]):
            return Table(rows[:index], row, [below for below in rows[index:] if below.cells != row.cells])
    return table


def _heads(row: Row, below: Sequence[Row]) -> bool:
    return not any(map(is_number, row.cells)) and Columns(row.cells, below).are_a_statement


def _with_continuations(rows: Sequence[Row], columns: Columns) -> list[Row]:
    """Some banks put the second line of a description in a row of its own."""
    whole: list[Row] = []
    for row in rows:
        text = columns.cell(row, "description")
        follows = whole and whole[-1].lines[1] + 1 == row.lines[0] and columns.cell(whole[-1], "description")
        if follows and row.filled == [text] and row.cells[0] != text:
            cells = list(whole[-1].cells)
            cells[len(row.cells) - 1] += f" {text}"
            whole[-1] = Row((whole[-1].lines[0], row.lines[1]), cells)
        else:
            whole.append(row)
    return whole


def _other_table(file: SourceFile, table: Table, options: Options) -> Parsed:
    if options.columns:
        raise UnreadableSource(f"its columns need a date, and an amount or a debit and a credit. {NAME_COLUMNS}")
    looks_like_one = any(
        any(is_day(cell) for cell in row.cells if not cell.isdigit()) and any(map(is_number, row.cells))
        for row in table.rows[:10]
    )
    if looks_like_one and not table.header:
        raise UnreadableSource(f"it has no header, and its values do not tell its columns. {NAME_COLUMNS}")
    parsed = parse_csv(file)
    if looks_like_one:
        parsed.warnings.append(f"it gave no transactions, as no columns are known as date and amount. {NAME_COLUMNS}")
    return parsed


def _dated(rows: Sequence[Row], columns: Columns, file: SourceFile) -> list[tuple[Row, date]]:
    """The booked rows with their days. Every date column helps to decide the order of day and month."""
    cells = [cell for row in rows for cell in columns.cells(row, "date")]
    day_of = dict(zip(cells, read_days(cells, file.settings.date_order, file.language), strict=True))
    dated = []
    for row in rows:
        written = columns.first_filled(row, "date")
        has_amount = any(is_number(columns.cell(row, role)) for role in ("amount", "debit", "credit"))
        if day := day_of.get(written):
            label = columns.payee(row) or columns.first_filled(row, "description")
            if key(columns.cell(row, "status")) not in _NOT_BOOKED and not _BALANCE.fullmatch(fold(label)):
                dated.append((row, day))
        elif has_amount and re.search(r"\d", written) and not _SUMMARY.fullmatch(fold(written)):
            raise UnreadableSource(f"the date {written!r} on line {row.lines[0]} is no day. Write it as 2026-03-31.")
    return dated


def _block(row: Row, day: date, amount: Decimal, columns: Columns, options: Options, seen: Counter[str]) -> Block:
    payee, category = columns.payee(row), columns.cell(row, "category")
    note = " ".join(filter(None, (columns.first_filled(row, "description"), *columns.cells(row, "detail"))))
    # A seller's export describes what was sold, which is no name.
    party = columns.first_filled(row, "customer") if "customer" in columns else vendor_in(note)
    unit = next(filter(None, (unit_of(columns.cell(row, role)) for role in ("amount", "debit", "credit"))), "")
    stated = {
        "date": day.isoformat(),
        "amount": _exact(amount),
        "currency": columns.cell(row, "currency").upper() or columns.currency or unit,
        "description": ", ".join(dict.fromkeys(filter(None, (payee, note, columns.cell(row, "goods"))))),
        "account": options.account or columns.cell(row, "account"),
    }
    # The same row has the same id in any export; its place among its equals tells two coffees from one.
    identity = json.dumps(
        [stated["date"], stated["amount"], fold(stated["description"]), stated["account"], columns.cell(row, "id")]
    )
    seen[identity] += 1
    digest = hashlib.sha256(f"{identity} {seen[identity]}".encode()).hexdigest()[:12]
    record: dict[str, Any] = {
        "id": f"tx:{day}:{stated['amount']}:{digest}",
        "properties": {name: value for name, value in stated.items() if value},
        "vendor": vendor_in(payee) or party,
        "category": category,
        "tax_year": _tax_year(day, options.tax_year_start),
    }
    shown = (
        stated["date"],
        stated["description"],
        f"{stated['amount']} {stated['currency']}",
        category,
        stated["account"],
    )
    return Block.of_record(" | ".join(filter(None, shown)), record, row.lines)


def _exact(amount: Decimal) -> str:
    """With two decimals, or as many more as it needs, so that 3.5 and 3.50 are one amount."""
    whole, _, fraction = f"{amount or abs(amount):f}".partition(".")
    return f"{whole}.{fraction.rstrip('0'):0<2}"


def _tax_year(day: date, start: str) -> str:
    if start == "01-01":
        return str(day.year)
    first = day.year - (f"{day:%m-%d}" < start)
    return f"{first}-{(first + 1) % 100:02}"


def _warn_of_omissions(rows: Sequence[Row], columns: Columns, parsed: Parsed) -> None:
    read = {block.lines for block in parsed.blocks}
    if left := [str(row.lines[0]) for row in rows if row.lines not in read]:
        lines = ", ".join(left[:MAX_LINES_NAMED]) + (" and more" if len(left) > MAX_LINES_NAMED else "")
        parsed.warnings.append(
            f"rows that are no booked transaction with a date and an amount were left out: line {lines}."
        )
    if any(re.search("[1-9]", cell) for row in rows for cell in columns.cells(row, "deduction")):
        parsed.warnings.append("its columns of fees and refunds were not taken off the amounts.")
