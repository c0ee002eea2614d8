import json
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain_pipeline import UsageError
from brain_pipeline.memory.backlog import has_work
from tests.memory.helpers import event, learn
from tests.support import Workspace


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b"not json", "not JSON"),
        (b"[1]", "an object"),
        (b'{"text": "caf\xe9"}', "UTF-8"),
        (b"[" * 100_000, "not JSON"),
        (event("x", source="email"), "'conversation'"),
        (event("x", at="yesterday"), "time with its zone"),
        (event("x", at="2026"), "time with its zone"),
        (event("x", at="2026-03-02T09:00:00"), "time with its zone"),
        (event("x", at="0001-01-01T00:00:00+05:00"), "year"),
        (event("x", tags="billing"), "`tags`"),
        (event("x", author="Ana"), "no key `author`"),
        (event("x", action=" "), "`action`"),
        ({"source": "task"}, "`ref` is missing"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_is_reported_by_number_and_costs_no_other(brain, line, reason):
    report = brain.add_events([b"\xef\xbb\xbf" + json.dumps(event("one")).encode(), "\r\n", line, event("two")])
    assert (report.added, [each.line for each in report.rejected]) == (2, [3])
    assert reason in report.rejected[0].reason


def test_odd_values_are_stored_usably(brain):
    line = json.dumps(
        event("a\0b \ud800", ref=41, actor="", tags=["#Big Bill"], entities=None, at="2026-03-02T09:00:00+02:00")
    )
    assert brain.add_events([line]).added == 1
    (stored,) = brain.events().items
    assert (stored.text, stored.ref, stored.actor, stored.tags, stored.at.hour) == ("ab ?", "41", None, ["big-bill"], 7)


def test_a_state_that_comes_back_is_new_and_one_that_stays_is_not(brain):
    states = [event(text, "T-1", "task", days) for text, days in (("open", 4), ("open", 3), ("shut", 2), ("open", 1))]
    assert [brain.add_events([each]).added for each in states] == [1, 0, 1, 1]


@settings(max_examples=20)
@given(st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from("xy"), st.integers(0, 3)), max_size=8))
def test_adding_any_file_again_adds_nothing(tmp_path_factory, rows):
    folder = tmp_path_factory.mktemp("events")
    brain, events = Workspace(folder, folder.name).brain, [event(text, ref, days_ago=days) for text, ref, days in rows]
    first, second = brain.add_events(events), brain.add_events(events)
    assert (first.added + first.duplicates, second.added, second.duplicates) == (len(rows), 0, len(rows))


def test_a_compile_records_paths_only_and_makes_no_work_by_it(space, clock):
    space.build({"a.md": "The heron left.", "b.md": "Mud."})
    clock.advance(minutes=1)
    (space.notes / "b.md").unlink()
    space.build({"a.md": "The heron is back."})
    assert sorted((e.ref, e.action, e.text) for e in space.brain.events().items) == [
        ("notes/a.md", "added", ""),
        ("notes/a.md", "changed", ""),
        ("notes/b.md", "added", ""),
        ("notes/b.md", "removed", ""),
    ]
    assert not has_work(space.folder)
    space.brain.add_events([event("ok")])
    assert space.inputs.is_settled()


def test_the_timeline_goes_by_the_brains_days_and_keeps_true_totals(space, brain):
    brain.set_config("brain.timezone", "Asia/Kathmandu")
    late = [event(f"late {n}", at="2026-03-09T18:15:00Z") for n in range(3)]
    learn(
        space, [*late, event("early", source="todo", at="2026-03-09T18:14:00Z"), event("Remember this: tea is at 4.")]
    )
    today, tenth, ninth = brain.timeline(per_day=2).items
    assert [promotion.text for promotion in today.promotions] == ["Tea is at 4."]
    assert (tenth.day, tenth.event_count, len(tenth.events)) == (date(2026, 3, 10), 3, 2)
    assert ninth.by_source == {"todo": 1}
    page = brain.timeline(until=date(2026, 3, 10), limit=1, offset=1)
    assert (page.total, page.items) == (2, [ninth])


@pytest.mark.parametrize(
    "bad",
    [
        {"limit": 0},
        {"offset": -1},
        {"sources": "mail"},
        {"since": date(2026, 3, 9), "until": date(2026, 3, 1)},
        {"until": date.max},
    ],
)
def test_bad_filters_are_errors(brain, bad):
    for listing in (brain.events, brain.timeline, brain.memories):
        with pytest.raises(UsageError):
            listing(**bad)
