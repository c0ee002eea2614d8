"""All the pages that a snapshot gives, but for the lint report."""

from collections.abc import Callable, Collection, Iterator

import polars as pl

from brain_pipeline.snapshot import Snapshot
from brain_pipeline.wiki.briefs import Briefs
from brain_pipeline.wiki.contents import Contents
from brain_pipeline.wiki.days import Days
from brain_pipeline.wiki.index import index_values
from brain_pipeline.wiki.meetings import Meetings
from brain_pipeline.wiki.overviews import INDEX, LOG, list_page, log_page, period_page, theme_page
from brain_pipeline.wiki.page import Page
from brain_pipeline.wiki.page_hashes import PageRows
from brain_pipeline.wiki.places import Places
from brain_pipeline.wiki.render import Renderer
from brain_pipeline.wiki.themes import theme_rows
from brain_pipeline.wiki.threads import Row, Threads


class Wiki:
    def __init__(self, snapshot: Snapshot) -> None:
        tables, brain, domain = snapshot.tables, snapshot.brain, snapshot.domain
        self.renderer = renderer = Renderer(brain, domain)
        places, days = Places(tables, brain), Days(tables, brain)
        threads = Threads(tables, places, days)
        meetings = Meetings(tables, places, days, threads, domain.type_of("person"))
        contents = Contents(tables, domain, places, days, threads, meetings)
        briefs = Briefs(tables, places, days, threads, meetings.discussed)
        periods = briefs.periods()
        self._kinds: list[tuple[PageRows, Callable[[Row], Page]]] = [
            (contents.rows(), renderer.node_page),
            (meetings.rows(), renderer.meeting_page),
            (periods, lambda period: period_page(renderer, period)),
            (theme_rows(tables, places), lambda theme: theme_page(renderer, theme)),
            (briefs.lists(), lambda listed: list_page(renderer, listed)),
        ]

        def index() -> Page:
            values = index_values(snapshot, places, days, threads, contents.history, periods, meetings.discussed)
            return renderer.page("index", {"type": "Index"}, **values)

        namespace = brain.config.brain.vault_namespace
        self._single: dict[str, Callable[[], Page]] = {
            f"{namespace}/{INDEX}": index,
            f"{namespace}/{LOG}": lambda: log_page(renderer, snapshot),
        }

    def fingerprints(self) -> pl.DataFrame:
        """Each page's `path` and `hash`. A page with none must be rendered to tell whether it has changed."""
        single = pl.DataFrame({"path": list(self._single)})
        return pl.concat([*(rows.fingerprints() for rows, _ in self._kinds), single], how="diagonal")

    def pages(self, paths: Collection[str]) -> Iterator[tuple[str, Page]]:
        for rows, render in self._kinds:
            yield from ((values["path"], render(values)) for values in rows.of(paths))
        yield from ((path, render()) for path, render in self._single.items() if path in paths)
