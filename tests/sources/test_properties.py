"""What holds for any input to the parsers that are our own."""

import csv
import io
from datetime import date

from hypothesis import given, settings
from hypothesis import strategies as st

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.sources.chunking import chunk_blocks
from brain_pipeline.sources.tables import merge_cells, table_blocks
from tests.sources.samples import parse, texts

seeded = settings(max_examples=60, derandomize=True, database=None, deadline=None)
word = st.text("bcgkzñß", min_size=2, max_size=6)
SYNTAX = [
    *'\n \n\n # ## - > | |-|-| ` ``` ~~ %% == ** [[ ]] [ ]( ) [x] [!a] :: ^a #a ☐ , ; " : --- \\ é word'.split(" "),
    *"<!-- --> <table> </table> <tr> <td> <th> <del> </del> <li> <ol> </ol> <h2> </h2> <br> <b> </b> </a>".split(),
    *(
        " ",
        "\t",
        "<pre>",
        "<a href='https://a.org'>",
        "<td rowspan=2>",
        "3 May",
        "2026-03-02",
        "3/4/2026",
        "Date: ",
        "{",
        "}",
    ),
]


@settings(seeded, max_examples=150)
@given(st.lists(st.sampled_from(SYNTAX), max_size=40).map("".join))
def test_any_text_is_read_or_refused_and_its_spans_lie_in_their_chunks(text):
    for path in ("a.md", "a.txt", "a.html", "a.csv", "a.json", "a.py"):
        try:
            blocks = parse(path, text).blocks
        except UnreadableSource:
            continue
        for piece in chunk_blocks(blocks):
            assert all(
                0 <= span.char_start < span.char_end <= len(piece.text) for span in piece.sentences + piece.marks
            )


@seeded
@given(st.lists(st.tuples(word, st.sampled_from(["{}", "**{}**", "~~{}~~", "%%{}%%", "<!--{}-->", "<s>{}</s>"]))))
def test_markdown_keeps_the_words_that_are_shown_and_no_others(parts):
    text = " ".join(form.format(each) for each, form in [("begin", "{}"), *parts])
    shown = [each for each, form in parts if form in ("{}", "**{}**")]
    assert " ".join(texts(parse("a.md", text))).split() == ["begin", *shown]


@seeded
@given(st.data(), st.integers(2, 4), st.sampled_from(",;\t|"))
def test_a_table_reads_the_same_in_every_format(data, width, separator):
    names = [f"Column {letter}" for letter in "abcd"[:width]]
    value = st.one_of(st.just(""), word, st.builds(str.join, st.sampled_from([", ", ";"]), st.lists(word, max_size=5)))
    rows = data.draw(st.lists(st.tuples(word, *[value] * (width - 1)), min_size=2, max_size=6))
    wanted = [" | ".join(f"{name}: {cell}" for name, cell in zip(names, row, strict=True) if cell) for row in rows]
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator).writerows([names, *rows])
    markdown = "\n".join(f"| {' | '.join(row)} |" for row in [names, ["-"] * width, *rows])
    page = f"<table><tr><th>{'<th>'.join(names)}" + "".join(f"<tr><td>{'<td>'.join(row)}" for row in rows)
    for path, content in (("a.csv", saved.getvalue()), ("a.md", markdown), ("a.html", page)):
        assert texts(parse(path, content)) == wanted


@seeded
@given(st.lists(st.integers(0, 3), min_size=2, max_size=2).map(sorted), st.integers(0, 2), st.integers(0, 1))
def test_a_merged_cell_moves_no_other_value(down, left, more):
    grid = [["a", "b", "c", "d"], *([f"{name}{row}" for name in "abcd"] for row in range(4))]
    merged = ((down[0] + 1, left), (down[1] + 1, left + more))
    for row, block in enumerate(table_blocks(merge_cells(grid, [merged]), header_rows=1)):
        covered = "abcd"[left : left + more + 1] if down[0] <= row <= down[1] else ""
        cells = {f"{name}: {name}{row}" for name in "abcd" if name not in covered}
        cells |= {f"{' / '.join(covered)}: {covered[0]}{down[0]}"} if covered else set()
        assert set(block.text.split(" | ")) == cells


@seeded
@given(
    st.lists(st.dates(date(1990, 1, 1), date(2060, 1, 1)), min_size=1, max_size=5, unique=True),
    st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%A, %B %d, %Y", "Sync %d %b %Y", "%Y %B %d"]),
    st.sampled_from(["# {}", "### {}", "**{}**"]),
)
def test_each_meeting_has_the_day_of_its_heading(days, spelling, heading):
    parsed = parse("a.md", "".join(f"{heading.format(day.strftime(spelling))}\n\nOn {day}, rain.\n\n" for day in days))
    pieces = list(chunk_blocks(parsed.blocks))
    assert [piece.day or parsed.stated_on for piece in pieces] == days
