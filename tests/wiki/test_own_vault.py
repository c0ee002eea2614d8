"""The wiki beside a person's own notes, in one vault."""

import pytest

from brain_pipeline.lint.pages import verify
from tests.support import Workspace
from tests.wiki.test_minutes import assert_links_lead_somewhere, meeting, texts

NOTES = {
    "Ada Brennick.md": "Ada Brennick is an engineer. She keeps bees.",
    "Quillon Works.md": "Quillon Works is a foundry. It casts bells.",
    "bells.md": "For all that there is to know of bells, see [[Quillon Works]].",
    "2025-01-07.md": meeting("2025-01-07", "Ada Brennick will order the scaffold for the north wall."),
}


@pytest.fixture
def vault(tmp_path):
    return Workspace(tmp_path, notes=tmp_path / "vault/notes", vault=tmp_path / "vault")


def test_a_note_is_its_things_home_and_a_page_is_made_only_for_what_others_add(vault):
    vault.build_wiki(NOTES)
    ada = vault.page("People/Ada Brennick.md").read_text()
    assert "**Your note:** [[notes/Ada Brennick|Ada Brennick]]" in ada
    assert "order the scaffold" in ada and "keeps bees" not in ada
    assert [path for path in texts(vault) if "Quillon" in path] == ["Sources/Quillon Works.md"]
    assert "[[notes/Quillon Works|Quillon Works]]" in vault.page("index.md").read_text()
    assert_links_lead_somewhere(vault)

    vault.build_wiki({"todo.md": "[[Second-Brain/Organizations/Quillon Works]]"})
    assert vault.page("Organizations/Quillon Works.md").exists()


def test_without_copies_quotes_link_to_the_notes_themselves(vault):
    vault.build_wiki(NOTES | {"memo.txt": "The lamp in the loft belongs to Ada Brennick. Nobody dusts it."})
    vault.brain.set_config("wiki.copy_sources", False)
    vault.build_wiki()
    pages = texts(vault)
    assert [path for path in pages if path.startswith("Sources/")] == ["Sources/memo.md"]
    assert not any(words in text for text in pages.values() for words in ("Nobody dusts", "casts bells", "#^"))
    assert "[[notes/2025-01-07|2025-01-07]]" in pages["People/Ada Brennick.md"]
    assert "order the scaffold" in pages["Minutes/2025-01-07.md"]
    assert_links_lead_somewhere(vault)
    assert verify(vault.inputs.snapshot) == []
