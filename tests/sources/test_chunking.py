import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain_pipeline.schema.documents import Block
from brain_pipeline.sources.chunking import MAX_CHUNK_CHARS, chunk_blocks
from brain_pipeline.sources.parsers import SourceFile, markdown

WORDS = "river stone market ledger copper window harbour winter engine garden".split()


def paragraphs(pick, count):
    return [Block(f"The {' '.join(pick.choices(WORDS, k=pick.randint(10, 90)))}.") for _ in range(count)]


@pytest.mark.parametrize("seed", range(10))
def test_an_insertion_changes_only_nearby_chunks(seed):
    pick = random.Random(seed)
    blocks, at = paragraphs(pick, 300), pick.randrange(300)
    before = {piece.text for piece in chunk_blocks(blocks)}
    after = {piece.text for piece in chunk_blocks([*blocks[:at], *paragraphs(pick, 1), *blocks[at:]])}
    assert len(before) > 50
    assert 1 <= len(after - before) <= 4


@pytest.mark.parametrize("text", ["word " * 5000, "x" * 9000, "Same again. " * 2000])
def test_no_chunk_is_too_long_and_no_text_is_lost(text):
    pieces = list(chunk_blocks([Block(text)]))
    assert max(len(piece.text) for piece in pieces) <= MAX_CHUNK_CHARS
    assert "".join("".join(piece.text for piece in pieces).split()) == "".join(text.split())


MARKUP = [
    "# ",
    "- ",
    "> ",
    "\n",
    "\n\n",
    "|",
    "`",
    "```",
    "[[",
    "]]",
    "[a](b)",
    "![](c)",
    "#t",
    "<br>",
    " ",
    "Ab. ",
    "é",
]


@given(st.lists(st.sampled_from(MARKUP), max_size=25).map("".join))
def test_spans_lie_inside_their_chunk(text):
    for piece in chunk_blocks(markdown.parse(SourceFile("a.md", text.encode(), "en")).blocks):
        assert piece.sentences
        assert all(0 <= start < end <= len(piece.text) for _, start, end, _ in [*piece.sentences, *piece.marks])
