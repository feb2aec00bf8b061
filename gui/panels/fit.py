"""A computed candidate's fitted constants, with the lines that gave them."""

import math
from typing import NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSplitter

from chirpwise.backend.inference.engine import LineEvidence
from chirpwise.backend.run import Snapshot, View, fitted_candidates
from chirpwise.backend.run.wording import constants
from chirpwise.gui import tasks, words
from chirpwise.gui.bench import Bench
from chirpwise.gui.panels.lines import MEGAHERTZ, LineTable
from chirpwise.gui.panels.panel import CATCHING_UP, Panel
from chirpwise.gui.parts.plot import Plot
from chirpwise.gui.parts.table import Column, Table
from chirpwise.gui.theme import Colours, PlainLabel


class Constant(NamedTuple):
    name: str
    value_mhz: float
    error_mhz: float

    def rounded(self, megahertz: float) -> str:
        """To the error's second significant digit."""
        places = 1 - math.floor(math.log10(self.error_mhz)) if 0 < self.error_mhz < 10 else 0
        return f"{megahertz:z,.{places}f}"


def _residual_khz(line: LineEvidence) -> float:
    return 1e3 * ((line.observed_mhz or line.frequency_mhz) - line.frequency_mhz)


def _fitted_name(view: View) -> str | None:
    return next((name for name in view.evidence if name in view.result.fitted), None)


_CONSTANTS: list[Column[Constant]] = [
    Column("", lambda c: c.name, sample="ΔJK"),
    Column("MHz", lambda c: c.value_mhz, lambda c: c.rounded(c.value_mhz)),
    Column("± 1σ", lambda c: c.error_mhz, lambda c: c.rounded(c.error_mhz), "0.000000"),
]
_ASSIGNMENTS: list[Column[LineEvidence]] = [
    Column("Transition", lambda line: line.label),
    Column("Obs. (MHz)", lambda line: line.observed_mhz, ",.3f", MEGAHERTZ),
    Column("O − C (kHz)", _residual_khz, "+z,.1f", "+000.0", "Observed minus calculated."),
]


class FitPanel(Panel):
    title = "Fitted constants"
    purpose = "The constants of a computed candidate, fitted to the lines that were found."

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.caption = PlainLabel()
        self.caption.setMinimumWidth(1)
        self.save = QPushButton("Save to Library")
        self.save.setToolTip("Keep these constants as an accurate candidate for later sessions.")
        self.save.clicked.connect(lambda: tasks.spawn(self, self._save()))
        head = QHBoxLayout()
        head.setContentsMargins(4, 2, 4, 2)
        head.addWidget(self.caption, 1)
        head.addWidget(self.save)
        self.constants = Table(self.title, _CONSTANTS, key=lambda constant: constant.name)
        self.assignments = LineTable(bench, "Assignments", _ASSIGNMENTS)
        self.plot = Plot("Frequency (MHz)", "O − C (kHz)")
        self.plot.setMouseEnabled(x=False, y=False)
        self._zero = self.plot.addLine(y=0)
        self.residuals = pg.ScatterPlotItem(size=6, pen=None)
        self.plot.addItem(self.residuals)
        self.plot.on_theme(self._paint)
        parts = QSplitter()
        for part in (self.constants, self.assignments, self.plot):
            parts.addWidget(part)
        parts.setSizes([2400, 3500, 3000])
        self.body.addLayout(head)
        self.body.addWidget(parts, 1)

    def why_empty(self, snapshot: Snapshot) -> str:
        if _fitted_name(snapshot.view):
            return ""
        if self.bench.catching_up:
            return CATCHING_UP
        if snapshot.view.result.fitted:
            return f"Select a fitted candidate, such as {next(iter(snapshot.view.result.fitted))}."
        return "Nothing is fitted yet. Only computed constants are, once their lines are found."

    def draw(self, snapshot: Snapshot) -> None:
        view, name = snapshot.view, _fitted_name(snapshot.view)
        if name and self.fresh("fit", view.evidence, view.result):
            lines = [
                line for line in view.evidence[name] if line.status == "found" and line.observed_mhz
            ]
            named = name in view.result.names + view.result.also_present
            caption = f"{name}: {words.count(len(lines), 'line')} assigned"
            doubt = "" if named else ", perhaps by chance: it is not identified"
            if named and view.result.verdict == "indistinguishable":
                doubt = ". To save the fit, remove the others of its group."
            self.caption.say(caption + doubt, "warning" if doubt else "text")
            self.save.setEnabled(not doubt)
            self.constants.show_rows([Constant(*c) for c in constants(view.result.fitted[name])])
            self.assignments.show_rows(lines)
            self.residuals.setData([e.frequency_mhz for e in lines], [*map(_residual_khz, lines)])

    async def _save(self) -> None:
        from chirpwise.gui.candidates import save_to_library

        if snapshot := self.bench.shown:
            view = snapshot.view
            chosen = [each for each in view.candidates if each.name == _fitted_name(view)]
            if await save_to_library(self, fits := fitted_candidates(chosen, view.result)):
                self.bench.done.emit(f"Saved {fits[0].name} to your library")

    def _paint(self, c: Colours) -> None:
        self.residuals.setBrush(c.accent)
        self._zero.setPen(c.muted, style=Qt.PenStyle.DashLine)
