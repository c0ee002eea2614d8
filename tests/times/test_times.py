import random
from datetime import date

import pytest

from brain_pipeline.times import find_times
from brain_pipeline.times.grammar import grammar_for

WEDNESDAY = date(2026, 3, 11)


def days(text, today=WEDNESDAY, **options):
    found = find_times(text, today, **options)
    assert all(text[time.char_start : time.char_end] == time.quote for time in found)
    return " ".join(f"{t.first_day}" + f"/{t.last_day}" * (t.last_day != t.first_day) for t in found)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ana will send it by Friday.", "2026-03-13"),
        ("Ana sent it on Friday.", "2026-03-06"),
        ("She said on Wednesday that it will be released on Monday.", "2026-03-11 2026-03-16"),
        ("The talk was moved to Thursday.", "2026-03-12"),
        ("Next Friday, or last Wednesday?", "2026-03-20 2026-03-04"),
        ("Tuesday next week", "2026-03-17"),
        ("It shipped yesterday. The day after tomorrow we rest.", "2026-03-10 2026-03-13"),
        ("We hired him last March.", "2025-03-01/2025-03-31"),
        ("The roof leaked in August.", "2025-08-01/2025-08-31"),
        ("We will move in December.", "2026-12-01/2026-12-31"),
        ("We booked the hall for 3 April.", "2026-04-03"),
        ("The audit is planned for Q3.", "2026-07-01/2026-09-30"),
        ("Q4 2018, H1 2020", "2018-10-01/2018-12-31 2020-01-01/2020-06-30"),
        ("No news last week.", "2026-03-02/2026-03-08"),
        ("Pay by the end of the month, or EOW.", "2026-03-01/2026-03-31 2026-03-09/2026-03-15"),
        ("three days ago", "2026-03-08"),
        ("We meet in two weeks.", "2026-03-23/2026-03-29"),
        ("what changed in the last 10 days", "2026-03-01/2026-03-11"),
        ("Thursday, Feb 19th", "2026-02-19"),
        ("Rent is due on the 1st.", "2026-04-01"),
        ("March 3-5, 2021", "2021-03-03/2021-03-05"),
        ("from June 14 to July 7, 2019", "2019-06-14 2019-07-07"),
        ("2024-02-29T10:00:00Z and 31.12.2025", "2024-02-29 2025-12-31"),
        ("the week of March 18", "2026-03-16/2026-03-22"),
        ("Mon 16th, or next Friday 3/20", "2026-03-16 2026-03-20"),
        ("due 3/18", "2026-03-18"),
        ("Founded in 1887 (closed 1990).", "1887-01-01/1887-12-31 1990-01-01/1990-12-31"),
        ("on 4\u00a0March\u00a02026", "2026-03-04"),
        ("Ana lo enviará el viernes.", "2026-03-13"),
        ("Ana lo envió el viernes.", "2026-03-06"),
        ("Llegó el 3 de mayo de 2021 por la mañana.", "2021-05-03"),
        ("pasado manana, o la semana que viene", "2026-03-13 2026-03-16/2026-03-22"),
        ("Hace dos años, en agosto del año pasado", "2024-01-01/2024-12-31 2025-08-01/2025-08-31"),
        ("Abriremos el diez de octubre.", "2026-10-10"),
        ("Cerrará el treinta y uno de agosto, o el 1.º de septiembre.", "2026-08-31 2026-09-01"),
        ("Se fundó el veintidos de junio de mil novecientos ochenta y cinco.", "1985-06-22"),
        ("el primero de marzo de dos mil veinte", "2020-03-01"),
        ("Nos mudamos en julio del 98.", "1998-07-01/1998-07-31"),
        ("entre el tres y el cinco de abril", "2026-04-03/2026-04-05"),
        ("el próximo 2 de marzo, no el pasado 20 de marzo", "2027-03-02 2025-03-20"),
        ("el día 9 de abril", "2026-04-09"),
        ("Pagaremos el 15 del mes que viene.", "2026-04-15"),
        ("la semana del 18 de marzo", "2026-03-16/2026-03-22"),
        ("la semana 14", "2026-03-30/2026-04-05"),
        ("la primera semana de mayo", "2026-05-04/2026-05-10"),
        ("el último viernes de abril de 2026", "2026-04-24"),
        ("cinco días a partir de hoy, o dos días atrás", "2026-03-16 2026-03-09"),
        ("Irá en abril, junio o agosto.", "2026-04-01/2026-04-30 2026-06-01/2026-06-30 2026-08-01/2026-08-31"),
        ("Vendrán el viernes dos técnicos.", "2026-03-13"),
        ("el 3 de oct de 2021", "2021-10-03"),
        ("el pro\u0301ximo mie\u0301rcoles", "2026-03-18"),
    ],
)
def test_a_time_is_resolved_from_the_day(text, expected):
    assert days(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Upgrade to 20.11.1, v2024.1 or 1.2.10.",
        "See #2019, PR 2021, issue 1999, CVE-2021-44228, OPS-2020 and RFC 2045.",
        "It listens on port 2022 and costs $2000, for 2000 users.",
        "https://example.org/2022/02/10/report and 2023-03-16-notes.md",
        "We may march on. May Chen and April Ross agree.",
        "A quorum is 2/3 of the members.",
        "We meet every Monday, and never on Sundays.",
        "The shed was built in two weeks.",
        "The next day he left.",
        "30 February 2026",
        "Abre los lunes, y de martes a viernes. Se fue el jueves anterior.",
        "Cada mes subió hasta el 20 %, o en dos mil euros.",
        "Domingo Ruiz trabaja a la semana 40 horas.",
    ],
)
def test_what_only_looks_like_a_time_is_none(text):
    assert days(text) == ""


