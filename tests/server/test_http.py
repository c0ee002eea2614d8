import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from brain_pipeline.lake.store import Lake
from brain_pipeline.maintenance.rollback import restore
from tests.llm_server import Reply
from tests.server.support import NOTES, event, eventually, serving

AT = "2026-03-02T09:00:00Z"


def paths(result):
    return [citation["path"] for citation in result["citations"]]


def test_queries_follow_a_new_snapshot_and_a_rollback(space, api):
    assert "not been compiled" in api.get("query?q=zebrafish", 409)["error"]
    assert api.get("overview")["snapshot"] is None
    first = space.build(NOTES).snapshot
    assert paths(api.get("query?q=zebrafish")) == ["pond.md"]
    space.build({"new.md": "The axolotl arrived."})
    assert paths(api.get("query?q=axolotl")) == ["new.md"]
    overview = api.get("overview")
    assert (overview["sources"], overview["last_run"]["files_added"]) == (3, 1)
    restore(Lake(space.folder.lake), first)
    assert paths(api.get("query?q=axolotl")) == []
    assert api.get("status")["paused"]


def test_highlights_count_code_points_and_follow_stems(space, api):
    space.build({"a.md": "🐟 The Café was grinding rye. 東京の水車。"})
    (found,) = api.get("query?q=the+cafe+grinds+%E6%B0%B4%E8%BB%8A&highlight=true")["citations"]
    assert [found["text"][start:end] for start, end in found["highlights"]] == ["Café", "grinding", "水車"]


def test_a_query_is_bounded_by_a_day_or_a_time(space, api):
    space.build({f"{day}.md": f"---\ndate: 2026-03-0{day}\n---\nAn otter." for day in (1, 2, 3)})
    assert paths(api.get("query?q=otter&since=2026-03-02T09:00:00Z&until=2026-03-02")) == ["2.md"]
    assert paths(api.get("query?q=otter+yesterday&asOf=2026-03-02")) == ["1.md", "2.md"]
    assert paths(api.get("query?q=otter&exclude=otters")) == []


def test_an_llm_that_was_never_accepted_costs_only_the_answer(space, api, llm_server):
    space.build_all(NOTES)
    llm_server.attach(space.brain)
    found = api.get("query?q=zebrafish")
    assert (paths(found), found["answer"], llm_server.requests) == (["pond.md"], None, [])
    assert "brain query --yes" in found["warnings"][-1]


@pytest.mark.slow
def test_a_compile_shows_its_progress_and_holds_up_no_query(space, api):
    space.build(NOTES)
    space.write({"new.md": "The axolotl arrived."})
    api.post("events", [event(1, "Remember this: the sluice is greased on Mondays."), event(2, "ok thanks")])
    with ThreadPoolExecutor() as pool:
        with Lake(space.folder.lake).lock():
            assert api.get("status")["message"] == "Another process is writing to this brain."
            compiling = pool.submit(api.post, "compile")
            status = eventually(lambda: "waiting" in (now := api.get("status"))["message"] and now)
            assert (status["state"], status["running"]["task"]) == ("busy", "compile")
            assert paths(api.get("query?q=zebrafish")) == ["pond.md"]
            learning = pool.submit(api.post, "learn/run")
        assert compiling.result()["files"]["added"] == 1
        assert (learning.result()["events"], learning.result()["promoted"]) == (2, 1)
    assert paths(api.get("query?q=axolotl")) == ["new.md"]
    status = eventually(lambda: not (now := api.get("status"))["models_loading"] and now)
    assert (status["state"], status["running"], status["last"]["task"]) == ("ready", None, "learn")


@pytest.mark.slow
def test_learning_while_the_llm_is_down_names_the_failure_and_its_remedy(space, api, llm_server):
    llm_server.attach(space.brain)
    llm_server.script = lambda request: Reply("It broke.", status=400)
    space.brain.add_events([{"source": "conversation", "ref": "c", "action": "said", "at": AT, "text": "Rye it is."}])
    left = api.post("learn/run", {"yes": True})
    assert (left["events"], left["pending_events"]) == (0, 1)
    assert all(words in left["failure"] for words in ("It broke.", "server's log", "memory.drafting rules"))


