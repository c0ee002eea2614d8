"""Links that lead nowhere, and links that are missing."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.names import fold
from brain_pipeline.lake.tables import Frames
from brain_pipeline.lint.finding import finding, path_of
from brain_pipeline.schema.documents import URL
from brain_pipeline.schema.facts import LINKS_TO, MENTIONS, Role
from brain_pipeline.schema.findings import Finding
from brain_pipeline.schema.human import HUMAN
from brain_pipeline.sources.away import storable_path
from brain_pipeline.wiki.days import Days
from brain_pipeline.wiki.overviews import INDEX, LOG
from brain_pipeline.wiki.scan import LINT
from brain_pipeline.wiki.statements import subjects_of_sources

FEW_NOTES = 3
ATTACHMENTS = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".mp3", ".mp4", ".mov", ".webm", ".canvas")


def broken_links(tables: Frames, brain: BrainFolder) -> Iterator[Finding]:
    """A link to a page of the wiki, or to a file or folder that is there and is no source, leads somewhere too."""
    unresolved = tables["links"].filter(pl.col("to_source_id").is_null()).sort("source_id", "target")
    if unresolved.is_empty():
        return
    wanted = {_bare(target).rpartition("/")[2] for target in unresolved["target"]}
    pages, disk = _endings(_pages(tables, brain), wanted), _Disk(brain, wanted)
    attachments = defaultdict(list)
    for source_id, target, wanted_by in unresolved.select("source_id", "target", pl.len().over("target")).iter_rows():
        if _bare(target) in pages or disk.holds(source_id, target):
            continue
        if target.lower().endswith(ATTACHMENTS):
            folder = posixpath.join(posixpath.dirname(source_id), posixpath.dirname(target))
            attachments[posixpath.normpath(folder) if "/" in target else ""].append((source_id, target))
        else:
            message = f'{path_of(source_id)} links to "{target}", which does not exist. Correct it, or add that file.'
            yield finding("broken_link", "warning", message, [source_id], (source_id, target), weight=wanted_by)
    for missing in attachments.values():
        yield _missing_attachments(missing)


def _missing_attachments(missing: list[tuple[str, str]]) -> Finding:
    """One folder of pictures that was left behind is one finding."""
    (source_id, target), more = missing[0], len(missing) - 1
    others = f", and neither do {more} more attachments that notes expect beside it" if more else ""
    message = f'{path_of(source_id)} links to "{target}", which does not exist{others}. Restore what is missing.'
    source_ids = list(dict.fromkeys(source_id for source_id, _ in missing))
    return finding("broken_link", "info", message, source_ids, missing, weight=len(missing))


def _pages(tables: Frames, brain: BrainFolder) -> pl.Series:
    namespace = brain.config.brain.vault_namespace
    own = [f"{namespace}/{path}" for path in (INDEX, LINT, LOG, *tables["sources"].filter(origin=HUMAN)["path"])]
    others = pl.Series([*Days(tables, brain).paths(), *own])
    return pl.concat([tables["wiki_pages"]["path"], tables["themes"]["path"], others])


def _endings(paths: pl.Series, wanted: set[str]) -> set[str]:
    """Obsidian takes any ending of a path. Only the paths of files with a `wanted` name are worth listing."""
    lines = [f"/{name}{ending}\n" for name in wanted for ending in ("", ".md")]
    may_be_wanted = ("/" + paths + "\n").str.contains_any(lines, ascii_case_insensitive=True)
    paths = paths.filter(may_be_wanted | paths.str.contains("[^[:ascii:]]"))  # The rest need no Python.
    named = (_bare(path) for path in paths.to_list() if fold(path.rpartition("/")[2]).removesuffix(".md") in wanted)
    return {path.split("/", cut)[-1] for path in named for cut in range(path.count("/") + 1)}


def _bare(path: str) -> str:
    return fold(path).removesuffix(".md").lstrip("./")


class _Disk:
    """What a link can reach that the brain does not read: ignored files, other folders and the rest of the vault."""

    def __init__(self, brain: BrainFolder, wanted: set[str]) -> None:
        self._vault, self._wiki, self._wanted = brain.vault, brain.wiki, wanted
        self._roots = brain.source_folders | {f"@{HUMAN}": brain.wiki}
        self._names: dict[Path, set[str]] = {}

    def holds(self, source_id: str, target: str) -> bool:
        folder, _, path = source_id.partition("/")
        if (root := self._roots.get(folder)) is None:
            return False
        beside = os.path.normpath(os.path.join(root, posixpath.dirname(path), target.lstrip("/")))
        if not Path(beside).is_relative_to(self._wiki) and any(map(os.path.exists, (beside, f"{beside}.md"))):
            return True
        top = self._vault if root.is_relative_to(self._vault) else root
        if top not in self._names:
            self._names[top] = _endings(pl.Series(self._files(top), dtype=pl.String), self._wanted)
        return not target.startswith(("./", "../")) and _bare(target) in self._names[top]

    def _files(self, top: Path) -> list[str]:
        files: list[str] = []
        for folder, folders, names in os.walk(top):
            folders[:] = [name for name in folders if name[0] != "." and Path(folder, name) != self._wiki]
            prefix = Path(folder).relative_to(top).as_posix()
            named = (name for name in map(storable_path, names) if fold(name).removesuffix(".md") in self._wanted)
            files += (f"{storable_path(prefix)}/{name}" for name in named)
        return files


def missing_xrefs(tables: Frames) -> Iterator[Finding]:
    """A note names another's title and does not link it. A title that few notes name is the more telling.

    One that notes mostly leave unlinked is a word of their trade, which nobody would link each time.
    """
    sources, edges = tables["sources"], tables["edges"].select("edge_id", "edge_type", "from_node", "to_node")
    files = sources.select("source_id", "canonical_id", "title", "origin", "format").filter(origin="file")
    subjects = subjects_of_sources(tables)
    targets = subjects.join(files.select("source_id", "canonical_id", "title"), on="source_id").select(
        "title", "canonical_id", to_source_id="source_id", target="canonical_id_right"
    )
    notes = files.filter(format="markdown").select("source_id", from_node="canonical_id")
    mentions = edges.filter(edge_type=MENTIONS).select("edge_id", "from_node", canonical_id="to_node")
    named = (
        mentions.join(targets, on="canonical_id")
        .join(notes, on="from_node")
        .join(subjects, on=["source_id", "canonical_id"], how="anti")
        .with_columns(named_by=pl.len().over("target"))
    )
    linked = named.join(
        edges.filter(edge_type=LINKS_TO), left_on=["from_node", "target"], right_on=["from_node", "to_node"]
    )
    unlinked = named.join(linked, on="edge_id", how="anti")
    is_usual = pl.len().over("target") > pl.max_horizontal(FEW_NOTES, pl.col("named_by") / 2)
    missing = _spelled_out(unlinked.filter(~is_usual), tables)
    file_names = sources["path"].str.split("/").list.last()
    shared = set(file_names.filter(file_names.is_duplicated()).to_list())
    for source_id, target, node_id, name, weight in missing.iter_rows():
        file_name = target.rpartition("/")[2]
        stem = (path_of(target) if file_name in shared else file_name).removesuffix(".md")
        message = f'{path_of(source_id)} names "{name}" and does not link {path_of(target)}. Link it as [[{stem}]].'
        yield finding("missing_xref", "info", message, [source_id], (source_id, target), node_id, weight=weight)


def _spelled_out(unlinked: pl.DataFrame, tables: Frames) -> pl.DataFrame:
    """Keep the mentions that have the title in running text, and in its own case unless it is a long one."""
    title = pl.col("title").str.replace(r"\s*\([^()]+\)$", "")
    length, start = title.str.count_matches(r"\S+").clip(1, 3), pl.col("char_start")
    words = pl.col("text").str.slice(start, pl.col("char_end") - start)
    is_wanted = pl.col("canonical_id").is_in(unlinked["canonical_id"].implode())
    named = (
        unlinked.join(tables["mentions"].filter(is_wanted, role=Role.NAME.value), on=["source_id", "canonical_id"])
        .join(tables["chunks"].select("chunk_id", "text"), on="chunk_id")
        .filter((words == title) | ((length == 3) & (words.str.to_lowercase() == title.str.to_lowercase())))
    )
    for column, kinds in (("sentences", ("heading", "code")), ("marks", ("link", URL, "literal"))):
        chunks = tables["chunks"].select("chunk_id", span=column).join(named, on="chunk_id", how="semi")
        span = pl.col("span").struct.field
        spans = chunks.explode("span").filter(span("kind").is_in(kinds))
        within = named.join(spans, on="chunk_id").filter(span("char_start") <= start, start < span("char_end"))
        named = named.join(within, on=["chunk_id", "char_start"], how="anti")
    return (
        named.sort("to_source_id")
        .unique("edge_id", keep="first")
        .select("source_id", "to_source_id", "canonical_id", title, weight=length / pl.col("named_by"))
    )
