import shutil

import pytest

from brain_pipeline import Brain, UsageError
from brain_pipeline.config.registry import Registry
from brain_pipeline.core.errors import FormatVersionError
from tests.support import Workspace


def test_a_moved_brain_is_found_by_name_after_any_command(space, tmp_path):
    space.build({"a.md": "A letter."})
    moved = space.brain.path.rename(tmp_path / "moved")
    assert "no longer at" in Brain.registered()[0].error
    with pytest.raises(UsageError, match="If it was moved"):
        Brain("brain")
    Brain(moved).status()
    assert Brain("brain").path == moved
    assert [(one.name, one.snapshot, one.error) for one in Brain.registered()] == [("brain", "000001", None)]


def test_a_copy_does_not_take_the_name_of_its_original(space, tmp_path):
    copy = Brain(shutil.copytree(space.brain.path, tmp_path / "copy"))
    with pytest.raises(UsageError, match="already called brain"):
        copy.compile()
    assert Brain("brain").path == space.brain.path


def test_a_name_never_opens_another_brain_that_took_its_folder(space, tmp_path):
    other = Workspace(tmp_path, "other")
    shutil.rmtree(space.brain.path)
    other.brain.path.rename(space.brain.path)
    with pytest.raises(UsageError, match="now called other"):
        Registry().open("brain")


@pytest.mark.parametrize("name", ["a|b", "a,b", "[a]", "a...b", "a\nb", "x" * 64])
def test_a_name_that_is_no_partition_key_is_refused(tmp_path, name):
    with pytest.raises(UsageError, match="letters, digits"):
        Brain.init(tmp_path / "new", name=name)
    assert Brain.registered() == []


def test_forgetting_a_brain_leaves_its_folder(space):
    assert space.run("list", "--forget", "brain") == []
    assert space.brain.status().name == "brain"
    with pytest.raises(UsageError, match="no brain is called"):
        Brain.unregister("brain")


def test_a_newer_registry_is_refused(space, home):
    (home / "brains.json").write_text('{"format_version": 2, "brains": []}')
    with pytest.raises(FormatVersionError, match="Upgrade"):
        Brain.registered()


def test_a_brain_inside_a_source_folder_is_not_read(space, tmp_path):
    inner = Workspace(space.notes, "inner", tmp_path / "other notes")
    inner.build_all({"private.md": "Only for the inner brain."})
    space.build({"site/config.toml": "[brain-teasers]", "site/a.md": "A letter."})
    assert sorted(space.table("sources")["path"]) == ["site/a.md", "site/config.toml"]
