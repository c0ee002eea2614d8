"""The vendor's name in a bank's description, which wraps it in how, when and with which card it was paid."""

import re

from brain_pipeline.plugins import fold

# These never begin a vendor's name.
_CHANNELS = frozenset(
    """pos eftpos purchase checkcard chkcard contactless refund refunded reversal chargeback authorized authorised
    kartenzahlung lastschrift gutschrift erstattung ruckerstattung storno girocard paiement achat prlv prelevement
    remboursement virement cb compra pago recibo devolucion reembolso transferencia emitida recibida pagamento acquisto
    rimborso betaalautomaat pinbetaling terugbetaling incasso kortkop varekjop sepa visa mastercard maestro""".split()
)
# These may, as in Credit Suisse, so one alone is kept.
_MAYBE_CHANNELS = frozenset(
    """card debit credit payment direct recurring online return standing order transaction pin
    carte tarjeta karte carta postal ordre e-banking nomina""".split()
)
_LEADS_TO_NAME = frozenset("to at from on for of en a de bei an von par chez presso -".split())

_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_DAY = rf"\d\d? ?(?:{_MONTH})(?: ?\d\d(?:\d\d)?)?|\d{{1,4}}[-./]\d\d?(?:[-./]\d{{2,4}}|\.)?|\d\d?:\d\d(?::\d\d)?"
_GLUED = re.compile(rf"^([a-z]{{3,4}}|c)(?=(?:{_DAY})\b)", re.IGNORECASE)
_TOKEN = re.compile(rf"(?:{_DAY})(?!\S)|[^\s:]+", re.IGNORECASE)
_DAY_OR_CARD = re.compile(rf"\d\d? ?(?:{_MONTH})[\d ]*|\d+[-./:]\d\d[-./:\d]*|\d*[x*]{{2,}}[\dx*]*|#\d+", re.IGNORECASE)
_NUMBER = re.compile(r"[a-z]?\d{3,}|\d+[.,]\d\d|[a-z]\d", re.IGNORECASE)
_PROCESSOR = re.compile(r"^(?:sq|tst|sp|pp|iz|zettle_?|sumup|paypal|crv|dd) ?\* ?(?=\S)", re.IGNORECASE)
_REFERENCE = re.compile(
    rf"(?:[\s:]+(?:(?:ref|id|no|nr|card|on)[.:]?\s+)?(?:#?\d{{3,}}|{_DAY}|[x*]{{2,}}\d+|#\d+)\b"
    r"|\s*\*\w*\d|\s+\([^)]*[\d,]|//|@\d|[\s-]+(?:refund|reversal)$).*",
    re.IGNORECASE,
)


def vendor_in(description: str) -> str:
    """`POS14MAR HARBOUR FUEL 0412` and `Refund: Harbour Fuel` both name Harbour Fuel."""
    text = _GLUED.sub(r"\1 ", description)
    name = _PROCESSOR.sub("", text[_name_start(text) :].lstrip(" :,-"))
    if not any(map(str.isalpha, name)):  # It names no vendor, as for cash from a machine.
        name = text
    name = _REFERENCE.sub("", name).strip(" ,-")
    return name if any(map(str.isalpha, name)) else description


def _name_start(text: str) -> int:
    start, before = 0, ""
    for token in _TOKEN.finditer(text):
        word = fold(token[0]).strip(",")
        if word in _CHANNELS:
            start, before = token.end(), "channel"
        elif _DAY_OR_CARD.fullmatch(word) or (before and _NUMBER.fullmatch(word)):
            start, before = token.end(), "number"
        elif word in _MAYBE_CHANNELS:
            start, before = (token.end(), "channel") if before in ("channel", "maybe") else (start, "maybe")
        elif word in _LEADS_TO_NAME and (
            before in ("channel", "number") or text[: token.start()].lower() == "payment "
        ):
            start, before = token.end(), "lead"
        else:
            break
    return start
