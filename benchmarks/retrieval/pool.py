"""Makes a question set from records in MuSiQue's or HotpotQA's own format, by pooling their paragraphs."""

import argparse
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.harness import read_jsonl
from benchmarks.retrieval.corpora import Row

OWN_LABELS = Path(__file__).parents[2] / "training/labels/hotpotqa.json"
"""For questions of a copy that lacks their supporting facts: the places of the paragraphs that the answer needs."""


def paragraphs(record: Row, own_labels: Row) -> Iterator[tuple[str, str, bool]]:
    """Each title and text, and whether the answer needs it."""
    if "paragraphs" in record:
        yield from ((each["title"], each["paragraph_text"], each["is_supporting"]) for each in record["paragraphs"])
    else:
        supporting = {title for title, _ in record.get("supporting_facts", [])}
        for place, (title, sentences) in enumerate(record["context"]):
            yield title, "".join(sentences), title in supporting or place in own_labels.get(record.get("id"), [])


def pool(records: Iterable[Row], folder: Path) -> None:
    """A question without an answer gives only its paragraphs."""
    ids: dict[tuple[str, str], str] = {}
    questions, own_labels = [], json.loads(OWN_LABELS.read_bytes())
    for record in records:
        own = paragraphs(record, own_labels)
        numbered = [(ids.setdefault((title, text), str(len(ids))), is_gold) for title, text, is_gold in own]
        if (gold := [number for number, is_gold in numbered if is_gold]) and record.get("answerable", True):
            questions.append({"question": record["question"], "gold": gold})
    corpus = [{"id": number, "title": title, "text": text} for (title, text), number in ids.items()]
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in (("corpus", corpus), ("questions", questions)):
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def read_records(path: Path) -> list[Row]:
    return read_jsonl(path) if path.suffix == ".jsonl" else list(json.loads(path.read_bytes()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the set is written")
    parser.add_argument("files", type=Path, nargs="+", help="JSON arrays or JSON Lines, of a training split")
    options = parser.parse_args()
    pool((record for path in sorted(options.files) for record in read_records(path)), options.folder)
