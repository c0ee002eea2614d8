"""The index against the snapshot and the journal, as seen by one `Brain` that lives long."""

import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain_pipeline import Brain, BrainError
from brain_pipeline.lake import delta
from brain_pipeline.search import live
from brain_pipeline.search.index import arrays
from brain_pipeline.search.index.builder import verify_index
from brain_pipeline.search.index.file import index_path
from brain_pipeline.search.index.postings import Postings
from brain_pipeline.search.index.segment import CHUNK_COLUMNS, SOURCE_COLUMNS, Segment
from brain_pipeline.search.index.splice import sources_lacking_vectors, splice
from brain_pipeline.sources.generated import record_source
from tests.search.notes import NOTES, indexed, paths

DAY = date(2026, 3, 2)


def remember(space, name, text):
    record_source(space.inputs.journal, "memory", f"{name}.md", text)


def test_an_updated_index_equals_a_clean_one_and_keeps_no_removed_word(space, monkeypatch):
    monkeypatch.setattr(delta, "MOST_ROWS", 10)  # As in a large brain.
    brain = indexed(space, NOTES | {"gone.md": "# Axolotl Diary\n\nThe axolotl of Wren Halloran hid.\n"})
    assert paths(brain.query("axolotl")) == ["gone.md"]
    (space.notes / "gone.md").unlink()
    (space.notes / "people/ivo.md").rename(space.notes / "ivo.md")
    indexed(
        space, {"films/tide.md": NOTES["films/tide.md"].replace("Long Tide\n", "Short Tide\n"), "new.md": "A newt."}
    )
    assert (paths(brain.query("axolotl")), paths(brain.query("newt"))) == ([], ["new.md"])
    assert verify_index(space.inputs.snapshot) == []
    stored = index_path(space.folder).read_bytes().lower()
    assert b"axolotl" not in stored and b"halloran" not in stored


def segment_of(notes):
    """Each source is a list of texts. One with an `a` has vectors, as if the embedder had failed on the rest."""
    names = sorted(notes)
    sources = dict.fromkeys(SOURCE_COLUMNS, names) | {"title": [" ".join(notes[name])[:3] for name in names]}
    sources |= {"aliases": [[]] * len(names), "tags": [[]] * len(names)}
    sources |= dict.fromkeys(["stated_on", "day"], [DAY] * len(names))
    rows = [
        dict.fromkeys([*CHUNK_COLUMNS, "content_hash"], f"{name} {number} {text}")
        | {"source_id": name, "text": f"- {text}\n- {text}", "stated_on": DAY, "marks": []}
        | {"sentences": [{"kind": "item", "char_start": at, "char_end": at + len(text)} for at in (2, len(text) + 5)]}
        for name in names
        for number, text in enumerate(notes[name])
    ]

    def vectors(texts):
        found = np.array([[text.count("a") / 9] * 2 for text in texts], np.float32).reshape(-1, 2)
        return found if found.any() else found[:, :0]

    chunks = {column: [row[column] for row in rows] for column in CHUNK_COLUMNS}
    return Segment.build(
        sources, chunks, vectors(chunks["text"]), "en", rows, lambda lines: vectors([line.text for line in lines])
    )


NOTE_SETS = st.dictionaries(
    st.sampled_from("pqrst"), st.lists(st.from_regex(r"\A[a-d]{2}( [a-d]{2}){0,3}\Z"), max_size=3)
)


@given(NOTE_SETS, NOTE_SETS, st.sets(st.sampled_from("pqrst")))
@pytest.mark.slow
def test_a_spliced_segment_equals_one_that_is_built_whole(before, fresh, deleted):
    now = {name: texts for name, texts in before.items() if name not in deleted} | fresh
    spliced = splice(segment_of(before), pl.Series([*deleted, *fresh], dtype=pl.String), segment_of(fresh))
    assert arrays.are_equal(spliced, segment_of(now))
    lacking = sources_lacking_vectors(spliced, has_embedder=True).to_list()
    assert lacking == sorted(name for name, texts in now.items() if not all("a" in text for text in texts))


