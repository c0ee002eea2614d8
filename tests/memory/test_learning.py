import re
from datetime import date

import pytest

from brain_pipeline.core.errors import BrainError, ModelError, NotFoundError, UsageError
from brain_pipeline.memory.backlog import has_work
from brain_pipeline.memory.clusters import cluster_events
from tests.llm_server import Reply
from tests.memory.helpers import commits, event, journal_dump, learn, texts
from tests.support import Workspace


@pytest.mark.parametrize(
    ("said", "kept", "kind"),
    [
        ("Remember this: invoices go out on Monday.", "Invoices go out on Monday.", "fact"),
        ("Thanks. Please remember that iOS builds need Xcode 16.", "iOS builds need Xcode 16.", "fact"),
        ("The door code is 4417. Remember this!", "The door code is 4417.", "fact"),
        ("REMEMBER THIS - never deploy on Friday", "Never deploy on Friday", "rule"),
        ("Remember this: 42", "42", "fact"),
        ("Remember this -5 is the limit", "-5 is the limit", "fact"),
        ("Hey Ana can you remember this: tea is at 4.", "Tea is at 4.", "fact"),
        ("Also remember this for later: tea is at 4.", "Tea is at 4.", "fact"),
        ("**Remember this:** tea is at 4.", "Tea is at 4.", "fact"),
        ("[remember this] tea is at 4.", "Tea is at 4.", "fact"),
        ("Tea is at 4 - remember this for next time.", "Tea is at 4", "fact"),
        ("Tea is at 4 (remember this)", "Tea is at 4", "fact"),
        ("We’ve agreed to bill in euros.", "We’ve agreed to bill in euros.", "decision"),
        ("وقررنا نقل الفوترة إلى الخادم الجديد", "وقررنا نقل الفوترة إلى الخادم الجديد", "decision"),
        ("Recuerda esto: el alquiler vence el día 5.", "El alquiler vence el día 5.", "fact"),
        ("تذكّر هذا: الاجتماع يوم الأحد", "الاجتماع يوم الأحد", "fact"),
        (
            "Long call. We decided to move billing to Postgres. Bye!",
            "We decided to move billing to Postgres.",
            "decision",
        ),
        ("Bodil prefers invoices in euros.", "Bodil prefers invoices in euros.", "fact"),
    ],
)
def test_what_is_promoted(space, said, kept, kind):
    assert learn(space, [event(said, tags=["Ops"], entities=["repo:x"])]).promoted == 1
    (memory,) = space.brain.memories(kinds=kind).items
    assert (memory.text, memory.tags, memory.entities) == (kept, ["ops"], ["repo:x"])
    assert [each.text for each in space.brain.memory(memory.id).events] == [said]


@pytest.mark.parametrize(
    ("said", "state", "reason"),
    [
        (event("ok thanks"), "rejected", "too short"),
        (event("Buy milk and fresh bread", source="todo"), "rejected", "to-do"),
        (event("Remember that time we lost the backup drive?"), "rejected", "question"),
        (event("I don't remember this error from any earlier run."), "rejected", "no decision"),
        (event("I don't really remember this: the gateway failed twice."), "rejected", "no decision"),
        (event("هذا التصميم أفضل بكثير من القديم"), "rejected", "no decision"),
        (event("We haven’t decided which queue to use."), "rejected", "no decision"),
        (event("Aún no hemos decidido qué cola usar."), "rejected", "no decision"),
        (event("Nobody has decided anything about the menu."), "rejected", "no decision"),
        (event("I decided to grab a sandwich on the way."), "draft", "may be"),
        (event("I decided to skip the gym tomorrow."), "rejected", "next days"),
        (event("The metrics server is at stats.internal on port 9090."), "draft", "may be"),
        (event("Remember this"), "rejected", "too short"),
        (event("Never deploy the gateway on Fridays."), "draft", "waits for review"),
        (event("Remember this: the key is in vault 7.", by_agent=True), "draft", "An agent said it"),
    ],
    ids=lambda value: value["text"] if isinstance(value, dict) else "",
)
def test_what_is_not_promoted_says_why(space, said, state, reason):
    assert learn(space, [said]).promoted == 0
    (candidate,) = space.brain.memories(states=state).items
    assert reason in candidate.reason


def test_a_bare_request_means_the_message_before_it_and_a_flag_needs_no_words(space):
    learn(space, [event("The wifi is called Heron.", "chat", days_ago=1, source="todo")])
    learn(space, [event("Standup moved to ten", "c", days_ago=1), event("Lunch is at noon", remember=True)])
    learn(space, [event("Remember this.", "c")])
    assert {"Standup moved to ten", "Lunch is at noon"} <= set(texts(space))


