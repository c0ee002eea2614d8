"""Which column of an export holds what, by the names that banks give them, or by the words in those names."""

import re
from collections.abc import Callable, Sequence

from brain_pipeline.plugins import Row, fold, read_days, read_numbers

SAMPLE_ROWS = 200

# Without case, accents or spaces. Where an export has several of a role, the one listed first is used.
_NAMES = {
    "date": """transactiondate transdate date bookingdate buchungstag buchungsdatum buchung datum fechaoperacion
        fechadeoperacion fecha dateoperation datedoperation datedetransaction data posteddate postingdate postdate
        completeddate starteddate created valuedate datedevaleur fechavalor wertstellung valuta journaldate""",
    "amount": """amount transactionamount betrag umsatz importe monto montant importo bedrag valor netamount gross value
        total""",
    "debit": """debit debits debitamount withdrawal withdrawals withdrawalamount moneyout paidout outflow soll belastung
        cargo cargos debe debet""",
    "credit": """credit credits creditamount deposit deposits depositamount moneyin paidin inflow haben gutschrift abono
        abonos haber""",
    "direction": "debitcredit creditdebit creditdebitindicator drcr crdr sollhaben afbij transactiontype type",
    "payee": """payee merchant merchantname vendor counterparty partnername auftraggeberempfanger
        begunstigterzahlungspflichtiger beguenstigterzahlungspflichtiger zahlungsempfanger empfanger beneficiario
        beneficiaire""",
    "name": "name naam nom nombre nome navn namn",
    "customer": "customerdescription customername cardname",
    "description": """description1 description transactiondescription desc descripcion concepto libelle descrizione
        omschrijving naamomschrijving verwendungszweck reason details narrative memo paymentreference buchungstext""",
    "detail": "description2 " + " ".join(f"vwz{line}" for line in range(1, 15)),
    "goods": "items",
    "category": "category categoria categorie kategorie class",
    "currency": "currency wahrung moneda divisa devise monn",
    "account": """accountnumber account accountname kontonummer auftragskonto cuenta compte produit cardno cardnumber
        cardusedfortransaction""",
    "id": "transactionid ndetransaction orderid fitid",
    "status": "status state estado",
    "balance": "balance runningbalance saldo solde kontostand",
    "deduction": "amountrefunded fee fees",
}
ROLES = {role: names.split() for role, names in _NAMES.items()}

# Where no name is known whole, a role goes to a column whose name holds one of these, if its values fit.
_STEMS = {
    "date": r"\bdat[aeo]\b|datum|fecha|\bdatoen|paiva|tarih",
    "amount": r"amount|betrag|bedrag|montant|import[eo]|bel[oø]p|bel[oø]b|kwota|castka|osszeg|\bsumma?\b|maara|tutar",
    "debit": r"debit|debet|withdraw|\bout\b|ausgang|addebit|uscite",
    "credit": r"credit|kredit|deposit|\b(paid|money) in\b|eingang|entrate",
    "payee": r"^(?!.*message).*(payee|merchant|counter ?(party|account)|partner|tegenpartij|handelaar|protiuc|empfanger"
    r"|beneficia|recipient|mottaker|mottagare|modtager|odbiorc|kontrahent|saaja)",
    "description": r"descri|beschreib|omschrijv|beskriv|libelle|narrat|particulars|details|te[kx]s?t\b|\bopis|popis"
    r"|mededeling|message|zprava|kozlemeny|causale",
    "currency": r"currency|wahrung|\bmunt\b|\bmena\b|devi[sz]|waluta",
}
_OF_ANOTHER_SUM = re.compile(r"origin|foreign|local|fremd|oorspr|puvodni|\bfees?\b|\btax|\bvat\b|balance|saldo|limit")
_UNIT = re.compile(r"\s*(?:\(([^()]*)\)|\b(?:in )?(EUR|USD|GBP|CHF)|([€$£])|(?<=[a-z] )([A-Z]{3}))\s*$")
_IBAN = re.compile(r"[A-Z]{2}\d\d[A-Z\d ]{10,}|[A-Z]{6}[A-Z\d]\d(?:XXX)?")


def key(name: str) -> str:
    """`Amount (EUR)` gives `amount`."""
    return re.sub(r"[\W_]", "", fold(_UNIT.sub("", name)))


def is_day(cell: str) -> bool:
    return read_days([cell], "mdy") != [None]


def is_number(cell: str) -> bool:
    return read_numbers([cell], ".") != [None]


def is_words(cell: str) -> bool:
    """And not the number of an account."""
    return any(map(str.isalpha, cell)) and not _IBAN.fullmatch(cell)


def mostly(fits: Callable[[str], bool], cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return 2 * sum(map(fits, filled)) > len(filled)


_FITS: dict[str, Callable[[str], bool]] = {"payee": is_words, "description": is_words}
_FITS["date"] = lambda cell: is_day(cell) or cell.isdecimal()  # A spreadsheet's serial number is refused later.
_FITS |= dict.fromkeys(("amount", "debit", "credit"), is_number) | {"currency": lambda cell: len(cell) == 3}


class Columns:
    def __init__(self, names: Sequence[str], rows: Sequence[Row] = ()) -> None:
        """Without `rows`, only whole names count."""
        self.names, self.keys = list(names), list(map(key, names))
        self._found = {
            role: [self.keys.index(name) for name in dict.fromkeys([*known, role]) if name in self.keys]
            for role, known in ROLES.items()
        }
        for role, stem in _STEMS.items() if rows else ():
            if role not in self and not (role in ("debit", "credit") and "amount" in self):
                self._found[role] = self._by_stem(stem, _FITS[role], rows[:SAMPLE_ROWS])
        # A plain `Name` is the holder's, if the other party's name has a column of its own.
        if not any(re.search(r"\b(naam|name|nom)\b", fold(self.names[index])) for index in self._found["payee"]):
            self._found["payee"] += self._found["name"]
        # Some banks mark credits in a last column that has no name.
        self._found["direction"].append(len(names))

    def _by_stem(self, stem: str, fits: Callable[[str], bool], rows: Sequence[Row]) -> list[int]:
        taken = {index for found in self._found.values() for index in found}
        named = [n for n, name in enumerate(map(fold, self.names)) if re.search(stem, name) and n not in taken]
        named = [n for n in named if not _OF_ANOTHER_SUM.search(fold(self.names[n]))]
        return [n for n in named if not any(cells := [row.cell(n) for row in rows]) or mostly(fits, cells)]

    def __contains__(self, role: str) -> bool:
        return bool(self._found[role])

    @property
    def are_a_statement(self) -> bool:
        return "date" in self and any(role in self for role in ("amount", "debit", "credit"))

    @property
    def currency(self) -> str:
        """The one that the amount's heading names."""
        headings = (self.names[index] for role in ("amount", "debit") for index in self._found[role])
        return next((found[found.lastindex or 0] for found in map(_UNIT.search, headings) if found), "")

    def cell(self, row: Row, role: str) -> str:
        return row.cell(self._found[role][0]) if role in self else ""

    def payee(self, row: Row) -> str:
        return next(filter(is_words, self.cells(row, "payee")), "")

    def first_filled(self, row: Row, role: str) -> str:
        return next(filter(None, self.cells(row, role)), "")

    def cells(self, row: Row, role: str) -> list[str]:
        """From every column that has the role."""
        return [row.cell(index) for index in self._found[role]]