def test_an_undated_text_gets_only_the_times_that_state_their_year():
    assert days("Yesterday, on Friday, 3 May, 4/3/2026 and 5 May 2020.", None) == "2020-05-05"


def test_the_setting_and_else_nearness_decides_the_order_of_day_and_month():
    assert days("4/3/2026") == "2026-03-04"
    assert days("4/3/2026", date_order="mdy") == "2026-04-03"


def test_a_spanish_brain_reads_a_day_in_bare_digits():
    assert days("Hay que pagar antes del 20.", language="es") == "2026-03-20"
    assert days("Subió hasta el 20 %, y desde el 3 de la lista.", language="es") == ""


def test_english_text_compiles_no_spanish_pattern():
    grammar_for.cache_clear()
    assert days("We met on 3 Oct 2025, and two days ago. It may rain.") == "2025-10-03 2026-03-09"
    assert "forms" in vars(grammar_for("en"))
    assert "forms" not in vars(grammar_for("es"))


def test_another_language_has_its_months():
    assert days("Le 3 février 2021, puis en octobre 2022", language="fr") == "2021-02-03 2022-10-01/2022-10-31"


def test_the_table_resolves_from_each_note_s_day_and_skips_code(space):
    space.build({"2026-03-11.md": "Ana will call tomorrow. Run `sleep today`.", "undated.md": "Ana left yesterday."})
    assert space.table("times").select("quote", "first_day").rows() == [("tomorrow", date(2026, 3, 12))]
    space.build({"2026-04-01.md": "It rained yesterday."})
    assert sorted(space.table("times")["first_day"]) == [date(2026, 3, 12), date(2026, 3, 31)]


@pytest.mark.parametrize("language", ["en", "es", "tr", "xx"])
def test_any_mix_of_calendar_words_gives_true_quotes_and_ordered_days(language):
    pick = random.Random(0)
    parts = """last next this the of in on by 0 5 31st 29 999 2024 W53 Q4 2/30 1/2 - to Feb MAY Friday week weekend
        years ago end el de que viene hace día año mayo lunes pasado Mayıs Salı
        diez treinta y uno dos mil del semana última primer mes""".split()
    for _ in range(1500):
        text, today = " ".join(pick.choices(parts, k=6)), pick.choice([None, WEDNESDAY, date.min, date.max])
        for time in find_times(text, today, language):
            assert text[time.char_start : time.char_end] == time.quote
            assert time.first_day <= time.last_day
