"""The main window: it puts the parts together, takes dropped files and closes safely."""

import asyncio
import logging
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QSettings, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QToolBar, QVBoxLayout, QWidget

from chirpwise.backend.home import user_folder
from chirpwise.gui import icons, menus, tasks
from chirpwise.gui.bench import Bench
from chirpwise.gui.commands import Commands
from chirpwise.gui.docks import Docks
from chirpwise.gui.journeys import opening
from chirpwise.gui.panels.banner import Banner, unconfirmed_text
from chirpwise.gui.panels.scrubber import Scrubber
from chirpwise.gui.panels.status import StatusBar
from chirpwise.gui.parts.intake import dropped_files, take
from chirpwise.gui.stopper import Stopper

_TOOLS = (("new", "open"), ("start", "pause", "step", "stop"), ("report",))
_FIRST_SIZE = QSize(1440, 860)
_log = logging.getLogger(__name__)


class MainWindow(QMainWindow):
    closed = Signal()
    """The outputs have been made safe, and the user knows of any that were not confirmed."""

    def __init__(self) -> None:
        super().__init__()
        self.bench = Bench(self)
        self.commands = Commands(self.bench)
        self.banner, self.docks = Banner(self.bench), Docks(self.bench)
        self.scrubber, self.status = Scrubber(self.bench), StatusBar(self.bench)
        column = QVBoxLayout(centre := QWidget())
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addWidget(self.banner)
        column.addWidget(self.docks, 1)
        self.setCentralWidget(centre)
        self.setStatusBar(self.status)
        menus.fill(self.menuBar(), self.commands, self.docks)
        self.addToolBar(self._toolbar())
        self.stopper = Stopper(self.bench, self.commands.with_icons["stop"])
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setWindowIcon(icons.application_icon())
        self.setAcceptDrops(True)
        self.commands.paint_icons()
        self.bench.changed.connect(self._retitle)
        self._retitle()
        self._settings = QSettings(str(user_folder() / "window.ini"), QSettings.Format.IniFormat)
        self._restore_layout()
        self._closing: asyncio.Task[None] | None = None

    def greet(self, path: Path | None = None) -> None:
        self.commands.begin(partial(opening.greet, path=path))

    def quit(self) -> None:
        if not self._closing:
            self._closing = tasks.spawn(self, self._shut_down())

    def closeEvent(self, event: QCloseEvent) -> None:
        event.ignore()
        self.quit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_files(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        take(event)
        self.commands.begin(partial(opening.dropped, paths=dropped_files(event)))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self.commands.paint_icons()

    async def _shut_down(self) -> None:
        try:
            self._settings.setValue("geometry", self.saveGeometry())
            self._settings.setValue("docks", self.docks.saveState())
            self._settings.sync()
            self.banner.setEnabled(False)
            self.docks.setEnabled(False)
            self.commands.close()
            unconfirmed = await self.bench.release()
            await self.commands.wait()
            if unconfirmed:
                _log.error(unconfirmed_text(unconfirmed))
                await tasks.warn(self, unconfirmed_text(unconfirmed))
        finally:
            self.hide()
            self.closed.emit()

    def _toolbar(self) -> QToolBar:
        bar = QToolBar("Toolbar", movable=False, iconSize=QSize(20, 20))
        bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for group in _TOOLS:
            if bar.actions():
                bar.addSeparator()
            bar.addActions([self.commands.with_icons[name] for name in group])
        bar.addWidget(self.scrubber)
        return bar

    def _restore_layout(self) -> None:
        geometry, docks = map(self._settings.value, ("geometry", "docks"))
        if isinstance(geometry, QByteArray) and isinstance(docks, QByteArray):
            self.restoreGeometry(geometry)
            self.docks.restoreState(docks)
            return
        room = self.screen().availableSize()
        self.resize(_FIRST_SIZE.boundedTo(room))
        if self.size() != _FIRST_SIZE:
            self.setWindowState(Qt.WindowState.WindowMaximized)

    def _retitle(self) -> None:
        name = self.bench.live.path.stem.replace("[*]", "[*][*]") if self.bench.live else ""
        self.setWindowTitle(f"{name} – Chirpwise" if name else "Chirpwise")
