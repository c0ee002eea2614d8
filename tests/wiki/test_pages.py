import re
import shutil

import pytest

from brain_pipeline import BrainError
from brain_pipeline.wiki.markup import escape
from brain_pipeline.wiki.paths import file_stem
from tests.support import Workspace, files_under

NOTES = {
    "lamp.md": "Marta Okonedo founded Quillon Works. The lamp is hers.",
    "cellar.md": "The cellar belongs to Marta Okonedo and to Ivo Brandvold.",
}
MARTA = "People/Marta Okonedo.md"


def test_an_entity_earns_a_page_whose_quotes_link_to_their_passages(space):
    space.build_wiki(NOTES)
    assert {path.rpartition("/")[2] for path in space.pages()} == {"lamp.md", "cellar.md", "Marta Okonedo.md"}
    page = space.page(MARTA).read_text()
    assert "The cellar belongs to Marta Okonedo" in page
    assert re.search(r"Founded.*Quillon Works", page, re.DOTALL)
    cited = re.findall(r"\[\[([^#\]|]+)#(\^\w+)\|", page)
    assert len(cited) >= 2
    assert all(anchor in (space.folder.vault / f"{target}.md").read_text() for target, anchor in cited)
    assert "FOUNDED" in (space.brain.path / "CLAUDE.md").read_text()


def test_only_changed_pages_are_written_even_without_the_ledger(space):
    space.build_wiki(NOTES)
    before = files_under(space.folder.wiki / "Sources") | files_under(space.folder.wiki / "People")
    shutil.rmtree(space.folder.state)
    space.build_wiki({"other.md": "nothing here"})
    assert before.items() < files_under(space.folder.wiki).items()


def test_pages_of_vanished_nodes_go_and_deleted_pages_return(space):
    space.build_wiki(NOTES)
    (space.notes / "cellar.md").unlink()
    space.page("Sources/lamp.md").unlink()
    assert space.build_wiki().pages_removed == 2
    assert not space.page(MARTA).exists()
    assert space.page("Sources/lamp.md").exists()


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("human_edited: false", "human_edited: true"),
        lambda text: text.replace("cellar belongs", "attic belongs"),
        lambda text: "All my own words.\n",
    ],
)
def test_a_page_that_a_person_changed_is_never_overwritten_or_removed(space, edit):
    space.build_wiki(NOTES)
    page = space.page(MARTA)
    mine = edit(page.read_text())
    assert mine != page.read_text()
    page.write_text(mine)
    space.build_wiki({"more.md": "We thanked Marta Okonedo."})
    assert page.read_text() == mine
    space.build_wiki(dict.fromkeys([*NOTES, "more.md"], "nothing"))
    assert page.read_text() == mine


def test_nothing_is_written_outside_the_namespace_or_into_another_brains(tmp_path):
    (tmp_path / "vault").mkdir()
    first, second = (Workspace(tmp_path, name, vault=tmp_path / "vault") for name in ("one", "two"))
    first.build_wiki(NOTES | {"up.md": "# ../../up\n\ntext"})
    assert [path.name for path in (tmp_path / "vault").iterdir()] == ["Second-Brain"]
    with pytest.raises(BrainError, match="another brain's wiki"):
        second.build_wiki()


def test_colliding_names_each_get_a_page(space):
    space.build_wiki({"1.md": "# a/b", "2.md": "# A B", "3.md": "# a:b"})
    assert len({path.casefold() for path in space.pages() if "/Sources/" in path}) == 3


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        ("AC/DC: Live?", "AC DC Live"),
        ("CON", "CON_"),
        ("C#", "C sharp"),
        ("Notes.md", "Notes md"),
        ("..", "Untitled"),
        ("知" * 99, "知" * 66),
    ],
)
def test_file_names(name, stem):
    assert file_stem(name) == stem


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        ("[[a]] #b %%c ![d](e)", r"\[\[a\]\] \#b \%\%c !\[d\](e)"),
        ("<script> <% run %>", "&lt;script> &lt;% run %>"),
        ("keep `a[0]` but not `$= run()`", r"keep `a[0]` but not \`\$= run()\`"),
        ("1. snake_case", r"1\. snake_case"),
    ],
)
def test_source_text_stays_text(text, escaped):
    assert escape(text) == escaped
