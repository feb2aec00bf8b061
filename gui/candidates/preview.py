"""The candidates' lines in the band, and a warning of those that no measurement could name."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QGridLayout, QScrollBar, QWidget

from chirpwise.backend.arrays import Band, Floats
from chirpwise.backend.inference.preview import Preview, preview
from chirpwise.backend.spectrometer import Capabilities
from chirpwise.backend.spectroscopy.candidate import Candidate
from chirpwise.backend.spectroscopy.lines import Lines
from chirpwise.gui import words
from chirpwise.gui.parts.latest import Latest
from chirpwise.gui.parts.notice import Notice
from chirpwise.gui.parts.plot import Plot
from chirpwise.gui.tasks import Progress
from chirpwise.gui.theme import Tone, colours

_STRONGEST = 400
_VISIBLE = 0.01
"""Of the strongest line's intensity."""
_NAME_WIDTH = 130
_REFRESH_MS = 400


@dataclass(frozen=True)
class Conditions:
    band_mhz: Band
    temperature_k: float
    linewidth_mhz: float
    masks_mhz: tuple[Band, ...] = ()

    @classmethod
    def of(cls, limits: Capabilities, temperature_k: float, masks_mhz: Sequence[Band]) -> Self:
        masks_mhz = (*masks_mhz, *limits.masks_mhz)
        return cls(limits.band_mhz, temperature_k, limits.linewidth_mhz, masks_mhz)


@dataclass(frozen=True)
class _Row:
    name: str
    frequency_mhz: Floats
    height: Floats
    lone: bool
    """Whether all that could be seen of it is one line, or one blend."""


class PreviewPanel(QWidget):
    """One row of sticks for each candidate. Only the rows in view are drawn."""

    changed = Signal()

    def __init__(self, rows_in_view: int = 10) -> None:
        super().__init__()
        self.warnings: list[str] = []
        self.problems: list[str] = []
        """Why the lines could not be worked out, which would stop an engine too."""
        self.rows: list[_Row] = []
        self._in_view = rows_in_view
        self._shown: object = None
        self._doubtful: set[str] = set()
        self._job = Latest(self, self._finish, self._fail)
        self._arriving: tuple[list[_Row], int] = [], 0
        self._ticker = QTimer(self, interval=_REFRESH_MS)
        self._ticker.timeout.connect(self._show_so_far)
        self.notice = Notice("muted")
        self.plot = Plot("Frequency (MHz)", "")
        self.plot.setAccessibleName("The candidates' lines in the band")
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot.setMouseEnabled(x=True, y=False)
        self.plot.getAxis("left").setWidth(_NAME_WIDTH + 10)
        self.plot.getAxis("left").setStyle(tickLength=0)
        self._sticks = [pg.PlotCurveItem(connect="pairs") for _ in range(rows_in_view)]
        for sticks in self._sticks:
            self.plot.addItem(sticks)
        self.scroll_bar = QScrollBar()
        self.scroll_bar.setPageStep(rows_in_view)
        self.scroll_bar.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.scroll_bar.setAccessibleName("Candidates in view")
        self.scroll_bar.valueChanged.connect(self._draw)
        self.plot.on_theme(lambda _: self._draw())
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setHorizontalSpacing(0)
        layout.addWidget(self.plot, 0, 0)
        layout.addWidget(self.scroll_bar, 0, 1)
        layout.addWidget(self.notice, 1, 0, 1, 2)
        self.show_lines((), None)

    @property
    def busy(self) -> bool:
        return self._job.busy

    def show_lines(self, candidates: Sequence[Candidate], conditions: Conditions | None) -> None:
        """Work out the lines in the background, unless these are the ones shown."""
        if self._shown == (listed := tuple(candidates), conditions):
            return
        self._shown = listed, conditions
        self._job.cancel()
        self.warnings, self.problems = [], []
        if not listed:
            self._clear("Add candidates to see their lines here.")
        elif conditions is None:
            # The last picture stays, to be read while a band or a mask is half typed.
            self.notice.show_text("The preview follows once the marked steps are put right.")
        else:
            low, high = conditions.band_mhz
            self.plot.setLimits(xMin=low, xMax=high)
            self.plot.setXRange(low, high, padding=0)
            rows: list[_Row] = []
            self._arriving = rows, len(listed)
            self._job.start(lambda progress: _survey(listed, conditions, rows, progress))
            self._ticker.start()

    def _show_so_far(self) -> None:
        """A long list takes a while, so its first rows are shown as they arrive."""
        rows, total = self._arriving
        if self.busy:
            self._show((rows.copy(), Preview((), ())))
            self.notice.show_text(f"Working out the lines: {len(rows):,} of {total:,} candidates…")
        else:
            self._ticker.stop()

    def _fail(self, message: str) -> None:
        self.problems = [message]
        self._clear(message, "bad")
        self.changed.emit()

    def _finish(self, answer: tuple[list[_Row], Preview]) -> None:
        self._show(answer)
        self.changed.emit()

    def _clear(self, message: str, tone: Tone = "muted") -> None:
        self._show(([], Preview((), ())))
        self.notice.show_text(message, tone)

    def _show(self, answer: tuple[list[_Row], Preview]) -> None:
        self.rows, found = answer
        lineless = [
            row.name for row in self.rows if not row.height.size or row.name in found.lineless
        ]
        lone = [row.name for row in self.rows if row.lone and row.name not in found.lineless]
        self.warnings = _warnings(lineless, lone, found.twins)
        self._doubtful = {*lineless, *lone, *chain(*found.twins)}
        self.plot.showAxis("bottom", bool(self.rows))
        self.scroll_bar.setMaximum(max(0, len(self.rows) - self._in_view))
        self.scroll_bar.setVisible(len(self.rows) > self._in_view)
        self._draw()
        if self.warnings:
            self.notice.show_text("\n".join(self.warnings), "warning")
        else:
            apart = ", and no two share their strong ones" if len(self.rows) > 1 else ""
            self.notice.show_text(f"Every candidate has lines in the band{apart}.", "good")

    def _draw(self) -> None:
        rows = self.rows[self.scroll_bar.value() :][: self._in_view]
        for sticks in self._sticks[len(rows) :]:
            sticks.clear()
        ticks = []
        for place, (row, sticks) in enumerate(zip(rows, self._sticks, strict=False)):
            ends = np.column_stack([np.zeros_like(row.height), 0.85 * row.height]) - place
            colour = colours().warning if row.name in self._doubtful else colours().accent
            pen = pg.mkPen(colour, width=self.devicePixelRatio())
            sticks.setData(row.frequency_mhz.repeat(2), ends.ravel(), pen=pen, connect="pairs")
            name = self.fontMetrics().elidedText(
                row.name, Qt.TextElideMode.ElideMiddle, _NAME_WIDTH
            )
            ticks.append((0.3 - place, name))
        self.plot.getAxis("left").setTicks([ticks])
        self.plot.setYRange(0.85 - max(len(rows), 1), 1, padding=0)


