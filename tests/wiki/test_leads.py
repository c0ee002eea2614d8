"""Leads by an LLM: what it is shown, which of its sentences stay, and what is paid for."""

import re
from datetime import date

import polars as pl
import pytest

from brain_pipeline.core.progress import Progress
from brain_pipeline.schema.tables.review import LEADS
from brain_pipeline.wiki.leads import writer
from brain_pipeline.wiki.leads.checks import Cited, entailed, has_its_words
from brain_pipeline.wiki.leads.stale import stale_leads
from tests.models import tiny_deberta
from tests.support import Workspace

ADA, TOPIC, MARCH = "People/Ada Brennick.md", "Subject: Tide Logger", "Subject: 2026-03 (period)"
NOTES = {
    "ada.md": "# Ada Brennick\n\nAda Brennick is an engineer.",
    "2026-03-02.md": "## Tide Logger\n\nDecision: we store the readings in Postgres.\n\n"
    "- [ ] Ada Brennick to calibrate the harbour sensors\n",
    "2026-03-09.md": "## Tide Logger\n\nThe buoy sent its first readings over the weekend.\n",
    "2026-04-06.md": "## Tide Logger\n\n- [x] Ada Brennick to calibrate the harbour sensors\n",
}
SAID = {
    "is an engineer": "Ada Brennick works as an engineer.",
    "readings in Postgres": "The readings are stored in Postgres, as decided on March 2.",
    "calibrate": "Ada Brennick was to calibrate the harbour sensors, and that task is done.",
}


def faithful(request):
    numbers = {text: re.findall(rf"^\[(\d+)\] .*{words}", request.text, re.MULTILINE) for words, text in SAID.items()}
    found = [{"text": text, "cites": [int(cites[0])]} for text, cites in numbers.items() if cites]
    return {"sentences": [each for each in found if "done" not in each["text"] or "was done" in request.text]}


@pytest.fixture
def server(llm_server, space):
    llm_server.script = faithful
    llm_server.attach(space.brain, concurrency=1)
    space.brain.set_config("wiki.synthesis", True)
    return llm_server


def asked(server, subject):
    return [request.text for request in server.requests if request.text.startswith(subject)]


@pytest.mark.slow
def test_topics_and_periods_say_where_they_stand_and_cite_their_quotes(space, server, tmp_path):
    report = space.build_wiki(NOTES, yes=True)
    assert not report.work_left and not report.warnings
    (topic,), (march,) = asked(server, TOPIC), asked(server, MARCH)
    assert "On 2026-03-09: The buoy sent" in topic and "(The task was done on 2026-04-06" in topic
    assert "a task was set for Ada Brennick" in march and "(The task is open.)" in march and "2026-04" not in march

    cited = space.table("period_leads").filter(period="2026-03").join(space.table("chunks"), on="chunk_id")
    assert cited["text"].to_list() == [SAID["readings in Postgres"]] and cited["quote"][0] in cited["text_right"][0]
    page = space.page("Periods/2026-03 brief.md").read_text()
    assert f"## Where it stands\n\n{SAID['readings in Postgres']} ([[Second-Brain/" in page
    assert any(SAID["readings in Postgres"] in text and "# Tide Logger" in text for text in space.pages().values())
    assert "works as an engineer. ([[Second-Brain/Sources/Ada Brennick#^" in space.page(ADA).read_text()

    assert space.brain.compile(dry_run=True).llm.calls == 0
    server.requests.clear()
    space.build_wiki({"2026-05-04.md": "## Tide Logger\n\nThe second buoy is in the water now.\n"})
    assert asked(server, TOPIC) and not asked(server, MARCH) and not asked(server, "Subject: Ada")
    clean = Workspace(tmp_path, "clean", space.notes)
    server.attach(clean.brain)
    clean.brain.set_config("wiki.synthesis", True)
    clean.build(yes=True)
    assert clean.state() == space.state()


def test_the_dry_run_counts_the_leads_and_a_cap_leaves_the_rest_for_the_next_compile(space, server):
    space.write(NOTES)
    whole = space.brain.compile(dry_run=True).llm.calls
    server.attach(space.brain, max_llm_calls=1)
    report = space.build()
    assert report.work_left and "must wait for a lead" in str(report.warnings) and not space.inputs.is_settled()
    server.attach(space.brain, max_llm_calls=None)
    assert not space.build().work_left
    # No dry run finds decisions and tasks, so it misses a period that has nothing else.
    assert len(server.requests) == whole + len(asked(server, "Subject: 2026-04"))


