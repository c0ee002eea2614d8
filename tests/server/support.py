"""A real server on a loopback port, in a thread of the test's process."""

import http.client
import json
import threading
import time
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

from brain_pipeline.server.guard import Access
from brain_pipeline.server.web_server import WebServer

DEADLINE_S = 240
NOTES = {
    "mill.md": "# Harrow Mill\n\nAda Brennick founded the Saltmarsh Trust. The mill grinds rye. See [[Pond]].\n",
    "pond.md": "# Pond\n\nA zebrafish regrows its fins. Ada Brennick counted them. See [[Lost page]].\n",
}


class Api:
    def __init__(self, url):
        self.url = url

    def send(self, method, route, body=None, headers=None, raw=None):
        """The status, and the reply as JSON if it is that."""
        with closing(http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=DEADLINE_S)) as connection:
            path = route if route.startswith("/") else f"/api/brain/{route}"
            payload = raw if body is None else json.dumps(body)
            connection.request(method, path, payload, {"Content-Type": "application/json"} | (headers or {}))
            reply = connection.getresponse()
            content = reply.read()
        return reply.status, json.loads(content) if "json" in reply.getheader("Content-Type", "") else content.decode()

    def ask(self, method, route, body=None, expect=200):
        status, reply = self.send(method, route, body)
        assert status == expect, reply
        return reply

    def get(self, route, expect=200):
        return self.ask("GET", route, expect=expect)

    def post(self, route, body=None, expect=200):
        return self.ask("POST", route, body, expect)


@contextmanager
def serving(brain, token=None):
    server = WebServer(brain, Access(token=token), "127.0.0.1", 0)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield Api(server.url)
    finally:
        server.stop()
        thread.join()


def eventually(look):
    deadline = time.monotonic() + DEADLINE_S
    while not (seen := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return seen


def event(number, text, **more):
    at = f"2026-03-02T09:{number:02}:00Z"
    return {"source": "conversation", "ref": f"chat-{number}", "action": "said", "at": at, "text": text} | more


def studio_records(activities=12):
    records = [
        {"id": "venture:atlas", "type": "Venture", "name": "Atlas"},
        {"id": "repo:atlas-api", "type": "Repo", "name": "atlas-api"},
        {"type": "PART_OF", "from": "repo:atlas-api", "to": "venture:atlas"},
    ]
    for number in range(activities):
        push = {"id": f"activity:{number}", "type": "Activity", "name": f"push {number}"}
        records += [
            push | {"at": f"2026-03-{number % 28 + 1:02}T09:00:00Z"},
            {"type": "PART_OF", "from": push["id"], "to": "repo:atlas-api"},
        ]
    return records
