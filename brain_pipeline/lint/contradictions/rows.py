"""Rows of the `contradictions` table, and the findings that they give."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import polars as pl

from brain_pipeline.core.names import slug
from brain_pipeline.journal.dismissals import finding_id
from brain_pipeline.lake.tables import Frames
from brain_pipeline.lint.finding import finding, path_of
from brain_pipeline.schema.findings import Finding, Quote, Severity

SIDES = ("first", "second")
MAX_NAME_WORDS = 6


class CitedSentence(NamedTuple):
    source_id: str
    chunk_id: str | None
    quote: str


def contradiction(node_id: str, method: str, score: float, severity: Severity, *both: CitedSentence) -> dict[str, Any]:
    """Its id leaves out paths and the node's type, so a dismissal outlasts a move and edits of other sentences."""
    sides = zip(SIDES, sorted(both, key=lambda said: said.source_id), strict=True)
    return {
        "finding_id": _id(node_id.partition(":")[2], (said.quote for said in both)),
        "canonical_id": node_id,
        "method": method,
        "score": score,
        "severity": severity,
        **{f"{side}_{name}": value for side, said in sides for name, value in said._asdict().items()},
    }


def without_dismissed(found: pl.DataFrame, tables: Frames, dismissed: set[str]) -> pl.DataFrame:
    """A dismissal holds for its two sentences, also when they now come under another of the things that they name."""
    if not dismissed or found.is_empty():
        return found
    titles = dict(tables["sources"].select("source_id", "title").iter_rows())

    def is_dismissed(row: dict[str, Any]) -> bool:
        quotes = [row[f"{side}_quote"] for side in SIDES]
        texts = [*quotes, *(titles[row[f"{side}_source_id"]] for side in SIDES)]
        subjects = {slug(name) for text in texts for name in _runs_of_words(text)}
        return row["finding_id"] in dismissed or any(_id(subject, quotes) in dismissed for subject in subjects)

    return found.filter(pl.Series([not is_dismissed(row) for row in found.iter_rows(named=True)]))


def _id(subject: str, quotes: Iterable[str]) -> str:
    return finding_id("contradiction", (subject, sorted(quotes)))


def _runs_of_words(text: str) -> Iterator[str]:
    words = re.sub(r"['’]s\b", "", text).split()
    for start in range(len(words)):
        yield from (" ".join(words[start : start + count]) for count in range(1, MAX_NAME_WORDS + 1))


def quotes_of(row: dict[str, Any]) -> list[Quote]:
    return [
        Quote(source_id=source_id, path=path_of(source_id), chunk_id=row[f"{side}_chunk_id"], text=row[f"{side}_quote"])
        for side in SIDES
        if (source_id := row[f"{side}_source_id"])
    ]


def contradiction_findings(tables: Frames) -> Iterator[Finding]:
    found = tables["contradictions"].join(tables["nodes"].select("canonical_id", "name"), on="canonical_id")
    for row in found.iter_rows(named=True):
        first, second = quotes_of(row)
        message = (
            f'Sources {"disagree" if row["severity"] == "warning" else "may disagree"} on "{row["name"]}": '
            f'{first.path} says "{first.text}" and {second.path} says "{second.text}" '
            f"Correct one, or run `brain dismiss {row['finding_id']}`."
        )
        source_ids = [first.source_id, second.source_id]
        made = finding(
            "contradiction", row["severity"], message, source_ids, None, row["canonical_id"], weight=row["score"]
        )
        yield made.model_copy(update={"finding_id": row["finding_id"]})
