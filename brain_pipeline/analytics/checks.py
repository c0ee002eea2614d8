"""For `brain check`: compares the analysts' files with a snapshot, row for row."""

from collections.abc import Iterator

import duckdb

from brain_pipeline.core.hashing import digest_file
from brain_pipeline.graph.connection import connect, literal, select_from
from brain_pipeline.schema.tables import TABLES
from brain_pipeline.snapshot import Snapshot


def verify_analyst_files(snapshot: Snapshot) -> list[str]:
    return [*_database(snapshot), *_parquet_files(snapshot)]


def _database(snapshot: Snapshot) -> Iterator[str]:
    path = snapshot.brain.graph / "brain.duckdb"
    try:
        with connect() as connection:
            connection.execute(f"attach {literal(path)} as shown (read_only)")
            for table in TABLES.values():
                wanted, shown = select_from(table, snapshot.files(table.name)), f"from shown.{table.name}"
                # Digests of the rows, as the rows of a large brain would not fit in memory.
                query = f"""
                    select coalesce(sum(abs(surplus)), 0) from (
                        select sum(side) as surplus
                        from (select hash(rows) as digest, 1 as side from ({wanted}) as rows
                              union all select hash(rows), -1 from ({shown}) as rows)
                        group by digest)"""
                if differing := connection.execute(query).fetchall()[0][0]:
                    yield f"{path} differs from the snapshot in {differing} rows of {table.name}."
    except duckdb.Error as error:
        yield f"{path} cannot be read: {str(error).splitlines()[0]}"


def _parquet_files(snapshot: Snapshot) -> Iterator[str]:
    for name in TABLES:
        folder = snapshot.brain.graph / "tables" / name
        if sorted(map(digest_file, folder.glob("*.parquet"))) != sorted(path.stem for path in snapshot.files(name)):
            yield f"{folder} does not hold the snapshot's files."
