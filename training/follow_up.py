"""Fits the head that follows tasks up, and prints its error rates on teams that it was not fitted to."""

import argparse
import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from brain_pipeline import Brain
from brain_pipeline.claims import follow_up
from brain_pipeline.claims.commitment import Commitment
from brain_pipeline.claims.commitments import LIKELY
from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.lake.store import Lake
from brain_pipeline.lake.tables import Tables
from brain_pipeline.pipeline.extractions import documents_of
from brain_pipeline.statements.attribution import Attribution
from brain_pipeline.statements.extraction import extract_documents
from brain_pipeline.statements.history import commitment_of
from brain_pipeline.statements.statement import Statement
from brain_pipeline.statements.table import attributed
from training.shared import save_head

LABELS = Path(__file__).parent / "labels" / "follow_up"
WRITTEN = "written"
PENALTY = 0.1

Place = tuple[str, int, int]
"""A file's path, the number of a chunk, and a sentence's offset in that."""
Weights = dict[str, float]


class Pair(NamedTuple):
    team: str
    relation: str
    earlier: Commitment
    later: Commitment | None
    """None if the rules take it for no statement and no report."""


def statements_in(notes: Path, brain: Path) -> dict[Place, Statement]:
    """As a compile without models finds them, reports included. The brain is made if it is not there."""
    if not brain.exists():
        Brain.init(brain, sources=[notes], models=False).compile()
    folder = BrainFolder.open(brain)
    tables = Tables(lake := Lake(folder.lake), lake.head())
    sources, chunks = tables["sources"].filter(status="ok"), tables["chunks"].sort("source_id", "ordinal")
    found = extract_documents(documents_of(sources, chunks, ""), None)
    ordinals = dict(chunks.select("chunk_id", "ordinal").iter_rows())
    listed = attributed(found, Attribution(tables, ordinals, "en"))
    return {(each.source_id.partition("/")[2], ordinals[each.chunk_id], each.char_start): each for each in listed}


def real_pairs(minutes: Path, brains: Path) -> Iterator[Pair]:
    by_team = defaultdict(list)
    for line in (LABELS / "minutes.jsonl").read_text().splitlines():
        team, *row = json.loads(line)
        by_team[team].append(row)
    for team, rows in by_team.items():
        found = statements_in(minutes / team / "notes", brains / team)
        for relation, *places in rows:
            earlier, later = (found.get(tuple(place)) for place in places)
            if earlier and not earlier.is_report:
                yield _pair(team, relation, earlier, later)


def written_pairs(brains: Path) -> Iterator[Pair]:
    """Each side is a note of its own, and its last statement is meant."""
    lines = (LABELS / f"{WRITTEN}.txt").read_text(encoding="utf-8").splitlines()
    rows = [line.split(" | ") for line in lines if not line.startswith("#")]
    (notes := brains / f"{WRITTEN}-notes").mkdir(parents=True, exist_ok=True)
    for number, (_, days, *sides) in enumerate(rows):
        for side, (text, gap) in enumerate(zip(sides, (0, int(days)), strict=True)):
            items = [f"{'  ' * depth}- {item}" for depth, item in enumerate(text.split(" > "))]
            body = "\n".join(items) if len(items) > 1 else text.replace(" / ", "\n\n")
            day = date(2026, 3, 2) + timedelta(gap)
            (notes / f"{number}-{side}.md").write_text(f"---\ndate: {day}\n---\n{body}\n", encoding="utf-8")
    last = {path: each for (path, *_), each in statements_in(notes, brains / WRITTEN).items()}
    for number, (relation, *_) in enumerate(rows):
        if earlier := last.get(f"{number}-0.md"):
            yield _pair(WRITTEN, relation, earlier, last.get(f"{number}-1.md"))


def _pair(team: str, relation: str, earlier: Statement, later: Statement | None) -> Pair:
    return Pair(team, relation, commitment_of(earlier, "", "en"), later and commitment_of(later, "", "en"))


