from datetime import date, timedelta
from itertools import pairwise

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain_pipeline import UsageError
from brain_pipeline.core.errors import NotFoundError
from brain_pipeline.journal.store import Journal
from brain_pipeline.memory import session, store
from brain_pipeline.memory.pages import page_of
from brain_pipeline.schema.memories import Memory
from brain_pipeline.sources.generated import changed_sources
from brain_pipeline.sources.parsers import Parsers, SourceFile
from tests.memory.helpers import NOW, commits, event, journal_dump, learn, texts
from tests.support import Workspace, files_under


def live_sources(space):
    return {key for key, source in changed_sources(Journal(space.folder.journal), 0).items() if source}


def test_the_same_text_answers_with_the_real_id(brain):
    first = brain.remember("Ana’s office is in Café Müller.", tags="people")
    again = brain.remember("  ana's office is in cafe\u0301 müller", tags="places")
    assert (again.decision, again.id) == ("duplicate", first.id)
    assert brain.memory(first.id).tags == ["people", "places"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Release 1.4.2 shipped.", "Release 1.4.3 shipped."),
        ("Release 1.42 shipped.", "Release 14.2 shipped."),
        ("The freezer is at -5 degrees.", "The freezer is at 5 degrees."),
        ("The cache is safe to clear.", "The cache is not safe to clear."),
        ("The cache is safe to clear.", "The cache isn't safe to clear."),
        ("Ana reports to Bodil.", "Bodil reports to Ana."),
        ("The fee is $5 a seat.", "The fee is €5 a seat."),
        ("Alert when load > 4.", "Alert when load < 4."),
    ],
)
def test_texts_that_say_different_things_stay_apart(space, one, other):
    assert learn(space, [event(f"Remember this: {text}") for text in (one, other)]).promoted == 2
    assert len({space.brain.remember(text).id for text in (one, other)}) == 2


def test_a_ref_decides_before_the_text(space, brain):
    old = brain.remember("The build is red.", source_ref="ci:main")
    new = brain.remember("The build is green.", source_ref="ci:main")
    assert (new.decision, new.replaces, brain.memory(old.id).superseded_by) == ("superseded", old.id, new.id)
    assert brain.remember("The build is green.", source_ref="ci:next").decision == "added"
    back = brain.remember("The build is red.", source_ref="ci:main")
    assert back.id != old.id and back.replaces == new.id
    assert len(live_sources(space)) == 2
    brain.archive_memory(back.id)
    assert brain.remember("The build is gone.", source_ref="ci:main").replaces == back.id


def test_an_archived_memory_leaves_the_graph_and_can_come_back(space, brain):
    kept = brain.remember("Marta Okonedo keeps the keys.", entities=["place:harrow-quay"])
    space.build()
    assert {(f"memory:{kept.id}", to) for to in ("person:marta-okonedo", "place:harrow-quay")} <= space.edges(
        "MENTIONS"
    )
    brain.archive_memory(kept.id)
    space.build()
    assert not space.nodes()
    again = brain.remember("Marta Okonedo keeps the keys.")
    assert (again.id, again.state) == (kept.id, "active")


def test_what_an_agent_proposes_goes_through_review(space, brain):
    draft = brain.remember("Retry the upload on a 502.", by_agent=True)
    assert (draft.state, live_sources(space), brain.candidates().total) == ("draft", set(), 1)
    assert not brain.recall("upload").memories
    with pytest.raises(UsageError, match="can become reviewed or rejected"):
        brain.review_memory(draft.id, "accepted")
    brain.review_memory(draft.id, "reviewed")
    brain.review_memory(draft.id, "accepted", note="It held twice.")
    assert [(r.state, r.note) for r in brain.memory(draft.id).revisions][1:] == [
        ("reviewed", "It was reviewed."),
        ("active", "It held twice."),
    ]
    assert live_sources(space) == {f"@memory/{draft.id}.md"}


