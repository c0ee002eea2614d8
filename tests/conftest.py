import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.llm_server import LlmServer
from tests.support import Workspace

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# In a background job SIGINT is ignored, and the programs that tests start and interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the user's brains or Dagster instance."""
    monkeypatch.setenv("BRAIN_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("BRAIN_DIR", raising=False)
    return tmp_path / "home"


@pytest.fixture
def space(tmp_path):
    """A brain without models, and an empty folder of notes that it reads."""
    return Workspace(tmp_path)


@pytest.fixture
def llm_server(monkeypatch):
    """A scripted model server. No test sends the developer's own key, even to it."""
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test-key")
    with LlmServer() as server:
        yield server
