"""What holds in every view, on the example notes, on the tests' minutes, and on a team's real ones.

`BRAIN_TEST_MINUTES` names a folder of those, or a compiled brain, which is only read.
"""

import os
import re
from pathlib import Path
from urllib.parse import parse_qs, urlencode

import pytest
from playwright.sync_api import expect

from brain_pipeline import Brain
from tests.dashboard.support import DESKTOP, MARKUP, PHONE, button, go, link, visit
from tests.server.support import event, serving
from tests.support import REPOSITORY, Workspace

pytestmark = pytest.mark.browser

REAL = os.environ.get("BRAIN_TEST_MINUTES")
FOLDERS = {"example": REPOSITORY / "examples" / "notes"} | ({"real": Path(REAL)} if REAL else {})
LISTS = ("pages", "sources", "overview", "findings", "corrections", "memories", "candidates", "tags", "timeline")


@pytest.fixture(scope="module", params=["minutes", *FOLDERS])
def notes(request, shared):
    def prepare(folder):
        if Brain.exists(FOLDERS[request.param]):
            return Brain(FOLDERS[request.param])
        space = Workspace(folder, notes=FOLDERS[request.param])
        space.build_all()
        return space.brain

    if request.param == "minutes":
        yield request.getfixturevalue("harbour")
    else:
        with shared(prepare) as api:
            yield api


def quoting_views(api):
    person = api.get("graph/nodes?type=Person&limit=1")["items"][0]
    return [
        "brief",
        "ledger?status=all",
        f"search?{urlencode({'q': person['name']})}",
        *(f"{view}?{urlencode({'id': person['id']})}" for view in ("page", "history")),
        f"graph?{urlencode({'node': person['id']})}",
    ]


def letters(text):
    return re.sub(r"[\W_]", "", text)


def test_every_view_loads_and_fits_a_desk_and_a_phone(notes, page):
    source = urlencode({"id": notes.get("sources?status=ok")["items"][0]["source_id"]})
    for address in (*quoting_views(notes), *LISTS, "page?id=index.md", f"source?{source}"):
        main = visit(page, notes, address)
        expect(main.get_by_role("heading", level=1)).to_be_visible()
        expect(main.get_by_role("alert")).to_have_count(0)
        assert not re.search(r"\[object|NaN|Invalid Date", main.inner_text()), address
        assert not (address.startswith("page") and "[[" in main.inner_text()), address
        for size in (PHONE, DESKTOP):
            page.set_viewport_size(size)
            assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], address


def test_every_view_s_quotes_lead_to_their_words_and_back_returns(notes, page):
    for address in quoting_views(notes):
        quotes = visit(page, notes, address).locator("a[href^='#/source'][href*='quote=']:visible")
        wanted = parse_qs(quotes.last.get_attribute("href").partition("?")[2])["quote"][0]
        quotes.last.scroll_into_view_if_needed()
        left_at = page.evaluate("scrollY")
        quotes.last.click()
        cited = page.locator("[data-cited]").first
        expect(cited).to_be_in_viewport()
        assert letters(cited.inner_text()) in letters(wanted), address
        page.go_back()
        expect(page).to_have_url(f"{notes.url}/brain#/{address}")
        if left_at and not address.startswith("graph"):
            expect(quotes.last).to_be_in_viewport()


def test_on_a_phone_the_header_is_one_line_and_more_leads_to_the_other_views(api, page, space):
    space.brain.remember("Gate one leaks.", tags=["a-tag-whose-name-is-far-too-long-for-any-telephone-to-show"])
    page.set_viewport_size(PHONE)
    visit(page, api, "brief")
    assert page.get_by_role("banner").bounding_box()["height"] < 60
    button(page, "More").click()
    delete = go(page, "Tags").get_by_role("button", name="Delete")
    expect(link(page, "Timeline")).to_be_hidden()
    delete.scroll_into_view_if_needed()
    expect(delete).to_be_in_viewport(ratio=1)
    assert page.evaluate("[...document.querySelectorAll('html, .card')].every(e => e.scrollWidth <= e.clientWidth)")


def test_each_view_of_an_empty_brain_says_what_to_do(api, page, space):
    page.goto(api.url)
    expect(page.get_by_role("main")).to_contain_text(str(space.notes))
    for view, words in {
        "Ledger": "has not been compiled yet",
        "Overview": str(space.notes),
        "Search": "What do you want to know?",
        "Graph": "has not been compiled yet",
        "Corrections": "No corrections yet",
        "Sources": "has not been compiled yet",
        "Memories": "No memories yet",
        "Pages": "has not been compiled yet",
        "Candidates": "Nothing waits for you",
        "Tags": "No important tags",
        "Timeline": "Nothing has happened yet",
        "Findings": "has not been compiled yet",
    }.items():
        expect(go(page, view)).to_contain_text(words)


def test_users_text_is_shown_as_text(api, page, space):
    space.brain.remember(f"Zebrafish {MARKUP}")
    space.brain.remember(f"Draft {MARKUP}", by_agent=True)
    space.brain.add_events([event(1, MARKUP, actor=MARKUP)])
    space.brain.write_graph([{"id": "person:x", "type": "Person", "name": MARKUP}])
    minutes = f"# `{MARKUP}`\n\n- [ ] Ask Nora Quill for `{MARKUP}`\n\n[Run](javascript:alert(1))\n"
    space.build_all({"a.md": f"See [[{MARKUP.replace('/', '')}]].", "2026-03-02.md": minutes})
    own_page = space.folder.vault / space.table("wiki_pages").filter(canonical_id="document:notes/a.md")["path"].item()
    own_page.write_text(f"{own_page.read_text()}\n{MARKUP} [Run](javascript:alert(1)) ![](https://example.org/a.png)\n")
    space.brain.reopen_statement(space.brain.tasks().items[0].statement_id)
    for address in (
        *("search?q=zebrafish", "memories", "candidates", "timeline", "graph?node=person:x", "findings"),
        *("ledger", "sources", "source?id=2026-03-02.md", "pages", "page?id=document:notes/a.md", "corrections"),
        *("history?id=person:x", "page?id=person:x", "brief?since=2026-03-01"),
    ):
        expect(visit(page, api, address)).to_contain_text("<img src=x")
        expect(page.locator("main :is(img, [href^=javascript])")).to_have_count(0)


def test_a_token_is_asked_for_and_a_lost_server_is_said(page, space):
    with serving(space.brain, token="sesame") as api:
        page.goto(f"{api.url}/brain")
        page.get_by_label("Token").fill("sesame")
        page.keyboard.press("Enter")
        expect(page.get_by_role("main")).to_contain_text("Nothing is compiled yet")
    expect(go(page, "Memories").get_by_role("alert")).to_contain_text("The server does not answer")
    expect(page.locator("#status")).to_contain_text("Error")


def test_the_theme_follows_the_system_until_one_is_chosen(harbour, page):
    page.emulate_media(color_scheme="dark")
    page.goto(f"{harbour.url}/brain")
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 20, 24)")
    button(page, "Light theme").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(246, 247, 248)")