def quote(words, **known):
    blank = ("kind", "status", "heading", "context", "owner", "due_on", "closed_on", "closed_quote")
    return dict.fromkeys(blank) | {"quote": words, "day": date(2026, 3, 2), "text_key": "key"} | known


STORED = quote("We store the readings in Postgres.", kind="decision", status="standing")
REVERSED = STORED | {"status": "superseded", "closed_on": date(2026, 4, 6), "closed_quote": "We move to DuckDB."}


@pytest.mark.parametrize(
    ("text", "quotes", "stays"),
    [
        ("Since 2 March 2026 the readings are stored in Postgres.", [STORED], True),
        ("The readings are stored in Postgres.", [], False),
        ("The readings are stored in Postgres 17.", [STORED], False),
        ("The readings are stored in MySQL.", [STORED], False),
        ("Ivo stores the readings in Postgres.", [STORED], False),
        ("The readings are not stored in Postgres.", [STORED], False),
        ("Everyone admires its elegant modern design.", [STORED], False),
        ("The readings are stored in Postgres.", [REVERSED], False),
        ("The readings move from Postgres to DuckDB.", [REVERSED], True),
    ],
)
def test_a_sentence_needs_the_words_of_its_quotes(text, quotes, stays):
    assert has_its_words(Cited(text, "Tide Logger", quotes), {"ivo"}, "en") == stays


def test_the_nli_model_has_the_last_word_and_one_that_is_missing_costs_no_reply(space, server, tmp_path):
    (tmp_path / "nli").mkdir()
    space.brain.set_config("lint.nli_model", str(tmp_path / "nli"))
    report = space.build({"ada.md": NOTES["ada.md"]}, yes=True)
    assert report.work_left and "could not be checked" in str(report.warnings) and space.table("leads").is_empty()
    (tmp_path / "nli").rmdir()
    tiny_deberta.write_checkpoint(tmp_path / "nli", alarmist=True)
    report = space.build()
    assert not report.work_left and "1 of the 1 sentences" in str(report.warnings) and space.table("leads").is_empty()
    assert len(server.requests) == 1


@pytest.mark.models
def test_the_default_nli_model_tells_a_quote_from_its_opposite(space):
    space.brain.set_config("lint.nli_model", None)
    said = [quote("The council voted to move the readings to Postgres.")]
    texts = ["The council voted for moving the readings to Postgres.", "The council voted against moving the readings."]
    assert entailed([Cited(text, "Tide Logger", said) for text in texts], space.folder, Progress()) == [True, False]


@pytest.fixture
def upgraded(space, server, monkeypatch):
    """A brain whose one lead an earlier prompt wrote: it has no `quote`, and today's prompt has no reply."""
    citations = writer._citations
    with monkeypatch.context() as then:
        then.setattr("brain_pipeline.wiki.leads.requests.INSTRUCTIONS", "An earlier prompt.")
        then.setattr(writer, "_citations", lambda sentence: [row | {"quote": None} for row in citations(sentence)])
        server.script = lambda request: faithful(request) if "Subject: Ada" in request.text else {"sentences": []}
        space.build(NOTES, yes=True)
    server.script, server.requests = faithful, []
    return space.table(LEADS.name)


@pytest.mark.slow
def test_paid_leads_stay_until_a_backfill(space, server, upgraded):
    assert space.brain.compile(dry_run=True).llm.calls == 0
    report = space.build_wiki({"other.md": "nothing"})
    assert not server.requests and not report.work_left and "brain backfill" in report.warnings[0]
    assert sorted(space.table("leads").rows()) == sorted(upgraded.rows())
    assert "works as an engineer" in space.page(ADA).read_text()

    space.build({"2026-05-04.md": "## Tide Logger\n\nThe second buoy is in the water now.\n"})
    assert asked(server, TOPIC) and not asked(server, "Subject: Ada")
    estimate, report = space.brain.backfill(dry_run=True), space.brain.backfill()
    assert estimate.llm.calls == report.llm.calls > 0 and not report.warnings
    assert asked(server, "Subject: Ada") and not space.table("leads")["quote"].has_nulls()


def test_a_paid_lead_follows_a_new_parser_and_goes_with_its_source(space, server, upgraded):
    published = space.inputs.published
    tables = {name: published[name] for name in ("wiki_pages", "sources", "chunks")}
    reparsed = tables | {"chunks": tables["chunks"].with_columns(pl.col("chunk_id") + "-new")}
    assert set(stale_leads(reparsed, published)["chunk_id"]) == set(upgraded["chunk_id"] + "-new")
    space.build({"ada.md": "# Ada Brennick\n\nAda Brennick is a baker."})
    assert "engineer" not in str(space.table("leads")["text"].to_list())
