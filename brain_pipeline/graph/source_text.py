"""A source's text, read from a snapshot's files."""

from typing import Any

from brain_pipeline.core.errors import NotFoundError, UsageError
from brain_pipeline.graph.connection import connect, rows_of, select_from
from brain_pipeline.schema.reading import SourceText
from brain_pipeline.schema.tables import TABLES
from brain_pipeline.snapshot import Snapshot

MAX_CANDIDATES = 5

_NAMED = "from sources where $name in (source_id, canonical_id, path) order by source_id != $name, source_id"
_PLACES = "select chunk_id, ordinal from chunks where source_id = $source order by ordinal"
_CHUNKS = "from chunks where source_id = $source and ordinal between $first and $last order by ordinal"


def read_source(snapshot: Snapshot, name: str, around: str | None, offset: int, limit: int | None) -> SourceText:
    """See `Brain.source`."""
    tables = ", ".join(
        f"{table} as not materialized ({select_from(TABLES[table], snapshot.files(table))})"
        for table in ("sources", "chunks")
    )
    with connect() as connection:

        def select(query: str, **params: object) -> list[dict[str, Any]]:
            rows = rows_of(connection.sql(f"with {tables} {query}", params=params))
            return [row for row in rows if row.get("source_id") not in snapshot.forgotten]

        named = select(_NAMED, name=name)
        if not named and (cited := select("select source_id from chunks where chunk_id = $name", name=name)):
            around, name = around or name, cited[0]["source_id"]
            named = select(_NAMED, name=name)
        source = _the_one(name, named)
        chunk_ids = [row["chunk_id"] for row in select(_PLACES, source=source["source_id"])]
        count = len(chunk_ids) if limit is None else limit
        if around is not None:
            if around not in chunk_ids:
                raise NotFoundError(f"{source['source_id']} has no passage {around}. It may have been edited since.")
            offset = max(0, min(chunk_ids.index(around) - (count - 1) // 2, len(chunk_ids) - count))
        chunks = select(_CHUNKS, source=source["source_id"], first=offset, last=offset + count - 1)
    place = {"cited_chunk_id": around, "offset": offset, "total": len(chunk_ids)}
    return SourceText.model_validate(source | place | {"node_id": source["canonical_id"], "chunks": chunks})


def _the_one(name: str, sources: list[dict[str, Any]]) -> dict[str, Any]:
    if not sources:
        raise NotFoundError(
            f"no source or passage has the id {name!r}. It may have changed, or wait for `brain compile`. "
            "A search gives the current ids."
        )
    if len(sources) > 1 and sources[0]["source_id"] != name:
        listed = ", ".join(source["source_id"] for source in sources[:MAX_CANDIDATES])
        raise UsageError(f"{len(sources)} sources match {name!r}. Give an id, such as {listed}.")
    return sources[0]
