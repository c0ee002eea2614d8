import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain_pipeline.core.budget import count_tokens
from brain_pipeline.prompt_bundle.bundle import compose
from brain_pipeline.prompt_bundle.results import ThemedResult
from brain_pipeline.prompt_bundle.rules import triggered
from brain_pipeline.schema.bundle import Result, Rule
from tests.server.meetings import MINUTES
from tests.server.support import NOTES


def rule(name, text="Do so.", triggers=(), activities=(), severity="normal", confidence=1.0):
    fields = {"triggers": list(triggers), "activities": list(activities), "severity": severity}
    return Rule(id=name, text=text, confidence=confidence, **fields)


def texts(items):
    return [item.text for item in items]


def test_three_channels_from_memories_and_notes(space):
    brain = space.brain
    space.build(
        NOTES
        | {
            "style.md": "---\nkind: rule\nseverity: critical\n---\nNever print secrets.\n",
            "ship.md": "---\nkind: Rule\ntriggers: deploy, roll out\nseverity: dire\n---\nTag each release.\n",
            "golf.md": "---\ntopic: rule\n---\nGolf has many.\n",
        }
    )
    plain = brain.remember("Be brief about zebrafish.", kind="rule")
    brain.remember("Sign your commits.", kind="rule", activities="commit", severity="high")
    brain.remember("Unreviewed.", kind="rule", by_agent=True)
    fact = brain.remember("The zebrafish tank is blue.")

    bundle = brain.prompt_bundle("Deploying the zebrafish", activity="Commit")
    assert texts(bundle.always_on) == ["Never print secrets.", "Be brief about zebrafish."]
    assert texts(bundle.triggered) == ["Sign your commits.", "Tag each release."]
    assert {"memory", "pond.md"} <= {result.source for result in bundle.ranked}
    assert bundle.text.count("Be brief") == 1
    assert bundle.warnings[0].startswith("in the rule ship.md, the severity dire counts as normal.")
    assert brain.prompt_bundle("Deploying the zebrafish", activity="commit", exclude=bundle.ids).text == ""

    rest = brain.prompt_bundle("zebrafish", exclude=[f"memory:{plain.id}", fact.id, "notes/pond.md"])
    assert rest.text == "Rules:\n- (critical) Never print secrets."
    tight = brain.prompt_bundle("zebrafish", rules_budget=rest.tokens + 2)
    assert (texts(tight.always_on), tight.omitted) == (["Never print secrets."], [plain.id])


def test_a_brain_that_was_never_compiled_gives_its_memories_and_says_so(space):
    assert space.brain.prompt_bundle("tank").text == ""
    space.brain.remember("The tank is blue.")
    bundle = space.brain.prompt_bundle("tank")
    assert texts(bundle.ranked) == ["The tank is blue."]
    assert "not been compiled" in bundle.warnings[0]


@pytest.mark.parametrize(
    ("trigger", "prompt", "applies"),
    [
        ("test", "Run the TESTS", True),
        ("test", "the latest one", False),
        ("force push", "he force-pushed it", True),
        ("force push", "push with force", False),
        ("migración", "una migracion", True),
        ("部署", "请部署服务", True),
        ("&&", "a && b", True),
        ("&&", "", False),
    ],
)
def test_triggers_are_whole_words_and_phrases(trigger, prompt, applies):
    assert bool(triggered([rule("r", triggers=[trigger])], prompt, [], "en")) == applies


def test_matches_come_first_and_then_severity_and_confidence():
    rules = [
        rule("unsure", triggers=["ship"], confidence=0.5),
        rule("sure", triggers=["ship"]),
        rule("severe", triggers=["ship"], severity="critical", confidence=0.1),
        rule("twice", triggers=["ship"], activities=["release"], severity="low"),
    ]
    assert [each.id for each in triggered(rules, "ship it", ["release"], "en")] == ["twice", "severe", "sure", "unsure"]


def test_under_a_small_budget_a_theme_stands_in_for_its_members(space):
    filler = "The wheel turned all night while the water fell through the race and the stones grew warm. " * 3
    names = ("Ada Brennick", "Tomas Okonedo", "Harrow Quay")
    space.build(
        {f"day{n}.md": f"{names[0]} met {names[1]} at {names[2]} about tide {n}. {filler}" for n in range(6)}
        | {f"other{n}.md": f"Nothing {n}." for n in range(20)}
    )
    roomy, small = (space.brain.prompt_bundle("tide", budget=budget) for budget in (4000, 200))
    assert [result.kind for result in roomy.ranked] == ["passage"] * 6
    best, theme = small.ranked
    assert (best.id, theme.kind, theme.stands_for) == (roomy.ids[0], "theme", roomy.ids[1:])
    assert "Ada Brennick" in theme.text
    assert best.id not in small.ids, "the caller has only a part of it"
    again = space.brain.prompt_bundle("tide", budget=200, exclude=theme.id)
    assert {result.kind for result in again.ranked} == {"passage"}


prose = st.text("ab 1\n.水🐟", max_size=120)


@settings(max_examples=150)
@given(
    st.lists(prose, max_size=4),
    st.lists(prose, max_size=4),
    st.lists(st.tuples(prose, prose), max_size=6),
    st.integers(1, 400),
    st.integers(0, 400),
)
def test_no_budget_is_passed_and_no_rule_is_cut(standing, chosen, passages, budget, rules_budget):
    theme = Result(id="theme:1", kind="theme", source="All", text="An overview of it all. " * 5)
    found = [
        ThemedResult(Result(id=f"c{n}", kind="passage", source=path, text=text), theme)
        for n, (path, text) in enumerate(passages)
    ]
    rules = [[rule(f"{kind}{n}", text) for n, text in enumerate(each)] for kind, each in enumerate((standing, chosen))]
    bundle = compose(*rules, found, budget, rules_budget)
    assert count_tokens(bundle.text) == bundle.tokens <= budget
    assert sum(count_tokens(" ".join(each.text.split())) for each in bundle.always_on) <= rules_budget
    kept = [*bundle.always_on, *bundle.triggered]
    assert all(" ".join(each.text.split()) in bundle.text for each in kept)
    assert len(kept) + len(bundle.omitted) == len(standing) + len(chosen)


def test_it_carries_the_decisions_and_tasks_that_hold_and_bear_on_the_prompt(space):
    brain = space.brain
    space.build(MINUTES)
    bundle = brain.prompt_bundle("Please write the migration script for the billing queue")
    assert {(item.kind, item.status) for item in bundle.statements} == {("decision", "standing"), ("task", "open")}
    assert all("billing" in item.quote and f"“{item.quote}”" in bundle.text for item in bundle.statements)
    assert "- open task, 2026-03-02" in bundle.text and "[2026-03-02.md, 2026-03-02" in bundle.text
    assert brain.prompt_bundle("What is a zebrafish?").statements == []
    assert brain.prompt_bundle("billing queue", exclude=bundle.ids).statements == []
    for budget in range(20, 400, 30):
        assert brain.prompt_bundle("billing queue", budget=budget).tokens <= budget

    brain.close_statement(next(item.statement_id for item in bundle.statements if item.kind == "task"))
    assert [item.kind for item in brain.prompt_bundle("billing queue").statements] == ["decision"]
