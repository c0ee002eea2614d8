"""Query latency over HTTP for many clients at once: at rest, through a compile, and through a rollback."""

import argparse
import http.client
import json
import os
import statistics
import subprocess
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

from benchmarks.harness import PROGRAM, read_jsonl, run_brain, write_passages

NEW_WORD = "zebrafinchery"


class Client:
    def __init__(self, url: str) -> None:
        self._connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=3600)

    def ask(self, route: str, body: object = None, **query: object) -> Any:
        method, payload = ("GET", None) if body is None else ("POST", json.dumps(body))
        path = f"/api/brain/{route}?{urlencode(query)}"
        self._connection.request(method, path, payload, {"Content-Type": "application/json"})
        reply = self._connection.getresponse()
        answer = json.loads(reply.read())
        if reply.status != http.HTTPStatus.OK:
            raise RuntimeError(f"{route} answered {reply.status}: {answer['error']}")
        return answer

    def close(self) -> None:
        self._connection.close()


@contextmanager
def served(home: Path, brain: Path) -> Iterator[str]:
    """The URL of a real `brain serve`, once it is warm."""
    command = [PROGRAM, "serve", "--brain", brain, "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | {"BRAIN_HOME": str(home)}) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            with closing(Client(url)) as client:
                while client.ask("status")["models_loading"]:
                    time.sleep(0.2)
            yield url
        finally:
            server.terminate()


class Crowd:
    """Clients that each ask, pause, and ask again. An answer without a citation counts as an error."""

    def __init__(self, url: str, questions: list[str], size: int, pause_s: float) -> None:
        self.phase, self.errors, self.latencies_ms = "at rest", [], defaultdict(list)
        self._url, self._pause_s, self._done = url, pause_s, threading.Event()
        self._threads = [threading.Thread(target=self._ask, args=(questions[n::size],)) for n in range(size)]
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        self._done.set()
        for thread in self._threads:
            thread.join()

    def _ask(self, questions: list[str]) -> None:
        with closing(Client(self._url)) as client:
            for question in cycle(questions):
                phase, started = self.phase, time.perf_counter()
                try:
                    if not client.ask("query", q=question, k=5)["citations"]:
                        self.errors.append(f"nothing was found for {question}")
                except (OSError, RuntimeError, http.client.HTTPException) as error:
                    self.errors.append(str(error))
                self.latencies_ms[phase].append(1000 * (time.perf_counter() - started))
                if self._done.wait(self._pause_s):
                    return


def finds_new_word(client: Client) -> bool:
    return any(NEW_WORD in found["text"] for found in client.ask("query", q=NEW_WORD)["citations"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="JSON Lines with id, title and text")
    parser.add_argument("--passages", type=int, default=1000)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--pause", type=float, default=0.25, help="seconds between a client's questions")
    parser.add_argument("--models", action="store_true", help="use the default models")
    options = parser.parse_args()
    rows = read_jsonl(options.corpus)[: options.passages]
    questions = [" ".join(row["text"].split()[:10]) for row in rows]
    with tempfile.TemporaryDirectory() as scratch:
        home, notes, brain = (Path(scratch, name) for name in ("home", "notes", "brain"))
        write_passages(rows, notes)
        run_brain(home, "init", brain, "--source", notes, *([] if options.models else ["--no-models"]))
        first = run_brain(home, "compile", "--brain", brain).result["snapshot"]
        with (
            served(home, brain) as url,
            closing(Crowd(url, questions, options.clients, options.pause)) as crowd,
        ):
            time.sleep(10)
            write_passages([row | {"text": f"{row['text']} See {NEW_WORD}."} for row in rows[::20]], notes)
            crowd.phase = "compile"
            with closing(Client(url)) as client:
                client.ask("compile", {})
                assert finds_new_word(client), "the server did not follow the compile"
            crowd.phase = "rollback"
            run_brain(home, "rollback", "--to", first, "--brain", brain)
            with closing(Client(url)) as client:
                assert not finds_new_word(client), "the server did not follow the rollback"
    print(f"{len(rows)} passages, {options.clients} clients, {len(crowd.errors)} errors")
    for phase, times in crowd.latencies_ms.items():
        median, p95 = statistics.median(times), statistics.quantiles(times, n=20)[-1]
        print(
            f"{phase:<9} {len(times):6} queries  median {median:6.1f} ms  p95 {p95:6.1f} ms  max {max(times):6.0f} ms"
        )
    if crowd.errors:
        raise SystemExit(crowd.errors[0])


if __name__ == "__main__":
    main()
