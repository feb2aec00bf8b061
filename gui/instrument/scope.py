"""An FID with a gate to drag, above the spectrum that the gate gives."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from chirpwise.backend.spectrometer import Fid, Spectrum
from chirpwise.gui.parts.outline import Outline
from chirpwise.gui.parts.plot import Plot
from chirpwise.gui.theme import Colours, translucent


class Scope(QWidget):
    gate_dragged = Signal(float, object)
    """The start in µs, and the end, which is None at the record's end."""

    def __init__(self) -> None:
        super().__init__()
        self._length_us = 0.0
        self.fid_plot = Plot("Time (µs). Drag the edges of the shaded gate.", "Signal (mV)")
        self.fid_plot.setMouseEnabled(x=False, y=False)
        self.spectrum_plot = Plot("Frequency (MHz)", "Magnitude (µV)")
        self.spectrum_plot.setMouseEnabled(x=True, y=False)
        self.fid_curve = Outline(self.fid_plot, "muted")
        self.spectrum_curve = Outline(self.spectrum_plot)
        self.spectrum_curve.sigPlotChanged.connect(self._fit_spectrum)
        self.gate = pg.LinearRegionItem(swapMode="block")
        self.gate.sigRegionChanged.connect(self._dragged)
        self._marker = pg.InfiniteLine(label="known line", labelOpts={"position": 0.95})
        self._marker.setZValue(-1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        for plot, item in ((self.fid_plot, self.gate), (self.spectrum_plot, self._marker)):
            item.hide()
            plot.addItem(item, ignoreBounds=True)
            plot.getAxis("left").setWidth(64)
            column.addWidget(plot)
        self.fid_plot.on_theme(self._paint)

    def show_fid(self, fid: Fid) -> None:
        self._length_us = fid.volts.size * fid.step_us
        self.fid_plot.setXRange(0, self._length_us, padding=0.02)
        self.fid_curve.show_points(np.arange(fid.volts.size) * fid.step_us, 1e3 * fid.volts)
        reach = self.fid_curve.reach or 1
        self.fid_plot.setYRange(-reach, reach)

    def show_gate(self, start_us: float, end_us: float | None) -> None:
        with QSignalBlocker(self.gate):
            self.gate.setBounds((0, self._length_us))
            self.gate.setRegion((0, self._length_us))  # Neither edge can be moved past the other.
            self.gate.setRegion((start_us, end_us or self._length_us))
        self.gate.show()

    def show_spectrum(self, spectrum: Spectrum, line_mhz: float) -> None:
        """The user's zoom is kept until the line changes."""
        if self._marker.value() != line_mhz:
            self._marker.show()
            self._marker.setValue(line_mhz)
            low_mhz, high_mhz = spectrum.frequency_mhz[[0, -1]]
            self.spectrum_plot.setLimits(xMin=low_mhz, xMax=high_mhz + (high_mhz - low_mhz) / 4)
            self.spectrum_plot.setXRange(low_mhz, high_mhz, padding=0)
        self.spectrum_curve.show_points(spectrum.frequency_mhz, 1e6 * spectrum.magnitude)

    def _fit_spectrum(self) -> None:
        self.spectrum_plot.setYRange(0, self.spectrum_curve.reach or 1)

    def _dragged(self) -> None:
        start_us, end_us = self.gate.getRegion()
        at_end = end_us >= self._length_us
        self.gate_dragged.emit(round(start_us, 3), None if at_end else round(end_us, 3))

    def _paint(self, c: Colours) -> None:
        self.gate.setBrush(translucent(c.accent, 0.12))
        self.gate.setHoverBrush(translucent(c.accent, 0.2))
        for edge in self.gate.lines:
            edge.setPen(c.accent, width=2)
            edge.setHoverPen(c.accent, width=4)
        self._marker.setPen(c.warning, style=Qt.PenStyle.DashLine)
        self._marker.label.setColor(c.warning)
