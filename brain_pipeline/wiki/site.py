"""All the pages that a snapshot gives, but for the lint report."""

from collections.abc import Callable, Collection, Iterator
from functools import cached_property

import polars as pl

from brain_pipeline.lake.delta import Delta, DerivedDelta
from brain_pipeline.lake.tables import among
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

Kind = tuple[PageRows, Callable[[Row], Page]]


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
        self._tables, self._places, self._contents = tables, places, contents
        self._nodes, self._themes = tables["wiki_pages"], tables["themes"]
        self._of_days: list[Kind] = [
            (meetings.rows(), renderer.meeting_page),
            (periods, lambda period: period_page(renderer, period)),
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

    def paths(self) -> pl.Series:
        planned = (self._tables["wiki_pages"], self._tables["themes"], *(rows.pages for rows, _ in self._of_days))
        return pl.concat([*(pages["path"] for pages in planned), pl.Series(list(self._single))])

    def narrow(self, delta: Delta | None, derived: DerivedDelta, paths: Collection[str]) -> None:
        """From now on, leave out the nodes and themes that the delta does not reach, but for these `paths`.

        Call it also without a delta, so that `derived` has the hashes for next time.
        """
        ids, is_asked = self._contents.hashes.suspects(delta, derived), pl.col("path").is_in(list(paths))
        if delta is None:
            return
        members = among(self._tables["theme_members"].select("theme_id", "canonical_id"), canonical_id=ids)
        themes = [members["theme_id"], *(delta[name].values("theme_id") for name in ("themes", "theme_members"))]
        self._nodes = self._nodes.filter(is_asked | pl.col("canonical_id").is_in(ids.implode()))
        self._themes = self._themes.filter(is_asked | pl.col("theme_id").is_in(pl.concat(themes).implode()))

    @cached_property
    def _kinds(self) -> list[Kind]:
        return [
            (self._contents.rows(self._nodes), self.renderer.node_page),
            (theme_rows(self._themes, self._tables, self._places), lambda theme: theme_page(self.renderer, theme)),
            *self._of_days,
        ]

    def fingerprints(self) -> pl.DataFrame:
        """Each page's `path` and `hash`. A page with none must be rendered to tell whether it has changed."""
        single = pl.DataFrame({"path": list(self._single)})
        return pl.concat([*(rows.fingerprints() for rows, _ in self._kinds), single], how="diagonal")

    def pages(self, paths: Collection[str]) -> Iterator[tuple[str, Page]]:
        for rows, render in self._kinds:
            yield from ((values["path"], render(values)) for values in rows.of(paths))
        yield from ((path, render()) for path, render in self._single.items() if path in paths)
