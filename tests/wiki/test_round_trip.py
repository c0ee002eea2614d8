"""What a person writes in the wiki survives, and enters the graph."""

import shutil

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from brain_pipeline.sources.wiki_copies import persons_part
from brain_pipeline.wiki import page_files
from brain_pipeline.wiki.page import Page, PageText, compose, read_page

NOTES = {
    "lamp.md": "Marta Okonedo founded Quillon Works. The lamp is hers.",
    "cellar.md": "The cellar belongs to Marta Okonedo and to Ivo Brandvold.",
    "barn.md": "The barn was sold to Ivo Brandvold.",
}
MORE = {"orchard.md": "The orchard was planted by Marta Okonedo."}
MARTA, IVO = "People/Marta Okonedo.md", "People/Ivo Brandvold.md"
PAGE = Page(
    {"title": "Marta", "born": "1950-01-02", "aliases": ["M. O."], "tags": ["brain/person"]}, "# Marta\n\nText.\n"
)
FILE = compose(PAGE, "Marta.md", PageText())[0].decode()


def edit(page, change):
    page.write_text(change(page.read_text(encoding="utf-8")), encoding="utf-8")


def reformatted(text):
    _, head, body = text.split("---\n", 2)
    return f"---\n{yaml.safe_dump(yaml.safe_load(head), width=20)}---\n{body}"


def human(space):
    return space.table("sources").filter(origin="human")["path"].to_list()


@pytest.mark.parametrize(
    "tool",
    [
        reformatted,
        lambda text: text.replace('"', ""),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("Text.\n", "Text.  \n\n\n").rstrip(),
        lambda text: text.replace("human_edited: false\n", ""),
    ],
)
def test_reformatting_is_no_edit(tool):
    assert tool(FILE) != FILE
    assert not read_page(tool(FILE).encode(), "Marta.md").has_words


@pytest.mark.parametrize(
    "change",
    [
        ("Text.", "Other text."),
        ("1950-01-02", "1951"),
        ('["M. O."]', "[]"),
        ("human_edited: false", "human_edited: yes"),
        ('"Marta"', '"Marta" # not her real name'),
        ('title: "Marta"', 'title: "Marta'),
        ("title:", "human_edited: true\ntitle:"),
        ("brain_seal", "seal"),
        ("<!-- brain:notes", "Mine. <!--"),
    ],
)
def test_an_edit_to_what_was_generated_locks_the_page_and_enters_nothing(change):
    written = read_page(FILE.replace(*change).encode(), "Marta.md")
    assert written.is_locked
    assert written.is_generated
    assert not written.notes


@pytest.mark.parametrize(
    "own", ["rating: 5\n", "# why\nid2: 007\nseen:\n- 2020-01-01\n-   x\n", "poem: |\n  a\n\n  # b\n"]
)
def test_added_properties_are_kept_as_they_were_written(own):
    written = read_page(FILE.replace("---\n", f"---\n{own}", 1).encode(), "Marta.md")
    again = compose(Page(PAGE.properties, "New.\n"), "Marta.md", written)[0]
    assert own in again.decode()
    assert read_page(again, "Marta.md").added == written.added
    assert not read_page(again, "Marta.md").is_locked


def test_a_second_list_of_tags_adds_to_the_first():
    written = read_page(FILE.replace("title:", "tags: [mine]\ntitle:").encode(), "Marta.md")
    assert 'tags: ["brain/person", "mine"]' in compose(PAGE, "Marta.md", written)[0].decode()
    assert not written.is_locked


@settings(max_examples=60)
@given(st.text(), st.text())
def test_any_notes_and_any_name_come_back(notes, name):
    page = Page({"title": name, "aliases": [f"a{name}"]}, "Text.\n")
    content = compose(page, "a.md", PageText())[0] + notes.encode()
    written = read_page(content, "a.md")
    again = read_page(compose(Page(page.properties, "New.\n"), "a.md", written)[0], "a.md")
    assert not again.is_locked
    assert not again.added
    assert again.notes == notes.replace("\r\n", "\n").replace("\r", "\n").strip()


