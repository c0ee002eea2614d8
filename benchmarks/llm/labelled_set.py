"""What the labelled sets share: a brain of their own, and a way to count tokens."""

import json
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from brain_pipeline import Brain
from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.models.llm import Llm, Prompt, json_object
from brain_pipeline.schema.reports import LlmUsage


class LabelledSet:
    def __init__(self, work: Path, name: str, settings: Mapping[str, str]) -> None:
        """The brain is kept between runs, so that the local models read each text once."""
        root, defaults = work / name, work / f"{name}.toml"
        if not defaults.exists():
            Brain.init(root)
            shutil.copy(root / "config.toml", defaults)
        shutil.copy(defaults, root / "config.toml")
        self.name, self.brain, self.inbox = name, Brain(root), root / "raw" / "inbox"
        self.brain.update_config(settings)
        self.spent = LlmUsage()
        """What was sent to a model in this run, as its provider counts it."""
        shutil.rmtree(self.inbox)
        self.inbox.mkdir()

    @property
    def folder(self) -> BrainFolder:
        return BrainFolder.open(self.brain.path)

    def llm(self, *, yes: bool = True) -> Llm:
        return Llm(self.folder, yes=yes, usage=self.spent)


def prompt_tokens(prompts: Iterable[Prompt]) -> int:
    return sum(_tokens(part) for prompt in prompts for part in prompt.parts)


def reply_tokens(reply: str) -> int:
    """Of its JSON, on one line."""
    return _tokens(json.dumps(json_object(reply), ensure_ascii=False, separators=(",", ":")))


def _tokens(text: str) -> int:
    """By the `cl100k_base` tokenizer that litellm ships, whatever the model."""
    import litellm

    return len(litellm.encode(text=text))
