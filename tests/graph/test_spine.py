from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime

import polars as pl
import pytest

from brain_pipeline import UnknownEntity, UsageError
from brain_pipeline.graph.node_times import moment
from brain_pipeline.graph.window import bounds
from tests.graph.studio import LOAD, days_ago, node, records_file, studio_file


@pytest.fixture
def studio(make_space, backend):
    space = make_space(backend)
    space.build(studio_file(), projections=LOAD if backend == "neo4j" else ())
    return space


def totals(spine):
    assert not spine.warnings
    return {group.role: group.total for group in spine.groups}


def test_only_hubs_lead_on(studio):
    spine = studio.brain.spine
    everything = {"portfolio": 1, "repo": 2, "person": 1, "activity": 12, "channel": 2, "feed": 1}
    assert totals(spine("Atlas")) == totals(spine("Atlas", depth=4)) == everything
    assert totals(spine("Atlas", depth=1)) == totals(spine("Atlas", hubs=[])) == {"portfolio": 1, "repo": 2, "feed": 1}
    assert totals(spine("Atlas", depth=3, hubs="repo,Venture,portfolio"))["repo"] == 3
    assert totals(spine("North", roles="venture,repo")) == {"venture": 2, "repo": 3}
    [ana] = spine("Atlas", roles=["person"]).groups[0].items
    assert (ana.depth, ana.via, ana.path) == (2, "WORKS_ON", ["venture:atlas", "repo:atlas-api", "person:ana"])

    [group] = spine("Atlas", roles="activity", per_group=2).groups
    assert (group.total, group.shown, group.capped) == (12, 2, True)
    assert [item.name for item in group.items] == ["push-0", "push-1"]


def test_a_window_binds_only_time_roles(studio):
    spine = studio.brain.spine
    week = spine("Atlas", window="7d", roles="activity,repo,meeting,channel,feed")
    assert totals(week) == {"activity": 3, "repo": 2, "meeting": 0, "channel": 1, "feed": 0}
    assert [group.undated for group in week.groups] == [0, 0, 0, 1, 0]
    assert week.model_dump(by_alias=True)["window"]["appliedTo"] == ["activity", "meeting", "channel", "feed"]
    assert spine("Atlas").window is None
    assert totals(spine("Atlas", window="7d", time_roles="*", roles="repo")) == {"repo": 0}
    assert totals(spine("Atlas", since=days_ago(35.5), until=days_ago(2.5), roles="activity")) == {"activity": 4}
    assert totals(spine("Atlas", since="2020-01-01", until="2020-01-01", roles="feed")) == {"feed": 1}


def test_an_entity_is_found_by_id_then_name_then_any_case(make_space):
    space = make_space("duckdb")
    space.build(studio_file() | records_file(node("Code", "ATLAS"), node("Meeting", "venture:atlas"), name="more"))
    for asked, found in {
        "venture:atlas": "venture:atlas",
        "ATLAS": "code:atlas",
        "aTLAS": "venture:atlas",
        "project strasse": "venture:atlas",
    }.items():
        assert space.brain.spine(asked).root.id == found
    assert [each.id for each in space.brain.spine("atlas").namesakes] == ["code:atlas"]
    with pytest.raises(UnknownEntity, match="North") as raised:
        space.brain.spine("R")
    assert [each.type for each in raised.value.candidates][:4] == ["Portfolio", "Venture", "Venture", "Repo"]
    with pytest.raises(UnknownEntity) as raised:
        space.brain.neighbors(".*\udcff")
    assert raised.value.candidates == []


def test_a_slip_is_an_error_and_not_an_empty_answer(make_space):
    space = make_space("duckdb")
    space.build(studio_file())
    for wrong in (
        *({"depth": depth} for depth in (0, 5)),
        *({"per_group": count} for count in (-1, 201)),
        *({name: "repos"} for name in ("roles", "hubs", "time_roles")),
        *({"window": window} for window in ("7", "0d", "1y", "-2d", "", "99999999999d", "99999m")),
        {"window": "7d", "since": "2026-01-01"},
        {"window": "7d", "time_roles": ""},
        {"since": "2026-02-01", "until": "2026-01-01"},
        {"until": "yesterday"},
    ):
        with pytest.raises(UsageError):
            space.brain.spine("Atlas", **wrong)
    for wrong in ({"hops": 0}, {"edge_types": "OWNS"}, {"direction": "up"}, {"limit": -1}):
        with pytest.raises(UsageError):
            space.brain.neighbors("Atlas", **wrong)


