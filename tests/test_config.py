import pytest

from brain_pipeline import Brain, UsageError
from brain_pipeline.config.toml_file import parse_value


@pytest.mark.parametrize(
    ("key", "value", "said"),
    [
        ("compiler.extracter", "rules", "Did you mean compiler.extractor"),
        ("compiler.extractor", "magic", "compiler.extractor cannot be 'magic'.*'rules'"),
        ("brain.domain", "cooking", "brain.domain.*general"),
        ("brain.name", "a|b", "brain.name.*letters"),
        ("brain.timezone", "Mars/Base", "brain.timezone.*IANA"),
        ("brain.vault_namespace", "../out", "brain.vault_namespace.*inside the vault"),
        ("brain.sources", "notes", "brain.sources.*a list"),
        ("brain.sources", ["."], "own folder"),
        ("brain.sources", ["vault/Second-Brain/x"], "lies in the wiki"),
    ],
)
def test_a_wrong_key_or_value_is_named_and_changes_nothing(space, key, value, said):
    before = (space.brain.path / "config.toml").read_text()
    with pytest.raises(UsageError, match=said):
        space.brain.set_config(key, value)
    assert (space.brain.path / "config.toml").read_text() == before


def test_comments_survive_and_a_broken_value_can_be_mended(space):
    file = space.brain.path / "config.toml"
    file.write_text(file.read_text().replace('"rules"', '"magic"') + "# mine\n")
    with pytest.raises(UsageError, match=r"compiler\.extractor"):
        space.brain.status()
    space.brain.set_config("compiler.extractor", "rules")
    assert "# mine" in file.read_text()


def test_values_are_toml_or_else_text():
    assert parse_value("brain.sources", '["a"]') == ["a"]
    assert parse_value("brain.name", "two words") == "two words"
    assert parse_value("brain.name", "2026") == "2026"


def test_a_brain_is_found_by_name_and_keeps_it(space, tmp_path):
    assert Brain("brain").path == space.brain.path
    with pytest.raises(UsageError, match="already called brain"):
        Brain.init(tmp_path / "other/brain")
    assert not (tmp_path / "other").exists()


def test_any_folder_name_gives_a_usable_brain_name(tmp_path):
    assert Brain.init(tmp_path / "Notes, 2024 (old)").name == "Notes 2024 old"
