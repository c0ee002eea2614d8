"""Runs the commands of docs/tutorial.md. `python -m tests.tutorial` pastes their output into the page."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support import PROGRAM, REPOSITORY

PAGE = REPOSITORY / "docs/tutorial.md"
STEP = re.compile(r"^\$ (?P<command>.*)\n(?P<output>(?:(?!\$ |```).*\n)*)", re.MULTILINE)
UI = "brain ui"
"""It runs until Ctrl-C, and has tests of its own. In its place goes the run that the page has its reader launch."""
NIGHT = """
from brain_pipeline.config.registry import brain_home
from brain_pipeline.definitions import defs
from brain_pipeline.resources.instance import open_instance
with open_instance(brain_home()) as instance:
    defs.resolve_job_def("night").execute_in_process(instance=instance, partition_key="mill")
"""


def pasted():
    """What the page shows below each command."""
    return dict(STEP.findall(PAGE.read_text(encoding="utf-8")))


def follow(folder):
    """What each command prints, when one shell runs them all in a folder that stands for the checkout."""
    (folder / "examples").symlink_to(REPOSITORY / "examples")
    commands = list(pasted())
    lines = [shlex.join([sys.executable, "-c", NIGHT]) if command == UI else command for command in commands]
    script = "".join(f"{line}\nprintf '\\0'\n" for line in lines)
    path = os.pathsep.join([str(PROGRAM.parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "BRAIN_HOME": str(folder / "home"), "COLUMNS": "120"}
    done = subprocess.run(["sh", "-ec", script], cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    printed = re.sub(r" +\n", "\n", done.stdout).replace(str(folder.resolve()), "~/brain-pipeline")
    outputs = printed.split("\0")[:-1]
    return {command: output for command, output in zip(commands, outputs, strict=True) if command != UI}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        printed = pasted() | follow(Path(scratch))
    text = STEP.sub(lambda step: f"$ {step['command']}\n{printed[step['command']]}", PAGE.read_text(encoding="utf-8"))
    PAGE.write_text(text, encoding="utf-8")
