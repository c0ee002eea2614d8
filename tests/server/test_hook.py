import json
import socket
import subprocess

from tests.server.support import DEADLINE_S, NOTES, serving
from tests.support import PROGRAM


def hook(url, given, *options, timeout=DEADLINE_S):
    command = [PROGRAM, "hook", "--url", url, "--timeout", str(timeout), *options]
    text = given if isinstance(given, str) else json.dumps({"session_id": "s1"} | given)
    done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=2 * DEADLINE_S)
    assert done.returncode == 0
    assert "Traceback" not in done.stderr
    return done


def test_a_session_gets_each_thing_once_and_is_recorded(space, api):
    space.build(NOTES)
    space.brain.remember("Answer in English.", kind="rule")
    space.brain.remember("Ask before deleting files.", kind="rule", activities="Bash")
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "What of the zebrafish?"}

    first = json.loads(hook(api.url, prompt, "--json").stdout)["hookSpecificOutput"]
    assert first["hookEventName"] == "UserPromptSubmit"
    assert "Answer in English." in first["additionalContext"]
    assert "regrows its fins" in first["additionalContext"]
    assert hook(api.url, prompt, "--json").stdout == "{}\n"
    tool = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls mill"}}
    assert hook(api.url, tool).stdout == "Rules for this task:\n- Ask before deleting files.\n"
    assert hook(api.url, {"hook_event_name": "Stop", "last_assistant_message": "It regrows them."}).stdout == ""
    assert hook(api.url, {"hook_event_name": "SessionStart"}).stdout == "Rules:\n- Answer in English.\n"

    events = space.brain.events(sources="conversation").items
    assert [(each.ref, each.text, each.by_agent) for each in events] == [
        ("s1", "It regrows them.", True),
        ("s1", "What of the zebrafish?", False),
    ]


def test_a_server_that_is_down_or_silent_blocks_nothing():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        down = hook(url, "a prompt", "--json")
        assert (down.stdout, "Start `brain serve`" in down.stderr) == ("{}\n", True)
        silent.listen()
        waiting = hook(url, "a prompt", timeout=0.3)
        assert (waiting.stdout, "warning" in waiting.stderr) == ("", True)
    assert "--url" in hook("nonsense", "a prompt").stderr


def test_events_wait_until_the_server_takes_them(space, home, monkeypatch):
    monkeypatch.delenv("BRAIN_API_TOKEN", raising=False)
    with serving(space.brain, token="sesame") as api:
        assert "401" in hook(api.url, "said too early").stderr
        monkeypatch.setenv("BRAIN_API_TOKEN", "sesame")
        assert hook(api.url, "off the record", "--no-record").stdout == ""
    assert [each.text for each in space.brain.events().items] == ["said too early"]
    assert list(home.rglob("*.event")) == []
