"""The first promise: after any series of changes, the brain equals a build from nothing."""

import random
import re
from dataclasses import replace
from itertools import chain
from unittest.mock import Mock, patch

import duckdb
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from brain_pipeline.analytics import analyst_files
from brain_pipeline.graph.neo4j_changes import statement_changes
from brain_pipeline.graph.neo4j_statements import BETWEEN_STATEMENTS, statement_graph
from brain_pipeline.lake import delta, tables
from brain_pipeline.lake.staging import PER_SOURCE
from brain_pipeline.linking import graph_tables
from brain_pipeline.linking.decisions import Alias, Decisions, Merge, Retype, WrongEdge, WrongNode
from brain_pipeline.linking.ids import key_of
from brain_pipeline.linking.link import link
from brain_pipeline.linking.memo import Memo
from brain_pipeline.linking.patterns import Search
from brain_pipeline.periods import timeline
from brain_pipeline.schema.tables import TABLES
from brain_pipeline.search.index.builder import verify_index
from brain_pipeline.statements import memo
from tests.random_notes import MINUTES, PEOPLE, QUESTIONS, THINGS, change, note
from tests.support import DeltaOfFrames, Workspace


def database(space):
    """The rows of the analysts' DuckDB file, in the form of `Workspace.state`."""
    with duckdb.connect(space.brain.path / "graph/brain.duckdb", read_only=True) as connection:
        return {
            name: connection.table(name)
            .select(*(c.name for c in table.columns if not c.of_run))
            .order("all")
            .fetchall()
            for name, table in TABLES.items()
            if not table.history
        }


def search_results(space):
    results = space.brain.query_all(QUESTIONS, k=20)
    return [result.model_dump(exclude={"snapshot"}) for result in results]


def wiki(space):
    """Each folder and page, without what tells the history: the log, the recent changes, and which findings are new."""
    folder = space.folder.wiki
    found = {path.relative_to(folder).as_posix(): path for path in folder.rglob("[!.]*")}
    pages = {name: path.is_file() and path.read_text(encoding="utf-8") for name, path in found.items()}
    index = re.sub(r"^brain_seal: .*|^## Changed lately\n\n(- .*\n)+", "", pages["index.md"], flags=re.MULTILINE)
    findings = sorted(re.findall(r"^(?:> )?(- .*)", pages["lint.md"], flags=re.MULTILINE))
    return pages | {"index.md": index, "lint.md": findings, "log.md": None}


@pytest.mark.parametrize("seed", range(2))
def test_random_changes_give_all_that_a_clean_build_gives(space, tmp_path, seed, monkeypatch):
    monkeypatch.setattr(tables, "ROWS_PER_FILE", 10)
    patches = Mock(wraps=analyst_files.patch)
    monkeypatch.setattr(analyst_files, "patch", patches)
    monkeypatch.setattr(delta, "MOST_ROWS", 10)  # As in a large brain.
    pick = random.Random(seed)
    space.write({f"note-{number}.md": note(pick) for number in range(14)})
    space.brain.compile()
    for changes in (10, 2):
        search_results(space)  # The index that is now in memory must give way to the next.
        for _ in range(changes):
            change(space, pick)
        space.brain.compile()
    monkeypatch.setenv("BRAIN_HOME", str(tmp_path / "other home"))  # So that both brains can have one name.
    clean = Workspace(tmp_path / "clean", notes=space.notes)
    clean.brain.compile()

    assert len(clean.state()["edges"]) > 15 and patches.called
    assert sum(len(result["citations"]) for result in search_results(clean)) > 30
    for view in (Workspace.state, database, search_results, wiki):
        assert view(space) == view(clean), view.__name__


def corrections(pick, graph):
    """One of a random kind, of a random node or edge."""
    things = graph["nodes"].filter(pl.col("node_type") != "Document").sort("canonical_id")
    (one, *_), (other, node_type, name, *_) = pick.sample(things.rows(), 2)
    edge = pick.choice(graph["edges"].sort("edge_id").select("from_node", "edge_type", "to_node").rows())
    return pick.choice(
        [
            Decisions(merges={one: Merge(one, other, node_type)}),
            Decisions(retypes=(Retype(one, "Work"),)),
            Decisions(aliases=(Alias(one, name, node_type),)),
            Decisions(wrong_nodes=(WrongNode(one, [key_of(one)]),)),
            Decisions(wrong_edges=(WrongEdge(*edge),)),
        ]
    )