def test_an_update_needs_more_confidence_and_replaces_nothing_until_accepted(space, brain):
    old = brain.remember("Use port 80.", kind="rule", confidence=0.7, severity="high", triggers="port")
    gated = brain.remember("Use port 8080.", updates=old.id, by_agent=True, confidence=0.7)
    assert (gated.decision, gated.id, brain.candidates().total) == ("gated", old.id, 0)
    update = brain.remember("Use port 8080.", updates=old.id, by_agent=True, confidence=0.8)
    assert (update.replaces, texts(space)) == (old.id, ["Use port 80."])
    brain.promote_memory(update.id)
    assert [(rule.text, rule.severity, rule.triggers) for rule in brain.rules()] == [
        ("Use port 8080.", "high", ["port"])
    ]
    assert brain.memory(update.id).supersedes == [old.id]


def test_an_earlier_version_is_final(brain):
    superseded = brain.remember("First.", source_ref="r").id
    brain.remember("Second.", source_ref="r")
    for change in (brain.promote_memory, brain.archive_memory, lambda id: brain.remember("New.", updates=id)):
        with pytest.raises(UsageError, match="final"):
            change(superseded)


def test_only_a_persons_promotion_overrules_a_rejection(brain):
    rejected = brain.reject_memory(brain.remember("The kiln is gas-fired.", by_agent=True).id).id
    for change in (lambda id: brain.review_memory(id, "accepted"), lambda id: brain.remember("New.", updates=id)):
        with pytest.raises(UsageError, match="promote"):
            change(rejected)
    assert brain.promote_memory(rejected).state == "active"
    assert brain.search_memories("kiln").total == 1


def test_outcomes_move_confidence_and_make_no_work_for_a_compile(space, brain):
    memory_id = brain.remember("Clear the cache.", confidence=0.5).id
    before = Journal(space.folder.journal).last_seq()
    for outcome in ("fixed", "failed", "workaround", "observed"):
        brain.record_outcome(memory_id, outcome)
    assert [r.confidence for r in brain.memory(memory_id).revisions] == [0.5, 0.65, 0.455, 0.5095, 0.534]
    assert Journal(space.folder.journal).last_seq() == before


def test_rules_come_by_severity_and_then_confidence(brain):
    for text, severity, confidence in (
        ("c", None, 0.9),
        ("b", "critical", 0.2),
        ("a", "critical", 0.3),
        ("d", "low", 1),
    ):
        brain.remember(text, kind="rule", severity=severity, confidence=confidence)
    brain.remember("a", kind="rule")
    assert [rule.text for rule in brain.rules()] == ["a", "b", "c", "d"]


@pytest.mark.parametrize(
    "bad", [{"text": " "}, {"kind": "note"}, {"confidence": 1.5}, {"confidence": float("nan")}, {"severity": "high"}]
)
def test_a_bad_memory_is_refused(brain, bad):
    with pytest.raises(UsageError):
        brain.remember(**{"text": "Tea."} | bad)
    assert brain.memories(states=()).total == 0


def test_lists_are_filtered_and_paged_with_true_totals(brain):
    for n in range(5):
        brain.remember(f"Tide {n}.", tags="odd" if n % 2 else (), valid_at=NOW - timedelta(days=n))
    page = brain.memories(limit=2, offset=1)
    assert (page.total, [memory.text for memory in page.items]) == (5, ["Tide 1.", "Tide 2."])
    assert [m.text for m in brain.memories(tags="#Odd", until=date(2026, 3, 8)).items] == ["Tide 3."]
    assert brain.search_memories("tides", limit=1).total == 5


@pytest.mark.parametrize("day", [date.min, date.max])
def test_the_calendars_ends_are_refused(brain, day):
    brain.set_config("brain.timezone", "Asia/Tokyo")
    for use in (brain.diary, lambda d: brain.remember("Tea.", valid_at=d), lambda d: brain.memories(until=d)):
        with pytest.raises(UsageError, match="year"):
            use(day)


