"""Merges, splits, and edges that people declare."""

import shlex
import shutil

import pytest

from brain_pipeline import BrainError

NOTES = {
    "a.md": "Thomas Brandvold founded Quillon Works.",
    "b.md": "We thanked Thomas Brandvold.",
    "c.md": "Thommas Brandvold was born in Tessaly Ford.",
}
THOMAS, SLIP = "person:thomas-brandvold", "person:thommas-brandvold"


def duplicates(space):
    return [found.message for found in space.brain.lint().findings if found.kind == "duplicate"]


@pytest.mark.slow
def test_a_proposed_merge_holds_through_rebuilds_until_it_is_split(space):
    space.build(NOTES)
    assert f"`brain merge {THOMAS} {SLIP} --brain {shlex.quote(str(space.brain.path))}`" in duplicates(space)[0]
    assert space.run("merge", THOMAS, SLIP)["compiled"]["changed"]
    merged = space.state()
    assert space.nodes()[THOMAS]["aliases"] == ["Thommas Brandvold"]
    assert space.edges("BORN_IN") == {(THOMAS, "place:tessaly-ford")}
    assert not duplicates(space)

    for folder in (space.folder.lake, space.folder.state):
        shutil.rmtree(folder)
    space.build()
    assert space.state() == merged
    space.build({"a.md": "nothing", "b.md": "nothing at all"})
    assert space.nodes()[THOMAS]["name"] == "Thommas Brandvold"

    assert space.brain.split(SLIP).decision == "unmerged"
    space.build(NOTES)
    assert {THOMAS, SLIP} <= set(space.nodes())
    assert not duplicates(space)


def test_a_merge_follows_a_node_whose_type_is_outvoted(space):
    space.build({"a.md": "We like Zorblat Quen.", "b.md": "We thanked Marta Okonedo."})
    before = next(node_id for node_id in space.nodes() if "zorblat" in node_id)
    space.brain.merge("Marta Okonedo", before)
    space.build({"c.md": "Ivo Brandvold was born in Zorblat Quen."})
    assert not before.startswith("place:")
    assert set(space.nodes()) == {"person:marta-okonedo", "person:ivo-brandvold"}


def test_a_source_or_an_alias_is_split_off_and_can_be_merged_back(space):
    space.build(NOTES | {"t.md": "---\naliases: [Old Tom]\n---\n# Thomas Brandvold\n", "u.md": "We met Old Tom."})
    new_id = space.brain.split(THOMAS, sources=["a.md"]).ids[0]
    space.brain.split(THOMAS, alias="old tom", name="Old Tom")
    space.build_wiki()
    assert space.edges("FOUNDED") == {(new_id, "organization:quillon-works")}
    assert space.nodes()[new_id]["name"] == space.nodes()[THOMAS]["name"]
    assert ("document:notes/u.md", "person:old-tom") in space.edges("MENTIONS")
    assert "Old Tom" not in space.nodes()[THOMAS]["aliases"]
    space.brain.merge(THOMAS, new_id)
    space.build()
    assert space.edges("FOUNDED") == {(THOMAS, "organization:quillon-works")}


def test_a_decision_that_makes_no_sense_is_refused_with_its_remedy(space):
    space.build(NOTES)
    brain = space.brain
    for attempt, message in [
        (lambda: brain.merge(THOMAS, "person:brandvold"), f"Did you mean {THOMAS}"),
        (lambda: brain.merge(THOMAS, "Thomas Brandvold"), "one node already"),
        (lambda: brain.merge(THOMAS, "document:notes/a.md"), "stands for a source"),
        (lambda: brain.split(THOMAS), "--source PATH"),
        (lambda: brain.split(THOMAS, sources=["c.md"]), "Choose from: notes/a.md, notes/b.md"),
        (lambda: brain.split(THOMAS, sources=["a.md", "b.md"]), "nothing would be left"),
        (lambda: brain.dismiss("abc"), "no finding abc"),
    ]:
        with pytest.raises(BrainError, match=message):
            attempt()
    assert not space.build().changed


def test_only_names_that_may_be_one_thing_are_proposed(space):
    alike = [
        ("Tom Okonedo", "Tomas Okonedo"),
        ("Ada Brennick", "Ada May Brennick"),
        ("Quillon Works", "Quillon Works Ltd"),
    ]
    apart = [
        ("Paul Lindqvist", "Paula Lindqvist"),
        ("Henry Tessaly II", "Henry Tessaly III"),
        ("Marie Halloran", "Pierre Halloran"),
    ]
    names = [name for pair in alike + apart for name in pair]
    space.build({f"{number}.md": f"We thanked {name} today." for number, name in enumerate(names)})
    found = duplicates(space)
    assert len(found) == len(alike)
    assert all(any(f'"{one}"' in message and f'"{other}"' in message for message in found) for one, other in alike)


def test_a_plural_is_joined_and_the_titled_node_is_kept(space):
    named = {f"{number}.md": f"On day {number} we liked the Smart Folder a lot." for number in range(2)}
    space.build(named | {"a.md": "# Smart Folders\n\nThey sort.", "b.md": "We use Smart Folders."})
    assert {key: node["aliases"] for key, node in space.nodes().items()} == {"concept:smart-folders": ["Smart Folder"]}


def test_a_person_and_a_place_with_one_name_stay_apart(space):
    space.build({"a.md": "Ada Brennick was born in Jordan.", "b.md": "Jordan founded Quillon Works."})
    assert {"person:jordan", "place:jordan"} <= set(space.nodes())
    assert not duplicates(space)


def test_a_property_named_after_an_edge_type_declares_that_edge(space):
    space.build_wiki(
        {
            "ada.md": '---\nWorks for: "[[qw]]"\nborn_in: ["[[Wexcombe]]"]\nsee: "[[qw]]"\n---\n# Ada Brennick\n',
            "qw.md": '---\nfounded-by: "[[ada]]"\nlocated_in: Wexcombe\n---\n# Quillon Works\n',
            "Note 1.md": '---\npart_of: "[[qw]]"\nborn_in: "[[qw]]"\n---\n',
        }
    )
    ada, works = "person:ada-brennick", "organization:quillon-works"
    assert space.edges("WORKS_FOR") == space.edges("FOUNDED") == {(ada, works)}
    assert space.edges("BORN_IN") == {(ada, "place:wexcombe")}
    assert space.edges("PART_OF") == {("document:notes/Note 1.md", works)}
    assert not space.edges("LOCATED_IN")
    assert [found.paths for found in space.brain.lint().findings if found.kind == "integrity"] == [["Note 1.md"]]


def test_a_link_prefers_the_exact_spelling(space):
    space.build({"resume.md": "a", "résumé.md": "b", "c.md": "[[résumé]]", "d.md": "[[resume]]"})
    assert space.table("links").sort("source_id")["to_source_id"].to_list() == ["notes/résumé.md", "notes/resume.md"]
