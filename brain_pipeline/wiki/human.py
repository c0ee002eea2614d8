"""People's words in the wiki, as sources. Generated text never enters, so the wiki cannot feed on itself."""

import os
from collections.abc import Iterator

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.schema.human import HUMAN, PAGE_OF, PAGE_TYPE
from brain_pipeline.sources.generated import GeneratedSource
from brain_pipeline.wiki.markup import frontmatter
from brain_pipeline.wiki.moving import former_place
from brain_pipeline.wiki.page import SHARED_LISTS, Written
from brain_pipeline.wiki.scan import is_claimed_by_another, present_pages, touched_pages


def human_sources(brain: BrainFolder, present: dict[str, str]) -> Iterator[GeneratedSource]:
    """The notes in a wiki that is about to move count already, under the paths that they will have."""
    former = former_place(brain)
    texts = dict(_texts(former, present_pages(former), own_pages=False)) if former else {}
    if not is_claimed_by_another(brain):
        texts.update(_texts(brain, present, own_pages=True))
    for path, text in sorted(texts.items()):
        yield GeneratedSource(HUMAN, os.fsencode(path).decode(errors="backslashreplace"), text)


def _texts(brain: BrainFolder, present: dict[str, str], *, own_pages: bool) -> Iterator[tuple[str, str]]:
    inside = len(brain.config.brain.vault_namespace) + 1
    for path, content, written in touched_pages(brain, present):
        if text := _notes(written) if written.is_generated else own_pages and _decoded(content, brain):
            yield path[inside:], text


def _notes(written: Written) -> str:
    """A property such as `modified`, which a plugin may put on every page, makes no source on its own."""
    links = {key: value for key, value in written.added.items() if key in SHARED_LISTS or "[[" in str(value)}
    if not written.notes and not links:
        return ""
    page = written.properties
    about = {PAGE_OF: page.get("id", ""), PAGE_TYPE: page.get("type", "")}
    title = {"title": page["title"]} if "title" in page else {}
    return f"---\n{frontmatter(dict(sorted(written.added.items())) | title | about)}---\n\n{written.notes}\n"


def _decoded(content: bytes, brain: BrainFolder) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        from brain_pipeline.sources.decode import decode

    try:
        return decode(content, brain.config.brain.language, [])
    except UnreadableSource:
        return content.decode("latin-1")  # The parser refuses it again, and so it is listed as unreadable.