def test_each_days_diary_is_its_own(brain):
    brain.set_config("brain.timezone", "Pacific/Auckland")
    decisions = [brain.add_to_diary("Went for a run.", day=day).decision for day in (None, None, date(2026, 3, 11))]
    assert decisions == ["added", "duplicate", "added"]
    assert (brain.diary().day, len(brain.diary().entries), len(brain.diary(date(2026, 3, 11)).entries)) == (
        date(2026, 3, 12),
        1,
        1,
    )


@pytest.mark.parametrize(
    "text",
    [
        "Call __init__ before *args, if a<b> & c &amp; d.",
        "%% no comment %% and ==no mark== ~~here~~",
        "# no heading\n1. no list\n> no quote\n---\n| no | table |",
        '`code` and \\n and ![alt](x.png) and "quotes": yes',
    ],
)
def test_a_memorys_words_reach_the_graph_unchanged(space, text):
    space.brain.remember(text)
    space.build()
    assert " ".join(" ".join(space.table("chunks")["text"]).split()) == " ".join(text.split())


def test_any_text_and_entity_make_readable_frontmatter(space):
    model = Memory.model_validate(space.brain.memory(space.brain.remember("Tea.").id).model_dump())

    @settings(max_examples=60)
    @given(st.text(min_size=1).filter(str.strip))
    def check(text):
        page = page_of(reader, model.model_copy(update={"text": text.replace("\0", ""), "entities": [text]}))
        parsed = Parsers().for_path("m.md").parse(SourceFile("m.md", page.encode(), "en"))
        assert (parsed.warnings, parsed.properties["kind"]) == ([], "fact")

    with session.reading(space.folder) as reader:
        check()


@settings(max_examples=15)
@given(
    st.lists(st.tuples(st.integers(0, 6), st.integers(0, 2), st.sampled_from([None, "r"]), st.booleans()), max_size=12)
)
def test_a_memory_is_a_source_exactly_while_it_is_active(tmp_path_factory, steps):
    folder = tmp_path_factory.mktemp("states")
    space = Workspace(folder, folder.name)
    brain, ids = space.brain, []
    changes = [brain.promote_memory, brain.reject_memory, brain.archive_memory, brain.forget_memory]
    for action, which, ref, by_agent in steps:
        if action >= len(changes) or not ids:
            ids.append(brain.remember(f"Text {which}", source_ref=ref, by_agent=by_agent, confidence=action / 6).id)
        else:
            try:
                changes[action](ids[which % len(ids)])
            except UsageError:
                continue
    active = brain.memories().items
    assert live_sources(space) == {f"@memory/{memory.id}.md" for memory in active}
    assert sum(memory.source_ref == "r" for memory in active) <= 1
    for memory in brain.memories(states=()).items:
        states = [revision.state for revision in brain.memory(memory.id).revisions]
        assert all(b == a or b in store.NEXT_STATES[a] for a, b in pairwise(states))


def test_forgetting_takes_versions_copies_events_and_the_diarys_quote(space, brain):
    done = {"source": "task", "action": "completed", "tags": ["xylocarp"]}
    learn(space, [event("Hid the xylocarp under the old stairs", "T-1", days_ago=1, **done), *commits("Ana", 1)])
    learn(space, [event("Moved the xylocarp to the top attic", "T-1", **done)])
    learn(space, [event("Remember this: moved the xylocarp to the top attic", "c1")])
    brain.add_events([event("Remember this: moved the xylocarp to the top attic", "c2")])
    (memory,) = brain.memories(kinds="fact").items
    before, shown = journal_dump(space), brain.forget_memory(memory.id, dry_run=True)
    assert journal_dump(space) == before
    assert [each.state for each in shown.memories] == ["active", "superseded", "rejected"]
    assert brain.forget_memory(memory.id).model_dump(exclude_unset=True) == {"ids": shown.ids, "events": 4}
    assert {each.id for each in brain.events().items if each.erased} == {each.id for each in shown.event_rows}
    learn(space)
    assert "xylocarp" not in journal_dump(space).lower()
    assert "change 0" in brain.diary().entries[0].text
    with pytest.raises(NotFoundError, match="was forgotten"):
        brain.memory(memory.id)


