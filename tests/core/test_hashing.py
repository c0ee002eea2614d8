import pytest

from brain_pipeline.core.hashing import code_version


def test_a_code_version_follows_its_folders_and_refuses_one_that_is_gone():
    assert code_version("core") == code_version("core") != code_version("core", "lake")
    with pytest.raises(LookupError, match="no_such_folder"):
        code_version("core", "no_such_folder")
