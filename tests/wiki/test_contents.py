"""What pages say: sections, templates, languages and themes."""

import random
import re

import polars as pl
import pytest

from brain_pipeline import BrainError
from brain_pipeline.lint.pages import verify
from brain_pipeline.wiki.clusters import MAX_SIZE, cluster
from brain_pipeline.wiki.page import read_page

ADA = "People/Ada Brennick.md"
NOTES = {
    "ada.md": "# Ada Brennick\n\nWe owe a lot to Ada Brennick. Ada Brennick is an engineer. She retired in 2011.",
    "b.md": "In 1990 Ada Brennick founded Quillon Works. We owe a lot to Ada Brennick!",
    "2026-03-14 meeting.md": "We met Ada Brennick in the loft.",
}


def test_a_page_opens_with_a_definition_orders_its_dates_and_repeats_nothing(space):
    space.build_wiki(NOTES | {"code.md": "```\n<!-- brain:notes -->\nnot a note\n```"})
    page = space.page(ADA).read_text()
    assert "# Ada Brennick\n\nAda Brennick is an engineer. ([[Second-Brain/Sources/Ada Brennick#^" in page
    assert re.findall(r"^## (.*)", page, re.M) == ["Relations", "History", "Timeline", "What the sources say", "Notes"]
    assert re.findall(r"^- \*\*([\d-]+)\*\*", page, re.M) == ["1990", "2011"]
    assert "|2026-03-14]] · We met Ada Brennick in the loft." in page
    assert page.count("We owe a lot") == page.count("is an engineer") == 1
    assert not read_page(space.page("Sources/code.md").read_bytes(), "code.md").has_words

    assert verify(space.inputs.snapshot) == []
    space.build({"c.md": "We thanked Ada Brennick."})
    assert any(ADA in fault for fault in verify(space.inputs.snapshot))


def test_a_plural_is_defined_by_its_own_document(space):
    own = "# Tide Mills\n\nTide Mills are mills that the tide drives."
    space.build_wiki({"b.md": own, "a.md": "Tide Mills are the pride of the coast."})
    assert any("# Tide Mills\n\nTide Mills are mills that" in text for text in space.pages().values())


def test_headings_and_lead_ins_are_not_quoted_and_their_sources_stay_linked(space):
    space.build_wiki(
        {
            "ada.md": "# Ada Brennick\n\nAda Brennick is good at:\n\n- walls\n\nShe has retired to the coast.",
            "heading.md": "Notes.\n\n## Why did we call Ada Brennick in 2011?\n\nThe roof leaked.",
            "lead-in.md": "We asked Ada Brennick to bring:\n\n- tea\n- a torch",
            "both.md": "Notes.\n\n## A visit from Ada Brennick\n\n- Show Ada Brennick the loft",
        }
    )
    page = space.page(ADA).read_text()
    assert re.findall(r"^> ([^—].*)", page, re.M) == ["She has retired to the coast.", "Show Ada Brennick the loft"]
    assert "good at" not in page and "2011" not in page
    assert re.findall(r"#\^\w+\|(.*?)\]\]", page.partition("## Named in")[2]) == ["heading", "lead-in"]
    assert not space.table("themes")["overview"].str.contains("good at|to bring|Why did").any()


def test_a_long_list_shows_its_true_total(space):
    space.build_wiki({f"{number}.md": f"Lamp {number} was lit by Ada Brennick." for number in range(23)})
    assert "20 of 23 are shown" in space.page(ADA).read_text()


def test_headings_follow_the_language_and_a_brains_template_wins(space):
    space.brain.update_config({"brain.language": "es"})
    space.build_wiki(NOTES)
    assert re.findall(r"^## (.*)", space.page(ADA).read_text(), re.M)[-2:] == ["Qué dicen las fuentes", "Notas"]

    (space.brain.path / "templates").mkdir()
    template = space.brain.path / "templates/Person.md.jinja"
    template.write_text('{% extends "entity.md.jinja" %}{% block timeline %}Mine, of {{ name }}.{% endblock %}')
    assert space.build_wiki().pages_written == 1
    assert "Mine, of Ada Brennick." in space.page(ADA).read_text()
    template.write_text("{{ no_such_value }}")
    with pytest.raises(BrainError, match=r"Person\.md\.jinja failed.*no_such_value"):
        space.build_wiki()


def test_themes_gather_the_documents_that_name_the_same_things(space):
    groups = {"mill": ("Ada Brennick", "Tomas Okonedo"), "choir": ("Priya Raman", "Ivo Brandvold")}
    space.build_wiki(
        {
            f"{name} {n}.md": f"On day {n} we saw {one} with {other}."
            for name, (one, other) in groups.items()
            for n in range(3)
        }
    )
    themes = space.table("themes").sort("path")
    assert themes["path"].to_list() == ["Second-Brain/Themes/Ada Brennick.md", "Second-Brain/Themes/Ivo Brandvold.md"]
    assert "we saw Ada Brennick" in themes["overview"][0]
    assert "Sources/mill 2" in space.page("Themes/Ada Brennick.md").read_text()
    assert "choir" not in space.page("Themes/Ada Brennick.md").read_text()
    space.build_wiki({"zebra.md": "nothing"})
    index = space.page("index.md").read_text()
    assert "Themes/Ivo Brandvold" in index
    assert re.search(r"Changed lately\n\n- [\d-]+ \[\[Second-Brain/Sources/zebra", index)


def test_clusters_are_bounded_and_do_not_depend_on_the_order_of_rows():
    pick = random.Random(1)
    uses = pl.DataFrame(
        {"document": f"d{n}", "thing": f"t{pick.randrange(200)}"} for n in range(300) for _ in range(3)
    ).unique()
    found = cluster(uses)
    assert found.equals(cluster(uses.sample(fraction=1, shuffle=True, seed=2)))
    assert 3 < found["cluster"].value_counts()["count"].max() <= MAX_SIZE
