"""Reads the wiki's pages for those who have no Obsidian, and says where their links lead."""

import os
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import polars as pl

from brain_pipeline.core.errors import BrainError, describe
from brain_pipeline.schema.human import SEAL
from brain_pipeline.schema.reading import PageLink, WikiPage
from brain_pipeline.schema.traversal import Entity, Quote
from brain_pipeline.snapshot import Snapshot
from brain_pipeline.wiki.markup import UNLINKABLE, escape, label
from brain_pipeline.wiki.page import readable_parts
from brain_pipeline.wiki.places import Places

MAX_QUOTES = 50
# In a table, the bar before a link's label has a backslash.
LINK = re.compile(r"(?<!\\)\[\[(?P<target>[^\[\]|\n]+?)(?:\\?\|(?P<label>[^\[\]\n]*))?\]\]")


class PageReader:
    """Made once for each snapshot. A page's file is read each time, so a person's notes show at once."""

    def __init__(self, snapshot: Snapshot) -> None:
        tables, self._brain = snapshot.tables, snapshot.brain
        places = Places(tables, self._brain)
        documents = places.documents.filter(~pl.col("is_human")).sort("source_id")
        # Until the next compile, the wiki's files still show what was forgotten.
        self._forgotten = set(tables["wiki_pages"].join(tables["nodes"], on="canonical_id", how="anti")["path"])
        self._sources: dict[str, str] = dict(documents.select("canonical_id", "source_id").reverse().iter_rows())
        self._source_pages: dict[str, str | None] = dict(places.documents["source_id", "source_page"].iter_rows())
        self._paths: dict[str, str] = dict(places.paths.iter_rows())
        # A note of the vault may be a thing's home too. A link to it leads to the note.
        self._nodes = {path: node_id for node_id, path in self._paths.items()}
        self._nodes.update(documents.select("note", "canonical_id").drop_nulls().iter_rows())
        self._by_name = {PurePosixPath(path).name.casefold(): path for path in self._nodes}

    def at(self, path: str) -> WikiPage | None:
        """The page with this path from the vault's root, or from the wiki's folder."""
        path = _with_suffix(path)
        for each in (path, f"{self._brain.config.brain.vault_namespace}/{path}"):
            if page := self._read(each, self._nodes.get(each)):
                return page
        return None

    def of(self, entity: Entity) -> WikiPage | None:
        return self._read(self._paths[entity.id], entity.id) if entity.id in self._paths else None

    def from_quotes(self, entity: Entity, quotes: Sequence[Quote]) -> WikiPage:
        """A page for a node that has none in the wiki."""
        lines, links = [f"# {escape(entity.name)}", ""], {}
        for quote in quotes[:MAX_QUOTES]:
            target = UNLINKABLE.sub(" ", quote.source_id) + (f"#^{quote.chunk_id}" if quote.chunk_id else "")
            node_id = self._nodes.get(self._source_pages.get(quote.source_id) or "")
            links[target] = PageLink(
                page_id=node_id or entity.id, node_id=node_id, source_id=quote.source_id, chunk_id=quote.chunk_id
            )
            lines.append(f"- {escape(quote.quote or entity.name)} ([[{target}|{label(quote.path)}]])")
        if len(quotes) > MAX_QUOTES:
            lines.append(f"- and {len(quotes) - MAX_QUOTES} more")
        return WikiPage(
            page_id=entity.id,
            node_id=entity.id,
            source_id=self._sources.get(entity.id),
            title=entity.name,
            type=entity.type,
            path=None,
            properties={},
            markdown="\n".join(lines),
            links=links,
        )

    def _read(self, path: str, node_id: str | None) -> WikiPage | None:
        if (file := self._file(path)) is None:
            return None
        try:
            properties, markdown = readable_parts(file.read_bytes())
        except OSError as error:
            raise BrainError(f"cannot read the page {path}: {describe(error)}") from error
        if self._forgotten:
            markdown = "\n".join(line for line in markdown.split("\n") if not self._cites_forgotten(line))
        targets = dict.fromkeys(found["target"] for found in LINK.finditer(markdown))
        return WikiPage(
            page_id=node_id or path,
            node_id=node_id,
            source_id=self._sources.get(node_id or ""),
            title=str(properties.get("title") or file.stem),
            type=str(properties["type"]) if properties.get("type") else None,
            path=path,
            properties={key: value for key, value in properties.items() if key != SEAL},
            markdown=markdown,
            links={target: link for target in targets if (link := self._resolve(target))},
        )

    def _file(self, path: str) -> Path | None:
        """Only a path in the wiki's folder is read. It is not resolved, since a page may be a symbolic link."""
        file = Path(os.path.normpath(self._brain.vault / path))
        is_inside = file.is_relative_to(self._brain.wiki) and file.relative_to(self._brain.vault).as_posix() == path
        return file if is_inside and path not in self._forgotten and os.path.isfile(file) else None

    def _resolve(self, target: str) -> PageLink | None:
        """A person may link by a page's name alone, as Obsidian allows."""
        name, _, anchor = target.partition("#")
        path = _with_suffix(name.strip())
        node_id = self._nodes.get(path) or self._nodes.get(self._by_name.get(path.casefold(), ""))
        if node_id is None:
            return PageLink(page_id=path, node_id=None, source_id=None, chunk_id=None) if self._file(path) else None
        source_id = self._sources.get(node_id)
        chunk_id = anchor[1:] if source_id and anchor.startswith("^") else None
        return PageLink(page_id=node_id, node_id=node_id, source_id=source_id, chunk_id=chunk_id)

    def _cites_forgotten(self, line: str) -> bool:
        paths = (_with_suffix(found["target"].partition("#")[0]) for found in LINK.finditer(line))
        return not self._forgotten.isdisjoint(paths)


def _with_suffix(path: str) -> str:
    return path.removesuffix(".md") + ".md"
