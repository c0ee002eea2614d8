"""Which statements repeat, finish or replace earlier ones, by the rules alone."""

import random
from collections import defaultdict
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock, patch

import pytest
from polars.testing import assert_frame_equal

from brain_pipeline.claims import commitments, compare_by_rules
from brain_pipeline.journal.store import Journal
from brain_pipeline.schema.documents import Chunk
from brain_pipeline.statements import history, memo
from brain_pipeline.statements.corrections import Corrections
from brain_pipeline.statements.extraction import extract_documents
from brain_pipeline.statements.owners import owner_of
from brain_pipeline.statements.statement import Statement
from brain_pipeline.statements.table import statements_table
from training.shared import markdown_chunks

NOTES = {
    "2026-03-02.md": """## Invoicing

- We decided to move invoicing to Paddle.
- Nora Quill will send the lease to the solicitor by Friday.
- [ ] Oil the winch
- Nobody has decided anything about the party yet.
""",
    "2026-03-16.md": """## Invoicing

- Change of plan: we agreed to keep invoicing on Stripe, and not move to Paddle.
- Nora Quill has sent the lease to the solicitor.
- [ ] Oil the winch
""",
}
REPLACED = ["standing", "superseded"]
REVIEW = "| Action | Who | Status |\n|---|---|---|\n| Restock the first aid box | Beau | {} |"


def test_a_later_note_supersedes_closes_and_carries_over(space):
    space.build(NOTES)
    standing, superseded = space.brain.decisions(status="all").items
    assert (standing.status, superseded.status, superseded.closed_by) == (
        "standing",
        "superseded",
        standing.statement_id,
    )
    (lease,) = space.brain.tasks(status="done").items
    assert (lease.owner_id, lease.closed_on) == ("person:nora-quill", date(2026, 3, 16))
    assert lease.closed_quote == "Nora Quill has sent the lease to the solicitor."
    (winch,) = space.brain.tasks().items
    assert (winch.quote, winch.first_stated_on, winch.times_stated) == ("Oil the winch", date(2026, 3, 2), 2)

    then = space.brain.tasks(as_of="2026-03-10").items
    assert [(task.status, task.closed_by, task.days_since_stated) for task in then] == [("open", None, 8)] * 2
    assert [each.quote for each in space.brain.decisions(as_of="2026-03-10").items] == [superseded.quote]


def test_a_new_memory_does_not_move_the_default_brief_past_the_minutes(space):
    space.brain.remember("The gate leaks.")
    space.build({"2020-03-02.md": "Decision: the ferry is painted green.", "2999-01-01.md": "A plan."})
    assert space.table("sources").filter(origin="memory").height == 1
    brief = space.brain.brief()
    assert (brief.since, len(brief.decided)) == (date(2020, 2, 2), 1)


def test_the_brief_also_says_what_came_up_and_was_not_decided(space):
    minutes = "Present:\n\n- Nora Quill\n\n## Harbour\n\n- Crane\n  - Still broken.\n- Keys\n\n## Party\n\nNo news yet."
    space.build({"2026-02-02.md": "## Fees\n\nToo high.", "2026-03-02.md": minutes})
    (agenda,) = space.brain.brief(since="2026-03-01").discussed
    assert (agenda.day, agenda.items) == (date(2026, 3, 2), ["Crane", "Party"])


def test_the_items_under_a_standing_item_came_up(space):
    minutes = "- New business\n  - Later.\n- Reports of officers\n  - {}\n    - It took a while."
    topics = ["Crane", "Keys", "Party", "Slipway"]
    space.build({f"2026-03-0{day}.md": minutes.format(topic) for day, topic in enumerate(topics, 1)})
    assert [each.items for each in space.brain.brief().discussed] == [[topic] for topic in topics]


def test_a_bold_title_that_opens_a_line_came_up_too(space):
    items = "- **Mooring fees.** Some find them too high.\n- **Crane.** Still broken.\n  - **Cost.** It is unknown."
    space.build({"2026-03-02.md": f"## Notes\n\n{items}"})
    assert space.brain.brief().discussed[0].items == ["Mooring fees", "Crane"]


