"""Which sentences are decisions and tasks, and whose they are."""

from datetime import date

import pytest

from brain_pipeline.cli.statement_output import print_brief
from brain_pipeline.core.errors import ModelError
from brain_pipeline.models.embedding.states import token_states
from brain_pipeline.statements import classifier, rules
from brain_pipeline.statements.candidates import candidates, message_candidates
from brain_pipeline.statements.owners import Name, owner_of
from brain_pipeline.statements.people import masked
from tests.support import Workspace
from training.shared import markdown_chunks

MINUTES = """# Harbour Committee

## Attendees

- [x] Nora Quill
- [ ] Tobit Hale

## Notes

- Move the regatta to June
  - Tobit Hale: the tides are better then.
  - No objections.
- We agreed to repaint the slipway.
- Nobody has decided anything about the party.
- Have we agreed on a budget?
- If the council approved it, we could start early.
- ~~We decided to sell the crane.~~
- Nora Quill will book the hall by Friday.
- It will rain on the day.

```
TODO: remove this line
```

## Action items

- Order new fenders
- [x] Pay the diver
- [-] Hire a band
- Tobit Hale
  - Call the insurer

| Action | Owner | Due |
|---|---|---|
| Test the foghorn | Tobit Hale | 2026-03-20 |
"""
FOUND = {
    "No objections.": ("decision", "standing", None, None),
    "We agreed to repaint the slipway.": ("decision", "standing", None, None),
    "Nora Quill will book the hall by Friday.": ("task", "open", "person:nora-quill", date(2026, 3, 6)),
    "Order new fenders": ("task", "open", None, None),
    "Pay the diver": ("task", "done", None, None),
    "Hire a band": ("task", "dropped", None, None),
    "Call the insurer": ("task", "open", "person:tobit-hale", None),
    "Action: Test the foghorn | Owner: Tobit Hale | Due: 2026-03-20": (
        "task",
        "open",
        "person:tobit-hale",
        date(2026, 3, 20),
    ),
}


def found(space):
    return {
        quote: tuple(rest)
        for quote, *rest in space.table("statements").select("quote", "kind", "status", "owner_id", "due_on").rows()
    }


def test_the_rules_take_what_is_marked_or_plainly_said(space):
    space.build({"2026-03-02.md": MINUTES})
    assert found(space) == FOUND
    assent = space.brain.decisions(about="regatta").items[0]
    assert (assent.topic, assent.context) == ("Move the regatta to June", "Tobit Hale: the tides are better then.")
    assert space.brain.status().statements_by == "rules, since compiler.extractor is rules"


def test_spanish_has_rules_and_an_undated_note_gets_no_day(tmp_path):
    space = Workspace(tmp_path, language="es")
    space.build(
        {"acta.md": "Acordamos pintar la rampa. Marta Ruiz enviará el contrato el viernes. No se decidió nada más."}
    )
    rows = space.table("statements").sort("char_start")
    assert rows.select("kind", "owner_name", "stated_on", "due_on").rows() == [
        ("decision", None, None, None),
        ("task", "Marta Ruiz", None, None),
    ]


def test_a_long_sentence_is_quoted_around_its_cue(space):
    space.build({"a.md": "After " + "a long and winding talk " * 20 + "we agreed to sell the crane."})
    (quote,) = space.table("statements")["quote"]
    assert len(quote) <= 400 and quote.endswith("we agreed to sell the crane.")


def test_only_a_new_source_is_read(space):
    space.build({"a.md": "We agreed to sell the crane.", "b.md": "Nothing happened."})
    space.write({"c.md": "- [ ] Oil the winch"})
    assert space.run_stages("statements").results["statements"].counts == {"sources_read": 1}


def test_the_rules_stand_in_for_a_model_that_cannot_be_loaded_and_say_so(space, monkeypatch):
    def unreachable(*arguments):
        raise ModelError("the model cannot be downloaded.")

    monkeypatch.setattr("brain_pipeline.pipeline.statements.method_for", lambda brain: classifier.HEAD)
    monkeypatch.setattr("brain_pipeline.models.embedding.states.token_states", unreachable)
    report = space.build({"a.md": "We agreed to sell the crane."})
    assert "only the rules have sought decisions" in report.warnings[0] and not space.inputs.is_settled()
    assert space.table("statements")["model_id"].to_list() == ["rules"]


