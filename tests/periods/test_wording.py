"""In each sentence, braces mark the start of the edge, brackets its end, and angle brackets a year."""

import re
from datetime import date

import pytest

from brain_pipeline.periods.roles import role_in
from brain_pipeline.periods.wording import Time, read_wording


def read(marked):
    text, spans = "", {"{": [(0, 0)], "[": [(0, 0)], "<": []}
    for part in re.split(r"([{\[<].*?[}\]>])", marked):
        if part[:1] in spans:
            spans[part[0]].append((len(text), len(text) + len(part) - 2))
            part = part[1:-1]
        text += part
    years = [Time(a, b, date(int(text[a:b]), 1, 1), date(int(text[a:b]), 12, 31)) for a, b in spans["<"]]
    ends = spans["{"][-1], spans["["][-1]
    phase, since, until = read_wording(text, *ends, years)
    return role_in(text, *ends), phase, since and since.year, until and until.year


@pytest.mark.parametrize(
    ("sentence", "role", "phase", "since", "until"),
    [
        ("{Ada} works for [Quillon].", None, "holds", None, None),
        ("{Ada} has worked for [Quillon] since <2019>.", None, "holds", 2019, None),
        ("{Ada}, of [Quillon], expects growth in <2030>.", None, "holds", None, None),
        ("{Ada} is the chairwoman of the [Trust] until <2030>.", "chair", "holds", None, 2030),
        ("The [Trust] is chaired by {Ada}.", "chair", "holds", None, None),
        ("{Ada} co-chairs the [Trust].", "co-chair", "holds", None, None),
        ("[Quillon]'s chief executive, {Ada}, spoke.", "ceo", "holds", None, None),
        ("{Ada} ([Quillon], chair)", None, "holds", None, None),
        ("{Ada} ([Quillon]) left a comment.", None, "holds", None, None),
        ("{Ada} ([Quillon]) joined in <2020> as a guest and left early.", None, "holds", None, None),
        ("{Ada}, who left Sable, works for [Quillon].", None, "holds", None, None),
        ("{Ada} joined [Quillon] in <2015> as a senior engineer.", "senior engineer", "begins", 2015, None),
        ("In <2015> {Ada} was elected vice-chair of the [Trust].", "vice chair", "begins", 2015, None),
        ("The [Trust] appointed {Ada} as its new treasurer.", "treasurer", "begins", None, None),
        ("{Ada} (born <1970>) joined [Quillon].", None, "begins", None, None),
        ("She joined [Quillon] in <2015> and left in <2019>.", None, "begins", 2015, 2019),
        ("{Ada} joined [Quillon] in <2015> and joined Sable in <2019>.", None, "begins", 2015, None),
        ("{Ada} left Quillon in <2015> and joined [Sable] in <2019>.", None, "begins", 2019, None),
        ("{Ada} left Quillon for [Sable].", None, "begins", None, None),
        ("{Ada} left [Quillon] for Sable.", None, "ends", None, None),
        ("{Ada} stepped down as treasurer of the [Trust] in <2020>.", "treasurer", "ends", None, 2020),
        ("{Ada}, president of the [Trust], resigned yesterday.", "president", "ends", None, None),
        ("{Ada} takes over as chair of the [Trust].", "chair", "succeeds", None, None),
        ("{Ada} takes over from Tom as chair of the [Trust].", "chair", "succeeds", None, None),
        ("Ada takes over from {Tom} as chair of the [Trust].", "chair", "ends", None, None),
        ("{Tom} was replaced by Ada as chair of the [Trust].", "chair", "ends", None, None),
        ("Tom was replaced by {Ada} as chair of the [Trust].", "chair", "succeeds", None, None),
        ("{Ada} worked at [Quillon] from <2011> to <2019>.", None, "held", 2011, 2019),
        ("Former [Quillon] engineer {Ada} spoke in <2020>.", "engineer", "former", None, None),
        ("{Ada} no longer works for [Quillon].", None, "former", None, None),
    ],
)
def test_a_quote_gives_its_role_phase_and_years(sentence, role, phase, since, until):
    assert read(sentence) == (role, phase, since, until)
