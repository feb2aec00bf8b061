"""Stages of jobs on links that are never opened."""

import asyncio
import threading
from types import SimpleNamespace

import pytest

from chirpwise.instruments.visa.worker import Worker, relay
from tests.instruments.benches import in_loop


@pytest.fixture
def workers():
    link = {"place": "mock", "is_open": True, "sever": lambda: None}
    return [Worker(SimpleNamespace(**link), lambda: "") for _ in range(2)]


@in_loop
async def test_jobs_run_side_by_side_and_stages_in_turn(workers):
    meeting, met = threading.Barrier(2, timeout=10), []
    first = [(worker, lambda: met.append(meeting.wait())) for worker in workers]
    assert await relay(first, [], [(worker, lambda: len(met)) for worker in workers]) == [2, 2]


@pytest.mark.parametrize("ending", [ZeroDivisionError, asyncio.CancelledError])
@in_loop
async def test_no_stage_begins_after_a_failure_or_a_cancel(workers, ending):
    (slow, other), begun, later = workers, threading.Event(), []

    def until_abandoned():
        begun.set()
        later.append(slow.link.abandoned.wait(10))

    failing = [(other, lambda: begun.wait(10) / 0)] if ending is ZeroDivisionError else []
    stages = [(slow, until_abandoned), *failing], [(slow, lambda: later.append("gate on"))]
    task = asyncio.create_task(relay(*stages))
    if not failing:
        await asyncio.to_thread(begun.wait, 10)
        task.cancel()
    with pytest.raises(ending):
        await task
    for _ in range(2):
        await slow.call(lambda: None)
    assert later == [True]
