"""Counts how often a later decision is rightly and wrongly taken to supersede an earlier one."""

import argparse
import os
import tempfile
from collections import Counter
from datetime import date
from pathlib import Path

from brain_pipeline import Brain
from brain_pipeline.claims import Claim, Verdict, compare
from brain_pipeline.claims.commitment import Commitment
from brain_pipeline.claims.commitments import compare_commitments
from brain_pipeline.config.folder import BrainFolder

LABELS = Path(__file__).parent / "labels" / "reversals.txt"
DAYS = date(2026, 3, 2), date(2026, 4, 6)


def superseded(rows: list[list[str]], brain: BrainFolder) -> Counter[str]:
    """By label."""
    counts = Counter[str]()
    for label, heading, *texts in rows:
        earlier, later = (Commitment(Claim(*said), "decision", "en", heading) for said in zip(texts, DAYS, strict=True))
        found = compare_commitments(earlier, later, lambda *claims: compare([claims], brain)[0])
        counts[label] += found.verdict is Verdict.CHANGE
    return counts


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    rows = [line.split("|") for line in LABELS.read_text(encoding="utf-8").splitlines() if not line.startswith("#")]
    totals = Counter(label for label, *_ in rows)
    for name, settings in (("Default models", {}), ("No models", {"lint.nli_model": "none"})):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["BRAIN_HOME"], root = folder, Path(folder) / "brain"
            Brain.init(root, settings=settings)
            counts = superseded(rows, BrainFolder.open(root))
        print(f"{name}: {counts['yes']} of {totals['yes']} reversals, {counts['no']} of {totals['no']} look-alikes")


if __name__ == "__main__":
    main()
