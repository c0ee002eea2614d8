"""A person's corrections, and their decisions when a node's id changes."""

import shutil

import pytest

from brain_pipeline import BrainError

NOTES = {
    "a.md": "Thomas Brandvold founded Quillon Works. We like Zorblat Quen.",
    "b.md": "Ada Brennick works at Quillon Works. She calls it the old mill.",
}
THOMAS, ADA, WORKS = "person:thomas-brandvold", "person:ada-brennick", "organization:quillon-works"


@pytest.mark.slow
def test_corrections_hold_through_a_rebuild_and_can_be_taken_back(space):
    space.build(NOTES)
    before, brain = space.state(), space.brain
    assert space.run("retype", "Zorblat Quen", "place", "--no-compile")["ids"][0] == "place:zorblat-quen"
    brain.add_alias(WORKS, "the old mill")
    brain.mark_wrong("Ada Brennick", "works_for", "Quillon Works")
    brain.mark_wrong("Thomas Brandvold")
    for folder in (space.folder.lake, space.folder.state):
        shutil.rmtree(folder)
    space.build()
    assert set(space.nodes()) == {ADA, WORKS, "place:zorblat-quen"}
    assert space.nodes()[WORKS]["aliases"] == ["the old mill"]
    assert "She calls it the old mill." in space.table("evidence").filter(subject_id=WORKS)["quote"]
    assert not space.edges("WORKS_FOR") | space.edges("FOUNDED")
    assert "marked_wrong" in space.table("rejects")["reason"]

    brain.retype("person:zorblat-quen", undo=True)
    brain.add_alias(WORKS, "The Old Mill", undo=True)
    brain.mark_wrong(f"{ADA} > WORKS_FOR > {WORKS}", undo=True)
    brain.mark_wrong("Thomas Brandvold", undo=True)
    space.build()
    assert space.state() == before


def test_a_correction_that_makes_no_sense_is_refused_with_its_remedy(space):
    space.build(NOTES)
    brain = space.brain
    for attempt, message in [
        (lambda: brain.retype(ADA, "Ship"), "Choose from: Person, Organization"),
        (lambda: brain.retype(ADA, "Person"), "already"),
        (lambda: brain.retype(ADA), "say which type"),
        (lambda: brain.retype(ADA, undo=True), "was not retyped"),
        (lambda: brain.mark_wrong(ADA, "FOUNDED", WORKS), f"Between them: {ADA} > WORKS_FOR"),
        (lambda: brain.mark_wrong(ADA, "FOUNDED"), "start, type and end"),
        (lambda: brain.mark_wrong("document:notes/a.md"), "stands for a source"),
        (lambda: brain.mark_wrong(ADA, undo=True), "Choose from: none"),
        (lambda: brain.add_alias(ADA, " ? "), "needs a letter"),
        (lambda: brain.add_alias(ADA, "Addie", undo=True), "nobody added"),
    ]:
        with pytest.raises(BrainError, match=message):
            attempt()
    assert not space.build().changed


def test_notes_decisions_and_old_ids_follow_a_first_name_into_the_full_one(space):
    said = {f"{n}.md": f"On day {n}, Nora said so. Ivo said no. Marta founded Sedge Mill." for n in range(3)}
    space.build_wiki(said | {"x.md": "We thanked Nora for the jam."})
    page = space.page("People/Nora.md")
    page.write_text(page.read_text(encoding="utf-8") + "\nShe keeps a jackdaw.\n", encoding="utf-8")
    other = space.brain.split("person:nora", sources=["x.md"], name="Nora next door").ids[0]
    space.brain.mark_wrong("person:ivo")
    space.brain.mark_wrong("Marta", "FOUNDED", "Sedge Mill")
    space.build_wiki({"who.md": "We met Nora Quill, Ivo Holt and Marta Okonedo."})

    people = {key for key in space.nodes() if key.startswith("person:")}
    assert people == {"person:nora-quill", "person:ivo-holt", "person:marta-okonedo", other}
    assert ("document:notes/x.md", other) in space.edges("MENTIONS")
    assert not space.edges("FOUNDED")
    assert "She keeps a jackdaw." in space.page("People/Nora Quill.md").read_text(encoding="utf-8")
    assert space.brain.spine("person:marta").root.id == "person:marta-okonedo"
    assert space.brain.add_alias("concept:marta", "Tata").ids == ["person:marta-okonedo"]


def test_what_a_person_merged_or_kept_apart_is_not_decided_again(space):
    space.build({"a.md": "We saw Tom Okonedo. Nora said so.", "b.md": "We saw Tomas Okonedo and Eleanor Vane."})
    space.brain.split("Tom Okonedo", "Tomas Okonedo")
    space.brain.merge("Eleanor Vane", "Nora")
    space.build({"c.md": "Present: Tomas Okonedo, Nora Quill"})
    assert {"person:tom-okonedo", "person:tomas-okonedo"} <= set(space.nodes())
    assert ("document:notes/a.md", "person:eleanor-vane") in space.edges("MENTIONS")
    assert ("document:notes/a.md", "person:nora-quill") not in space.edges("MENTIONS")
