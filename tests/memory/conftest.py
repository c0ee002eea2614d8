from datetime import timedelta

import pytest

from brain_pipeline.memory import session
from tests.memory.helpers import NOW
from tests.support import Workspace


class Clock:
    now = NOW

    def advance(self, **span):
        self.now += timedelta(**span)


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(session, "clock", lambda: clock.now)
    return clock


@pytest.fixture
def space(tmp_path):
    return Workspace(tmp_path, settings={"brain.timezone": "UTC"})


@pytest.fixture
def studio(tmp_path):
    return Workspace(tmp_path, domain="studio", settings={"brain.timezone": "UTC"})


@pytest.fixture
def brain(space):
    return space.brain
