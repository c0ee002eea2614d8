"""The brief, the ledger, the reader, pages, the time axis, search, and the "as of" day."""

import re

import pytest
from playwright.sync_api import expect

from tests.dashboard.support import button, go, link, statement, visit
from tests.llm_server import Reply
from tests.server.support import NOTES

pytestmark = pytest.mark.browser


def test_the_first_screen_is_the_brief_and_it_steps_through_time(harbour, page):
    page.goto(harbour.url)
    section = lambda name: page.get_by_role("region", name=name)  # noqa: E731
    expect(section("Decided")).to_contain_text("the mooring fee is 55 euros")
    expect(section("Changed")).to_contain_text(re.compile("40 euros.*Superseded on Mar 2, 2026.*55 euros"))
    expect(section("Due")).to_contain_text(
        re.compile("new cable.*Overdue since Feb 20, 2026.*the band.*Due Jun 1, 2099")
    )
    expect(section("Done")).to_contain_text("send the lease")
    expect(section("Discussed")).to_contain_text(re.compile("Mar 9, 2026.*Regatta"))
    link(page, "‹ Earlier").click()
    expect(section("Decided").locator(".quote")).to_have_text(re.compile("40 euros"))
    expect(section("Due")).to_contain_text(re.compile("send the lease.*Due Feb 13, 2026"))
    expect(button(page, "Mark as done")).to_have_count(0)
    link(page, "Latest").click()
    expect(button(page, "Mark as done").first).to_be_visible()
    page.get_by_label("About").fill("regatta")
    page.keyboard.press("Enter")
    expect(page.locator(".quote")).to_have_text([re.compile("west pier"), re.compile("the band")])


def test_the_brief_s_links_tell_apart_two_folders_files_of_one_name(api, page, space, tmp_path):
    (board := tmp_path / "board").mkdir()
    (board / "2026-03-02.md").write_text("## Crane\n\nStill broken.\n")
    space.brain.set_config("brain.sources", [str(space.notes), str(board)])
    space.build({"2026-03-02.md": "## Party\n\nNo news yet.\n"})
    for words, text in {"Crane": "Still broken.", "notes/2026-03-02.md": "No news yet."}.items():
        link(visit(page, api, "brief"), words).click()
        expect(page.get_by_role("article")).to_contain_text(text)


def test_the_ledger_filters_by_kind_topic_owner_status_and_time(harbour, page):
    main, quotes = visit(page, harbour, "ledger"), page.locator(".quote")
    expect(quotes).to_have_count(6)
    link(main, "Tasks").click()
    expect(quotes).to_have_count(3)
    page.get_by_label("Owner").fill("Tomas")
    page.keyboard.press("Enter")
    expect(quotes).to_contain_text(["new cable"])
    expect(quotes).to_have_count(1)
    link(main, "Clear the filters").click()
    expect(quotes).to_have_count(3)
    page.get_by_label("Status").select_option("done")
    expect(quotes).to_have_text(re.compile("send the lease"))
    visit(page, harbour, "ledger?kind=decision&status=all&about=Mooring+fees")
    expect(quotes).to_have_text([re.compile("55 euros"), re.compile("40 euros")])
    page.get_by_label("To", exact=True).fill("2026-02-28")
    expect(quotes).to_have_count(1)
    page.go_back()
    expect(quotes).to_have_count(2)
    expect(visit(page, harbour, "ledger?owner=Nobody").get_by_role("alert")).to_contain_text("Nobody")


def test_one_as_of_day_holds_for_the_ledger_search_and_the_graph(harbour, page):
    main = visit(page, harbour, "ledger?kind=decision")
    page.get_by_label("As of").fill("2026-02-10")
    expect(page.locator(".quote")).to_have_text(re.compile("40 euros"))
    expect(main.get_by_label("More actions")).to_have_count(0)
    go(page, "Search").get_by_role("searchbox").fill("mooring fee euros")
    page.keyboard.press("Enter")
    expect(main).to_contain_text("40 euros")
    expect(main).not_to_contain_text("55 euros")
    go(page, "Graph")
    expect(button(page, "Harbour council 2026-02-09, Document")).to_be_visible()
    expect(later := button(page, "Harbour council 2026-03-02, Document")).to_have_count(0)
    link(page, "Back to today").click()
    expect(later).to_be_visible()
    expect(page.get_by_label("As of")).to_have_value("")


def test_the_reader_shows_a_whole_source_at_the_cited_words(harbour, page):
    visit(page, harbour, "ledger")
    statement(page, "dredged").locator(".quote").click()
    expect(page.locator("mark")).to_have_text("Decision: the channel 🐟 is dredged in autumn.")
    expect(page.locator("mark")).to_be_in_viewport()
    expect(page.get_by_role("heading", level=1)).to_be_in_viewport()
    text = page.get_by_role("article")
    expect(text.get_by_role("heading", level=2)).to_have_text(["Present", "Count", "Dredging"])
    expect(text.get_by_role("heading", level=3)).to_have_text("Spoil")
    expect(text.get_by_role("listitem")).to_have_count(3 + 40 + 3)
    expect(link(text, "permit")).to_have_attribute("href", "https://example.org/permit")
    button(page.get_by_role("complementary", name="Contents"), "Present").click()
    expect(text.get_by_role("heading", name="Present")).to_be_in_viewport()
    link(text, "Nora Quill").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Nora Quill")