@pytest.mark.parametrize(
    ("window", "first"), [("24h", "2026-05-30"), ("2W", "2026-05-17"), ("3m", "2026-02-28"), ("17m", "2024-12-31")]
)
def test_a_window_counts_back_by_the_calendar(window, first):
    assert bounds(window, None, "2026-05-31T12:00:00+02:00")[0] == datetime.fromisoformat(f"{first}T10:00Z")


def test_a_day_as_until_counts_whole():
    assert bounds(None, None, date(2026, 3, 2))[1] == datetime(2026, 3, 2, 23, 59, 59, 999999, UTC)


@pytest.mark.parametrize(
    ("properties", "at"),
    [
        ('{"at": "2026-03-02T09:00:00.5Z", "date": "1999"}', "2026-03-02T09:00:00.5Z"),
        ('{"at": "2026-03-02 11:00+02:00"}', "2026-03-02T09:00Z"),
        ('{"at": "2026-03-02T09:00:00"}', "2026-03-02T09:00Z"),
        ('{"at": "the office", "date": "2026-03-02"}', "2026-03-02T00:00Z"),
        ('{"date": "1815"}', "1815-01-01T00:00Z"),
        ('{"at": {"x": 1}, "date": "2026-13-45"}', None),
        ("{}", None),
    ],
)
def test_a_nodes_time(properties, at):
    assert pl.select(moment(pl.lit(properties))).item() == (at and datetime.fromisoformat(at))


@pytest.mark.slow
def test_a_long_lived_brain_follows_new_snapshots_from_many_threads(studio):
    def repos(_):
        return totals(studio.brain.spine("Atlas", roles="repo"))["repo"]

    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(repos, range(8))) == {2}
        studio.build(records_file(node("Repo", "atlas-ops", "venture:atlas"), name="more"), projections=LOAD)
        assert set(threads.map(repos, range(8))) == {3}


def test_neighbors_and_a_path_with_its_evidence(studio):
    near = studio.brain.neighbors("atlas-api", direction="in", edge_types="part_of", limit=5)
    assert (near.total, near.shown, near.capped) == (12, 5, True)
    path = studio.brain.shortest_path("atlas-web", "Ana")
    assert [each.name for each in path.nodes] == ["atlas-web", "Atlas", "atlas-api", "Ana"]
    last = path.edges[-1]
    assert (last.from_node, last.type, last.to_node) == ("person:ana", "WORKS_ON", "repo:atlas-api")
    assert [(q.path, q.quote) for q in last.evidence] == [("studio.graph.jsonl", "person:ana WORKS_ON repo:atlas-api")]
    assert not studio.brain.shortest_path("atlas-web", "Ana", direction="out").found
    assert studio.brain.shortest_path("Ana", "ana").model_dump(include={"found", "edges"}) == {
        "found": True,
        "edges": [],
    }


def test_the_spine_of_a_person_in_notes_goes_through_documents(space):
    space.build(
        {
            "2026-03-02 call.md": "We spoke with Marta Okonedo and Dr. Ines Farrow.",
            "2025-01-05 letter.md": "A letter came from Marta Okonedo.",
        }
    )
    assert totals(space.brain.spine("marta okonedo")) == {"person": 1, "document": 2}
    assert totals(space.brain.spine("marta okonedo", since="2026-01-01"))["document"] == 1


@pytest.mark.slow
def test_the_commands(make_space):
    space = make_space("duckdb")
    space.build(studio_file())
    assert space.run("spine", "atlas", "--window", "7d", "--roles", "activity")["groups"][0]["total"] == 3
    assert "Atlas (Venture, venture:atlas)" in space.run("neighbors", "Atl", expect=2)
    assert len(space.run("path", "North", "Ana")["edges"]) == 3
