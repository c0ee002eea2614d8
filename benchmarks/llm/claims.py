"""Labelled pairs of sentences, given to the judges of claims as lint would give them once it has paired them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from benchmarks.harness import read_jsonl
from benchmarks.llm.labelled_set import LabelledSet, prompt_tokens, reply_tokens
from benchmarks.llm.recording import Recording
from brain_pipeline import BrainError
from brain_pipeline.claims import Claim, Verdict, compare
from brain_pipeline.claims.llm import LlmJudge, is_unsure
from brain_pipeline.core.hashing import digest
from brain_pipeline.models.llm import Prompt


class ClaimPairs(LabelledSet):
    group = "pairs"

    def __init__(self, work: Path, settings: Mapping[str, str], files: Sequence[Path], lines: int) -> None:
        super().__init__(work, "pairs", settings)
        rows = [row for file in files for row in read_jsonl(file)[:lines]]
        self._labels = {(_claim(row["a"]), _claim(row["b"])): row["label"] == "contradiction" for row in rows}

    def prompts(self) -> list[Prompt]:
        return LlmJudge(self.folder, self.llm()).prompts(list(self._labels))

    def measure(self, extractor: str, recording: Recording) -> Counter[str]:
        """For `llm`, the LLM judges every pair. A brain never has it do that."""
        pairs, count = list(self._labels), Counter[str]()
        found = dict(zip(pairs, compare(pairs, self.folder), strict=True))
        if extractor != "local":
            judge = LlmJudge(self.folder, llm := self.llm())
            if len(answers := dict(judge.judge(pairs))) < len(pairs):
                raise BrainError(f"not every pair was judged: {' '.join(llm.problems)}")
            sent = [pair for pair in pairs if extractor == "llm" or is_unsure(found[pair])]
            found |= {pair: answers[pair] for pair in sent}
            replies = sum(reply_tokens(recording.reply(prompt) or "{}") for prompt in self.prompts())
            count.update(prompt=prompt_tokens(judge.prompts(sent)), reply=replies * len(sent) // len(pairs))
        for pair, is_gold in self._labels.items():
            is_found = found[pair].verdict == Verdict.CONFLICT
            own = {"found": is_found, "gold": is_gold, "right": is_found and is_gold, "recalled": is_found and is_gold}
            count.update({f"contradictions {name}": value for name, value in own.items()})
            count.update(words=sum(len(claim.text.split()) for claim in pair))
        return count


def _claim(text: str) -> Claim:
    return Claim(text, content_hash=digest(text), is_description=True)
