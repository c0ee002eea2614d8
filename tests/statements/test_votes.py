"""A vote is read as a whole, and only what won is a decision."""

import subprocess
import sys

import pytest

from brain_pipeline.schema.documents import Chunk, Document
from brain_pipeline.statements import rules
from brain_pipeline.statements.candidates import candidates
from brain_pipeline.statements.extraction import extract_documents
from training.shared import markdown_chunks

OPTIONS = """- Mooring fees
  - Option 1: Nora will collect a flat fee.
  - Option 2: Charge by the metre. Dinghies go free.
"""
BY_THE_METRE = "Option 2: Charge by the metre. Dinghies go free."
MOTION = "Nora moved that the crane be sold."


def chunks_of(text):
    return [
        Chunk(str(number), each.locator, each.text, "", each.sentences, each.marks)
        for number, each in enumerate(markdown_chunks(text))
    ]


def stated(text):
    (found,) = extract_documents(
        [Document("a", "", "", "", "", "en", [], [], {}, None, chunks_of(text))], None
    ).values()
    return [(each.quote, each.context) for each in found]


def under_the_crane(*lines):
    return "- Crane\n" + "".join(f"  - {line}\n" for line in lines)


@pytest.mark.parametrize(
    "result",
    [
        "Motion carried.",
        "The vote passes 6-0.",
        "Vote: 5-2",
        "Five in favour, two against.",
        "+4 in favour, -1 against",
        "7 ayes, 1 abstention. The motion passes.",
        "All in favour.",
        "None against, motion carried.",
        "Vote: unanimous",
        "No objections.",
        "Moción aprobada.",
    ],
)
def test_a_result_is_shown_with_its_motion(result):
    talk = ["Tobit seconded.", "It is rusty.", "Ilka fears for the slipway.", "It was dear.", "So was the paint."]
    assert stated(under_the_crane(MOTION, *talk, result)) == [(result, MOTION)]


@pytest.mark.parametrize(
    "rest",
    [
        [],
        ["The motion failed."],
        ["The motion did not carry."],
        ["2 in favour, 5 against."],
        ["3 yes, 3 no"],
        ["+2 in favour, -5 against"],
        ["Ilka: +1 in favour"],
        ["The vote was 2-5."],
        ["Four in favour.", "The motion fails, as it needs two thirds."],
        ["Two ayes so far. We’ll finish the vote by post."],
        ["Three in favour, but no quorum."],
        ["If the motion passes, it goes in May."],
        ["All in favour?"],
    ],
)
def test_a_motion_that_has_not_won_is_no_decision(rest):
    assert stated(under_the_crane(MOTION, "Tobit seconded.", *rest)) == []


@pytest.mark.parametrize(
    "result",
    ["Option 2 wins.", "Over option 1, option 2 carries.", "We agreed on option 2.", "Vote: unanimous for option 2"],
)
def test_the_option_that_won_is_shown(result):
    assert stated(f"{OPTIONS}  - {result}") == [(result, BY_THE_METRE)]


def test_an_option_may_be_an_item_of_a_numbered_list():
    assert stated("1. Paint it red\n2. Paint it blue\n\nOption 1 carries.") == [("Option 1 carries.", "Paint it red")]


@pytest.mark.parametrize("result", [["In favour: 9", "Against: 1", "Carried."], ["Carried.", "Nine ayes, one nay."]])
def test_a_tally_and_its_outcome_are_one_decision(result):
    assert stated(under_the_crane(MOTION, *result)) == [("Carried.", MOTION)]


def test_each_result_has_its_own_motion(space):
    other = "Tobit moved that the foghorn be silenced."
    space.build({"2026-03-02.md": "\n\n".join([MOTION, "Motion carried.", other, "Motion carried."])})
    assert [(each.context, each.status) for each in space.brain.decisions().items] == [
        (other, "standing"),
        (MOTION, "standing"),
    ]


def test_the_motion_of_another_item_is_not_borrowed():
    assert stated(under_the_crane(MOTION) + "- Foghorn\n  - Vote passes.") == [("Vote passes.", None)]


@pytest.mark.parametrize(
    ("text", "may_be"),
    [
        ("We'll put it to a vote in April.", False),
        ("Proposed: that the fee be doubled.", False),
        ("Nora: agreed, it is too dear.", False),
        ("We agreed to put it to a vote.", True),
        ("The Regatta Board approved the new course.", False),
        ("The course was ratified by the RYA.", False),
        ("It went to the insurers, and they approved.", False),
        ("The Harbour Council approved the new course.", True),
        ("The HC has approved the course.", True),
        ("The committee approved the course.", True),
        ("The RYA approved the course, so we agreed to race.", True),
    ],
)
def test_a_coming_vote_one_voice_or_another_bodys_approval_is_no_decision(text, may_be):
    (candidate,) = candidates(chunks_of(f"- {text}"), "Minutes of the Harbour Council")
    assert rules.may_be("decision", candidate) == may_be


def test_in_a_note_of_no_body_any_approval_counts():
    assert stated("The Regatta Board approved the new course.") == [
        ("The Regatta Board approved the new course.", None)
    ]


def test_no_objections_is_not_said_by_the_one_who_asked(space):
    minutes = "Present:\n\n- Nora Quill\n- Tobit Hale\n\n## Crane\n\n- Nora: any objections to selling it?\n"
    minutes += "  - No objections.\n\n## Keys\n\n- Tobit: no objections to new locks."
    space.build({"2026-03-02.md": minutes})
    assert [each.speaker for each in space.brain.decisions().items] == ["Tobit Hale", None]


def test_notes_without_a_vote_compile_no_pattern_of_one():
    script = """
import sys
from brain_pipeline.statements import candidates, classifier, groups, rules, votes
classifier.classify_by_rules(candidates.message_candidates("We agreed to sell the crane. It is rusty."))
assert not any(each._pattern.cache_info().currsize for each in (groups, rules, votes))
assert "brain_pipeline.statements.features" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_first_item_under_a_question_is_shown_with_it():
    question = "Do we hold the regatta on 9 May, with the tide so low?"
    answer, later = "We agreed to cancel and refund all the entries.", "We agreed to buy two new buoys for the harbour."
    assert stated(f"- Racing\n  - {question}\n    - {answer}\n    - {later}") == [(answer, question), (later, None)]


@pytest.mark.parametrize(
    ("request_", "is_a_task"),
    [
        ("Please comment on [the new rules](https://example.org/club/rules/pull/31).", True),
        ("Please review issue 31.", True),
        ("@wardens please  check the lights", True),
        ("Please check [the calendar](https://example.org/calendar).", False),
        ("Please see issue 31.", False),
    ],
)
def test_a_request_is_a_task_if_it_has_a_ticket_or_a_handle(request_, is_a_task):
    assert bool(stated(under_the_crane(request_))) == is_a_task