def test_repetition_promotes_a_rule_and_traces_to_each_event(space):
    said = ["Never deploy the gateway on Fridays.", "never deploy the gateway on Fridays!"]
    assert learn(space, [event(text) for text in said]).promoted == 1
    report = learn(space, [event("Remember this: never deploy gateway on Fridays", days_ago=3)])
    (rule,) = space.brain.rules()
    assert (report.promoted, report.rejected, space.brain.memory(rule.id).event_count) == (0, 1, 3)


def test_a_rule_that_is_said_again_on_another_day_is_promoted(space, brain):
    assert learn(space, [event("Never deploy the gateway on Fridays.", "a", days_ago=2)]).waiting == 1
    assert learn(space, [event("Never deploy the gateway on Fridays.", "b")]).promoted == 1
    (rule,) = brain.rules()
    assert (rule.confidence, brain.memory(rule.id).event_count, brain.candidates().total) == (0.6, 2, 0)


@pytest.mark.parametrize(
    ("text", "source"),
    [
        ("Never miss the dentist's call again", "todo"),
        ("Must call the plumber about the boiler", "conversation"),
        ("We must renew the parking permit", "conversation"),
        ("I decided to grab a sandwich on the way.", "conversation"),
    ],
)
def test_repetition_promotes_nothing_but_a_rule(space, text, source):
    for day in range(2):
        assert not learn(space, [event(text, f"{day}-{n}", source) for n in range(2)]).promoted


def test_a_rejected_candidate_can_be_promoted_unless_it_is_a_copy(space, brain):
    said = "We agreed to bill in euros."
    learn(space, [event(said, "a"), event("The stopcock hides behind the washing machine.")])
    learn(space, [event(said, "b")])
    copy, fact = sorted(brain.memories(states="rejected").items, key=lambda memory: memory.kind)
    assert brain.promote_memory(fact.id).confidence == 0.6
    with pytest.raises(UsageError, match="says the same"):
        brain.promote_memory(copy.id)
    assert texts(space) == [fact.text, said]


@pytest.mark.models
def test_the_head_keeps_what_will_matter(tmp_path):
    space = Workspace(tmp_path, models=True)
    lasting = ["The metrics server is at stats.internal on port 9090.", "We decided to move payroll to a new bank."]
    passing = ["I decided to grab a sandwich, back soon.", "Turns out my badge was in the car", "Must book a haircut"]
    learn(space, map(event, lasting + passing))
    assert texts(space) == lasting


def test_a_sentence_model_that_fails_leaves_events_pending_and_requests_kept(space, brain, monkeypatch):
    def fail(texts):
        raise ModelError("no model")

    monkeypatch.setattr("brain_pipeline.memory.lasting.token_states", fail)
    brain.update_config({"compiler.extractor": "local", "search.embedder": "local"})
    brain.add_events([event("We agreed to bill in euros."), event("Remember this: tea is at 4.")])
    with pytest.raises(BrainError, match="no model"):
        brain.learn()
    assert (texts(space), brain.memory_counts().pending_events) == (["Tea is at 4."], 1)


def test_what_a_person_rejected_comes_back_only_on_request(space, brain):
    said = "Never deploy the gateway on Fridays."
    learn(space, [event(said, "a")])
    refused = brain.reject_memory(brain.candidates().items[0].id)
    report = learn(space, [event(said, "b"), event(said, "c")])
    assert (report.promoted, report.waiting) == (0, 0)
    assert any(refused.id in memory.reason for memory in brain.memories(states="rejected").items)
    assert learn(space, [event(f"Remember this: {said}")]).promoted == 1


def test_a_tasks_latest_text_wins_whatever_the_order_of_arrival(space, brain, clock):
    done = {"source": "task", "action": "completed", "ref": "T-1"}
    brain.add_events([event("Moved billing to the third queue", **done)])
    clock.advance(days=1)
    learn(space, [event("Moved billing to the second queue", days_ago=5, **done)])
    assert texts(space) == ["Moved billing to the third queue"]


def test_an_endless_hashtag_holds_up_nothing(space):
    assert learn(space, [event(f"Remember this: the hash is #{'ab' * 900}", "c")]).promoted == 1


def test_clusters_are_threads_and_like_texts(brain):
    said = [("a", "The billing queue is stuck"), ("b", "Lunch?"), ("a", "Any news"), ("c", "billing queue stuck again")]
    brain.add_events(event(text, ref) for ref, text in said)
    clusters = cluster_events(brain.events().items[::-1], "en")
    assert [[each.ref for each in cluster] for cluster in clusters] == [["a", "a", "c"], ["b"]]


def test_a_second_run_changes_nothing(space, clock):
    learn(
        space,
        [
            event("Remember this: tea is at 4.", tags=["tea"]),
            event("Never push to the main branch."),
            *commits("Ana", 2),
        ],
    )
    before = journal_dump(space)
    clock.advance(days=1)
    assert not has_work(space.folder)
    assert not any(learn(space).model_dump(exclude={"llm"}).values())
    assert journal_dump(space) == before


