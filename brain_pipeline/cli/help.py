"""`brain --help`, with the commands under what a person wants to do."""

import inspect
from typing import Any

from typer.core import TyperGroup

PURPOSES = {
    "Build a brain": "init compile status config list",
    "Ask and catch up": "query brief decisions tasks serve",
    "Review and correct": "lint dismiss close reopen reassign reject merge split alias retype wrong",
    "Explore the graph and the tables": "spine neighbors path sql cypher export analytics",
    "Remember and learn": "remember diary memory events learn tags timeline",
    "Give it to an agent": "mcp hook",
    "Keep it fresh": "ui sync backfill",
    "Go back": "snapshot snapshots diff rollback",
    "Maintain and repair": "doctor check gc migrate domains",
}
OTHER = "Other commands"


class GroupedCommands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """Each has its docstring's first line, which is wrapped where Typer would cut it."""
        left = {name: command for name, command in self.commands.items() if not command.hidden}
        width = max(map(len, left))
        for purpose, names in (PURPOSES | {OTHER: " ".join(left)}).items():
            helps = [(name, left.pop(name).help or "") for name in names.split() if name in left]
            if helps:
                with formatter.section(purpose):
                    formatter.write_dl(
                        [(name.ljust(width), inspect.cleandoc(text).partition("\n")[0]) for name, text in helps]
                    )
