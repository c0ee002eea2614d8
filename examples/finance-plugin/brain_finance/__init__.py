"""The `finance` domain: banks' CSV exports as transactions, vendors, categories and tax years."""

from brain_finance.facts import repeated_charges, transactions
from brain_pipeline.plugins import Domain, EdgeSpec, NodeSpec, Parser

_TRANSACTION = ("Transaction",)

FINANCE = Domain(
    name="finance",
    description="Money that came in and went out, from banks' exports.",
    node_types=(
        NodeSpec(
            "Transaction",
            "One movement of money. Its amount is an exact decimal, negative for money out.",
            "tx:{slug}",
            properties={"date": "date", "amount": "text", "currency": "text", "description": "text", "account": "text"},
        ),
        NodeSpec("Vendor", "Who was paid, or who paid.", always_page=True, synonyms=("payee", "merchant", "shop")),
        NodeSpec("Category", "A kind of spending or income.", folder="Categories", always_page=True),
        NodeSpec("TaxYear", "A year for tax.", folder="Tax years", always_page=True),
    ),
    edge_types=(
        EdgeSpec("PAID_TO", "Money went to.", _TRANSACTION, ("Vendor",), inverse="Payments"),
        EdgeSpec("RECEIVED_FROM", "Money came from.", _TRANSACTION, ("Vendor",), inverse="Receipts"),
        # People correct a category at their bank and export again.
        EdgeSpec(
            "CATEGORIZED_AS",
            "Is filed under.",
            _TRANSACTION,
            ("Category",),
            inverse="Transactions",
            single_valued=True,
            conflict="override",
        ),
        EdgeSpec(
            "AFFECTS_TAX",
            "Falls in.",
            _TRANSACTION,
            ("TaxYear",),
            inverse="Transactions",
            single_valued=True,
            sensitive=True,
        ),
    ),
    name_types={"organization": "Vendor"},
    hubs=_TRANSACTION,
    time_roles=_TRANSACTION,
    parsers=(Parser("csv", (".csv", ".tsv"), "brain_finance.statement:parse", isolated=False),),
    rules=(transactions,),
    checks=(repeated_charges,),
)
