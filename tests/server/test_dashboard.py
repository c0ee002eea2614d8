"""The dashboard in headless Chromium. Every test also holds that it raised no error and asked no other server."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.server.support import DEADLINE_S, NOTES, event, serving, studio_records

pytestmark = pytest.mark.browser

MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>'


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert program, "install Chromium, such as with `apt-get install chromium`"
    expect.set_options(timeout=DEADLINE_S * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """Name it after `api`, so that it closes first."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.set_default_timeout(DEADLINE_S * 1000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request.url))
    yield page
    page.close()
    assert faults == []


def button(place, name):
    return place.get_by_role("button", name=name, exact=True)


def go(page, view):
    page.get_by_role("navigation").get_by_role("link", name=view).click()
    return page.get_by_role("main")


def test_each_view_of_an_empty_brain_says_what_to_do(api, page):
    page.goto(api.url)
    for view, words in {
        "Overview": "Nothing is compiled yet",
        "Search": "What do you want to know?",
        "Graph": "has not been compiled yet",
        "Memories": "No memories yet",
        "Candidates": "Nothing waits for you",
        "Tags": "No important tags",
        "Timeline": "Nothing has happened yet",
        "Findings": "has not been compiled yet",
    }.items():
        expect(go(page, view)).to_contain_text(words)


def test_search_by_keyboard_highlights_quotes_and_findings_follow_a_compile(api, page, space):
    space.build_all(NOTES | {"a.md": "🐟🐟 The zebrafish swam."})
    page.goto(f"{api.url}/brain")
    expect(page.get_by_role("heading", name="brain", exact=True)).to_be_visible()
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("zebrafish")
    page.keyboard.press("Enter")
    expect(page.locator("mark")).to_have_text(["zebrafish"] * 2)
    expect(page.get_by_role("searchbox")).to_be_focused()
    expect(go(page, "Findings")).to_contain_text("Lost page")
    space.build_all({"Lost page.md": "Found."})
    expect(page.get_by_role("main")).not_to_contain_text("Broken link")


def test_a_long_passage_is_folded_to_its_match_and_the_llm_waits_for_a_click(api, page, space, llm_server):
    filler = "The wheel 🐟 turned all night while the stones grew warm. " * 8
    space.build_all({"a.md": f"First. {filler}The zebrafish swam. {filler}Last."})
    llm_server.attach(space.brain)
    llm_server.script = lambda request: "It swam [1]."
    space.brain.query("wheel", yes=True)
    page.goto(f"{api.url}/brain#/search?q=zebrafish")
    quote = page.get_by_role("blockquote")
    expect(quote).to_have_text(re.compile(r"^… .*The zebrafish swam.* …Show all$"))
    button(quote, "Show all").click()
    expect(quote).to_have_text(f"First. {filler}The zebrafish swam. {filler}Last.")
    expect(page.locator("mark")).to_have_text("zebrafish")
    assert len(llm_server.requests) == 1
    button(page, "Answer with openai/scripted").click()
    expect(page.get_by_role("main")).to_contain_text("It swam [1].")


def test_learning_and_then_curating(api, page, space):
    space.brain.add_events([event(1, "Remember this: the sluice is greased on Mondays.", tags=["mill"])])
    for text in ("Gate one leaks.", "Gate two sticks."):
        space.brain.remember(text, by_agent=True)
    page.goto(f"{api.url}/brain")
    button(page, "Learn now").click()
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


def test_the_explorer_finds_expands_filters_and_shows_evidence(page, studio):
    studio.brain.write_graph(studio_records(activities=70))
    studio.build()
    with serving(studio.brain) as api:
        page.goto(f"{api.url}/brain#/graph")
        nodes, details = page.locator(".node"), page.get_by_role("complementary")
        expect(nodes).to_have_count(60)
        expect(page.get_by_role("group", name="Node types")).to_contain_text("59 of 70")
        page.get_by_role("searchbox").fill("atlas")
        page.keyboard.press("Enter")
        details.get_by_role("button", name=re.compile("^Atlas")).click()
        expect(nodes).to_have_count(2)
        place = page.locator(".edge .target").bounding_box()
        page.mouse.click(place["x"] + place["width"] / 2, place["y"] + place["height"] / 2)
        expect(details).to_contain_text("repo:atlas-api PART_OF venture:atlas")
        button(page, "atlas-api, Repo").press("e")
        expect(nodes).to_have_count(32)
        button(details, "Expand").click()
        expect(page.locator("#toast")).to_have_text("61 of 71 neighbours are drawn.")
        page.get_by_role("checkbox", name="Activity").uncheck()
        expect(nodes).to_have_count(2)


def test_users_text_is_shown_as_text(api, page, space):
    space.brain.remember(f"Zebrafish {MARKUP}")
    space.brain.remember(f"Draft {MARKUP}", by_agent=True)
    space.brain.add_events([event(1, MARKUP, actor=MARKUP)])
    space.brain.write_graph([{"id": "person:x", "type": "Person", "name": MARKUP}])
    space.build({"a.md": f"See [[{MARKUP.replace('/', '')}]]."})
    for view in ("search?q=zebrafish", "memories", "candidates", "timeline", "graph?node=person:x", "findings"):
        page.goto("about:blank")
        page.goto(f"{api.url}/brain#/{view}")
        expect(page.get_by_role("main")).to_contain_text("<img src=x")
        expect(page.locator("main img, main b")).to_have_count(0)


def test_a_token_is_asked_for_and_a_lost_server_is_said(page, space):
    with serving(space.brain, token="sesame") as api:
        page.goto(f"{api.url}/brain")
        page.get_by_label("Token").fill("sesame")
        page.keyboard.press("Enter")
        expect(page.get_by_role("main")).to_contain_text("Nothing is compiled yet")
    expect(go(page, "Memories").get_by_role("alert")).to_contain_text("The server does not answer")
    expect(page.locator("#status")).to_contain_text("Error")


def test_the_theme_follows_the_system_until_one_is_chosen(api, page):
    page.emulate_media(color_scheme="dark")
    page.goto(f"{api.url}/brain")
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 20, 24)")
    button(page, "Light theme").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(246, 247, 248)")


def test_deleting_shows_the_events_that_go_and_the_timeline_calls_them_erased(api, page, space):
    space.brain.add_events([event(1, "Remember this: the sluice is greased on Mondays.")])
    space.run_stages("events", "memory_candidates", "memories")
    page.goto(f"{api.url}/brain")
    button(go(page, "Memories"), "Delete").click()
    expect(dialog := page.get_by_role("dialog")).to_contain_text("Remember this: the sluice")
    button(dialog, "Delete").click()
    expect(page.locator("#toast")).to_contain_text("Deleted")
    expect(go(page, "Timeline")).to_contain_text("Erased with a forgotten memory")
