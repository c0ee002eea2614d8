"""Precision and recall of entities and relations on Re-DocRED, for any extractor, prompt or model.

python -m benchmarks.extraction dev_revised.json --like my-brain --set compiler.prompt_version=v2
"""

import argparse
import json
import os
import shutil
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.harness import read_jsonl, write_passages
from brain_pipeline import Brain, BrainError
from brain_pipeline.cli.consent import with_consent
from brain_pipeline.cli.output import complain, print_json, print_table
from brain_pipeline.cli.progress import showing_progress
from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.config.toml_file import parse_value
from brain_pipeline.core.names import slug
from brain_pipeline.models.llm import describe_usage

NODE_TYPES = {"PER": "Person", "ORG": "Organization", "LOC": "Place"}
# The Wikidata properties that mean each edge type of the `general` domain. A minus turns one round.
PROPERTIES = {
    "FOUNDED": "-P112",
    "WORKS_FOR": "P108 -P488",
    "BORN_IN": "P19",
    "LOCATED_IN": "P131 P17 P30 P159 P276 P706 P1376 -P36 -P150",
    "PART_OF": "P361 P463 P54 P102 P118 P179 P241 P749 -P527 -P355",
    "CREATED": "P800 -P50 -P57 -P58 -P86 -P162 -P170 -P175 -P176 -P178 -P272 -P676",
    "FAMILY_OF": "P22 P25 P26 P40 P3373 -P22 -P25 -P26 -P40 -P3373",
}
UNDIRECTED = "FAMILY_OF"

EDGES = """select distinct s.path, e.edge_type, e.from_node, e.to_node from edges e
           join evidence v on e.edge_id = v.subject_id join sources s using (source_id)"""


class Fact(NamedTuple):
    """An entity or a relation. Each of its ends is the set of the slugs of its names."""

    type: str
    ends: tuple[frozenset[str], ...]

    def matches(self, other: "Fact") -> bool:
        orders = (self.ends, self.ends[::-1]) if self.type == UNDIRECTED else (self.ends,)
        return self.type == other.type and any(all(map(frozenset.intersection, ends, other.ends)) for ends in orders)


def read_documents(path: Path) -> list[dict[str, Any]]:
    """Re-DocRED's own JSON, or JSON Lines of what this returns."""
    if path.suffix == ".jsonl":
        return read_jsonl(path)
    return [
        {
            "id": f"doc-{number}",
            "title": row["title"],
            "text": " ".join(word for sentence in row["sents"] for word in sentence),
            "entities": [{"type": own[0]["type"], "mentions": [m["name"] for m in own]} for own in row["vertexSet"]],
            "relations": [{"head": label["h"], "tail": label["t"], "wikidata": label["r"]} for label in row["labels"]],
        }
        for number, row in enumerate(json.loads(path.read_bytes()))
    ]


def gold_facts(document: dict[str, Any]) -> set[Fact]:
    names = [frozenset(map(slug, entity["mentions"])) for entity in document["entities"]]
    kinds = (NODE_TYPES.get(entity["type"]) for entity in document["entities"])
    facts = {Fact(kind, (own,)) for kind, own in zip(kinds, names, strict=True) if kind}
    for relation in document["relations"]:
        ends = names[relation["head"]], names[relation["tail"]]
        for edge_type, properties in PROPERTIES.items():
            if relation["wikidata"] in properties.split():
                facts.add(Fact(edge_type, tuple(sorted(ends, key=sorted)) if edge_type == UNDIRECTED else ends))
            elif f"-{relation['wikidata']}" in properties.split():
                facts.add(Fact(edge_type, ends[::-1]))
    return facts


def found_facts(brain: Brain) -> dict[str, set[Fact]]:
    """What the published graph cites each document for, by the document's id."""
    nodes = {row["canonical_id"]: row for row in brain.sql("select canonical_id, node_type, name, aliases from nodes")}
    names = {key: frozenset(map(slug, [row["name"], *row["aliases"]])) for key, row in nodes.items()}
    found = defaultdict(set)
    for path, edge_type, start, end in (row.values() for row in brain.sql(EDGES)):
        if edge_type in PROPERTIES:
            found[path.removesuffix(".md")].add(Fact(edge_type, (names[start], names[end])))
        elif edge_type in ("MENTIONS", "ABOUT") and nodes[end]["node_type"] in NODE_TYPES.values():
            found[path.removesuffix(".md")].add(Fact(nodes[end]["node_type"], (names[end],)))
    return found


