import os
import sqlite3
import subprocess
from contextlib import closing

import dagster as dg
import duckdb
import pytest

from brain_pipeline import UsageError
from brain_pipeline.definitions import defs
from brain_pipeline.memory.sync.jobs import due_jobs
from tests.support import Workspace, files_under

TICKETS = "select 'task' as source, id as ref, 'completed' as action, done as \"at\", title as text, tags, id from {}"


class Repo:
    def __init__(self, path):
        self.path = path
        path.mkdir()
        self.git("init", "--initial-branch=main")

    def git(self, *arguments, author="Ana Núñez"):
        isolated = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_AUTHOR_DATE": "2026-03-10T09:00:00+01:00"}
        command = ["git", "-C", self.path, "-c", f"user.name={author}", "-c", "user.email=a@example.com", *arguments]
        return subprocess.run(
            command, check=True, capture_output=True, text=True, env=os.environ | isolated
        ).stdout.strip()

    def commit(self, message, files, *more, author="Ana Núñez"):
        for name, text in files.items():
            (self.path / name).parent.mkdir(exist_ok=True)
            (self.path / name).unlink() if text is None else (self.path / name).write_text(text, encoding="utf-8")
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", message, *more, author=author)


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "atlas")


def sync(space, *jobs):
    if jobs:
        space.brain.set_config("sync.jobs", list(jobs))
    space.run_stages("synced")
    return space.brain.status().sync


def test_a_repository_fills_its_ventures_spine(studio, repo):
    repo.commit(
        "Add the parser\n\nIt reads tides.", {"src/tide é.py": "def read(): ...\n", "README.md": "# Atlas\n\nTides.\n"}
    )
    repo.commit("Add odds", {"logo.bin": "x", ".env": "KEY=1", "vendor/lib.py": "x = 1\n"}, author="Bodil")
    (repo.path / "draft.md").write_text("Not committed.")
    job = {"name": "atlas-api", "kind": "git", "repository": str(repo.path), "venture": "Atlas", "exclude": ["vendor/"]}
    (result,) = sync(studio, job)
    assert (result.outcome, result.events, result.cursor) == ("ok", 2, repo.git("rev-parse", "HEAD"))
    first = studio.brain.events(sources="commit").items[-1]
    assert (first.text, first.actor, first.at.hour, first.entities) == (
        "Add the parser\n\nIt reads tides.",
        "Ana Núñez",
        8,
        ["repo:atlas-api"],
    )
    studio.build()
    assert {path for path in studio.table("sources")["path"] if "_graph" not in path} == {"README.md", "src/tide é.py"}
    totals = {group.role: group.total for group in studio.brain.spine("Atlas").groups}
    assert [totals[role] for role in ("repo", "person", "activity", "code")] == [1, 2, 2, 1]
    assert ("document:@sync-atlas-api/src/tide é.py", "code:atlas-api:src/tide é.py") in studio.edges("PART_OF")
    assert studio.table("rejects").is_empty()


def test_a_file_that_is_unreadable_or_ignored_is_no_fault_of_the_graph(studio, repo):
    ignored = dict.fromkeys(("secret.py", "private/a.py", "src/draft.py", "node_modules/a.js"), "x = 1\n")
    rules = {".brainignore": "secret.py\nprivate/\n", "src/.brainignore": "/draft.py\n!secret.py\n"}
    repo.commit("One", ignored | rules | {"src/secret.py": "x = 2\n", "bad.py": "\0\1\2" * 50})
    sync(studio, {"name": "atlas", "kind": "git", "repository": str(repo.path)})
    studio.build_wiki()
    assert [(each.kind, *each.paths) for each in studio.brain.lint().findings] == [("unreadable_source", "bad.py")]
    code = {node["name"] for node in studio.nodes().values() if node["node_type"] == "Code"}
    assert code == {"bad.py", "src/secret.py"}
    assert not any(b"x = 1" in content for _, content in files_under(studio.folder.synced("atlas")).values())


@pytest.mark.parametrize("is_remote", [False, True])
def test_a_sync_follows_the_repository(space, repo, is_remote):
    job = {"name": "atlas", "kind": "git", "repository": repo.path.as_uri() if is_remote else str(repo.path)}
    assert sync(space, job)[0].outcome == "ok"
    repo.commit("One", {"a.md": "One.", "b.md": "Two."})
    sync(space)
    folder = space.folder.synced("atlas")
    before = files_under(folder)
    assert (sync(space)[0].events, files_under(folder)) == (0, before)
    space.build()

    repo.commit("Rewritten", {"a.md": None, "c.md": "Three."}, "--amend")
    repo.git("reflog", "expire", "--expire=now", "--all"), repo.git("gc", "--prune=now")
    (result,) = sync(space)
    assert (result.events, result.files_written, result.files_removed) == (1, 1, 1)
    repo.commit("Empty it", {"b.md": None, "c.md": None})
    sync(space)
    assert space.build().files.removed == 2


