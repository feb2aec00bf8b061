"""The layers of the spectrum. Each holds its data, and draws the part that is in view."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg

from chirpwise.backend.arrays import Band, Floats, Ints
from chirpwise.backend.inference.engine import LineEvidence, Posterior
from chirpwise.backend.spectrometer import Spectrum
from chirpwise.gui.panels.frequency import FrequencyPlot
from chirpwise.gui.parts.outline import outline, pixel_columns, stems, tallest
from chirpwise.gui.theme import Colours, Ink, colours, translucent

_NO_POSTERIOR = Posterior(np.empty(0), np.empty(0), np.empty(0))
_NO_SPECTRUM = Spectrum(np.empty(0), np.empty(0))
_MARK_PX = 7


def _bars(plot: FrequencyPlot, ink: Ink, alpha: float) -> pg.BarGraphItem:
    bars = pg.BarGraphItem(x0=[], x1=[], y0=[], y1=[], pen=pg.mkPen(None))
    plot.addItem(bars, ignoreBounds=True)
    plot.on_theme(lambda c: bars.setOpts(brush=translucent(getattr(c, ink), alpha)))
    return bars


def _pairs(plot: FrequencyPlot) -> pg.PlotCurveItem:
    curve = pg.PlotCurveItem(connect="pairs")
    plot.addItem(curve, ignoreBounds=True)
    return curve


class Ranges:
    """Shaded ranges of frequency, never too thin to see."""

    def __init__(self, plot: FrequencyPlot, ink: Ink, alpha: float) -> None:
        self._plot = plot
        self.bars = _bars(plot, ink, alpha)
        self.ranges_mhz: Sequence[Band] = ()

    def draw(self, bottom: float, top: float) -> None:
        low, high = np.reshape(self.ranges_mhz, (-1, 2)).T
        extra = np.maximum(3 * self._plot.pixel_mhz - (high - low), 0) / 2
        x0, x1 = np.clip([low - extra, high + extra], *self._plot.view_mhz)
        if (wanted := bool((x0 < x1).any())) or self.bars.isVisible():
            self.bars.setOpts(x0=x0[x0 < x1], x1=x1[x0 < x1], y0=bottom, y1=top)
            self.bars.setVisible(wanted)


class Measured:
    """The averaged spectrum, paled where the noise of a brief visit dwarfs every line."""

    def __init__(self, plot: FrequencyPlot) -> None:
        self._plot = plot
        self.pale, self.curve = _pairs(plot), _pairs(plot)
        self.spectrum: Spectrum | None = None
        self.off_scale = False

    def draw(self, limit: float) -> float:
        """Gives the greatest height in view, up to `limit`."""
        spectrum, c = self.spectrum or _NO_SPECTRUM, colours()
        columns = pixel_columns(self._plot)
        x, y = outline(spectrum.frequency_mhz, spectrum.magnitude, self._plot.view_mhz, columns)
        dense = x.size > 1 and x[0] == x[1]  # each column's lowest point, and then its highest
        over = (y[1::2] > limit).repeat(2) if dense else np.zeros(x.size, bool)
        self.off_scale = bool(over.any())
        self.pale.setVisible(self.off_scale)
        if self.off_scale:
            self.pale.setData(x, np.where(over, y, np.nan), connect="finite", pen=c.faint)
        pen = c.trace if dense else c.muted
        self.curve.setData(
            x, np.where(over, np.nan, y), connect="finite", pen=pen, antialias=not dense
        )
        return min(float(np.fmax.reduce(y, initial=0)), limit)


class Beliefs:
    """The posterior: a cross bar at each mean, in a box of one standard deviation each way."""

    def __init__(self, plot: FrequencyPlot) -> None:
        self._plot = plot
        self.boxes = _bars(plot, "accent", 0.35)
        self.means = _pairs(plot)
        plot.on_theme(lambda c: self.means.setPen(c.accent))
        self.posterior: Posterior | None = None

    def draw(self) -> float:
        """Gives the greatest mean in view."""
        p, plot = self.posterior or _NO_POSTERIOR, self._plot
        half = max((p.bin_mhz or 0) / 2, plot.pixel_mhz * (1 if p.bin_mhz else _MARK_PX) / 2)
        low, high = plot.view_mhz
        columns = max(round(plot.box.width() / (1 if p.bin_mhz else _MARK_PX)), 1)
        kept = tallest(p.frequency_mhz, p.mean, (low - half, high + half), columns)
        reach = (p.mean + p.deviation)[kept]
        kept = kept[reach > 0.01 * np.max(reach, initial=0)]  # the rest would only blur the axis
        x, mean, deviation = p.frequency_mhz[kept], p.mean[kept], p.deviation[kept]
        x0, x1 = np.clip([x - half, x + half], low, high)
        self.boxes.setOpts(x0=x0, x1=x1, y0=np.maximum(mean - deviation, 0), y1=mean + deviation)
        ends = [(np.stack([x0, x1], 1).ravel(), mean.repeat(2))]
        if not p.bin_mhz:
            ends.append(stems(x, mean))
        self.means.setData(*np.concatenate(ends, axis=1), connect="pairs")
        return float(np.max(mean + np.minimum(deviation, mean), initial=0))


class Sticks:
    """One candidate's lines, hanging below the axis as in a published assignment."""

    def __init__(self, plot: FrequencyPlot, order: int) -> None:
        self._plot = plot
        self.curve = _pairs(plot)
        self.curve.setZValue(-order)
        self._order = order
        plot.on_theme(lambda c: self.curve.setPen(self.colour(c)))
        self.show_lines("", ())

    def colour(self, colours: Colours) -> str:
        return colours.series[self._order]

    def show_lines(self, name: str, lines: Sequence[LineEvidence]) -> None:
        self.name, self.lines = name, sorted(lines, key=lambda line: line.frequency_mhz)
        self.frequency_mhz: Floats = np.array([line.frequency_mhz for line in self.lines])
        self._intensity: Floats = np.array([line.intensity for line in self.lines])
        self.in_view: Ints = np.empty(0, int)
        self.depths: Floats = np.empty(0)

    def draw(self, depth: float) -> None:
        """The strongest line in view reaches down to `depth`."""
        self.curve.setVisible(bool(self.lines))  # even an empty curve takes time in each frame
        if not self.lines:
            return
        columns = max(round(self._plot.box.width()), 1)
        self.in_view = tallest(self.frequency_mhz, self._intensity, self._plot.view_mhz, columns)
        intensity = self._intensity[self.in_view]
        self.depths = -depth * intensity / (np.max(intensity, initial=0) or 1)
        self.curve.setData(*stems(self.frequency_mhz[self.in_view], self.depths), connect="pairs")

    def near(self, frequency_mhz: float, reach_mhz: float) -> int | None:
        """The place in `in_view` of the strongest line within reach."""
        apart = np.abs(self.frequency_mhz[self.in_view] - frequency_mhz)
        close = np.flatnonzero(apart <= reach_mhz)
        return int(close[self.depths[close].argmin()]) if close.size else None
