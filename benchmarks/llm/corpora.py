"""The sets of documents. Each is compiled with each extractor, and its published tables are scored."""

import json
import shutil
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from benchmarks import extraction
from benchmarks.harness import read_jsonl, write_passages
from benchmarks.llm.labelled_set import LabelledSet, prompt_tokens, reply_tokens
from benchmarks.llm.recording import Recording
from brain_pipeline import BrainError
from brain_pipeline.core.terms import words
from brain_pipeline.domains.general import GENERAL
from brain_pipeline.extraction.context import Context
from brain_pipeline.extraction.extractors import configured_recipe, llm_recipe
from brain_pipeline.extraction.llm.extractor import LlmExtractor
from brain_pipeline.extraction.recipes import ExtractionStore, Text
from brain_pipeline.lake.store import Lake
from brain_pipeline.models.llm import Prompt
from brain_pipeline.models.llm.budget import add_usage
from brain_pipeline.pipeline.options import Options
from brain_pipeline.pipeline.report import compile_report
from brain_pipeline.pipeline.runner import Runner
from brain_pipeline.pipeline.stages import BUILD
from brain_pipeline.schema.documents import Chunk
from brain_pipeline.schema.facts import Facts

Row = dict[str, Any]

CHUNKS = "select c.*, title from chunks c join sources using (source_id) order by source_id, ordinal"
STATEMENTS = """select path, kind, quote, name as owner from statements join sources using (source_id)
                left join nodes on owner_id = nodes.canonical_id"""
HELD_OUT_DOCUMENTS = 100
"""The relation head was fitted to those before them."""


class Corpus(LabelledSet, ABC):
    group: str

    def __init__(self, work: Path, name: str, settings: Mapping[str, str]) -> None:
        super().__init__(work, name, {**settings, "lint.nli_model": "none"})
        self._texts: list[Text] = []

    @abstractmethod
    def score(self) -> Counter[str]: ...

    def prompts(self) -> list[Prompt]:
        return self._extractor().prompts(self.texts())

    def texts(self) -> list[Text]:
        """What the `llm` extractor reads, from a first compile that costs nothing."""
        if not self._texts:
            self._compile("local")
            for row in self.brain.sql(CHUNKS):
                chunk = Chunk.of(row)
                self._texts.append(Text(Context.of(chunk).key(chunk.text_key), row["title"], chunk.text, chunk))
            self._texts = list({text.key: text for text in self._texts}.values())
        return self._texts

    def measure(self, extractor: str, recording: Recording) -> Counter[str]:
        texts = self.texts()
        self._compile(extractor)
        bill = self._bill(texts, recording) if extractor != "local" else Counter[str]()
        return self.score() + bill + Counter(words=sum(len(text.text.split()) for text in texts))

    def _compile(self, extractor: str) -> None:
        """A backfill of the tables alone. The wiki, the index and Dagster's records would take most of the time."""
        self.brain.update_config({"compiler.extractor": extractor})
        runner = Runner(self.folder, Options(yes=True, replace_stale=True, allow_empty=True))
        with Lake(self.folder.lake).lock():
            for stage in BUILD:
                runner.run(stage)
        report = compile_report(runner, None)
        add_usage(self.spent, report.llm)
        if report.work_left:
            raise BrainError(f"{self.name} is not compiled whole. {' '.join(report.warnings)}")

    def _bill(self, texts: Sequence[Text], recording: Recording) -> Counter[str]:
        """As if nothing were stored. Each chunk has a part of its pack's reply, by its number of facts."""
        extractor, store, keys = self._extractor(), ExtractionStore(self.folder), [text.key for text in texts]
        used = store.get(configured_recipe(self.folder, GENERAL).id, keys)
        paid = store.get(llm_recipe(self.folder, GENERAL).id, keys)
        reply = 0.0
        for pack, prompt in zip(extractor.packs(texts), extractor.prompts(texts), strict=True):
            sizes = {text.key: _size(paid[text.key].facts) + 0.01 for text in pack}
            share = sum(size for key, size in sizes.items() if used[key].is_llm) / sum(sizes.values())
            # A pack that had to be halved has no reply of its own.
            reply += share * (reply_tokens(whole) if (whole := recording.reply(prompt)) else prompt.expected_tokens)
        sent = extractor.prompts([text for text in texts if used[text.key].is_llm])
        return Counter(prompt=prompt_tokens(sent), reply=round(reply))

    def _extractor(self) -> LlmExtractor:
        return LlmExtractor(self.folder, GENERAL, llm_recipe(self.folder, GENERAL), self.llm())


class Encyclopedia(Corpus):
    group = "Re-DocRED"

    def __init__(self, work: Path, settings: Mapping[str, str], file: Path, count: int) -> None:
        super().__init__(work, "redocred", settings)
        self._documents = extraction.read_documents(file)[-HELD_OUT_DOCUMENTS:][:count]
        write_passages(self._documents, self.inbox)

    def score(self) -> Counter[str]:
        counts = extraction.count(self._documents, extraction.found_facts(self.brain))
        return Counter({f"{kind} {name}": n for kind in ("entities", "relations") for name, n in counts[kind].items()})


class Minutes(Corpus):
    group = "minutes"

    def __init__(self, work: Path, settings: Mapping[str, str], team: Path, half: int) -> None:
        """Labelled files go to the halves 1 and 2 in turn, so that one can be tuned on and the other kept back."""
        super().__init__(work, f"minutes-{team.name}-{half}", settings)
        self._files = read_jsonl(team / "labels.jsonl")[half - 1 :: 2]
        self._people = json.loads((team / "people.json").read_bytes()) if (team / "people.json").exists() else []
        for file in self._files:
            (self.inbox / file["path"]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(team / "notes" / file["path"], self.inbox / file["path"])

    def score(self) -> Counter[str]:
        """A doubtful label is allowed and not required. A decision taken for a task, or the reverse, is not counted."""
        count, rows = Counter[str](), self.brain.sql(STATEMENTS)
        for file in self._files:
            for kind, other in (("decisions", "tasks"), ("tasks", "decisions")):
                found = [row for row in rows if (row["path"], f"{row['kind']}s") == (file["path"], kind)]
                for row in found:
                    is_right, is_other = (any(_states(row, label) for label in file[key]) for key in (kind, other))
                    count.update({f"{kind} found": is_right or not is_other, f"{kind} right": is_right})
                for label in (label for label in file[kind] if label["sure"]):
                    hits = [row for row in found if _states(row, label)]
                    count.update({f"{kind} gold": 1, f"{kind} recalled": bool(hits)})
                    if hits and label.get("owner"):
                        is_right = any(self._is_called(row["owner"] or "", label["owner"]) for row in hits)
                        count.update({"owner gold": 1, "owner right": is_right})
        return count

    def _is_called(self, found: str, name: str) -> bool:
        spellings = ([person["name"], *person["also"]] for person in self._people)
        ways = [name, *(way for own in spellings if name in own for way in own)]
        return any(len(word) > 2 and word in words(found) for way in ways for word in words(way))


def _states(row: Row, label: Row) -> bool:
    """Whether the quote holds half of the needle's runs of three words."""
    needle, quote = words(label["needle"]), f" {' '.join(words(row['quote']))} "
    runs = [f" {' '.join(needle[at : at + 3])} " for at in range(max(1, len(needle) - 2))]
    return 2 * sum(run in quote for run in runs) >= len(runs)


def _size(facts: Facts) -> int:
    return len({node.ref for node in facts.nodes}) + len(facts.edges) + len(facts.statements or ()) + len(facts.rejects)
