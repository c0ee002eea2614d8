import random
import re
import shutil

import polars as pl
import pytest

from brain_pipeline import BrainError
from brain_pipeline.core.names import fold
from brain_pipeline.wiki.markup import escape
from brain_pipeline.wiki.paths import file_stem, unique_paths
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


def test_the_quick_way_to_a_path_agrees_with_the_slow_one():
    pick, parts = (
        random.Random(1),
        ["a", "B", " ", ".", ".md", "Con", "lpt1", "é", "-", "(", "#", "x" * 40, *":/?β", "–" * 40],
    )
    names = ["".join(pick.choices(parts, k=pick.randint(1, 4))) for _ in range(600)]
    paths = unique_paths(pl.Series(map(str, range(600))), "P", pl.Series(names))
    assert [re.sub(r" \(\w{8}\)(?=\.md$)", "", path) for path in paths] == [f"P/{file_stem(name)}.md" for name in names]
    assert len(set(map(fold, paths))) == 600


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


def test_a_folder_of_sources_is_not_taken_for_the_wiki(tmp_path):
    space = Workspace(tmp_path, vault=tmp_path / "notes")
    space.build_wiki(NOTES | {"Projects/plan.txt": "mine"})
    with pytest.raises(BrainError, match="holds sources"):
        space.brain.set_config("brain.vault_namespace", "Projects")
    (space.folder.wiki / ".brain-wiki").unlink()
    assert not space.build_wiki().changed
    space.write({"Projects/.brain-wiki": ""})
    space.brain.set_config("brain.vault_namespace", "Projects")
    assert space.build_wiki().files.removed == 1
    assert space.page(MARTA).exists()
    assert not (space.notes / "Second-Brain").exists()


@pytest.mark.parametrize("change", [{"brain.vault_namespace": "Second-Brain/Inner"}, {"brain.vault": "elsewhere"}])
@pytest.mark.slow
def test_a_wiki_that_moves_takes_the_notes_along_and_leaves_own_pages(space, change):
    space.build_wiki(NOTES)
    old = space.folder.wiki
    space.page(MARTA).write_text(space.page(MARTA).read_text() + "\nShe keeps bees.\n")
    space.page("Mine.md").write_text("My own page.")
    space.brain.update_config(change)
    assert "Mine.md" in space.build_wiki().warnings[0]
    assert [path.name for path in old.iterdir() if path != space.folder.wiki] == ["Mine.md"]
    assert "She keeps bees." in space.page(MARTA).read_text()
    assert f"[[{space.folder.config.brain.vault_namespace}/Sources/lamp#" in space.page(MARTA).read_text()
    assert space.table("sources").filter(origin="human")["path"].to_list() == [MARTA]
    assert not space.build_wiki().changed
