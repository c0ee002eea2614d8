"""Precision, recall and F1 of the time expressions that are found in dated texts.

    python -m benchmarks.times DOCS.jsonl

Each line has a `day`, a `text` and its `times`, each with its own `text` and `days`: the first and the last, or null
if it is no day, week, month or year. A time is right if it shares a word with a labelled one and has the same days.
One that shares a word with a label without days counts neither way.
"""

import argparse
from datetime import date
from pathlib import Path

from benchmarks.harness import read_jsonl
from brain_pipeline.core.terms import words
from brain_pipeline.times import find_times

_TELLING_NOTHING = {"the", "of", "in", "on"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    labelled = found = right = 0
    for document in read_jsonl(parser.parse_args().file):
        left = list(document["times"])
        labelled += sum(bool(label["days"]) for label in left)
        for time in find_times(document["text"], date.fromisoformat(document["day"])):
            own = set(words(time.quote)) - _TELLING_NOTHING
            alike = [label for label in left if not own.isdisjoint(words(label["text"]))]
            if same := [label for label in alike if label["days"] == [str(time.first_day), str(time.last_day)]]:
                left.remove(same[0])
            right += bool(same)
            found += bool(same) or all(label["days"] for label in alike)
    precision, recall, f1 = right / found, right / labelled, 2 * right / (found + labelled)
    print(f"{labelled} times: precision {precision:.2f}, recall {recall:.2f}, F1 {f1:.2f}")


if __name__ == "__main__":
    main()
