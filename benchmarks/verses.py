"""Recall of scripture references: `python -m benchmarks.verses DOCS`.

DOCS is JSON Lines. Each line has a `text`, and in `verses` the ids that it cites, such as `verse:43:3:16`.
"""

import argparse
import json
import time
from pathlib import Path

from brain_pipeline.domains.tj import TJ
from brain_pipeline.domains.tj.references import find_passages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("docs", type=Path)
    with parser.parse_args().docs.open(encoding="utf-8") as lines:
        documents = list(map(json.loads, lines))
    labelled = found = sure = 0
    began = time.process_time()
    for document in documents:
        passages, wanted = list(find_passages(document["text"])), set(document["verses"])
        certain = [passage for passage in passages if passage.confidence >= TJ.nodes["Verse"].threshold]
        labelled += len(wanted)
        found += len(wanted & {verse.id for passage in passages for verse in passage.verses})
        sure += len(wanted & {verse.id for passage in certain for verse in passage.verses})
    print(f"{len(documents):,} documents, {labelled:,} labelled verses, {time.process_time() - began:.1f} CPU s")
    print(f"recall {found / labelled:.3f}; at or above the threshold {sure / labelled:.3f}")


if __name__ == "__main__":
    main()
