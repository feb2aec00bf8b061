"""The Tune view: a live FID and spectrum, and what they say about the profile."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import Field
from PySide6.QtWidgets import (
    QDialog,
    QHBoxLayout,
    QVBoxLayout,
    QWidget,
)

from chirpwise.backend.arrays import Band
from chirpwise.backend.setup.instrument import InstrumentSetup, RackSetup
from chirpwise.backend.setup.profile.model import Recording
from chirpwise.backend.setup.section import Section
from chirpwise.backend.spectrometer import Fid, Processing, Spectrum
from chirpwise.backend.spectroscopy.candidate import Candidate
from chirpwise.backend.spectroscopy.fourier import to_spectrum
from chirpwise.backend.tuning import LineCheck, check_line
from chirpwise.gui import tasks
from chirpwise.gui.form import ModelForm
from chirpwise.gui.form.editors import SteadyComboBox
from chirpwise.gui.instrument.profile_dialog import own_name, save_as
from chirpwise.gui.instrument.scope import Scope
from chirpwise.gui.instrument.transmission import Transmission
from chirpwise.gui.instrument.tuner import Frame, Tuner
from chirpwise.gui.parts.latest import Latest
from chirpwise.gui.parts.layout import ask_text, button, scrolling, strip, titled
from chirpwise.gui.parts.notice import Notice
from chirpwise.gui.theme import PlainLabel

_FRAME_S = 0.2
_GATE = ["gate_start_us", "gate_end_us", "kaiser_beta"]
_MEASURED = ["correction_mhz", "linewidth_mhz", "doppler_ppm"]


class Probe(Section):
    line_mhz: float = Field(gt=0, title="Frequency", description="A strong line that stands alone.")
    shots: int = Field(ge=1, le=10**9, description="How many to average for each picture.")


async def tune(
    parent: QWidget,
    instrument: InstrumentSetup,
    candidates: Sequence[Candidate],
    band_mhz: Band | None,
    temperature_k: float,
) -> InstrumentSetup:
    """Show the view, and give the instrument as it was saved. The outputs are off by then."""
    tuner = await tasks.with_progress(
        parent,
        "Finding known lines…",
        lambda _: Tuner(instrument, candidates, band_mhz, temperature_k),
    )
    dialog = TuneDialog(parent, instrument, tuner)
    try:
        await tasks.run_dialog(dialog)
    finally:
        await dialog.transmission.stopped()
    return dialog.instrument


class TuneDialog(QDialog):
    def __init__(self, parent: QWidget, instrument: InstrumentSetup, tuner: Tuner) -> None:
        super().__init__(parent)
        self.setWindowTitle("Tune")
        self.instrument = instrument
        self._owner, self._tuner = parent, tuner
        self.transmission = transmission = Transmission(parent, tuner)
        self._frame: tuple[float, Frame] | None = None
        self._pair: tuple[float, Fid, Fid] | None = None
        self._saved = tuner.profile.fid if tuner.profile else Recording()
        limits = tuner.capabilities
        line_mhz = next(iter(tuner.known_lines.values()), sum(limits.band_mhz) / 2)
        shots = min(max(round(_FRAME_S / limits.shot_s), 1), 10**6)
        self.lines = SteadyComboBox()
        self.lines.addItems(list(tuner.known_lines))
        self.probe = ModelForm(Probe, Probe(line_mhz=line_mhz, shots=shots))
        self.gate = ModelForm(Recording, self._saved, fields=_GATE)
        self.measured = ModelForm(Recording, self._saved, fields=_MEASURED)
        self.scope = Scope()
        self.state, self.level = PlainLabel(wrap=False), PlainLabel(wrap=False)
        self.finding, self.trouble = Notice("muted"), Notice("bad")
        self.start_button = button(self, "Start", self._toggle, "Transmit, and show each new FID.")
        self.check_button = button(
            self,
            "Check the line",
            lambda: self._start(check=True),
            "Transmit at two settings of the LO, and compare.",
        )
        self.save_button = button(self, "Save to profile", self._save)
        self._spectra: Latest[tuple[Spectrum, float]] = Latest(
            self, lambda s: self.scope.show_spectrum(*s), self.trouble.show_text
        )
        self._checks = Latest(self, self._show_check, self.trouble.show_text)
        self._lay_out()
        self.lines.activated.connect(self._pick_line)
        self.scope.gate_dragged.connect(self._gate_dragged)
        self.gate.changed.connect(self._gate_changed)
        for form in (self.probe, self.gate, self.measured):
            form.changed.connect(self._show_state)
        transmission.changed.connect(self._show_state)
        transmission.framed.connect(self._show_frame)
        transmission.paired.connect(self._take_pair)
        self.destroyed.connect(lambda: transmission.stop())
        self._show_state()

    def reject(self) -> None:
        tasks.spawn(self._owner, self._leave())

    def _lay_out(self) -> None:
        self.lines.setAccessibleName("Known line")
        self.lines.setHidden(not self.lines.count())
        self.lines.setSizeAdjustPolicy(
            self.lines.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        for one, other in ((self.gate, self.measured), (self.probe, self.gate)) * 2:
            one.align_with(other)
        self.save_button.setHidden(self._tuner.profile is None)
        self.measured.setHidden(self._tuner.profile is None)
        gas = Notice("muted")
        gas.show_text("The simulated cell holds one strong line now." if self._tuner.sample else "")
        boxes = {
            "Known line": (gas, self.lines, self.probe),
            "Gate": (self.gate,),
            "Sideband, offset and splitting": (
                strip(self.check_button, None),
                self.finding,
                self.measured,
            ),
        }
        side = scrolling(*(titled(title, *widgets) for title, widgets in boxes.items()))
        side.setFixedWidth(52 * self.fontMetrics().horizontalAdvance("0"))
        plots = QVBoxLayout()
        plots.addWidget(strip(self.start_button, self.state, None, self.level))
        plots.addWidget(self.scope, 1)
        plots.addWidget(self.trouble)
        middle = QHBoxLayout()
        middle.addWidget(side)
        middle.addLayout(plots, 1)
        column = QVBoxLayout(self)
        column.addLayout(middle, 1)
        column.addWidget(strip(None, self.save_button, button(self, "Close", self.reject)))
        self.resize(1120, 650)

    def _show_state(self) -> None:
        wanted, busy = self.transmission.wanted, self.transmission.busy
        ready = not self.probe.problems() and (wanted or not busy)
        self.start_button.setText("Stop" if wanted else "Start")
        self.start_button.setEnabled(wanted or ready)
        self.check_button.setEnabled(ready and not self.transmission.checking)
        self.probe.setEnabled(not busy)  # No half-typed frequency is ever transmitted.
        self.lines.setEnabled(not busy)
        self.save_button.setEnabled(self._edits() not in (None, self._saved))
        if busy:
            self.state.say("Transmitting" if wanted else "Turning the outputs off…", "warning")
        else:
            self.state.say(
                "Stopped" if self._frame else "Nothing transmits until you start.", "muted"
            )

    def _toggle(self) -> None:
        if self.transmission.wanted:
            self.transmission.stop()
        else:
            self._start(check=False)

    def _start(self, *, check: bool) -> None:
        probe = self.probe.value()
        self.start_button.setFocus()  # The space bar then stops it.
        self.transmission.start(probe.line_mhz, probe.shots, check=check)

    def _pick_line(self) -> None:
        self.probe.editor("line_mhz").set_value(self._tuner.known_lines[self.lines.currentText()])

    def _show_frame(self, line_mhz: float, frame: Frame) -> None:
        self._frame = line_mhz, frame
        self.scope.show_fid(frame.fid)
        if frame.clipped:
            self.level.say(
                "Clipped: widen the digitizer's full scale, or save a later gate.", "bad"
            )
        elif frame.fill is not None:
            self.level.say(f"No clipping: one shot fills {frame.fill:.0%} of the range.", "good")
        if not self._spectra.busy:  # Or else a long transform would never get to finish.
            self._transform()

    def _take_pair(self, line_mhz: float, first: Fid, second: Fid) -> None:
        self._pair = line_mhz, first, second
        self.finding.show_text("Measuring the line…")
        self._judge()

    def _gate_dragged(self, start_us: float, end_us: float | None) -> None:
        self.gate.editor("gate_start_us").set_value(start_us)
        self.gate.editor("gate_end_us").set_value(end_us)

    def _gate_changed(self) -> None:
        self._transform()
        self._judge()

    def _gated(self, fid: Fid) -> Fid:
        gate = self.gate.value()
        processing = Processing(gate.gate_start_us, gate.gate_end_us, gate.kaiser_beta, padding=4)
        return replace(fid, processing=processing)

    def _transform(self) -> None:
        if self._frame and not self.gate.problems():
            line_mhz, frame = self._frame
            fid = self._gated(frame.fid)
            window_mhz = frame.request.low_mhz, frame.request.high_mhz
            self.scope.show_gate(fid.processing.gate_start_us, fid.processing.gate_end_us)
            self.trouble.show_text("")
            self._spectra.start(lambda _: (to_spectrum(fid, window_mhz), line_mhz), 0)

    def _judge(self) -> None:
        """Also after the gate moves, because the gate shapes the line."""
        if self._pair and not self.gate.problems():
            line_mhz, first, second = self._pair
            first, second = self._gated(first), self._gated(second)
            width_mhz = self._tuner.capabilities.linewidth_mhz
            self._checks.start(lambda _: check_line(line_mhz, first, second, width_mhz))

    def _show_check(self, check: LineCheck) -> None:
        self.finding.show_text(check.summary, "good" if check.outcome == "confirmed" else "bad")
        values = {}
        if check.offset_mhz is not None:
            values = {
                "correction_mhz": round(self._saved.correction_mhz - check.offset_mhz, 4),
                "linewidth_mhz": float(f"{check.linewidth_mhz:.3g}"),
                "doppler_ppm": float(f"{check.doppler_ppm:.3g}"),
            }
        self.measured.set_value(self._saved.model_copy(update=values))
        self._show_state()

    def _edits(self) -> Recording | None:
        if self._tuner.profile is None or self.gate.problems() or self.measured.problems():
            return None
        return self.gate.value().model_copy(
            update=self.measured.value().model_dump(include=set(_MEASURED))
        )

    async def _save(self) -> bool:
        """What a simulated rack showed is never written over a real profile without asking."""
        await self.transmission.stopped()  # A question would put Stop out of reach.
        await self._checks.settled()
        rack, profile, edits = self.instrument, self._tuner.profile, self._edits()
        if not (isinstance(rack, RackSetup) and profile and edits):
            return False
        name = own = "" if rack.simulated else own_name(rack.profile)
        if not own:
            name = await ask_text(
                self, "Save the profile", "Save the tuned profile under this name:"
            )
            if not name:
                return False
        profile = profile.model_copy(update={"fid": edits})
        if not await save_as(self, name, profile, own):
            return False
        self._tuner.profile, self._pair = profile, None  # The pair had the old correction.
        self.instrument, self._saved = rack.model_copy(update={"profile": name}), edits
        self._show_state()
        return True

    async def _leave(self) -> None:
        await self.transmission.stopped()
        if self._edits() not in (None, self._saved):
            answer = await tasks.ask(
                self, "Save the new settings to the profile?", "Save", "Discard"
            )
            if answer is None or (answer == "Save" and not await self._save()):
                return
        super().reject()
