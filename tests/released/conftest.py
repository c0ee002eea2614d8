import tarfile
from pathlib import Path

import pytest

from brain_pipeline import Brain

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/brain.tar.xz"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    """The folder that records one release."""
    return request.param


@pytest.fixture
def brain(release, tmp_path, llm_server):
    """The release's brain, as its user left it. Any call to its LLM would reach `llm_server`."""
    with tarfile.open(release / "brain.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    opened = Brain(tmp_path / "mills")
    llm_server.attach(opened)
    return opened
