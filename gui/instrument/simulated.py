"""The simulator's settings, and the sample that it shares with the simulated rack."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget

from chirpwise.backend.setup.instrument import SimulatorSetup
from chirpwise.backend.setup.sample import Conditions, SampleSetup
from chirpwise.gui.form import ModelForm
from chirpwise.gui.form.editors import Editor, NumberEditor
from chirpwise.gui.form.fields import Look
from chirpwise.gui.form.groups import MappingEditor, TupleEditor
from chirpwise.gui.form.numbers import parse_float
from chirpwise.gui.instrument.editors import SuggestingEditor
from chirpwise.gui.instrument.pane import Pane, tab_page
from chirpwise.gui.theme import PlainLabel


class SampleTabs(QTabWidget):
    """Edits a `SampleSetup`."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._names: Sequence[str] = ()
        self.sample = ModelForm(
            SampleSetup,
            exclude=["conditions"],
            editors={"molecules": lambda look: MappingEditor(look, self._molecule_row)},
        )
        self.conditions = ModelForm(Conditions)
        for title, note, form in (
            (
                "Sample",
                "With no molecule named, the cell holds one candidate at random.",
                self.sample,
            ),
            ("Troubles", "What a real bench does wrong. The engine is not told.", self.conditions),
        ):
            self.addTab(tab_page(PlainLabel(note, "muted"), form), title)
            form.changed.connect(self.changed)

    def value(self) -> SampleSetup:
        return self.sample.value().model_copy(update={"conditions": self.conditions.value()})

    def set_value(self, value: SampleSetup) -> None:
        self.sample.set_value(value)
        self.conditions.set_value(value.conditions)

    def problems(self) -> list[str]:
        return self.sample.problems() + self.conditions.problems()

    def offer_molecules(self, names: Sequence[str]) -> None:
        self._names = names
        for editor in self.findChildren(SuggestingEditor):
            editor.suggest(names)

    def _molecule_row(self) -> Editor:
        look = Look("Molecule")
        name = SuggestingEditor(look, self._names)
        name.set_value(next(iter(self._names), ""))
        factor = NumberEditor(Look("Relative strength"), parse_float, optional=False)
        factor.set_value(1.0)
        return TupleEditor(replace(look, label="", labels={1: "relative strength"}), [name, factor])


class SimulatorPane(Pane):
    def __init__(self) -> None:
        super().__init__()
        self.tabs = SampleTabs()
        self.form = ModelForm(SimulatorSetup, exclude=["kind", "sample"])
        self.tabs.insertTab(1, tab_page(self.form), "Spectrometer")
        self.tabs.changed.connect(self.changed)
        self.form.changed.connect(self.changed)
        self.column.addWidget(self.tabs)

    def value(self) -> SimulatorSetup:
        return self.form.value().model_copy(update={"sample": self.tabs.value()})

    def set_value(self, value: SimulatorSetup) -> None:
        self.form.set_value(value)
        self.tabs.set_value(value.sample)

    def problems(self) -> list[str]:
        return self.form.problems() + self.tabs.problems()

    def offer_molecules(self, names: Sequence[str]) -> None:
        self.tabs.offer_molecules(names)
