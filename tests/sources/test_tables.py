import pytest

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.schema.documents import Span
from brain_pipeline.sources.tables import Cell, merge_cells, table_blocks


def read(rows, **options):
    return [block.text for block in table_blocks(rows, **options)]


def name(text, **spans):
    return Cell(text, is_header=True, **spans)


@pytest.mark.parametrize(
    ("rows", "lines"),
    [
        ([["Item", "Out", "In"], ["Rent", "", "40"]], ["Item: Rent | In: 40"]),
        ([["", "2025", "2026"], ["Rent", "4", "5"]], ["Rent | 2025: 4 | 2026: 5"]),
        ([["Rent", "", "40"], ["Seed", "3", ""]], ["Rent |  | 40", "Seed | 3"]),
        ([["Stock"], [], ["Part", "Left"], ["Pin", "4"], ["Part", "Left"]], ["Stock", "Part: Pin | Left: 4"]),
        ([["Chair:", "Ada"], ["Clerk:", "Bo"]], ["Chair: Ada", "Clerk: Bo"]),
        ([[name("Chair"), "Ada"], [name("Clerk"), "Bo"]], ["Chair: Ada", "Clerk: Bo"]),
        ([["Board", "Mill"], ["Held", "2026-03-02"], ["By", "Bo"]], ["Board | Mill", "Held | 2026-03-02", "By | Bo"]),
        ([[name("1"), name("2")], ["a", "b"]], ["1: a | 2: b"]),
        ([[name("Part"), name("Left")]], ["Part | Left"]),
    ],
)
def test_the_cells_decide_which_row_is_the_header(rows, lines):
    assert read(rows) == lines


def test_merged_cells_stand_under_all_that_they_cover():
    rows = [
        [Cell("Region", rows=2), Cell("Fleet", columns=2)],
        ["Vans", "Lorries"],
        [Cell("North", rows=2), "2", "3"],
        ["", "7"],
        [Cell("Closed depots", columns=3)],
        ["South", Cell("none", columns=2)],
    ]
    assert read(rows) == [
        "Region: North | Fleet / Vans: 2 | Fleet / Lorries: 3",
        "Region: North | Fleet / Lorries: 7",
        "Closed depots",
        "Region: South | Fleet / Vans / Lorries: none",
    ]


def test_a_sheets_merged_ranges():
    grid = [["Region", "Depot"], ["North", "Ely"], ["", "Selby"]]
    assert read(merge_cells(grid, [((1, 0), (2, 0))]))[1] == "Region: North | Depot: Selby"


def test_marks_and_places_follow_their_cells():
    rows = [["Who", "Where"], ["Ada", Cell("at Ely", (Span("link", 3, 6, "Ely"),))]]
    [block] = table_blocks(rows, header_rows=1, lines=[(1, 1), (2, 2)], unit="row")
    assert [block.text[m.char_start : m.char_end] for m in block.marks] == ["Who", "Where", "Ely"]
    assert (block.lines, block.unit) == ((2, 2), "row")


def test_a_long_cell_is_not_repeated_down_the_table():
    lines = read([["A", "B"], [Cell("word " * 99, rows=10**9), "1"], ["2"]], header_rows=1)
    assert lines[1] == "A: (as above) | B: 2"


def test_spans_that_would_fill_the_memory_are_refused():
    with pytest.raises(UnreadableSource, match="merged cells"):
        read([[Cell("x", columns=1000)] * 5000])
