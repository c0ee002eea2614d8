"""How a sensor or schedule goes through the brains, so that one that is broken or hangs costs no other."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

import dagster as dg

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.config.registry import Registry
from brain_pipeline.core.errors import describe
from brain_pipeline.lake.store import Lake
from brain_pipeline.resources.runs import close_dead_runs, unfinished_runs
from brain_pipeline.resources.tags import PARTITIONS

T = TypeVar("T")

DEADLINE_S = 40
"""Dagster gives up on a whole tick after 60 seconds."""


def ask_each_brain(
    instance: dg.DagsterInstance, log: logging.Logger, question: Callable[[BrainFolder], T]
) -> tuple[dict[str, T], dict[str, str]]:
    """Returns the answers of the brains that are not paused, and why each other brain gave none."""
    registry, deadline = Registry(), time.monotonic() + DEADLINE_S
    names = sorted(registry.brains().keys() & set(instance.get_dynamic_partitions(PARTITIONS)))
    futures: dict[str, Future[T]] = {name: Future() for name in names}

    def ask(name: str) -> None:
        try:
            brain = registry.open(name)
            lake = Lake(brain.lake)
            if lake.is_paused(lake.head()):
                is_busy(instance, brain)  # Or a run that was killed would keep a person's next one in the queue.
                raise _Paused
            futures[name].set_result(question(brain))
        except Exception as error:
            futures[name].set_exception(error)

    for name in names:
        Thread(target=ask, args=[name], daemon=True).start()
    answers, silent = {}, {}
    for name, future in futures.items():
        try:
            answers[name] = future.result(max(0, deadline - time.monotonic()))
        except _Paused:
            silent[name] = "paused by a rollback."
        except Exception as error:
            silent[name] = describe(error) if future.done() else "its folders do not answer. Check their drive."
            log.warning("%s: %s", name, silent[name])
    return answers, silent


def is_busy(instance: dg.DagsterInstance, brain: BrainFolder) -> bool:
    """Whether something writes to the brain, or is queued to."""
    name = brain.config.brain.name
    runs = unfinished_runs(instance, name)  # Asked first, so that the lock is rarely held for more than an instant.
    with Lake(brain.lake).lock_if_free() as is_free:
        if is_free and runs:
            close_dead_runs(instance, name, lock_was_free=True)
            runs = unfinished_runs(instance, name)
    return not is_free or bool(runs)


class _Paused(Exception):
    pass
