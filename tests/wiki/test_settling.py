"""Whatever a compile does to a page with a person's words, the words stay and the next compile has nothing to do."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain_pipeline.wiki.page import Page, PageText, compose, read_page

REMARK = "\nAsk Marta Okonedo about it.\n"
MILL = "Sources/Old mill.md"


def note_on(space, path, change=lambda text: text):
    space.page(path).write_text(change(space.page(path).read_text(encoding="utf-8")) + REMARK, encoding="utf-8")


def settles(space, files=None):
    """Compile once. Neither a second compile nor one that has lost its state may differ."""
    space.build_wiki(files)
    assert not space.build_wiki().changed
    shutil.rmtree(space.folder.state)
    assert not space.build_wiki().changed
    assert not [found.message for found in space.brain.lint().findings if found.kind == "integrity"]


def notes_are_about(space):
    return {end for start, end in space.edges("ABOUT") if "@human" in start}


@pytest.fixture
def mill(space):
    space.build_wiki({"sub/a.md": "# Old mill\n\nIt grinds rye."})
    return space


@pytest.mark.slow
def test_notes_follow_a_document_through_renamed_folders(mill):
    note_on(mill, MILL)
    mill.build_wiki()
    for old, new in (("sub", "other"), ("other", "third"), ("third", "sub")):
        (mill.notes / old).rename(mill.notes / new)
        settles(mill)
        assert notes_are_about(mill) == {f"document:notes/{new}/a.md"}
        assert f'\nid: "document:notes/{new}/a.md"' in mill.page(MILL).read_text()
        assert REMARK in mill.page(MILL).read_text()
    assert "brain_noted" not in mill.page(MILL).read_text()


@pytest.mark.slow
def test_new_words_are_about_the_document_that_the_page_shows_now(mill):
    note_on(mill, MILL)
    settles(mill, {"sub/a.md": "# Barn\n\nHay.", "b.md": "# Old mill\n\nIt saws oak."})
    assert notes_are_about(mill) == {"document:notes/sub/a.md"}
    note_on(mill, MILL)
    settles(mill)
    assert notes_are_about(mill) == {"document:notes/b.md"}


@pytest.mark.parametrize("locked", ["false", "true"])
@pytest.mark.parametrize("title", ["Old Mill", "Old: mill", "New mill"])
@pytest.mark.slow
def test_a_new_title_settles_at_once(mill, title, locked):
    note_on(mill, MILL, lambda text: text.replace("human_edited: false", f"human_edited: {locked}"))
    settles(mill, {"sub/a.md": f"# {title}\n\nIt grinds spelt."})
    assert REMARK in mill.page(MILL).read_text()
    assert len(list(mill.page("Sources").iterdir())) == (2 if title == "New mill" else 1)
    assert notes_are_about(mill) == {"document:notes/sub/a.md"}


def test_a_page_without_notes_takes_the_new_case(mill):
    settles(mill, {"sub/a.md": "# Old Mill\n\nIt grinds spelt."})
    assert [page.name for page in mill.page("Sources").iterdir()] == ["Old Mill.md"]


@pytest.mark.slow
def test_a_retired_page_that_another_document_takes_settles_at_once(mill):
    note_on(mill, MILL)
    (mill.notes / "sub/a.md").unlink()
    settles(mill, {"b.md": "Nothing."})
    assert not notes_are_about(mill)
    settles(mill, {"c.md": "# Old mill\n\nRebuilt."})
    assert notes_are_about(mill) == {"document:notes/c.md"}


@pytest.mark.slow
def test_a_wiki_that_moves_onto_a_page_of_the_same_name_settles_at_once(mill):
    note_on(mill, MILL)
    mill.brain.set_config("brain.vault_namespace", "Elsewhere")
    mill.page("Sources").mkdir(parents=True)
    mill.page(MILL).write_text("My own page.")
    settles(mill)
    assert mill.page(MILL).read_text() == "My own page."
    assert REMARK in mill.page("Sources/Old mill 1.md").read_text()


@pytest.mark.slow
def test_own_pages_stay_sources_when_the_wiki_moves_to_the_folder_above(space):
    space.brain.set_config("brain.vault_namespace", "Outer/Inner")
    space.build_wiki({"a.md": "Rye."})
    space.page("Mine.md").write_text(REMARK)
    space.brain.set_config("brain.vault_namespace", "Outer")
    settles(space)
    assert "@human/Inner/Mine.md" in space.table("sources")["source_id"]


def test_own_pages_stay_sources_when_the_wiki_moves_out_of_a_source_folder(space):
    space.brain.set_config("brain.vault", str(space.notes))
    space.build_wiki({"a.md": "Rye."})
    space.page("Mine.md").write_text(REMARK)
    space.brain.set_config("brain.vault", "vault")
    settles(space)
    assert space.table("sources")["source_id"].sort().to_list() == ["notes/Second-Brain/Mine.md", "notes/a.md"]


SUBJECTS = st.fixed_dictionaries(dict.fromkeys(["title", "type", "id"], st.sampled_from(["a", "7", "b: c"])))


@settings(max_examples=60)
@given(st.lists(SUBJECTS, min_size=2, max_size=5), st.text(), st.sampled_from(["", "tags: [x]\n", 'see: "[[x]]"\n']))
def test_no_series_of_rewrites_changes_what_the_words_are_about(subjects, notes, own):
    content = compose(Page(subjects[0], "Text.\n"), "a.md", PageText())[0].replace(b"---\n", f"---\n{own}".encode(), 1)
    written = first = read_page(content + notes.encode(), "a.md")
    for subject in subjects[1:]:
        written = read_page(compose(Page(subject | {"tags": ["x"]}, "New.\n"), "a.md", written)[0], "a.md")
        assert (written.notes, written.added, written.is_locked) == (first.notes, first.added, False)
        assert written.subject == (subjects[0] if first.is_source else subject)