def fit(pairs: Sequence[Pair]) -> dict[str, Weights]:
    """A report that only touches on a task would make the head take every remark under its heading for one on it."""
    found = [pair for pair in pairs if pair.later]
    repeats = [pair for pair in found if follow_up.output_for(pair.later) == "repeat"]
    reports = [pair for pair in found if pair not in repeats and pair.relation != "about"]
    on_the_matter = [pair for pair in found if pair.later.kind != "task" and pair.relation != "other"]
    return {
        "repeat": _regression(repeats, follow_up.matter, lambda pair: pair.relation != "other"),
        "matter": _regression(reports, follow_up.matter, lambda pair: pair.relation != "other"),
        "outcome": _regression(on_the_matter, follow_up.outcome, lambda pair: pair.relation == "ends"),
    }


def _regression(pairs: Sequence[Pair], measure: Callable, target: Callable[[Pair], bool]) -> Weights:
    """With so few pairs, each weight keeps its sign: a measure named with a minus can only speak against."""
    measured = [measure(pair.earlier, pair.later) | {"bias": 1} for pair in pairs]
    names, rows = list(measured[0]), np.array([list(each.values()) for each in measured], float)
    targets, penalty = np.array([target(pair) for pair in pairs]), PENALTY * (np.array(names) != "bias")

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = rows @ weights
        loss = np.logaddexp(0, logits).sum() - logits @ targets + penalty @ weights**2 / 2
        return loss, rows.T @ (expit(logits) - targets) + penalty * weights

    bounds = [(None, None) if name == "bias" else (None, 0) if name[0] == "-" else (0, None) for name in names]
    return dict(zip(names, minimize(loss_and_gradient, np.zeros(len(names)), jac=True, bounds=bounds).x, strict=True))


def predicted(pair: Pair, head: dict[str, Weights]) -> str:
    def chance(output: str) -> float:
        measures = (follow_up.outcome if output == "outcome" else follow_up.matter)(pair.earlier, pair.later)
        return expit(head[output]["bias"] + sum(head[output][name] * value for name, value in measures.items()))

    if not (pair.later and follow_up.is_tied(pair.earlier, pair.later)):
        return "other"
    if (matter := chance(follow_up.output_for(pair.later))) < LIKELY:
        return "other"
    if pair.later.kind == "task":
        return "ends" if pair.later.is_marked else "same"
    return "ends" if matter * chance("outcome") >= LIKELY else "other"


def report(title: str, results: Sequence[tuple[Pair, str]]) -> None:
    for relation in ("ends", "same"):
        given = [pair.relation for pair, said in results if said == relation]
        right, labelled = given.count(relation), sum(pair.relation == relation for pair, _ in results)
        print(f"{title}, {relation}: {right} right of {len(given)} given and {labelled} labelled")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "minutes", type=Path, help="has a folder for each team of sources.json, with its files in notes/"
    )
    parser.add_argument(
        "brains", type=Path, help="where to compile them; empty it after a change to the labels or parsers"
    )
    options = parser.parse_args()
    sources = json.loads((LABELS / "sources.json").read_text())
    pairs = [*real_pairs(options.minutes, options.brains), *written_pairs(options.brains)]
    fitting = [pair for pair in pairs if pair.team not in sources["measured"]]
    without = {team: fit([pair for pair in fitting if pair.team != team]) for team in {pair.team for pair in fitting}}
    report("Each team left out", [(p, predicted(p, without[p.team])) for p in fitting if p.team != WRITTEN])
    report("Written, left out", [(p, predicted(p, without[WRITTEN])) for p in fitting if p.team == WRITTEN])
    head = fit(fitting)
    report("Never fitted", [(pair, predicted(pair, head)) for pair in pairs if pair.team in sources["measured"]])
    weights = {output: list(each.values()) for output, each in head.items()}
    save_head(follow_up.HEAD, weights, model="none", **{output: list(each) for output, each in head.items()})


if __name__ == "__main__":
    main()
