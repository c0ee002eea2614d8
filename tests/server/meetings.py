"""Two meetings, with decisions and tasks that the rules find."""

MINUTES = {
    "2026-03-02.md": """\
# Harbour meeting

## Billing

Decision: we move billing to the new queue in April.

- [ ] Marta Okonedo: drain the old billing queue

## Boats

Decision: the ferry is painted green this year.

- [ ] Tomas Reyl: oil the winch on the ferry

The gulls have been nesting in the lighthouse again.
""",
    "2026-03-09.md": "# Harbour meeting\n\n## Boats\n\n- [x] Tomas Reyl: oil the winch on the ferry\n\n## Log\n\n"
    + "".join(f"### Day {n}\n\nMarta Okonedo counted {n} herons on the mud flats that day.\n\n" for n in range(40)),
}
