"""The kind `git`: commits as events, code and docs as sources, and graph records if the domain has their types."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any

from pathspec import GitIgnoreSpec
from pydantic import Field

from brain_pipeline.config.folder import WIKI_MARKER, BrainFolder
from brain_pipeline.core.hashing import digest
from brain_pipeline.core.names import slug
from brain_pipeline.memory.sync.repository import Blob, Commit, Repository, is_url
from brain_pipeline.memory.sync.run import JobOptions, SyncRun
from brain_pipeline.memory.text import first_line
from brain_pipeline.schema.events import MAX_TEXT_CHARS
from brain_pipeline.schema.records import ENDING, record_lines
from brain_pipeline.sources.ignore_rules import read_rules
from brain_pipeline.sources.lfs import MAX_POINTER_BYTES, pointed_at
from brain_pipeline.sources.parsers import Parsers
from brain_pipeline.sources.walk import is_passed_over

RECORDS_FOLDER = "_graph"
IGNORE_FILE = ".brainignore"
"""A file that is committed is wanted, whatever `.gitignore` says."""
NODE_TYPES = {"Venture", "Repo", "Person", "Activity", "Code"}
EDGE_TYPES = {"PART_OF", "WORKS_ON", "AUTHORED"}
INCOMPLETE = " (incomplete)"
TOO_LARGE = "was left out for its size. Raise `max_file_kb`, or list it in `exclude`."
MAX_NAME_CHARS = 120
MAX_PATH_CHARS = 700

Record = dict[str, Any]


class GitOptions(JobOptions):
    repository: str = Field(min_length=1)
    branch: str | None = None
    repo_name: str | None = Field(default=None, min_length=1)
    venture: str | None = Field(default=None, min_length=1)
    include: list[str] = ["*"]
    exclude: list[str] = []
    max_file_kb: int = Field(default=1000, ge=1)


def sync_git(run: SyncRun) -> str | None:
    """The cursor is the last commit that was read, with a mark while files of it are still to be fetched."""
    options = run.options(GitOptions)
    if is_url(options.repository):
        repository = Repository.fetched(options.repository, run.brain.state / "sync" / digest(options.repository))
    else:
        repository = Repository(run.brain.resolve(options.repository))
    tip = repository.resolve(options.branch)
    if tip is None or (tip == run.cursor and run.folder.exists()):
        return tip
    name = options.repo_name or run.job.name
    repo = {"id": f"repo:{slug(name)}", "type": "Repo", "name": name}
    last = run.cursor and run.cursor.removesuffix(INCOMPLETE)
    run.add_events(_event(commit, repo["id"]) for commit in repository.commits(tip, after=last))

    blobs, records = _chosen(run, options, _not_ignored(repository, _not_the_brains(run.brain, repository, tip))), {}
    large = _large_files(run, options, repository, blobs)
    in_git = [blob for blob in blobs if blob.path not in large]
    blobs = [blob for blob in blobs if large.get(blob.path, True)]
    if run.domain.nodes.keys() >= NODE_TYPES and run.domain.edges.keys() >= EDGE_TYPES:
        records = _history(repo, options.venture, repository.commits(tip))
        records["files"] = list(_files(run, repo["id"], blobs))
    files = (
        (f"{RECORDS_FOLDER}/{part}{ENDING}", record_lines(each).encode()) for part, each in records.items() if each
    )
    in_lfs = ((path, file.read_bytes()) for path, file in large.items() if file)
    run.mirror(chain(repository.read(in_git), in_lfs, files))
    is_whole = all(file and not file.is_relative_to(run.folder) for file in large.values())
    return tip if is_whole else tip + INCOMPLETE


def _event(commit: Commit, repo_id: str) -> Record:
    return {
        "source": "commit",
        "ref": commit.sha,
        "action": "committed",
        "at": commit.at,
        "text": commit.message[:MAX_TEXT_CHARS],
        "actor": commit.author,
        "entities": [repo_id],
        "by_agent": commit.author.endswith("[bot]"),
    }


def _not_the_brains(brain: BrainFolder, repository: Repository, tip: str) -> list[Blob]:
    """A repository may hold a wiki, or the brain itself. What the pipeline wrote must never come in again."""
    blobs = list(repository.blobs(tip))
    written = [brain.wiki.resolve(), brain.synced("any").parent, brain.lake, brain.graph, brain.cache, brain.state]
    closed = (
        *(f"{p.relative_to(repository.path).as_posix()}/" for p in written if repository.path in p.parents),
        *(blob.path.removesuffix(WIKI_MARKER) for blob in blobs if blob.path.endswith(f"/{WIKI_MARKER}")),
    )
    return [blob for blob in blobs if not blob.path.startswith(closed)]


def _not_ignored(repository: Repository, blobs: Sequence[Blob]) -> Iterator[Blob]:
    """What a compile would pass over is neither copied nor named in a record."""
    ignore_files = repository.read([blob for blob in blobs if PurePosixPath(blob.path).name == IGNORE_FILE])
    rules = [read_rules(Path(path), content, below=path.removesuffix(IGNORE_FILE)) for path, content in ignore_files]
    rules.sort(key=lambda each: len(each.below))
    return (blob for blob in blobs if not is_passed_over(blob.path, rules))


def _chosen(run: SyncRun, options: GitOptions, blobs: Iterator[Blob]) -> list[Blob]:
    """The files that a parser reads and the options allow."""
    included, excluded = GitIgnoreSpec.from_lines(options.include), GitIgnoreSpec.from_lines(options.exclude)
    parsers, chosen = Parsers(run.domain.parsers), []
    for blob in blobs:
        if included.match_file(blob.path) and not excluded.match_file(blob.path) and parsers.for_path(blob.path):
            if blob.size_bytes <= options.max_file_kb * 1000:
                chosen.append(blob)
            else:
                run.warn(f"{blob.path} {TOO_LARGE}")
    return chosen


def _large_files(
    run: SyncRun, options: GitOptions, repository: Repository, blobs: Sequence[Blob]
) -> dict[str, Path | None]:
    """The file to copy in place of each Git LFS pointer: the one that it stands for, else the last sync's, or none."""
    files: dict[str, Path | None] = {}
    for path, content in repository.read([blob for blob in blobs if blob.size_bytes <= MAX_POINTER_BYTES]):
        if (oid := pointed_at(content)) is None:
            continue
        if (file := repository.large_file(oid)).is_file():
            files[path] = file if file.stat().st_size <= options.max_file_kb * 1000 else None
            if not files[path]:
                run.warn(f"{path} {TOO_LARGE}")
            continue
        last = run.folder / path
        files[path] = last if last.is_file() and not pointed_at(last.read_bytes()) else None
        outcome = "its last copy stays" if files[path] else "it was left out"
        run.warn(
            f"{path} is in Git LFS and not on this machine, so {outcome}. Set `repository` to a clone in which "
            "`git lfs pull` has run, or list it in `exclude`."
        )
    return files


