"""Who may talk to the server. Every request and websocket passes here before any route sees it.

Binding loopback is not enough: any web page can send requests there, and can point its own name there to read replies.
"""

import hmac
import ipaddress
import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from brain_pipeline.core.errors import UsageError
from brain_pipeline.server import DASHBOARD, TOKEN_VARIABLE

MAX_BODY_BYTES = 4 << 20
LOOPBACK_NAMES = frozenset({"localhost", "127.0.0.1", "::1"})
REPLY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_POLICY_VIOLATION = 1008


@dataclass(frozen=True)
class Access:
    hosts: frozenset[str] = LOOPBACK_NAMES
    """The names that a request may call the server by, besides the address at which it arrived."""
    token: str | None = field(default=None, repr=False)

    @classmethod
    def for_address(cls, host: str, other_names: Iterable[str] = ()) -> Self:
        """The rules for listening on `host`. Whatever reaches beyond this machine needs the token."""
        names = {_place(name)[0] or name for name in (host, *other_names)}
        token = os.environ.get(TOKEN_VARIABLE, "").strip() or None
        if token is None and (public := sorted(name for name in names if not is_loopback(name))):
            raise UsageError(
                f"other machines could reach the brain at {public[0] or 'every address'}, so it needs a token. "
                f"Set {TOKEN_VARIABLE} to a long random text, such as the output of `openssl rand -hex 32`."
            )
        return cls(LOOPBACK_NAMES | names, token)

    def check(self, scope: Scope) -> None:
        headers, is_page = Headers(scope=scope), _is_page(scope["path"])
        hosts = self.hosts | {scope["server"][0]} if scope.get("server") else self.hosts
        name, port = _place(",".join(headers.getlist("host")))
        if not name or name not in hosts:
            raise HTTPException(
                421, "the server does not answer to this Host. Name it with `brain serve --allow-host`."
            )
        origins = [_place(origin.partition("://")[2]) for origin in headers.getlist("origin")]
        # A browser sends no Origin for an image or a link, but it does say that another site asked.
        is_led_here = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_page
        if is_led_here or any(other not in hosts or other_port != port for other, other_port in origins):
            raise HTTPException(403, "pages of another origin cannot use this server. Call it from a program.")
        if self.token and not is_page and not _bears(headers, self.token):
            remedy = f"Send the server's {TOKEN_VARIABLE} as `Authorization: Bearer TOKEN`."
            raise HTTPException(401, f"the token is missing or wrong. {remedy}", {"WWW-Authenticate": "Bearer"})
        if (length := headers.get("content-length", "")).isdecimal():
            _check_size(int(length))


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            _check_size(received)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(REPLY_HEADERS)
            await send(message)

        try:
            self._access.check(scope)
        except HTTPException as refusal:
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
            body = json.dumps({"error": refusal.detail})
            reply = Response(body, refusal.status_code, refusal.headers, "application/json")
            return await reply(scope, receive, send_with_headers)
        return await self._app(scope, receive_within_limit, send_with_headers)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _is_page(path: str) -> bool:
    """The dashboard's own files hold no data, and must load before they can ask for the token."""
    return path in ("/", DASHBOARD) or path.startswith(f"{DASHBOARD}/")


def _place(authority: str) -> tuple[str, int | None]:
    """The name and port of `name:port`. The name is empty for any other text."""
    try:
        parts = urlsplit(f"//{authority}")
        return (parts.hostname or "", parts.port) if parts.netloc == authority and "@" not in authority else ("", None)
    except ValueError:
        return "", None


def _bears(headers: Headers, token: str) -> bool:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    return hmac.compare_digest(given.strip().encode("latin-1"), os.fsencode(token)) and scheme.lower() == "bearer"


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise HTTPException(413, f"the request is larger than {MAX_BODY_BYTES >> 20} MiB. Send it in several parts.")
