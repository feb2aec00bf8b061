"""The setup's page for the instrument."""

import asyncio
from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QButtonGroup, QRadioButton, QStackedWidget, QVBoxLayout, QWidget

from chirpwise.backend.arrays import Band
from chirpwise.backend.errors import InputError
from chirpwise.backend.setup.instrument import InstrumentSetup
from chirpwise.backend.spectroscopy.candidate import Candidate
from chirpwise.gui.instrument.pane import Pane
from chirpwise.gui.instrument.plugin import PluginPane
from chirpwise.gui.instrument.rack import RackPane
from chirpwise.gui.instrument.replay import ReplayPane
from chirpwise.gui.instrument.simulated import SimulatorPane
from chirpwise.gui.instrument.tune_dialog import tune
from chirpwise.gui.parts.layout import button, strip
from chirpwise.gui.theme import PlainLabel


class _Kind(NamedTuple):
    title: str
    meaning: str
    pane: Callable[[], Pane]


_KINDS = {
    "simulator": _Kind(
        "Simulator", "A made-up spectrometer and sample. It needs no hardware.", SimulatorPane
    ),
    "rack": _Kind(
        "Instrument rack", "Your own instruments, driven over VISA as a profile says.", RackPane
    ),
    "replay": _Kind(
        "Recorded data",
        "Spectra or a saved session stand in for the instrument. Each part is used only once.",
        ReplayPane,
    ),
    "plugin": _Kind("Plug-in", "A whole spectrometer from your lab's own package.", PluginPane),
}


class InstrumentPage(QWidget):
    """Edits an `InstrumentSetup`. Each kind keeps its settings while another is shown."""

    changed = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._context: tuple[Sequence[Candidate], Band | None, float] = ((), None, 300.0)
        self._panes: dict[str, Pane] = {}
        self._tuning = asyncio.Lock()
        self._stack = QStackedWidget()
        self._meaning = PlainLabel(tone="muted")
        self.kinds = {name: QRadioButton(kind.title) for name, kind in _KINDS.items()}
        self.tune_button = button(
            self,
            "Tune…",
            self._tune,
            "Watch the FID, set its gate, and check the instrument on a known line.",
        )
        group = QButtonGroup(self)
        for radio in self.kinds.values():
            group.addButton(radio)
        group.buttonToggled.connect(lambda _, on: self._show_kind() if on else None)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(strip(*self.kinds.values(), None, self.tune_button))
        column.addWidget(self._meaning)
        column.addWidget(self._stack, 1)
        self.kinds["simulator"].setChecked(True)

    @property
    def pane(self) -> Pane:
        return self._panes[self._kind()]

    def value(self) -> InstrumentSetup:
        if problems := self.problems():
            raise InputError(" ".join(problems))
        instrument: InstrumentSetup = self.pane.value()
        return instrument

    def set_value(self, value: InstrumentSetup) -> None:
        """Show `value` without emitting `changed`."""
        with QSignalBlocker(self):
            self.kinds["replay" if value.kind == "recording" else value.kind].setChecked(True)
            self.pane.set_value(value)
            self._edited()

    def problems(self) -> list[str]:
        return self.pane.problems()

    def set_context(
        self, candidates: Sequence[Candidate], band_mhz: Band | None, temperature_k: float
    ) -> None:
        """What a simulated cell can hold, and where Tune looks for known lines."""
        self._context = candidates, band_mhz, temperature_k
        self._offer_molecules()

    def _kind(self) -> str:
        return next(name for name, radio in self.kinds.items() if radio.isChecked())

    def _show_kind(self) -> None:
        name = self._kind()
        if name not in self._panes:  # Made on demand, as the rack's pane loads every driver.
            self._panes[name] = _KINDS[name].pane()
            self._stack.addWidget(self.pane)
            self.pane.changed.connect(self._edited)
        self._offer_molecules()
        self._stack.setCurrentWidget(self.pane)
        self._meaning.say(_KINDS[name].meaning, "muted")
        self._edited()

    def _offer_molecules(self) -> None:
        self.pane.offer_molecules([candidate.name for candidate in self._context[0]])

    def _edited(self) -> None:
        self.tune_button.setEnabled(self._kind() != "replay" and not self.problems())
        self.changed.emit()

    async def _tune(self) -> None:
        if not self._tuning.locked():  # A double click must not open two views on one rack.
            async with self._tuning:
                self.set_value(await tune(self, self.value(), *self._context))
                self.changed.emit()
