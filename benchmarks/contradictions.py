"""Precision and recall of the contradiction check on labelled sentence pairs.

    python -m benchmarks.contradictions PAIRS.jsonl... [--limit N] [--keep DIR]

Each line has the sentences `a` and `b` and a `label`; every label but `contradiction` counts as none. A pair whose
`b` opens with a name becomes two notes titled after it, and all of them are compiled as one brain with the rules and
the default NLI model and embedder. Pairs that share a word of their names with an earlier one are left out, so that no
two describe one subject. The NLI model alone is scored on the same pairs, without the choice of pairs and the head.
"""

import argparse
import re
import tempfile
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.harness import read_jsonl, run_brain
from brain_pipeline.config.sections.lint import LintSection
from brain_pipeline.config.sections.search import ENGLISH_EMBEDDER
from brain_pipeline.core.progress import Progress
from brain_pipeline.lint.contradictions.verdicts import LIKELY
from brain_pipeline.models.hub import ModelFiles
from brain_pipeline.models.nli import NliModel

_NAME = re.compile(r"[A-Z][\w.'-]+(?: [A-Z][\w.'-]+)+")
MODEL = LintSection().nli_model


def with_subjects(pairs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    chosen, used = [], set()
    for pair in pairs:
        if (name := _NAME.match(pair["b"])) and used.isdisjoint(words := set(name[0].split()) - {"The"}):
            used |= words
            chosen.append(pair | {"subject": name[0].removesuffix("'s")})
    return chosen


def flagged_by_pipeline(pairs: list[dict[str, Any]], folder: Path) -> set[frozenset[str]]:
    notes, brain, home = folder / "notes", folder / "brain", folder / "home"
    notes.mkdir(parents=True)
    for number, pair in enumerate(pairs):
        for side in "ab":
            (notes / f"{number}{side}.md").write_text(f"# {pair['subject']}\n\n{pair[side]}\n", encoding="utf-8")
    run_brain(home, "init", brain, "--source", notes, "--no-models")
    run_brain(home, "config", "set", "lint.nli_model", MODEL, "--brain", brain)
    run_brain(home, "config", "set", "search.embedder", ENGLISH_EMBEDDER, "--brain", brain)
    run_brain(home, "compile", "--brain", brain)
    findings = run_brain(home, "lint", "--brain", brain).result["findings"]
    return {frozenset(found["paths"]) for found in findings if found["kind"] == "contradiction"}


def figures(flagged: set[frozenset[str]], true: set[frozenset[str]]) -> str:
    right = len(flagged & true)
    return f"precision {right / max(len(flagged), 1):.2f}, recall {right / max(len(true), 1):.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--limit", type=int)
    parser.add_argument("--keep", type=Path, help="A new folder in which to leave the brains.")
    options = parser.parse_args()
    model = NliModel(ModelFiles.named(MODEL, Path(), "skip this benchmark"), Progress())
    for file in options.files:
        pairs = with_subjects(read_jsonl(file))[: options.limit]
        named = {frozenset({f"{number}a.md", f"{number}b.md"}): pair for number, pair in enumerate(pairs)}
        true = {paths for paths, pair in named.items() if pair["label"] == "contradiction"}
        alone = {paths for paths, pair in named.items() if mean(model.both_ways(pair["a"], pair["b"])[::2]) > LIKELY}
        with tempfile.TemporaryDirectory() as scratch:
            flagged = flagged_by_pipeline(pairs, (options.keep or Path(scratch)) / file.stem)
        print(f"{file.name}: {len(pairs)} pairs, {len(true)} of them contradictions")
        print(f"  pipeline     {figures(flagged, true)}\n  model alone  {figures(alone, true)}")


if __name__ == "__main__":
    main()
