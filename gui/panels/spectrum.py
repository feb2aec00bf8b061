"""What has been measured and what is believed, above the chosen candidates' lines."""

import math
from itertools import chain

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent

from chirpwise.backend.inference.engine import LineEvidence
from chirpwise.backend.run import Snapshot
from chirpwise.gui import words
from chirpwise.gui.bench import MOST_SELECTED, Bench
from chirpwise.gui.panels.frequency import SIDE_PX, FrequencyPlot
from chirpwise.gui.panels.layers import Beliefs, Measured, Ranges, Sticks
from chirpwise.gui.panels.panel import Panel
from chirpwise.gui.theme import Colours, colours, plain, translucent

_KEY_GAP = 3 * "\N{NO-BREAK SPACE}"
_REACH_PX = 5
_DEPTH, _HEADROOM = 0.4, 1.05
"""Of the tallest signal in view: the room below the axis, for the sticks, and above it."""
_SCATTER = 2.2
"""How much taller than its stated height a line, or half of a Doppler pair, can be."""
_MAGNIFY = {Qt.Key.Key_Up: 2.0, Qt.Key.Key_Down: 0.5}


class SpectrumPlot(FrequencyPlot):
    """Its height follows what is in view."""

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench, "Signal (arb. units)")
        self.getAxis("left").least = 0
        self.getAxis("left").setTickDensity(0.7)
        self.masks = Ranges(self, "mask", 0.3)
        self.visit = Ranges(self, "highlight", 0.5)
        self.measured = Measured(self)
        self.beliefs = Beliefs(self)
        self.sticks = [Sticks(self, order) for order in range(MOST_SELECTED)]
        self.legend = pg.TextItem()
        self.legend.setParentItem(self.plotItem)
        self.legend.setPos(SIDE_PX, 0)
        self.plotItem.setContentsMargins(2, self.fontMetrics().height() + 10, SIDE_PX, 2)
        self.tip = pg.TextItem()
        self.addItem(self.tip, ignoreBounds=True)
        self.tip.hide()
        self.lines_mhz = self.line_heights = np.empty(0)
        """The plain peaks, and the weaker lines that were found where a candidate has one."""
        self._magnification = 1.0
        self._legend: object = None
        self.box.sigXRangeChanged.connect(self.redraw)
        self.box.sigResized.connect(self.redraw)
        self.on_theme(lambda _: self.redraw())

    def redraw(self) -> None:
        tallest = max(self.measured.draw(self._limit()), self.beliefs.draw())
        top = (tallest or 1) / self._magnification
        self.box.setYRange(-1.05 * _DEPTH * top, _HEADROOM * top, padding=0)
        for sticks in self.sticks:
            sticks.draw(_DEPTH * top)
        self.redraw_ranges()

    def redraw_ranges(self) -> None:
        for ranges in (self.masks, self.visit):
            ranges.draw(*self.box.viewRange()[1])
        self._write_legend(colours())

    def show_band(self) -> None:
        self._magnification = 1.0
        super().show_band()
        self.redraw()

    def snapped(self, frequency_mhz: float) -> float:
        apart = np.abs(self.lines_mhz - frequency_mhz)
        close = apart.size and apart.min() <= _REACH_PX * self.pixel_mhz
        if close:
            return float(self.lines_mhz[apart.argmin()])
        return near[1].frequency_mhz if (near := self._stick_near(frequency_mhz)) else frequency_mhz

    def name_line(self, frequency_mhz: float) -> None:
        """Label the line at this frequency with its quantum numbers, if there is one."""
        self.tip.hide()
        if near := self._stick_near(frequency_mhz):
            (sticks, line), c = near, colours()
            text = f"{sticks.name}  {line.label}\n"
            text += f"{words.megahertz(line.frequency_mhz)}, {line.status}"
            self.tip.setHtml(f"<font color='{c.text}'>{plain(text)}</font>")
            self.tip.fill = pg.mkBrush(translucent(c.base, 0.92))
            self.tip.border = pg.mkPen(sticks.colour(c))
            self.tip.setAnchor((1.03 if frequency_mhz > np.mean(self.view_mhz) else -0.03, 0))
            self.tip.setPos(line.frequency_mhz, 0)
            self.tip.show()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self.name_line(self.frequency_at(event.position().toPoint()))

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.tip.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if factor := _MAGNIFY.get(Qt.Key(event.key())):
            self._magnification = min(max(self._magnification * factor, 1), 2**20)
            self.redraw()
        else:
            super().keyPressEvent(event)

    def _stick_near(self, frequency_mhz: float) -> tuple[Sticks, LineEvidence] | None:
        for sticks in self.sticks:
            if (place := sticks.near(frequency_mhz, _REACH_PX * self.pixel_mhz)) is not None:
                return sticks, sticks.lines[sticks.in_view[place]]
        return None

    def _limit(self) -> float:
        """Once a line shows, whatever is much taller is noise or masked, and runs off the scale."""
        low, high = self.view_mhz
        heights = self.line_heights[(low <= self.lines_mhz) & (self.lines_mhz <= high)]
        return _SCATTER * float(heights.max()) if heights.size else math.inf

    def _write_legend(self, c: Colours) -> None:
        keys = [(c.trace, "measured"), (c.accent, "posterior ± 1σ")]
        keys += [(each.colour(c), each.name) for each in self.sticks if each.name]
        if self.measured.off_scale:
            keys.insert(1, (c.faint, "off the scale"))
        if self.masks.ranges_mhz:
            keys.append((c.mask, "masked"))
        if self.visit.ranges_mhz:
            keys.append((c.highlight, "being measured"))
        if self._legend == (keys, self.width()):
            return
        self._legend, metrics = (keys, self.width()), self.fontMetrics()
        room_px = self.width() - SIDE_PX - len(keys) * metrics.horizontalAdvance(f"▮ {_KEY_GAP}")
        names = _shortened([name for _, name in keys], room_px, metrics)
        self.legend.setHtml(
            _KEY_GAP.join(
                f"<font color='{colour}'>▮</font> <font color='{c.text}'>{plain(name)}</font>"
                for (colour, _), name in zip(keys, names, strict=True)
            )
        )


