"""The example plugin, which `make setup` installs."""

import json
import shutil

import pytest

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.domains.registry import named_domain
from tests.sources.samples import parse, texts
from tests.support import REPOSITORY, Workspace


def statement(content, **settings):
    return parse("a.csv", content, domain=named_domain("finance"), **settings)


def records(content, **settings):
    return [json.loads(block.marks[0].target) for block in statement(content, **settings).blocks]


def amounts(content, **settings):
    return [record["properties"]["amount"] for record in records(content, **settings)]


def test_overlapping_exports_and_equal_rows(tmp_path):
    space = Workspace(tmp_path, domain="finance")
    shutil.copytree(REPOSITORY / "examples/finance-plugin/statements", space.notes, dirs_exist_ok=True)
    space.build_wiki()
    stated = [json.loads(each) for each in space.table("nodes").filter(node_type="Transaction")["properties"]]
    assert sorted(each["amount"] for each in stated) == ["-1240.00", "-3.50", "-3.50", "-41.27", "-86.40", "2150.00"]
    paid = sorted(vendor.removeprefix("vendor:") for _, vendor in space.edges("PAID_TO"))
    assert paid == ["corner-cafe"] * 2 + ["fenwick-grocers"] + ["harrow-quay-timber"] * 2
    assert [end for start, end in space.edges("CATEGORIZED_AS") if "-41.27" in start] == ["category:groceries"]
    assert {year for _, year in space.edges("AFFECTS_TAX")} == {"taxyear:2026"}
    assert "charged 2 times" in space.table("lint_findings").filter(kind="repeated_charge")["message"].item()
    assert "-86.40" in space.page("Vendors/Harrow Quay Timber.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "content",
    [
        "Buchungstag;Empfänger;Betrag (EUR)\r\n14.03.2026;Café;-1.234,5\r\n15.03.2026;Trust;20\r\n".encode("cp1252"),
        'Date,Description,Withdrawal,Deposit\n3/14/26,Café,"$1,234.50",\n3/15/26,Trust,,$20.00\nTotal,,1234.50,20\n',
        "Date,Description,Debit,Credit\n14 Mar 2026,CAFÉ,-1234.50,0\n15 Mar 2026,Trust,0,20\n",
        "Date,Payee,Amount,Type\n2026-03-14,Café,1234.50,Debit\n2026-03-15,Trust,20,Credit\n",
        "Summary,From,To,Sum\nAll,a,b,c\n\nDate,Payee,Amount,Status\n2026-03-14,Café,(1234.50),\n2026-03-15,Trust,20,\n"
        "2026-03-16,Shop,-1,Pending\n",
    ],
)
def test_a_transaction_has_one_id_in_any_layout(content):
    clean = records("Date,Description,Amount\n2026-03-14,Café,-1234.50\n2026-03-15,Trust,20.00\n")
    assert clean[0]["id"].startswith("tx:2026-03-14:-1234.50:")
    assert [record["id"] for record in records(content)] == [record["id"] for record in clean]


def test_amounts_are_exact():
    assert amounts("Date,Amount\n2026-03-14,-90071992547409.93\n2026-03-14,0.125\n") == ["-90071992547409.93", "0.125"]


@pytest.mark.parametrize(
    ("content", "cause", "settings", "amount"),
    [
        ("Date,Amount\n03/04/2026,-1.50", "sources.date_order", {"date_order": "dmy"}, "-1.50"),
        ("Date;Amount\n2026-03-14;-1.234", "sources.decimal_mark", {"decimal_mark": ","}, "-1234.00"),
        ("Date,Merchant,Amount\n2026-03-14,Café,3.50", "options.positive", {"options": {"positive": "out"}}, "-3.50"),
        ("2026-03-14,Café,3.50", "options.positive", {"options": {"positive": "out"}}, "-3.50"),
        ("2026-03-14,Café,-3.50,9.00", "options.columns", {"options": {"columns": ["date", "", "amount"]}}, "-3.50"),
    ],
)
def test_what_is_ambiguous_is_refused_with_the_setting_that_resolves_it(content, cause, settings, amount):
    with pytest.raises(UnreadableSource, match=cause):
        statement(content)
    assert amounts(content, **settings) == [amount]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2026-02-30,Café,-1", "line 2 is no day"),
        ("2026-03-14,Café,ten", "line 2 is no number"),
        ("2026-03-14,Café,-3,50", "more cells"),
    ],
)
def test_a_bad_row_is_named(row, cause):
    with pytest.raises(UnreadableSource, match=cause):
        statement(f"Date,Description,Amount\n{row}\n2026-03-15,Shop,-1\n")


def test_a_tax_year_may_begin_in_april():
    found = records("Date,Amount\n2026-04-05,-1\n2026-04-06,-1\n", options={"tax_year_start": "04-06"})
    assert [record["tax_year"] for record in found] == ["2025-26", "2026-27"]


def test_another_table_is_read_as_text():
    assert texts(statement("Name,Town\nAda,Ely\n")) == ["Name: Ada | Town: Ely"]


