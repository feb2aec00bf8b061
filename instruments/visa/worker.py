"""A thread for each link, so that a stuck instrument holds up nothing else."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeAlias, TypeVar

from chirpwise.instruments.visa.link import FaultError, Link

Result = TypeVar("Result")
Job: TypeAlias = tuple["Worker", Callable[[], Any]]
Stage: TypeAlias = Sequence[Job]

_GRACE_S = 0.2
"""How long an abandoned command has to finish before its link is cut."""


class Worker:
    """Runs work on a link, one piece at a time, and connects first whenever the link is closed.

    `greet` checks who answers on a new connection, and gives the errors that it had queued.
    """

    def __init__(self, link: Link, greet: Callable[[], str]) -> None:
        self.link = link
        self._greet = greet
        self._thread = ThreadPoolExecutor(1, f"chirpwise {link.place}")
        self._last_fault: FaultError | None = None

    async def call(self, work: Callable[[], Result]) -> Result:
        """Cancelling this stops the work between two commands."""
        result: Result = (await relay([(self, work)]))[0]
        return result

    def begin(self, work: Callable[[], Result], abandoned: threading.Event) -> Future[Result]:
        return self._thread.submit(self._run, work, abandoned)

    def cut_if_stuck(self, job: Future[Any]) -> None:
        """Withdraw an abandoned job. If it has begun and does not end soon, sever the link."""
        if not (job.cancel() or job.done()):
            timer = threading.Timer(_GRACE_S, self.link.sever)
            timer.start()
            job.add_done_callback(lambda _: timer.cancel())

    async def close(self) -> None:
        self.link.sever()
        await asyncio.wrap_future(self._thread.submit(self.link.close))
        self._thread.shutdown()

    def _run(self, work: Callable[[], Result], abandoned: threading.Event) -> Result:
        link = self.link
        link.abandoned = abandoned
        try:
            if not link.is_open:
                self._connect()
            try:
                return work()
            except (ValueError, LookupError) as error:
                raise link.fault(f"gave a bad reply to {link.command!r}: {error}") from error
        except FaultError as fault:
            link.close()
            self._last_fault = fault
            raise

    def _connect(self) -> None:
        self.link.open()
        try:
            queued = self._greet()
        except BaseException:
            self.link.close()
            raise
        if self._last_fault:
            self._last_fault.reported, self._last_fault = queued, None


async def relay(*stages: Stage) -> list[Any]:
    """Do stage after stage, each one's jobs side by side, and give the results of the last.

    The thread that ends a stage begins the next, so the instruments never wait for the event loop.
    The first failure, or cancelling, stops every job between two commands and begins no other.
    """
    loop, over = asyncio.get_running_loop(), asyncio.Event()
    ended, lock = threading.Event(), threading.RLock()
    waiting = deque(stage for stage in stages if stage)
    running: dict[Future[Any], Worker] = {}
    failures: list[BaseException] = []

    def advance(_: object = None) -> None:
        nonlocal running
        with lock:
            if ended.is_set():
                return
            done = [job for job in running if job.done()]
            failures.extend(filter(None, map(Future.exception, done)))
            if failures or (len(done) == len(running) and not waiting):
                ended.set()
                loop.call_soon_threadsafe(over.set)
            elif len(done) == len(running):
                running = {worker.begin(work, ended): worker for worker, work in waiting.popleft()}
                for job in running:
                    job.add_done_callback(advance)

    if not waiting:
        return []
    try:
        advance()
        await over.wait()
    finally:
        with lock:
            ended.set()
        for job, worker in running.items():
            worker.cut_if_stuck(job)
    if failures:
        raise failures[0]
    return [job.result() for job in running]
