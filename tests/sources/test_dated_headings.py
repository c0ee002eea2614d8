from datetime import date

import pytest

from brain_pipeline.sources.chunking import chunk_blocks
from tests.sources.samples import docx, paragraph, parse


def days(content, path="a.md", **options):
    """The day of each chunk that holds the word `said`."""
    parsed = parse(path, content, **options)
    pieces = chunk_blocks(parsed.blocks)
    return [str(piece.day or parsed.stated_on) for piece in pieces for _ in range(piece.text.count("said"))]


@pytest.mark.parametrize(
    "heading",
    [
        "2026-03-14",
        "2026_03_14 standup",
        "20260314",
        "14.03.2026",
        "3/14/26",
        "Saturday, March 14th, 2026, 10:30am PST",
        "Board meeting of the 14th of March 2026",
        "2026 Mar. 14",
        "14-Mar-26",
        "Sync (14 Mar 2026)",
        "Sitzung am 14. März 2026",
        "14 de marzo de 2026",
        "2026年3月14日",
        "[[2026-03-14]]",
    ],
)
def test_spellings(heading):
    assert days(f"said\n\n## {heading}\n\n### Roof\n\nsaid") == ["None", "2026-03-14"]


@pytest.mark.parametrize(
    "heading",
    ["1.2.10", "Version 2026.1", "May 2026", "Part 1/2", "Deadline: 30 June 2026", "Battle of 14 October 1066"],
)
def test_what_dates_no_text(heading):
    assert days(f"# Notes 2026\n\n## {heading}\n\nsaid") == ["None"]


@pytest.mark.parametrize(
    "inner",
    [
        "### Grant report due 30 June 2026",
        "### Fair, 30 June 2026\n\nText\n\n### Roof",
        "### Approval of the minutes of 3 February 2026",
        "### Upcoming\n\n#### 30 June 2026",
        "## Next meeting: 30 June 2026",
        "## Fair 30 June 2026",
        "### Fair\n\nDate: 30 June 2026",
        "We meet again on:\n\n30 June 2026",
    ],
)
def test_a_date_that_is_only_talked_about_does_not_move_the_meeting(inner):
    text = f"## 2 March 2026\n\nText\n\n{inner}\n\nsaid\n\n## 9 March 2026\n\nsaid"
    assert days(text) == ["2026-03-02", "2026-03-09"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.md", "# Minutes 2025\n\n## Dec 30\n\nsaid\n\n## Tue 6 Jan\n\nsaid"),
        ("2025/a.md", "## 12/30\n\nsaid\n\n## 1/6\n\nsaid"),
        ("a.md", "## 2025\n\n### 30 December\n\nsaid\n\n## 2026\n\n### 6 January\n\nsaid"),
        ("a.md", "## 30/12/2025\n\nsaid\n\n## 06/01/2026\n\nsaid"),
        ("a.md", "# Sync 2025-12-30\n\nsaid\n\n# Sync 2026-01-06\n\nsaid"),
        ("a.md", "---\ncreated: 2025-01-01\n---\n## 2025-12-30 Trip\n\nsaid\n\n## 2026-01-06 Home\n\nsaid"),
        ("a.md", "## 2025-12-30\n\nText\n\n## Roof\n\nsaid\n\n## 2026-01-06\n\nText\n\n## Pond\n\nsaid"),
        ("a.md", "**Call, 30 Dec 2025**\n\n## Roof\n\nsaid\n\n**Call, 6 Jan 2026**\n\n## Pond\n\nsaid"),
        ("a.md", "- 2025-12-30\n  - said\n- 2026-01-06\n  - said"),
        ("a.md", "## Board\n\nDate: 30 Dec 2025\n\n### Roof\n\nsaid\n\n## Board\n\n**Date:** 6 Jan 2026\n\nsaid"),
        ("a.txt", "Tuesday 30 December 2025\nshe said\n6 January\nhe said"),
        ("a.org", "* Sync <2025-12-30 Tue>\n** Roof\nsaid\n* Sync <2026-01-06 Tue>\nsaid"),
        ("a.rst", "Trip, 30 Dec 2025\n=============\nsaid\n\nHome, 6 Jan 2026\n=============\n\nsaid"),
        ("a.txt", "Date: 30 Dec 2025\n\nsaid\n\nDate: 6 Jan 2026\n\nsaid"),
        ("a.html", "<h2>30 Dec 2025</h2><p>said<p><b>Call, 6 Jan 2026</b><p><h2>6 Jan 2026</h2><p>said"),
        ("a.docx", docx("".join(paragraph(day) + paragraph("said") for day in ("30.12.2025", "6.1.2026")))),
    ],
    ids=range(16),
)
def test_layouts_of_two_meetings(path, text):
    assert days(text, path) == ["2025-12-30", "2026-01-06"]


def test_an_agenda_item_does_not_move_the_frontmatters_day():
    assert days("---\ndate: 2026-03-02\n---\n## Fair 30 June 2026\n\nsaid") == ["2026-03-02"]


def test_a_day_ends_with_its_heading():
    assert days("## 2026-03-02\n\nsaid\n\n## 2026-03-09\n\nText\n\n## Resources\n\nsaid") == ["2026-03-02", "None"]


def test_the_order_of_day_and_month_is_never_guessed():
    text = "## 03/04/2026\n\nsaid"
    assert days(text) == ["None"] and "sources.date_order" in parse("a.md", text).warnings[0]
    assert days(text, date_order="mdy") == days(f"{text} by 04/30/2026") == ["2026-03-04"]
    assert days("## Friday 03/04/2026\n\nsaid") == ["2026-04-03"]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("2026-03-04-transcript.md", "# 03/04/2026 Board meeting\n\nsaid", ["2026-03-04"]),
        ("2026-04-03.md", "## 03/04/2026\n\nsaid\n\n## 10/04/2026\n\nsaid", ["2026-04-03", "2026-04-10"]),
        ("a.md", "---\ndate: 2026-03-04\n---\n# 03/04/2026\n\nsaid", ["2026-03-04"]),
        ("a.md", "# Report (06/01/2026 - 06/30/2026)\n\nsaid", ["2026-06-01"]),
    ],
)
def test_the_name_the_frontmatter_or_the_title_decides_the_order(path, text, expected):
    assert days(text, path) == expected and not parse(path, text).warnings


@pytest.mark.parametrize("text", ["## 05/06/2026\n\nsaid", "## 03/04/2026\n\nsaid\n\n## 04/03/2026\n\nsaid"])
def test_a_name_that_fits_no_order_or_both_decides_nothing(text):
    assert "sources.date_order" in parse("2026-03-04.md", text).warnings[0]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.md", "# Board, 2 March 2026\n\nText"),
        ("a.md", "# Board\n\n- Chair: Ada\n- Date: Monday 2 March 2026, in the hall"),
        ("a.md", "# Board\n\n| Date | 2 March 2026 |\n|-|-|\n| Chair | Ada |"),
        ("a.txt", "Mill Trust\n\nBoard meeting, 2 March 2026\n\nText"),
        ("Minutes 2 March 2026.txt", "Text"),
        ("board_2026-03-02.txt", "Text"),
    ],
)
def test_a_documents_own_day(path, text):
    assert parse(path, text).stated_on == date(2026, 3, 2)
