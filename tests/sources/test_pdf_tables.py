import random

import pytest

from tests.sources.samples import chunks, line, parse, pdf, texts


def cells(rows, top=200, step=16, xs=(72, 180, 300, 400), bold=False):
    return [
        line(x, top + step * n, text, bold=bold and n == 0)
        for n, row in enumerate(rows)
        for x, text in zip(xs, row, strict=False)
        if text
    ]


def rule(x0, y0, x1, y1):
    return f"{x0} {792 - y0} m {x1} {792 - y1} l S"


def grid(xs, ys):
    return [rule(x, ys[0], x, ys[-1]) for x in xs] + [rule(xs[0], y, xs[-1], y) for y in ys]


@pytest.mark.parametrize("seed", range(30))
def test_no_value_moves_to_another_column(seed):
    """With any cells empty, with all rules, some or none, with numbers set to the right or left, and over two pages."""
    chance, names = random.Random(seed), ["Item", "Out", "In", "Left"]
    rows = [
        [f"Sale {n}", *(chance.choice(["", f"{chance.randrange(1, 999)}.50"]) for _ in "ab"), "7.25"] for n in range(8)
    ]
    rows[0][1], rows[1][2] = "1.50", "2.50"
    width, rules = chance.choice([0, 12]), chance.choice(["all", "columns", "none"])
    padded = [[row[0], *(text and text.rjust(width) for text in row[1:])] for row in rows]
    pages = []
    for part in ([names, *padded[:5]], padded[5:]):
        ys = [188 + 16 * n for n in range(len(part) + 1)]
        drawn = grid([70, 178, 298, 398, 500], ys if rules == "all" else [*ys[:2], ys[-1]]) if rules != "none" else []
        pages.append(chance.sample(page := cells(part) + drawn, len(page)))
    parsed = parse("a.pdf", pdf(*pages))
    assert texts(parsed) == [" | ".join(f"{n}: {v}" for n, v in zip(names, row, strict=True) if v) for row in rows]
    assert [locator for locator, _ in chunks(parsed)] == ["page 1", "page 2"]


def test_merged_cells_reach_as_far_as_no_rule_parts_them():
    rows = [("Region", "Depot", "Fleet"), ("", "", "Vans", "Lorries"), ("North", "Ely", "3", "2"), ("", "Rye", "shut")]
    rules = [*grid([70, 178, 298, 500], [188, 220, 252]), rule(298, 204, 500, 204), rule(178, 236, 500, 236)]
    assert texts(parse("a.pdf", pdf([*cells(rows), *rules, rule(398, 204, 398, 236)]))) == [
        "Region: North | Depot: Ely | Fleet / Vans: 3 | Fleet / Lorries: 2",
        "Region: North | Depot: Rye | Fleet / Vans / Lorries: shut",
    ]


def test_a_rule_parts_cells_that_almost_touch():
    page = [*cells([("Town", "Mills"), ("Bath", "4")], xs=(72, 99)), *grid([70, 97, 140], [188, 204, 220])]
    assert texts(parse("a.pdf", pdf(page))) == ["Town: Bath | Mills: 4"]


def test_wrapped_text_stays_in_its_cell():
    rows = [
        ("Action", "Owner", "Due"),
        ("Order new chains for the", "Wren Halloway-Smith", "2026-04-01"),
        ("mooring",),
        ("Paint the office door", "Tobit Larkspur junior"),
    ]
    assert texts(parse("a.pdf", pdf(cells(rows, xs=(72, 260, 430), bold=True)))) == [
        "Action: Order new chains for the mooring | Owner: Wren Halloway-Smith | Due: 2026-04-01",
        "Action: Paint the office door | Owner: Tobit Larkspur junior",
    ]


def test_two_addresses_side_by_side_have_no_header():
    rows = [("Ada Brennick", "Harbour Ltd"), ("Mill Lane", "The Quay")]
    assert texts(parse("a.pdf", pdf(cells(rows)))) == ["Ada Brennick | Harbour Ltd", "Mill Lane | The Quay"]
