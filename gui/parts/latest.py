"""Background work that follows the user's typing, where only the newest answer counts."""

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtWidgets import QWidget

from chirpwise.backend.errors import ChirpwiseError
from chirpwise.gui.parts.guarded import start
from chirpwise.gui.tasks import Progress, off_thread

T = TypeVar("T")
_PAUSE_S = 0.12


class Latest(Generic[T]):
    """Runs work on a thread once typing pauses, and drops it when newer work comes.

    `done` gets the answer and `failed` the message of a refusal, both on the window's thread.
    """

    def __init__(
        self, owner: QWidget, done: Callable[[T], object], failed: Callable[[str], object]
    ) -> None:
        self._owner, self._done, self._failed = owner, done, failed
        self._task: asyncio.Task[None] | None = None

    @property
    def busy(self) -> bool:
        return self._task is not None and not self._task.done()

    def start(self, work: Callable[[Progress], T], pause_s: float = _PAUSE_S) -> None:
        self.cancel()
        self._task = start(self._owner, self._run(work, pause_s))

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()
        self._task = None

    async def settled(self) -> None:
        while self._task and self.busy:
            await asyncio.wait([self._task])

    async def _run(self, work: Callable[[Progress], T], pause_s: float) -> None:
        await asyncio.sleep(pause_s)
        progress = Progress()
        try:
            answer = await off_thread(lambda: work(progress))
        except (ChirpwiseError, OSError) as error:
            self._task = None
            self._failed(str(error))
        else:
            self._task = None
            self._done(answer)
        finally:
            progress.cancelled = True
