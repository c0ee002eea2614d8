"""`brain compile` and `brain backfill`."""

import shlex
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from brain_pipeline.cli.consent import is_at_a_terminal, with_consent
from brain_pipeline.cli.options import BrainOption, JsonOption, open_brain
from brain_pipeline.cli.output import complain, print_fields, print_json
from brain_pipeline.cli.progress import showing_progress
from brain_pipeline.core.plurals import counted

if TYPE_CHECKING:
    from brain_pipeline import Brain
    from brain_pipeline.schema.reports import CompileReport

WORK_LEFT = 3

app = typer.Typer()
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Say what would be done and what it would cost, and do none of it.")
]
Yes = Annotated[bool, typer.Option("--yes", help="Accept the estimate of what models will cost.")]


@app.command("compile")
def compile_brain(
    brain: BrainOption = ".",
    source: Annotated[
        list[Path] | None, typer.Option(help="A folder to read from now on. Makes the brain if it is missing.")
    ] = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    allow_empty: Annotated[bool, typer.Option("--allow-empty", help="What is empty or away is gone.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Publish nothing if a file cannot be read.")] = False,
    no_models: Annotated[bool, typer.Option("--no-models", help="Use rules only from now on.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Bring the graph, the wiki and the lint report up to date."""
    from brain_pipeline import Brain
    from brain_pipeline.api.setup import NO_MODELS

    if source and not Brain.exists(brain):
        opened = Brain.init(brain, sources=source, models=not no_models)
        complain("note", f"made the brain {opened.name} in {opened.path}.")
    else:
        opened = open_brain(brain)

    def run(yes: bool) -> "CompileReport":
        with showing_progress() as progress:
            return opened.compile(
                sources=source or (),
                settings=NO_MODELS if no_models else None,
                dry_run=dry_run,
                yes=yes,
                allow_empty=allow_empty,
                strict=strict,
                progress=progress,
            )

    finish(opened, with_consent(run, yes), as_json)


@app.command()
def backfill(
    brain: BrainOption = ".",
    first: Annotated[datetime | None, typer.Option("--from", formats=["%Y-%m-%d"], help="The first UTC day.")] = None,
    last: Annotated[datetime | None, typer.Option("--to", formats=["%Y-%m-%d"], help="The last UTC day.")] = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: JsonOption = False,
) -> None:
    """Redo the chunks that were extracted with other settings, and rebuild what follows."""
    opened = open_brain(brain)
    first_day, last_day = (moment.date() if moment else None for moment in (first, last))

    def run(yes: bool) -> "CompileReport":
        with showing_progress() as progress:
            return opened.backfill(
                first_day=first_day,
                last_day=last_day,
                dry_run=dry_run,
                yes=yes,
                confirm_new_prompt=is_at_a_terminal(),  # A script cannot answer, and has consented to the model.
                progress=progress,
            )

    finish(opened, with_consent(run, yes), as_json)


def finish(brain: "Brain", report: "CompileReport", as_json: bool) -> None:
    for warning in report.warnings:
        complain("warning", warning)
    if as_json:
        print_json(report)
    else:
        _summarise(brain, report)
    if report.work_left:
        raise typer.Exit(WORK_LEFT)


def _summarise(brain: "Brain", report: "CompileReport") -> None:
    from brain_pipeline.config.folder import BrainFolder
    from brain_pipeline.lake.store import Lake
    from brain_pipeline.models.llm import describe_usage

    files = ", ".join(f"{count:,} {what}" for what, count in report.files if count) or "none yet; put some in raw/inbox"
    llm = {"LLM": describe_usage(report.llm)} if report.llm.calls else {}
    if report.dry_run:
        print(f"A dry run of {brain.name}; nothing was compiled.")
        stale = f"{counted(report.stale_chunks, 'chunk')}, which only `brain backfill` redoes"
        print_fields({"Files": files} | ({"Stale": stale} if report.stale_chunks else {}) | llm)
        if llm:
            print("\nThis is an estimate. Now that you have seen it, runs of this brain may call the model unasked.")
        return
    folder, findings = BrainFolder.open(brain.path), report.findings
    head = Lake(folder.lake).require_head()  # `brain.status()` would look at every page of the wiki again.
    print(f"{'Compiled' if report.changed else 'Nothing changed in'} {brain.name}: snapshot {report.snapshot}.")
    written = f"{counted(report.pages_written, 'file')} written" + (
        f", {report.pages_removed:,} removed" if report.pages_removed else ""
    )
    fields = {
        "Files": files,
        "Graph": f"{counted(head.rows('nodes'), 'node')}, {counted(head.rows('edges'), 'edge')}",
        "Wiki": f"{counted(head.rows('wiki_pages'), 'page')} and the index; {written}",
        "Lint": ", ".join(f"{kind.replace('_', ' ')}: {count:,}" for kind, count in findings.items()) or "no findings",
        **llm,
    }
    if report.pending_chunks:
        fields["Pending"] = f"{counted(report.pending_chunks, 'chunk')}; run this again to finish"
    if report.away:
        fields["Away"] = f"{counted(len(report.away), 'place')}, whose last content is kept"
    print_fields(fields)
    print("\nWhere to look")
    option = f"--brain {shlex.quote(brain.name)}"
    print_fields(
        {
            "Wiki": f"{folder.wiki / 'index.md'} (in Obsidian, open {folder.vault})",
            "Findings": f"brain lint {option}",
            "Tables": f'brain sql {option} "from nodes limit 10", or {brain.path / "graph" / "brain.duckdb"}',
        }
    )
