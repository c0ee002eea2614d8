"""Search on every set, beside its baselines and with each stage removed, and its latency when warm."""

import statistics
import time
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any

from benchmarks.harness import read_jsonl
from benchmarks.retrieval.corpora import HELD_OUT, QuestionSet, Row, argument_parser, compiled, question_sets
from benchmarks.retrieval.notes import Notes, answered, chats, evidence_recall, minutes_to_measure_on
from brain_pipeline import Brain

VARIANTS: dict[str, dict[str, Any]] = {
    "full": {},
    "BM25 alone": {"mode": "keyword", "without": "lines"},
    "vectors alone": {"mode": "vector", "without": "lines"},
    "plain hybrid (rank fusion)": {"without": ["graph", "rank", "lines"]},
    **{f"without {stage}": {"without": stage} for stage in ("keyword", "vector", "graph", "rank", "lines")},
}
LATENCY_CHUNKS = 10_000
LATENCY_QUESTIONS_PER_SET = 100


def recalls(brain: Brain, questions: Sequence[Row], **options: Any) -> list[float]:
    """For each question, the percentage of its gold sources among the first five citations."""
    results = brain.query_all([question["question"] for question in questions], k=5, **options)
    found = ({citation.path.removesuffix(".md") for citation in result.citations} for result in results)
    return [100 * len(paths & set(q["gold"])) / len(q["gold"]) for paths, q in zip(found, questions, strict=True)]


def print_recall(heading: str, sets: Sequence[QuestionSet]) -> None:
    def line(label: str, cells: Sequence[str]) -> None:
        print(f"{label:<30}{''.join(f'{cell:>14}' for cell in cells)}", flush=True)

    line(f"\n{heading}".ljust(31), [each.name for each in sets])
    for label, options in VARIANTS.items():
        measured = [recalls(each.brain, each.questions, **options) for each in sets]
        line(label, [f"{statistics.mean(values):.1f} ({statistics.mean(values[HELD_OUT]):.1f})" for values in measured])


def print_notes(teams: Sequence[Notes], conversations: Sequence[Notes]) -> None:
    print("\nWithin 1,000 tokens")
    for label, options in VARIANTS.items():
        figures = answered(teams, options) | {"chats": evidence_recall(conversations, options)}
        print(f"{label:<30}{'  '.join(f'{name} {value:.2f}' for name, value in figures.items())}", flush=True)


def print_confidence(teams: Sequence[Notes]) -> None:
    """A team's questions have no answer in another team's minutes."""
    doubted: dict[bool, list[bool]] = {True: [], False: []}
    for asked, asking in product(teams, teams):
        results = asked.brain.query_all([question["question"] for question in asking.questions])
        doubted[asked is asking] += [result.message is not None for result in results]
    without, with_one = (statistics.mean(doubted[has_answer]) for has_answer in (False, True))
    print(f"\nSays that nothing fits: of questions without an answer {without:.2f}, of those with one {with_one:.2f}")


def print_latency(data: Path, work: Path, sets: Sequence[QuestionSet]) -> None:
    """Over the corpora pooled, one question at a time, each embedded as it is asked."""
    passages = [
        passage | {"id": f"{each.name}-{passage['id']}"}
        for each in sets
        for passage in read_jsonl(data / each.name / "corpus.jsonl")
    ][:LATENCY_CHUNKS]
    brain = compiled(work, "pooled", passages)
    questions = [row["question"] for each in sets for row in each.questions[:LATENCY_QUESTIONS_PER_SET]]
    for options in ({"k": 5}, {"budget": 1000}):
        print_times(brain, questions, options)


def print_times(brain: Brain, questions: Sequence[str], options: dict[str, int]) -> None:
    wall, cpu = [], []
    brain.query("warm up")
    for question in questions:
        started = time.perf_counter(), time.process_time()
        brain.query(question, **options)
        wall.append(1000 * (time.perf_counter() - started[0]))
        cpu.append(1000 * (time.process_time() - started[1]))
    print(f"\nWarm latency of {len(wall)} questions over {brain.status().rows['chunks']:,} chunks, with {options}")
    for label, times in (("wall", wall), ("CPU", cpu)):
        slow = statistics.quantiles(times, n=20)[-1]
        print(f"{label:<5} median {statistics.median(times):5.1f} ms, 95th percentile {slow:5.1f} ms")


def main() -> None:
    options = argument_parser(__doc__).parse_args()
    teams = list(minutes_to_measure_on(options.data, options.work))
    print_notes(teams, list(chats(options.data, options.work)))
    print_confidence(teams)
    sets = list(question_sets(options))
    titled = [each for each in sets if each.has_titles]
    print("In brackets: on the half of the questions that the weights were not fitted on.")
    print_recall("Recall@5", titled)
    print_recall("Recall@5, titles removed", [each for each in sets if not each.has_titles])
    print_latency(options.data, options.work, titled)


if __name__ == "__main__":
    main()
