"""Labels, decisions and tasks from an LLM, and the context that it is shown."""

from dataclasses import replace
from datetime import date

import pytest

from brain_pipeline.extraction.context import Context
from brain_pipeline.pipeline.stages import STAGES
from brain_pipeline.schema.documents import SPEAKER, Chunk, Span
from brain_pipeline.sources.parsers import Parser
from tests.support import Workspace

MINUTES = """# Mill meeting

## Sluice Gate

- Ada Brennick: that one is mine.
- Oak it is, then.
- We agreed to meet again.
- [ ] Order the grease

| Part | Verdict |
|---|---|
| Wheel | keep the old one |
"""
NODES = [{"type": "Person", "name": "Ada Brennick"}, {"type": "Work", "name": "Sluice Gate"}]
STATEMENTS = [
    {"kind": "task", "quote": "that one is mine", "owner": "Ada Brennick", "topic": "Sluice Gate"},
    {"kind": "decision", "quote": "Oak it is", "topic": "Sluice Gate", "confidence": 0.7},
    {"kind": "decision", "quote": "keep the old one"},
]


def stated(space):
    return space.table("statements").sort("char_start").select("kind", "quote", "topic_id", "owner_id").rows()


@pytest.mark.slow
def test_the_llms_statements_take_the_local_ones_place_and_marks_stay(space, server, tmp_path):
    server.script = lambda request: {"nodes": NODES, "edges": [], "statements": STATEMENTS}
    space.build_all({"2026-03-02.md": MINUTES}, yes=True)
    assert [(kind, quote, owner) for kind, quote, _, owner in stated(space)] == [
        ("task", "Ada Brennick: that one is mine.", "person:ada-brennick"),
        ("decision", "Oak it is, then.", None),
        ("task", "Order the grease", None),
        ("decision", "Part: Wheel | Verdict: keep the old one", None),
    ]
    oak = space.table("statements").filter(quote="Oak it is, then.").row(0, named=True)
    assert (oak["topic_id"], oak["stated_on"], oak["confidence"]) == ("work:sluice-gate", date(2026, 3, 2), 0.7)

    server.attach(space.brain, prompt_version="v2")
    server.script = lambda request: {"nodes": NODES, "edges": [], "statements": []}
    space.build(replace_stale=True)
    assert [row[1] for row in stated(space)] == ["Order the grease"]
    clean = Workspace(tmp_path, "clean", space.notes)
    server.attach(clean.brain, extractor="llm", prompt_version="v2")
    clean.build(yes=True)
    assert clean.state() == space.state()


def test_a_reply_that_does_not_speak_of_statements_leaves_them_to_the_rules(space, server):
    space.build({"2026-03-02.md": MINUTES}, yes=True)
    assert [row[1] for row in stated(space)] == ["We agreed to meet again.", "Order the grease"]


def test_each_quote_keeps_its_own_label(space, server):
    nodes = [NODES[0], {"type": "Organization", "name": "Quillon Mill"}]
    edge = {"type": "WORKS_FOR", "from": "Ada Brennick", "to": "Quillon Mill"}
    edges = [edge | {"label": "Miller", "quote": "grinds"}, edge | {"label": "bookkeeper", "quote": "does the books"}]
    server.script = lambda request: {"nodes": nodes, "edges": edges}
    space.build({"a.md": "Ada Brennick grinds at Quillon Mill. She also does the books."}, yes=True)
    assert sorted(space.table("edge_periods")["label"]) == ["bookkeeper", "miller"]


def test_the_same_words_on_two_days_are_two_results_and_moving_down_a_file_is_free(space, server):
    def answer(request):
        days = [day for day in ("2026-03-01", "2026-03-08") if f"Day: {day[:-1]}{int(day[-1]) + 1}" in request.text]
        node = {"type": "Work", "name": "Tide Logger", "quote": "came out yesterday"}
        return {"nodes": [node | {"properties": {"released": day}} for day in days], "edges": []}

    server.attach(space.brain, llm_pack_tokens=1)
    server.script, news = answer, "### News\n\nTide Logger came out yesterday.\n\n### Other\n\nNothing.\n\n"
    diary = f"# Diary\n\n## 2026-03-02\n\nRain.\n\n{news}## 2026-03-09\n\nSun.\n\n{news}"
    space.build({"diary.md": diary, "log.txt": "The wheel turned all day."}, yes=True)
    assert sorted(space.table("property_values")["value"]) == ['"2026-03-01"', '"2026-03-08"']
    assert any("Day: 2026-03-09, Monday\nHeading: 2026-03-09 > News" in each.text for each in server.requests)
    assert space.build({"log.txt": "\n\n\nThe wheel turned all day."}).llm.calls == 0


@pytest.mark.slow
def test_a_parser_that_gives_a_paid_chunk_another_context_costs_nothing_until_a_backfill(space, server, monkeypatch):
    space.build({"a.txt": "The wheel turned.", "b.txt": "The gate stuck."}, yes=True)
    parse = Parser.parse

    def parse_anew(parser, file):
        return replace(parse(parser, file), stated_on=date(2026, 3, 2) if file.path == "a.txt" else None)

    monkeypatch.setattr(Parser, "parse", parse_anew)
    monkeypatch.setitem(vars(STAGES["parsed_chunks"]), "code", f"{STAGES['parsed_chunks'].code} wiki")
    report = space.build()
    assert (report.llm.calls, report.stale_chunks) == (0, 1)
    assert space.build(replace_stale=True).stale_chunks == 0
    assert "wheel" in server.requests[-1].text and "gate" not in server.requests[-1].text


@pytest.mark.parametrize(
    ("locator", "heading"),
    [
        ("lines 3-9", ""),
        ("page 4", ""),
        ("slide 2, notes", "notes"),
        ("Budget, rows 2-40", "Budget"),
        ("Thread: the wheel, 2026-03-02 09:15-09:40", "Thread: the wheel"),
        ("Agenda > Item 2 > phase 2", "Agenda > Item 2 > phase 2"),
    ],
)
def test_the_context_holds_no_position(locator, heading):
    chunk = Chunk("", locator, "so it goes", "", [], [Span(SPEAKER, 0, 5, "Ada"), Span(SPEAKER, 5, 9, "Ada")])
    assert Context.of(chunk) == (None, heading, ("Ada",))
