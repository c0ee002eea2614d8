"""People's words in the wiki, as sources. Generated text never enters, so the wiki cannot feed on itself."""

from collections.abc import Iterable, Iterator

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.schema.human import HUMAN, PAGE_OF, PAGE_TYPE
from brain_pipeline.sources.away import storable_path
from brain_pipeline.sources.generated import GeneratedSource
from brain_pipeline.sources.wiki_copies import without_sealed_pages
from brain_pipeline.wiki.markup import frontmatter
from brain_pipeline.wiki.page import PageText
from brain_pipeline.wiki.relocation import planned_moves


def human_sources(brain: BrainFolder, touched: Iterable[tuple[str, bytes, PageText]]) -> Iterator[GeneratedSource]:
    """The pages of a wiki that is about to move count already, under the paths that they will have."""
    pages = [(brain.vault / path, content, written) for path, content, written in touched]
    pages += [(move.target, move.content, move.written) for move in planned_moves(brain) if move.target]
    texts = {
        file.relative_to(brain.wiki).as_posix(): _notes(written) if written.is_generated else content
        for file, content, written in pages
        if file.is_relative_to(brain.wiki) and (written.is_source or not written.is_generated)
    }
    for path, text in sorted(texts.items()):
        if text.strip():
            yield GeneratedSource(HUMAN, storable_path(path), text)


def _notes(written: PageText) -> bytes:
    """Notes that were saved in another encoding keep their bytes, for the parser to decode."""
    subject = written.subject
    about = {PAGE_OF: subject.get("id", ""), PAGE_TYPE: subject.get("type", "")}
    title = {"title": subject["title"]} if "title" in subject else {}
    properties = frontmatter(dict(sorted(written.added.items())) | title | about)
    notes = without_sealed_pages(written.notes).encode(errors="surrogateescape")
    return f"---\n{properties}---\n\n".encode(errors="replace") + notes + b"\n"
