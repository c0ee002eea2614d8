"""Runs this product and LightRAG on the same documents, against one stand-in for the LLM and the embedder.

python -m benchmarks.peers corpus.jsonl
python -m benchmarks.peers corpus.jsonl --only brain-pipeline    # with LightRAG's figures of the last run
"""

import argparse
import json
import os
from pathlib import Path

from benchmarks.harness import read_jsonl
from benchmarks.peers.products import PATCHED, SHIPPED, LightRag, Ours
from benchmarks.peers.trial import Figures, Trial
from brain_pipeline.cli.output import print_table

PRODUCTS = {kind.name: kind for kind in (LightRag, Ours)}
TARGETS = (
    # The label, the step, its figure, and the least that LightRAG's cost over ours should be.
    ("Cold build, {documents:,} documents (CPU s)", "cold", "cpu_s", 4),
    ("Nothing changed (CPU s)", "unchanged", "cpu_s", 8),
    ("One edit, {edit_documents:,} documents (CPU s)", "edit", "cpu_s", 3),
    ("Warm retrieval, median of {questions} (CPU s)", "retrieval", "cpu_s", 15),
    ("Prompt characters, cold build", "cold", "prompt_chars", 19),
)
OF_THE_COLD_BUILD = {
    "Distinct names given": "names",
    "Distinct relations given": "relations",
    "Nodes": "nodes",
    "Edges": "edges",
    "Wiki pages": "pages_written",
    "LLM calls": "chat_calls",
    "Texts embedded": "embedded_texts",
    "Peak memory (MB)": "peak_mb",
    "Wall time (s)": "wall_s",
    "The machine's load": "load",
}


def argument_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("corpus", type=Path, help="JSON Lines with title and text; questions.jsonl, with question, stands beside it")
    add("--documents", type=int, default=1000, help="for all but the edit (default: %(default)s)")
    add("--edit-documents", type=int, default=3000, help="for the edit (default: %(default)s)")
    add("--questions", type=int, default=20, help="(default: %(default)s)")
    add("--repeats", type=int, default=1, help="take the median of this many edits, and runs with nothing changed")
    add("--only", choices=PRODUCTS, help="measure one product, and take the other's saved figures")
    add("--work", type=Path, default=Path("build/peers"), help="for LightRAG's environment, and the figures as JSON")
    return parser


def plan_trial(parser: argparse.ArgumentParser, options: argparse.Namespace) -> Trial:
    questions_file = options.corpus.with_name("questions.jsonl")
    if not (options.corpus.is_file() and questions_file.is_file()):
        parser.error(f"it needs both {options.corpus} and {questions_file}")
    # LightRAG refuses a second document with the same text.
    distinct = dict.fromkeys((row["title"], row["text"]) for row in read_jsonl(options.corpus))
    rows = [{"id": number, "title": title, "text": text} for number, (title, text) in enumerate(distinct)]
    questions = [row["question"] for row in read_jsonl(questions_file)]
    if not 1 <= options.repeats <= options.documents <= options.edit_documents <= len(rows):
        parser.error(f"keep 1 <= --repeats <= --documents <= --edit-documents <= {len(rows)}, the corpus's size")
    if not 1 <= options.questions < len(questions):
        parser.error(f"keep --questions between 1 and {len(questions) - 1}")
    first, further = rows[: options.documents], rows[options.documents : options.edit_documents]
    return Trial(first, further, questions[: options.questions + 1], options.repeats)


def saved_figures(path: Path, trial: Trial) -> Figures | None:
    figures = json.loads(path.read_bytes()) if path.exists() else None
    return figures if figures and figures["setup"] == trial.setup else None


def report(theirs: Figures, ours: Figures) -> None:
    rows = []
    for label, step, figure, target in TARGETS:
        own = ours[step][SHIPPED][figure]
        costs = {form: found[figure] for form, found in theirs[step].items()}
        cells = [f"{costs[form]:,} ({costs[form] / own:.1f}×)" if form in costs else "" for form in LightRag.forms]
        met = [form for form, cost in costs.items() if cost >= target * own]
        verdict = "yes" if len(met) == len(costs) else f"only against {met[0]}" if met else "no"
        rows.append([label.format(**ours["setup"]), f"{own:,}", *cells, f"{target}×", verdict])
    print_table(["", Ours.name, "LightRAG as shipped", "LightRAG patched", "Target", "Met"], rows)
    print("\nPatched, LightRAG writes its stores once, at the end, and keeps one TLS context.\n")
    cold = ours["cold"][SHIPPED], theirs["cold"][PATCHED]
    details = ([label, *(found[name] for found in cold)] for label, name in OF_THE_COLD_BUILD.items())
    print_table(["The cold build", Ours.name, "LightRAG patched"], details)


def main() -> None:
    parser = argument_parser()
    options = parser.parse_args()
    trial, work = plan_trial(parser, options), options.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    os.environ["OPENAI_API_KEY"] = "none"
    kinds = [PRODUCTS[options.only]] if options.only else list(PRODUCTS.values())
    for name, measured in trial.run(kinds, work).items():
        (work / f"{name}.json").write_text(json.dumps(measured, indent=2) + "\n")
    figures = {name: saved_figures(work / f"{name}.json", trial) for name in PRODUCTS}
    if missing := [name for name, saved in figures.items() if saved is None]:
        print(f"{work} has no figures of {missing[0]} for these documents and sizes. Run with --only {missing[0]}.")
    else:
        report(figures[LightRag.name], figures[Ours.name])


if __name__ == "__main__":
    main()
