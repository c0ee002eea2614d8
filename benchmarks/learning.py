"""Precision and recall of what learning keeps and offers, by the head and by the rules. docs/quality.md has the data.

    python -m benchmarks.learning DATA CLONES

DATA has `notes/` and `conversations/chats.jsonl`. CLONES has a clone of each repository in the labels, as OWNER/NAME.
A message that is labelled `perhaps` may be kept, and need not be.
"""

import argparse
import subprocess
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.harness import read_jsonl
from brain_pipeline.config.sections.memory import MemorySection
from brain_pipeline.memory.local_candidates import draft_locally
from brain_pipeline.memory.scores import score
from brain_pipeline.schema.events import StoredEvent
from brain_pipeline.statements.method import HEAD, RULES

LABELS = Path(__file__).parent / "labels" / "learning.jsonl"
LEVELS = {"kept": MemorySection().promote_score, "kept or offered": MemorySection().reject_score}


@cache
def turns(data: Path) -> dict[tuple[str, str], str]:
    """Without the captions of shared photos, which nobody typed."""
    chats = read_jsonl(data / "conversations/chats.jsonl")
    return {
        (chat["id"], turn["id"]): turn["text"].partition(" (Shares ")[0] for chat in chats for turn in chat["turns"]
    }


def text_of(row: dict[str, Any], data: Path, clones: Path) -> str:
    if row["origin"] == "minutes":
        return (data / "notes" / row["path"]).read_bytes().decode()[row["start"] : row["end"]]
    if row["origin"] == "chats":
        return turns(data)[row["chat"], row["turn"]]
    return subprocess.check_output(
        ["git", "-C", clones / row["repo"], "log", "-1", "--format=%B", row["commit"]], text=True
    )


def best_score(text: str, origin: str, method: str) -> float:
    source = "commit" if origin == "commits" else "conversation"
    event = StoredEvent.model_construct(source=source, ref="", action="created", at=datetime.now(UTC), text=text)
    return max((score(draft, 0).value for draft in draft_locally([event], method)), default=0)


def rates(rows: list[dict[str, Any]], method: str, least: float) -> str:
    found = [row["lasting"] for row in rows if row[method] >= least]
    wanted = sum(row["lasting"] == "yes" for row in rows)
    return f"{len(found) - found.count('no')} right of {len(found)}, {found.count('yes')} found of {wanted}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("clones", type=Path)
    arguments = parser.parse_args()
    rows = list(read_jsonl(LABELS))
    for row in rows:
        text = text_of(row, arguments.data, arguments.clones)
        row |= {method: best_score(text, row["origin"], method) for method in (HEAD, RULES)}
    for origin in ("minutes", "chats", "commits", None):
        own = [row for row in rows if origin in (None, row["origin"])]
        for method in (HEAD, RULES):
            for level, least in LEVELS.items():
                print(f"{origin or 'all'} ({len(own)}), {method}, {level}: {rates(own, method, least)}")


if __name__ == "__main__":
    main()
