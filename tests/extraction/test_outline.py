from datetime import date, datetime

from brain_pipeline.extraction.outline import outline
from brain_pipeline.schema.documents import Block, Chunk
from brain_pipeline.sources.chunking import chunk_blocks
from brain_pipeline.sources.parsers import SourceFile, markdown


def lines_of(blocks):
    pieces = chunk_blocks(blocks)
    return outline(Chunk("", each.locator, each.text, "", each.sentences, each.marks, each.day) for each in pieces)


def paths(text):
    lines = lines_of(markdown.parse(SourceFile("a.md", text.encode(), "en")).blocks)
    return {line.text: [above.text for above in line.ancestors()] for line in lines}, lines


def test_each_line_knows_what_it_stands_under():
    above, lines = paths(
        "## March\n\n### Roof\n\n- Slates. Or tiles?\n  - [x] Ask Ada\n    1. By phone\n- [ ] Gutter\n\n"
        "**Next steps**\n\n- Paint\n\nThat was all.\n\n### Pond\n\nPresent:\n\n- Ada\n\n## April\n\nRain.\n"
    )
    assert above["By phone"] == ["Ask Ada", "Slates. Or tiles?", "Roof", "March"]
    assert above["Gutter"] == above["That was all."] == ["Roof", "March"]
    assert above["Paint"] == ["Next steps", "Roof", "March"]
    assert above["Ada"] == ["Present:", "Pond", "March"]
    assert above["Rain."] == ["April"]
    assert {line.text: line.is_checked for line in lines if line.is_checked is not None} == {
        "Ask Ada": True,
        "Gutter": False,
    }


def test_a_list_runs_on_across_chunks():
    above, lines = paths("## Notes\n\n- Roof\n" + "".join(f"  - Slate {n} is cracked and loose.\n" for n in range(200)))
    assert lines[0].chunk is not lines[-1].chunk
    assert above["Slate 199 is cracked and loose."] == ["Roof", "Notes"]


def test_a_message_keeps_its_speaker_day_and_time_in_every_chunk():
    long = " ".join(f"Point {n} is made." for n in range(200))
    lines = lines_of(
        [
            Block.of_message("Ada", "Hello.", datetime.fromisoformat("2026-03-01 09:05"), "#mill"),
            Block.of_message("Tomas", "Hi.", datetime.fromisoformat("2026-03-01 09:07"), "#mill"),
            Block.of_message("Ada", long, date(2026, 3, 2), "#mill"),
        ]
    )
    assert [line.speaker for line in lines[:2]] == ["Ada", "Tomas"]
    assert (lines[0].chunk.locator, lines[0].chunk.stated_on) == ("#mill, 2026-03-01 09:05-09:07", date(2026, 3, 1))
    assert len(lines) > 3
    assert {(line.speaker, line.chunk.text[:5], line.chunk.stated_on.day) for line in lines[2:]} == {
        ("Ada", "Ada: ", 2)
    }
