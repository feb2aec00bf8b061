"""The verdict in a plain sentence, below anything that the user must know first."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from chirpwise.backend.inference.engine import Verdict
from chirpwise.backend.run import Run, Snapshot, State
from chirpwise.backend.setup.instrument import RackSetup
from chirpwise.gui import words
from chirpwise.gui.bench import Bench
from chirpwise.gui.parts.layout import heading
from chirpwise.gui.theme import PlainLabel, Tone, colours, translucent


class Notice(NamedTuple):
    headline: str
    text: str
    tone: Tone
    button: str = ""


_WELCOME = Notice(
    "Welcome",
    "Press Start to watch Chirpwise find propene among nine look-alikes on a simulated "
    "spectrometer. New sets up your own sample, and Open takes a session or a recorded spectrum.",
    "accent",
)
_VERDICTS: dict[Verdict, tuple[str, Tone]] = {
    "identified": ("Identified", "good"),
    "indistinguishable": ("Indistinguishable", "warning"),
    "none": ("None of these", "warning"),
    "undecided": ("Undecided", "warning"),
}


def _verdict(snapshot: Snapshot) -> Notice:
    view, result = snapshot.view, snapshot.view.result
    if snapshot.task and snapshot.state is State.CONNECTING:
        return Notice("Preparing", f"{snapshot.task}. Nothing is being measured yet.", "accent")
    if not view.visits and not result.done:
        candidates = words.count(len(view.candidates), "candidate")
        text = f"{candidates}, {words.span(snapshot.capabilities.band_mhz)}."
        if snapshot.state.active:
            return Notice("Measuring", text, "accent")
        return Notice("Ready", f"{text} Press Start to measure.", "accent")
    if not result.done and snapshot.state.active:
        return Notice("Measuring", result.summary, "accent")
    if not result.done and result.verdict == "undecided" and not snapshot.read_only:
        headline = "Paused" if snapshot.state is State.PAUSED else "Stopped"
        return Notice(headline, f"{result.summary} Start carries on.", "muted")
    headline, tone = _VERDICTS[result.verdict]
    if result.verdict == "identified" and not result.calibrated:
        headline, tone = "Classified", "accent"
    return Notice(headline, result.summary, tone)


async def _measure_on(run: Run) -> None:
    await run.extend_budget()
    await run.start()


def unconfirmed_text(instruments: tuple[str, ...]) -> str:
    names = ", ".join(instruments)
    return f"These did not confirm that their outputs are off: {names}. Turn them off by hand."


class Strip(QWidget):
    """One notice, which takes no room while there is none."""

    def __init__(self, pressed: Callable[[], object] | None = None, *, main: bool = False) -> None:
        super().__init__()
        self.notice: Notice | None = None
        self.headline, self.text = heading(scale=1.45 if main else 1), PlainLabel()
        self.text.setMinimumWidth(1)  # or one long name or path would widen the window
        if main:  # room for two lines, so that the docks hold still as the sentence changes
            self.text.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 2)
        self.button = QPushButton()
        if pressed:
            self.button.clicked.connect(pressed)
        row = QHBoxLayout(self)
        row.setContentsMargins(16, 5 if main else 3, 8, 5 if main else 3)
        row.setSpacing(14)
        row.addWidget(self.headline)
        row.addWidget(self.text, 1)
        row.addWidget(self.button, 0, Qt.AlignmentFlag.AlignVCenter)
        self.hide()

    def post(self, notice: Notice | None) -> None:
        if notice != self.notice:
            self.notice = notice
            self.setVisible(notice is not None)
            if notice:
                self.headline.say(notice.headline, notice.tone)
                self.text.say(notice.text)
                self.button.setText(notice.button)
                self.button.setVisible(bool(notice.button))
                self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.notice:
            colour = getattr(colours(), self.notice.tone)
            with QPainter(self) as painter:
                painter.fillRect(self.rect(), QColor(colours().base))
                painter.fillRect(self.rect(), translucent(colour, 0.12))
                painter.fillRect(0, 0, 5, self.height(), QColor(colour))


class Banner(QWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench = bench
        self.danger = Strip(main=True)
        self.fault = Strip(lambda: bench.send(lambda run: run.start()))
        self.verdict = Strip(self._act, main=True)
        self.read_only = Strip()
        self.drivers = Strip(lambda: self.drivers.post(None))
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(1)
        for strip in (self.danger, self.fault, self.verdict, self.read_only, self.drivers):
            column.addWidget(strip)
        bench.opened.connect(self._name_untested_drivers)
        bench.changed.connect(self._draw)
        self._draw()

    def _draw(self) -> None:
        danger = fault = read_only = None
        if not (snapshot := self._bench.shown):
            self.drivers.post(None)
        else:
            if snapshot.unconfirmed:
                danger = Notice("Outputs may be on", unconfirmed_text(snapshot.unconfirmed), "bad")
            if snapshot.fault:
                can_go_on = self._bench.can_measure and not snapshot.state.active
                fault = Notice("Halted", snapshot.fault, "bad", "Continue" if can_go_on else "")
            if snapshot.read_only:
                read_only = Notice("Read only", snapshot.read_only, "muted")
        self.danger.post(danger)
        self.fault.post(fault)
        self.read_only.post(read_only)
        self.verdict.post(self._main_notice(snapshot) if snapshot else _WELCOME)

    def _main_notice(self, snapshot: Snapshot) -> Notice:
        view = snapshot.view
        if self._bench.past:
            return Notice("Looking back", view.result.summary, "muted", "Back to the Present")
        out_of_budget = view.result.done and view.result.verdict in ("undecided", "none")
        if out_of_budget and self._bench.can_measure:
            return _verdict(snapshot)._replace(button="Double the Budget")
        return _verdict(snapshot)

    def _act(self) -> None:
        if self._bench.past:
            self._bench.look_back(None)
        else:
            self._bench.send(_measure_on)

    def _name_untested_drivers(self, snapshot: Snapshot) -> None:
        self.drivers.post(None)
        instrument = snapshot.setup.instrument
        if isinstance(instrument, RackSetup) and not isinstance(instrument.profile, str):
            from chirpwise.instruments.drivers import untested

            if titles := untested(instrument.profile):
                text = f"These have not met real hardware: {', '.join(titles)}."
                self.drivers.post(Notice("Untested drivers", text, "warning", "Hide"))
