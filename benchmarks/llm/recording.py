"""Records an LLM's replies in a folder, and replays them.

A request is named after a digest of its messages. Its reply is `replies/NAME.json`, and holds the model's text alone.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from brain_pipeline import BrainError
from brain_pipeline.core.hashing import digest
from brain_pipeline.models.llm import Llm, Prompt


class Recording:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def reply(self, prompt: Prompt) -> str | None:
        path = self._reply_file(prompt)
        return path.read_text(encoding="utf-8") if path.exists() else None

    def write_requests(self, prompts: Sequence[Prompt]) -> int:
        """Write out those that have no reply, for a model that is asked elsewhere. Returns their number."""
        missing = [prompt for prompt in prompts if self.reply(prompt) is None]
        for prompt in missing:
            parts = {"system message": prompt.instructions, "user message": prompt.text}
            parts["reply schema"] = json.dumps(prompt.schema)
            text = "\n".join(f"######## {name}\n{part}\n" for name, part in parts.items())
            _write(self.folder / "requests" / f"{_name(prompt)}.txt", text)
        return len(missing)

    @contextmanager
    def playing(self, *, may_call: bool) -> Iterator[None]:
        """Meanwhile every `Llm` answers from the recording. If it may, it asks its model the rest, and records that."""
        send = Llm.send

        def replay(llm: Llm, prompt: Prompt, parse: Callable[[str], Any], **options: Any) -> Any:
            if (reply := self.reply(prompt)) is not None:
                try:
                    return parse(reply)
                except ValueError as error:
                    raise BrainError(f"{self._reply_file(prompt)} is no answer: {error}. Mend or delete it.") from None
            if not may_call:
                raise BrainError(f"{self._reply_file(prompt)} is missing. Give --model, or --write-requests.")
            reply, answer = send(llm, prompt, lambda reply: (reply, parse(reply)), **options)
            _write(self._reply_file(prompt), reply)
            return answer

        with patch.object(Llm, "send", replay):
            yield

    def _reply_file(self, prompt: Prompt) -> Path:
        return self.folder / "replies" / f"{_name(prompt)}.json"


def _name(prompt: Prompt) -> str:
    return f"{prompt.purpose}-{digest(prompt.instructions, prompt.text)[:12]}"


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
