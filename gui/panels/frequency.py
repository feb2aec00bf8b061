"""A plot across the band that zooms by wheel or keyboard, and measures or masks by right-click."""

import pyqtgraph as pg
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QMenu

from chirpwise.backend.arrays import Band
from chirpwise.backend.run import Snapshot
from chirpwise.gui import words
from chirpwise.gui.bench import Bench
from chirpwise.gui.panels.spots import add_spot_actions, nearly_all
from chirpwise.gui.parts.plot import Plot

SIDE_PX = 62
"""The room on each side, the same in every such plot, so that their frequencies line up."""
_LINE_VIEW_WIDTHS = 60
_ZOOMS = {Qt.Key.Key_Plus: 0.5, Qt.Key.Key_Equal: 0.5, Qt.Key.Key_Minus: 2.0}
_PANS = {Qt.Key.Key_Left: -0.2, Qt.Key.Key_Right: 0.2}


class FrequencyPlot(Plot):
    def __init__(self, bench: Bench, left: str) -> None:
        super().__init__("Frequency (MHz)", left)
        self._bench = bench
        self._band_mhz: Band = (0.0, 1.0)
        self._linewidth_mhz = 1.0
        self.box: pg.ViewBox = self.getViewBox()
        self.box.setMouseEnabled(x=True, y=False)
        self.box.disableAutoRange()
        self.getAxis("left").setWidth(SIDE_PX)
        self.plotItem.setContentsMargins(2, 6, SIDE_PX, 2)
        self.box.sigXRangeChanged.connect(self._space_ticks)
        bench.opened.connect(self._cover)

    @property
    def view_mhz(self) -> Band:
        low, high = self.box.viewRange()[0]
        return low, high

    @property
    def pixel_mhz(self) -> float:
        low, high = self.view_mhz
        return (high - low) / max(float(self.box.width()), 1)

    def _cover(self, snapshot: Snapshot) -> None:
        """Show the session's whole band, and keep the view within it."""
        capabilities = snapshot.capabilities
        self._band_mhz, self._linewidth_mhz = capabilities.band_mhz, capabilities.linewidth_mhz
        low, high = self._band_mhz
        self.box.setLimits(xMin=low, xMax=high, minXRange=min(2 * self._linewidth_mhz, high - low))
        self.show_band()

    def _space_ticks(self) -> None:
        """Labels with decimals need more room."""
        self.getAxis("bottom").setTickDensity(1.6 if self.pixel_mhz > 0.02 else 1)

    def show_band(self) -> None:
        self.box.setXRange(*self._band_mhz, padding=0)

    def show_line(self, frequency_mhz: float) -> None:
        reach = _LINE_VIEW_WIDTHS * self._linewidth_mhz / 2
        self.box.setXRange(frequency_mhz - reach, frequency_mhz + reach, padding=0)

    def follow(self, other: "FrequencyPlot") -> None:
        """pyqtgraph's own link matches screen positions, which fails for docks side by side."""
        other.box.sigXRangeChanged.connect(lambda _, span: self.box.setXRange(*span, padding=0))

    def frequency_at(self, position: QPoint) -> float:
        return float(self.box.mapSceneToView(self.mapToScene(position)).x())

    def snapped(self, frequency_mhz: float) -> float:
        """What a click here means. A plot that shows lines gives the nearest."""
        return frequency_mhz

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        low, high = view = self.view_mhz
        pointed = event.reason() == QContextMenuEvent.Reason.Mouse
        at_mhz = self.frequency_at(event.pos()) if pointed else (low + high) / 2
        at_mhz = self.snapped(min(max(at_mhz, low), high))
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        add_spot_actions(menu, self._bench, at_mhz, 4 * self.pixel_mhz)
        mask = menu.addAction(f"Mask All in &View, {words.span(view)}")
        mask.triggered.connect(lambda: self._bench.send(lambda run: run.mask(view)))
        mask.setEnabled(self._bench.writable and not nearly_all(view, self._band_mhz))
        menu.addSeparator()
        menu.addAction("&Zoom to Here", lambda: self.show_line(at_mhz))
        menu.addAction("Show the Whole &Band", self.show_band)
        menu.popup(event.globalPos())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.show_band()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, (low, high) = Qt.Key(event.key()), self.view_mhz
        if key in _ZOOMS:
            self.box.scaleBy(x=_ZOOMS[key])
        elif key in _PANS:
            self.box.translateBy(x=_PANS[key] * (high - low))
        elif key == Qt.Key.Key_Home:
            self.show_band()
        else:
            event.ignore()
