"""Which statements repeat, finish or replace earlier ones, by the rules alone."""

from datetime import date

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
