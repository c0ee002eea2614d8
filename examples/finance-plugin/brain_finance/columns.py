"""Which column of an export holds what, by the names that banks give them."""

import re
from collections.abc import Sequence

from brain_pipeline.plugins import Row, fold

# Without case, accents or spaces. Where an export has several of a role, the one listed first is used.
_NAMES = {
    "date": """transactiondate transdate date bookingdate buchungstag buchungsdatum buchung datum fechaoperacion
        fechadeoperacion fecha dateoperation datedoperation datedetransaction data posteddate postingdate postdate
        completeddate starteddate created valuedate datedevaleur fechavalor wertstellung valuta journaldate""",
    "amount": """amount transactionamount betrag umsatz importe monto montant importo bedrag valor netamount gross value
        total""",
    "debit": """debit debits debitamount withdrawal withdrawals withdrawalamount moneyout paidout outflow soll belastung
        cargo cargos debe""",
    "credit": """credit credits creditamount deposit deposits depositamount moneyin paidin inflow haben gutschrift abono
        abonos haber""",
    "direction": "debitcredit creditdebit creditdebitindicator drcr crdr sollhaben afbij transactiontype type",
    "payee": """payee merchant merchantname vendor counterparty partnername auftraggeberempfanger
        begunstigterzahlungspflichtiger beguenstigterzahlungspflichtiger zahlungsempfanger empfanger beneficiario
        beneficiaire name""",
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

_UNIT = re.compile(r"\s*(?:\(([^()]*)\)|\b(?:in )?(EUR|USD|GBP|CHF)|([€$£]))\s*$")


def key(name: str) -> str:
    """`Amount (EUR)` gives `amount`."""
    return re.sub(r"[\W_]", "", fold(_UNIT.sub("", name)))


class Columns:
    def __init__(self, names: Sequence[str]) -> None:
        self.names, self.keys = list(names), list(map(key, names))
        self._found = {
            role: [self.keys.index(name) for name in dict.fromkeys([*known, role]) if name in self.keys]
            for role, known in ROLES.items()
        }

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

    def first_filled(self, row: Row, role: str) -> str:
        return next(filter(None, self.cells(row, role)), "")

    def cells(self, row: Row, role: str) -> list[str]:
        """From every column that has the role."""
        return [row.cell(index) for index in self._found[role]]