@pytest.mark.parametrize("buckets", [40, 4096])
def test_linking_with_the_last_memo_equals_linking_without(space, monkeypatch, buckets):
    monkeypatch.setattr(delta, "BUCKETS", buckets)
    pick = random.Random(7)
    space.build({f"note-{number}.md": note(pick) for number in range(40)})
    everything, domain = space.inputs.published, space.inputs.domain
    latest = (
        replace(each, sensitive=False, conflict="override") if each.name == "BORN_IN" else each
        for each in domain.edge_types
    )
    domain, ids = replace(domain, edge_types=tuple(latest)), sorted(everything["sources"]["source_id"])
    live, earlier, reasons = set(ids[:30]), None, set()
    for _ in range(12):
        live ^= set(pick.sample(ids, 2))
        corpus = {each.name: everything[each.name].filter(pl.col("source_id").is_in(live)) for each in PER_SOURCE}
        decisions, memo = earlier and corrections(pick, earlier), Memo(earlier and DeltaOfFrames(earlier, corpus))
        before, earlier = earlier, corpus | link(corpus, domain, decisions, memo=memo) | memo.tables
        for name, touched in memo.touched.items():
            rest = ~pl.col(tables.STORED_TABLES[name].split_by).is_in(touched.implode())
            assert_frame_equal(earlier[name].filter(rest), before[name].filter(rest), check_row_order=False)
        fresh = Memo()
        for name, whole in (link(corpus, domain, decisions, memo=fresh) | fresh.tables).items():
            assert_frame_equal(earlier[name], whole, check_row_order=False)
        reasons.update(earlier["rejects"]["reason"])
    assert reasons >= {"overridden", "marked_wrong"}


def test_an_index_that_is_spliced_again_and_again_equals_one_that_is_built_whole(space, monkeypatch):
    monkeypatch.setattr(delta, "MOST_ROWS", 10)
    pick = random.Random(3)
    space.build({f"note-{number}.md": note(pick) for number in range(14)}, projections=["search_index"])
    for month in range(1, 9):
        change(space, pick)
        lines = (line.format(person=pick.choice(PEOPLE), thing=THINGS[0]) for line in pick.sample(MINUTES, 4))
        space.write({f"2026-0{month}-01.md": "\n".join(lines)})
        assert space.run_stages("snapshot", "search_index").results["search_index"].counts["sources_read"] <= 3
        assert verify_index(space.inputs.snapshot) == []


def test_an_edit_reads_its_own_source_and_those_that_name_its_title(space, monkeypatch):
    notes = {f"{number}.md": f"Ivo Brandvold sailed {number} times." for number in range(9)}
    notes |= {"ford.md": "# Tessaly Ford\n\nA village.", "2026-03-02.md": "## Roof slates\n\n- We saw Tessaly Ford."}
    space.build_all(notes | {"plan.md": "We follow the orchard Plan."})
    searched, matches = set(), Search.matches

    def noting(search):
        searched.update(search.chunks["source_id"])
        return matches(search)

    monkeypatch.setattr(Search, "matches", noting)
    monkeypatch.setattr(graph_tables, "assemble_nodes", assembling := Mock(wraps=graph_tables.assemble_nodes))
    space.write({"new.md": "# Orchard Plan\n\nIt is about pears."})
    runner = space.run_stages("snapshot", "search_index")
    assert searched == {"notes/new.md", "notes/plan.md"}
    assert set(assembling.call_args.args[0]["full_name"]) == {"Orchard Plan"}
    assert runner.results["search_index"].counts["sources_read"] == 1


def test_the_delta_has_the_rows_that_differ_and_none_for_a_large_change(space):
    space.build({f"{number}.md": f"Ivo Brandvold sailed {number} times." for number in range(10)})
    (space.notes / "0.md").unlink()
    space.build()
    lake = space.inputs.lake
    small = delta.Delta.since(lake, "000001", lake.head())
    assert small.sources.to_list() == ["notes/0.md"]
    assert (small["chunks"].gone["text"].to_list(), small["chunks"].come.height) == (
        ["Ivo Brandvold sailed 0 times."],
        0,
    )
    assert [rows.filter(node_type="Person")["source_count"].item() for rows in small["nodes"]] == [10, 9]
    space.build({f"{number}.md": "Changed." for number in range(5)})
    assert delta.Delta.since(lake, "000002", lake.head()) is None


@pytest.mark.parametrize("seed", range(2))
def test_dated_notes_give_the_same_history_in_any_order(space, tmp_path, seed, monkeypatch):
    monkeypatch.setattr(delta, "MOST_ROWS", 10)
    pick = random.Random(seed)
    notes = {
        f"{pick.choice(['a', 'b'])}/2026-03-{pick.randint(1, 12):02}.md": "\n".join(
            line.format(person=pick.choice(PEOPLE[:3]), thing=pick.choice(THINGS[:2]))
            for line in pick.sample(MINUTES, 4)
        )
        for _ in range(14)
    }
    arriving = pick.sample(sorted(notes), len(notes))
    space.build({"2026-02-01.md": "\n".join(MINUTES[4:6])} | {name: notes[name] for name in arriving[:4]})
    (space.notes / "2026-02-01.md").unlink()
    for batch in (arriving[4:8], arriving[8:]):
        space.build({name: notes[name] for name in batch})
    clean = Workspace(tmp_path / "clean", "clean", notes=space.notes)
    clean.build()

    assert set(clean.table("statements")["status"]) == {"standing", "superseded", "open", "done"}
    assert clean.table("statements")["due_on"].count() and clean.table("times").height
    assert space.state() == clean.state()