@pytest.mark.parametrize(
    ("earlier", "later", "statuses"),
    [
        ("Nora will send the lease to the solicitor.", "Nora sent the invoice to the solicitor.", ["open"]),
        ("Nora will send the lease to the solicitor.", "Nora has not sent the lease to the solicitor.", ["open"]),
        ("Nora will send the lease to the solicitor.", "Has Nora sent the lease to the solicitor?", ["open"]),
        ("Nora will send the lease to the solicitor.", "We discussed sending the lease to the solicitor.", ["open"]),
        ("Nora will book the hall by 3 May.", "The hall is booked.", ["done"]),
        ("Nora will book the hall.", "- Book the hall\n  - Done.", ["done"]),
        ("Nora will book the town hall.", "The town hall is no longer needed.", ["dropped"]),
        ("Nora will book the hall.", "Tobit will book the hall.", ["open", "open"]),
        ("- [ ] Review PR 12", "- [x] Review PR 13", ["done", "open"]),
        ("- [ ] Oil the winch", "- [x] Oil the winch", ["done"]),
        ("- [ ] Oil the winch", "- [-] Oil the winch", ["dropped"]),
        ("- [ ] Oil the winch", "- [/] Oil the winch", ["open"]),
        ("- [x] Oil the winch", "- [ ] Oil the winch", ["open", "done"]),
        ("## Crane\n\nNora will open an issue.", "## Slipway\n\nNora opened an issue.", ["open"]),
        ("We agreed to hire a contractor.", "We decided not to hire a contractor.", ["standing", "superseded"]),
        ("We agreed to hold the retreat in Lisbon.", "The retreat in Lisbon is cancelled.", ["superseded"]),
        ("We decided to roof the shed with slate.", "We decided to roof the shed with tin instead of slate.", REPLACED),
        ("We decided to use tin instead of slate.", "We decided to use slate instead of tin.", REPLACED),
        ("We decided to use tin instead of slate.", "Decision: use tin rather than slate.", ["standing"]),
        ("## Fees #12\n\nWe decided to postpone this.", "## Fees #12\n\nWe agreed on ten pounds a year.", REPLACED),
        ("## Fees #12\n\nWe decided to postpone this.", "## Keys #13\n\nWe agreed on two each.", ["standing"] * 2),
        ("## Fees #12\n\nDecision: approved.", "## Keys #13\n\nDecision: approved.", ["standing"] * 2),
        ("Action: Ben to paint the buoys", "- Ben to paint the buoys\n  - Done.\n- Tide tables\n  - Late.", ["done"]),
        ("Action: Ben to paint the buoys", "- Ben to paint the buoys\n  - Late.\n- Tide tables\n  - Done.", ["open"]),
        ("Action: Ben to paint the buoys", "Action: Ben to paint the buoys (cancelled)", ["dropped"]),
        ("Action: Ben to drop the old mooring fee", "Ben dropped the old mooring fee.", ["done"]),
        (REVIEW.format("Open"), REVIEW.format("Completed on Friday"), ["done"]),
        (REVIEW.format("Open"), REVIEW.format("Not done"), ["open"]),
        ("## New rules #40\n\nNora will land this.", "## New rules #40\n\nLanded.", ["done"]),
        ("## New rules #40\n\nNora will land this.", "## Old rules #41\n\nLanded.", ["open"]),
        ("nora: Okay, I'll let them know.", "nora: Okay, merged now.", ["open"]),
        ("Nora: All right, I'll take a look.", "Nora: I'll take a look at that one soon.", ["open", "open"]),
        ("## New rules #40\n\nNora will take a look.", "## New rules #40\n\nTook it off the agenda.", ["open"]),
        ("Nora will work on the tide tables.", "Nora worked on the tide tables.", ["open"]),
        ("## Updates\n\nNora will paint the buoys.", "## Updates\n\nAll done.", ["open"]),
        ("We agreed to accept this proposal.", "We decided not to accept this proposal.", ["standing"] * 2),
        ("We agreed to rehearse on Tuesdays.", "We decided to rehearse on Thursdays.", REPLACED),
        ("It was agreed that fees stay at £40 a term.", "The board voted to raise fees to £45 a term.", REPLACED),
        ("We agreed to rehearse on Tuesdays.", "We agreed to also rehearse on Thursdays.", ["standing"] * 2),
        ("We agreed to add Ana to the crew.", "We agreed to add Joe to the crew.", ["standing"] * 2),
        ("- [ ] Ask the school about parking", "We no longer need to ask the school about parking.", ["dropped"]),
        ("Sam: Can someone book the piano tuner?\n\nOlga: I'll do it", "Olga: Piano tuner booked.", ["done"]),
        ("We agreed to hire a contractor.", "We decided against hiring a contractor.", REPLACED),
        ("We agreed to give Tom a key to the shed.", "We agreed to give Lena a key to the shed.", ["standing"] * 2),
        ("We agreed to pay the January invoice.", "We agreed to pay the February invoice.", ["standing"] * 2),
        ("We agreed to move the desk to the hall.", "We agreed to move the fridge to the hall.", ["standing"] * 2),
        ("- [ ] Write the June report", "- [ ] Write the July report", ["open", "open"]),
        ("We agreed to repaint the slipway.", "Decision: repaint the slipway.", ["standing"]),
        ("We agreed to repaint the slipway.", "We agreed to buy a ladder instead of a lift.", ["standing", "standing"]),
    ],
)
def test_only_a_sentence_on_the_same_matter_repeats_or_ends_one(earlier, later, statuses):
    assert [thread[-1].status for thread in reversed(followed([earlier, later]))] == statuses


@pytest.mark.parametrize(
    ("earlier", "later", "threads"),
    [
        ("## Crane #7\n\nNora will open an issue.", "## Crane #7\n\nNora will open an issue on the hook.", 2),
        ("- [ ] Oil the winch", "- [x] Oil the winch", 1),
        ("Nora will renew the insurance of the dinghies.", "Nora will renew the insurance of the dinghies.", 1),
    ],
)
def test_after_months_only_a_task_that_is_named_in_full_is_the_same(earlier, later, threads):
    assert len(followed([earlier, later], days_apart=200)) == threads


