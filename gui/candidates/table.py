"""A table of candidates, of which several can be selected and dragged."""

from collections.abc import Sequence

from PySide6.QtCore import QMimeData, QPoint, Qt
from PySide6.QtGui import QDrag, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication

from chirpwise.backend.spectroscopy.candidate import Candidate
from chirpwise.gui.parts.table import Column, Table
from chirpwise.gui.theme import colours

DRAGGED = "application/x-chirpwise-candidates"


class CandidateTable(Table[Candidate]):
    def __init__(
        self, name: str, columns: Sequence[Column[Candidate]], *, draggable: bool = False
    ) -> None:
        super().__init__(name, columns, key=id)
        self.when_empty = ""
        self._draggable = draggable
        self._pressed = QPoint()
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        self.setFrameShape(self.Shape.StyledPanel)

    def show_rows(self, rows: Sequence[Candidate]) -> None:
        self.unpick()
        super().show_rows(rows)

    def select(self, candidate: Candidate) -> None:
        self.setCurrentIndex(self.model().index(self.rows.index(candidate), 0))
        self.updateGeometries()  # or the scroll bar would not yet reach the newest rows
        self.scrollTo(self.currentIndex())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position().toPoint()
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not (self._draggable and event.buttons() & Qt.MouseButton.LeftButton):
            super().mouseMoveEvent(event)
            return
        moved = (event.position().toPoint() - self._pressed).manhattanLength()
        if moved >= QApplication.startDragDistance() and self.selected():
            data = QMimeData()
            data.setData(DRAGGED, b"the selected rows")
            drag = QDrag(self)
            drag.setMimeData(data)
            drag.exec(Qt.DropAction.CopyAction)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.rows:
            with QPainter(self.viewport()) as painter:
                painter.setPen(colours().muted)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                area = self.viewport().rect().adjusted(24, 0, -24, 0)
                painter.drawText(area, flags, self.when_empty)