def test_what_the_pipeline_wrote_never_comes_in_through_a_repository(repo):
    space = Workspace(repo.path)
    space.build_wiki({"a.md": "Marta Okonedo keeps the keys."})
    repo.commit("One", {"other/.brain-wiki": "id", "other/page.md": "Another brain's page."})
    job = {"name": "all", "kind": "git", "repository": "..", "include": ["*.md"], "exclude": ["CLAUDE.md"]}
    sync(space, job)
    repo.commit("Two", {})
    assert sync(space)[0].events == 1
    assert list(files_under(space.folder.synced("all"))) == [space.folder.synced("all") / "notes/a.md"]


def test_a_failure_is_named_and_costs_no_other_job(space, repo, tmp_path):
    repo.commit("One", {"docs/a.md": "One."})
    git = {"kind": "git", "repository": str(repo.path)}
    faults = {
        "not a folder": git | {"repository": "gone"},
        "not a git repository": git | {"repository": str(repo.path / "docs")},
        "no branch": git | {"branch": "--output=x"},
        "no key `brunch`": git | {"brunch": "main"},
        "one of git, sql": {"kind": "jira"},
        "no DuckDB, SQLite or Parquet": {"kind": "sql", "path": str(repo.path / "docs/a.md"), "query": "select 1"},
    }
    *failed, good = sync(space, *(job | {"name": f"j{n}"} for n, job in enumerate([*faults.values(), git])))
    for cause, result in zip(faults, failed, strict=True):
        assert result.outcome == "failed" and cause in result.error
    assert (good.outcome, good.events) == ("ok", 1)

    repo.path.rename(tmp_path / "away")
    assert sync(space)[-1].cursor == good.cursor
    assert (space.folder.synced(good.name) / "docs/a.md").exists()


def write_tickets(path, count):
    rows = [(n, f"2026-03-{n:02} 09:00:00", f"Ticket {n}", "ops, billing") for n in range(1, count + 1)]
    path.unlink(missing_ok=True)
    with closing(
        sqlite3.connect(path)
        if path.suffix == ".db"
        else duckdb.connect(path if path.suffix == ".duckdb" else ":memory:")
    ) as db:
        db.execute("create table data (id integer, done timestamp, title text, tags text)")
        db.executemany("insert into data values (?, ?, ?, ?)", rows)
        db.execute(f"copy data to '{path}'") if path.suffix == ".parquet" else db.commit()


@pytest.mark.parametrize("name", ["t.db", "t.duckdb", "t.parquet"])
@pytest.mark.parametrize("cursor", ["id", "at"])
def test_rows_become_events_from_the_cursor_on(space, tmp_path, name, cursor):
    write_tickets(tmp_path / name, 9)
    query = TICKETS.format("data") if cursor == "id" else TICKETS.format("data;").replace(", id from", " from")
    job = {"name": "t", "kind": "sql", "path": str(tmp_path / name), "query": query, "cursor_column": cursor}
    assert sync(space, job)[0].events == 9
    write_tickets(tmp_path / name, 11)
    (result,) = sync(space)
    assert (result.error, result.events, result.cursor) == (
        None,
        2,
        "11" if cursor == "id" else '"2026-03-11 09:00:00"',
    )
    latest = space.brain.events().items[0]
    assert (latest.ref, latest.at.isoformat(), latest.tags) == ("11", "2026-03-11T09:00:00+00:00", ["billing", "ops"])


@pytest.mark.parametrize("name", ["t.db", "t.duckdb"])
@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("delete from data", "cannot query"),
        ("select title as text from data", "no column source, ref, action, at"),
        (TICKETS.format("data"), "an event has no id"),
        (TICKETS.format("data").replace(", id from", " from").replace("'task'", "'ticket'"), "no row is an event"),
    ],
)
def test_a_wrong_query_says_so_and_leaves_the_file_alone(space, tmp_path, name, query, cause):
    write_tickets(tmp_path / name, 2)
    before = (tmp_path / name).read_bytes()
    assert cause in sync(space, {"name": "t", "kind": "sql", "path": str(tmp_path / name), "query": query})[0].error
    assert (tmp_path / name).read_bytes() == before


def test_a_bad_last_row_stays_a_warning(space, tmp_path):
    write_tickets(tmp_path / "t.db", 3)
    query = TICKETS.format("data").replace("title as", "nullif(title, 'Ticket 3') as")
    job = {"name": "t", "kind": "sql", "path": str(tmp_path / "t.db"), "query": query, "cursor_column": "id"}
    results = [*sync(space, job), *sync(space)]
    assert [(each.outcome, each.events, len(each.warnings)) for each in results] == [("ok", 2, 1), ("ok", 0, 1)]


