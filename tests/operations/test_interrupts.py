"""A Ctrl-C stops a compile even if it arrives while a library catches everything."""

import signal
import threading
from functools import partial

import pytest

from brain_pipeline.core.interrupts import keeping_interrupts, raise_lost_interrupt
from brain_pipeline.core.progress import Progress


@pytest.fixture(autouse=True)
def usual_handler():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background ignores Ctrl-C.
    yield
    signal.signal(signal.SIGINT, before)


def lose_a_signal(number=signal.SIGINT, instead=None):
    try:
        signal.raise_signal(number)
    except BaseException:
        if instead:
            raise instead from None


class Losing(Progress):
    def __init__(self, step, *how):
        self.step, self.how, self.steps = step, how, []

    def start(self, stage, total=None):
        self.steps.append(stage)
        if stage == self.step:
            lose_a_signal(*self.how)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("step", "how"),
    [("Reading files", ()), ("Linking", (signal.SIGTERM,)), ("Extracting", (signal.SIGINT, ImportError("no module")))],
)
def test_a_run_stops_in_the_step_that_lost_the_signal(space, step, how):
    space.build({"a.md": "A letter came from Marta Okonedo."})
    old = space.state()
    space.write({"b.md": "It was burnt by Ivo Brennick."})
    with pytest.raises(KeyboardInterrupt):
        space.brain.compile(progress=(progress := Losing(step, *how)))
    assert progress.steps[-1] == step
    assert space.state() == old
    assert space.brain.compile().files.added == 1


@pytest.mark.slow
def test_a_signal_that_is_lost_before_the_run_leaves_the_brain_as_it_was(space):
    first = space.build({"a.md": "A letter came from Marta Okonedo."}).snapshot
    last = space.build({"a.md": "It rained."}).snapshot
    space.write({"b.md": "It was burnt by Ivo Brennick."})
    for work in (space.brain.compile, partial(space.brain.rollback, first)):
        with pytest.raises(KeyboardInterrupt):
            work(progress=Losing("Starting Dagster"))
        assert space.inputs.head.id == last
    with pytest.raises(KeyboardInterrupt):
        space.brain.compile(dry_run=True, progress=Losing("Scanning"))


def test_the_handlers_are_put_back_and_nothing_is_remembered():
    handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    with pytest.raises(KeyboardInterrupt), keeping_interrupts():
        lose_a_signal()
    raise_lost_interrupt()
    assert [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)] == handlers


def test_a_handler_that_raises_nothing_stops_nothing():
    heard = []
    signal.signal(signal.SIGINT, lambda number, _: heard.append(number))
    with keeping_interrupts():
        signal.raise_signal(signal.SIGINT)
    assert heard == [signal.SIGINT]


def test_work_on_another_thread_goes_on():
    done = []

    def work():
        with keeping_interrupts():
            raise_lost_interrupt()
        done.append(True)

    def lose_and_wait():
        lose_a_signal()
        (thread := threading.Thread(target=work)).start()
        thread.join()

    with pytest.raises(KeyboardInterrupt), keeping_interrupts():
        lose_and_wait()
    assert done
