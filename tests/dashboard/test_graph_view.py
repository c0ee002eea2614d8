"""The explorer."""

import random
import re

import pytest
from playwright.sync_api import expect

from tests.dashboard.support import button, visit
from tests.server.support import serving, studio_records
from tests.support import Workspace

pytestmark = pytest.mark.browser

MIDDLES = """() => [...document.querySelectorAll(".edge")].map((edge) => {
    const { x, y } = edge.getPointAtLength(edge.getTotalLength() / 2).matrixTransform(edge.getScreenCTM());
    return { id: edge.dataset.id, x, y, isFree: !document.elementFromPoint(x, y).matches("circle") };
})"""
PICK_IS_DRAWN = """() => document.querySelector(".edge.selected")?.dataset.id
    === new URLSearchParams(location.hash.split("?")[1]).get("pick")"""


def test_the_explorer_finds_expands_filters_and_shows_evidence(page, tmp_path):
    studio = Workspace(tmp_path, "studio", domain="studio")
    studio.brain.write_graph(studio_records(activities=70))
    studio.build()
    with serving(studio.brain) as api:
        visit(page, api, "graph")
        nodes, details = page.locator(".node"), page.get_by_role("complementary")
        expect(nodes).to_have_count(60)
        expect(page.get_by_role("group", name="Node types")).to_contain_text("57 of 70")
        page.get_by_role("searchbox").fill("atlas")
        page.keyboard.press("Enter")
        details.get_by_role("button", name=re.compile("^Atlas")).click()
        expect(nodes).to_have_count(2)
        page.go_back()
        details.get_by_role("button", name=re.compile("^Atlas")).click()
        expect(nodes).to_have_count(2)
        [edge] = page.evaluate(MIDDLES)
        page.mouse.click(edge["x"], edge["y"])
        expect(details).to_contain_text("repo:atlas-api PART_OF venture:atlas")
        button(page, "atlas-api, Repo").press("e")
        expect(nodes).to_have_count(32)
        button(details, "Expand").click()
        expect(page.locator("#toast")).to_have_text("61 of 71 neighbours are drawn.")
        page.reload()
        expect(nodes).to_have_count(62)
        page.get_by_role("checkbox", name="Activity").uncheck()
        expect(nodes).to_have_count(2)


def test_back_goes_through_each_node_that_was_visited(harbour, page):
    visit(page, harbour, "graph?node=person:nora-quill")
    details = page.get_by_role("complementary")
    title = details.get_by_role("heading", level=2)
    button(page, "Harbour council 2026-03-02, Document").locator("circle").click()
    expect(title).to_have_text("Harbour council 2026-03-02")
    button(details, "Start from here").click()
    button(page, "Mooring fees, Topic").locator("circle").dblclick()
    expect(page.locator("#toast")).to_contain_text("neighbours are drawn")
    for name in ("Mooring fees", "Harbour council 2026-03-02", "Harbour council 2026-03-02", "Nora Quill"):
        page.go_back()
        expect(title).to_have_text(name)
    expect(page).to_have_url(re.compile("node=person:nora-quill$"))


def test_a_click_in_a_busy_drawing_picks_the_nearest_edge_and_a_compile_redraws_it(api, page, space):
    chance, people = random.Random(1), [f"person:p{n}" for n in range(40)]
    pairs = {tuple(sorted(chance.sample(people, 2))) for _ in range(130)}
    space.brain.write_graph(
        [{"id": each, "type": "Person", "name": each[7:]} for each in people]
        + [{"type": "RELATED_TO", "from": one, "to": other} for one, other in sorted(pairs)]
    )
    space.build()
    visit(page, api, "graph")
    expect(page.locator(".edge")).to_have_count(len(pairs))
    picked = []
    for edge in (aimed := chance.sample([each for each in page.evaluate(MIDDLES) if each["isFree"]], 30)):
        page.mouse.click(edge["x"], edge["y"])
        page.wait_for_function(PICK_IS_DRAWN)
        picked.append(page.locator(".edge.selected").get_attribute("data-id"))
    assert picked == [edge["id"] for edge in aimed]
    expect(page.get_by_role("blockquote")).to_contain_text(picked[-1].replace(" > ", " "))

    space.brain.write_graph([{"id": "person:new", "type": "Person", "name": "Newcomer"}])
    space.build()
    expect(button(page, "Newcomer, Person")).to_be_visible()
