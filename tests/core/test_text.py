import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain_pipeline.core.fanout import Parallelism, fan_out
from brain_pipeline.core.names import slug
from brain_pipeline.core.sentences import MAX_SENTENCE_CHARS, split_sentences


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("The Café Müller", "cafe-muller"),
        (unicodedata.normalize("NFD", "José Muñoz"), "jose-munoz"),
        ("Łódź", "lodz"),
        ("U.S. Navy", "us-navy"),
        ("O’Brien", "obrien"),
        ("C++", "c-plus-plus"),
        ("C#", "c-sharp"),
        ("Python 3.1", "python-3-1"),
        ("知识图谱", "知识图谱"),
        ("हिन्दी", "हिन्दी"),
        ("Йошкар-Ола", "йошкар-ола"),
    ],
)
def test_slug(name, expected):
    assert slug(name) == expected


def test_names_without_letters_stay_apart():
    assert len({slug("🎉"), slug("🎈"), slug("x" * 200 + "a"), slug("x" * 200 + "b")}) == 4


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Ada M. Brennick came at 3.30 p.m. on Monday.", "She left."],
        ['He said "no."', "Then he went!"],
        ["See Ps. 23 for more.", "¿Por qué?"],
        ["第一条。", "第二条。"],
    ],
)
def test_sentences(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in split_sentences(text)] == sentences


@given(st.lists(st.sampled_from(["A", "b", " ", ". ", "\n", "?", "。", "word" * 90]), max_size=30).map("".join))
def test_sentences_lose_nothing_and_stay_short(text):
    parts = [text[start:end] for start, end in split_sentences(text)]
    assert "".join("".join(parts).split()) == "".join(text.split())
    assert all(0 < len(part) <= MAX_SENTENCE_CHARS for part in parts)


@pytest.mark.parametrize("spread", Parallelism)
def test_fan_out_keeps_order_and_raises(spread):
    assert list(fan_out(abs, range(-20, 0), spread)) == list(range(20, 0, -1))
    with pytest.raises(ValueError, match="invalid literal"):
        list(fan_out(int, ["1", "x"], spread))
