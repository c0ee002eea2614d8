"""Each write fails in turn, and so does every write after it: a disk that fills up, or a kill with no cleaning up."""

import errno
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from itertools import count

import pytest

from brain_pipeline.core.errors import BrainError
from brain_pipeline.core.files import TEMPORARY_PREFIX
from brain_pipeline.core.progress import Progress
from brain_pipeline.lake.store import Lake
from brain_pipeline.maintenance.gc import collect
from brain_pipeline.maintenance.rollback import restore
from brain_pipeline.pipeline.stages import PROJECTIONS
from brain_pipeline.sources import reader, scan
from tests.support import PROGRAM

pytestmark = pytest.mark.slow

OLD = {"a.md": "A letter came from Marta Okonedo.", "b.md": "It was read by Marta Okonedo."}
NEW = "It was burnt by Ivo Brennick."


class Disk:
    """An audit hook sees each write of any Python code, so a new write is covered without anyone listing it."""

    root, writes_left, has_failed, was_in_bulk = None, 0, False, False

    def __call__(self, event, args):
        if self.root and self._is_a_step(event, args):
            # Filling or emptying a temporary folder is one step, however many files it has.
            is_in_bulk = event in ("os.link", "os.rmdir") or (event == "os.remove" and args[1] != -1)
            self.writes_left -= not (is_in_bulk and self.was_in_bulk)
            self.was_in_bulk = is_in_bulk
            if self.writes_left < 0:
                self.has_failed = True
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def _is_a_step(self, event, args):
        if event == "open":
            # Writing a temporary file and renaming it are one step, which fails at the rename.
            is_write = args[2] & (os.O_WRONLY | os.O_RDWR) and TEMPORARY_PREFIX not in os.path.basename(str(args[0]))
            return is_write and str(args[0]).startswith(self.root) and not str(args[0]).endswith("lock")
        if event in ("os.remove", "os.rmdir") and args[1] != -1:
            return True  # `rmtree` removes by relative names.
        return event in ("os.rename", "os.link", "os.remove", "os.rmdir") and str(args[0]).startswith(self.root)

    @contextmanager
    def failing_after(self, writes, root):
        self.root, self.writes_left, self.has_failed, self.was_in_bulk = str(root), writes, False, False
        try:
            with suppress(OSError, BrainError):
                yield
        finally:
            self.root = None


@pytest.fixture(scope="session")
def disk():
    sys.addaudithook(hook := Disk())
    return hook


def after_each_fault(space, disk, work):
    """Yields once for each write of `work`, with the brain as that write's failure leaves it."""
    root, saved = space.brain.path, space.brain.path.with_name("saved")
    shutil.copytree(root, saved)
    for writes in count():
        with disk.failing_after(writes, root):
            work()
        if not disk.has_failed:
            return
        yield writes
        shutil.rmtree(root)
        shutil.copytree(saved, root)


def two_states(space, **options):
    """Leaves the brain at the first state, and its sources at the second."""
    space.build(OLD, **options)
    old, kept = space.state(), space.brain.path.with_name("kept")
    shutil.copytree(space.brain.path, kept)
    space.build({"b.md": NEW}, **options)
    new = space.state()
    shutil.rmtree(space.brain.path)
    kept.rename(space.brain.path)
    return old, new


def test_a_compile_leaves_the_old_tables_or_the_new_and_the_next_one_recovers(space, disk):
    old, new = two_states(space)
    published, recovered = [], set()
    for _ in after_each_fault(space, disk, space.build):
        state = space.state()
        assert state in (old, new)
        published.append(state == new)
        assert len(space.brain.snapshots()) == 1 + published[-1]
        # Nothing reads a temporary file, or a data file that nothing names, so only the others make a new case.
        left = (str(path) for path in space.brain.path.rglob("*") if path.is_file())
        case = (
            state == new,
            frozenset(path for path in left if TEMPORARY_PREFIX not in path and f"lake{os.sep}data" not in path),
        )
        if case not in recovered:
            recovered.add(case)
            space.build()
            assert space.state() == new
            assert len(space.brain.snapshots()) == 2
    assert published == sorted(published) and published.count(False) > 10 and published[-1]


