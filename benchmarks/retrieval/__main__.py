"""Search on every set beside plain BM25 and plain hybrid search, what each stage and signal adds, and its latency."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from statistics import mean
from typing import Any

from benchmarks.retrieval import latency
from benchmarks.retrieval.corpora import QuestionSet, argument_parser, question_sets
from benchmarks.retrieval.fit import FOLDS, Mix
from benchmarks.retrieval.notes import KINDS, Notes, answered, chats, evidence_recall, minutes_to_measure_on
from brain_pipeline.schema.search import Mode, Stage
from brain_pipeline.search.engine import search
from brain_pipeline.search.signals import Weights

PARTS = ("notes", "passages", "latency")
VARIANTS: dict[str, dict[str, Any]] = {
    "All stages": {},
    "Plain BM25": {"mode": Mode.KEYWORD, "without": frozenset({Stage.LINES})},
    "Plain hybrid": {"without": frozenset({Stage.GRAPH, Stage.RANK, Stage.LINES})},
    **{f"Without `{stage}`": {"without": frozenset({stage})} for stage in Stage if stage is not Stage.FILTER},
}
Rows = Iterator[Sequence[str]]


def notes_rows(teams: Sequence[Notes], conversations: Sequence[Notes]) -> Rows:
    for label, options in VARIANTS.items():
        figures = [*answered(teams, options).values(), evidence_recall(conversations, options)]
        yield label, *(f"{each:.2f}" for each in figures)


def team_rows(teams: Sequence[Notes]) -> Rows:
    for team in teams:
        yield team.name, *(f"{each:.2f}" for each in answered([team], {}).values())


def doubt_rows(teams: Sequence[Notes]) -> Rows:
    """A team's questions have no answer in another team's minutes."""
    doubted: dict[bool, list[bool]] = {True: [], False: []}
    for asked, asking in product(teams, teams):
        results = asked.brain.query_all([question["question"] for question in asking.questions])
        doubted[asked is asking] += [result.message is not None for result in results]
    yield "With an answer", f"{mean(doubted[True]):.2f}"
    yield "Without one", f"{mean(doubted[False]):.2f}"


def recall(of: QuestionSet, by_fold: Sequence[Weights], options: dict[str, Any]) -> float:
    """The mean percentage of a question's gold sources among its first five passages."""
    shares = []
    for number, (question, gold) in enumerate(of.questions):
        rows = search(question, of.corpus, of.request(weights=by_fold[number % FOLDS], **options)).rows
        shares.append(len(set(of.corpus.source[rows].tolist()) & set(gold)) / len(gold))
    return 100 * mean(shares)


def recall_rows(sets: Sequence[QuestionSet], with_vectors: Mix, without_vectors: Mix) -> Rows:
    for label, options in VARIANTS.items():
        if options.get("without") == {Stage.LINES} and "mode" not in options:
            continue  # It leaves undated prose in its order.
        mix = without_vectors if Stage.VECTOR in options.get("without", ()) else with_vectors
        by_fold = list(map(mix.named, mix.without_fold))
        yield label, *(f"{recall(each, by_fold, options):.1f}" for each in sets)


def signal_rows(with_vectors: Mix, without_vectors: Mix) -> Rows:
    gains, others = with_vectors.gains(), without_vectors.gains()
    for part, name in sorted(gains, key=lambda each: (Weights._fields.index(each[0]), -gains[each])):
        yield part, f"`{name}`", *(f"{1000 * each[part, name]:.0f}" for each in (gains, others))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n{title}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    data, work = options.data, options.work
    if "notes" in options.parts:
        teams = list(minutes_to_measure_on(data, work))
        print_table("Within 1,000 tokens", ["", *KINDS, "chats"], notes_rows(teams, list(chats(data, work))))
        print_table("By team", ["", *KINDS], team_rows(teams))
        print_table("Says that nothing fits", ["Questions", "Share"], doubt_rows(teams))
    if "passages" in options.parts:
        sets = list(question_sets(data, work))
        mixes = Mix.of(sets, with_vectors=True), Mix.of(sets, with_vectors=False)
        print_table("Recall@5, cross-validated", ["", *(each.name for each in sets)], recall_rows(sets, *mixes))
        header = ["Choice", "Signal", "With vectors", "Without"]
        print_table("Held-out loss that each signal saves, in thousandths", header, signal_rows(*mixes))
    if "latency" in options.parts:
        print_table(f"Warm latency, {latency.DOCUMENTS:,} documents", latency.HEADER, latency.latencies(data, work))


if __name__ == "__main__":
    main()
