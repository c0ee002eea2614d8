"""`Brain.sources`, `history` and `annotations`: what a person needs to find their way through a brain."""

from collections.abc import Iterable

from brain_pipeline.api.graph import GraphApi
from brain_pipeline.api.statements import Day, StatementsApi, parse_day
from brain_pipeline.core.errors import UsageError
from brain_pipeline.memory.session import check_page
from brain_pipeline.schema.browsing import Annotations, History, NamedSpan, SourceItem, Sources, StatedSpan
from brain_pipeline.sources.away import last_away

SOURCE_STATUSES = ("failed", "skipped", "warning", "ok")


class BrowsingApi(GraphApi, StatementsApi):
    def sources(self, text: str = "", *, status: str | None = None, limit: int = 50, offset: int = 0) -> Sources:
        """The files with some text in their path or title: first what could not be read, and then the latest.

        The status `warning` gives those that were read, but not without fault.
        """
        import polars as pl

        check_page(limit, offset)
        if status not in (None, *SOURCE_STATUSES):
            raise UsageError(f"a source cannot have the status {status!r}. Allowed: {', '.join(SOURCE_STATUSES)}.")
        snapshot = self._snapshot()
        files = snapshot.tables["sources"].select(*SourceItem.model_fields, "origin").filter(origin="file")
        if wanted := text.strip().lower().encode(errors="replace").decode():
            names = pl.col("source_id", "title").str.to_lowercase()
            files = files.filter(pl.any_horizontal(names.str.contains(wanted, literal=True)))
        tests = {name: pl.col("status") == name for name in SOURCE_STATUSES}
        tests["warning"] = pl.col("warnings").list.len() > 0
        chosen = files.filter(tests[status]) if status else files
        order = [~tests["failed"], ~tests["skipped"], -pl.col("stated_on").cast(pl.Int32), pl.col("source_id")]
        page = chosen.lazy().sort(order, nulls_last=True).slice(min(offset, chosen.height), limit).collect()
        return Sources(
            items=[SourceItem(**row) for row in page.iter_rows(named=True)],
            total=chosen.height,
            limit=limit,
            offset=offset,
            by_status=files.select(**{name: test.sum() for name, test in tests.items()}).row(0, named=True),
            away=last_away(snapshot.brain),
        )

    def history(
        self, entity: str, *, since: Day = None, until: Day = None, as_of: Day = None, limit: int = 20, offset: int = 0
    ) -> History:
        """What the dated sources say of a node, with counts for each day, and the periods of its relations."""
        from brain_pipeline.statements.node_history import NodeHistory

        check_page(limit, offset)
        reader = self._statement_reader(snapshot := self._snapshot())
        node = self._warm_graph.directory(snapshot).find(entity, snapshot.domain)[0]
        concerns = reader.about_node(node.id, snapshot.brain.config.brain.language)
        history = NodeHistory(reader, node, concerns, parse_day(as_of))
        return history.page(parse_day(since), parse_day(until), limit, offset)

    def annotations(self, chunk_ids: Iterable[str]) -> Annotations:
        """Where some passages name a node, and where they state a decision or a task."""
        import polars as pl

        snapshot, wanted = self._snapshot(), set(chunk_ids)
        names = snapshot.tables["mentions"].filter(pl.col("chunk_id").is_in(wanted)).filter(role="name")
        return Annotations(
            names=[NamedSpan(**row, node_id=row["canonical_id"]) for row in names.iter_rows(named=True)],
            statements=[
                StatedSpan.model_validate(each, from_attributes=True)
                for each in self._statement_reader(snapshot).statements
                if each.chunk_id in wanted
            ],
        )
