import json
import textwrap
from datetime import UTC, date, datetime, timedelta

import pytest
from typer.testing import CliRunner

from brain_pipeline.cli.main import build_app
from brain_pipeline.memory.backlog import has_work
from brain_pipeline.memory.periods import Period
from brain_pipeline.pipeline.watch import JOURNAL_EVERY_S, Watch, look
from tests.memory.helpers import NOW, commits, event, learn


def boards(space):
    return {
        row["period"]: row for row in space.brain.sql("from rollups where kind = 'leaderboard' and language = 'en'")
    }


def attached(space, ref):
    (row,) = space.brain.sql(f"select canonical_id from rollups where ref = '{ref}'")
    return {end for start, end in space.edges("MENTIONS") if start == row["canonical_id"]}


def test_the_leaderboard_ranks_everyone_and_names_the_idle(space):
    space.brain.set_config("rollups.roster", ["Ana", "Cyrus"])
    bot = event("bump", source="commit", actor="helper[bot]", by_agent=True)
    learn(space, [*commits("ana", 2), *commits("Ana", 1), *commits("Bodil", 3), *commits("Dev", 1), bot])
    board = boards(space)["2026-W11"]
    assert board["text"].splitlines() == [
        "Most active this week: Ana (3), Bodil (3).",
        "Ranking by number of events, for the week of March 9, 2026 to March 15, 2026:",
        "1. Ana: 3",
        "1. Bodil: 3",
        "3. Dev: 1",
        "No activity: Cyrus.",
    ]
    assert (board["valid_at"], board["counts"]) == (NOW, {"Ana": 3, "Bodil": 3, "Dev": 1, "Cyrus": 0})
    space.build_all()
    asked = ("who was most active this week", "Bodil")
    arguments = (["query", question, "--brain", str(space.brain.path)] for question in asked)
    of_the_board, of_a_person = (CliRunner().invoke(build_app(), each).stdout for each in arguments)
    assert textwrap.indent(board["text"], "    ") in of_the_board
    assert "together with" not in of_the_board and "together with" in of_a_person


def test_a_question_about_a_week_finds_that_week(space):
    learn(space, [*commits("Ana", 2), *commits("Bodil", 3), *commits("Cyrus", 1, 14)])
    space.build_all({"Atlas.md": "Atlas is a project."})
    for when in ("this week", "last week"):
        for question in (f"who was most active {when}?", f"Who was most active in Atlas {when}?"):
            assert when in space.brain.query(question, kinds="rollup").citations[0].text, question


@pytest.mark.parametrize("weeks", [0, 1, 2, 80])
def test_only_the_latest_finished_week_is_last_week(space, clock, weeks):
    learn(space, [commit for days in (0, 7, 14) for commit in commits("Ana", 1, days)])
    clock.advance(weeks=weeks)
    learn(space)
    this = Period.around("week", clock.now.date())
    rollups = space.brain.sql("from rollups")
    assert {row["period"] for row in rollups if "last week" in row["text"]} == {this.previous.name}
    assert {row["period"] for row in rollups if "this week" in row["text"]} == {this.name}
    assert all(row["valid_at"] <= clock.now for row in rollups) and not has_work(space.folder)
    assert boards(space)["2026-W10"]["valid_at"] == datetime(2026, 3, 8, 23, 59, 59, tzinfo=UTC)


def test_no_entity_takes_the_ref_of_another_rollup(space):
    learn(space, commits("Ana", 1, entities=["leaderboard", "actor:ana"]))
    kinds = [row["kind"] for row in space.brain.sql("from rollups where period = '2026-W11' order by kind")]
    assert kinds == ["leaderboard", "weekly", "weekly", "weekly"]


def test_periods_are_in_the_brains_zone(space):
    space.brain.set_config("brain.timezone", "America/Los_Angeles")
    learn(space, [event("late on Sunday", actor="Ana", at="2026-03-09T06:30:00Z")])
    assert {period: row["counts"] for period, row in boards(space).items()} == {"2026-W10": {"Ana": 1}, "2026-W11": {}}
    assert Period.around("week", date(2027, 1, 1)).name == "2026-W53"


