from datetime import date

import pytest

from brain_pipeline.claims import Claim, Verdict, compare, compare_by_rules
from brain_pipeline.claims.difference import Difference
from tests.support import Workspace

MARCH, JUNE = date(2026, 3, 2), date(2026, 6, 1)

# The two claims, the verdict if they have no days, and the verdict if they have different ones.
PAIRS = [
    ("Ada Quill was born in 1950.", "Ada Quill was born in 1951.", "conflict", "conflict"),
    ("Ada Quill nació en 1950.", "Ada Quill nació en 1951.", "conflict", "conflict"),
    ("Tessaly Mills has 12 looms.", "Tessaly Mills has 20 looms.", "conflict", "change"),
    ("Ada Quill is the chair of Tessaly Mills.", "Ivo Marsh is the chair of Tessaly Mills.", "conflict", "change"),
    ("Ada Quill lives in Rome.", "Ada Quill no longer lives in Rome.", "change", "change"),
    ("Ada will order the rope.", "Ada has ordered the rope.", "change", "change"),
    ("The barn at Ely was built in 1650.", "The quay at Ely was built in 1993.", "both_true", "both_true"),
    ("Ada Quill speaks Welsh.", "Ada Quill speaks Czech.", "both_true", "both_true"),
    ("Ada Quill is a member of the choir.", "Ivo Marsh is a member of the choir.", "both_true", "both_true"),
    ("Ada will order the rope.", "Ada to order the rope.", "same", "same"),
]


@pytest.mark.parametrize(("one", "other", "undated", "dated_apart"), PAIRS)
def test_the_rules_tell_the_four_verdicts_in_either_order(one, other, undated, dated_apart):
    for days, expected in (((None, None), undated), ((MARCH, MARCH), undated), ((MARCH, JUNE), dated_apart)):
        first, second = map(Claim, (one, other), days)
        assert compare_by_rules(first, second) == compare_by_rules(second, first)
        assert compare_by_rules(first, second).verdict == expected


def test_two_spellings_of_one_day_are_no_difference():
    one, other = Claim("The rope came yesterday.", MARCH), Claim("The rope came on 1 March 2026.", JUNE)
    assert not any(Difference(one, other, "en").swaps)


@pytest.mark.parametrize("text", ["", "?", "予算は増えた", "İstanbul ǅ ﬁ 2019"])
def test_any_text_can_be_compared(text):
    assert 0 <= compare_by_rules(Claim(text), Claim("Ada rows.")).confidence <= 1


def test_a_brain_without_models_compares_by_the_rules(space):
    pair = Claim(PAIRS[0][0]), Claim(PAIRS[0][1])
    assert compare([pair], space.folder) == [compare_by_rules(*pair)]


@pytest.mark.models
def test_the_default_models_tell_the_four_verdicts(tmp_path):
    pairs = [(Claim(one, MARCH), Claim(other, JUNE)) for one, other, *_ in PAIRS]
    found = compare(pairs, Workspace(tmp_path, models=True).folder)
    assert [each.verdict for each in found] == [Verdict(pair[3]) for pair in PAIRS]
