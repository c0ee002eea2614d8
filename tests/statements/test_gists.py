"""What the brief shows of how each item ended, and the shorthand that minutes have for it."""

import pytest

from brain_pipeline.cli.statement_output import print_brief
from brain_pipeline.schema.documents import Chunk
from brain_pipeline.server.mcp.statements import brief_text
from brain_pipeline.statements import classifier, rules, votes
from brain_pipeline.statements.candidates import candidates
from brain_pipeline.statements.method import is_doubtful
from training.shared import markdown_chunks

TEMPLATE = (
    "- Matters arising\n{}  - Please flag any matter for the next meeting\n- Other business\n  - None this week\n"
)
ITEMS = """\
  - Issue 31 - Slipway repairs - 10 min
    - The concrete is cracked.
    - Put off to March 20th
    - The tide tables hang in the hut.
    - Thanks to everyone who came!
  - Issue 32 - Crane
    - We agreed to sell the crane.
    - Tobit thinks that it is rusty.
  - Issue 33 - Dredging
    - Motion failed, 2 in favour and 5 against
    - The silt stays where it is.
  - Issue 34 - Party
  - The ticket: https://example.org/harbour/minutes/issues/35
  - @trustees please review
    - the draft lease
"""


def sentences(text):
    return candidates(Chunk("", "", each.text, "", each.sentences, each.marks) for each in markdown_chunks(text))


def test_the_brief_quotes_how_each_item_ended(space, capsys):
    notes = {f"2026-03-0{day}.md": TEMPLATE.format("") for day in (3, 4, 5)}  # The template is new.
    space.build(notes | {"2026-03-02.md": TEMPLATE.format(ITEMS)})
    brief = space.brain.brief(since="2026-03-02", until="2026-03-02")
    (agenda,) = brief.discussed
    assert [(each.item, each.quotes, each.statement_ids) for each in agenda.gists] == [
        ("Issue 31 - Slipway repairs", ["Put off to March 20th", "The tide tables hang in the hut."], []),
        ("Issue 32 - Crane", [], [brief.decided[0].statement_id]),
        ("Issue 33 - Dredging", ["Motion failed, 2 in favour and 5 against", "The silt stays where it is."], []),
        ("Issue 34 - Party", [], []),
    ]
    assert [each.quote.split() for each in brief.opened] == ["@trustees please review - the draft lease".split()]
    print_brief(brief)
    printed = capsys.readouterr().out
    assert "repairs\n    > Put off to March 20th\n" in printed and "Only named: Issue 34 - Party" in printed
    assert "Slipway repairs: “Put off to March 20th”" in brief_text(brief, 0, 2000)


@pytest.mark.parametrize("text", ["", "\n\n- Crane\n- Keys"])
def test_the_brief_says_that_a_meeting_was_cancelled(space, text):
    space.build({"2026-03-02.md": f"# Harbour meeting (cancelled){text}"})
    (agenda,) = space.brain.brief(since="2026-03-01").discussed
    assert [each.quotes for each in agenda.gists] == [["Harbour meeting (cancelled)"]]


def test_a_vote_that_was_held_ends_the_task_of_holding_it(space):
    tasks = "- Action: Nora will set up a vote on {} by Friday.\n"
    planned = "".join(tasks.format(each) for each in ("the mooring fees", "issue 12", "the crane lease"))
    held = "## Mooring fees\n\n- Motion carried.\n\n## Dredging, issue 12\n\n- The vote failed."
    space.build({"2026-03-02.md": planned, "2026-03-16.md": held})
    brief = space.brain.brief()
    assert [each.closed_quote for each in brief.done] == ["Motion carried.", "The vote failed."]
    assert ["crane" in each.quote for each in brief.overdue] == [True]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- Visitors will now need a permit.", ("decision", True)),
        ("- From now on the gate is locked at dusk.", ("decision", True)),
        ("- The gate will now open faster.", None),
        ("- Is the gate locked from now on?", None),
        ("- @nora+Tobit - add the tariff to the lease", ("task", True)),
        ("- @nora - the tariff is too high", None),
        ("- Moorings (Nora will present)\n  - Full", None),
        ("- Reports of clubs\n  - Rowers\n    - Next steps:\n      - New oars", ("task", True)),
        ("- Moorings\n  - Next steps:\n    - New buoys", ("task", False)),
    ],
)
def test_shorthand_is_found_as_surely_as_it_deserves(text, expected):
    judged = filter(None, classifier.classify_by_rules(sentences(text)))
    assert [(each.kind, is_doubtful(*each)) for each in judged] == [expected] * bool(expected)


def test_the_call_to_debate_and_vote_decides_nothing():
    (call,) = sentences("- Debate and vote to adopt the new tariff")
    assert votes.step_of(call.text) is votes.Step.MOTION and not rules.may_be("decision", call)


def test_a_seat_is_filled_on_the_day_of_the_meeting_and_not_of_the_election(space):
    welcome = "Following the election in May 2025, we welcome Nora Quill to fill the vacant seat."
    space.build({"2026-03-02.md": f"# Harbour Committee meeting\n\n- {welcome}"})
    assert [(each.subject, each.change) for each in space.brain.brief().roles] == [("Nora Quill", "began")]
