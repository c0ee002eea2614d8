"""A brain to test with, and the ways to compile it."""

import json
import subprocess
import sys
from pathlib import Path

from brain_pipeline import Brain
from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.lake.delta import Delta, changed_rows
from brain_pipeline.lake.store import Lake
from brain_pipeline.lake.tables import Tables
from brain_pipeline.pipeline.inputs import Inputs
from brain_pipeline.pipeline.options import Options
from brain_pipeline.pipeline.report import compile_report
from brain_pipeline.pipeline.runner import Runner
from brain_pipeline.pipeline.stages import BUILD, PROJECTIONS, STAGES
from brain_pipeline.schema.tables import TABLES

REPOSITORY = Path(__file__).parent.parent
PROGRAM = Path(sys.executable).with_name("brain")


def run_program(*args, expect=0, cwd=None):
    done = subprocess.run([PROGRAM, *map(str, args)], capture_output=True, text=True, cwd=cwd, timeout=300)
    assert done.returncode == expect, done.stderr
    assert "Traceback" not in done.stderr
    return done


class DeltaOfFrames(Delta):
    """Between tables that are in no lake."""

    def __init__(self, earlier, later):
        self.earlier, self._later = earlier, later

    def __getitem__(self, name):
        return changed_rows(self.earlier[name], self._later[name])


class Workspace:
    def __init__(self, folder, name="brain", notes=None, **options):
        self.notes = notes or folder / "notes"
        self.notes.mkdir(parents=True, exist_ok=True)
        self.brain = Brain.init(folder / name, sources=[self.notes], **{"models": False} | options)

    @property
    def folder(self):
        return BrainFolder.open(self.brain.path)

    def write(self, files):
        for path, content in files.items():
            (self.notes / path).parent.mkdir(parents=True, exist_ok=True)
            (self.notes / path).write_bytes(content if isinstance(content, bytes) else content.encode())

    @property
    def inputs(self):
        return Inputs(self.folder)

    def run_stages(self, *names, **options):
        runner = Runner(self.folder, Options(**options))
        runner.run_id = "test"
        with Lake(self.folder.lake).lock():
            for name in names:
                runner.run(STAGES[name])
        return runner

    def build(self, files=None, *, projections=(), **options):
        """Run the stages without Dagster, whose bookkeeping takes seconds. `Brain.compile` has it."""
        self.write(files or {})
        before = Lake(self.folder.lake).head_id()
        return compile_report(self.run_stages(*(stage.name for stage in BUILD), *projections, **options), before)

    def build_wiki(self, files=None, **options):
        return self.build(files, projections=("wiki_pages", "lint_report"), **options)

    def build_all(self, files=None, **options):
        return self.build(files, projections=[stage.name for stage in PROJECTIONS], **options)

    def run(self, *args, expect=0):
        """Run the real program. Returns its JSON, or its standard error if it is expected to fail."""
        done = run_program(*args, "--brain", self.brain.path, "--json", expect=expect)
        return json.loads(done.stdout) if expect in (0, 3) else done.stderr

    def table(self, name):
        lake = Lake(self.folder.lake)
        return Tables(lake, lake.head())[name]

    def nodes(self):
        """Each node that is no document, by its id."""
        rows = self.table("nodes").iter_rows(named=True)
        return {row["canonical_id"]: row for row in rows if row["node_type"] != "Document"}

    def edges(self, edge_type):
        return set(self.table("edges").filter(edge_type=edge_type).select("from_node", "to_node").iter_rows())

    def page(self, path):
        return self.folder.wiki / path

    def state(self):
        """Every table but the histories, without the columns that describe a run."""
        return {
            name: self.table(name).drop(c.name for c in table.columns if c.of_run).sort(table.key).rows()
            for name, table in TABLES.items()
            if not table.history
        }

    def pages(self):
        """The text of each node's page."""
        vault = self.folder.vault
        return {path: (vault / path).read_text(encoding="utf-8") for path in self.table("wiki_pages")["path"]}


def files_under(folder):
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in folder.rglob("*") if path.is_file()}
