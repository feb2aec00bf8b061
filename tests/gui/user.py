"""Works the main window as a person does: by its buttons, menus, dialogs and what it shows."""

import asyncio

from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QContextMenuEvent, QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFileDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
)

from chirpwise.backend.run import State
from chirpwise.gui.window import MainWindow

LEFT, NO_KEY = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def cells(table):
    """The text of the visible columns, row by row."""
    model = table.model()
    columns = [c for c in range(model.columnCount()) if not table.isColumnHidden(c)]
    return [[model.index(r, c).data() for c in columns] for r in range(model.rowCount())]


def headings(table):
    model, across = table.model(), Qt.Orientation.Horizontal
    columns = [c for c in range(model.columnCount()) if not table.isColumnHidden(c)]
    return [model.headerData(c, across) for c in columns]


def click_row(table, row, keys=NO_KEY):
    place = table.visualRect(table.model().index(row, 0)).center()
    QTest.mouseClick(table.viewport(), LEFT, keys, place)


def pixel(plot, frequency_mhz):
    return plot.mapFromScene(plot.box.mapViewToScene(QPointF(frequency_mhz, 0)))


def entry(menu, start):
    return next(a for a in menu.actions() if a.text().replace("&", "").startswith(start))


class User:
    def __init__(self, play, until):
        self.play, self._until = play, until
        self._windows = []
        self.launch()

    def launch(self):
        self.window = MainWindow()
        self.docks, self.banner = self.window.docks, self.window.banner
        self._windows.append(self.window)
        self.window.setWindowState(Qt.WindowState.WindowNoState)
        self.window.resize(1366, 700)
        self.window.show()

    async def until(self, condition):
        """Until it holds, and the panels have caught up with it."""
        value = await self._until(condition)
        waiting = self.docks.easel.waiting
        for panel in list(waiting):
            await self._until(lambda panel=panel: panel not in waiting)
        return value

    @property
    def live(self):
        return self.window.bench.live

    @property
    def verdict(self):
        return f"{self.banner.verdict.headline.text()}: {self.banner.verdict.text.text()}"

    def showing(self, kind):
        return [each for each in self.window.findChildren(kind) if each.isVisible()]

    def button(self, text, within=None):
        buttons = (within or self.window).findChildren(QAbstractButton)
        return next(b for b in buttons if b.isVisible() and b.text().replace("&", "") == text)

    def click(self, text, within=None):
        button = self.button(text, within)
        assert button.isEnabled(), f"{text} is disabled"
        QTest.mouseClick(button, LEFT)

    def action(self, *path):
        menu = self.window.menuBar()
        for title in path[:-1]:
            action = entry(menu, title)
            menu = next(m for m in self.window.findChildren(QMenu) if m.menuAction() is action)
            menu.aboutToShow.emit()
        return entry(menu, path[-1])

    def choose(self, *path):
        action = self.action(*path)
        assert action.isEnabled(), f"{path} is disabled"
        action.trigger()

    def right_click(self, widget, place, choice):
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, place, widget.mapToGlobal(place))
        QApplication.sendEvent(widget.viewport(), event)
        (menu,) = self.showing(QMenu)
        QTest.mouseClick(menu, LEFT, NO_KEY, menu.actionGeometry(entry(menu, choice)).center())

    def drop(self, *paths):
        """On the spectrum, by way of the system's window, from which Qt finds who takes it."""
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        for kind in (QDragEnterEvent, QDropEvent):
            event = kind(QPointF(300, 300), Qt.DropAction.CopyAction, data, LEFT, NO_KEY)
            QApplication.sendEvent(self.window.windowHandle(), event)

    async def dialog(self, kind):
        return (await self.until(lambda: self.showing(kind)))[-1]

    async def answer(self, button):
        """Gives the text of the message box."""
        box = await self.dialog(QMessageBox)
        text = box.text()
        self.click(button, box)
        await asyncio.sleep(0)
        return text

    async def pick(self, path):
        dialog = await self.dialog(QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    async def finish(self, dialog, path):
        """Name the session's file in a setup dialog, accept, and wait for the session."""
        dialog.destination.set_path(path)
        await self.until(lambda: not dialog.busy)
        dialog.accept()
        await self.sees(path)

    async def open(self, path):
        self.drop(path)
        await self.sees(path)

    async def sees(self, path):
        await self.until(lambda: self.live and self.live.path == path and self.live.view.evidence)

    async def reaches(self, state):
        await self.until(lambda: self.live and self.live.state is state)

    async def run_to_verdict(self):
        self.click("Start")
        await self.reaches(State.FINISHED)

    async def leave(self):
        unread = [box.text() for box in self.showing(QMessageBox)]
        for window in self._windows:
            window.close()
            while window.isVisible():
                for box in window.findChildren(QMessageBox):
                    box.close()
                await asyncio.sleep(0.005)
            window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        assert not unread