@pytest.mark.parametrize("name", [stage.name for stage in PROJECTIONS])
def test_each_output_recovers_alone(space, disk, name):
    space.build_all(OLD)
    space.build({"b.md": NEW}, projections=[other.name for other in PROJECTIONS if other.name != name])
    # Each attempt starts from what the last one left, and gets one write further.
    for writes in count():
        with disk.failing_after(writes, space.brain.path):
            space.run_stages(name)
        if not disk.has_failed or writes > 200:
            break
    assert 0 < writes <= 200
    assert space.brain.check().problems == []
    assert not list(space.folder.vault.rglob(f"{TEMPORARY_PREFIX}*"))


def test_a_rollback_is_whole_and_paused_or_has_not_happened(space, disk):
    space.build(OLD)
    old = space.state()
    space.build({"b.md": NEW})
    new, lake = space.state(), Lake(space.folder.lake)
    for _ in after_each_fault(space, disk, lambda: restore(lake, "1")):
        assert (space.state(), space.brain.status().paused) in ((old, True), (new, False))
    assert space.state() == old


def test_gc_damages_nothing_and_the_next_one_finishes(space, disk):
    space.build(OLD)
    space.build({"b.md": NEW})
    new = space.state()
    for _ in after_each_fault(space, disk, lambda: collect(space.inputs, Progress(), keep=1)):
        assert space.state() == new
        assert space.brain.gc(keep=1).kept == ["000002"]
        lake = Lake(space.folder.lake)
        named = {path for name in lake.head().tables for path in lake.paths(lake.head(), name)}
        assert set(lake.data.glob("*/*")) == named


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
def test_stopping_the_program_leaves_the_old_brain_and_no_run_in_the_queue(space, home):
    from brain_pipeline.resources.instance import open_instance
    from brain_pipeline.resources.runs import unfinished_runs

    space.build(OLD)
    old = space.state()
    space.write({f"{number}.md": f"Letter {number} is from Ivo Brennick. " * 20 for number in range(150)})
    for how, status in ((signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130)):
        command = [PROGRAM, "compile", "--brain", space.brain.path]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            assert any(line.startswith(("Reading", "Extracting", "Linking")) for line in process.stderr)
            process.send_signal(how)
            said = process.stderr.read()
        assert "Traceback" not in said and ("the next run picks up" in said) == (how == signal.SIGINT)
        assert process.returncode == status
        assert space.state() == old
    with open_instance(home) as instance:
        assert unfinished_runs(instance, "brain") == []
    assert space.build().files.added == 150


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
def test_a_service_stops_when_the_ui_is_killed(tmp_path):
    (tmp_path / "service.py").write_text("import sys, time; print(*sys.argv[1:], flush=True); time.sleep(30); print()")
    service = [sys.executable, "-m", "brain_pipeline.resources.tether", "service", "started"]
    ignoring = "import signal, subprocess; signal.signal(signal.SIGTERM, signal.SIG_IGN)"
    parent = [sys.executable, "-c", f"{ignoring}; subprocess.Popen({service}, stdin=subprocess.PIPE).wait()"]
    with subprocess.Popen(parent, cwd=tmp_path, stdout=subprocess.PIPE) as ui:
        assert ui.stdout.readline() == b"started\n"
        ui.kill()
        assert ui.stdout.read() == b""


def test_a_file_that_changes_while_it_is_read_is_picked_up(space, monkeypatch):
    monkeypatch.setattr(scan, "CLOCK_TICK_NS", 0)
    space.write(OLD)
    digest_bytes = reader.digest_bytes

    def edit_after_the_read(data):
        if data == OLD["b.md"].encode():
            space.write({"b.md": NEW})
        return digest_bytes(data)

    with monkeypatch.context() as patch:
        patch.setattr(reader, "digest_bytes", edit_after_the_read)
        space.build()
    assert not space.inputs.is_settled()
    assert space.build().files.changed == 1
    assert NEW in space.table("chunks")["text"]


def test_the_night_finds_an_edit_where_no_signature_shows_it(space, monkeypatch):
    monkeypatch.setattr(scan, "CLOCK_TICK_NS", 0)
    monkeypatch.setattr(scan, "signature", lambda status: str(status.st_size))
    space.build({"a.md": "one"})
    assert not space.build({"a.md": "two"}).changed
    scan.distrust_signatures(space.folder)
    assert space.build().files.changed == 1


def test_a_damaged_dagster_instance_is_named(space, home):
    (home / "dagster/history").mkdir(parents=True)
    (home / "dagster/history/runs.db").write_bytes(b"no database" * 100)
    with pytest.raises(BrainError, match="only the history of runs"):
        space.brain.compile()
