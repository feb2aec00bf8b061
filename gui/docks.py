"""The panels in their docks, and where each sits at first."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget

from chirpwise.backend.run import Snapshot
from chirpwise.gui.bench import Bench
from chirpwise.gui.easel import Easel
from chirpwise.gui.panels.candidates import CandidatesPanel
from chirpwise.gui.panels.checks import FidPanel, NoisePanel
from chirpwise.gui.panels.entropy import EntropyPanel
from chirpwise.gui.panels.fit import FitPanel
from chirpwise.gui.panels.heatmap import HeatmapPanel
from chirpwise.gui.panels.journal import LogPanel, NotesPanel
from chirpwise.gui.panels.panel import Panel
from chirpwise.gui.panels.peaks import PeaksPanel
from chirpwise.gui.panels.spectrum import SpectrumPanel
from chirpwise.gui.parts.plot import Plot
from chirpwise.gui.title_bar import TitleBar

_LEFT, _RIGHT = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea
_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


class Docks(QMainWindow):
    """A main window of its own, so that the banner can span the whole width above it."""

    picture_wanted = Signal(Panel)

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setDockOptions(self.DockOption.AllowNestedDocks | self.DockOption.AllowTabbedDocks)
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.South)
        self.spectrum, self.heatmap = SpectrumPanel(bench), HeatmapPanel(bench)
        self.entropy, self.candidates = EntropyPanel(bench), CandidatesPanel(bench)
        self.fit, self.peaks = FitPanel(bench), PeaksPanel(bench)
        self.noise, self.fid = NoisePanel(bench), FidPanel(bench)
        self.log, self.notes = LogPanel(bench), NotesPanel(bench)
        self._tabs = (self.fit, self.peaks, self.noise, self.fid, self.log, self.notes)
        main = (self.spectrum, self.heatmap, self.entropy, self.candidates)
        self.docks: dict[Panel, QDockWidget] = {p: self._dock(p) for p in (*main, *self._tabs)}
        self.easel = Easel(bench, self.docks)
        for other in (self.heatmap.plot, self.noise.plot):
            other.follow(self.spectrum.plot)
            self.spectrum.plot.follow(other)
        bench.opened.connect(self._suit)
        bench.line_wanted.connect(lambda: self.docks[self.spectrum].raise_())
        self.arrange()

    def arrange(self) -> None:
        docks = self.docks
        places = {self.spectrum: _LEFT, self.heatmap: _LEFT}
        places |= {self.candidates: _RIGHT, self.entropy: _RIGHT}
        for dock in docks.values():
            dock.setFloating(False)
            self.removeDockWidget(dock)
        for panel, area in places.items():
            self.addDockWidget(area, docks[panel], _DOWN)
        for panel in self._tabs:
            self.tabifyDockWidget(docks[self.heatmap], docks[panel])
        for dock in docks.values():
            dock.show()
        docks[self.heatmap].raise_()
        for direction, length in ((_ACROSS, QSize.width), (_DOWN, QSize.height)):
            lengths = [length(panel.first_size) for panel in places]
            self.resizeDocks([docks[panel] for panel in places], lengths, direction)

    def go_to(self, panel: Panel) -> None:
        """Bring a panel to the front, with the keyboard's focus."""
        self.docks[panel].show()
        self.docks[panel].raise_()
        self.docks[panel].activateWindow()
        panel.take_focus()

    def _dock(self, panel: Panel) -> QDockWidget:
        dock = QDockWidget(panel.title, self)
        dock.setObjectName(panel.title)
        dock.setWidget(panel)
        dock.setTitleBarWidget(bar := TitleBar(panel.title, panel.controls))
        if panel.findChild(Plot):
            tip = "Save this plot as a picture"
            bar.add_button("picture", tip, lambda: self.picture_wanted.emit(panel))
        bar.add_button("close", "Close. The View menu brings it back", dock.close)
        dock.visibilityChanged.connect(panel.set_on_screen)
        return dock

    def _suit(self, snapshot: Snapshot) -> None:
        """A recording has no choices to show, so its peaks take the heatmap's place."""
        recorded = snapshot.setup.instrument.kind == "recording"
        if recorded and self.heatmap.on_screen:
            self.docks[self.peaks].raise_()
        elif not recorded and (self.peaks.on_screen or self.fit.on_screen):
            self.docks[self.heatmap].raise_()