def test_forgetting_leaves_the_same_words_from_elsewhere(space, brain):
    others = ["The retry design sounds good to me, though it needs a cap.", "Sounds good to me"]
    learn(space, [event("Sounds good to me", "c1")])
    (memory,) = brain.memories(states="rejected").items
    for number, text in enumerate(others):
        learn(space, [event(text, f"other-{number}")])
    assert brain.forget_memory(memory.id).ids == [memory.id]
    assert brain.forget_memory(brain.remember("Sounds good to me").id).events == 0
    assert {each.text for each in brain.events().items} == {"", *others}


def test_forgetting_a_copy_or_an_old_version_leaves_the_memory_in_use(space, brain):
    for ref in ("c1", "c2"):
        learn(space, [event("Remember this: keep backups for 90 days.", ref)])
    for text in ("Port 80.", "Port 81.", "Port 80."):
        brain.remember(text, source_ref="port")
    before = [brain.memory(each.id).model_dump(exclude={"supersedes"}) for each in brain.memories(kinds="fact").items]
    copies = brain.memories(states=("rejected", "superseded"), kinds="fact").items
    assert (len(before), len(copies)) == (2, 3)
    for copy in reversed(copies):
        assert brain.forget_memory(copy.id).ids == [copy.id]
    assert [brain.memory(each["id"]).model_dump(exclude={"supersedes"}) for each in before] == before


def test_a_forgotten_memory_leaves_the_graph_at_once(space, brain):
    def graph():
        marta = "person:marta-okonedo"
        views = [brain.explore(), brain.explore(marta), brain.find_nodes(), brain.spine(marta), brain.neighbors(marta)]
        return str([views, brain.quotes(marta), brain.find_entities("a"), brain.lint()]).lower()

    secret = brain.remember("The xylocarp was hidden by Marta Okonedo and by Ivo Brandvold.")
    space.build_wiki({"a.md": "The lamp belongs to Marta Okonedo."})
    assert all(word in graph() for word in ("xylocarp", "brandvold"))
    brain.forget_memory(secret.id)
    assert [word for word in ("xylocarp", "brandvold", secret.id, "the lamp") if word in graph()] == ["the lamp"]
    with pytest.raises(NotFoundError):
        brain.quotes(f"memory:{secret.id}")


def test_a_restored_memory_has_its_first_reason(space, brain):
    learn(space, [event("Remember this: the kiln opens on Fridays.")])
    (memory,) = brain.memories(kinds="fact").items
    for restore in (
        lambda: brain.promote_memory(memory.id, reason="Needed again."),
        lambda: brain.remember(memory.text),
    ):
        assert brain.archive_memory(memory.id, reason="Out of date.").reason == "Out of date."
        restore()
        assert brain.memory(memory.id).reason == memory.reason
    assert "Needed again." in [revision.note for revision in brain.memory(memory.id).revisions]


@pytest.mark.slow
def test_forgetting_reaches_every_store_at_the_next_gc(space, brain):
    secret = brain.remember("The safe's word is Xylocarp, says Marta Okonedo.", tags="xylocarp")
    brain.remember("The heron is back.")
    space.build_all({"a.md": "Mud."})
    space.build_all({"a.md": "More mud."})
    brain.forget_memory(secret.id)
    assert not brain.query("xylocarp").citations
    brain.gc()
    for path, (_, content) in files_under(brain.path).items():
        if path.suffix == ".parquet":
            content = str(pl.read_parquet(path).rows()).encode()
        assert b"xylocarp" not in (content + str(path).encode()).lower(), path
    assert brain.query("heron").citations
