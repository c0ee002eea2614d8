"""Rows of the `contradictions` table, and the findings that they give."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from brain_pipeline.lake.tables import Frames
from brain_pipeline.lint.finding import finding, finding_id, path_of
from brain_pipeline.schema.findings import Finding, Quote, Severity

SIDES = ("first", "second")


class CitedSentence(NamedTuple):
    source_id: str
    chunk_id: str | None
    quote: str


def contradiction(node_id: str, method: str, score: float, severity: Severity, *both: CitedSentence) -> dict[str, Any]:
    """Its id leaves out paths and the node's type, so a dismissal outlasts a move and edits of other sentences."""
    about = (node_id.partition(":")[2], sorted(said.quote for said in both))
    sides = zip(SIDES, sorted(both, key=lambda said: said.source_id), strict=True)
    return {
        "finding_id": finding_id("contradiction", about),
        "canonical_id": node_id,
        "method": method,
        "score": score,
        "severity": severity,
        **{f"{side}_{name}": value for side, said in sides for name, value in said._asdict().items()},
    }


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