@pytest.mark.parametrize(
    ("quote", "owner"),
    [
        ("Ana will ask Ben about the lease.", "Ana"),
        ("Ben reported a leak, and Ana will fix it.", "Ana"),
        ("Ana and Ben to draft the reply", "Ana"),
        ("Ben: I'll do it.", "the speaker"),
        ("Ben: Ana, could you send the slides?", "Ana"),
        ("Ben said he would check.", "Ben"),
        ("Book the hall (Ana)", "Ana"),
        ("ACTION: Ana talk to Ben", "Ana"),
        ("@ana to update all the docs", "@ana"),
        ("Will look at it tomorrow.", "the speaker"),
        ("We will tell Ben.", None),
        ("The office staff (Ana/Ben) to send the invitations", "Ana"),
        ("The letter to Ben will be sent by Ana.", "Ana"),
        ("Ana and Ben will be added to the list.", "the speaker"),
    ],
)
def test_the_owner_is_who_is_to_act(quote, owner):
    names = [Name(at, at + 3, name, name) for name in ("Ana", "Ben") if (at := quote.find(name)) >= 0]
    named = owner_of(quote, names, Name(0, 0, "the speaker", "speaker"), "en")
    assert (named and named.text) == owner


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("Tobit Hale will ask @nq about https://example.org/a", "John will ask John about link"),
        ("TH to call Maria", "John to call John"),
        ("Will mark it as done for Quillon Works", "Will mark it as done for Quillon Works"),
    ],
)
def test_the_head_is_shown_one_name_for_every_person(text, read):
    assert masked(text, frozenset({"tobit", "hale", "th", "will"})) == read


@pytest.mark.parametrize(
    ("line", "may_state"),
    [
        ("**Agreement on moorings.** It was a long talk.", False),
        ("**Approved.** It was a long talk.", True),
        ("Let's leave it on the agenda until Nora is back.", False),
        ("Agreed to take it off the agenda.", True),
        ("Tobit to put the crane on the agenda.", True),
    ],
)
def test_a_title_or_a_move_of_the_agenda_states_nothing_without_a_cue(line, may_state):
    assert rules.may_state(candidates(markdown_chunks(f"- {line}"))[0]) == may_state


@pytest.mark.parametrize(("heading", "may_state"), [("Present", False), ("Harbour", True)])
def test_an_attendee_is_no_task(heading, may_state):
    (entry,) = candidates(markdown_chunks(f"## {heading}\n\n- Nora Quill (guest, to explain the lease)"))
    assert rules.may_state(entry) == may_state


@pytest.mark.models
def test_the_head_finds_what_has_no_plain_cue(tmp_path):
    space = Workspace(tmp_path, models=True, settings={"lint.nli_model": "none"})
    more = "\n## Mooring fees\n\n- The members voted unanimously for a flat fee.\n"
    more += "- Ilka Sandoval offered to write to the harbour master.\n"
    space.build({"2026-03-02.md": MINUTES + more + "- Nora has sent the lease to the solicitor.\n"})
    assert found(space) == FOUND | {
        "The members voted unanimously for a flat fee.": ("decision", "standing", None, None),
        "Ilka Sandoval offered to write to the harbour master.": ("task", "open", "person:ilka-sandoval", None),
    }


@pytest.mark.models
def test_the_head_reads_a_lone_message():
    lunch, denial, fact = (
        classifier.classify_by_head(message_candidates(text), token_states)[0]
        for text in (
            "I decided to get a sandwich.",
            "Nobody has agreed to anything.",
            "The backup server is nas-2 on port 22.",
        )
    )
    assert (lunch.kind, denial, fact) == ("decision", None, None)


@pytest.mark.parametrize(
    ("quote", "owner"),
    [
        ("Happy to help.", None),
        ("Discussion to continue.", None),
        ("Tobit to call.", "Tobit"),
        ("Tobit → the lease", "Tobit"),
    ],
)
def test_an_everyday_word_is_no_owner(quote, owner):
    found = owner_of(quote, [], None, "en")
    assert (found and found.text) == owner


