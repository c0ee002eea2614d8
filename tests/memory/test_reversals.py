from itertools import permutations

import pytest

from brain_pipeline.memory.backlog import has_work
from tests.memory.helpers import event, learn, texts

MOVE = "We decided to move payroll from Gusto to Rippling."
STAY = "Change of plan: we decided to keep payroll on Gusto."
OTHER = "We decided to use Redis for sessions."


@pytest.mark.parametrize("order", list(permutations([(MOVE, 5), (STAY, 2)])))
def test_a_reversal_supersedes_whatever_the_order_of_arrival(space, brain, order):
    learn(space, [event(OTHER, days_ago=9)])
    assert [learn(space, [event(text, days_ago=days)]).superseded for text, days in order] == [0, 1]
    (reversed_,) = brain.memories(states="superseded", kinds="decision").items
    assert (reversed_.text, brain.memory(reversed_.superseded_by).text) == (MOVE, STAY)
    assert texts(space) == [STAY, OTHER] and not has_work(space.folder)


def test_what_was_said_last_stands(space):
    yes, no = "We decided to hold the offsite in Lisbon.", "We decided not to hold the offsite in Lisbon."
    learn(space, [event(text, str(days), days_ago=days) for text, days in ((yes, 3), (no, 2), (yes, 1))])
    assert texts(space) == [yes]


def test_an_agents_reversal_counts_only_once_it_is_promoted(space, brain):
    learn(space, [event(MOVE, days_ago=1), event(STAY, by_agent=True)])
    assert texts(space) == [MOVE]
    brain.promote_memory(brain.candidates().items[0].id)
    assert has_work(space.folder) and learn(space).superseded == 1 and texts(space) == [STAY]


def test_a_remark_does_not_end_a_rule_that_a_person_set(space, brain, clock):
    brain.remember("Keep payroll on Rippling, never on Gusto.", kind="rule")
    clock.advance(days=2)
    assert not learn(space, [event(STAY, days_ago=-1)]).superseded


def test_a_reversal_can_be_undone_and_forgetting_it_takes_only_its_own(space, brain):
    learn(space, [event(MOVE, days_ago=1), event(STAY)])
    (earlier,) = brain.memories(states="superseded", kinds="decision").items
    assert brain.forget_memory(earlier.superseded_by, dry_run=True).ids == [earlier.superseded_by]
    assert brain.promote_memory(earlier.id).superseded_by is None
    assert not learn(space).superseded and texts(space) == [STAY, MOVE]


def test_a_new_value_supersedes_a_fact_and_a_look_alike_does_not(space, brain, clock):
    said = ["Rent is 900 a month.", "Release 1.4.2 of the tracker shipped.", "The staging database is on port 5433."]
    later = ["Rent is now 950 a month.", "Release 1.4.3 of the tracker shipped.", "The test database is on port 5432."]
    for text in said + later:
        brain.remember(text)
        clock.advance(days=1)
    learn(space)
    assert texts(space, "superseded") == said[:1]
