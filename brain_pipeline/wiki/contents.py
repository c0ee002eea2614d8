"""What each node's page says, as tables with one row per line. Sections are worked out for due pages only."""

from collections import ChainMap
from functools import partial
from typing import Any, cast

import polars as pl

from brain_pipeline.domains.spec import Domain
from brain_pipeline.lake.tables import Frames, among
from brain_pipeline.schema.facts import ABOUT, MENTIONS
from brain_pipeline.schema.statements import STATUSES
from brain_pipeline.wiki.days import Days
from brain_pipeline.wiki.history import History
from brain_pipeline.wiki.meetings import Meetings
from brain_pipeline.wiki.node_hashes import NodeHashes
from brain_pipeline.wiki.page_hashes import PageRows
from brain_pipeline.wiki.places import CITATION, Places
from brain_pipeline.wiki.quotes import OwnNames
from brain_pipeline.wiki.standing import days_named, standing_sections
from brain_pipeline.wiki.statements import sentences_naming, statements
from brain_pipeline.wiki.threads import Row, Threads

MAX_RELATIONS_OF_A_KIND = 25
MAX_DATED = 15
LATEST_DATED = 5
"""So many of the latest dated facts are always among those shown."""
MAX_QUOTES = 20
MAX_QUOTES_PER_SOURCE = 3
MAX_UNQUOTED = 25
MAX_CONTRADICTIONS = 10
MAX_CHANGES = 10
_SIDE = ("source_id", "chunk_id", "quote")
# Four digits are a year only after a word that dates, or in an ISO date.
_YEAR = (
    r"(?i)(?:\b(?:in|on|since|from|until|by|during|born|died|en|de|desde|hasta|jan\w*|feb\w*|march|april|may|june|july"
    r"|aug\w*|sep\w*|oct\w*|nov\w*|dec\w*)\.?(?: \d\d?(?:st|nd|rd|th)?)?,? |\( ?)(1\d{3}|20\d\d)(?:[^\w%]|$)"
)