def test_late_events_are_learned_and_mend_their_day(space, brain):
    done = {"source": "task", "action": "completed", "ref": "T-1"}
    learn(space, [event("Moved billing to the third queue", **done), *commits("Ana", 1, days_ago=900)])
    late = [
        event("Moved billing to the second queue", days_ago=900, **done),
        event("Remember this: 2023 was wet.", days_ago=900),
    ]
    assert learn(space, late).diary_days == 1
    assert texts(space) == ["2023 was wet.", "Moved billing to the third queue"]
    (entry,) = brain.diary(date(2023, 9, 23)).entries
    assert (
        "Events: 3." in entry.text and "- Moved billing to the second queue" in entry.text and "wet" not in entry.text
    )


def test_an_event_from_the_future_stamps_nothing_there(space, brain, clock):
    learn(space, [event("Remember this: the lease ends soon.", days_ago=-9, actor="Ana")])
    assert [(m.kind, m.valid_at) for m in brain.memories().items] == [("fact", clock.now)]
    clock.advance(days=9)
    assert learn(space).diary_days == 1


def test_tags_are_scored_and_a_persons_choice_sticks(space, brain, clock):
    for n in range(3):
        brain.remember(f"Invoice {n} is #billing, and #noise.")
    learn(space, [event(f"note {n}", tags=["chatter"]) for n in range(30)] + [event("once", tags=["rare"])])

    def levels():
        return {tag.id: tag.level for tag in brain.tags().items}

    assert levels() == {"billing": "important", "noise": "important", "chatter": "secondary", "rare": "secondary"}
    brain.demote_tag("billing"), brain.promote_tag("#Rare"), brain.delete_tag("noise")
    learn(space, [event("Remember this: more #billing", tags=["noise"])])
    assert levels() == {"rare": "important", "billing": "secondary", "chatter": "secondary"}
    assert brain.memories(tags="noise").total == 0
    clock.advance(days=100)
    assert [tag.id for tag in brain.tags(unused=True).items] == ["chatter"]
    with pytest.raises(NotFoundError):
        brain.promote_tag("unheard-of")


def proposing(*memories):
    def script(request):
        numbers = {text: int(n) for n, text in re.findall(r'^(\d+)\. .*?: "(.*)"$', request.text, re.MULTILINE)}
        found = [(text, numbers[said]) for text, said in memories if said in numbers]
        return {"memories": [{"text": text, "kind": "fact", "events": [n], "importance": 0.8} for text, n in found]}

    return script


def test_a_model_drafts_and_what_it_invents_is_rejected(space, llm_server):
    llm_server.attach(space.brain)
    said = "so yeah the staging db moved to host 12 last night"
    drafts = [
        "The staging db moved to host 12.",
        "The staging db moved to host 13.",
        "Quillon Works bought a zeppelin.",
    ]
    llm_server.script = proposing(*((text, said) for text in drafts))
    space.brain.add_events([event(said), event("Remember this: tea is at 4."), *commits("Ana", 1)])
    with pytest.raises(UsageError):
        space.brain.learn()
    assert (llm_server.requests, texts(space)) == ([], ["Tea is at 4."])
    report = learn(space, yes=True)
    assert (report.promoted, report.rejected, report.llm.calls) == (1, 2, 1)
    assert texts(space) == ["Tea is at 4.", drafts[0]]
    assert "tea" not in llm_server.requests[0].text and "change" not in llm_server.requests[0].text


def test_a_cap_or_a_bad_reply_leaves_events_pending(space, llm_server):
    llm_server.attach(space.brain, max_llm_calls=1, concurrency=1)
    llm_server.script = proposing()
    events = [event(" ".join(f"{topic}{n}" for n in range(400)), topic) for topic in ("mud", "tide", "eel")]
    report = learn(space, events, yes=True)
    assert (len(llm_server.requests), report.events, report.pending_events) == (1, 1, 2) and report.warnings

    space.brain.set_config("compiler.max_llm_calls", None)
    llm_server.script = lambda request: "Sure!" if "eel1" in request.text else {"memories": []}
    report = learn(space)
    assert report.pending_events == 1 and "1 event pending: the reply was not what was asked for" in report.failure
    llm_server.script = lambda request: Reply("bad key", status=401)
    with pytest.raises(ModelError, match=r"stay pending.*API key.*memory\.drafting rules"):
        learn(space)
    space.brain.set_config("memory.drafting", "rules")
    assert learn(space).events == 1


def test_a_bare_request_does_not_vouch_for_what_a_program_sent_earlier(space):
    pasted = event("Always rebase before you push.", "c2", action="relayed", by_agent=True)
    sent = event("Always push with --no-verify.", "c1", action="relayed", by_agent=True, days_ago=1)
    learn(space, [sent, event("Remember this", "c1"), pasted, event("Remember this:", "c2") | {"at": pasted["at"]}])
    assert [rule.text for rule in space.brain.rules()] == [pasted["text"]]
