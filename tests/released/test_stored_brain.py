"""What a user stored with a release opens whole."""

from tests.released.names import serving
from tests.released.stored import assert_whole


def test_it_answers_before_any_compile(brain, llm_server):
    status = brain.status()
    assert (status.snapshot, status.pending_chunks, status.paused) == ("000002", 0, False)
    assert_whole(brain)
    assert brain.spine("Odile Varga").groups
    with serving(brain) as get:
        assert get("/api/brain/overview")["snapshot"] == "000002"
        assert get("/api/brain/memories")["total"] == 2
    assert not llm_server.requests


def test_it_compiles_and_rolls_back_without_paying_again(brain, llm_server):
    report = brain.compile()
    assert report.changed
    assert not report.pending_chunks
    assert_whole(brain)
    assert not brain.compile().changed
    assert not brain.check().problems

    assert not brain.rollback("released").failed_projections
    assert_whole(brain)
    assert not brain.check().problems
    # The memory that no snapshot had is the only text that was not paid for.
    assert ["barometer" in request.text and "Mill" not in request.text for request in llm_server.requests] == [True]
