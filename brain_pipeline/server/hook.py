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

PROMPT, REPLY, START, END, TOOL = "UserPromptSubmit", "Stop", "SessionStart", "SessionEnd", "PreToolUse"
MAX_TEXT_CHARS = 10_000
EVENTS_PER_CALL = 30
"""With texts of that length in any script, they stay under the server's limit on a request."""
SESSION_KEPT_S = 30 * 86_400


@dataclass(frozen=True)
class Turn:
    """What the agent's program says is happening."""

    event: str
    session: str | None
    text: str
    activities: list[str]

    @classmethod
    def read(cls, given: str) -> "Turn":
        """Input that is no JSON object is a prompt."""
        try:
            fields = json.loads(given)
        except ValueError:
            fields = None
        if not isinstance(fields, dict):
            fields = {"prompt": given}
        event = str(fields.get("hook_event_name") or PROMPT)
        text = fields.get("last_assistant_message" if event == REPLY else "prompt")
        if event == TOOL and isinstance(arguments := fields.get("tool_input"), dict):
            text = arguments.get("command") or arguments.get("file_path")
        storable = str(text or "").strip()[:MAX_TEXT_CHARS].encode(errors="replace").decode()
        session, tool = fields.get("session_id"), fields.get("tool_name")
        return cls(event, str(session) if session else None, storable, [str(tool)] if tool else [])


class Hook:
    def __init__(self, url: str, namespace: str | None, home: Path, timeout_s: float) -> None:
        self._url, self._namespace, self._timeout_s = url, namespace, timeout_s
        self._folder = home / "hook" / digest(url, namespace)[:16]
        self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)

    def note(self, turn: Turn) -> None:
        """Keep a prompt or a reply as an event, for `deliver`."""
        if turn.text and turn.event in (PROMPT, REPLY):
            now, by_agent = datetime.now(UTC), turn.event == REPLY
            event = {
                "source": "conversation",
                "ref": turn.session or f"chat-{now:%Y-%m-%d}",
                "action": "replied" if by_agent else "prompted",
                "at": now.isoformat(),
                "text": turn.text,
                "by_agent": by_agent,
            }
            write_atomically(self._folder / f"{time.time_ns()}-{os.getpid()}.event", json.dumps(event))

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
        request = {"prompt": turn.text, "activity": activities + turn.activities, "budget": budget}
        # A shell command makes a poor question, so a tool call gets rules only.
        return self._post(
            "prompt-bundle", request | {"exclude": self._had(turn)} | ({"limit": 0} if turn.event == TOOL else {})
        )

    def mark_given(self, turn: Turn, ids: list[str]) -> None:
        if turn.session and ids:
            write_atomically(self._session_file(turn), "\n".join([*self._had(turn), *ids]))

    def _had(self, turn: Turn) -> list[str]:
        path = self._session_file(turn)
        return path.read_text(encoding="utf-8", errors="replace").split("\n") if path.exists() else []

    def _forget(self, turn: Turn) -> None:
        for path in self._folder.glob("*.session"):
            with suppress(FileNotFoundError):
                if path == self._session_file(turn) or time.time() - path.stat().st_mtime > SESSION_KEPT_S:
                    path.unlink()

    def _session_file(self, turn: Turn) -> Path:
        return self._folder / f"{digest(turn.session)[:16]}.session"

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