def _files(run: SyncRun, repo_id: str, blobs: Sequence[Blob]) -> Iterator[Record]:
    """A file of code has a `Code` node, which its document is part of. Any other document is part of the repository."""
    parsers, folder = Parsers(run.domain.parsers), run.job.folder_name
    for path in (blob.path for blob in blobs if blob.path.isprintable() and ">" not in blob.path):
        if (parser := parsers.for_path(path)) and len(path) <= MAX_PATH_CHARS:
            whole = f"code:{repo_id.removeprefix('repo:')}:{path}" if parser.format == "code" else repo_id
            if whole != repo_id:
                yield from ({"id": whole, "type": "Code", "name": path}, _part_of(whole, repo_id))
            yield _part_of(run.domain.document.id_format.replace("{slug}", f"{folder}/{path}"), whole)


def _history(repo: Record, venture: str | None, commits: Sequence[Commit]) -> dict[str, list[Record]]:
    """By file. Each month's commits have their own, so that a new commit is little work for a compile."""
    files: dict[str, list[Record]] = defaultdict(list, repo=[repo])
    if venture and venture.startswith("venture:"):  # An id refers to a venture that other records state.
        files["repo"].append(_part_of(repo["id"], venture))
    elif venture:
        venture_id = f"venture:{slug(venture)}"
        files["repo"] += [{"id": venture_id, "type": "Venture", "name": venture}, _part_of(repo["id"], venture_id)]
    for person_id, name in {_author_id(commit): commit.author for commit in commits if commit.author}.items():
        works_on = {"type": "WORKS_ON", "from": person_id, "to": repo["id"]}
        files["repo"] += [{"id": person_id, "type": "Person", "name": name}, works_on]
    for commit in commits:
        activity_id = f"activity:{repo['id'].removeprefix('repo:')}:{commit.sha[:12]}"
        name = first_line(commit.message, MAX_NAME_CHARS) or commit.sha[:12]
        month = files[f"commits-{commit.at:%Y-%m}"]
        month += [
            {"id": activity_id, "type": "Activity", "name": name, "at": commit.at},
            _part_of(activity_id, repo["id"]),
        ]
        if commit.author:
            month.append({"type": "AUTHORED", "from": _author_id(commit), "to": activity_id})
    return files


def _author_id(commit: Commit) -> str:
    return f"person:{slug(commit.author)}"


def _part_of(part: str, whole: str) -> Record:
    return {"type": "PART_OF", "from": part, "to": whole}