class Contents:
    def __init__(
        self, tables: Frames, domain: Domain, places: Places, days: Days, threads: Threads, meetings: Meetings
    ) -> None:
        self._tables, self._places, self._documents, self._threads = tables, places, places.documents, threads
        self._days, self._names, self._person = days, places.names.drop("node_type"), domain.type_of("person")
        self.history = History(tables, places, days, threads, self._person)
        leads = self._places.cited(tables["leads"].sort("ordinal", "source_id", "chunk_id"))
        self._small = {
            "facts": self._facts(),
            "contradictions": self._contradictions(),
            "changes": self._changes(),
            "synthesis": leads.select("canonical_id", "ordinal", "text", *CITATION, position=_rank()),
            **standing_sections(tables, domain, places, days, threads),
            **{
                name: rows.join(tables["wiki_pages"], left_on="page", right_on="path")
                for name, rows in meetings.sections.items()
            },
        }
        self.hashes = NodeHashes(tables, places, self.history.context, self._small)

    def rows(self, planned: pl.DataFrame) -> PageRows:
        """The pages in these rows of `wiki_pages`."""
        ids, tables, node_id = planned["canonical_id"], self._tables, pl.col("canonical_id")
        if planned.height < tables["wiki_pages"].height:
            tables = self._narrowed(tables, ids)
        human = self._documents.filter("is_human")
        # The notes on a page are no further source for it.
        noted = (
            among(tables["evidence"].select("subject_id", "source_id"), source_id=human["source_id"])
            .join(human, on="source_id")
            .join(planned, left_on=["subject_id", "source_page"], right_on=["canonical_id", "path"])
        )
        pages = (
            tables["nodes"]
            .join(planned, on="canonical_id")
            .join(self._places.homes.select("canonical_id", home="note"), on="canonical_id", how="left")
            .with_columns(
                is_person=pl.col("node_type").eq_missing(self._person),
                is_source=node_id.is_in(tables["sources"]["canonical_id"].drop_nulls().implode()),
                source_count=pl.col("source_count") - node_id.is_in(noted["subject_id"].implode()).cast(pl.Int64),
            )
            .sort("is_source", descending=True)  # These are written first, so that a first compile is useful sooner.
        )
        return PageRows(
            "canonical_id", pages, self.hashes.of(ids, tables), partial(self._sections, tables), self._derived
        )

    def _derived(self, page: Row) -> Row:
        if page["is_source"]:
            return self.history.of(page, []) | self._threads.on_page(page["stated"])
        rows = self._threads.newest_first(row["thread_id"] for row in page["threads"])
        names = OwnNames(page)
        rows = [row | {"topic": None} if row["topic"] and row["topic"] in names else row for row in rows]
        holding = {f"{kind}s": [row for row in rows if row["status"] == held] for kind, (held, *_) in STATUSES.items()}
        return self.history.of(page, page["occasions"]) | holding

    def _sections(self, tables: Frames, pages: pl.DataFrame) -> Frames:
        documents = among(self._documents, canonical_id=pages["canonical_id"])
        tables = self._narrowed(tables, pages["canonical_id"])
        files = documents.join(tables["sources"].select("source_id", "tags"), on="source_id").sort("source_id")
        passages = tables["chunks"].join(documents.filter("has_blocks"), on="source_id").sort("source_id", "ordinal")
        things, relations = pages.filter(~pl.col("is_source")), self._relations(tables, pages)
        said = self._elsewhere(statements(tables, things), things)
        return {
            "files": files.select("canonical_id", "source_id", "stated_on", "tags", "note", position=_rank()),
            "passages": passages.select("canonical_id", "chunk_id", "locator", "text", "sentences", position=_rank()),
            "relations": relations,
            "occasions": self.history.occasions(things),
            "named": days_named(tables, self._places, self._days, things),
            **self._prose(said, self._unquoted(tables, things, said, relations)),
            **self._small,
        }

    def _narrowed(self, tables: Frames, ids: pl.Series) -> Frames:
        """The tables with only these nodes, their edges, the evidence for both, and the sources behind those."""
        edges = tables["edges"].filter(pl.any_horizontal(pl.col("from_node", "to_node").is_in(ids.implode())))
        subjects = pl.concat([ids, edges.filter(pl.col("edge_type") != MENTIONS)["edge_id"]])
        evidence = among(tables["evidence"], subject_id=subjects)
        documents = tables["sources"].select("source_id", "canonical_id")
        own = among(documents, canonical_id=pl.concat([ids, edges.filter(edge_type=ABOUT)["from_node"]]))
        source_ids = pl.concat([own["source_id"], evidence["source_id"]])
        fewer = {name: among(tables[name], source_id=source_ids) for name in ("sources", "chunks")}
        fewer |= {"nodes": among(tables["nodes"], canonical_id=ids), "edges": edges, "evidence": evidence}
        return ChainMap(fewer, cast("Any", self._tables))

    def _prose(self, said: pl.DataFrame, unquoted: pl.DataFrame) -> Frames:
        """`years`, `undated` and `named_in` leave out what the history shows, and what the thing's own note says."""
        whole = self._quotes(said) | {"unquoted": _first_of_each(unquoted)}

        def rest(rows: pl.DataFrame) -> pl.DataFrame:
            told = self.history.within(rows.select("canonical_id", "source_id", chunk_id="passage")).rename(
                {"chunk_id": "passage"}
            )
            rows = rows.join(told, on=["canonical_id", "passage"], how="anti")
            return rows.join(self._places.homes, on=["canonical_id", "source_id"], how="anti")

        others = whole if (left := rest(said)).height == said.height else self._quotes(left)
        return whole | {
            "years": others["dated"],
            "undated": others["quotes"],
            "named_in": _first_of_each(rest(unquoted)),
        }

    def _facts(self) -> pl.DataFrame:
        values = self._tables["property_values"].rename({"subject_id": "canonical_id"})
        first = values.join(self._tables["wiki_pages"], on="canonical_id", how="semi").sort(
            "name", "value", "source_id"
        )
        distinct = first.unique(["canonical_id", "name", "value"], keep="first", maintain_order=True)
        return self._places.cited(distinct).select("canonical_id", "name", "value", *CITATION, position=_rank())

    def _relations(self, tables: Frames, pages: pl.DataFrame) -> pl.DataFrame:
        """Each edge from both its ends. That sources mention a thing is shown by their quotes instead."""
        edges, is_mention = tables["edges"], pl.col("edge_type") == MENTIONS
        support = (
            tables["evidence"]
            .join(edges.filter(~is_mention), left_on="subject_id", right_on="edge_id", how="semi")
            .sort(pl.col("chunk_id").is_null(), "source_id", "chunk_id")
            .unique("subject_id", keep="first")
        )
        shared = ("edge_id", "edge_type", "low_confidence", "source_count")
        is_about = edges.filter(edge_type=ABOUT).select("from_node", "to_node", is_about=True)
        shown = edges.join(is_about, on=["from_node", "to_node"], how="left").filter(
            ~is_mention | pl.col("is_about").is_null()
        )
        ends = [
            shown.select(*shared, canonical_id="from_node", other="to_node", outgoing=True),
            shown.filter(~is_mention).select(*shared, canonical_id="to_node", other="from_node", outgoing=False),
        ]
        kind = ("canonical_id", "edge_type", "outgoing")
        best_first = ("low_confidence", -pl.col("source_count"), pl.col("path").is_null(), "name", "other")
        return (
            pl.concat(ends)
            .join(pages.select("canonical_id", page="path"), on="canonical_id")
            .join(self._names.rename({"canonical_id": "other"}), on="other")
            .filter(pl.col("path").ne_missing(pl.col("page")))
            .sort("edge_type", "outgoing", *best_first)
            .with_columns(total=pl.len().over(kind))
            .filter(pl.int_range(pl.len()).over(kind) < MAX_RELATIONS_OF_A_KIND)
            .with_columns(position=_rank())
            .join(self._places.cited(support).select(*CITATION, edge_id="subject_id"), on="edge_id", how="left")
        )

    def _contradictions(self) -> pl.DataFrame:
        """Each shows on the page of its subject, and on those of its two sources."""
        found = self._tables["contradictions"]
        documents = self._documents.select("source_id", "canonical_id")
        places, shown = [found.select("finding_id", "canonical_id")], found.select("finding_id", "score", "severity")
        for side in ("first", "second"):
            rows = found.select("finding_id", *(pl.col(f"{side}_{name}").alias(name) for name in _SIDE))
            places.append(rows.join(documents, on="source_id").select("finding_id", "canonical_id"))
            said = self._places.cited(rows).select("finding_id", pl.struct("quote", *CITATION).alias(side))
            shown = shown.join(said, on="finding_id")
        ranked = pl.concat(places).unique().join(shown, on="finding_id").sort(-pl.col("score"), "finding_id")
        return _best(ranked, MAX_CONTRADICTIONS)

    def _changes(self) -> pl.DataFrame:
        """The latest first."""
        shown = found = self._tables["changes"].with_row_index("number")
        for side in ("earlier", "later"):
            rows = found.select("number", *(pl.col(f"{side}_{name}").alias(name) for name in _SIDE))
            said = self._places.cited(rows).select("number", pl.struct("quote", *CITATION).alias(side))
            shown = shown.join(said, on="number")
        ranked = shown.sort("later_on", "earlier_on", "later_quote", "earlier_quote", descending=True)
        return _best(ranked.select("canonical_id", "earlier_on", "earlier", "later_on", "later"), MAX_CHANGES)

    def _elsewhere(self, sentences: pl.DataFrame, pages: pl.DataFrame) -> pl.DataFrame:
        """With their links, and without those that a person wrote on the page itself."""
        return self._places.cited(sentences.with_columns(passage="chunk_id")).join(
            pages, left_on=["canonical_id", "source_page"], right_on=["canonical_id", "path"], how="anti"
        )

    def _unquoted(
        self, tables: Frames, pages: pl.DataFrame, said: pl.DataFrame, relations: pl.DataFrame
    ) -> pl.DataFrame:
        """The sources that name a thing only in a heading, a lead-in or a bare entry, and that no relation links."""
        pair = ["canonical_id", "source_id"]
        naming = self._elsewhere(sentences_naming(tables, pages).join(said, on=pair, how="anti"), pages)
        return naming.join(
            relations, left_on=["canonical_id", "source_page"], right_on=["canonical_id", "path"], how="anti"
        ).join(tables["chunks"].select("chunk_id", "ordinal"), on="chunk_id", how="left")

    def _quotes(self, found: pl.DataFrame) -> dict[str, pl.DataFrame]:
        """Each sentence stands once: as the lead, among the dated facts, or with the rest."""
        # In a document about something else, a year in brackets is someone else's birth or another work's release.
        quote = pl.when("is_own").then("quote").otherwise(pl.col("quote").str.replace_all(r"\([^()]*\)", ""))
        day = pl.coalesce(quote.str.extract(r"\b(\d{4}-\d\d-\d\d)"), quote.str.extract(_YEAR))
        # A note that is named after a day tells of that day. Another's date says only when it was written.
        is_of_a_day = pl.concat_str("source_id", "source_title").str.contains(r"\d{4}-\d\d-\d\d")
        day = pl.coalesce(day, pl.when(is_of_a_day).then(pl.col("stated_on").cast(pl.String)))
        found = found.sort("canonical_id", "rank").with_columns(day=day)
        is_written = pl.col("canonical_id").is_in(self._tables["leads"]["canonical_id"].implode())
        is_lead, is_dated = pl.col("is_lead") & ~is_written, pl.col("day").is_not_null()
        is_latest = pl.col("day").rank("ordinal", descending=True).over("canonical_id") <= LATEST_DATED
        best_first = _spread(found.filter(~is_lead, is_dated)).sort(~is_latest, maintain_order=True)
        dated = _best(best_first, MAX_DATED).sort("day", "source_id", "ordinal", "char_start", "rank")
        shown = ("canonical_id", "quote", *CITATION, "is_human", "total", "position")
        return {
            "lead": _best(found.filter(is_lead), 1).select(shown),
            "dated": dated.with_columns(position=_rank()).select(*shown, "day"),
            "quotes": _in_reading_order(_best(_spread(found.filter(~is_lead, ~is_dated)), MAX_QUOTES)).select(shown),
        }


