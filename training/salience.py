"""Fits the head that tells a subject of the notes from ordinary talk, and prints its error rates on unseen teams."""

import argparse
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

from brain_pipeline.extraction.agenda import agenda_items
from brain_pipeline.extraction.lexicon import lexicon_for
from brain_pipeline.extraction.outline import outline
from brain_pipeline.linking.memo import Memo
from brain_pipeline.linking.topics.cores import Cores
from brain_pipeline.linking.topics.index import index_notes
from brain_pipeline.linking.topics.phrases import key_of
from brain_pipeline.linking.topics.salience import HEAD, KEY_PHRASE, features
from brain_pipeline.models.hub import PINNED_REVISIONS
from brain_pipeline.schema.documents import Chunk, Span
from brain_pipeline.schema.tables.corpus import CHUNKS
from brain_pipeline.sources.parsers import Parsers
from brain_pipeline.sources.reader import Reader
from brain_pipeline.sources.scan import ScannedSource
from training.shared import save_head

LABELS = Path(__file__).with_name("labels") / "salience.jsonl"
VOCABULARY = "Xenova/all-MiniLM-L6-v2"
"""Its word pieces are listed by frequency, the commonest first."""
PENALTY = 0.3


@dataclass
class Team:
    name: str
    counts: pl.DataFrame

    @property
    def organisation(self) -> str:
        return self.name.partition("-")[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("minutes", type=Path, help="has TEAM/notes/ for each team in labels/statements/sources.json")
    folder = parser.parse_args().minutes
    labels = read_labels(folder)
    teams = [read_team(folder / name) for name in labels["team"].unique().sort()]
    rarity, rows = word_rarity(), []
    for team in teams:
        counts = team.counts.join(labels.filter(team=team.name), on="key")
        others = spread(each for each in teams if each.organisation != team.organisation)
        rows.append((team.organisation, features(counts, others, rarity), counts["is_subject"].to_numpy()))
    groups = np.concatenate([[group] * len(truth) for group, _, truth in rows])
    table, truth = pl.concat(x for _, x, _ in rows), np.concatenate([y for *_, y in rows])
    x, scores = np.c_[table.to_numpy(), np.ones(len(truth))], np.zeros(len(truth))
    for group in set(groups):
        scores[groups == group] = probability(x[groups == group], fit(x[groups != group], truth[groups != group]))
    found = scores >= KEY_PHRASE
    print(f"{len(truth)} phrases, {truth.sum()} of them subjects. With each organisation held out in turn:")
    print(f"precision {truth[found].mean():.2f}, recall {found[truth].mean():.2f}")
    weights = fit(x, truth)
    save_head(
        HEAD,
        {"weights": weights[:-1], "bias": weights[-1:]},
        model="counts",
        features=table.columns,
        spread=spread(teams),
        rarity=rarity,
    )


def read_labels(folder: Path) -> pl.DataFrame:
    """A label is the place of one use of its phrase."""
    rows = [json.loads(line) for line in LABELS.read_text().splitlines()]
    phrases = [
        ((folder / row["team"] / "notes" / row["path"]).read_bytes().decode()[start:end], row["team"], is_subject)
        for row in rows
        for is_subject in (True, False)
        for start, end in row["subjects" if is_subject else "others"]
    ]
    labels = pl.DataFrame(phrases, schema=["phrase", "team", "is_subject"], orient="row")
    return labels.select("team", "is_subject", key=key_of(pl.col("phrase")))


def read_team(folder: Path) -> Team:
    notes = folder / "notes"
    files = [
        ScannedSource("notes", path.relative_to(notes).as_posix(), location=str(path), day="2026-01-01")
        for path in sorted(notes.rglob("*.md"))
    ]
    chunks, items = CHUNKS.frame(Reader(Parsers(), "en", "").read(files).chunks), []
    for own in chunks.partition_by("source_id"):
        lines = outline(map(_chunk, own.iter_rows(named=True)))
        items += ((each.chunk.chunk_id, each.title, each.head and each.head[0]) for each in agenda_items(lines))
    heads = pl.DataFrame(items, {"chunk_id": pl.String, "name": pl.String, "name_start": pl.Int64}, orient="row")
    heads, lexicon = heads.join(chunks.select("chunk_id", "source_id"), on="chunk_id"), lexicon_for("en")
    return Team(folder.name, index_notes(chunks, heads, lexicon.function_words, Cores(lexicon), Memo()).counts)


def _chunk(row: dict[str, Any]) -> Chunk:
    sentences, marks = ([Span(**span) for span in row[name]] for name in ("sentences", "marks"))
    return Chunk(row["chunk_id"], row["locator"], row["text"], "", sentences, marks, row["stated_on"])


def spread(teams: Iterable[Team]) -> dict[str, float]:
    """The share of the organisations that use each word or phrase. What only one uses may be its own name."""
    uses = {(team.organisation, key) for team in teams for key in team.counts["key"]}
    total = len({organisation for organisation, _ in uses})
    return {key: round(n / total, 2) for key, n in sorted(Counter(key for _, key in uses).items()) if n > 1}


def word_rarity() -> dict[str, float]:
    path = hf_hub_download(VOCABULARY, "tokenizer.json", revision=PINNED_REVISIONS[VOCABULARY])
    ranks = json.loads(Path(path).read_text(encoding="utf-8"))["model"]["vocab"]
    words = pl.Series("word", [word for word in sorted(ranks, key=ranks.get) if word.isascii() and word.isalpha()])
    keys = words.to_frame().select(key_of(pl.col("word")))["word"].unique(maintain_order=True)
    scale = np.log1p(np.arange(len(keys)) / 300)
    return dict(zip(keys, (0.8 * scale / scale[-1]).round(1).tolist(), strict=True))


def fit(x: NDArray[np.float64], truth: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Logistic regression, by Newton's method."""
    weights, penalty = np.zeros(x.shape[1]), PENALTY * np.eye(x.shape[1])
    for _ in range(25):
        p = probability(x, weights)
        weights -= np.linalg.solve((x.T * p * (1 - p)) @ x + penalty, x.T @ (p - truth) + penalty @ weights)
    return weights


def probability(x: NDArray[np.float64], weights: NDArray[np.float64]) -> NDArray[np.float64]:
    return 1 / (1 + np.exp(-x @ weights))


if __name__ == "__main__":
    main()
