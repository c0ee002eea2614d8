from concurrent.futures import ThreadPoolExecutor

import pytest

from brain_pipeline.core.errors import DamageError
from brain_pipeline.models.results import ResultStore


def test_a_store_that_is_kept_open_commits_each_write_and_closes_at_the_end(tmp_path):
    store, keys = ResultStore(tmp_path / "a.sqlite"), list(map(str, range(40)))
    with store.kept_open():
        assert not store.path.exists()
        with store.kept_open(), ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda key: store.put("recipe", {key: b"value"}), keys))
        assert (tmp_path / "a.sqlite-wal").exists()
        assert ResultStore(store.path).held("recipe", keys) == set(keys)
    assert not (tmp_path / "a.sqlite-wal").exists()
    assert store.get("recipe", ["7"]) == {"7": b"value"}


def test_damage_is_named_however_the_file_is_opened(tmp_path):
    store = ResultStore(tmp_path / "a.sqlite")
    store.put("recipe", {"key": b"value"})
    whole = store.path.read_bytes()
    for damaged in (b"x" * len(whole), whole[:4096] + b"x" * (len(whole) - 4096)):
        store.path.write_bytes(damaged)
        with pytest.raises(DamageError, match=r"a\.sqlite is damaged"), store.kept_open():
            store.get("recipe", ["key"])