@pytest.mark.slow
def test_a_failed_compile_is_an_error_until_something_is_published(space, api):
    space.build_all(NOTES)
    space.notes.rename(away := space.notes.with_name("away"))
    assert str(space.notes) in api.post("compile", expect=500)["error"]
    status = api.get("status")
    assert status["state"] == "error"
    assert status["message"].startswith("the last compile failed")
    away.rename(space.notes)
    space.build_all({"new.md": "The axolotl arrived."})
    assert api.get("status")["state"] == "ready"


def test_status_names_broken_settings(space, api):
    assert api.get("status")["state"] == "warning"
    (space.brain.path / "config.toml").write_text("[brain")
    status = api.get("status")
    assert status["state"] == "error"
    assert "config.toml" in status["message"]


def test_stopping_the_server_stops_its_job(space):
    with Lake(space.folder.lake).lock(), serving(space.brain) as api:
        replies = []
        caller = threading.Thread(target=lambda: replies.append(api.send("POST", "compile")))
        caller.start()
        eventually(lambda: "waiting" in api.get("status")["message"])
    caller.join()
    assert replies[0][0] == 500
    assert "stopped" in replies[0][1]["error"]
    assert space.brain.snapshot_id() is None


def test_a_memorys_life(api):
    kept = api.post("retain", {"content": "The tank is cleaned on Fridays.", "sourceRef": "tank", "tags": ["a/b"]})
    newer = api.post("retain", {"content": "The tank is cleaned on Mondays.", "source_ref": "tank", "tags": "a/b"})
    assert (newer["decision"], newer["replaces"]) == ("superseded", kept["id"])
    assert "Mondays" in api.get("query?q=tank")["citations"][0]["text"]
    assert "Mondays" in api.post("recall", {"prompt": "When is the tank cleaned?"})["text"]
    assert api.post("tag/a/b/promote")["level"] == "important"
    assert api.post("tag/a%2Fb/demote")["level"] == "secondary"
    api.ask("DELETE", "tag/a/b")
    assert api.get(f"memory/{newer['id']}")["tags"] == []
    assert api.post(f"memory/{newer['id']}/archive", {"reason": "Sold."})["reason"] == "Sold."
    assert api.get("memories")["total"] == 0
    assert api.get("memories?state=archived,superseded")["total"] == 2
    api.ask("DELETE", f"memory/{newer['id']}")
    assert "forgotten" in api.get(f"memory/{newer['id']}", 404)["error"]


def test_lists_are_paged_and_filtered_beside_true_totals(space, api):
    ids = [
        space.brain.remember(f"Gate {number} leaks.", by_agent=True, kind="rule" if number else "fact").id
        for number in range(5)
    ]
    page = api.get("candidates?limit=2&offset=3&kind=rule")
    assert (page["total"], len(page["items"])) == (4, 1)
    assert api.post(f"memory/{ids[0]}/promote")["state"] == "active"
    assert api.post(f"memory/{ids[1]}/reject")["state"] == "rejected"
    assert "cannot become" in api.post(f"memory/{ids[1]}/archive", expect=400)["error"]
    assert [memory["id"] for memory in api.get("memories?q=leaking")["items"]] == ids[:1]
    assert api.post(f"memory/{ids[1]}/promote")["state"] == "active"

    added = api.post("events", {"events": [*(event(n, f"Turn {n}") for n in range(3)), {"source": "dream"}]})
    assert (added["added"], added["rejected"][0]["line"]) == (3, 4)
    assert api.post("events", event(0, "Turn 0"))["duplicates"] == 1
    (day,) = api.get("timeline?perDay=1&since=2026-03-01&until=2026-03-03")["items"]
    assert (day["event_count"], len(day["events"])) == (3, 1)

    space.build(NOTES)
    lint = api.get("lint?kind=broken_link&limit=1")
    assert (lint["total"], lint["findings"][0]["paths"]) == (1, ["pond.md"])
    assert lint["by_kind"]["broken_link"] == 1


