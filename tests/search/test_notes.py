"""Questions that people ask of minutes, diaries and chats."""

from datetime import date

import pytest

from brain_pipeline.core.budget import count_tokens
from brain_pipeline.search.intent import read_intent
from tests.search.notes import indexed, paths, shared_brain

TODAY = date(2026, 12, 26)
ROUTINE = "## Routine\n\n- Reminder: please update the kiln rota before you leave the room\n- Tea\n- Minutes\n- Doors\n"
NOTES = {
    "2021-05-01.md": "Tom Weller is the chair of the Harbour Committee.\n",
    "2025-07-23.md": "Nora Quill takes over as chair of the Harbour Committee.\n",
    "2026-03-02.md": f"## Invoicing\n\n- We decided to move invoicing to Paddle.\n- [ ] Oil the winch\n\n{ROUTINE}",
    "2026-03-09.md": (
        "## Business\n\n- Should the kiln be fired on Sundays?\n  - It is noisy.\n  - Agreed: never before noon.\n"
        + "".join(f"- Shelf {number} in the back store wants a new coat of varnish\n" for number in range(9))
        + f"\n{ROUTINE}"
    ),
    "2026-03-16.md": (
        "## Invoicing\n\n- Change of plan: we agreed to keep invoicing on Stripe, and not move to Paddle.\n\n" + ROUTINE
    ),
    "2026-07-14.md": "Painted 14 fence posts. The regatta is on 5 September.\n",
    "2026-12-17.md": "Baked a seed cake.\n",
    "2026-12-25.md": "Walked the dog along the canal.\n",
    "log.md": "# Log\n\n## 2024-02-01\n\nDredged the basin.\n\n## 2024-08-01\n\nDredged the channel.\n",
    "WhatsApp Chat with Ivo.txt": (
        "20/10/2026, 09:00 - Ivo Lindqvist: Which glaze did you use for the jug?\n"
        "20/10/2026, 09:01 - Marta Okonedo: Celadon, two coats.\n"
        "20/10/2026, 09:02 - Ivo Lindqvist: Lovely.\n"
    ),
    "tips.md": "Write down what you did yesterday before breakfast.\n",
    "signals.md": "The driver went on slowly in the dark until he saw the red flag by the long tunnel.\n",
    "bunting.md": "The flag is red. Each flag has a red hem.\n",
    "korean.md": "예산을 다음 달에 검토합니다. 문서는 Dropbox에 있습니다. 회의에서는 문을 닫습니다.\n",
}


@pytest.fixture(scope="module")
def brain(tmp_path_factory):
    return shared_brain(tmp_path_factory, NOTES)


@pytest.mark.parametrize(
    ("question", "first", "last"),
    [
        ("what did I do yesterday?", "2026-12-25", "2026-12-25"),
        ("what happened last week", "2026-12-14", "2026-12-20"),
        ("what happened in March", "2026-03-01", "2026-03-31"),
        ("news since June 2026", "2026-06-01", "2026-12-26"),
        ("the chair before 2022", "0001-01-01", "2021-12-31"),
        ("between March and May 2025", "2025-03-01", "2025-05-31"),
        ("the fair in autumn 2024", "2024-08-31", "2024-12-21"),
        ("the fair last summer", "2026-06-01", "2026-09-21"),
        ("¿qué pasó ayer?", "2026-12-25", "2026-12-25"),
    ],
)
def test_a_period_is_read_from_the_question(question, first, last):
    assert tuple(map(str, read_intent(question, TODAY, "en", "auto", has_days=True).period)) == (first, last)


@pytest.mark.parametrize(
    "question", ["the 2025 budget", 'who sang "yesterday"', "where does the kiln stand in the yard"]
)
def test_some_words_of_time_are_the_subject(question):
    intent = read_intent(question, TODAY, "en", "auto", has_days=True)
    assert (intent.subject, intent.is_about_time) == (question, False)


