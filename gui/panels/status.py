"""The status bar: what the instrument is doing, and how much of the budget has gone."""

from PySide6.QtWidgets import QProgressBar, QStatusBar

from chirpwise.backend.run import Snapshot, State
from chirpwise.backend.run.wording import duration
from chirpwise.gui import words
from chirpwise.gui.bench import Bench
from chirpwise.gui.theme import PlainLabel

_STEPS = 1000
_MESSAGE_MS = 8000
_INSTRUMENTS = {
    "simulator": "Simulator",
    "rack": "Rack",
    "replay": "Replay",
    "recording": "Recorded spectra",
    "plugin": "Spectrometer",
}


def _activity(snapshot: Snapshot) -> str:
    kind, request = snapshot.setup.instrument.kind, snapshot.request
    name = "Simulated rack" if kind == "rack" and snapshot.setup.simulated else _INSTRUMENTS[kind]
    if snapshot.state is State.RUNNING and request:
        window = words.span((request.low_mhz, request.high_mhz))
        return f"{name}: measuring {window}, {words.count(request.shots, 'shot')}"
    return f"{name}: {snapshot.state.value}"


class StatusBar(QStatusBar):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench = bench
        self.activity, self.totals = PlainLabel(wrap=False), PlainLabel(wrap=False)
        for label in (self.activity, self.totals):
            label.setMinimumWidth(1)
        self.progress = QProgressBar(maximum=_STEPS)
        self.progress.setAccessibleName("Progress")
        self.progress.setFixedSize(200, self.fontMetrics().height() + 2)
        self.addWidget(self.activity, 1)
        self.addPermanentWidget(self.totals)
        self.addPermanentWidget(self.progress)
        self.setContentsMargins(6, 0, 0, 0)
        bench.done.connect(lambda text: self.showMessage(text, _MESSAGE_MS))
        bench.opened.connect(self.clearMessage)
        bench.changed.connect(self._draw)
        self._draw()

    def _draw(self) -> None:
        snapshot = self._bench.live
        if not snapshot:
            self.activity.setText("No session is open")
            self.totals.clear()
            self.progress.hide()
            return
        view, measures = snapshot.view, snapshot.setup.instrument.kind != "recording"
        if snapshot.task:
            self.activity.setText(f"{snapshot.task}…  Stop cancels this.")
        elif self._bench.past and self._bench.catching_up:
            self.activity.setText(f"{_activity(snapshot)}  ·  Judging the earlier visits again…")
        else:
            self.activity.setText(_activity(snapshot))
        totals = words.count(view.visits, "visit"), words.count(view.shots, "shot")
        time = f"{duration(view.instrument_s)} of instrument time  "
        self.totals.setText("  ·  ".join([*totals, time]) if measures else "")
        self.progress.setVisible(measures or bool(snapshot.task))
        self.progress.setFormat("%p%" if snapshot.task else "%p% of the budget")
        fraction = snapshot.task_fraction if snapshot.task else view.spent
        self.progress.setValue(round(_STEPS * fraction))
