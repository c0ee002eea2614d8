import pytest

from brain_pipeline.core import disk_cache as module
from brain_pipeline.core.disk_cache import disk_cache


@pytest.fixture
def calls(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "user_cache_path", lambda _: tmp_path / "cache")
    return []


def in_a_new_process(calls, word):
    @disk_cache("babel")
    def spell(word):
        calls.append(word)
        return list(word)

    return spell(word)


def test_a_result_is_kept_until_the_library_changes(calls, monkeypatch):
    assert [in_a_new_process(calls, word) for word in ("añ", "b", "añ")] == [["a", "ñ"], ["b"], ["a", "ñ"]]
    monkeypatch.setattr(module, "version", lambda _: "newer")
    in_a_new_process(calls, "b")
    assert calls == ["añ", "b", "b"]


@pytest.mark.parametrize("damage", [lambda data: data[:-3], lambda data: b"b".join(data.rsplit(b"a", 2))])
def test_a_damaged_file_is_made_again(calls, tmp_path, damage):
    in_a_new_process(calls, "a")
    (path,) = tmp_path.rglob("*.pickle")
    path.write_bytes(damage(path.read_bytes()))
    assert in_a_new_process(calls, "a") == in_a_new_process(calls, "a") == ["a"] and len(calls) == 2


def test_it_needs_no_folder(calls, tmp_path):
    (tmp_path / "cache").write_text("A file is in its way.")
    assert in_a_new_process(calls, "a") == ["a"]
