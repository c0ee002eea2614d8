"""Resolves links between sources as Obsidian does: by path, then by file name, then by title or alias."""

import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

import polars as pl

from brain_pipeline.core.names import fold
from brain_pipeline.linking.notes import IS_PAGE_NOTE

Source = tuple[str, str, list[str], str]
"""An id, a title, aliases and a status."""


class LinkIndex:
    def __init__(self, sources: Iterable[Source]) -> None:
        self._by_file_name: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._by_title: dict[str, list[str]] = defaultdict(list)
        self._readable: set[str] = set()
        for source_id, title, aliases, status in sources:
            path = fold(source_id)
            for form in {path, posixpath.splitext(path)[0]}:
                self._by_file_name[posixpath.basename(form)].append((f"/{form}", source_id))
            if status == "ok":
                self._readable.add(source_id)
                for name in {title, *aliases}:
                    self._by_title[fold(name)].append(source_id)

    def resolve(self, source_id: str, target: str) -> str | None:
        wanted, here = fold(target.replace("\\", "/")).rstrip("/") or ".", posixpath.dirname(fold(source_id))
        root = here.partition("/")[0]
        candidates = self._by_file_name.get(posixpath.basename(wanted), [])
        for exact in (posixpath.join(f"/{here}", wanted), f"/{root}/{wanted.lstrip('/')}"):
            path = posixpath.normpath(exact)
            if found := [other for form, other in candidates if form == path] or self._folder_note(path):
                return self._nearest(source_id, target, found)
        if wanted.startswith(("./", "../")):
            return None
        ending = f"/{wanted.lstrip('/')}"
        found = [other for form, other in candidates if form.endswith(ending)] or self._by_title.get(wanted, [])
        return self._nearest(source_id, target, found) if found else None

    def _folder_note(self, path: str) -> list[str]:
        """A link to a folder leads to its index."""
        notes = ((name, entry) for name in ("index", "readme") for entry in self._by_file_name.get(name, []))
        return [other for name, (form, other) in notes if form == f"{path}/{name}"]

    def _nearest(self, source_id: str, target: str, found: list[str]) -> str:
        def distance(other: str) -> tuple[bool, bool, bool, int, int, str]:
            shared = posixpath.commonpath([source_id, other])
            name, wanted = (unicodedata.normalize("NFC", posixpath.basename(path)) for path in (other, target))
            is_respelled = wanted not in (name, posixpath.splitext(name)[0])
            is_no_note = not other.endswith(".md")
            return other not in self._readable, is_respelled, is_no_note, -len(shared), other.count("/"), other

        return found[0] if len(found) == 1 else min(found, key=distance)


def resolve_links(link_facts: pl.DataFrame, sources: pl.DataFrame) -> pl.DataFrame:
    """The `links` table. The notes on a wiki page are no target: a link to that page means its node."""
    links = link_facts.select("source_id", target="name").unique()
    reachable = _reachable(sources.filter(~IS_PAGE_NOTE), links["target"])
    index = LinkIndex(reachable.select("source_id", "title", "aliases", "status").iter_rows())
    resolved = [index.resolve(source_id, target) for source_id, target in links.iter_rows()]
    return links.with_columns(to_source_id=pl.Series(resolved, dtype=pl.String))


def _reachable(sources: pl.DataFrame, targets: Iterable[str]) -> pl.DataFrame:
    """Indexing a source costs more than telling that no link can mean it."""
    wanted = {fold(target.replace("\\", "/")).rstrip("/") for target in targets}
    wanted |= {"index", "readme", *(target.rpartition("/")[2] for target in wanted)}
    file_name = pl.col("source_id").str.split("/").list.last()
    forms = (file_name, file_name.str.replace(r"\.[^.]*$", ""), pl.col("title"))
    names = pl.concat(
        [
            *(sources.select("source_id", name=each) for each in forms),
            sources.select("source_id", name="aliases").explode("name"),
        ]
    )
    # Only `fold` knows what it does beyond ASCII.
    others = names["name"].filter(names["name"].str.len_bytes() > names["name"].str.len_chars())
    alike = [name for name in others.to_list() if fold(name) in wanted]
    is_wanted = pl.col("name").str.to_lowercase().is_in(list(wanted)) | pl.col("name").is_in(
        pl.Series(alike, dtype=pl.String).implode()
    )
    return sources.join(names.filter(is_wanted), on="source_id", how="semi", maintain_order="left")
