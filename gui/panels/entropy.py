"""How the doubt about the answer falls as the measurements come in."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QButtonGroup, QHBoxLayout, QRadioButton, QWidget

from chirpwise.backend.run import Snapshot
from chirpwise.gui.bench import Bench
from chirpwise.gui.panels.panel import Panel
from chirpwise.gui.parts.plot import Plot
from chirpwise.gui.theme import Colours

_AXES = {"Shots": "total_shots", "Instrument time (s)": "total_s"}
_MOST_DOTS = 80


class EntropyPanel(Panel):
    title = "Entropy trace"
    purpose = "The doubt that is left, as it falls to the stopping level."
    first_size = QSize(490, 165)

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.plot = Plot("Shots", "Entropy (nats)")
        self.plot.setMouseEnabled(x=False, y=False)
        self.plot.getAxis("bottom").setLogMode(True)  # visits lengthen by orders of magnitude
        self.trace = pg.PlotCurveItem(antialias=True)
        self.dots = pg.ScatterPlotItem(size=5, pen=None)
        self.level = pg.InfiniteLine(angle=0, label="stopping level")
        self.level.label.setPosition(0.01)
        self.level.label.anchors = [(0, 1), (0, 1)]
        for item in (self.level, self.trace, self.dots):
            self.plot.addItem(item, ignoreBounds=True)
        self.controls = QWidget()
        self.against = QButtonGroup(self)
        row = QHBoxLayout(self.controls)
        row.setContentsMargins(0, 0, 8, 0)
        for index, text in enumerate(("Shots", "Time")):
            row.addWidget(button := QRadioButton(text))
            button.setChecked(index == 0)
            self.against.addButton(button, index)
        self.against.idClicked.connect(self._change_axis)
        self.plot.on_theme(self._paint)
        self.body.addWidget(self.plot)

    def why_empty(self, snapshot: Snapshot) -> str:
        if snapshot.setup.instrument.kind == "recording":
            return "Recorded spectra are judged whole, so there is no trace."
        return ""

    def draw(self, snapshot: Snapshot) -> None:
        history, result = snapshot.view.history, snapshot.view.result
        name = list(_AXES.values())[self.against.checkedId()]
        if not self.fresh("trace", history, result, name):
            return
        spent = getattr(history, name)
        x, entropy = np.log10(spent[spent > 0]), history.entropy[spent > 0]
        few = x.size <= _MOST_DOTS
        self.trace.setData(x, entropy, antialias=few)
        self.dots.setData(*((x, entropy) if few else (x[-1:], entropy[-1:])))
        self.level.setValue(result.stopping_entropy)
        self.level.setVisible(result.stopping_entropy > 0)  # a mixture stops at a depth instead
        top = max(np.max(entropy, initial=result.entropy), 2 * result.stopping_entropy) or 1
        left, right = (np.floor(x[0]), x[-1]) if x.size else (0, 0)
        span = left - 0.1, max(right, left + 1) + 0.2
        self.plot.setRange(xRange=span, yRange=(-0.04 * top, 1.1 * top), padding=0)

    def _change_axis(self, index: int) -> None:
        self.plot.setLabel("bottom", list(_AXES)[index])
        self.draw_now()

    def _paint(self, c: Colours) -> None:
        self.trace.setPen(c.accent)
        self.dots.setBrush(c.accent)
        self.level.setPen(c.good, style=Qt.PenStyle.DashLine)
        self.level.label.setColor(c.good)
