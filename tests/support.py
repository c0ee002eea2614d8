"""A brain to test with, and the ways to compile it."""

import json
import subprocess
import sys
from pathlib import Path

from brain_pipeline import Brain
from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.lake.store import Lake
from brain_pipeline.lake.tables import Tables
from brain_pipeline.schema.tables import TABLES
from brain_pipeline.steps.backlog import days_with_work
from brain_pipeline.steps.build import Build, Options
from brain_pipeline.steps.extracting import extract_sources
from brain_pipeline.steps.projecting import PROJECTIONS, project
from brain_pipeline.steps.publishing import publish
from brain_pipeline.steps.reporting import compile_report

REPOSITORY = Path(__file__).parent.parent
PROGRAM = Path(sys.executable).with_name("brain")


def run_program(*args, expect=0, cwd=None):
    done = subprocess.run([PROGRAM, *map(str, args)], capture_output=True, text=True, cwd=cwd, timeout=300)
    assert done.returncode == expect, done.stderr
    assert "Traceback" not in done.stderr
    return done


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

    def build(self, files=None, *, projections=(), **options):
        """Run the assets' steps in order without Dagster, whose bookkeeping takes seconds. `Brain.compile` has it."""
        self.write(files or {})
        build = Build(self.folder, Options(**options))
        build.run_id, before = "test", build.lake.head_id()
        with build.lake.lock():
            for day in days_with_work(build):
                extract_sources(build, day)
            publish(build)
            for name in projections:
                project(build, name)
        return compile_report(build, before)

    def build_wiki(self, files=None, **options):
        return self.build(files, projections=("wiki_pages", "lint_report"), **options)

    def build_all(self, files=None, **options):
        return self.build(files, projections=PROJECTIONS, **options)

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