@pytest.mark.parametrize("budget", [None, 300])
@pytest.mark.parametrize(
    ("question", "path"),
    [
        ("what did I do yesterday", "2026-12-25.md"),
        ("what happened last week", "2026-12-17.md"),
        ("9 March 2026", "2026-03-09.md"),
        ("what is on 2026-09-05?", "2026-07-14.md"),
        ("who is the current chair of the Harbour Committee?", "2025-07-23.md"),
        ("who was the first chair of the Harbour Committee?", "2021-05-01.md"),
        ("who chaired the Harbour Committee in 2022?", "2021-05-01.md"),
        ("what did we decide about invoicing?", "2026-03-16.md"),
        ('"red flag"', "signals.md"),
        ("red flag", "bunting.md"),
        *((word, "korean.md") for word in ("예산", "예산은", "회의", "문", "dropbox")),
    ],
)
def test_what_answers_comes_first(brain, question, path, budget):
    assert paths(brain.query(question, as_of=TODAY, budget=budget))[0] == path


def test_a_superseded_decision_says_so_from_the_day_on_which_it_was(brain):
    now, then = (brain.query("what did we decide about invoicing?", as_of=day) for day in (TODAY, "2026-03-10"))
    assert [each.circumstances() for each in now.citations[:2]] == [
        "2026-03-16, standing",
        "2026-03-02, superseded on 2026-03-16",
    ]
    assert then.citations[0].circumstances() == "2026-03-02, standing"


def test_as_of_leaves_out_later_passages_and_keeps_undated_ones(brain):
    result = brain.query("chair flag", as_of="2023-01-01")
    assert set(paths(result)) == {"2021-05-01.md", "bunting.md", "signals.md"}
    assert result.warnings[0].startswith("2 passages without a day may tell of what came after 2023-01-01.")
    assert not brain.query("chair flag").warnings


def test_since_and_until_go_by_the_day_of_the_passage(brain):
    (found,) = brain.query("dredged", since="2024-06-01", until="2024-12-31").citations
    assert (found.stated_on, "channel" in found.text) == (date(2024, 8, 1), True)


def test_a_period_is_answered_across_its_days(brain):
    days = {each.stated_on.day for each in brain.query("what happened in March?", as_of=TODAY, budget=200).citations}
    assert days == {2, 9, 16}


def test_a_budget_goes_to_the_answer_and_its_conclusion(brain):
    result = brain.query("can the kiln be fired on Sundays?", budget=70)
    assert "Agreed: never before noon." in result.citations[0].text and 55 <= result.tokens <= 70


def test_a_repeated_line_is_paid_for_once(brain):
    result = brain.query("kiln rota", budget=1000)
    assert sum(each.text.count("update the kiln rota") for each in result.citations) == 1
    assert sum(count_tokens(each.text) for each in result.citations) <= result.tokens


def test_a_turn_is_cited_with_its_day_and_speaker(brain):
    found = brain.query("celadon", budget=100).citations[0]
    assert (found.stated_on, found.speaker) == (date(2026, 10, 20), "Marta Okonedo")


def test_excluded_words_and_phrases_leave_passages_out(brain):
    assert (
        paths(brain.query("flag", exclude="tunnels"))
        == paths(brain.query("flag", exclude="red flag"))
        == ["bunting.md"]
    )


def test_confidence_says_when_nothing_fits(brain):
    fitting, stray = brain.query("who oils the winch?"), brain.query("who insures the winch against hurricanes?")
    assert fitting.message is None and "fits the question well" in stray.message
    assert stray.citations and stray.confidence < 0.5 < fitting.confidence


def test_a_few_dated_notes_do_not_make_a_library_a_diary(space):
    books = {f"{number}.md": f"Emperor number {number} built a wall.\n" for number in range(25)}
    brain = indexed(
        space, books | {"puyi.md": "The last emperor was Puyi.\n", "2026-01-05.md": "Read of an emperor.\n"}
    )
    assert paths(brain.query("the last emperor"))[0] == "puyi.md"
    assert paths(brain.query("what did I do yesterday?", as_of="2026-01-06")) == ["2026-01-05.md"]


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    notes = {
        "2026-01-05.md": "- The ferry fare is 3 pounds.\n- Website: Ivo is drafting the new pages.\n",
        "2026-02-02.md": "- The ferry fare is 4 pounds.\n- Website: the new pages need photographs, says Ivo.\n",
        "2026-03-02.md": "- We moved the office to Mill Lane.\n- Website: launched on Friday, with the new pages.\n",
        "2026-03-09.md": "- Bought a kettle and six mugs.\n- Website: no updates.\n",
        "2026-06-01.md": "- The ferry fare is 5 pounds.\n",
    }
    return shared_brain(tmp_path_factory, notes)


