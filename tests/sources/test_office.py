"""Spreadsheets, slides and notebooks."""

import io
import json
from datetime import date

import pytest
import xlsxwriter
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from brain_pipeline.core.errors import UnreadableSource
from tests.sources.samples import chunks, parse, texts, zipped


def workbook(fill):
    saved = io.BytesIO()
    with xlsxwriter.Workbook(saved, {"in_memory": True, "default_date_format": "dd/mm/yy"}) as book:
        fill(book, book.add_worksheet("Stock"))
    return saved.getvalue()


def test_a_sheet_keeps_values_under_their_columns():
    def fill(book, sheet):
        sheet.write("B2", "Depots")
        sheet.write_row("B4", ["Region", "Vans", "Cost", "Since"])
        sheet.merge_range("B5:B6", "North")
        sheet.write_row("C5", [14, 0.1 + 0.2, date(2026, 3, 4)])
        sheet.write_formula("D6", "=D5*2", value=0.6)
        sheet.write_row("B8", ["Driver", "Age"])
        sheet.write_row("B9", ["Ada", 41])
        book.add_worksheet("Lookups").hide()

    parsed = parse("a.xlsx", workbook(fill))
    rows = [
        "Region: North | Vans: 14 | Cost: 0.3 | Since: 2026-03-04",
        "Region: North | Cost: 0.6",
        "Driver: Ada | Age: 41",
    ]
    assert chunks(parsed) == [("Stock, rows 2-9", "\n".join(["Depots", *rows]))]
    assert "hidden sheet Lookups" in parsed.warnings[0]


def test_a_sheet_shows_percentages_and_no_struck_cells():
    def fill(book, sheet):
        sheet.write_row("A1", ["Part", "Was", "Rate", "Sum"])
        sheet.write("A2", "Rope")
        sheet.write("B2", 90, book.add_format({"font_strikeout": True}))
        sheet.write("C2", 0.07, book.add_format({"num_format": "0.0%"}))
        sheet.write_formula("D2", "=B2*C2", value="")

    parsed = parse("a.xlsx", workbook(fill))
    assert texts(parsed) == ["Part: Rope | Rate: 7%"] and "no stored result" in parsed.warnings[0]


def test_an_opendocument_sheet():
    def row(*cells):
        values = (
            f'<table:table-cell office:value-type="string"><text:p>{c}</text:p></table:table-cell>' for c in cells
        )
        return f"<table:table-row>{''.join(values)}</table:table-row>"

    table = f'<table:table table:name="Stock">{row("Part", "Bin")}{row("Shackle", "Top")}</table:table>'
    members = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "META-INF/manifest.xml": "<manifest/>"}
    parsed = parse("a.ods", zipped(members | {"content.xml": f"<office:spreadsheet>{table}</office:spreadsheet>"}))
    assert chunks(parsed) == [("Stock, row 2", "Part: Shackle | Bin: Top")]


def test_slides_with_their_notes_tables_and_charts():
    deck, saved, figures = Presentation(), io.BytesIO(), CategoryChartData()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = "Weir", "Starts in \nOak posts"
    first, second = slide.placeholders[1].text_frame.paragraphs
    struck, kept, second.level = first.add_run(), first.add_run(), 1
    struck.text, kept.text = "April", " May"
    struck.font._element.set("strike", "sngStrike")
    slide.notes_slide.notes_text_frame.text = "Ask Ada."
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    figures.categories = ["May"]
    figures.add_series("Flow", [3.5])
    shapes.add_chart(XL_CHART_TYPE.LINE, 0, 900, 9, 9, figures)
    for cell, text in zip(
        shapes.add_table(2, 2, 0, 0, 9, 9).table.iter_cells(), ["Part", "Cost", "Gate", "90"], strict=True
    ):
        cell.text = text
    deck.save(saved)
    parsed = parse("a.pptx", saved.getvalue())
    assert parsed.title == "Weir"
    assert chunks(parsed) == [
        ("slide 1", "Weir\n\n- Starts in May\n  - Oak posts"),
        ("slide 1, notes", "Ask Ada."),
        ("slide 2", "Part: Gate | Cost: 90\nMay | Flow: 3.5"),
    ]


def test_a_notebook_has_its_text_code_and_short_results():
    outputs = [
        {"output_type": "display_data", "data": {"image/png": "iVBOR", "text/plain": ["<Figure size 640x480>"]}},
        {"output_type": "stream", "name": "stdout", "text": ["41 mm\n"] * 1000},
    ]
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": ["# Rain\n", "## Autumn\n", "It *doubled*."]},
        {"cell_type": "code", "metadata": {}, "source": "plot(rain)", "outputs": outputs},
    ]
    parsed = parse("a.ipynb", json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}))
    assert parsed.title == "Rain" and chunks(parsed)[0][0] == "Autumn, cells 1-2"
    assert texts(parsed) == ["Autumn", "It doubled.", "plot(rain)", "41 mm\n" * 333 + "[…]"]


LOCKED = b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le")


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        ("a.xlsx", LOCKED, "password"),
        ("a.pptx", LOCKED, "password"),
        ("a.ods", zipped({"META-INF/manifest.xml": "<manifest:encryption-data/>"}), "password"),
        ("a.xlsx", b"PK\3\4cut", "cut short"),
        ("a.xlsx", zipped({"a.txt": "Words."}), "not a spreadsheet"),
        ("a.pptx", zipped({"a.txt": "Words."}), "not a PowerPoint file"),
        ("a.xlsx", zipped({"xl/sharedStrings.xml": " " * 2**21}), "sources.max_file_mb"),
        ("a.pptx", zipped({"ppt/media/a.png": " " * 2**21}), "sources.max_file_mb"),
        ("a.xlsx", workbook(lambda _, sheet: [sheet.write(at, 1) for at in ("A1", "XFD900000")]), "stray cells"),
        ("a.ipynb", '{"cells": [', "cut short"),
        ("a.ipynb", "[]", "no notebook"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named(path, content, cause):
    with pytest.raises(UnreadableSource, match=cause):
        parse(path, content, max_file_mb=1)


def test_of_a_cell_that_is_partly_struck_out_the_rest_stays():
    def fill(book, sheet):
        struck, plain = book.add_format({"font_strikeout": True}), book.add_format()
        sheet.write_row("A1", ["Pay", "When"])
        sheet.write_rich_string("A2", "now ", struck, "400", " 500")
        sheet.write_rich_string("B2", "April", plain, " May", struck)

    assert texts(parse("a.xlsx", workbook(fill))) == ["Pay: now 500 | When: May"]
