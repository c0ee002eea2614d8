"""The whole path, through Dagster and the real program."""

import json
import os
import shutil
import subprocess
import sys
from unittest import mock

import dagster as dg
import pytest
from typer.testing import CliRunner

from brain_pipeline import BrainError
from brain_pipeline.cli.main import build_app
from brain_pipeline.definitions import defs
from brain_pipeline.resources.instance import open_instance
from tests.support import REPOSITORY, files_under, run_program

NOTE = {"a.md": "A letter came from Marta Okonedo."}


@pytest.mark.slow
def test_a_first_compile_of_the_examples_and_then_nothing_to_do(tmp_path, home):
    brain, notes = tmp_path / "my brain", REPOSITORY / "examples/notes"
    first = run_program("compile", "--brain", brain, "--source", notes, "--no-models")
    assert "16 added" in first.stdout
    assert "index.md" in first.stdout
    assert "Linking" in first.stderr
    rows = run_program("sql", "select from_node from edges where edge_type = 'FOUNDED'", "--json", cwd=brain).stdout
    assert json.loads(rows) == [{"from_node": "person:ada-brennick"}]
    assert "Millstones" in run_program("lint", "--strict", "--brain", "my brain", expect=1).stdout
    assert "up to date" in run_program("status", "--brain", brain).stdout
    with open_instance(home) as instance:
        done = {key.path[-1] for key in instance.get_asset_keys() if instance.get_materialized_partitions(key)}
    assert {"raw_files", "extractions", "snapshot", "graph_load", "wiki_pages", "lint_report"} <= done

    moved = brain.rename(tmp_path / "moved")
    heavy = "bool({'dagster', 'polars', 'numpy'} & sys.modules.keys())"
    idle = f"import sys, brain_pipeline as b; print(b.Brain(sys.argv[1]).compile().changed, {heavy})"
    assert subprocess.check_output([sys.executable, "-c", idle, moved], text=True).split() == ["False", "False"]


def test_a_compile_and_its_summary_list_the_wiki_once(space):
    space.build_all(NOTE)
    with mock.patch("os.walk", wraps=os.walk) as walk:
        said = CliRunner().invoke(build_app(), ["compile", "--brain", str(space.brain.path)]).stdout
    assert [call.args[0] for call in walk.call_args_list].count(space.folder.wiki) == 1
    status = space.brain.status()
    assert "Nothing changed in brain" in said
    assert f"{status.rows['nodes']} nodes, {status.rows['edges']} edge" in said
    assert f"Wiki   {status.rows['wiki_pages']} page" in said
    assert f"index.md (in Obsidian, open {status.vault})" in said


def test_a_dry_run_writes_nothing(space, tmp_path):
    space.build_all(NOTE)
    space.write({"b.md": "more", "bad.txt": b"\0\1\2" * 50, "../extra/c.md": "more"})
    before = files_under(space.brain.path)
    report = space.brain.compile(dry_run=True, sources=[tmp_path / "extra"])
    assert (report.files.added, report.files.failed, report.files.unchanged) == (3, 1, 1)
    assert files_under(space.brain.path) == before


def test_strict_publishes_nothing(space):
    space.write(NOTE | {"bad.txt": b"\0\1\2" * 50})
    with pytest.raises(BrainError, match=r"cannot read bad\.txt"):
        space.brain.compile(strict=True)
    assert space.brain.status().snapshot is None


@pytest.mark.slow
def test_a_projection_that_fails_is_named_blocks_no_other_and_catches_up(space):
    space.write(NOTE)
    space.folder.graph.write_text("in the way")
    report = space.brain.compile()
    assert report.work_left
    assert list(report.failed_projections) == ["graph_load"]
    assert space.page("index.md").exists()
    space.folder.graph.unlink()
    shutil.rmtree(space.folder.vault)
    assert not space.brain.compile().work_left
    assert all(space.brain.status().projections.values())


def test_the_brains_job_runs_alone_as_the_ui_would_run_it(space):
    space.write(NOTE)
    with dg.DagsterInstance.ephemeral() as instance:
        instance.add_dynamic_partitions("brains", ["brain"])
        result = defs.resolve_job_def("compile_brain").execute_in_process(instance=instance, partition_key="brain")
    assert [check.passed for check in result.get_asset_check_evaluations()] == [True] * 6
    assert "person:marta-okonedo" in space.nodes()


def test_wrong_usage_exits_with_2_and_a_remedy(space, tmp_path):
    assert "brain init" in run_program("status", "--brain", tmp_path / "none", expect=2).stderr
    assert "not a folder" in run_program("init", tmp_path / "new", "--source", tmp_path / "none", expect=2).stderr
    assert space.run("config", "set", "brain.language", "es") == {"key": "brain.language", "value": "es"}
