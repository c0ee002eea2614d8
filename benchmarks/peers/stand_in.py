"""An OpenAI-style server on loopback that answers at once, and gives both products the same facts in their own format.

A name is a run of capitalised words, and a relation joins two names that follow each other in a sentence. A vector is
the sum of a text's hashed words.
"""

import base64
import json
import re
import threading
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from typing import Any

import numpy as np

DIMENSIONS = 384
DESCRIPTION_CHARS = 200
SUMMARY_CHARS = 1000

_OPENERS = """A After Also Although An And Are As At Before Both But By Did Do Does During For From He Her His However
In Is It Its Of On She That The Their There These They This To Was Were What When Where Which While Who With""".split()
_NAME = re.compile(rf"\b(?!(?:{'|'.join(_OPENERS)})\b)[A-Z]\w{{2,}}(?: [A-Z]\w+)*")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")


@dataclass
class Facts:
    names: dict[str, str] = field(default_factory=dict)
    """Each with the first sentence that holds it."""
    relations: dict[tuple[str, str], tuple[str, str]] = field(default_factory=dict)
    """Each with its sentence, and the words from one name to the other."""


def facts_in(text: str) -> Facts:
    """Each sentence is read alone, so it matters little how a product cuts or packs its chunks."""
    facts = Facts()
    for sentence in _SENTENCE_END.split(text):
        found = list(_NAME.finditer(sentence))
        for name in found:
            facts.names.setdefault(name[0], sentence)
        for first, second in pairwise(found):
            if first[0] != second[0]:
                ends = min(first[0], second[0]), max(first[0], second[0])
                facts.relations.setdefault(ends, (sentence, sentence[first.start() : second.end()]))
    return facts


def vector(text: str) -> np.ndarray:
    hashes = np.array([zlib.crc32(word.encode()) for word in {"", *re.findall(r"\w{3,}", text.lower())}])
    summed = np.bincount(hashes % DIMENSIONS, np.where(hashes >> 31, 1.0, -1.0), DIMENSIONS) + 1e-3
    return (summed / np.linalg.norm(summed)).astype("<f4")


class StandIn:
    def __init__(self, url: str) -> None:
        self.url, self._lock = url, threading.Lock()
        self._counts: Counter[str] = Counter()
        self._given = Facts()

    def take_counts(self) -> dict[str, int]:
        """What was asked, and how many distinct facts were given, since the last time."""
        counts = {**self._counts, "names": len(self._given.names), "relations": len(self._given.relations)}
        self._counts, self._given = Counter(), Facts()
        return counts

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        with self._lock:
            return {"model": request["model"]} | (self._chat if "messages" in request else self._embed)(request)

    def _chat(self, request: dict[str, Any]) -> dict[str, Any]:
        messages, form = [message["content"] for message in request["messages"]], request.get("response_format")
        size, reply = sum(map(len, messages)) + len(json.dumps(form) if form else ""), self._reply(messages[-1])
        self._counts.update(chat_calls=1, prompt_chars=size)
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": reply}}
        return {"id": "1", "object": "chat.completion", "created": 1, "choices": [choice], **_usage(size, len(reply))}

    def _embed(self, request: dict[str, Any]) -> dict[str, Any]:
        texts, is_packed = request["input"], request.get("encoding_format") == "base64"
        self._counts.update(embedding_calls=1, embedded_texts=len(texts))
        rows = (base64.b64encode(row).decode() if is_packed else row.tolist() for row in map(vector, texts))
        data = [{"object": "embedding", "index": index, "embedding": row} for index, row in enumerate(rows)]
        return {"object": "list", "data": data, **_usage(sum(map(len, texts)), 0)}

    def _reply(self, prompt: str) -> str:
        if prompt.startswith("Title: "):
            return _as_json(self._give(re.sub(r"(?m)^Title: ", "", prompt)))
        if text := _between(prompt, "---Input Text---\n```\n", "\n```"):
            return _as_records(self._give(text))
        if "Based on the last extraction task" in prompt:
            return _as_records(Facts())
        if descriptions := _between(prompt, "Description List:\n\n```\n", "\n```"):
            return " ".join(re.sub(r'"Description":|[{}"\\]', "", descriptions).split())[:SUMMARY_CHARS]
        if question := _between(prompt, "User Query: ", "\n\n---Output---"):
            themes, names = re.findall(r"\b[a-z]{5,}", question)[:4], list(facts_in(question).names)
            return json.dumps({"high_level_keywords": themes, "low_level_keywords": names})
        raise ValueError(f"the stand-in does not know this prompt: {prompt[:200]!r}")

    def _give(self, text: str) -> Facts:
        facts = facts_in(text)
        self._given.names |= facts.names
        self._given.relations |= facts.relations
        return facts


@contextmanager
def running_stand_in() -> Iterator[StandIn]:
    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            body = json.dumps(stand_in.answer(request)).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    with Server(("127.0.0.1", 0), Handler) as server:
        stand_in = StandIn(f"http://127.0.0.1:{server.server_port}/v1")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield stand_in
        finally:
            server.shutdown()


def _as_json(facts: Facts) -> str:
    edges = [
        {"type": "RELATED_TO", "from": start, "to": end, "quote": quote}
        for (start, end), (_, quote) in facts.relations.items()
    ]
    return json.dumps({"nodes": [{"type": "Concept", "name": name} for name in facts.names], "edges": edges})


def _as_records(facts: Facts) -> str:
    """LightRAG's format, in which each fact has a description."""
    rows = [("entity", name, "Concept", sentence[:DESCRIPTION_CHARS]) for name, sentence in facts.names.items()]
    rows += (("relation", *ends, "related", said[:DESCRIPTION_CHARS]) for ends, (said, _) in facts.relations.items())
    return "\n".join([*map("<|#|>".join, rows), "<|COMPLETE|>"])


def _between(text: str, start: str, end: str) -> str | None:
    _, found, rest = text.rpartition(start)
    return rest.rpartition(end)[0] if found else None


def _usage(prompt_chars: int, reply_chars: int) -> dict[str, Any]:
    asked, said = prompt_chars // 4 + 1, reply_chars // 4
    return {"usage": {"prompt_tokens": asked, "completion_tokens": said, "total_tokens": asked + said}}