def test_an_edit_of_minutes_compares_only_its_own_statements_and_gives_what_a_clean_build_does(space, tmp_path):
    pick = random.Random(3)

    def minutes():
        lines = pick.sample(MINUTES, 5)
        return "\n".join(line.format(person=pick.choice(PEOPLE[:3]), thing=pick.choice(THINGS[:2])) for line in lines)

    space.write({f"2026-03-{day:02}.md": minutes() for day in range(1, 16)})
    with patch.object(memo, "compare_commitments", wraps=memo.compare_commitments) as compared:
        space.build_all()
        in_all = compared.call_count
        space.build_all({"2026-03-15.md": minutes()})
    assert 0 < compared.call_count - in_all < in_all / 4
    (space.notes / "2026-03-02.md").rename(space.notes / "2026-07-20.md")
    space.build_all()
    space.build_all(
        {"2026-03-05.md": minutes(), "ivo.md": "---\ntitle: Ivo B\naliases: [Ivo Brandvold]\n---\nA sailor."}
    )
    clean = Workspace(tmp_path / "clean", "clean", notes=space.notes)
    clean.build_all()

    assert set(clean.table("statements")["status"]) == {"standing", "superseded", "open", "done"}
    assert space.state() == clean.state() and wiki(space) == wiki(clean)


def test_the_statements_that_neo4j_is_sent_are_all_that_differ(space):
    pick, kinds = random.Random(4), set()

    def minutes():
        return "\n".join(
            line.format(person=pick.choice(PEOPLE[:2]), thing=THINGS[0]) for line in pick.sample(MINUTES, 4)
        )

    space.build({f"2026-03-{day:02}.md": minutes() for day in range(1, 7)})
    for _ in range(5):
        before = space.inputs
        pick.choice(sorted(space.notes.iterdir())).unlink()
        space.build({f"2026-03-{pick.randint(1, 9):02}.md": minutes()})
        change, after = delta.Delta(before.lake, before.head, space.inputs.head), space.inputs.published
        whole = list(map(delta.changed_rows, statement_graph(before.published), statement_graph(after)))
        for sent, wanted in zip(chain(*statement_changes(change, after)), chain(*whole), strict=True):
            assert_frame_equal(sent, wanted, check_row_order=False)
        kinds.update(whole[1].values("edge_type"))
    assert kinds >= BETWEEN_STATEMENTS


def test_a_successor_ends_a_period_whatever_the_form_of_the_bodys_id(space):
    domain = space.brain.path / "short.toml"
    domain.write_text('extends = "general"\n[nodes.Organization]\nid_pattern = "org/{slug}"\n')
    space.brain.set_config("brain.domain", domain.name)
    space.build({"2021-03-02.md": "Ivo Brandvold was elected chair of Microsoft."})
    space.build({"2024-03-02.md": "Marta Okonedo was elected chair of Microsoft."})
    assert space.table("edge_periods").sort("edge_id").select("edge_id", "has_ended").rows() == [
        ("person:ivo-brandvold > WORKS_FOR > org/microsoft", True),
        ("person:marta-okonedo > WORKS_FOR > org/microsoft", False),
    ]


def test_an_edit_reads_again_only_the_periods_in_its_own_bodies(space, monkeypatch):
    chairs = {
        "2021-03-02.md": "Ivo Brandvold was elected chair of Quillon Works.",
        "2022-03-02.md": "Nora Quill was elected chair of the Harbour Committee.",
        "2024-03-02.md": "Marta Okonedo was elected chair of Quillon Works.",
    }
    space.build(chairs)
    assert space.table("edge_periods").sort("edge_id")["has_ended"].to_list() == [True, False, False]
    monkeypatch.setattr(timeline, "read_claims", reading := Mock(wraps=timeline.read_claims))
    (space.notes / "2024-03-02.md").unlink()
    space.build()
    assert space.table("edge_periods")["has_ended"].to_list() == [False, False]
    assert reading.call_args.args[0]["from_node"].to_list() == ["person:ivo-brandvold"]


def test_no_verdict_is_taken_over_when_the_models_files_are_replaced(space, tmp_path):
    (tmp_path / "judge").mkdir()
    space.brain.set_config("lint.nli_model", str(tmp_path / "judge"))
    space.build({"a.md": "It rained."})
    assert space.run_stages().draft.delta
    (tmp_path / "judge/model.onnx").write_bytes(b"other weights")
    assert space.run_stages().draft.delta is None