@pytest.mark.parametrize(
    ("question", "path"),
    [
        ("what was the ferry fare before we moved the office?", "2026-02-02.md"),
        ("what was the ferry fare after we moved the office?", "2026-06-01.md"),
        ("what is the ferry fare now?", "2026-06-01.md"),
        ("what's the latest on the website?", "2026-03-02.md"),
    ],
)
def test_the_report_that_held_at_the_time_comes_first(story, question, path):
    assert paths(story.query(question, as_of=TODAY))[0] == path


def test_an_event_stands_for_its_day(story):
    result = story.query("what happened after we moved the office?", as_of=TODAY, explain=True)
    assert set(paths(result)) == {"2026-03-02.md", "2026-03-09.md"}
    assert '"we moved the office" is taken to be 2026-03-02' in result.explanation.reason


def test_an_event_that_no_note_tells_of_keeps_no_day_out(story):
    found = paths(story.query("what was the ferry fare before the volcano erupted?", as_of=TODAY))
    assert set(found) == {"2026-01-05.md", "2026-02-02.md", "2026-06-01.md"}


@pytest.fixture(scope="module")
def minutes(tmp_path_factory):
    notes = {
        "2026-04-06.md": (
            "Present: Tom Weller, Nora Quill\n\n- We decided to paint the shed green.\n"
            "- The task of a gardener is hard.\n- [ ] Tom Weller: oil the winch\n- [x] Tom Weller: sweep the yard\n"
        ),
        "2026-05-04.md": (
            "Present: Nora Quill, Ivo Lindqvist\n\n- We agreed to buy a ladder.\n- Tom Weller has a cold.\n"
            "- [ ] Nora Quill: order the glaze\n"
        ),
        "2026-05-20.md": "Made jam. The last meeting ran long, and open questions remain.\n",
    }
    return shared_brain(tmp_path_factory, notes)


@pytest.mark.parametrize(
    ("question", "days", "quote"),
    [
        ("what are the open tasks?", ["2026-05-04", "2026-04-06"], "order the glaze"),
        ("what does Tom Weller have to do?", ["2026-04-06"], "oil the winch"),
        ("which decisions were made in April?", ["2026-04-06"], "paint the shed"),
        ("what did we decide at the last meeting?", ["2026-05-04"], "buy a ladder"),
        ("who was at the last meeting?", ["2026-05-04"], "Ivo Lindqvist"),
        ("what happened at the last meeting?", ["2026-05-04"], "has a cold"),
    ],
)
@pytest.mark.parametrize("budget", [None, 300])
def test_a_question_without_a_subject_is_answered_from_the_tables(minutes, question, days, quote, budget):
    result = minutes.query(question, as_of=TODAY, budget=budget)
    assert [str(each.stated_on) for each in result.citations] == days
    assert quote in result.citations[0].text and result.message is None


@pytest.mark.parametrize("filters", [{"until": "2026-04-30"}, {"paths": "2026-04-*"}, {"exclude": "ladder"}])
def test_the_last_meeting_is_the_last_that_passes_the_filters(minutes, filters):
    assert paths(minutes.query("who was at the last meeting?", **filters)) == ["2026-04-06.md"]


@pytest.mark.parametrize(("question", "mode"), [("task", "auto"), ('what "task"', "auto"), ("which task", "keyword")])
def test_a_word_for_a_table_can_still_be_looked_for(minutes, question, mode):
    assert paths(minutes.query(question, mode=mode))[0] == "2026-04-06.md"


def test_a_whole_passage_pays_for_a_heading_that_it_does_not_hold(tmp_path_factory):
    shelves = "".join(f"  - Shelf {number} in the back store wants a new coat of varnish\n" for number in range(60))
    notes = {"2026-03-09.md": f"- Repairs to the old boathouse\n{shelves}  - The winch is rusty\n"}
    result = shared_brain(tmp_path_factory, notes).query("winch", budget=9000, k=1)
    (found,) = result.citations
    assert found.heading == "Repairs to the old boathouse" and found.heading not in found.text + found.locator
    assert result.tokens == sum(map(count_tokens, [found.path, found.title, found.heading, found.text]))