@pytest.mark.parametrize(
    ("text", "heading", "context"),
    [
        ("- Fees #12\n  - Quillon\n    - Ivo, two things.\n      - We agreed on ten pounds a year.", "Fees #12", None),
        ("- Old matters\n  - Issue 12: fees.\n    - We agreed on ten pounds a year.", "Issue 12: fees.", None),
        ("- Fees\n  - Ivo\n    - We agreed on ten pounds a year.", "Fees", None),
        ("- Harbour\n  - Fees\n    - We agreed on ten pounds a year.", "Fees", None),
        (
            "- Fees\n  - Any objections to ten pounds? Ivo finds it fair.\n  - No objections",
            "Fees",
            "Any objections to",
        ),
        ("- Keys\n  - Any objections?\n- Fees\n  - Ten pounds.\n  - No objections", "Fees", "Ten pounds."),
        ("The lease has stalled. Nora will write to the solicitor on Friday.", None, "The lease has"),
    ],
)
def test_a_statement_has_its_item_for_a_heading_and_what_it_answers_for_context(text, heading, context):
    (found,) = followed([text])[-1]
    assert (found.heading, found.context and found.context[: len(context or "")]) == (heading, context)


def test_a_much_named_matter_costs_few_comparisons_each(monkeypatch):
    compared = Mock(wraps=commitments.compare_commitments)
    monkeypatch.setattr(memo, "compare_commitments", compared)
    assert len(followed([f"- [ ] Check harbour buoy {number}" for number in range(100)])) == 100
    assert 0 < compared.call_count <= 100 * history.THREADS_COMPARED


LINES = [
    "- [ ] Oil the winch",
    "- [x] Oil the winch",
    "- We decided to move invoicing to Paddle.",
    "- Change of plan: we agreed to move invoicing to Quarto instead.",
    "- Nora Quill will send the lease to the solicitor.",
    "- Nora Quill has sent the lease to the solicitor.",
]


def test_threads_are_sought_only_from_the_first_changed_statement_on(space):
    space.build({f"2026-03-0{day}.md": "\n".join(LINES[::2]) for day in range(1, 5)})
    with patch.object(history.History, "_near", autospec=True, side_effect=history.History._near) as sought:
        space.build({"2026-03-03.md": "\n".join(LINES[1::2])})
    days = {call.args[1].stated_on.day for call in sought.call_args_list}
    assert days == {3, 4}


@pytest.mark.parametrize("seed", range(2))
def test_stored_verdicts_change_no_thread_after_edits_and_corrections(space, seed):
    pick = random.Random(seed)

    def note():
        return "\n".join(pick.sample(LINES, 3))

    space.build({f"2026-03-{day:02}.md": note() for day in range(1, 9)})
    for _ in range(5):
        chosen = pick.choice(sorted(space.table("statements")["statement_id"]))
        pick.choice([space.brain.reopen_statement, space.brain.reject_statement, str, str])(chosen)
        space.build({pick.choice([f"2026-03-{pick.randint(4, 10):02}.md"] * 3 + ["undated.md"]): note()})

        corrections = Corrections(Journal(space.folder.journal))
        found = space.table("found_statements")
        verdicts = memo.Verdicts(found, None, compare_by_rules, corrections, "en")
        whole = statements_table(verdicts, corrections, str)
        assert_frame_equal(space.table("statements"), whole, check_row_order=False)
        assert_frame_equal(
            space.table("statement_verdicts"), verdicts.tables()["statement_verdicts"], check_row_order=False
        )


def test_an_undated_note_closes_nothing_elsewhere(space):
    space.build({"a.md": "- [ ] Oil the winch", "b.md": "- [x] Oil the winch\n\nWe oiled the winch."})
    assert [task.path for task in space.brain.tasks().items] == ["a.md"]


def followed(notes, days_apart=1):
    """The threads of notes of successive days, with no brain around them."""
    documents = []
    for number, text in enumerate(notes):
        day = date(2026, 1, 1) + timedelta(number * days_apart)
        chunks = [
            Chunk("", each.locator, each.text, "", each.sentences, each.marks, day) for each in markdown_chunks(text)
        ]
        documents.append(SimpleNamespace(source_id=day, title="", chunks=chunks))
    statements = []
    for day, found in extract_documents(documents, None).items():
        for each in found:
            owner = owner_of(each.quote, [], None, "en")
            said = Statement(each.kind, str(day), *each[1:7], day, statement_id=str(len(statements)))
            statements.append(replace(said, status=each.outcome or "", owner_name=owner and owner.text))
    corrections = Corrections(Journal(Path("no journal")))
    rows = memo.to_rows((each, history.commitment_of(each, "", "en")) for each in statements)
    verdicts = memo.Verdicts(rows, None, compare_by_rules, corrections, "en")
    threads = defaultdict(list)
    for each in history.History(corrections, verdicts).follow():
        threads[each.thread_id].append(each)
    return list(threads.values())
