"""The peaks that no candidate accounts for."""

from chirpwise.backend.inference.engine import Peak
from chirpwise.backend.run import Snapshot
from chirpwise.gui import words
from chirpwise.gui.bench import Bench
from chirpwise.gui.panels.lines import LineTable
from chirpwise.gui.panels.panel import CATCHING_UP, Panel
from chirpwise.gui.parts.table import Column
from chirpwise.gui.theme import PlainLabel

_COLUMNS: list[Column[Peak]] = [
    Column("Frequency (MHz)", lambda peak: peak.frequency_mhz, ",.3f"),
    Column("Signal to noise", lambda peak: peak.signal_to_noise, ",.1f"),
    Column("Height (arb. units)", lambda peak: peak.height, ".3g"),
]


class PeaksPanel(Panel):
    title = "Unexplained peaks"
    purpose = "Peaks that no candidate accounts for: spurs, or a molecule that is not listed."

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.tally = PlainLabel()
        self.tally.setMargin(4)
        self.table = LineTable(bench, self.title, _COLUMNS)
        self.body.addWidget(self.tally)
        self.body.addWidget(self.table, 1)

    def why_empty(self, snapshot: Snapshot) -> str:
        if self.bench.catching_up:
            return CATCHING_UP
        return "" if snapshot.view.unexplained else "No unexplained peak has been seen."

    def draw(self, snapshot: Snapshot) -> None:
        view = snapshot.view
        if self.fresh("peaks", view.peaks):
            peaks = sorted(view.unexplained, key=lambda peak: -peak.signal_to_noise)
            can = "measure or mask" if self.bench.can_measure else "mask"
            self.tally.say(
                f"Unexplained: {len(peaks):,} of {words.count(len(view.peaks), 'peak')}. "
                f"Click one to see it, or right-click to {can} it."
            )
            self.table.show_rows(peaks)