def test_the_reader_sets_tables_and_code_and_says_when_the_words_are_gone(harbour, page):
    main = visit(page, harbour, "source?id=minutes/2026-02-16.md&chunk=edited-since&quote=Ropeworks")
    expect(main.get_by_role("columnheader")).to_have_text(["Item", "Cost", "Supplier"])
    expect(main.get_by_role("cell")).to_have_text(["Planks", "1200", "Ashby Timber", "Cable", "", "Ropeworks"])
    expect(main.locator("pre")).to_have_text("ledger --month 2")
    expect(main.locator("mark")).to_have_text("Ropeworks")
    expect(main.locator("li", has_text="lease")).to_have_attribute("data-bullet", "☑")
    visit(page, harbour, "source?id=minutes/2026-02-16.md&quote=Never+said")
    expect(main).to_contain_text("no longer in this source")


def test_a_long_source_comes_in_parts(api, page, space):
    space.build({"book.md": "".join(f"## Part {n}\n\nThe heron came {n} times.\n\n" for n in range(320))})
    main = visit(page, api, "source?id=book.md&quote=came+200+times")
    expect(main.locator("mark")).to_be_in_viewport()
    link(main, "45 later passages ›").click()
    expect(main.get_by_role("article").get_by_role("heading")).to_have_text([f"Part {n}" for n in range(275, 320)])


def test_pages_are_linked_and_a_history_lies_on_a_time_axis(harbour, page):
    main = visit(page, harbour, "pages")
    link(main, "Topic").click()
    link(main, "Mooring fees").click()
    expect(main.get_by_role("article")).to_contain_text(re.compile("40 euros a month.*superseded"))
    link(main, "Ilka Varga").first.click()
    expect(page).to_have_title("Ilka Varga · harbour")
    page.go_back()
    expect(page).to_have_title("Mooring fees · harbour")
    link(main, "History").click()
    days, weeks = main.get_by_role("heading", level=2), page.get_by_role("region", name="Time axis").get_by_role("link")
    expect(days).to_have_text(["Mar 2, 2026", "Feb 16, 2026", "Feb 9, 2026", "Feb 2, 2026"])
    first, second, third, fifth = (week.bounding_box()["x"] for week in weeks.all())
    assert fifth - third == pytest.approx(2 * (second - first), abs=1)
    expect(weeks.first).to_have_accessible_name(re.compile("1 decision, 1 task"))
    weeks.nth(1).click()
    expect(days).to_have_text(["Feb 9, 2026"])
    expect(main).to_contain_text("whether the fee covers water")


def test_the_first_compile_says_what_it_skipped_and_the_sources_say_why(api, page, space):
    space.write(NOTES | {"pier.dwg": b"\x00\x01", "survey.pdf": b"%PDF-1.7 cut short"})
    main = visit(page, api, "brief")
    button(main, "Compile").click()
    expect(page.locator("#unfinished")).to_contain_text("The first compile is under way.")
    expect(page.locator("#toast")).to_contain_text("1 file skipped for an unknown format, and 1 file could not be read")
    link(main, "See why").click()
    expect(main.get_by_role("listitem")).to_contain_text(["cut short", ".dwg", "Harrow Mill", "Pond"])
    link(main, "Skipped 1").click()
    link(main, "pier.dwg").click()
    expect(main).to_contain_text("This file was skipped")
    expect(page.locator("#unfinished")).to_be_empty()


def test_pending_work_is_said_above_every_view(api, page, space, llm_server):
    llm_server.attach(space.brain, extractor="llm")
    llm_server.script = lambda request: Reply("Sure!") if "zebrafish" in request.text else {"nodes": [], "edges": []}
    space.build_all(NOTES, yes=True)
    visit(page, api, "ledger")
    expect(page.locator("#unfinished")).to_contain_text("not complete yet: 1 passage still to read")


def test_search_by_keyboard_highlights_quotes_and_findings_follow_a_compile(api, page, space):
    space.build_all(NOTES | {"a.md": "🐟🐟 The zebrafish swam."})
    visit(page, api, "brief")
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("zebrafish")
    page.keyboard.press("Enter")
    expect(page.locator("mark")).to_have_text(["zebrafish"] * 2)
    expect(page.get_by_role("searchbox")).to_be_focused()
    expect(go(page, "Findings")).to_contain_text("Lost page")
    space.build_all({"Lost page.md": "Found."})
    expect(page.get_by_role("main")).not_to_contain_text("Broken link")


def test_show_all_gives_the_whole_passage_and_the_llm_waits_for_a_click(api, page, space, llm_server):
    filler = "".join(f"The wheel 🐟 turned {n} times while the stones grew warm. " for n in range(16))
    passages = {f"{n}.md": f"First {n}. {filler}The zebrafish swam. {filler}Last." for n in range(15)}
    space.build_all(passages)
    llm_server.attach(space.brain)
    llm_server.script = lambda request: "It swam [1]."
    space.brain.query("wheel", yes=True)
    for quote in visit(page, api, "search?q=zebrafish").get_by_role("blockquote").all()[::7]:
        expect(quote).to_have_text(re.compile(r"^… .*The zebrafish swam.* …Show all$"))
        button(quote, "Show all").click()
        assert quote.inner_text() in passages.values()
    assert len(llm_server.requests) == 1
    button(page, "Answer with openai/scripted").click()
    expect(page.get_by_role("main")).to_contain_text("It swam [1].")
