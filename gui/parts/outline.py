"""Millions of points, drawn as the few thousand that the screen can show.

pyqtgraph's own reduction loses every run of points that touches a gap, and with it a narrow
window's lines. Here each pixel column keeps the extremes of the points that fall in it.
"""

import numpy as np
import pyqtgraph as pg

from chirpwise.backend.arrays import Band, Floats, Ints
from chirpwise.gui.parts.plot import Plot
from chirpwise.gui.theme import Tone


def outline(x: Floats, y: Floats, view: Band, columns: int) -> tuple[Floats, Floats]:
    """Points that look the same as all of them. `x` ascends, and `y` is NaN in gaps."""
    edges = _edges(x, view, columns)
    first, end = max(edges[0] - 1, 0), min(edges[-1] + 1, x.size)
    if end - first <= 2 * columns:
        return x[first:end], y[first:end]
    starts = np.unique(np.append(edges, first))
    starts = starts[starts < end]
    extremes = [each.reduceat(y[:end], starts) for each in (np.fmin, np.fmax)]
    return x[starts].repeat(2), np.stack(extremes, 1).ravel()


def tallest(x: Floats, y: Floats, view: Band, columns: int) -> Ints:
    """The index of the tallest line in each column that has any. `x` ascends."""
    edges = np.unique(_edges(x, view, columns))
    if edges.size < 2:
        return np.empty(0, int)
    inside, starts = y[edges[0] : edges[-1]], edges[:-1] - edges[0]
    tops = np.flatnonzero(inside >= np.maximum.reduceat(inside, starts).repeat(np.diff(edges)))
    return np.asarray(edges[0] + tops[tops.searchsorted(starts)])


def stems(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The two ends of each upright line, for a curve that connects pairs."""
    return x.repeat(2), np.stack([np.zeros_like(y), y], 1).ravel()


def pixel_columns(plot: Plot) -> int:
    return max(round(float(plot.getViewBox().width()) * plot.devicePixelRatioF()), 1)


def _edges(x: Floats, view: Band, columns: int) -> Ints:
    return x.searchsorted(np.linspace(*view, columns + 1))


class Outline(pg.PlotCurveItem):  # type: ignore[misc]
    """A curve that is reduced again whenever the view moves."""

    def __init__(self, plot: Plot, tone: Tone = "accent") -> None:
        super().__init__([], [])
        self._x: Floats = np.empty(0)
        self._y: Floats = np.empty(0)
        self._plot, self._box = plot, plot.getViewBox()
        plot.addItem(self, ignoreBounds=True)
        plot.on_theme(lambda c: self.setPen(getattr(c, tone)))
        self._box.sigXRangeChanged.connect(self._reduce)
        self._box.sigResized.connect(self._reduce)

    def show_points(self, x: Floats, y: Floats) -> None:
        self._x, self._y = x, y
        self._reduce()

    @property
    def reach(self) -> float:
        """The greatest absolute value in view."""
        return float(np.max(np.abs(self.yData), initial=0))

    def _reduce(self) -> None:
        columns = pixel_columns(self._plot)
        x, y = outline(self._x, self._y, self._box.viewRange()[0], columns)
        self.setData(x, y, antialias=x.size <= columns)
