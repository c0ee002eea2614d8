"""What makes the package work on every system: its layout, its processes and its command line."""

import os
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import version

import pytest
from packaging.specifiers import SpecifierSet
from typer.main import get_command

from brain_pipeline.cli.help import PURPOSES
from brain_pipeline.cli.main import build_app
from brain_pipeline.core import files
from brain_pipeline.core.hashing import code_version
from brain_pipeline.core.layout import AT_THE_TOP
from brain_pipeline.doctor.machine import PYTHONS
from tests.support import PROGRAM, REPOSITORY, run_program


def test_a_checkout_without_symbolic_links_has_the_whole_package(tmp_path):
    for folder in ("brain_pipeline", *AT_THE_TOP.values()):
        shutil.copytree(REPOSITORY / folder, tmp_path / folder, symlinks=True)
    for name, target in AT_THE_TOP.items():
        (link := tmp_path / "brain_pipeline" / name).unlink()
        link.write_text(f"../{target}")  # As Git writes it.
    program = """
import brain_pipeline.assets, brain_pipeline.resources.tether as tether
from brain_pipeline.core.hashing import code_version
print(brain_pipeline.assets.__file__, tether.__file__, code_version("dbt_project"), sep="\\n")"""
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, check=True)
    modules = [str(tmp_path / "assets" / "__init__.py"), str(tmp_path / "resources" / "tether.py")]
    assert done.stdout.splitlines() == [*modules, code_version("dbt_project")]


def test_the_checkouts_dagster_yaml_is_a_copy_of_the_packages():
    assert (REPOSITORY / "dagster.yaml").read_bytes() == (REPOSITORY / "resources" / "dagster.yaml").read_bytes()


def test_the_supported_pythons_are_the_same_everywhere():
    allowed = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))["project"]["requires-python"]
    assert tuple(SpecifierSet(allowed).filter(f"3.{minor}" for minor in range(30))) == PYTHONS
    assert f"PYTHONS := {' '.join(PYTHONS)}\n" in (REPOSITORY / "Makefile").read_text(encoding="utf-8")


def test_a_child_is_interrupted_when_its_input_ends_and_never_waits_on_it_itself():
    program = """
import signal, sys, time
from brain_pipeline.core.parent import signal_when_input_ends
signal.signal(signal.SIGTERM, lambda *_: sys.exit(7))
signal_when_input_ends(signal.SIGTERM)
print(repr(sys.stdin.read()), flush=True)
for _ in range(600): time.sleep(0.1)"""
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdout.readline().strip() == b"''"
        child.stdin.close()
        assert child.wait() == 7


def test_a_rename_that_is_refused_for_a_moment_is_tried_again(tmp_path, monkeypatch):
    """Only Windows refuses one, so the refusal is played."""
    refusals, replace = [PermissionError()] * 3, os.replace

    def refusing(old, new):
        if refusals:
            raise refusals.pop()
        replace(old, new)

    monkeypatch.setattr(os, "replace", refusing)
    monkeypatch.setattr(files, "BUSY_FOR_S", 0)
    with pytest.raises(PermissionError):
        files.write_atomically(tmp_path / "HEAD", "1")
    monkeypatch.setattr(files, "BUSY_FOR_S", 60)
    files.write_atomically(tmp_path / "HEAD", "2")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("HEAD", "2")]


def test_a_file_that_a_reader_holds_for_a_moment_is_removed(tmp_path, monkeypatch):
    (path := tmp_path / "progress.json").write_text("{}")
    refusals, unlink = [PermissionError()] * 2, type(path).unlink

    def refusing(file, missing_ok):
        if refusals:
            raise refusals.pop()
        unlink(file, missing_ok)

    monkeypatch.setattr(type(path), "unlink", refusing)
    monkeypatch.setattr(files, "BUSY_FOR_S", 60)
    files.remove(path)
    assert not path.exists() and not refusals


def test_help_has_each_command_once_under_a_purpose():
    assert sorted(" ".join(PURPOSES.values()).split()) == sorted(get_command(build_app()).commands)
    assert "Ask and catch up:\n  query " in run_program("--help").stdout
    assert run_program("--version").stdout == f"brain-pipeline {version('brain-pipeline')}\n"


@pytest.mark.parametrize(
    ("typed", "offered"), [("brain doc", "doctor"), ("brain brief --si", "--since"), ("brain query --brain b", "brain")]
)
def test_the_shell_completes_commands_options_and_brains(space, typed, offered):
    asking = {"_BRAIN_COMPLETE": "complete_bash", "COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    done = subprocess.run([PROGRAM], env=os.environ | asking, capture_output=True, text=True, check=True)
    assert done.stdout.split() == [offered]
