"""Scores the extractors `local`, `hybrid` and `llm` on labelled sets, and counts their tokens.

    python -m benchmarks.llm RECORDING --model NAME --redocred dev_revised.json --minutes DIR --pairs PAIRS.jsonl

Replies are kept in the folder RECORDING, which belongs to one model. Only a request that has none there is sent, and
without --model nothing is. docs/llm.md describes the sets and the scores.
"""

import argparse
import os
import sys
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.llm.claims import ClaimPairs
from benchmarks.llm.corpora import Corpus, Encyclopedia, Minutes
from benchmarks.llm.recording import Recording
from brain_pipeline import BrainError
from brain_pipeline.cli.consent import with_consent
from brain_pipeline.cli.output import complain, print_json, print_table
from brain_pipeline.core.hashing import code_version, digest
from brain_pipeline.models.llm import describe_usage

EXTRACTORS = ("local", "llm", "hybrid")
"""`hybrid` comes last, so that it finds a stored result for each chunk that it would send."""
HALVES = (1, 2)
KINDS = ("entities", "relations", "decisions", "tasks", "contradictions")


def parse(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("recording", type=Path)
    parser.add_argument("--model", help="a litellm name; its key comes from the environment")
    parser.add_argument("--api-base", help="its server's address, if that is not the provider's own")
    parser.add_argument("--redocred", type=Path, help="Re-DocRED's dev_revised.json, or the same as JSON Lines")
    parser.add_argument("--documents", type=int, default=50, help="how many of its last 100 (default: %(default)s)")
    parser.add_argument("--minutes", type=Path, help="a folder for each team, with notes/ and labels.jsonl")
    parser.add_argument("--half", type=int, choices=HALVES, help="only its odd (1) or even (2) labelled files")
    parser.add_argument("--pairs", type=Path, nargs="+", default=[], help="JSON Lines of a, b and label")
    parser.add_argument("--lines", type=int, default=80, help="how many pairs of each file (default: %(default)s)")
    parser.add_argument("--write-requests", action="store_true", help="only write out those that have no reply")
    parser.add_argument("--work", type=Path, default=Path("build/llm"), help="where its own brains are kept")
    parser.add_argument("--yes", action="store_true", help="accept the estimate of what the LLM will cost")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args(arguments)
    given = [path for path in (options.redocred, options.minutes, *options.pairs) if path]
    if not given or not all(path.exists() for path in given):
        parser.error("give --redocred, --minutes or --pairs, with paths that exist")
    if min(options.documents, options.lines) < 1:
        parser.error("--documents and --lines must be at least 1")
    return options


def open_sets(options: argparse.Namespace) -> list[Corpus | ClaimPairs]:
    work = options.work.resolve()
    os.environ["BRAIN_HOME"] = str(work / "home")
    settings = {
        "compiler.llm_model": options.model or "openai/recorded",
        # Under a new label the same replies are grounded anew.
        "compiler.prompt_version": digest(str(options.recording.resolve()), code_version("extraction/llm"))[:12],
    } | ({"compiler.llm_api_base": options.api_base} if options.api_base else {})
    teams = sorted(path.parent for path in options.minutes.glob("*/labels.jsonl")) if options.minutes else []
    return [
        *([Encyclopedia(work, settings, options.redocred, options.documents)] if options.redocred else []),
        *(Minutes(work, settings, team, half) for team in teams for half in HALVES if options.half in (None, half)),
        *([ClaimPairs(work, settings, options.pairs, options.lines)] if options.pairs else []),
    ]


def figures(count: Counter[str], full: Counter[str]) -> dict[str, object]:
    def share(part: str, whole: str) -> float | None:
        return round(count[part] / count[whole], 2) if count[whole] else None

    row: dict[str, object] = {}
    for kind in (kind for kind in KINDS if count[f"{kind} gold"]):
        row[f"{kind}: precision"] = share(f"{kind} right", f"{kind} found")
        row[f"{kind}: recall"] = share(f"{kind} recalled", f"{kind} gold")
        row[f"{kind}: labelled"] = count[f"{kind} gold"]
    row |= {"right owner": share("owner right", "owner gold")} if count["owner gold"] else {}
    row["words"] = count["words"]
    for side in ("prompt", "reply"):
        row[f"{side} tokens for 1,000 words"] = round(1000 * count[side] / count["words"])
    row["share of the full tokens"] = round((count["prompt"] + count["reply"]) / (full["prompt"] + full["reply"]), 2)
    return row


def main(arguments: list[str] | None = None) -> None:
    options = parse(arguments)
    recording, sets = Recording(options.recording), open_sets(options)
    if options.write_requests:
        missing = sum(recording.write_requests(each.prompts()) for each in sets)
        print(f"{missing} requests have no reply. They are in {options.recording / 'requests'}.")
        return
    missing = [prompt for each in sets for prompt in each.prompts() if recording.reply(prompt) is None]
    if options.model:
        with_consent(lambda yes: sets[0].llm(yes=yes).require_consent(missing), options.yes)
    counts: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    with recording.playing(may_call=bool(options.model)):
        for each in sets:
            for extractor in EXTRACTORS:
                counts[each.group][extractor].update(each.measure(extractor, recording))
    scores = {group: {key: figures(own[key], own["llm"]) for key in EXTRACTORS} for group, own in counts.items()}
    if options.json:
        print_json(scores)
        return
    for group, own in scores.items():
        print_table([group, *own], ([name, *(row.get(name) for row in own.values())] for name in own["llm"]))
    for each in (each for each in sets if each.spent.calls):
        print(f"{each.name} took {describe_usage(each.spent)}.")


if __name__ == "__main__":
    try:
        main()
    except BrainError as error:
        complain("error", str(error))
        sys.exit(error.exit_status)
