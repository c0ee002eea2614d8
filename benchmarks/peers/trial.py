"""What each product is put through, and the figures that come of it."""

import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.harness import Cost, write_passages
from benchmarks.peers.products import LightRag, Ours
from benchmarks.peers.stand_in import running_stand_in
from brain_pipeline.core.hashing import digest

Figures = dict[str, Any]
Product = type[Ours | LightRag]
Row = dict[str, Any]

EDIT = " A letter came from Marta Okonedo in London."


@dataclass(frozen=True)
class Trial:
    first: list[Row]
    """The documents of the cold build, of the run with nothing changed, and of retrieval."""
    further: list[Row]
    """Those that are added before the edit."""
    questions: list[str]
    """The first only warms the product up."""
    repeats: int

    @property
    def setup(self) -> dict[str, Any]:
        """Figures may be compared only if this is the same."""
        texts = [(row["title"], row["text"]) for row in (*self.first, *self.further)]
        sizes = {"documents": len(self.first), "edit_documents": len(texts), "questions": len(self.questions) - 1}
        return sizes | {"digest": digest(texts, self.questions)[:16]}

    def run(self, kinds: Sequence[Product], work: Path) -> dict[str, Figures]:
        """For each product, the setup, and the figures by step and form.

        The products take turns at each step, since a shared machine's speed drifts within minutes.
        """
        figures: dict[str, Figures] = {kind.name: {"setup": self.setup} for kind in kinds}
        for _ in zip(*(self._steps(kind, work, figures[kind.name]) for kind in kinds), strict=True):
            pass
        return figures

    def _steps(self, kind: Product, work: Path, figures: Figures) -> Iterator[None]:
        """Fill in `figures`, and pause after each step."""
        with tempfile.TemporaryDirectory(dir=work) as scratch, running_stand_in() as stand_in:
            (notes := Path(scratch, "notes")).mkdir()
            product = kind(work, Path(scratch), notes, stand_in.url)

            def write(rows: list[Row]) -> list[Path]:
                write_passages(rows, notes)
                return [notes / f"{row['id']}.md" for row in rows]

            def record(step: str, form: str, costs: list[Cost], documents: int | None = None) -> None:
                counts = {name: round(count / len(costs)) for name, count in stand_in.take_counts().items()}
                found = _build_figures(costs) if documents else _retrieval_figures(costs[0])
                # A busy machine inflates CPU time, so its load is kept too.
                figures.setdefault(step, {})[form] = found | counts | {"load": round(os.getloadavg()[0], 1)}
                print(f"{kind.name} ({form}), {step}: {found['cpu_s']} CPU seconds", file=sys.stderr)
                if found.get("documents") != documents:
                    raise SystemExit(f"{kind.name} holds {found['documents']} documents, not {documents}.")

            files, everything = write(self.first), [*self.first, *self.further]
            record("cold", kind.bulk_form, [product.add(kind.bulk_form, files)], len(files))
            yield
            for form in kind.forms:
                record("unchanged", form, [product.add_again(form, files) for _ in range(self.repeats)], len(files))
            yield
            for form in kind.forms:
                record("retrieval", form, [product.retrieve(form, self.questions)])
            yield
            if self.further:
                record("growth", kind.bulk_form, [product.add(kind.bulk_form, write(self.further))], len(everything))
            yield
            for form in kind.forms:
                edited = (write([row | {"text": row["text"] + EDIT}]) for row in everything[: self.repeats])
                record("edit", form, [product.replace(form, file) for file in edited], len(everything))


def _build_figures(costs: list[Cost]) -> Figures:
    spent = {name: round(median(getattr(cost, name) for cost in costs), 2) for name in ("cpu_s", "wall_s", "peak_mb")}
    built = {name: costs[0].result.get(name) for name in ("documents", "nodes", "edges", "pages_written")}
    return spent | built


def _retrieval_figures(cost: Cost) -> Figures:
    warm = cost.result[1:]
    return {name: round(median(row[name] for row in warm), 4) for name in ("cpu_s", "passages")}
