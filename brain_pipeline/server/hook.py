"""The client behind `brain hook`: it records a coding agent's conversation, and fetches the prompt bundle for it.

It runs before each prompt, so it uses the standard library alone. Events wait in files until the server has them.
"""

import http.client
import json
import os
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from brain_pipeline.core.errors import BrainError, UsageError
from brain_pipeline.core.files import write_atomically
from brain_pipeline.core.hashing import digest
from brain_pipeline.server import API_PREFIX, TOKEN_VARIABLE
from brain_pipeline.server.authorship import split_prompt

PROMPT, REPLY, START, END, TOOL = "UserPromptSubmit", "Stop", "SessionStart", "SessionEnd", "PreToolUse"
MAX_TEXT_CHARS = 10_000
EVENTS_PER_CALL = 30
"""With texts of that length in any script, they stay under the server's limit on a request."""
SCHEDULED_CHARS = 500
"""A scheduled prompt is known by its beginning, since the hook is told of no more than 1,000 characters."""
SESSION_KEPT_S = 30 * 86_400


@dataclass(frozen=True)
class Turn:
    """What the agent's program says is happening."""

    event: str
    session: str | None
    text: str
    activities: list[str]
    is_a_hooks_input: bool = False
    subagent: str | None = None
    is_from_a_program: bool = False
    """The input itself says that no person typed the text."""
    scheduled: list[str] | None = None
    """The prompts that the session will send itself later, if the input tells."""

    @classmethod
    def read(cls, given: str) -> "Turn":
        """Input that is no JSON object is a prompt."""
        try:
            fields = json.loads(given.removeprefix("\ufeff"))
        except ValueError as error:
            if given.lstrip().startswith("{") and '"hook_event_name"' in given:
                raise UsageError(f"the hook's input is broken JSON ({error}), so it was not used.") from None
            fields = None
        if not isinstance(fields, dict):
            fields = {"prompt": given}
        event = str(fields.get("hook_event_name") or PROMPT)
        text = fields.get("last_assistant_message" if event == REPLY else "prompt")
        if event == TOOL and isinstance(arguments := fields.get("tool_input"), dict):
            text = arguments.get("command") or arguments.get("file_path") or arguments.get("notebook_path")
        session, tool, subagent, crons = map(fields.get, ("session_id", "tool_name", "agent_id", "session_crons"))
        return cls(
            event,
            str(session) if session else None,
            _storable(text),
            [str(tool)] if tool else [],
            is_a_hooks_input="hook_event_name" in fields,
            subagent=str(subagent) if subagent else None,
            is_from_a_program=bool(subagent) or fields.get("source") not in (None, "user"),
            scheduled=[_storable(c.get("prompt")) for c in crons if isinstance(c, dict)]
            if isinstance(crons, list)
            else None,
        )


