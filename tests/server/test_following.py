"""What a `Brain` that lives long answers between a compile's swap of HEAD and its storing of the index."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from brain_pipeline import Brain
from brain_pipeline.lake.store import Lake
from brain_pipeline.pipeline.runner import Runner
from brain_pipeline.pipeline.stages import STAGES
from brain_pipeline.search.live import BEHIND
from tests.server.support import eventually, serving


@pytest.fixture
def brain(space):
    space.build({"a.md": "An otter swam."}, projections=["search_index"])
    space.brain.warm()
    return space.brain


@contextmanager
def published_but_not_indexed(space):
    space.write({"a.md": "A heron swam."})
    runner = Runner(space.folder)
    with runner.inputs.lake.lock():
        runner.run(STAGES["snapshot"])
        yield runner


def found(brain):
    result = brain.query("swam")
    return result.snapshot, sorted(citation.text for citation in result.citations), result.warnings


def test_the_last_index_answers_with_a_warning_until_the_next_is_stored(space, brain):
    forgotten = brain.remember("A newt swam.")
    with published_but_not_indexed(space) as runner:
        brain.forget_memory(forgotten.id)
        brain.remember("A pike swam.")
        assert found(brain) == ("000001", ["A pike swam.", "An otter swam."], [BEHIND])
        assert found(Brain(brain.path))[:2] == ("000002", ["A heron swam.", "A pike swam."])
        runner.run(STAGES["search_index"])
        assert found(brain) == ("000002", ["A heron swam.", "A pike swam."], [])


def test_a_writer_that_ends_without_an_index_leaves_no_old_answers(space, brain):
    with published_but_not_indexed(space):
        assert found(brain)[0] == "000001"
    snapshot, texts, (warning,) = found(brain)
    assert (snapshot, texts, "made in memory" in warning) == ("000002", ["A heron swam."], True)


def test_a_server_loads_the_next_index_without_being_asked(space, brain, monkeypatch):
    warm, loaded = brain.warm, []
    monkeypatch.setattr(brain, "warm", lambda: loaded.append(warm()) or loaded[-1])
    with serving(brain):
        eventually(lambda: loaded)
        with published_but_not_indexed(space) as runner:
            eventually(lambda: len(loaded) > 1)
            assert set(loaded) == {"000001"}
            runner.run(STAGES["search_index"])
        eventually(lambda: loaded[-1] == "000002")


def test_only_a_writer_makes_a_brain_busy(space):
    lake = Lake(space.folder.lake)
    assert not lake.is_locked()
    with lake.lock():
        assert lake.is_locked()
    with ThreadPoolExecutor(4) as pool:
        assert not any(pool.map(lambda _: lake.is_locked(), range(2000)))
