"""A plot in the scheme's colours, whose ticks have enough digits for a line's frequency."""

import math
from collections.abc import Callable

import pyqtgraph as pg
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QWidget

from chirpwise.gui.theme import Colours, colours, translucent


def _short(value: float) -> str:
    return f"{value:,g}" if 1e-2 <= abs(value) < 1e6 else pg.siFormat(value, 6).strip()


class _Axis(pg.AxisItem):  # type: ignore[misc]
    least = -math.inf
    """There are no ticks below this."""
    whole = False
    """Whether it counts things, so that a tick between two numbers would mean nothing."""

    def tickValues(self, minVal: float, maxVal: float, size: float) -> list[object]:
        levels = super().tickValues(minVal, maxVal, size)
        return [
            (step, [v for v in values if v >= self.least and not (self.whole and v % 1)])
            for step, values in levels
        ]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        """Every digit that tells ticks apart: pyqtgraph keeps six, too few for 71,192.94 MHz."""
        if self.logMode:
            return [_short(10**value) if value == round(value) else "" for value in values]
        if not 1e-2 <= max(map(abs, self.range)) < 1e9:
            return [_short(value) for value in values]
        places = len(f"{spacing:.9f}".rstrip("0").partition(".")[2])
        return [f"{value:z,.{places}f}" for value in values]


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """A plot with labelled axes. Put the unit in the label: "Frequency (MHz)"."""

    def __init__(self, bottom: str, left: str, parent: QWidget | None = None) -> None:
        self._painters: list[Callable[[Colours], object]] = []
        axes = {side: _Axis(side) for side in ("bottom", "left")}
        super().__init__(parent, axisItems=axes, enableMenu=False)
        self.hideButtons()
        box = self.getViewBox()  # left until the paint, this would ask for a second one
        box.sigRangeChanged.connect(lambda: box.updateMatrix())
        self.setAcceptDrops(False)  # dropped files are meant for the window
        self.plotItem.setContentsMargins(2, 6, 10, 2)
        for side in ("top", "right"):  # though hidden, they would follow every zoom
            self.getAxis(side).unlinkFromView()
        for side, label in (("bottom", bottom), ("left", left)):
            self.getAxis(side).enableAutoSIPrefix(False)
            self.getAxis(side).setStyle(maxTickLevel=1, maxTextLevel=1)
            self.setLabel(side, label)
        self.setAccessibleName(f"{left} against {bottom}")
        self.on_theme(self._paint_frame)

    def on_theme(self, painter: Callable[[Colours], object]) -> None:
        """Call `painter` now, and again whenever the scheme changes."""
        self._painters.append(painter)
        painter(colours())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            for painter in self._painters:
                painter(colours())

    def _paint_frame(self, c: Colours) -> None:
        self.setBackground(c.base)
        for side in ("bottom", "left"):
            self.getAxis(side).setPen(translucent(c.muted, 0.6))
            self.getAxis(side).setTextPen(c.muted)
