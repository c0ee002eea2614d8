"""A scripted model server on loopback, which speaks OpenAI's chat and embeddings routes and Ollama's chat route."""

import json
import re
import threading
import time
import zlib
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL = "openai/scripted"
FOUNDING = re.compile(r"([A-Z]\w+ [A-Z]\w+) set up ([A-Z]\w+ Mill)")
"""The one kind of fact that the default script knows. The rules do not know it, so only a reply can bring it in."""


@dataclass
class Request:
    path: str
    body: dict
    authorization: str | None
    at: float = field(default_factory=time.monotonic)

    @property
    def text(self):
        """The last message."""
        return self.body["messages"][-1]["content"]


@dataclass
class Reply:
    """What a script returns when a plain string, or a value to send as JSON, is not enough."""

    content: str | None = ""
    finish: str = "stop"
    status: int = 200
    """With any other, `content` is the error's message."""
    headers: dict = field(default_factory=dict)
    usage: tuple[int, int] | None = None
    message: dict = field(default_factory=dict)
    """More fields of the message, such as `reasoning_content`."""
    body: dict | None = None
    """The whole response, in a provider's own form."""


def foundings(request):
    found = FOUNDING.findall(request.text)
    return {
        "nodes": [{"type": t, "name": n} for a, b in found for t, n in (("Person", a), ("Organization", b))],
        "edges": [{"type": "FOUNDED", "from": a, "to": b, "quote": f"{a} set up {b}"} for a, b in found],
    }


def word_counts(text, size=32):
    """A vector that is near for texts which share words."""
    slots = [zlib.crc32(word.encode()) % size for word in re.findall(r"\w+", text.lower())]
    return [float(slots.count(slot)) for slot in range(size)]


class LlmServer:
    """Set `script` to a function of a `Request`. For embeddings it is used only if it returns a `Reply`."""

    def __init__(self):
        self.requests, self.script = [], foundings
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def attach(self, brain, **compiler):
        """Make it a `Brain`'s LLM. Keywords are further `compiler` settings, such as `extractor="llm"`."""
        settings = {"llm_model": MODEL, "llm_api_base": self.url} | compiler
        brain.update_config({f"compiler.{key}": value for key, value in settings.items()})

    def answer(self, request):
        self.requests.append(request)
        is_chat = "messages" in request.body
        reply = self.script(request) if is_chat or self.script is not foundings else None
        if not isinstance(reply, Reply):
            reply = Reply(reply if isinstance(reply, str) else json.dumps(reply))
        if reply.body is not None:
            return reply, reply.body
        if reply.status != 200:
            return reply, {"error": {"message": reply.content}}
        asked, said = reply.usage or (len(json.dumps(request.body)) // 4, len(reply.content or "") // 4 * is_chat)
        usage = {"prompt_tokens": asked, "completion_tokens": said, "total_tokens": asked + said}
        common = {"model": request.body["model"], "usage": usage}
        message = {"role": "assistant", "content": reply.content, **reply.message}
        if request.path.endswith("/api/chat"):
            counts = {"prompt_eval_count": asked, "eval_count": said}
            return reply, {"message": message, "done": True, "done_reason": reply.finish, **counts}
        if is_chat:
            choice = {"index": 0, "finish_reason": reply.finish, "message": message}
            return reply, {"id": "1", "object": "chat.completion", "created": 1, "choices": [choice], **common}
        vectors = enumerate(map(word_counts, request.body["input"]))
        data = [{"object": "embedding", "index": index, "embedding": vector} for index, vector in vectors]
        return reply, {"object": "list", "data": data, **common}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.endswith("/api/show"):
            reply, payload = Reply(), {}
        else:
            reply, payload = self.server.owner.answer(Request(self.path, body, self.headers["Authorization"]))
        raw = json.dumps(payload).encode()
        try:
            self.send_response(reply.status)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": len(raw),
                **reply.headers,
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(raw)
        except ConnectionError:
            pass  # The client timed out or was killed, as the test meant it to.

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128
