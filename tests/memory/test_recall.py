from datetime import date, timedelta

import pytest

from brain_pipeline import UsageError
from brain_pipeline.core.budget import count_tokens
from brain_pipeline.memory.recall import window_of
from tests.memory.helpers import NOW, event, learn


def recalled(brain, prompt, **options):
    return [hit.memory.text for hit in brain.recall(prompt, **options).memories]


def test_confidence_and_important_tags_order_equal_matches(brain):
    brain.remember("Invoices go by fax.", confidence=0.3, tags="b")
    brain.remember("Invoices go by post.", confidence=0.9, tags="c")
    brain.remember("Invoices go by mail.", confidence=0.9, tags="d")
    brain.remember("The heron is back.", tags="d")
    brain.promote_tag("d")
    assert recalled(brain, "What is the invoice?") == [f"Invoices go by {way}." for way in ("mail", "post", "fax")]
    assert not brain.recall("what is it?").text


def test_filters_and_known_ids_narrow_it(space, brain):
    learn(space, [event("Remember this: invoices need a stamp.", tags=["law"])])
    old = brain.remember("Invoices were blue.", valid_at=NOW - timedelta(days=40))
    for narrowed in ({"tags": "law"}, {"sources": "conversation"}, {"since": date(2026, 3, 1)}, {"exclude": old.id}):
        assert recalled(brain, "invoices", **narrowed) == ["Invoices need a stamp."]


def test_neither_bound_is_ever_passed(brain):
    for n in range(6):
        brain.remember(f"Invoice rule {n}: " + "请核对发票 and check twice. " * n * 3)
    brain.add_events(event(f"Sent invoice {n}") for n in range(6))
    for limit in (1, 2, 5, 20):
        for budget in (1, 15, 60, 200, 5000):
            found = brain.recall("invoices today", limit=limit, budget=budget)
            assert (
                len(found.memories) + len(found.events) <= limit and count_tokens(found.text) == found.tokens <= budget
            )
    assert (len(found.memories), len(found.events)) == (6, 6)


def test_events_come_only_with_a_question_about_recent_time(brain):
    brain.add_events(
        [event("Fixed the gate", days_ago=1), event("Fed the eels", days_ago=1), event("Oiled the gate", days_ago=5)]
    )
    assert not brain.recall("Who fixed the gate?").events
    assert [each.text for each in brain.recall("What happened to the gate yesterday?").events] == [
        "Fixed the gate",
        "Fed the eels",
    ]
    assert [each.text for each in brain.recall("gate lately", until=date(2026, 3, 7)).events] == ["Oiled the gate"]


@pytest.mark.parametrize(
    ("prompt", "first", "last"),
    [
        ("what did we do last week?", 2, 8),
        ("news in the last week", 4, 11),
        ("¿qué pasó ayer?", 10, 10),
        ("ماذا حدث هذا الأسبوع؟", 9, 11),
        ("the past 3 days", 8, 11),
    ],
)
def test_a_prompt_names_its_days(prompt, first, last):
    assert window_of(prompt, NOW.date()) == (date(2026, 3, first), date(2026, 3, last))


@pytest.mark.parametrize("bad", [{"prompt": " "}, {"budget": 0}, {"limit": 0}, {"kinds": "poem"}])
def test_a_bad_request_is_an_error(brain, bad):
    with pytest.raises(UsageError):
        brain.recall(**{"prompt": "tea"} | bad)
