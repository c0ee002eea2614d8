"""Topics and people are revised from what an edit of minutes changed, and come out as a whole build's do."""

import random
from unittest.mock import Mock, patch

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from brain_pipeline.journal.dismissals import duplicate_id
from brain_pipeline.lake import delta
from brain_pipeline.lake.staging import PER_SOURCE
from brain_pipeline.linking.decisions import Decisions, Merge
from brain_pipeline.linking.link import link
from brain_pipeline.linking.memo import Memo
from brain_pipeline.linking.short_names import Directory
from brain_pipeline.linking.topics import index, threads
from brain_pipeline.schema.facts import AGENDA_ITEM
from tests.random_notes import meeting
from tests.support import DeltaOfFrames


@pytest.fixture(autouse=True)
def _as_in_a_large_brain(monkeypatch):
    monkeypatch.setattr(delta, "MOST_ROWS", 10)


def present(*names):
    return "## Present\n\n" + "".join(f"- {name}\n" for name in names)


def named_in(space, source_id):
    ids = space.table("mentions").filter(source_id=source_id)["canonical_id"]
    return {each for each in ids if each.startswith("person:")}


def linked(corpus, domain, decisions=None, earlier=None):
    memo = Memo(earlier and DeltaOfFrames(earlier, corpus))
    return {**corpus} | link(corpus, domain, decisions, memo=memo) | memo.tables


def assert_same(tables, whole):
    for name, rows in whole.items():
        assert_frame_equal(tables[name], rows, check_row_order=False)


@pytest.mark.parametrize("seed", range(2))
def test_minutes_that_come_and_go_are_linked_as_without_a_memo(space, seed):
    pick = random.Random(seed)
    space.build({f"{pick.choice('ab')}/202{n % 3}-{1 + n // 3:02}-10.md": meeting(pick) for n in range(21)})
    everything, domain = space.inputs.published, space.inputs.domain
    ids = sorted(everything["sources"]["source_id"])
    live, earlier, filled = set(ids[::2]), None, set()
    for _ in range(8):
        live ^= set(pick.sample(ids, 2))
        corpus = {each.name: everything[each.name].filter(pl.col("source_id").is_in(live)) for each in PER_SOURCE}
        earlier = linked(corpus, domain, earlier=earlier)
        backwards = corpus | {"chunks": corpus["chunks"].reverse()}
        assert_same(earlier, linked(backwards, domain))
        filled.update(name for name, rows in earlier.items() if rows.height)
    assert filled >= {"name_meanings", "phrase_counts", "alike_titles"}


def test_a_new_meeting_reads_its_own_text_and_recounts_its_own_phrases(space, monkeypatch):
    text = present("Nora Quill") + "\n## Roof slates order\n\nWe asked Nora about the flour dust.\n"
    space.build({f"202{n}-03-02.md": text + "\n## Roof slates\n\nThe weir leaks.\n" for n in range(4)})
    for module, name in ((index, "phrase_uses"), (index, "phrase_counts"), (threads, "_alike")):
        monkeypatch.setattr(module, name, Mock(wraps=getattr(module, name)))
    with patch.object(Directory, "meaning", autospec=True, side_effect=Directory.meaning) as asked:
        space.build({"2026-03-02.md": text})

    assert set(index.phrase_uses.call_args.args[0]["source_id"]) == {"notes/2026-03-02.md"}
    recounted = set(index.phrase_counts.call_args.args[0]["key"])
    assert "flour-dust" in recounted and "weir" not in recounted
    assert dict(space.table("phrase_counts").select("key", "occasions").rows()).items() >= {
        ("flour-dust", 5),
        ("weir", 4),
    }
    assert not threads._alike.called and space.table("alike_titles").height
    assert {call.args[1].source_id for call in asked.call_args_list} == {"notes/2026-03-02.md"}


