"""The delta of derived rows, against a comparison of the rows themselves."""

import random

import polars as pl
import pytest

from brain_pipeline.lake import delta
from brain_pipeline.lake.delta import DerivedDelta, Due

KEYS = pl.DataFrame({"key": list("abcdefgh")})


def due_keys(due):
    return set(KEYS.filter(due.has("key"))["key"])


@pytest.mark.parametrize("buckets", [3, 2**40])
def test_each_key_whose_rows_differ_is_due(monkeypatch, buckets):
    monkeypatch.setattr(delta, "BUCKETS", buckets)
    pick, before, hashes = random.Random(1), [], None
    for _ in range(40):
        now = [row for row in before if pick.random() < 0.85]
        now += [(pick.choice(KEYS["key"]), pick.randrange(2)) for _ in range(pick.randrange(3))]
        pick.shuffle(now)
        derived = DerivedDelta(hashes)
        due = due_keys(derived.due("step", "key", pl.DataFrame(now, {"key": pl.String, "n": pl.Int64}, orient="row")))
        differing = {row[0] for row in now + before if now.count(row) != before.count(row)}
        assert due >= differing if buckets == 3 else due == differing
        before, hashes = now, derived.hashes


def test_another_setting_or_a_step_that_was_left_out_changes_everything():
    first = DerivedDelta()
    first.changed("one", "key", KEYS, setting=1)
    assert DerivedDelta(first.hashes).changed("one", "key", KEYS, setting=1).is_empty()
    for step, setting in (("one", 2), ("other", 1)):
        second = DerivedDelta(first.hashes)
        assert set(second.changed(step, "key", KEYS, setting=setting)) == due_keys(Due.everything()) == set("abcdefgh")
    assert len(DerivedDelta(second.hashes).changed("one", "key", KEYS, setting=1)) == 8


def test_two_steps_cannot_share_a_name():
    (derived := DerivedDelta()).changed("titles", "key", KEYS)
    with pytest.raises(AssertionError, match="two steps are called titles"):
        derived.due("titles", "key", KEYS)


def test_a_key_that_is_skipped_keeps_its_hash_and_one_that_is_gone_or_forgotten_does_not():
    def changed(earlier, skipped, **texts):
        derived, rows = DerivedDelta(earlier and earlier.hashes), pl.DataFrame({"key": [*texts], "n": texts.values()})
        found = derived.changed("pages", "key", rows, skipped=pl.Series(list(skipped), dtype=pl.String))
        return derived, "".join(sorted(found))

    first, found = changed(None, "", a=1, b=2, c=3, d=4)
    assert found == "abcd"
    second, found = changed(first, "b", a=2, d=5)
    assert found == "acd"
    second.forget("pages", {"d"})
    assert changed(second, "", a=2, b=2, c=3, d=5)[1] == "cd"