class Hook:
    def __init__(self, url: str, namespace: str | None, home: Path, timeout_s: float) -> None:
        self._url, self._namespace, self._timeout_s = url, namespace, timeout_s
        self._folder = home / "hook" / digest(url, namespace)[:16]
        self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)

    def note(self, turn: Turn) -> None:
        """Keep a prompt or a reply as events, for `deliver`. All but what a person typed is marked as an agent's."""
        schedule = self._folder / f"{digest(turn.session)[:16]}.schedule"
        if turn.scheduled or (turn.scheduled is not None and schedule.exists()):
            write_atomically(schedule, "\n".join(digest(prompt[:SCHEDULED_CHARS]) for prompt in turn.scheduled or ()))
        if turn.event == REPLY:
            self._keep(turn, {"replied": turn.text})
        elif turn.event == PROMPT:
            is_scheduled = schedule.exists() and digest(turn.text[:SCHEDULED_CHARS]) in schedule.read_text("ascii")
            typed, other = ("", turn.text) if turn.is_from_a_program or is_scheduled else split_prompt(turn.text)
            # In this order, a bare "Remember this" means what was pasted with it.
            self._keep(turn, {"relayed": other, "prompted": typed})

    def deliver(self) -> None:
        """Send the oldest waiting events. Sending one twice does no harm."""
        events = {}
        for path in sorted(self._folder.glob("*.event"))[:EVENTS_PER_CALL]:
            with suppress(FileNotFoundError):  # Another session's hook has just sent it.
                events[path] = path.read_text(encoding="utf-8", errors="replace")
        if events:
            rejected = self._post("events", {"events": list(events.values())})["rejected"]
            for path in events:
                path.unlink(missing_ok=True)
            if rejected:
                raise BrainError(f"the server refused an event: {rejected[0]['reason']}")

    def fetch(self, turn: Turn, budget: int, activities: list[str]) -> dict[str, Any] | None:
        """The bundle for a turn, without what its session has had. None if the turn takes none."""
        if turn.event in (START, END):
            self._forget(turn)  # After a compaction or a restart, the agent no longer has it.
        if turn.event not in (PROMPT, START, TOOL):
            return None
        request = {"prompt": turn.text[:MAX_TEXT_CHARS], "activity": activities + turn.activities, "budget": budget}
        # A shell command makes a poor question, so a tool call gets rules only.
        had = self._had(turn)
        bundle = self._post("prompt-bundle", request | {"exclude": had} | ({"limit": 0} if turn.event == TOOL else {}))
        # The brain's advice is worth giving once a session, and not before every prompt.
        advice = {key: each for each in bundle["warnings"] if (key := digest(each)) not in had}
        return bundle | {"warnings": list(advice.values()), "ids": [*bundle["ids"], *advice]}

    def mark_given(self, turn: Turn, ids: list[str]) -> None:
        if turn.session and ids:
            write_atomically(self._session_file(turn), "\n".join([*self._had(turn), *ids]))

    def _keep(self, turn: Turn, texts: Mapping[str, str]) -> None:
        """`texts` are by the action of their event."""
        now, stamp = datetime.now(UTC), time.time_ns()
        for number, (action, text) in enumerate(texts.items()):
            event = {
                "source": "conversation",
                "ref": turn.session or f"chat-{now:%Y-%m-%d}",
                "action": action,
                "at": now.isoformat(),
                "text": text[:MAX_TEXT_CHARS],
                "by_agent": action != "prompted",
            }
            if text:
                write_atomically(self._folder / f"{stamp}-{os.getpid()}-{number}.event", json.dumps(event))

    def _had(self, turn: Turn) -> list[str]:
        path = self._session_file(turn)
        return path.read_text(encoding="utf-8", errors="replace").split("\n") if path.exists() else []

    def _forget(self, turn: Turn) -> None:
        for path in (*self._folder.glob("*.session"), *self._folder.glob("*.schedule")):
            with suppress(FileNotFoundError):
                if path == self._session_file(turn) or time.time() - path.stat().st_mtime > SESSION_KEPT_S:
                    path.unlink()

    def _session_file(self, turn: Turn) -> Path:
        """A subagent has its session's id, and none of its context."""
        return self._folder / f"{digest(*filter(None, (turn.session, turn.subagent)))[:16]}.session"

    def _post(self, route: str, body: Mapping[str, Any]) -> dict[str, Any]:
        url, headers = urlsplit(self._url), {"Content-Type": "application/json"}
        if url.scheme not in ("http", "https") or not url.hostname:
            raise UsageError(f"--url cannot be {self._url}. Give the address that `brain serve` prints.")
        if token := os.environ.get(TOKEN_VARIABLE, "").strip():
            headers["Authorization"] = f"Bearer {token}"
        connect = http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection
        try:
            with closing(connect(url.hostname, url.port, timeout=self._timeout_s)) as connection:
                payload = json.dumps({**body, "namespace": self._namespace})
                connection.request("POST", f"{url.path.rstrip('/')}{API_PREFIX}/{route}", payload, headers)
                reply = connection.getresponse()
                answer: dict[str, Any] = json.loads(reply.read())
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise BrainError(f"no brain answers at {self._url} ({error}). Start `brain serve`.") from error
        if reply.status != http.HTTPStatus.OK:
            raise BrainError(f"{self._url} answered {reply.status}: {answer.get('error')}")
        return answer


def _storable(text: object) -> str:
    return str(text or "").strip().encode(errors="replace").decode()
