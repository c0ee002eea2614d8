import pytest

from tests.server.support import serving, studio_records
from tests.support import Workspace


@pytest.fixture
def api(space):
    with serving(space.brain) as api:
        yield api


@pytest.fixture
def studio(tmp_path):
    """A venture with one repo, which has twelve activities."""
    studio = Workspace(tmp_path, "studio", tmp_path / "studio-files", domain="studio")
    studio.brain.write_graph(studio_records())
    studio.build()
    return studio
