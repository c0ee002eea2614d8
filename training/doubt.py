"""For each threshold of the `hybrid` extractor: the share of the text that it sends, and of the local mistakes in it.

    python -m training.doubt --redocred dev_revised.json --minutes MINUTES

Each threshold in `extraction/doubt.py` and `claims/llm.py` is the listed one that sends nearest a third of the text.
No LLM is asked, and none of the text is in the sets on which the extractors are measured.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks import extraction
from brain_pipeline import Brain
from brain_pipeline.claims import compare
from brain_pipeline.claims.comparison import comparison
from brain_pipeline.claims.head import RELATIONS
from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.extraction.doubt import doubt
from brain_pipeline.models.embedding.states import token_states
from brain_pipeline.statements.classifier import classify_by_head
from brain_pipeline.statements.doubt import statement_chances
from training.claims.examples import written
from training.statement_labels import WRITTEN, Example, examples

CALIBRATION_DOCUMENTS = slice(360, 400)
EVERY_NTH_CHUNK = 4
HEAD_EDGES = """select path, confidence from extractions join sources using (source_id)
                where kind = 'edge' and model_id != 'rules'"""


class Unit(NamedTuple):
    doubt: float
    size: int
    mistakes: int


def of_relations(file: Path, work: Path) -> Iterator[Unit]:
    documents = extraction.read_documents(file)[CALIBRATION_DOCUMENTS]
    brain = extraction.prepare(work, documents, None, [])
    brain.compile()
    found, edges = extraction.found_facts(brain), brain.sql(HEAD_EDGES)
    for document in documents:
        count = extraction.count([document], found)["relations"]
        chances = [edge["confidence"] for edge in edges if edge["path"] == f"{document['id']}.md"]
        mistakes = count["found"] - count["right"] + count["gold"] - count["recalled"]
        yield Unit(doubt(document["text"], chances), len(document["text"]), mistakes)


def of_statements(minutes: Path, brain: BrainFolder) -> Iterator[Unit]:
    """The head was fitted to these, so it errs less here than it will elsewhere."""
    by_chunk: dict[int, list[Example]] = defaultdict(list)
    for example in examples(minutes):
        if example.origin != WRITTEN and not example.is_sampled:
            by_chunk[id(example.candidate.line.chunk)].append(example)
    for own in list(by_chunk.values())[::EVERY_NTH_CHUNK]:
        chunk = own[0].candidate.line.chunk
        judged = classify_by_head([each.candidate for each in own], token_states)
        stated = ([label for label in each.labels if label["kind"] in ("decision", "task")] for each in own)
        mistakes = sum(
            not labels if judgement else any(label["sure"] for label in labels)
            for judgement, labels in zip(judged, stated, strict=True)
        )
        yield Unit(doubt(chunk.text, *statement_chances(brain, [chunk])), len(chunk.text), mistakes)


def of_claims(brain: BrainFolder) -> Iterator[Unit]:
    listed = list(written("held_out"))
    pairs = [each.claims for each in listed]
    for each, pair, found in zip(listed, pairs, compare(pairs, brain), strict=True):
        allowed = {comparison(*pair, [own == name for name in RELATIONS]).verdict for own in each.relations}
        yield Unit(1 - found.confidence, 1, found.verdict not in allowed)


def report(name: str, units: Sequence[Unit], thresholds: Sequence[float]) -> None:
    print(f"{name}: {len(units)} units, {sum(unit.mistakes for unit in units)} mistakes")
    for threshold in thresholds:
        sent = [unit for unit in units if unit.doubt >= threshold]
        text, mistakes = (sum(unit[at] for unit in sent) / sum(unit[at] for unit in units) for at in (1, 2))
        print(f"  from a doubt of {threshold}: {text:.0%} of the text, {mistakes:.0%} of the mistakes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--redocred", type=Path, required=True)
    parser.add_argument("--minutes", type=Path, required=True, help="a folder for each team, with its files in notes/")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        report("relations", list(of_relations(options.redocred, Path(scratch))), (0.5, 1, 1.5, 2, 2.5, 3))
        brain = BrainFolder.open(Brain.init(Path(scratch) / "heads").path)
        report("statements", list(of_statements(options.minutes, brain)), (0.1, 0.2, 0.3, 0.4, 0.5, 0.75, 1))
        report("claims", list(of_claims(brain)), (0.05, 0.1, 0.15, 0.2, 0.3, 0.4))


if __name__ == "__main__":
    main()
