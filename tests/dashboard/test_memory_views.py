"""Memories, candidates, tags and the timeline."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.dashboard.support import button, go, visit
from tests.llm_server import Reply
from tests.server.support import event

pytestmark = pytest.mark.browser


def test_learning_and_then_curating(api, page, space):
    space.brain.add_events([event(1, "Remember this: the sluice is greased on Mondays.", tags=["mill"])])
    for text in ("Gate one leaks.", "Gate two sticks."):
        space.brain.remember(text, by_agent=True)
    button(visit(page, api, "overview"), "Learn now").click()
    expect(page.locator("#toast")).to_contain_text("Learned from 1 event: 1 candidate, 1 promoted")

    cards = go(page, "Candidates").get_by_role("article")
    button(cards.filter(has_text="Gate one"), "Promote").click()
    expect(cards).to_have_count(1)
    button(cards, "Reject").click()
    expect(cards).to_have_count(0)

    sluice = go(page, "Memories").get_by_role("article").filter(has_text="sluice")
    sluice.get_by_text("Why:").click()
    expect(sluice).to_contain_text("Remember this: the sluice")
    button(sluice, "Archive").click()
    expect(cards).to_have_count(1)
    button(cards, "Delete").click()
    expect(page.get_by_role("dialog")).to_contain_text("Gate one leaks.")
    page.keyboard.press("Escape")
    assert space.brain.memories(kinds="fact").total == 1
    button(cards, "Delete").click()
    button(page.get_by_role("dialog"), "Delete").click()
    expect(cards).to_have_count(0)
    assert {each.state for each in space.brain.memories(states=(), kinds="fact").items} == {"archived", "rejected"}
    page.get_by_label("State").select_option("rejected")
    button(cards.filter(has_text="Gate two"), "Promote").click()
    expect(cards).to_have_count(0)
    assert [each.text for each in space.brain.memories(kinds="fact").items] == ["Gate two sticks."]

    space.brain.demote_tag("mill")
    button(go(page, "Tags"), "Promote mill").click()
    expect(page.get_by_role("region", name="Important")).to_contain_text("#mill")


def test_long_lists_come_in_pages(api, page, space):
    for number in range(21):
        space.brain.remember(f"Gate {number} leaks.")
    space.brain.add_events([event(number, f"Turn {number}.") for number in range(12)])
    page.goto(f"{api.url}/brain#/memories")
    button(page, "Next").click()
    expect(page.get_by_role("main")).to_contain_text("21–21 of 21")
    button(page, "Archive").click()
    expect(page.get_by_role("article")).to_have_count(20)
    go(page, "Timeline").get_by_label("Source").select_option("conversation")
    expect(page.get_by_role("listitem")).to_have_count(8)
    button(page, "Show more").click()
    expect(page.get_by_role("listitem")).to_have_count(12)


def test_deleting_shows_the_events_that_go_and_the_timeline_calls_them_erased(api, page, space):
    space.brain.add_events([event(1, "Remember this: the sluice is greased on Mondays.")])
    space.run_stages("events", "memory_candidates", "memories")
    page.goto(f"{api.url}/brain")
    button(go(page, "Memories"), "Delete").click()
    expect(dialog := page.get_by_role("dialog")).to_contain_text("Remember this: the sluice")
    button(dialog, "Delete").click()
    expect(page.locator("#toast")).to_contain_text("Deleted")
    expect(go(page, "Timeline")).to_contain_text("Erased with a forgotten memory")


def test_a_double_click_decides_one_candidate(api, page, space):
    for number in range(5):
        space.brain.remember(f"Gate {number} leaks.", by_agent=True)
    cards = visit(page, api, "candidates").get_by_role("article")
    button(cards.first, "Promote").dblclick(delay=100)
    expect(cards).to_have_count(4)
    # A slow hand's second click comes after the list has moved.
    button(cards.first, "Promote").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    button(cards.last, "Reject").click()
    expect(cards).to_have_count(3)
    assert space.brain.memories().total == 1


def test_learning_while_the_llm_is_down_says_so(api, page, space, llm_server):
    llm_server.attach(space.brain)
    llm_server.script = lambda request: "It is [1]."
    space.brain.remember("The sluice is old.")
    space.brain.query("sluice", yes=True)
    space.brain.set_config("compiler.max_llm_calls", 1)
    llm_server.script = lambda request: Reply("The model is down.", status=503)
    space.brain.add_events([event(1, "We decided to grease the sluice on Mondays.")])
    button(visit(page, api, "overview"), "Learn now").click()
    expect(page.locator("#toast .bad")).to_contain_text(re.compile("pending"))
    assert space.brain.memory_counts().pending_events == 1


def test_every_view_tells_the_time_in_the_brain_s_zone(api, page, space):
    space.brain.set_config("brain.timezone", "Asia/Tokyo")
    space.brain.add_events([event(1, "Remember this: the sluice is greased on Mondays.", at="2026-03-02T20:30:00Z")])
    space.run_stages("events", "memory_candidates", "memories")
    main = visit(page, api, "timeline?source=conversation")
    expect(main.locator("section", has_text="Tuesday, March 3, 2026")).to_contain_text(re.compile(r"5:30\sAM"))
    expect(card := go(page, "Memories").get_by_role("article")).to_contain_text("Mar 3, 2026")
    card.get_by_text("Why:").click()
    expect(card).to_contain_text(re.compile(r"Mar 3, 2026, 5:30\sAM"))
    expect(page.locator("#zone")).to_have_text("Times are in Asia/Tokyo.")


@pytest.mark.parametrize("source", ["", "commit"])
def test_the_timeline_pages_through_weeks_with_each_day_once(api, page, space, source):
    """The weeks cross a change of the clocks, and each event lies on another day in UTC."""
    space.brain.set_config("brain.timezone", "Europe/Berlin")
    first = datetime(2026, 3, 9, 23, 30, tzinfo=UTC)
    moments = {n: first + timedelta(n) for n in range(33)}
    kinds = ("commit", "forum")
    space.brain.add_events(
        [event(n, f"Turn {n}.", at=at.isoformat(), source=kinds[n % 2]) for n, at in moments.items()]
    )
    wanted = [(n, at + timedelta(1)) for n, at in reversed(moments.items()) if not (source and n % 2)]
    pages = [wanted[start : start + 7] for start in range(0, len(wanted), 7)]
    main = visit(page, api, f"timeline?source={source}")

    def shows(days):
        expect(main.locator("section")).to_have_text(
            [re.compile(rf"{at:%B} {at.day}, .*Turn {n}\.$") for n, at in days]
        )

    for days in pages[:-1]:
        shows(days)
        button(main, "Next").click()
    shows(pages[-1])
    expect(button(main, "Next")).to_be_disabled()
    page.reload()
    shows(pages[-1])
    page.go_back()
    shows(pages[-2])
    button(main, "Previous").click()
    shows(pages[-3])
    main.get_by_label("Source").select_option("forum")
    expect(main).to_contain_text("1–7 of 16 days")