def test_a_refresh_keeps_the_ref_and_the_node(studio, clock):
    learn(studio, commits("Ana", 2))
    before = boards(studio)["2026-W11"]
    clock.advance(hours=1)
    learn(studio, commits("Ana", 1, start=2))
    after = boards(studio)["2026-W11"]
    assert (after["ref"], after["canonical_id"], after["valid_at"]) == (
        before["ref"],
        before["canonical_id"],
        clock.now,
    )
    assert studio.brain.memory(before["memory_id"]).superseded_by == after["memory_id"]
    studio.build()
    assert attached(studio, after["ref"]) == {"person:ana", "repo:atlas-api"}
    assert "Ana (2)" not in " ".join(studio.table("chunks")["text"])


def test_a_rollup_is_attached_by_id_or_name_and_never_left_unlinked(studio):
    stated = [
        {"id": "venture:v1", "type": "Venture", "name": "Atlas"},
        {"id": "repo:a-b", "type": "Repo", "name": "a_b"},
    ]
    studio.write({"s.graph.jsonl": "\n".join(map(json.dumps, stated))})
    for ref, entities in {
        "known": ["atlas", "repo:a-b"],
        "new": ["feed:news"],
        "none": [],
        "odd": ["planet:x"],
    }.items():
        studio.brain.remember(
            "Sales rose.", kind="rollup", source_ref=ref, entities=entities, valid_at=NOW + timedelta(4)
        )
    studio.build()
    assert attached(studio, "known") == {"venture:v1", "repo:a-b"}
    assert attached(studio, "new") == {"feed:news"}
    assert attached(studio, "none") == attached(studio, "odd") == {"rollup:unattributed"}
    assert (studio.nodes()["repo:a-b"]["name"], studio.nodes()["repo:a-b"]["aliases"]) == ("a_b", [])
    assert {row["valid_at"] for row in studio.brain.sql("from rollups")} == {NOW}


def test_an_entity_that_the_domain_has_no_type_for_is_a_concept(space):
    learn(space, commits("Ana", 1))
    space.build()
    assert attached(space, "rollup:entity:repo:atlas-api:2026-03:en") >= {"concept:atlas-api", "person:ana"}


def test_what_a_person_dismissed_stays_away_until_it_changes(space):
    learn(space, commits("Ana", 1))
    space.brain.archive_memory(boards(space)["2026-W11"]["memory_id"])
    space.brain.forget_memory(boards(space)["2026-W10"]["memory_id"])
    assert not has_work(space.folder)
    learn(space, commits("Bodil", 1))
    assert list(boards(space)) == ["2026-W11"]


def test_a_language_can_be_dropped_and_brought_back(space):
    counts = []
    for languages in (["en", "es"], ["en"], ["en", "es"]):
        space.brain.set_config("rollups.languages", languages)
        learn(space, commits("Ana", 1))
        counts.append(len(space.brain.sql("from rollups where language = 'es'")))
    assert counts == [6, 0, 6]


def test_the_question_finds_its_week_in_each_language(studio):
    studio.brain.set_config("rollups.languages", ["en", "es", "ar"])
    learn(studio, [*commits("Ana", 3), *commits("Bodil", 1), *commits("Bodil", 4, 7), *commits("Dev", 5, 14)])
    questions = {
        "who was most active this week?": "Most active this week: Ana (3)",
        "Who was the most active last week?": "Most active last week: Bodil (4)",
        "¿quién fue el más activo esta semana?": "Más activo esta semana: Ana (3)",
        "¿Quién fue más activo la semana pasada?": "Más activo la semana pasada: Bodil (4)",
        "من كان الأكثر نشاطاً هذا الأسبوع؟": "الأكثر نشاطًا هذا الأسبوع: Ana (3)",
        "من أنشط شخص هذا الأسبوع": "الأكثر نشاطًا هذا الأسبوع: Ana (3)",
        "من الاكثر نشاطا في الاسبوع الماضي": "الأكثر نشاطًا الأسبوع الماضي: Bodil (4)",
    }
    for is_compiled in (False, True):
        if is_compiled:
            studio.build_all()
        for question, answer in questions.items():
            assert studio.brain.recall(question).memories[0].memory.text.startswith(answer), question
            assert answer in studio.brain.query(question).citations[0].text, question


def test_the_sensor_asks_for_the_compile_that_links_an_outside_rollup(studio):
    studio.build_all()
    watch, _ = look(studio.folder, Watch(), 0)
    watch, is_due = look(studio.folder, watch, 1000)
    assert not is_due
    studio.brain.remember("Sales rose.", kind="rollup", source_ref="sales", entities="venture:atlas")
    assert look(studio.folder, watch, 1000 + JOURNAL_EVERY_S)[1]
    studio.build()
    assert attached(studio, "sales") == {"venture:atlas"}
