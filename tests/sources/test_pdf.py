import pytest

from brain_pipeline.core.errors import UnreadableSource
from tests.sources.samples import PICTURE, chunks, line, parse, pdf, texts

LEFT = ["The mill stands where the river", "meets the tide, and its wheel", "turns only on the ebb, when the"]
RIGHT = ["pond is let out through a nar-", "row race under the floor of the", "old granary by the harbour."]


@pytest.mark.parametrize("drawn", ["by column", "by row", "backwards"])
def test_columns_are_read_in_order_however_they_are_drawn(drawn):
    left, right = ([line(x, 200 + 12 * n, t) for n, t in enumerate(side)] for x, side in ((72, LEFT), (290, RIGHT)))
    body = {"by column": left + right, "backwards": (left + right)[::-1]}.get(drawn)
    body = body or [each for pair in zip(left, right, strict=True) for each in pair]
    across = line(72, 300, "A caption that runs across both of the columns of the page.")
    parsed = parse("a.pdf", pdf([across, *body, line(150, 150, "The Mill at Harrow Quay", 20)]))
    assert parsed.title == "The Mill at Harrow Quay"
    assert texts(parsed)[1:] == [
        " ".join(LEFT + RIGHT).replace("nar- row", "narrow"),
        "A caption that runs across both of the columns of the page.",
    ]


def test_a_table_is_read_across():
    rows = [("Town", "Mills"), ("Ely", "4"), ("Rye", "2")]
    page = [line(72 + 150 * column, 200 + 12 * n, row[column]) for column in (0, 1) for n, row in enumerate(rows)]
    page.append(line(72, 236, "Index . . . . . . . . 9"))
    assert texts(parse("a.pdf", pdf(page))) == ["Town: Ely | Mills: 4", "Town: Rye | Mills: 2", "Index | 9"]


def test_a_hyphen_stays_where_the_word_has_one():
    lines = [
        "A tide-mill needs a well-",
        "built dam, and the Anglo-",
        "Saxon one had a new tide-",
        "mill with two grind-",
        "stones.",
    ]
    [text] = texts(parse("a.pdf", pdf([line(72, 200 + 12 * n, each) for n, each in enumerate(lines)])))
    assert (
        text == "A tide-mill needs a well-built dam, and the Anglo-Saxon one had a new tide-mill with two grindstones."
    )


def test_running_heads_go_and_a_sentence_goes_on_over_the_page():
    bodies = ["The wheel was cast in", "iron. It still turns.", "The stones are French."]
    pages = [
        [line(72, 40, f"Annual report {n + 10}"), line(72, 200, body), line(300, 750, f"Page {n} of 3")]
        for n, body in enumerate(bodies, start=1)
    ]
    parsed = parse("a.pdf", pdf(*pages, title="Microsoft Word - draft3.doc"))
    assert parsed.title is None
    assert chunks(parsed) == [
        ("page 1", "The wheel was cast in iron."),
        ("page 2", "It still turns."),
        ("page 3", "The stones are French."),
    ]


def test_a_chapters_name_beside_the_page_number_goes():
    pages = [
        [line(72, 40, name), line(500, 40, n), line(72, 200, "Text.")] for n, name in enumerate(["Ebb", "Flood"], 7)
    ]
    assert texts(parse("a.pdf", pdf(*pages))) == ["Text.", "Text."]


@pytest.mark.parametrize(
    ("matrix", "rotate"), [("0 1 -1 0 700 0", 90), ("0 -1 1 0 -200 792", 270), ("-1 0 0 -1 612 792", 180)]
)
def test_a_turned_page(matrix, rotate):
    page = [f"{matrix} cm", *(line(72, 200 + 12 * n, text) for n, text in enumerate(LEFT))]
    assert texts(parse("a.pdf", pdf(page, rotate=rotate))) == [" ".join(LEFT)]


def test_scanned_pages_among_others_are_named():
    parsed = parse("a.pdf", pdf([line(72, 200, "A typed cover.")], [PICTURE], title="Typed cover"))
    assert (parsed.title, texts(parsed)) == ("Typed cover", ["A typed cover."])
    assert "OCR, on page 2" in parsed.warnings[0]


LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >> /ID [<00> <00>]"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (pdf([PICTURE]), "needs OCR"),
        (pdf([PICTURE, line(72, 780, "Scanned by the library")]), "needs OCR"),
        (pdf([line(72, 200, "Secret")], trailer=LOCK), "password-protected"),
        (pdf([line(72, 200, "Whole")])[:60], "cut short or damaged"),
        (b"<html>Not found</html>", "not a PDF"),
    ],
    ids=["scan", "stamped scan", "locked", "cut", "misnamed"],
)
def test_refusals_name_their_cause(content, cause):
    with pytest.raises(UnreadableSource, match=cause):
        parse("a.pdf", content)


def test_a_footnotes_number_does_not_change_a_year():
    page = [line(72, 200, "Built in 1889"), line(150, 196, "12", 7), line(164.4, 200, "by Ada.")]
    assert texts(parse("a.pdf", pdf(page))) == ["Built in 1889^12 by Ada."]


def test_what_was_typed_into_a_form_is_read():
    assert texts(parse("a.pdf", pdf([line(72, 200, "Name")], field="Ada"))) == ["Name | Ada"]


def test_a_word_drawn_from_the_left_is_read_from_the_right():
    page = [line(72, 200, "CBA")]
    assert texts(parse("a.pdf", pdf(page, letters="/uniFEDB /uniFE98 /uniFE90"))) == ["\u0643\u062a\u0628"]


HEBREW = "/uni05D0 /uni05D1 /uni05D2 /uni05DD"


@pytest.mark.parametrize(
    ("drawn", "read"),
    [
        ("DCBA 12.5% CBA new york CBA", "אבג new york אבג 12.5% אבגם"),
        (".\\(DCBA\\) 2026 CBA", "אבג 2026 (אבגם)."),
        ("they say DCBA CBA to greet you", "they say אבג אבגם to greet you"),
    ],
)
def test_numbers_and_latin_words_keep_their_order_among_hebrew(drawn, read):
    parsed = parse("a.pdf", pdf([line(72, 200, drawn)], letters=HEBREW))
    assert (texts(parsed), parsed.warnings) == ([read], [])


def test_hebrew_that_is_stored_backwards_is_named():
    [warning] = parse("a.pdf", pdf([line(72, 200, "ABCD")], letters=HEBREW)).warnings
    assert "right-to-left text may be garbled on page 1" in warning


BODY = line(72, 200, "Forty metres of hazel hedge were laid in January, by hand.")


@pytest.mark.parametrize(
    ("top", "stated", "title"),
    [
        ([line(72, 100, "Invoice", 14)], "Acme letter template", "Invoice"),
        ([line(72, 100, "Invoice", bold=True)], "(anonymous)", "Invoice"),
        ([line(72, 60, "Ely, Friday"), line(72, 100, "Invoice", 14)], "", "Invoice"),
        ([line(72, 60, "Farm Weekly", 20), line(72, 100, "Laying hedges", 14)], "Laying Hedges", "Laying hedges"),
        ([], "Acme letter template", None),
        ([], "Hazel hedge", "Hazel hedge"),
    ],
)
def test_the_title_is_the_heading_and_metadata_counts_only_where_the_text_agrees(top, stated, title):
    assert parse("a.pdf", pdf([*top, BODY], title=stated)).title == title


def test_dated_headings_give_their_days():
    page = [line(72, 100, "3 March 2026", 14), BODY, line(72, 300, "10 March 2026", 14), line(72, 330, "It rained.")]
    assert [str(block.day) for block in parse("a.pdf", pdf(page)).blocks[1::2]] == ["2026-03-03", "2026-03-10"]


def test_a_link_keeps_its_target():
    [block] = parse("a.pdf", pdf([line(72, 200, "Read the ticket first.")], link="https://example.org/412")).blocks
    assert [(block.text[start:end], to) for _, start, end, to in block.marks] == [
        ("the ticket", "https://example.org/412")
    ]


@pytest.mark.parametrize(
    ("stroke", "text"),
    [
        ("120 595 m 132 595", "It costs 15 pounds."),
        ("120 590 m 132 590", "It costs 12 15 pounds."),
        ("20 595 m 500 595", "It costs 12 15 pounds."),
    ],
    ids=["struck", "underlined", "a chart's grid"],
)
def test_struck_words_are_dropped(stroke, text):
    assert texts(parse("a.pdf", pdf([line(66, 200, "It costs 12 15 pounds."), f"{stroke} l S"]))) == [text]
