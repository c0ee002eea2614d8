"""The first promise: after any series of changes, the brain equals a build from nothing."""

import random

import pytest

from brain_pipeline.lake import tables
from tests.support import Workspace

PEOPLE = ["Marta Okonedo", "MARTA OKONEDO", "Ivo Brandvold", "José Muñoz", "Jose Munoz", "Okonedo", "Jordan", "Pepe"]
THINGS = ["Quillon Works", "Tessaly Ford", "Jordan", "Orchard Plan", "orchard plan", "Gone in the Morning", "Quarto"]
TITLES = [*PEOPLE[:4], *THINGS, "Jordan (river)", "Jordan (singer)"]
SENTENCES = [
    "{person} founded {thing}.",
    "{person} was born in {thing}.",
    "We asked {person} about {thing}.",
    "See [[{thing}]] and [[note-{number}]]. #tag{number}",
    "This footer belongs to Quillon Works.",
    "- {person}\n- {thing}",
    "## {thing}",
]


def note(pick):
    def fill(text):
        return text.format(person=pick.choice(PEOPLE), thing=pick.choice(THINGS), number=pick.randrange(6))

    head = pick.choice(["", f"# {pick.choice(TITLES)}", fill("---\ntitle: {person}\naliases: [Pepe]\n---")])
    return "\n\n".join([head, *map(fill, pick.choices(SENTENCES, k=pick.randint(0, 6)))])


def change(space, pick):
    victim = pick.choice(sorted(space.notes.rglob("*.md")))
    name = f"{pick.choice(['', 'a/', 'b/'])}note-{pick.randrange(20)}.md"
    action = pick.choice(["add", "add", "edit", "append", "move", "delete", "break"])
    if action in ("add", "move"):
        content = note(pick) if action == "add" else victim.read_bytes()
        if action == "move":
            victim.unlink()
        space.write({name: content})
    elif action == "delete":
        victim.unlink()
    else:
        more = victim.read_bytes() + b"\n\n" + note(pick).encode()
        victim.write_bytes({"edit": note(pick).encode(), "append": more, "break": b"\0\1\2" * 50}[action])


@pytest.mark.parametrize("seed", range(4))
def test_random_changes_give_the_tables_and_pages_of_a_clean_build(space, tmp_path, seed, monkeypatch):
    monkeypatch.setattr(tables, "ROWS_PER_FILE", 40)
    pick = random.Random(seed)
    space.build_wiki({f"note-{number}.md": note(pick) for number in range(14)})
    for _ in range(3):
        for _ in range(5):
            change(space, pick)
        space.build_wiki()
    clean = Workspace(tmp_path, "clean", space.notes)
    clean.build_wiki()
    assert len(clean.state()["edges"]) > 15
    assert space.state() == clean.state()
    assert space.pages() == clean.pages()
    assert len(list(space.folder.wiki.rglob("*.md"))) == len(list(clean.folder.wiki.rglob("*.md")))
