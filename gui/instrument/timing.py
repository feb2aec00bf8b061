"""A drawing of when each pulse is on."""

import pyqtgraph as pg
from PySide6.QtWidgets import QCheckBox, QVBoxLayout, QWidget

from chirpwise.backend.setup.profile import Profile
from chirpwise.backend.setup.profile.timing import Pulse, pulses, shot_pulses
from chirpwise.gui.parts.plot import Plot
from chirpwise.gui.theme import Colours, Tone, colours

_TONES: dict[str, Tone] = {
    "protection": "good", "amplifier gate": "warning", "chirp": "bad", "FID gate": "accent",
}  # fmt: skip
_FIRST = ("valve", "discharge", "chirp trigger", "digitizer trigger", *list(_TONES)[:3])


class TimingView(QWidget):
    """One row for each signal. The protection is above the gate and the chirp that it encloses."""

    def __init__(self) -> None:
        super().__init__()
        self._profile: Profile | None = None
        self.plot = Plot("Time from the chirp's start (µs)", "")
        self.plot.setAccessibleName("Timing of the pulses")
        self.plot.setMouseEnabled(x=False, y=False)
        self.plot.invertY()
        self.plot.showGrid(x=True, alpha=0.15)
        self.bars = pg.BarGraphItem(x0=[0], x1=[0], y=[0], height=0.6)
        self.plot.addItem(self.bars)
        self.whole = QCheckBox("Show the whole repetition")
        self.whole.toggled.connect(lambda: self._draw(colours()))
        self.plot.on_theme(self._draw)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.plot, 1)
        column.addWidget(self.whole)

    def show_profile(self, profile: Profile) -> None:
        self._profile, timing = profile, profile.timing
        self.whole.setVisible(bool(timing.valve or timing.discharge or timing.fids_per_pulse > 1))
        self._draw(colours())

    def _draw(self, c: Colours) -> None:
        if (profile := self._profile) is None:
            return
        whole = self.whole.isChecked() and not self.whole.isHidden()
        shown = list(pulses(profile)) if whole else shot_pulses(profile)
        shown += [_fid_gate(profile, pulse) for pulse in shown if pulse.name == "record"]
        shown.sort(key=lambda p: _FIRST.index(p.name) if p.name in _FIRST else len(_FIRST))
        rows = list(dict.fromkeys(map(_label, shown)))
        tints = [getattr(c, _TONES.get(pulse.name, "muted")) for pulse in shown]
        self.bars.setOpts(
            x0=[pulse.start_us for pulse in shown],
            x1=[pulse.end_us for pulse in shown],
            y=[rows.index(_label(pulse)) for pulse in shown],
            brushes=tints,
            pens=tints,
        )
        self.plot.getAxis("left").setTicks([list(enumerate(rows))])
        self.plot.setFixedHeight(round(self.fontMetrics().height() * (1.4 * len(rows) + 3.5)))
        self.plot.setRange(
            xRange=(min(p.start_us for p in shown), max(p.end_us for p in shown)),
            yRange=(-0.5, len(rows) - 0.5),
            padding=0.03,
        )


def _fid_gate(profile: Profile, record: Pulse) -> Pulse:
    fid = profile.fid
    end_us = min(record.start_us + (fid.gate_end_us or fid.length_us), record.end_us)
    return Pulse("FID gate", "", record.start_us + fid.gate_start_us, end_us)


def _label(pulse: Pulse) -> str:
    wiring = pulse.output + (", active low" if pulse.active == "low" else "")
    return f"{pulse.name} ({wiring})" if wiring else pulse.name
