"""`brain query`."""

import sys
import textwrap
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from brain_pipeline.cli.consent import with_consent
from brain_pipeline.cli.options import BrainOption, JsonOption, open_brain
from brain_pipeline.cli.output import complain, print_json
from brain_pipeline.core.errors import UsageError
from brain_pipeline.core.plurals import counted

if TYPE_CHECKING:
    from brain_pipeline.schema.search import Citation, HitExplanation, QueryResult

app = typer.Typer()

Several = list[str] | None
DAY = ["%Y-%m-%d"]


@app.command(context_settings={"ignore_unknown_options": True})
def query(
    question: Annotated[str | None, typer.Argument(help="Plain words; those in double quotes are a phrase.")] = None,
    batch: Annotated[
        Path | None, typer.Option(help="A file with a question on each line; - is standard input.")
    ] = None,
    k: Annotated[int | None, typer.Option("-k", help="The most citations: 8, or as many as a budget holds.")] = None,
    mode: Annotated[str, typer.Option(help="auto, wiki, graph, vector or keyword.")] = "auto",
    budget: Annotated[int | None, typer.Option(metavar="TOKENS", help="The most that a result may take.")] = None,
    path: Annotated[Several, typer.Option(metavar="GLOB", help="Only these paths, as in .gitignore.")] = None,
    node_type: Annotated[Several, typer.Option("--type", help="Only passages that name a node of this type.")] = None,
    tag: Annotated[Several, typer.Option(help="Only sources with this tag.")] = None,
    kind: Annotated[Several, typer.Option(help="Only this format, origin or source folder, such as pdf.")] = None,
    since: Annotated[datetime | None, typer.Option(formats=DAY, help="Only what was written from this day.")] = None,
    until: Annotated[datetime | None, typer.Option(formats=DAY, help="Only what was written up to this day.")] = None,
    as_of: Annotated[datetime | None, typer.Option(formats=DAY, help="Answer as if it were this day.")] = None,
    exclude: Annotated[Several, typer.Option(metavar="WORD", help="No passage with this word or phrase.")] = None,
    without: Annotated[
        Several, typer.Option(metavar="STAGE", help="filter, keyword, vector, graph, rank or lines.")
    ] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show each stage's part, and the links taken.")] = False,
    no_answer: Annotated[bool, typer.Option("--no-answer", help="Give the passages, and call no LLM.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Accept the estimate of what the LLM will cost.")] = False,
    brain: BrainOption = ".",
    as_json: JsonOption = False,
) -> None:
    """Find the passages that answer a question."""
    if (question is None) == (batch is None):
        raise UsageError("give either a question or --batch FILE.")
    questions, opened = _read_questions(batch) if batch else [question or ""], open_brain(brain)
    results = with_consent(
        lambda accepted: opened.query_all(
            questions,
            k=k,
            mode=mode,
            budget=budget,
            paths=path or (),
            node_types=node_type or (),
            tags=tag or (),
            kinds=kind or (),
            since=since.date() if since else None,
            until=until.date() if until else None,
            as_of=as_of.date() if as_of else None,
            exclude=exclude or (),
            without=without or (),
            explain=explain,
            answer=not no_answer,
            yes=accepted,
        ),
        yes,
    )
    for warning in dict.fromkeys(warning for result in results for warning in result.warnings):
        complain("warning", warning)
    if as_json:
        print_json(results if batch else results[0])
    else:
        print("\n\n".join(_described(result, with_question=bool(batch)) for result in results))


def _read_questions(path: Path) -> list[str]:
    try:
        text = (sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()).decode("utf-8-sig")
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}. Name a file with a question on each line.") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    if not (questions := [line for line in text.split("\n") if line.strip()]):
        raise UsageError(f"{path} holds no question. Write one on each line.")
    return questions


def _described(result: "QueryResult", *, with_question: bool) -> str:
    parts = [f"? {result.question}" if with_question else None, result.answer, result.message]
    pages = (f"{entity.name} ({entity.type}){f': {entity.page}' if entity.page else ''}" for entity in result.entities)
    # A source that is asked for by its title, such as a leaderboard, is not mentioned with anything: its text follows.
    names_a_thing = {entity.id for entity in result.entities} - {citation.node_id for citation in result.citations}
    together = ", ".join(f"{each.name} ({each.passages})" for each in result.related if names_a_thing)
    parts += ["\n".join([*pages, *([f"Mentioned together with: {together}"] if together else [])])]
    parts += (_cited(number, citation) for number, citation in enumerate(result.citations, 1))
    if result.citations:
        parts.append(f"{counted(len(result.citations), 'passage')}; {result.strategy}; confidence {result.confidence}")
    if explanation := result.explanation:
        times = ", ".join(f"{stage} {ms} ms" for stage, ms in explanation.stages_ms.items())
        parts.append(f"Route: {explanation.reason}\nTerms: {' '.join(explanation.terms)}\nStages: {times}")
    return "\n\n".join(filter(None, parts))


def _cited(number: int, citation: "Citation") -> str:
    place = citation.path if citation.origin == "file" else f"{citation.origin} {citation.path}"
    lines = [citation.text, *(f"* {relation}" for relation in citation.relations)]
    lines += _explained(citation.explanation) if citation.explanation else ()
    heading = f"[{number}] {place}" + (f" ({citation.locator})" if citation.locator else "")
    heading += f" · {said}" if (said := citation.circumstances()) else ""
    return f"{heading}\n" + textwrap.indent("\n".join(lines), "    ")


def _explained(explanation: "HitExplanation") -> list[str]:
    scores = ", ".join(f"{stage} {score:.3g}" for stage, score in explanation.stages.items())
    lines = [f"> {scores}; terms: {' '.join(explanation.terms) or 'none'}"]
    lines += ["> evidence for what the question names"] * explanation.is_evidence
    return lines + [
        f"> {step.from_path} -> {step.via or 'words of its title'} -> {step.to_path}" for step in explanation.path
    ]
