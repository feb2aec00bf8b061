"""Spectra that are already recorded, read at once so that the user sees what was understood."""

from pathlib import Path
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from chirpwise.backend.arrays import Floats
from chirpwise.backend.formats import SPECTRUM_SUFFIXES, read_spectra
from chirpwise.backend.setup.instrument import RecordingSetup
from chirpwise.backend.setup.model import Setup
from chirpwise.backend.spectrometer import Spectrum
from chirpwise.gui.parts.intake import Intake, read_all
from chirpwise.gui.parts.layout import button, on_key, row
from chirpwise.gui.parts.outline import outline
from chirpwise.gui.parts.plot import Plot
from chirpwise.gui.parts.table import Column, Table
from chirpwise.gui.setup.pages.page import Page
from chirpwise.gui.theme import PlainLabel

_COLUMNS = 2000


class SpectraPage(Page):
    title = "Spectra"
    question = "Which spectra should be judged?"

    def __init__(self) -> None:
        super().__init__()
        self._found: dict[Path, list[Spectrum]] = {}
        self.intake = Intake(
            self,
            "spectra",
            SPECTRUM_SUFFIXES,
            lambda paths, progress: read_all([p.resolve() for p in paths], read_spectra, progress),
            self._add,
        )
        self.intake.changed.connect(self.changed)
        columns: list[Column[Path]] = [
            Column("File or folder", lambda path: path.name),
            Column("From (MHz)", lambda path: self._ends(path)[0], ",.2f", "000000000.00"),
            Column("To (MHz)", lambda path: self._ends(path)[1], ",.2f", "000000000.00"),
            Column("Points", self._points, ",", "000,000,000"),
        ]
        self.remove_button = button(self, "&Remove", self._remove)
        self.table = Table("Spectra", columns, key=str)
        self.table.setFrameShape(self.table.Shape.StyledPanel)
        self.table.setSelectionMode(self.table.SelectionMode.ExtendedSelection)
        self.table.picked.connect(lambda paths: self.remove_button.setEnabled(bool(paths)))
        on_key(self.table, "Del Backspace", self._remove)
        self.plot = Plot("Frequency (MHz)", "Magnitude")
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot.setMouseEnabled(x=False, y=False)
        self._curve = pg.PlotCurveItem(connect="finite")
        self.plot.addItem(self._curve)
        self.plot.on_theme(lambda c: self._curve.setPen(c.accent))
        hint = "Or drop them here: text with frequency and magnitude, or Blackchirp experiments."
        buttons = row(*self.intake.buttons, PlainLabel(hint, "muted"), self.remove_button)
        buttons.setStretch(2, 1)
        self.column.addLayout(buttons)
        self.column.addWidget(self.table, 2)
        self.column.addWidget(self.plot, 3)
        self.column.addWidget(self.intake.refusals)
        self._add({})

    def spectra(self) -> list[Spectrum]:
        return [spectrum for spectra in self._found.values() for spectrum in spectra]

    def show_setup(self, setup: Setup) -> None:
        """The spectra come from the user, not from a setup."""

    def fields(self) -> dict[str, Any]:
        return {"instrument": RecordingSetup(paths=tuple(self._found))}

    def problems(self) -> list[str]:
        return self.intake.problems() or ([] if self._found else ["Add at least one spectrum."])

    def summary(self) -> str:
        lows, highs = zip(*map(self._ends, self._found), strict=True)
        return f"{min(lows) / 1000:.5g} to {max(highs) / 1000:.5g} GHz"

    def _ends(self, path: Path) -> tuple[float, float]:
        ends = [spectrum.frequency_mhz[[0, -1]] for spectrum in self._found[path]]
        return float(np.min(ends)), float(np.max(ends))

    def _points(self, path: Path) -> int:
        return sum(spectrum.magnitude.size for spectrum in self._found[path])

    def _add(self, found: dict[Path, list[Spectrum]]) -> None:
        self._found |= found
        self.table.show_rows(list(self._found))
        self.remove_button.setEnabled(bool(self.table.selected()))
        self._curve.setData(*_outlines(self.spectra()), connect="finite")

    def _remove(self) -> None:
        for path in self.table.selected():
            del self._found[path]
        self.table.unpick()
        self._add({})
        self.changed.emit()


def _outlines(spectra: list[Spectrum]) -> Floats:
    """A row of frequencies and a row of heights, with a gap after each spectrum."""
    parts = [np.empty((2, 0))]
    for spectrum in spectra:
        x, y = spectrum.frequency_mhz, spectrum.magnitude
        points = outline(x, y, (x[0], x[-1]), _COLUMNS // len(spectra) + 1)
        parts += [np.array(points), np.full((2, 1), np.nan)]
    return np.hstack(parts)
