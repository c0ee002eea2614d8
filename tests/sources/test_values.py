from datetime import date
from decimal import Decimal

import pytest
from babel.dates import format_date
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.sources.dates import read_days
from brain_pipeline.sources.numbers import read_numbers

LOCALES = st.sampled_from(["en_US", "en_GB", "en_IN", "es_ES", "de_DE", "de_CH", "fr_FR", "it_IT", "pt_BR", "nl_NL"])


@given(
    st.lists(st.dates(date(1970, 1, 1), date(2060, 1, 1)), min_size=1),
    LOCALES,
    st.sampled_from(["short", "medium", "long"]),
)
def test_dates_are_read_right_or_refused(days, locale, style):
    try:
        found = read_days([format_date(day, style, locale) for day in days])
    except UnreadableSource as refusal:
        assert "sources.date_order" in str(refusal)
    else:
        assert found == days


@given(st.lists(st.decimals(-(10**9), 10**9, places=2), min_size=1), LOCALES)
def test_amounts_are_exact_in_any_locale(amounts, locale):
    assert read_numbers([format_decimal(amount, "#,##0.00", locale) for amount in amounts]) == amounts


@pytest.mark.parametrize(
    "written", ["20260304", "2026/3/4 10:15", "2026-03-04T23:00:00+01:00", "4-Mar-26", "Wed, 4 March 2026", "04.03.26"]
)
def test_spellings_that_leave_no_doubt(written):
    assert read_days([written, "soon", "2026-02-30"], "mdy" if "." not in written else "auto") == [
        date(2026, 3, 4),
        None,
        None,
    ]


def test_the_file_decides_before_the_setting():
    assert read_days(["03/04/2026", "13/04/2026"], "mdy")[0] == date(2026, 4, 3)
    with pytest.raises(UnreadableSource, match="2026-03-04 or 2026-04-03"):
        read_days(["03/04/2026"])
    with pytest.raises(UnreadableSource, match="different orders"):
        read_days(["13/04/2026", "04/13/2026"])


@pytest.mark.parametrize(
    "written", ["($1,234.50)", "1234.50-", "-€ 1.234,50", "1'234.50 DR", "−1 234,50 EUR", "$-1,234.5"]
)
def test_ways_to_write_money_out(written):
    assert read_numbers([written, "n/a", "1.2.3", "--5"]) == [Decimal("-1234.5"), None, None, None]


def test_an_ambiguous_number_needs_the_setting_or_another_number():
    with pytest.raises(UnreadableSource, match=r"sources\.decimal_mark"):
        read_numbers(["1,234"])
    assert read_numbers(["1,234"], ".") == [1234]
    assert read_numbers(["1,234", "0,5"], ".") == [Decimal("1.234"), Decimal("0.5")]