def count(documents: list[dict[str, Any]], found: dict[str, set[Fact]]) -> dict[str, Counter[str]]:
    counts = {group: Counter() for group in ("entities", *NODE_TYPES.values(), "relations", *PROPERTIES)}
    for document in documents:
        ours, gold = found.get(document["id"], set()), gold_facts(document)
        for total, hit, facts, others in (("found", "right", ours, gold), ("gold", "recalled", gold, ours)):
            for fact in facts:
                for group in (fact.type, "relations" if fact.type in PROPERTIES else "entities"):
                    counts[group].update({total: 1, hit: int(any(map(fact.matches, others)))})
    return counts


def score(documents: list[dict[str, Any]], found: dict[str, set[Fact]]) -> dict[str, dict[str, Any]]:
    return {
        group: {
            "found": own["found"],
            "gold": own["gold"],
            "precision": round(own["right"] / own["found"], 3) if own["found"] else None,
            "recall": round(own["recalled"] / own["gold"], 3) if own["gold"] else None,
        }
        for group, own in count(documents, found).items()
    }


def prepare(work: Path, documents: list[dict[str, Any]], like: str | None, changes: list[str]) -> Brain:
    """A brain of the documents. It is kept between runs, so that no reply is paid for twice."""
    settings = {}
    prompts = None
    if like:
        model = BrainFolder.open(Brain(like).path)
        chosen = model.config.compiler.model_dump(exclude_none=True)
        settings, prompts = {f"compiler.{key}": value for key, value in chosen.items()}, model.root / "prompts"
    settings |= {key: parse_value(key, value) for key, _, value in (change.partition("=") for change in changes)}

    os.environ["BRAIN_HOME"] = str(work / "home")
    root, defaults = work / "brain", work / "defaults.toml"
    if not defaults.exists():
        Brain.init(root, models=False).update_config({"compiler.extractor": "local"})
        shutil.copy(root / "config.toml", defaults)
    shutil.copy(defaults, root / "config.toml")
    for folder in (root / "raw" / "inbox", root / "prompts"):
        if folder.exists():
            shutil.rmtree(folder)
    write_passages(documents, root / "raw" / "inbox")
    if prompts and prompts.is_dir():
        shutil.copytree(prompts, root / "prompts")
    brain = Brain(root)
    brain.update_config(settings)
    return brain


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="Re-DocRED's dev_revised.json, or the same as JSON Lines")
    parser.add_argument("--like", metavar="BRAIN", help="take this brain's [compiler] settings and prompts")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="change a setting")
    parser.add_argument("--limit", type=int, default=100, help="the number of documents (default: %(default)s)")
    parser.add_argument("--work", type=Path, default=Path("build/extraction"), help="where its own brain is kept")
    parser.add_argument("--yes", action="store_true", help="accept the estimate of what the LLM will cost")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args(arguments)
    if not options.data.is_file() or options.limit < 1:
        parser.error("give a data file that exists, and a limit of at least 1")

    documents = read_documents(options.data)[: options.limit]
    brain = prepare(options.work.resolve(), documents, options.like, options.set)

    def run(yes: bool) -> Any:
        with showing_progress() as progress:
            return brain.backfill(yes=yes, progress=progress)

    report = with_consent(run, options.yes)
    for warning in report.warnings:
        complain("warning", warning)
    scores, rejects = score(documents, found_facts(brain)), brain.sql("select reason, count(*) from rejects group by 1")
    rejected = dict(sorted(tuple(row.values()) for row in rejects))
    if options.json:
        print_json({"scores": scores, "rejects": rejected, "pending_chunks": report.pending_chunks, "llm": report.llm})
    else:
        print_table(["", *scores["entities"]], ([group, *row.values()] for group, row in scores.items()))
        print(f"\n{len(documents)} documents; rejects: {rejected or 'none'}; {describe_usage(report.llm)}")
    if report.work_left:
        complain("warning", f"{report.pending_chunks} chunks got no answer, so these scores are not the model's own.")
    return 3 if report.work_left else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BrainError as error:
        complain("error", str(error))
        sys.exit(error.exit_status)
