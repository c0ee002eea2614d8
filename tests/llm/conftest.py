import pytest

from brain_pipeline.models.llm import retries


@pytest.fixture(autouse=True)
def short_back_off(monkeypatch):
    monkeypatch.setattr(retries, "FIRST_WAIT_S", 0.01)


@pytest.fixture
def server(llm_server, space):
    """The scripted server, as the extractor of `space`."""
    llm_server.attach(space.brain, extractor="llm")
    return llm_server