def test_rows_become_graph_records_and_deletions_follow(studio, tmp_path):
    query = """select 'meeting:' || id as id, 'Meeting' as type, title as name, done as "at", 2.5 as hours from data
        union all by name select 'meeting:' || id as "from", 'meeting:1' as "to", 'PART_OF' as type from data"""
    job = {"name": "m", "kind": "sql", "path": str(tmp_path / "t.duckdb"), "query": query, "rows": "records"}
    for count in (3, 2):
        write_tickets(tmp_path / "t.duckdb", count)
        (result,) = sync(studio, job)
        studio.build()
        assert len(studio.nodes()) == count and "two different nodes" in result.warnings[0]
    assert studio.edges("PART_OF") == {("meeting:2", "meeting:1")}
    assert '"hours": 2.5' in studio.nodes()["meeting:1"]["properties"].replace('":2', '": 2')


def test_a_plugin_adds_a_kind_and_stays_in_its_folder(space, tmp_path, monkeypatch):
    (info := tmp_path / "site/ticker-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: ticker\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[brain_pipeline.sync]\nticker = sync_ticker:tick\n")
    (info.parent / "sync_ticker.py").write_text(
        "def tick(run):\n    run.mirror([(run.job.options['file'], b'Tick.')])\n    return (run.cursor or '') + 'i'\n"
    )
    monkeypatch.syspath_prepend(info.parent)
    sync(space, {"name": "a", "kind": "ticker", "file": "t.md"}, {"name": "b", "kind": "ticker", "file": "../../t.md"})
    good, stray = sync(space)
    assert (good.cursor, (space.folder.synced("a") / "t.md").read_text()) == ("ii", "Tick.")
    assert "outside its folder" in stray.error


def test_the_sensor_asks_for_each_job_at_its_interval(space, repo, clock):
    jobs = [{"name": name, "kind": "git", "repository": str(repo.path), "every": name} for name in ("5m", "1d")]
    sync(space, *jobs)
    assert due_jobs(space.folder) == []
    clock.advance(minutes=5)
    with dg.DagsterInstance.ephemeral() as instance:
        instance.add_dynamic_partitions("brains", ["brain"])
        (request,) = defs.resolve_sensor_def("due_syncs")(dg.build_sensor_context(instance)).run_requests
        job = defs.resolve_job_def("sync_brain")
        assert job.execute_in_process(request.run_config, instance, request.partition_key, tags=request.tags).success
    assert [result.ran_at == clock.now for result in space.brain.status().sync] == [True, False]
    space.brain.set_config("sync.jobs", [jobs[0], jobs[1] | {"branch": "main"}])
    assert due_jobs(space.folder) == ["1d"]


@pytest.mark.parametrize("bad", [[{"every": "soon"}], [{"name": "../up"}], [{}, {}]])
def test_a_bad_declaration_is_refused(brain, bad):
    with pytest.raises(UsageError, match=r"sync\.jobs"):
        brain.set_config("sync.jobs", [{"name": "a", "kind": "git"} | job for job in bad])


def test_a_remote_is_followed_to_its_new_default_branch(space, repo):
    repo.commit("First", {"a.md": "On main."})
    sync(space, {"name": "atlas", "kind": "git", "repository": repo.path.as_uri()})
    for text, change in (("The old branch stays.", "switch -c trunk"), ("The old branch is gone.", "branch -m stable")):
        repo.git(*change.split())
        repo.commit(text, {"a.md": text})
        assert sync(space)[0].outcome == "ok"
        assert (space.folder.synced("atlas") / "a.md").read_text() == text


def test_erasing_drops_the_copy_of_a_remote_and_the_next_sync_fetches_it(space, repo):
    repo.commit("First", {"a.md": "On main."})
    sync(space, {"name": "atlas", "kind": "git", "repository": repo.path.as_uri()})
    assert list(space.folder.state.rglob("objects"))
    space.brain.gc(keep=1)
    assert not list(space.folder.state.rglob("objects"))
    assert sync(space)[0].outcome == "ok"


def test_an_lfs_pointer_is_never_stored_and_its_file_comes_when_it_is_fetched(space, repo):
    def pointer(oid):
        return f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid * 64}\nsize 8\n"

    def copies():
        return {path.name: path.read_text() for path in space.folder.synced("atlas").iterdir()}

    repo.commit("First", {"old.md": "In git."})
    sync(space, {"name": "atlas", "kind": "git", "repository": str(repo.path)})
    repo.commit("Move to LFS", {"old.md": pointer("a"), "new.md": pointer("b")})
    assert ["git lfs pull" in warning for warning in sync(space)[0].warnings] == [True, True]
    assert copies() == {"old.md": "In git."}
    for oid in "ab":
        (folder := repo.path / ".git/lfs/objects" / (oid * 2) / (oid * 2)).mkdir(parents=True)
        (folder / (oid * 64)).write_text(f"Large {oid}.")
    (result,) = sync(space)
    assert (result.warnings, result.events, result.cursor) == ([], 0, repo.git("rev-parse", "HEAD"))
    assert copies() == {"old.md": "Large a.", "new.md": "Large b."}