def _survey(
    candidates: Sequence[Candidate], conditions: Conditions, rows: list[_Row], progress: Progress
) -> tuple[list[_Row], Preview]:
    band_mhz, temperature_k = conditions.band_mhz, conditions.temperature_k
    for candidate in candidates:
        progress()
        lines = candidate.strong_lines(band_mhz, temperature_k)
        unmasked = np.ones(len(lines), bool)
        for low, high in conditions.masks_mhz:
            unmasked &= (lines.frequency_mhz < low) | (lines.frequency_mhz > high)
        rows.append(_row(candidate.name, lines.take(unmasked), conditions.linewidth_mhz))
    return rows, preview(candidates, band_mhz, temperature_k, conditions.linewidth_mhz)


def _row(name: str, lines: Lines, linewidth_mhz: float) -> _Row:
    """Heights go as the square root of the intensity, so that weak lines stay in sight."""
    strongest = np.argsort(lines.intensity)[-_STRONGEST:]
    height = np.sqrt(lines.intensity[strongest] / (lines.intensity.max(initial=0) or 1))
    frequency_mhz = lines.frequency_mhz[strongest]
    visible_mhz = frequency_mhz[height**2 > _VISIBLE]
    lone = bool(visible_mhz.size and np.ptp(visible_mhz) < linewidth_mhz)
    return _Row(name, frequency_mhz, height, lone)


def _warnings(lineless: list[str], lone: list[str], twins: Sequence[Sequence[str]]) -> list[str]:
    doubts = {
        "Not testable, with no usable line in this band": lineless,
        "Only one line in this band, so it may stay undecided": lone,
        "Cannot be told apart in this band": [words.first_few(group, 3, " / ") for group in twins],
    }
    return [f"{why}: {words.first_few(names, 5, '; ')}." for why, names in doubts.items() if names]
