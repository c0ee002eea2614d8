"""Roles and successions as minutes tell of them: by first name, and with no word of whose chair it is."""

from datetime import date

import pytest

from brain_pipeline.extraction.appointments import appointments

MINUTES = "# Harbour Committee meeting\n\nPresent:\n\n{}\n\n## Business\n\n{}\n"
PEOPLE = "- Tom Weller{}\n- Nora Quill{}\n- Ivo Marsh{}\n- Ada Brennick"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Nora was unanimously elected chair.", ["begins Nora chair"]),
        ("We appointed Nora Quill as Treasurer.", ["begins Nora Quill treasurer"]),
        ("@nquill is the new release manager", ["begins @nquill release manager"]),
        ("Welcome to Ada and Ivo as new regular members!", ["begins Ada member", "begins Ivo member"]),
        ("Ada has joined the Mooring WG.", ["begins Ada None Mooring WG"]),
        ("New secretary: Ivo Marsh", ["begins Ivo Marsh secretary"]),
        ("Tom is stepping down as Vice Chair of the TAC", ["ends Tom vice chair TAC"]),
        ("Tom has moved to emeritus.", ["ends Tom None"]),
        ("Nora will take over from Tom as our rep.", ["succeeds Nora representative", "ends Tom representative"]),
        ("Tom Weller (Quillon Works, TAC Chair)", ["listed Tom Weller chair TAC"]),
        ("Treasurer: Ivo Marsh", ["labelled Ivo Marsh treasurer"]),
        ("Motion: Appoint Ivo to Secretary | Result: Passed", ["begins Ivo secretary"]),
        ("Motion: Appoint Ivo to Secretary | Result: Lost", []),
        ("We approve these: Nora as Chair, and Ivo as Vice-chair.", ["begins Nora chair", "begins Ivo vice chair"]),
        ("Tom resigned from the Executive Council.", ["ends Tom None Executive Council"]),
        (
            'Congratulations: Chair - Nora "NQ" Quill and Secretary - Ivo',
            ['begins Nora "NQ" Quill chair', "begins Ivo secretary"],
        ),
        ("Ada had to step back from co-chair due to work", ["ends Ada co-chair"]),
        ("Tom is no longer the treasurer.", ["ends Tom treasurer"]),
        ("Ivo is set to become the new Executive Director.", ["begins Ivo executive director"]),
        ("Ivo was voted chair", ["begins Ivo chair"]),
        ("Tom handed the treasurer role to Ivo.", ["succeeds Ivo treasurer", "ends Tom treasurer"]),
        ("Tom resigned as chair, and Ivo was elected in his place.", ["succeeds Ivo chair", "ends Tom chair"]),
        ("We thank Tom, and welcome Ivo Marsh to fill his seat.", ["begins Ivo Marsh None"]),
        ("Ivo will fill the vacant seat.", ["begins Ivo None"]),
        ("Ivo could fill her seat.", []),
        ("Ivo made the chair laugh.", []),
        ("Was Nora elected chair?", []),
        ("If Tom steps down, we need an election.", []),
        ("Ivo proposed that Nora be elected chair.", []),
        ("Nora was not elected chair.", []),
        ("Nora was appointed chair for this meeting.", []),
        ("Tom left the meeting.", []),
        ("Tom is stepping down the voltage.", []),
    ],
)
def test_the_words_say_who_takes_or_gives_up_which_role(text, expected):
    found = [
        f"{each.change} {text[slice(*each.person)]} {each.label} {text[slice(*each.body or (0, 0))]}".strip()
        for each in appointments(text)
    ]
    assert found == expected


def test_the_team_whose_minutes_they_are_gets_its_officers_and_their_successors(space):
    meetings = {
        "2026-01-05": ((" (chair)", "", " (Sable Optics, treasurer)"), "- Vite is replacing Webpack."),
        "2026-02-02": (("", " (chair)", ""), "Secretary: Ada Brennick"),
        "2026-03-02": ((" (chair)", "", ""), "- Ada is replacing Ivo."),
        "2026-04-06": (("", "", ""), "- Nora was elected chair."),
        "2026-05-04": (("", "", ""), "- Mooring WG\n  - Tom is stepping down as lead\n    - Ivo is replacing Tom"),
    }
    space.build({f"{day}.md": MINUTES.format(PEOPLE.format(*roles), text) for day, (roles, text) in meetings.items()})
    periods = space.table("edge_periods").join(space.table("edges"), on="edge_id").drop_nulls("label")
    committee, group = "organization:harbour-committee", "organization:mooring-wg"
    assert set(periods.select("from_node", "label", "to_node", "valid_from", "valid_until").iter_rows()) == {
        ("person:tom-weller", "chair", committee, None, date(2026, 4, 6)),
        ("person:nora-quill", "chair", committee, date(2026, 4, 6), None),
        ("person:ivo-marsh", "treasurer", committee, None, date(2026, 3, 2)),
        ("person:ada-brennick", "treasurer", committee, date(2026, 3, 2), None),
        ("person:tom-weller", "lead", group, None, date(2026, 5, 4)),
        ("person:ivo-marsh", "lead", group, date(2026, 5, 4), None),
    }
    assert not [node for node in space.nodes() if node.startswith("person:") and "vite" in node]
    april = space.brain.brief(since="2026-04-01", until="2026-04-30").roles
    assert [(each.subject, each.change, each.relation) for each in april] == [
        ("Tom Weller", "ended", "chair of"),
        ("Nora Quill", "began", "chair of"),
    ]


def test_a_role_beside_a_name_belongs_to_the_body_before_it_and_to_no_other(space):
    listed = "Present:\n\n- Tom Weller (Sable Optics, HMC Vice Chair, Lighthouse Trust)\n- Nora Quill\n- Ivo Marsh\n"
    title = "# Harbour Management Committee (HMC) meeting\n\n"
    space.build(
        {
            "2026-01-05.md": title + listed,
            "2026-02-02.md": title + listed,
            "2026-03-02.md": title + "- Congratulations: Chair - Nora Quill and Vice Chair - Tom “Ivo” Marsh",
        }
    )
    periods = space.table("edge_periods").join(space.table("edges"), on="edge_id").filter(from_node="person:tom-weller")
    held = periods.drop_nulls("label").select("label", "last_stated_on", "valid_until").rows()
    assert held == [("vice chair", date(2026, 2, 2), date(2026, 3, 2))]
    successor = space.brain.brief(since="2026-03-01").roles
    assert ("began", "vice chair of", "Marsh") in {(r.change, r.relation, r.subject.split()[-1]) for r in successor}