@pytest.mark.parametrize(
    ("quote", "owner"),
    [
        ("The Clerk to get three quotes.", "Clerk"),
        ("Tobit: the events team will put up the tent.", "events team"),
        ("[staff]: order more chairs", "staff"),
        ("Harbour Board members, please read the lease.", "Harbour Board members"),
        ("The notice will be posted by the secretary.", "secretary"),
        ("office@harbour.example to renew the permit", "office@harbour.example"),
        ("@harbour/divers please check the chain", "@harbour/divers"),
        ("Tobit: I’ll chair the next one.", "Tobit"),
        ("Tobit will write to the board.", "Tobit"),
    ],
)
def test_a_group_an_office_or_an_address_can_own_a_task(quote, owner):
    assert owner_of(quote, [], None, "en").text == owner


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Tobit will work on the winch.", "task"),
        ("Nora will still call them.", "task"),
        ("Staff will need a week to print it.", "task"),
        ("Winchmaster will still work.", None),
        ("Winchmaster will require a new licence.", None),
        ("Microsoft will publish a fix.", None),
        ("Trustees, please sign the deed.", "task"),
        ("Please send your dates by Friday.", "task"),
        ("Please mind the step.", None),
        ("The treasurer was asked to find the receipt.", "task"),
        ("The pump is asked to do too much.", None),
    ],
)
def test_the_rules_want_someone_to_do_a_task(text, kind):
    (judged,) = classifier.classify_by_rules(message_candidates(text))
    assert (judged and judged.kind) == kind


def test_a_sentence_that_opens_a_list_is_quoted_with_it(space):
    space.build({"a.md": "- We have agreed on:\n  - a flat fee\n  - free dinghies\n- It rained."})
    assert space.table("statements")["quote"].to_list() == ["We have agreed on:\n  - a flat fee\n  - free dinghies"]


def test_the_brief_names_long_items_with_a_time_box_and_bare_tickets(space):
    item = "Ask the harbour master for a longer lease of the north quay - Nora and Tobit - 10 min"
    template = "- Matters arising\n  - None\n"
    last = f"- Matters arising\n  - {item}\n    - We agreed to ask.\n  - Issue 31: the hut is now listed\n"
    space.build({f"2026-03-0{day}.md": template for day in (1, 2, 3)} | {"2026-03-04.md": last})
    brief = space.brain.brief()
    assert [each.topic for each in brief.decided] == [item]
    assert [each.items for each in brief.discussed] == [
        [item.removesuffix(" - 10 min"), "Issue 31: the hut is now listed"]
    ]


def test_one_leaving_is_one_change_of_role_in_the_brief(space):
    held = "Tom Weller works for the Harbour Committee. Tom Weller is part of the Harbour Committee."
    left = "# Harbour Committee meeting\n\n- Tom Weller resigned from the Harbour Committee."
    space.build({"2026-02-02.md": held, "2026-03-02.md": left})
    assert space.table("edge_periods").filter(valid_until=date(2026, 3, 2)).height == 2
    assert [(each.subject, each.change) for each in space.brain.brief(since="2026-03-01").roles] == [
        ("Tom Weller", "ended")
    ]


def test_the_brief_lists_doubtful_findings_apart(space, capsys):
    minutes = "- We agreed to sell the crane.\n- Should we paint the hut?\n  - No\n- Should we dredge?\n  - Nora: yes"
    space.build({"2026-03-02.md": minutes})
    brief = space.brain.brief()
    assert [(each.quote, each.is_doubtful) for each in brief.decided] == [
        ("We agreed to sell the crane.", False),
        ("No", True),
    ]
    print_brief(brief)
    sure, doubtful = capsys.readouterr().out.split("Doubtful (1)")
    assert "Decided (1)" in sure and "hut" not in sure and "Should we paint the hut?" in doubtful


@pytest.mark.models
def test_the_head_takes_no_step_of_a_recipe_for_a_decision():
    steps = "Leave it to prove under a damp cloth. Keep the rest in the cellar."
    assert classifier.classify_by_head(candidates(markdown_chunks(steps)), token_states) == [None, None]
