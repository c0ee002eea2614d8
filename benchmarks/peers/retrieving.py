"""`BRAIN QUESTION...`: what each retrieval costs, in a process that holds no stand-in."""

import json
import sys
import time

from brain_pipeline import Brain

PASSAGES = 20
"""As many as LightRAG returns."""


def main(path: str, *questions: str) -> None:
    brain, rows = Brain(path), []
    for question in questions:
        started = time.process_time()
        found = brain.query(question, k=PASSAGES, answer=False)
        rows.append({"cpu_s": time.process_time() - started, "passages": len(found.citations)})
        if found.warnings:
            raise SystemExit(f"the search was not a whole one: {found.warnings}")
    print(json.dumps(rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
