"""`Brain.source` and `Brain.page`, which read a document and a page of the wiki."""

from functools import cached_property

from brain_pipeline.api.graph import GraphApi
from brain_pipeline.api.per_snapshot import PerSnapshot
from brain_pipeline.memory.session import check_page
from brain_pipeline.schema.reading import SourceText, WikiPage
from brain_pipeline.schema.traversal import UnknownEntity


class ReadingApi(GraphApi):
    def source(
        self, source_id: str, *, around: str | None = None, offset: int = 0, limit: int | None = None
    ) -> SourceText:
        """A source with its chunks: all of them, or `limit` of them from `offset` or centred on `around`.

        Its node's id or its path serves as its id too. So does a chunk's id, which then stands for `around`.
        """
        from brain_pipeline.graph.source_text import read_source

        check_page(1 if limit is None else limit, offset)
        return read_source(self._snapshot(), source_id.encode(errors="replace").decode(), around, offset, limit)

    def page(self, page_id: str) -> WikiPage:
        """A node's page, by the node's id or name. A page's path, such as `index.md`, serves too.

        A node that has no page in the wiki gets one that lists its quotes.
        """
        from brain_pipeline.wiki.reader import PageReader

        snapshot = self._snapshot()
        pages = self._page_reader.of(self, PageReader, (snapshot.forgotten, snapshot.brain.config))
        if page_id.endswith(".md") and (page := pages.at(page_id)):
            return page
        try:
            entity = self._warm_graph.directory(snapshot).find(page_id, snapshot.domain)[0]
        except UnknownEntity:
            if page := pages.at(page_id):
                return page
            raise
        return pages.of(entity) or pages.from_quotes(entity, self.evidence(entity.id))

    @cached_property
    def _page_reader(self) -> PerSnapshot:
        return PerSnapshot()