def _shortened(names: list[str], room_px: int, metrics: QFontMetrics) -> list[str]:
    """Each gets an equal share of the room that the shorter ones leave."""
    fitted = {}
    for done, name in enumerate(sorted(names, key=metrics.horizontalAdvance)):
        share_px = room_px // (len(names) - done)
        fitted[name] = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, share_px)
        room_px -= metrics.horizontalAdvance(fitted[name])
    return [fitted[name] for name in names]


class SpectrumPanel(Panel):
    title = "Spectrum posterior"
    purpose = "What has been measured, above the lines of the leading candidate."
    first_size = QSize(870, 290)

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.plot = SpectrumPlot(bench)
        self.body.addWidget(self.plot)
        bench.line_wanted.connect(self._show_line)

    def draw(self, snapshot: Snapshot) -> None:
        view, plot, request = snapshot.view, self.plot, snapshot.request
        waiting = self.bench.past is not None and self.bench.catching_up
        plot.box.setOpacity(0.25 if waiting else 1)  # the old picture fades, and does not flicker
        if waiting:
            return
        if self.fresh("evidence", view.evidence):
            if [each.name for each in plot.sticks if each.name] != list(view.evidence):
                plot.tip.hide()
            chosen = iter(view.evidence.items())
            for sticks in plot.sticks:
                sticks.show_lines(*next(chosen, ("", ())))
        if self.fresh("lines", view.peaks, view.evidence):
            seen = [(peak.frequency_mhz, peak.height) for peak in view.peaks]
            seen += [
                (line.observed_mhz or line.frequency_mhz, line.expected_height)
                for line in chain(*view.evidence.values())
                if line.status == "found"
            ]
            plot.lines_mhz, plot.line_heights = np.reshape(seen, (-1, 2)).T
        plot.measured.spectrum, plot.beliefs.posterior = view.measured, view.posterior
        plot.masks.ranges_mhz = view.masks_mhz
        plot.visit.ranges_mhz = [(request.low_mhz, request.high_mhz)] if request else []
        if self.fresh("spectra", view.measured, view.posterior, view.peaks, view.evidence):
            plot.redraw()
        else:
            plot.redraw_ranges()

    def _show_line(self, frequency_mhz: float) -> None:
        self.plot.show_line(frequency_mhz)
        self.plot.name_line(frequency_mhz)
