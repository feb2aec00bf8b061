"""The worker thread that owns the session and the engine, and the snapshots that come from it."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from chirpwise.backend.errors import ChirpwiseError
from chirpwise.backend.run.keeper import Keeper
from chirpwise.backend.run.loop_thread import shielded
from chirpwise.backend.run.snapshot import Snapshot
from chirpwise.backend.session import Session
from chirpwise.backend.session.entries import Message
from chirpwise.backend.spectrometer import Request

T = TypeVar("T")

_MESSAGES_SHOWN = 500
_FRAME_S = 1 / 30
_LATEST_DRAWING_S = 0.1
_RACING_REST_S = 0.25
"""Between views, while visits come faster than frames and nobody can follow them."""
_REST_PER_DRAWING = 4
"""After making a view, the desk leaves this many times as long for other work."""


_log = logging.getLogger(__name__)


def describe(error: BaseException) -> str:
    if isinstance(error, ChirpwiseError):
        return str(error)
    _log.error("Unexpected error", exc_info=error)
    return f"Chirpwise or a driver met a fault of its own: {error!r}. All stored visits are safe."


def _left_on(session: Session) -> tuple[str, ...]:
    """The real instruments of a run that crashed. Nothing has turned them off since."""
    setup = session.setup
    real = setup.instrument.kind in ("rack", "plugin") and setup.simulated_sample is None
    return tuple(session.identities) if real and session.running else ()


class _Relay(logging.Handler):
    def __init__(self, say: Callable[[str], None]) -> None:
        super().__init__(logging.WARNING)
        self._say = say

    def emit(self, record: logging.LogRecord) -> None:
        self._say(record.getMessage())


class Desk:
    """Does jobs in order, so that the event loop is always free to stop the instrument."""

    def __init__(self, path: Path, *, drawing: bool) -> None:
        self._drawing = drawing
        self._publishing = threading.Lock()
        self._abandon = threading.Event()
        self._stale = asyncio.Event()
        self._reported_s = 0.0
        self.keeper = Keeper(path, self.progress)
        with ExitStack() as undo:
            session = undo.enter_context(self.keeper.session)
            self.snapshot = Snapshot(
                path=path,
                setup=session.setup,
                capabilities=session.capabilities,
                view=self.keeper.view(drawing=drawing),
                unconfirmed=() if self.keeper.read_only else _left_on(session),
                identities=session.identities,
                notes=session.notes,
                read_only=self.keeper.read_only,
                messages=session.messages(_MESSAGES_SHOWN),
            )
            undo.pop_all()
        self._worker = ThreadPoolExecutor(1, "chirpwise-desk")

    def publish(self, **changes: Any) -> None:
        with self._publishing:
            self.snapshot = replace(self.snapshot, **changes)

    def say(self, text: str) -> None:
        """Add to the session's messages. A disk that is full does not keep one from showing."""
        message = self._show(text)
        self.try_to(lambda: self.keeper.session.add_message(message))

    def _show(self, text: str) -> Message:
        message = Message(time.time(), text)
        with self._publishing:
            messages = (*self.snapshot.messages[1 - _MESSAGES_SHOWN :], message)
            self.snapshot = replace(self.snapshot, messages=messages)
        return message

    @contextmanager
    def overhearing(self, logger: str) -> Iterator[None]:
        """Say what this logger warns of, for as long as the block lasts."""
        handler = _Relay(self.say)
        logging.getLogger(logger).addHandler(handler)
        try:
            yield
        finally:
            logging.getLogger(logger).removeHandler(handler)

    def do(self, job: Callable[[], T]) -> "asyncio.Future[T]":
        """The job is done even if its caller stops waiting, unless `abandon` ends it."""
        return shielded(self._worker.submit(self._tidily, job))

    def try_to(self, job: Callable[[], None]) -> None:
        """Queue a job that the run can do without. If it fails, so will one that is awaited."""
        self._worker.submit(self._tidily, job)

    def _tidily(self, job: Callable[[], T]) -> T:
        try:
            return job()
        finally:
            if self.snapshot.task:
                self.publish(task="")

    def progress(self, fraction: float, stage: str) -> None:
        if self._abandon.is_set():
            raise asyncio.CancelledError
        if time.monotonic() > self._reported_s + _FRAME_S:
            self._reported_s = time.monotonic()
            self.publish(task=stage, task_fraction=fraction)

    def abandon(self) -> None:
        """End the slow jobs that are queued now, at their next report of progress."""
        self._abandon.set()
        self._worker.submit(self._abandon.clear)

    def draw(self) -> None:
        """A job that publishes the present view."""
        self.publish(view=self.keeper.view(drawing=self._drawing))
        self.keeper.keep_picture(now=False)

    def catch_up(self) -> None:
        """A job that replays the session if need be, and then draws."""
        today, stored = self.keeper.analysis().result, self.keeper.result
        if stored.done and (today.verdict, {*today.names}) != (stored.verdict, {*stored.names}):
            self._show(
                "The result shown is the stored one, and stands until you measure or change "
                f"something. This Chirpwise judges the same data otherwise: {today.summary}"
            )
        self.draw()

    def draw_during(self, request: Request) -> None:
        """Wait until the retune is over, as a view would compete with it for the interpreter."""
        limits = self.snapshot.capabilities
        delay_s = min(limits.retune_s + request.shots * limits.shot_s / 8, _LATEST_DRAWING_S)
        asyncio.get_running_loop().call_later(delay_s, self._stale.set)

    async def keep_drawing(self) -> None:
        """Make views while the instrument measures, and never more than can be shown."""
        drawn_s, drawn_visits = time.monotonic(), self.snapshot.view.visits
        while True:
            await self._stale.wait()
            self._stale.clear()
            start_s = time.monotonic()
            try:
                await self.do(self.draw)
            except Exception as error:  # The measuring is worth more than its pictures.
                self.say(describe(error))
                self._drawing = False
            now_s, visits = time.monotonic(), self.snapshot.view.visits
            racing = visits - drawn_visits > max((now_s - drawn_s) / _FRAME_S, 1)
            drawn_s, drawn_visits = now_s, visits
            rest_s = _RACING_REST_S if racing else _FRAME_S
            await asyncio.sleep(max(rest_s, _REST_PER_DRAWING * (now_s - start_s)))

    async def close(self) -> None:
        try:
            await self.do(self.keeper.close)
        finally:
            self._worker.shutdown()
