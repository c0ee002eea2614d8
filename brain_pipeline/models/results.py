"""The store of model results: kept as they arrive, under the recipe and a digest of the input."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from brain_pipeline.core.database import Database, transaction

MIGRATIONS = (
    """create table results (
        recipe_id text not null,
        input_key text not null,
        value blob not null,
        primary key (recipe_id, input_key)
    )""",
)


class ResultStore:
    """One SQLite file under `cache/` for each kind of result. Reading never creates it."""

    def __init__(self, path: Path) -> None:
        self.path, self._database = path, Database(path, MIGRATIONS)
        self.kept_open = self._database.kept_open

    def put(self, recipe_id: str, values: Mapping[str, bytes]) -> None:
        rows = [(recipe_id, key, value) for key, value in values.items()]
        with self._database.connect() as connection, transaction(connection):
            connection.executemany("insert or replace into results values (?, ?, ?)", rows)

    def get(self, recipe_id: str, keys: Iterable[str]) -> dict[str, bytes]:
        return dict(self._select("input_key, value", recipe_id, keys))

    def held(self, recipe_id: str, keys: Iterable[str]) -> set[str]:
        """Those of the keys that have a result."""
        return {key for key, _ in self._select("input_key, x''", recipe_id, keys)}

    def keys(self, recipe_id: str) -> list[str]:
        if not self.path.exists():
            return []
        with self._database.connect() as connection:
            rows = connection.execute("select input_key from results where recipe_id = ?", (recipe_id,))
            return [key for (key,) in rows]

    def _select(self, columns: str, recipe_id: str, keys: Iterable[str]) -> list[tuple[str, bytes]]:
        if not self.path.exists():
            return []
        query = f"select {columns} from results where recipe_id = ? and input_key in (select value from json_each(?))"
        with self._database.connect() as connection:
            return connection.execute(query, (recipe_id, json.dumps(list(keys)))).fetchall()