@pytest.mark.parametrize(
    ("heading", "cells", "options"),
    [
        ("Debit,Credit", ["1,", "2,", ",-3"], {}),
        ("Debit,Credit", ["-1,", "-2,", "3,"], {}),
        ("Debit,Credit", ["1,", "2,", "-3,"], {}),
        ("Amount", ["1 DR", "2 DR", "3"], {}),
        ("Amount", ["1", "2", "3 CR"], {"positive": "out"}),
        ("Amount,Type", ["1,Debit", "2,Fee", "3,Credit"], {"positive": "out"}),
    ],
)
def test_two_payments_and_a_refund_however_the_direction_is_shown(heading, cells, options):
    content = f"Date,{heading}\n" + "".join(f"2026-03-14,{cell}\n" for cell in cells)
    assert amounts(content, options=options) == ["-1.00", "-2.00", "3.00"]
    if options:
        with pytest.raises(UnreadableSource, match=r"options\.positive"):
            statement(content)


def test_what_may_be_a_cards_export_is_not_read_as_income_in_silence():
    [warning] = statement("Date,Amount\n2026-03-14,1\n2026-03-15,2\n2026-03-16,-3\n").warnings
    assert "options.positive" in warning


def test_a_balance_is_no_transaction():
    rows = ["Opening balance,1000", "Total,-40", "Balance transfer Ref: 20417,-9", "Closing Balance,951"]
    content = "Date,Description,Amount\n" + "".join(f"2026-03-14,{row}\n" for row in rows)
    assert [record["vendor"] for record in records(content)] == ["Total", "Balance transfer"]
    assert "line 2, 5" in statement(content).warnings[0]


def test_a_sale_is_received_from_its_customer():
    found = records("Created,Description,Amount,Card name\n2026-03-14,Entry 316,25,Ada\n2026-03-14,Entry 317,25,\n")
    assert [record["vendor"] for record in found] == ["Ada", ""]


def test_a_misspelt_role_is_named():
    with pytest.raises(UnreadableSource, match="'paye', which is no role"):
        statement("2026-03-14,Café,-3.50", options={"columns": ["date", "paye", "amount"]})


@pytest.mark.parametrize(
    "description",
    [
        "POS14MAR HARBOUR FUEL",
        "POS DEBIT 0412 HARBOUR FUEL 03/14",
        "CARD PAYMENT TO HARBOUR FUEL ON 14-03-2026",
        "PURCHASE AUTHORIZED ON 03/14 HARBOUR FUEL #20",
        "Card xxxx1234 Harbour Fuel",
        "Refund: Harbour Fuel (555-0100) rate 1.1342",
        "HARBOUR FUEL REFUND",
        "SQ *HARBOUR FUEL",
        "HARBOUR FUEL*2K41X",
        "Kartenzahlung Harbour Fuel//Kiel",
        "PAIEMENT PAR CARTE 14/03 HARBOUR FUEL",
    ],
)
def test_a_vendor_is_one_however_it_was_paid(description):
    [record] = records(f"Date,Description,Amount\n2026-03-14,{description},-1\n")
    assert record["vendor"].lower() == "harbour fuel"


@pytest.mark.parametrize(
    "name", ["Credit Union", "Card Factory", "Order of the Oar", "7-Eleven", "Acme (UK) Ltd", "POS"]
)
def test_a_name_is_not_taken_for_a_prefix(name):
    assert records(f"Date,Payee,Amount\n2026-03-14,{name},-1\n")[0]["vendor"] == name


@pytest.mark.parametrize(
    ("content", "is_guessed"),
    [
        ("Date processed,Merchant trading name,Original amount,Amount billed\n14 Mar 2026,Café,-4,-3.50\n", False),
        ("Datum;Naam;Bedrag;Tegenrekening;Naam tegenpartij\n14.03.2026;Ada;-3,50;NL00BANK0123456789;Café\n", False),
        ("Date,Counterparty,Name,Amount\n2026-03-14,NL00BANK0123456789,Café,-3.50\n", False),
        ("Date,Details,Amount,\n2026-03-14,Café,£3.50,\n2026-03-15,Repaid,+ £9.00,CR\nPage 1,,end\n", False),
        ("Date,Details,Debit,Credit\n2026-03-14,DEBIT PURCHASE,3.50,\n,13/03/26 Café\n", False),
        ("14.03.2026;Café;13.03.2026;-3,50;EUR\n", True),
        ("Diwrnod,Manylion,Swm,Gweddill\n2026-03-14,Café,-3.50,6.50\n2026-03-15,Trust,20.00,26.50\n", True),
    ],
)
def test_columns_are_told_by_the_words_in_their_names_or_by_their_values(content, is_guessed):
    first = records(content)[0]
    assert (first["properties"]["date"], first["properties"]["amount"], first["vendor"]) == (
        "2026-03-14",
        "-3.50",
        "Café",
    )
    assert any("taken by their values" in warning for warning in statement(content).warnings) == is_guessed


def test_a_list_of_prices_is_no_statement():
    parsed = statement("Day,Fish,Price\n2026-03-14,Hake,3.50\n")
    assert texts(parsed) == ["Day: 2026-03-14 | Fish: Hake | Price: 3.50"]
    assert "no transactions" in parsed.warnings[0]
