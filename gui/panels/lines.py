"""A table whose rows have a frequency. Picking one zooms the spectrum to it."""

from collections.abc import Sequence
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QMenu

from chirpwise.backend.inference.engine import LineEvidence, Peak
from chirpwise.gui.bench import Bench
from chirpwise.gui.panels.spots import add_spot_actions
from chirpwise.gui.parts.table import Column, Table

Line = TypeVar("Line", bound=LineEvidence | Peak)
MEGAHERTZ = "000,000.000"


class LineTable(Table[Line]):
    def __init__(self, bench: Bench, name: str, columns: Sequence[Column[Line]]) -> None:
        super().__init__(name, columns, key=lambda line: line.frequency_mhz)
        self._bench = bench
        self.picked.connect(self._zoom)
        self.activated.connect(lambda: self._zoom(self.selected()))
        bench.opened.connect(self.unpick)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        for line in self.selected():
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            add_spot_actions(menu, self._bench, line.frequency_mhz)
            menu.popup(event.globalPos())

    def _zoom(self, lines: list[Line]) -> None:
        for line in lines:
            self._bench.line_wanted.emit(line.frequency_mhz)
