import json
import signal
import subprocess

import anyio
import pytest
from starlette.exceptions import HTTPException

from brain_pipeline import UsageError
from brain_pipeline.server import TOKEN_VARIABLE
from brain_pipeline.server.guard import MAX_BODY_BYTES, Access, Guard
from tests.server.support import DEADLINE_S, Api, serving
from tests.support import PROGRAM


@pytest.fixture(autouse=True)
def no_token(monkeypatch):
    monkeypatch.delenv(TOKEN_VARIABLE, raising=False)


def scope_of(headers, kind="http", arrived_at="127.0.0.1"):
    encoded = [(name.encode(), value.encode()) for name, value in headers.items()]
    return {"type": kind, "path": "/api/brain/status", "headers": encoded, "server": (arrived_at, 8765)}


def test_foreign_hosts_and_origins_are_refused_and_change_nothing(space, api):
    own = api.url.removeprefix("http://")
    for headers, status in [
        ({"Host": "elsewhere.example"}, 421),
        ({"Host": "localhost.elsewhere.example"}, 421),
        ({"Host": "elsewhere.example@localhost"}, 421),
        ({"Host": "[::1"}, 421),
        ({"Origin": "http://elsewhere.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ]:
        assert api.send("POST", "retain", {"content": "Planted."}, headers)[0] == status, headers
    assert space.brain.memories().total == 0
    assert api.send("GET", "/brain", headers={"Host": "elsewhere.example"})[0] == 421
    assert api.send("GET", "/brain", headers={"Sec-Fetch-Site": "cross-site"})[0] == 200
    for host in (own, own.replace("127.0.0.1", "localhost"), own.replace("127.0.0.1", "[::1]")):
        assert api.send("GET", "status", headers={"Host": host, "Origin": f"http://{host}"})[0] == 200


@pytest.mark.parametrize(("origin", "reaches"), [("http://elsewhere.example", False), ("http://localhost:8765", True)])
def test_websockets_pass_the_same_guard(origin, reaches):
    seen = []

    async def app(scope, receive, send):
        seen.append("reached")

    async def send(message):
        seen.append(message["type"])

    anyio.run(Guard(app, Access()), scope_of({"host": "localhost:8765", "origin": origin}, "websocket"), None, send)
    assert seen == ["reached" if reaches else "websocket.close"]


@pytest.mark.parametrize(
    ("host", "names"), [("0.0.0.0", ()), ("::", ()), ("", ()), ("192.0.2.7", ()), ("127.0.0.1", ["brain.example"])]
)
def test_any_address_but_loopback_needs_a_token(host, names, monkeypatch):
    with pytest.raises(UsageError, match=TOKEN_VARIABLE):
        Access.for_address(host, names)
    monkeypatch.setenv(TOKEN_VARIABLE, "sesame")
    access, bearer = Access.for_address(host, names), {"authorization": "Bearer sesame"}
    assert "sesame" not in repr(access)
    for name in ("192.0.2.7:8765", *names):
        access.check(scope_of({"host": name} | bearer, arrived_at="192.0.2.7"))
    with pytest.raises(HTTPException, match="421"):
        access.check(scope_of({"host": "elsewhere.example"} | bearer, arrived_at="192.0.2.7"))


def test_a_token_guards_all_but_the_dashboards_files(space):
    assert Access.for_address("::1").token is None
    with serving(space.brain, token="sesame") as api:
        for given, status in [("", 401), ("Bearer sesam", 401), ("Bearer é", 401), ("Basic sesame", 401)]:
            assert api.send("GET", "status", headers={"Authorization": given})[0] == status
        assert api.send("GET", "status", headers={"Authorization": "Bearer sesame"})[0] == 200
        assert [api.send("GET", path)[0] for path in ("/openapi.json", "/brain", "/brain/static/main.js")] == [
            401,
            200,
            200,
        ]


def test_a_request_is_limited_whether_or_not_it_declares_its_size(api):
    status, reply = api.send("POST", "retain", headers={"Content-Length": str(MAX_BODY_BYTES + 1)})
    assert (status, "4 MiB" in reply["error"]) == (413, True)
    assert api.send("POST", "retain", raw=iter([b" " * MAX_BODY_BYTES, b"{}"]))[0] == 413


@pytest.mark.slow
def test_the_program_serves_loopback_and_ends_cleanly(space):
    command = [PROGRAM, "serve", "--brain", space.brain.path, "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            assert url.startswith("http://127.0.0.1:")
            assert Api(url).get("status")["name"] == "brain"
            assert "another --port" in space.run("serve", "--port", url.rpartition(":")[2], expect=1)
        finally:
            server.send_signal(signal.SIGTERM)
        assert server.communicate(timeout=DEADLINE_S) == ("", "")
    assert server.returncode == 0
