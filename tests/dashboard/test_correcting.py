"""Acting in place, and undoing it."""

import re
import shlex

import pytest
from playwright.sync_api import expect

from tests.dashboard.support import button, choose, go, link, statement, visit
from tests.server.minutes import MINUTES
from tests.server.support import serving
from tests.support import Workspace, run_program

pytestmark = pytest.mark.browser


def undo(page):
    button(page.locator("#toast"), "Undo").click()
    expect(page.locator("#toast")).to_contain_text("Undone")


def test_a_task_is_closed_reassigned_and_rejected_and_each_is_undone(api, page, space):
    space.build_all(MINUTES)
    main, paint = visit(page, api, "ledger?kind=task"), statement(page, "Repaint")
    button(paint, "Mark as done").dblclick()
    expect(page.locator(".statement")).to_have_count(2)
    assert space.brain.tasks().total == 2
    undo(page)
    choose(paint, "Reassign…")
    page.get_by_role("dialog").get_by_label("Owner").fill("Ilka Varga")
    page.keyboard.press("Enter")
    expect(paint).to_contain_text("Ilka Varga")
    choose(paint, "This is no task")
    expect(paint).to_have_count(0)
    page.keyboard.press("u")
    expect(paint).to_contain_text("Ilka Varga")
    page.keyboard.press("u")
    expect(paint).to_contain_text("No owner")
    assert space.brain.corrections().total == 0

    choose(paint, "Drop")
    expect(paint).to_have_count(0)
    page.route("**/undo/*", lambda route: route.abort(), times=1)
    page.keyboard.press("u")
    expect(page.locator("#toast")).to_contain_text("does not answer")
    page.keyboard.press("u")
    choose(paint, "Drop")
    expect(paint).to_have_count(0)
    expect(visit(page, api, "page?id=Nora+Quill")).to_contain_text("reach the pages with the next compile")
    page.reload()
    expect(go(page, "Corrections")).to_contain_text("Dropped: Repaint the harbour office")
    button(main, "Take back").click()
    expect(main).to_contain_text("No corrections yet")
    assert space.brain.tasks().total == 3


def test_undo_never_takes_back_another_change_than_the_last(api, page, space):
    space.brain.remember("Gate one leaks.")
    space.brain.remember("The pump sticks.", by_agent=True)
    main = visit(page, api, "memories")
    button(main, "Archive").click()
    expect(main).to_contain_text("No memories yet")
    main.get_by_label("State").select_option("archived")
    button(main, "Restore").click()
    expect(main).to_contain_text("No memory matches")
    undo(page)
    expect(main).to_contain_text("Gate one leaks.")
    button(go(page, "Candidates"), "Reject").click()
    expect(main).to_contain_text("Nothing waits for you")
    page.keyboard.press("u")
    expect(page.locator("#toast")).to_contain_text("nothing to undo")
    assert space.brain.memories().total == 0


def test_a_list_is_worked_by_keyboard(harbour, page):
    visit(page, harbour, "ledger?kind=decision")
    for key in "jjjk":
        page.keyboard.press(key)
    page.keyboard.press("Enter")
    expect(page.locator("mark")).to_have_text("Decision: the mooring fee is 55 euros a month.")
    expect(page.locator("mark")).to_be_focused()
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Undo your last change")


def test_a_finding_is_dismissed_and_a_merge_accepted_and_both_are_undone(api, page, space):
    space.build_all(MINUTES)
    cards = visit(page, api, "findings").get_by_role("article")
    broken, twins = cards.filter(has_text="Tide tables"), cards.filter(has_text="Ashby Timber Ltd")
    button(broken, "Dismiss").click()
    expect(broken).to_have_count(0)
    undo(page)
    expect(broken).to_have_count(1)
    button(twins, "Merge").click()
    expect(twins).to_have_count(0)
    assert "concept:ashby-timber" not in space.nodes()
    page.keyboard.press("u")
    expect(twins).to_have_count(1)
    assert "concept:ashby-timber" in space.nodes()


def test_a_node_is_retyped_or_merged_on_its_page_and_an_edge_marked_wrong_in_the_graph(api, page, space):
    space.build_all(MINUTES)
    main = visit(page, api, "page?id=concept:ashby-timber")
    choose(main, "Change the type…", menu="Correct this")
    page.get_by_role("dialog").get_by_role("combobox").select_option("Place")
    button(page.get_by_role("dialog"), "Change the type").click()
    expect(main.get_by_role("article")).to_contain_text(re.compile("Place · "))
    link(main, "Graph").click()
    details, edges = page.get_by_role("complementary"), page.locator(".edge")
    details.locator(".entry").first.click()
    expect(page.locator(".edge.selected")).to_have_count(1)
    drawn = edges.count()
    button(details, "Mark as wrong").click()
    expect(edges).to_have_count(drawn - 1)
    choose(visit(page, api, "page?id=Tomas+Okonedo"), "Merge into another…", menu="Correct this")
    page.get_by_label("The page to keep").fill("Nora Quill")
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("Merged")
    assert [each.kind for each in space.brain.corrections().items] == ["merge", "wrong_edge", "retype"]


def test_a_command_that_a_view_prints_works_from_any_folder(page, tmp_path):
    space = Workspace(tmp_path, "Nora's brain")
    births = {f"{place}.md": f"Marie Halloran was born in {place}." for place in ("Warsaw", "Paris")}
    space.build_all(births)
    with serving(space.brain) as api:
        visit(page, api, "findings?kind=contradiction").get_by_text("In a terminal").click()
        command = page.get_by_role("main").locator("code").inner_text()
        assert shlex.split(visit(page, api, "memories").locator("code").inner_text())[-1] == str(space.brain.path)
    assert command.startswith("brain dismiss ")
    run_program(*shlex.split(command)[1:], cwd=space.notes)
    assert "contradiction" not in {each.kind for each in space.brain.lint().findings}