@pytest.mark.slow
def test_notes_properties_and_aliases_survive_a_refresh_and_enter_the_graph(space):
    space.build_wiki(NOTES | {"hive.md": "The hive was mended by Queenie Bellwether."})
    page = space.page(MARTA)
    own = '---\nrating: 5\naliases: [Queenie Bellwether]\nworks_for: "[[Second-Brain/Organizations/Tessaly Mills]]"\n'
    edit(
        page,
        lambda text: reformatted(text).replace("---\n", own, 1) + "\nShe taught [[Ivo Brandvold|him]] about bees.\n",
    )
    space.build_wiki(MORE)

    text = page.read_text()
    assert all(part in text for part in ("orchard", "rating: 5", "The hive was mended"))
    assert text.count("about bees") == 1
    assert human(space) == [MARTA]
    assert "person:queenie-bellwether" not in space.nodes()
    assert space.edges("WORKS_FOR") == {("person:marta-okonedo", "organization:tessaly-mills")}
    assert "about bees" in space.page(IVO).read_text()
    assert space.table("chunks").filter(source_id=f"@human/{MARTA}")["text"].to_list() == ["She taught him about bees."]
    assert not space.build_wiki().changed
    shutil.rmtree(space.folder.state)
    assert not space.build_wiki().changed

    edit(page, lambda text: text.replace('["Queenie Bellwether"]', "[]"))
    space.build_wiki()
    assert "person:queenie-bellwether" in space.nodes()


@pytest.mark.slow
def test_a_page_with_words_outlasts_its_sources_and_a_merge(space):
    space.build_wiki(NOTES)
    for path in (MARTA, IVO, "Sources/lamp.md"):
        edit(space.page(path), lambda text: text + "\nmy remark\n")
    (space.notes / "lamp.md").unlink()
    space.brain.merge("Marta Okonedo", "Ivo Brandvold")
    space.build_wiki()
    assert "People/Marta Okonedo|" in space.page(IVO).read_text()
    assert "The lamp is hers" not in space.page("Sources/lamp.md").read_text()
    assert "document:notes/lamp.md" not in space.table("nodes")["canonical_id"]
    assert not space.build_wiki().changed

    space.build_wiki(dict.fromkeys(NOTES, "nothing"))
    assert all("my remark" in space.page(path).read_text() for path in (MARTA, IVO, "Sources/lamp.md"))
    assert set(space.nodes()) == {"person:marta-okonedo"}


@pytest.mark.slow
def test_lint_says_when_a_locked_page_lags_and_a_renamed_one_stays(space):
    def stale():
        return [(found.severity, *found.paths) for found in space.brain.lint().findings if found.kind == "stale"]

    space.build_wiki(NOTES)
    edit(space.page(MARTA), lambda text: text.replace("human_edited: false", "human_edited: true") + "\nmy remark\n")
    space.build_wiki()
    assert not stale()
    assert "locked" in space.build_wiki(MORE).warnings[0]
    assert stale() == [("warning", f"Second-Brain/{MARTA}")]

    space.page(MARTA).rename(space.page("People/Marta, mine.md"))
    space.build_wiki()
    assert "orchard" in space.page(MARTA).read_text()
    assert human(space) == ["People/Marta, mine.md"]


def test_pages_that_were_there_first_are_sources_and_get_no_second_page(space):
    space.folder.wiki.mkdir(parents=True, exist_ok=True)
    space.page("Bees.md").write_bytes("Our bees came from Marta Okonedo, a café owner.".encode("cp1252"))
    warnings = "\n".join(space.build_wiki(NOTES).warnings)
    assert "already held 1" in warnings and "sources.encoding" in warnings
    assert "[[Second-Brain/Bees|Bees]]" in space.page(MARTA).read_text()
    assert "café" in space.page(MARTA).read_text()
    assert not space.page("Sources/Bees.md").exists()


def test_a_save_during_a_refresh_wins(tmp_path, monkeypatch):
    path, real = tmp_path / "Marta.md", page_files.compose
    path.write_text(FILE)

    def saving(*arguments):
        path.write_text(FILE + "just typed")
        return real(*arguments)

    monkeypatch.setattr(page_files, "compose", saving)
    assert page_files.put_page(path, Page({}, "New.\n")) == (page_files.Outcome.KEPT, None)
    assert path.read_text() == FILE + "just typed"


def test_notes_that_were_saved_in_another_encoding_keep_their_accents(space):
    space.build_wiki(NOTES)
    with space.page(MARTA).open("ab") as page:
        page.write("We met at the café, near her façade.".encode("cp1252"))
    space.brain.set_config("sources.encoding", "cp1252")
    space.build()
    assert "We met at the café, near her façade." in space.table("chunks")["text"]


def test_notes_stay_in_a_folder_that_was_moved_and_linked_back(space, tmp_path):
    space.build_wiki(NOTES)
    page = space.page(MARTA)
    page.write_text(page.read_text() + "She keeps a quokka.")
    page.parent.symlink_to(shutil.move(page.parent, tmp_path / "elsewhere"))
    space.build_wiki()
    assert human(space) == [MARTA]


def test_the_words_above_a_pasted_page_are_read():
    pasted = FILE.partition("---\n\n")[2]
    assert persons_part(f"# Diary\n\nMine.\n\n{pasted}Below.".encode()) == b"# Diary\n\nMine.\n\n\n\n## Notes\nBelow."
