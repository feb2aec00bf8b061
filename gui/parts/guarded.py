"""A dialog that holds enough typing to be worth a question before it is thrown away."""

import asyncio
from collections.abc import Coroutine
from functools import partial
from typing import Any

from PySide6.QtWidgets import QDialog, QWidget

from chirpwise.gui.tasks import ask, spawn


class GuardedDialog(QDialog):
    def __init__(self, parent: QWidget | None, title: str, width: int, height: int) -> None:
        super().__init__(parent)
        self.edited = False
        self.jobs: set[asyncio.Task[None]] = set()
        self.destroyed.connect(partial(_cancel, self.jobs))
        self.setWindowTitle(title)
        room = self.screen().availableGeometry()
        self.resize(min(width, room.width() - 40), min(height, room.height() - 60))

    def done(self, result: int) -> None:
        _cancel(self.jobs)
        super().done(result)

    def reject(self) -> None:
        if self.edited:
            start(self, self._confirm())
        else:
            super().reject()

    async def _confirm(self) -> None:
        if await ask(self, "Discard what you have entered?", "Discard", refusal="Keep editing"):
            super().reject()


def start(owner: QWidget, work: Coroutine[Any, Any, object]) -> asyncio.Task[None]:
    """Like `spawn`, but the work ends when the dialog that holds `owner` closes."""
    job = spawn(owner, work)
    if isinstance(dialog := owner.window(), GuardedDialog):
        dialog.jobs.add(job)
        job.add_done_callback(dialog.jobs.discard)
    return job


def _cancel(jobs: set[asyncio.Task[None]], *_: object) -> None:
    for job in jobs:
        if not job.get_loop().is_closed():
            job.cancel()