def test_the_spine_by_get_and_post(studio):
    with serving(studio.brain) as api:
        spine = api.get("graph/spine?entity=atlas&perGroup=2&since=2026-03-06&roles=activity,person&timeRoles=activity")
        assert [(group["total"], group["shown"]) for group in spine["groups"]] == [(7, 2), (0, 0)]
        assert spine["window"]["appliedTo"] == ["activity"]
        body = {"entity": "atlas", "perGroup": 2, "since": "2026-03-06", "roles": ["activity", "person"]}
        assert api.post("graph/spine", body | {"timeRoles": "activity"}) == spine
        assert api.post("graph/spine", {"entity": "Atl"}, 404)["candidates"][0]["name"] == "Atlas"
        refused = api.post("graph/write", {"edges": [{"type": "EATS", "from": "a", "to": "b"}]}, 422)
        assert "EATS is no edge type" in refused["rejected"][0]["reason"]


def test_only_registered_brains_can_be_named(studio, api):
    assert api.get("brains") == ["brain", "studio"]
    assert api.get("overview?namespace=studio")["domain"] == "studio"
    api.post("retain", {"content": "Only there.", "namespace": "studio"})
    assert (studio.brain.memories().total, api.get("memories")["total"]) == (1, 0)
    assert "once" in api.post("retain?namespace=brain", {"content": "x", "namespace": "studio"}, 400)["error"]
    for name in (studio.brain.path, "../studio", "nobody"):
        assert "Known: brain, studio" in api.get(f"overview?namespace={name}", 404)["error"]


def test_bad_requests_are_explained(space, api):
    space.build(NOTES)
    for method, route, body, words in [
        ("GET", "query", None, "`q` is missing"),
        ("GET", "query?q=+", None, "empty"),
        ("GET", "query?q=a&mode=psychic", None, "keyword"),
        ("GET", "memories?limit=0", None, "`limit`"),
        ("GET", "memories?kind=dream", None, "Allowed: fact"),
        ("GET", "memories?since=last-week", None, "2026-03-02"),
        ("GET", "timeline?until=9999-12-31T23:00:00-12:00", None, "2026-03-02"),
        ("GET", "graph/spine?entity=Pond&depth=9", None, "1 to 4"),
        ("GET", "lint?severity=dire", None, "Allowed: error"),
        ("GET", "lint?kind=broken-link", None, "broken_link"),
        ("GET", "nowhere", None, "openapi.json"),
        ("POST", "retain", {"content": "x", "sourceref": "y"}, "no key `sourceref`"),
        ("POST", "retain", {"content": "\ud800"}, "`content`"),
        ("POST", "retain", {"content": "x", "namespace": "\ud800"}, "no registered brain"),
        ("POST", "retain", ["x"], "JSON object"),
        ("POST", "prompt-bundle", {"budget": 0}, "1 or more"),
        ("POST", "graph/write", {}, "no records"),
    ]:
        status, reply = api.send(method, route, body)
        assert 400 <= status < 500, route
        assert words in reply["error"], route
    assert "JSON object" in api.send("POST", "retain", raw="{")[1]["error"]


def test_every_route_is_described_with_a_typed_reply(api):
    routes = api.get("/openapi.json")["paths"]
    assert {"/api/brain/tag/{id}/promote", "/api/brain/graph/write", "/api/brain/prompt-bundle"} <= routes.keys()
    for path, methods in routes.items():
        for operation in methods.values():
            assert operation["responses"]["200"]["content"]["application/json"]["schema"], path
            assert path.endswith("brains") or "namespace" in [each["name"] for each in operation["parameters"]]