def _first_of_each(rows: pl.DataFrame) -> pl.DataFrame:
    """A link to each source's first passage among the rows."""
    first = rows.sort("source_id", "ordinal").unique(["canonical_id", "source_id"], keep="first", maintain_order=True)
    return _best(first, MAX_UNQUOTED).select("canonical_id", *CITATION, "total", "position")


def _spread(rows: pl.DataFrame) -> pl.DataFrame:
    """Put each source's first few sentences before any source's later ones, and those that name the thing first."""
    by_source = rows.sort("canonical_id", ~pl.col("is_named"), "rank")
    turn = pl.int_range(pl.len()).over("canonical_id", "source_id") // MAX_QUOTES_PER_SOURCE
    return by_source.with_columns(turn=turn).sort("turn", "rank")


def _in_reading_order(rows: pl.DataFrame) -> pl.DataFrame:
    first = pl.col("position").min().over("canonical_id", "source_id")
    return rows.sort(first, "ordinal", "char_start", "rank").with_columns(position=_rank())


def _best(rows: pl.DataFrame, limit: int) -> pl.DataFrame:
    """The first few rows of each page, with the `total` that it has."""
    return rows.with_columns(total=pl.len().over("canonical_id"), position=_rank()).filter(pl.col("position") < limit)


def _rank() -> pl.Expr:
    """A row's place on its page, in the order of the frame."""
    return pl.int_range(pl.len()).over("canonical_id")
