"""`brain domains`."""

import typer

from brain_pipeline.cli.options import BrainOption, JsonOption
from brain_pipeline.cli.output import complain, print_json, print_table

app = typer.Typer()


@app.command()
def domains(brain: BrainOption = ".", as_json: JsonOption = False) -> None:
    """List the built-in domains and the installed plugins, and say why any cannot be loaded."""
    from brain_pipeline.domains.registry import installed_domains

    listed = installed_domains()
    if as_json:
        print_json(listed)
    else:
        rows = ((domain.name, domain.origin, domain.description or "cannot be loaded") for domain in listed)
        print_table(("domain", "from", "for"), rows)
    for domain in listed:
        if domain.error:
            complain("warning", f"{domain.name}: {domain.error}")
