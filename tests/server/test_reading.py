import pytest

from brain_pipeline import NotFoundError, UnknownEntity, UsageError

NOTES = {
    "2026-03-02.md": "".join(f"## Part {n}\n\nThe heron came {n} times.\n\n" for n in range(30)),
    "b.md": "A letter came from Marta Okonedo.\n",
    "c.md": "We wrote back to Marta Okonedo.\n\nThe mill belongs to Ilse Varga.\n",
    "scan.xyz": b"\0\1",
}


@pytest.fixture
def brain(space):
    space.build_wiki(NOTES)
    return space.brain


def test_a_source_is_read_whole_in_pages_or_around_a_chunk(brain):
    whole = brain.source("notes/2026-03-02.md")
    assert [chunk.ordinal for chunk in whole.chunks] == list(range(30)) and whole.total == 30
    assert whole.chunks[3].text == "Part 3\n\nThe heron came 3 times."
    assert whole.chunks[3].sentences[0].kind == "heading"
    assert brain.source("2026-03-02.md") == brain.source(whole.node_id) == whole
    assert brain.source(whole.source_id, offset=28, limit=5).chunks == whole.chunks[28:]
    for cited, first in ((0, 0), (10, 9), (29, 27)):
        chunk_id = whole.chunks[cited].chunk_id
        window = brain.source(whole.source_id, around=chunk_id, limit=3)
        assert (window.offset, window.chunks) == (first, whole.chunks[first : first + 3])
        assert brain.source(chunk_id, limit=3) == window and window.cited_chunk_id == chunk_id


def test_what_cannot_be_read_says_why(brain):
    skipped = brain.source("scan.xyz")
    assert skipped.status == "skipped" and skipped.error and skipped.chunks == []
    with pytest.raises(NotFoundError, match="no source or passage"):
        brain.source("../config.toml")
    with pytest.raises(NotFoundError, match="has no passage"):
        brain.source("b.md", around="0" * 16)
    with pytest.raises(UsageError, match="limit"):
        brain.source("b.md", limit=0)


def test_a_page_shows_a_persons_notes_at_once_and_its_links_lead_to_passages(brain, space):
    page = brain.page("Marta Okonedo")
    assert page.markdown.startswith("# Marta Okonedo") and "brain:notes" not in page.markdown
    cited = {link.source_id: link.chunk_id for link in page.links.values() if link.chunk_id}
    assert cited == {f"notes/{name}": brain.source(name).chunks[0].chunk_id for name in ("b.md", "c.md")}
    with (space.folder.vault / page.path).open("a") as file:
        file.write("\nShe keeps bees; see [[b]] and [[Nowhere]].\n")
    noted = brain.page(page.node_id)
    assert "keeps bees" in noted.markdown and noted.links["b"].source_id == "notes/b.md"
    assert "Nowhere" not in noted.links and brain.page(page.path) == noted


def test_every_link_of_the_index_opens(brain):
    index = brain.page("index")
    assert index.node_id is None and index.links
    assert all(brain.page(link.page_id).page_id == link.page_id for link in index.links.values())


def test_a_node_without_a_page_shows_its_quotes(brain):
    page = brain.page("Ilse Varga")
    assert page.path is None and "Ilse Varga" in page.markdown.partition("\n")[2]
    assert [link.source_id for link in page.links.values()] == ["notes/c.md"]


def test_no_file_outside_the_wiki_is_a_page(brain, space):
    (space.folder.vault / "private.md").write_text("Mine.")
    for path in ("private.md", "../private.md", "Second-Brain/../private.md", str(brain.path / "CLAUDE.md"), "\0.md"):
        with pytest.raises(UnknownEntity):
            brain.page(path)


def test_a_forgotten_memory_is_gone_before_the_next_compile(space):
    memory = space.brain.remember("Marta Okonedo hides the key under the third flowerpot.")
    space.build_wiki(NOTES)
    page = space.brain.page("Marta Okonedo")
    [link] = {link.source_id: link for link in page.links.values() if memory.id in (link.source_id or "")}.values()
    assert "flowerpot" in page.markdown
    space.brain.forget_memory(memory.id)
    assert "flowerpot" not in space.brain.page("Marta Okonedo").model_dump_json()
    with pytest.raises(NotFoundError):
        space.brain.source(link.source_id)
    with pytest.raises(UnknownEntity):
        space.brain.page(link.page_id)
