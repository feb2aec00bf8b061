"""Reading many files, where one that is refused costs none of the others."""

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Generic, TypeVar

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QPlainTextEdit, QVBoxLayout, QWidget
from shiboken6 import isValid

from chirpwise.backend.errors import ChirpwiseError
from chirpwise.gui import words
from chirpwise.gui.parts.guarded import start
from chirpwise.gui.parts.layout import button, row
from chirpwise.gui.tasks import Progress, choose_files, choose_folder, with_progress
from chirpwise.gui.theme import PlainLabel

T = TypeVar("T")


def read_all(
    paths: Sequence[Path], read: Callable[[Path], list[T]], progress: Progress
) -> tuple[dict[Path, list[T]], list[str]]:
    """What each good path gave, and why each of the others was refused."""
    found, refusals = {}, []
    for done, path in enumerate(paths):
        progress(done / len(paths) if len(paths) > 1 else None, path.name)
        try:
            found[path] = read(path)
        except (ChirpwiseError, OSError) as error:
            refusals.append(str(error).replace(str(path), path.name or str(path)))
    return found, refusals


class Intake(QObject, Generic[T]):
    """Takes files for `owner`, by dialog or by drop, and hands what they hold to `deliver`."""

    changed = Signal()
    """When reading starts, and when it ends."""

    def __init__(
        self,
        owner: QWidget,
        what: str,
        suffixes: Sequence[str],
        read: Callable[[Sequence[Path], Progress], tuple[T, list[str]]],
        deliver: Callable[[T], object],
    ) -> None:
        super().__init__(owner)
        self._owner, self._what, self._read, self._deliver = owner, what, read, deliver
        self._patterns = f"{what.title()} ({' '.join(f'*{s}' for s in suffixes)});;All files (*)"
        self._jobs: set[asyncio.Task[None]] = set()
        self.refusals = Refusals()
        self.buttons = (
            button(owner, "&Files…", self._choose_files, f"Add {what} from files"),
            button(owner, "F&older…", self._choose_folder, f"Add all the {what} in a folder"),
        )
        owner.setAcceptDrops(True)
        owner.installEventFilter(self)

    @property
    def busy(self) -> bool:
        return bool(self._jobs)

    def problems(self) -> list[str]:
        return ["Files are still being read."] if self.busy else []

    def add_files(self, paths: Sequence[Path]) -> None:
        if paths:
            job = start(self._owner, self._take(paths))
            self._jobs.add(job)
            job.add_done_callback(self._ended)
            self.changed.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent):
            return False
        if paths := dropped_files(event):
            take(event)
        if event.type() == QEvent.Type.Drop:
            self.add_files(paths)
        return bool(paths)

    async def _take(self, paths: Sequence[Path]) -> None:
        found, refusals = await with_progress(
            self._owner, f"Reading {self._what}", lambda progress: self._read(paths, progress)
        )
        self._deliver(found)
        self.refusals.show_refusals(refusals)

    def _ended(self, job: asyncio.Task[None]) -> None:
        self._jobs.discard(job)
        if isValid(self):
            self.changed.emit()

    async def _choose_files(self) -> None:
        self.add_files(await choose_files(self._owner, f"Add {self._what}", self._patterns))

    async def _choose_folder(self) -> None:
        if folder := await choose_folder(self._owner, f"Add a folder of {self._what}"):
            self.add_files([folder])


def dropped_files(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]


def take(event: QDropEvent) -> None:
    """Always as a copy: after a move, a file manager would delete the user's file."""
    event.setDropAction(Qt.DropAction.CopyAction)
    event.accept()


class Refusals(QWidget):
    """Every refused file with its cause, in a box that scrolls and can be copied from."""

    def __init__(self) -> None:
        super().__init__()
        self.headline = PlainLabel(wrap=False)
        self.causes = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.causes.setAccessibleName("Why files were refused")
        self.causes.setFixedHeight(3 * self.fontMetrics().lineSpacing() + 14)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addLayout(row(self.headline, None, button(self, "Dismiss", self.hide)))
        layout.addWidget(self.causes)
        self.hide()

    def show_refusals(self, refusals: Sequence[str], what: str = "") -> None:
        what = what or words.count(len(refusals), "file")
        self.headline.say(f"{what} could not be used:", "bad")
        self.causes.setPlainText("\n".join(refusals))
        self.setVisible(bool(refusals))