def test_a_namesake_who_joins_years_later_makes_an_undated_first_name_unclear(space):
    space.build({"2020-03-02.md": present("Nora Quill"), "plan.md": "We asked Nora about it."})
    assert named_in(space, "notes/plan.md") == {"person:nora-quill"}
    space.build({"2026-03-02.md": present("Nora Brandt")})
    assert named_in(space, "notes/plan.md") == set()


@pytest.mark.parametrize("day", ["2023-01-02", "2023-04-30"])
def test_a_meeting_in_the_same_weeks_tells_whom_a_first_name_means(space, day):
    space.build({"2020-03-02.md": present("Nora Quill", "Nora Brandt"), "2023-03-02.md": "We asked Nora about it."})
    assert named_in(space, "notes/2023-03-02.md") == set()
    space.build({f"{day}.md": present("Nora Brandt")})
    assert named_in(space, "notes/2023-03-02.md") == {"person:nora-brandt"}
    (space.notes / f"{day}.md").unlink()
    space.build()
    assert named_in(space, "notes/2023-03-02.md") == set()


def test_phrases_are_counted_anew_after_all_notes_were_gone(space):
    notes = {f"2026-03-0{day}.md": "We swept the flour dust." for day in (1, 2)}
    space.build(notes | {"essay.md": "It rained."})
    counts = space.table("phrase_counts")
    for name in notes:
        (space.notes / name).unlink()
    space.build()
    assert counts.height and space.table("phrase_counts").is_empty()
    space.build(notes)
    assert_frame_equal(space.table("phrase_counts"), counts)


def test_a_note_whose_date_alone_changes_is_counted_on_its_new_day(space):
    text = "---\ndate: {}\n---\n- We swept the flour dust.\n\n## 2026-01-05\n\n- We saw flour dust.\n"
    for day, occasions in (("2026-01-02", 2), ("2026-01-05", None)):
        space.build({"a.md": text.format(day)})
        assert dict(space.table("phrase_counts").select("key", "occasions").rows()).get("flour-dust") == occasions


def test_a_misspelt_name_follows_who_is_present(space):
    talk = "\n## Talk\n\nWe asked Micheal about it.\n"
    space.build({"2020-01-01.md": present("Michael Oakes", "Ada Brennick"), "a.md": present("Michael Oakes") + talk})
    assert space.table("name_meanings")["meant"].to_list() == ["michael-oakes"]
    space.build({"a.md": present("Ada Brennick") + talk})
    assert space.table("name_meanings").is_empty()


@pytest.mark.parametrize(
    ("team", "decisions", "meant"),
    [
        (["Nora Quill"], Decisions(dismissed=frozenset([duplicate_id("person:nora", "person:nora-quill")])), []),
        (
            ["Nora Quill", "Nora Brandt"],
            Decisions(merges={"person:nora-brandt": Merge("person:nora-brandt", "person:nora-quill", "Person")}),
            ["nora-quill"],
        ),
    ],
)
def test_a_persons_decision_changes_what_a_first_name_means(space, team, decisions, meant):
    space.build({"2020-03-02.md": present(*team), "plan.md": "We asked Nora about it."})
    before, domain = space.inputs.published, space.inputs.domain
    after = linked(before, domain, decisions, before)
    assert before["name_meanings"]["meant"].to_list() != meant == after["name_meanings"]["meant"].to_list()
    assert_same(after, linked(before, domain, decisions))


def test_agenda_items_that_arrive_after_their_chunks_are_indexed(space):
    space.build({f"2026-04-0{n}.md": "We met.\n\n## Roof slates\n\nWe spoke.\n" for n in (1, 2)})
    corpus, domain = {each.name: space.table(each.name) for each in PER_SOURCE}, space.inputs.domain
    early = linked(corpus | {"extractions": corpus["extractions"].filter(pl.col("kind") != AGENDA_ITEM)}, domain)
    assert "topic:roof-slates" in linked(corpus, domain, earlier=early)["nodes"]["canonical_id"]