@given(st.lists(st.text("abcd", max_size=5), max_size=6))
def test_postings_list_the_passages_of_each_term(texts):
    postings = Postings.build(map(list, texts))
    assert {term: postings.passages[number].tolist() for term, number in postings.numbers.items()} == {
        letter: [[row, text.count(letter)] for row, text in enumerate(texts) if letter in text]
        for letter in "".join(texts)
    }


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: None])
def test_a_lost_index_is_made_in_memory_and_mended_by_a_compile(space, damage):
    indexed(space, NOTES)
    path = index_path(space.folder)
    path.unlink() if (left := damage(path.read_bytes())) is None else path.write_bytes(left)
    result = space.brain.query("lighthouse")
    assert paths(result) == ["places/bay.md"] and "brain compile" in result.warnings[0]
    assert "search.arrow" in verify_index(space.inputs.snapshot)[0]
    assert indexed(space, {}).query("lighthouse").warnings == []


def test_an_index_that_lags_behind_the_snapshot_is_not_used(space):
    brain = indexed(space, {"a.md": "An otter."})
    space.build({"a.md": "A heron."})
    assert (paths(brain.query("otter")), paths(brain.query("heron"))) == ([], ["a.md"])


def test_a_brain_with_no_passages(space):
    with pytest.raises(BrainError, match="brain compile"):
        space.brain.query("otter")
    assert indexed(space, {}).query("otter", node_types="Person", paths="a").citations == []
    assert indexed(space, {"empty.md": "", "odd.xyz": "otter"}).query("empty").citations == []


def test_memories_are_found_at_once_and_hidden_at_once(space):
    brain = space.brain
    remember(space, "one", "Marta Okonedo feeds the otter on Mondays.")
    assert [each.origin for each in brain.query("otter", node_types="Memory").citations] == ["memory"]
    indexed(space, NOTES)
    assert paths(brain.query("otter")) == ["one.md"]
    remember(space, "one", "Marta Okonedo feeds the heron on Fridays.")
    assert (paths(brain.query("otter")), paths(brain.query("heron"))) == ([], ["one.md"])
    for question in ("Marta Okonedo", "What does Marta Okonedo feed?"):
        assert "one.md" in paths(brain.query(question, k=3, explain=True))
    remember(space, "one", None)
    assert "one.md" not in paths(brain.query("What does Marta Okonedo feed the otter?", without="filter"))


def test_a_warm_search_opens_no_database_and_no_index(space, monkeypatch):
    brain = indexed(space, NOTES)
    monkeypatch.setattr(live, "CLOCK_TICK_NS", 0)
    brain.warm_search()
    monkeypatch.delattr(sqlite3, "connect")
    monkeypatch.delattr(live.arrays, "load")
    assert paths(brain.query("lighthouse")) == ["places/bay.md"]


@pytest.mark.slow
def test_threads_see_one_snapshot_or_the_next(space):
    indexed(space, {"a.md": "Otter number 0.", "b.md": "Otter number 0."})
    brain, done = Brain(space.brain.path), threading.Event()

    def watch():
        seen = set()
        while not done.wait(0.2):
            seen.add(tuple(citation.text for citation in brain.query("otter").citations))
        return seen | {tuple(citation.text for citation in brain.query("otter").citations)}

    with ThreadPoolExecutor(4) as pool:
        watchers = [pool.submit(watch) for _ in range(4)]
        try:
            for number in (1, 2):
                indexed(space, dict.fromkeys(["a.md", "b.md"], f"Otter number {number}."))
        finally:
            done.set()
    for watcher in watchers:
        assert ("Otter number 2.",) * 2 in watcher.result()
        assert all(one == other for one, other in watcher.result())
