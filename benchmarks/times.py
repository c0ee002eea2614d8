"""Precision, recall and F1 of the time expressions that are found in dated texts.

    python -m benchmarks.times DOCS.jsonl
    python -m benchmarks.times Specs/DateTime/Spanish/DateTimeModel.json --language es --half 1

Each line has a `day`, a `text` and its `times`, each with its own `text` and `days`: the first and the last, or null
if it is no day, week, month or year. A time is right if it shares a word with a labelled one and has the same days.
One that shares a word with a label without days counts neither way.

A `.json` file is a model specification of microsoft/Recognizers-Text. Where it allows two readings, either is right.
`--half` keeps the texts whose SHA-256 begins with an even byte (0) or an odd one (1), so that one half can stay unseen.
"""

import argparse
import hashlib
import json
import re
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from benchmarks.harness import read_jsonl
from brain_pipeline.core.terms import words
from brain_pipeline.times import find_times

_TELLING_NOTHING = {"the", "of", "in", "on", "el", "la", "de", "del", "en"}
_ONE_UNIT = re.compile(r"[\dX]{4}(?:-[\dX]{2}(?:-\d\d)?|-W\d\d|-WXX-\d)?")


def documents(file: Path) -> Iterator[dict[str, Any]]:
    """Each time has `readings`: the pairs of days that are right."""
    if file.suffix != ".json":
        for document in read_jsonl(file):
            yield document | {
                "times": [each | {"readings": [*filter(None, [each["days"]])]} for each in document["times"]]
            }
        return
    for case in json.loads(file.read_text(encoding="utf-8-sig")):
        if day := case.get("Context", {}).get("ReferenceDateTime"):
            times = [{"text": each["Text"], "readings": list(_readings(each))} for each in case["Results"]]
            yield {"day": day[:10], "text": case["Input"], "times": times}


def _readings(result: dict[str, Any]) -> Iterator[list[str]]:
    """The specification ends a period on the day after its last."""
    for value in (result.get("Resolution") or {}).get("values", []):
        if "Mod" in value or not _ONE_UNIT.fullmatch(value.get("timex", "")):
            continue
        if value["type"] == "date" and value["value"][0].isdigit():
            yield [value["value"]] * 2
        elif value["type"] == "daterange" and "end" in value:
            yield [value["start"], str(date.fromisoformat(value["end"]) - timedelta(1))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--language", default="en")
    parser.add_argument("--half", type=int, choices=(0, 1))
    arguments = parser.parse_args()
    labelled = found = right = 0
    for document in documents(arguments.file):
        if arguments.half not in (None, hashlib.sha256(document["text"].encode()).digest()[0] % 2):
            continue
        left = list(document["times"])
        labelled += sum(bool(label["readings"]) for label in left)
        for time in find_times(document["text"], date.fromisoformat(document["day"]), arguments.language):
            own = set(words(time.quote)) - _TELLING_NOTHING
            alike = [label for label in left if not own.isdisjoint(words(label["text"]))]
            if same := [label for label in alike if [str(time.first_day), str(time.last_day)] in label["readings"]]:
                left.remove(same[0])
            right += bool(same)
            found += bool(same) or all(label["readings"] for label in alike)
    precision, recall, f1 = right / found, right / labelled, 2 * right / (found + labelled)
    print(f"{labelled} times: precision {precision:.2f}, recall {recall:.2f}, F1 {f1:.2f}")


if __name__ == "__main__":
    main()
