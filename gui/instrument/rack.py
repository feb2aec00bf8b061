"""The choice of an instrument profile, with its connections and its timing."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLabel, QWidget

from chirpwise.backend.errors import InputError
from chirpwise.backend.setup.instrument import RackSetup
from chirpwise.backend.setup.profile import Profile, store
from chirpwise.backend.setup.sample import SampleSetup
from chirpwise.gui import tasks
from chirpwise.gui.form.editors import SteadyComboBox
from chirpwise.gui.instrument.pane import Pane, tab_page
from chirpwise.gui.instrument.profile_dialog import ProfileDialog, own_name
from chirpwise.gui.instrument.simulated import SampleTabs
from chirpwise.gui.instrument.timing import TimingView
from chirpwise.gui.parts.layout import button, strip
from chirpwise.gui.parts.notice import Notice
from chirpwise.gui.theme import PlainLabel

if TYPE_CHECKING:
    from chirpwise.instruments.composed import Connection


class _Devices(QWidget):
    """Each instrument's model and address, and how it answered."""

    def __init__(self) -> None:
        super().__init__()
        self.answers: dict[str, PlainLabel] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 4, 0, 4)
        self._grid.setHorizontalSpacing(18)
        self._grid.setColumnStretch(3, 1)

    def show_profile(self, profile: Profile, *, simulated: bool) -> None:
        for label in self.findChildren(PlainLabel):
            label.setParent(None)
            label.deleteLater()
        self.answers = {place: PlainLabel() for place in profile.devices}
        for index, (place, device) in enumerate(profile.devices.items()):
            address = "simulated" if simulated else device.address
            cells = (
                PlainLabel(place[0].upper() + place[1:], wrap=False),
                PlainLabel(device.model, wrap=False),
                PlainLabel(address or "no address", "muted" if address else "bad", wrap=False),
                self.answers[place],
            )
            for column, cell in enumerate(cells):
                self._grid.addWidget(cell, index, column)

    def show_answers(self, connections: Mapping[str, "Connection"]) -> None:
        for place, connection in connections.items():
            mark = "✓" if connection.ok else "✗"
            self.answers[place].say(f"{mark} {connection.text}", "good" if connection.ok else "bad")


class RackPane(Pane):
    def __init__(self) -> None:
        super().__init__()
        self._choices: list[str | Profile] = []
        self._profile: Profile | None = None
        self._faults: list[str] = []
        self.profiles = SteadyComboBox()
        self.profiles.setAccessibleName("Instrument profile")
        self.profiles.setSizeAdjustPolicy(self.profiles.SizeAdjustPolicy.AdjustToContents)
        self.edit_button = button(
            self, "Edit…", lambda: self._edit(copy=False), "Change this profile."
        )
        self.new_button = button(
            self,
            "New…",
            lambda: self._edit(copy=True),
            "Make a profile of your own, starting from this one.",
        )
        self.delete_button = button(self, "Delete", self._delete)
        self.test_button = button(
            self,
            "Test connections",
            self._test,
            "Ask each instrument what it is. Nothing transmits.",
        )
        self.simulated = QCheckBox("Simulate the instruments")
        self.simulated.setToolTip("The real drivers then talk to a rack inside this computer.")
        self.notes, self.untested, self.hazards = Notice("muted"), Notice("warning"), Notice("bad")
        self.devices, self.timing, self.tabs = _Devices(), TimingView(), SampleTabs()
        self._lay_out()
        self.profiles.currentIndexChanged.connect(self._show_choice)
        self.simulated.toggled.connect(self._show_choice)
        self.tabs.changed.connect(self.changed)
        self._list(_first_profile())

    def value(self) -> RackSetup:
        sample = self.tabs.value() if self.simulated.isChecked() else None
        return RackSetup(profile=self._choice(), simulated=sample)

    def set_value(self, value: RackSetup) -> None:
        self.tabs.set_value(value.simulated or SampleSetup())
        self.simulated.setChecked(value.simulated is not None)
        self._list(value.profile)

    def problems(self) -> list[str]:
        return self._faults + (self.tabs.problems() if self.simulated.isChecked() else [])

    def offer_molecules(self, names: Sequence[str]) -> None:
        self.tabs.offer_molecules(names)

    def _lay_out(self) -> None:
        actions = (self.edit_button, self.new_button, self.delete_button)
        self.column.addWidget(
            strip(QLabel("Profile"), self.profiles, *actions, None, self.simulated)
        )
        self.column.addWidget(self.hazards)
        self.column.addWidget(self.tabs, 1)
        test = strip(self.test_button, None)
        page = tab_page(self.notes, self.devices, test, self.untested, self.timing)
        self.tabs.insertTab(0, page, "Instruments")
        self.tabs.setCurrentIndex(0)

    def _choice(self) -> str | Profile:
        return self._choices[self.profiles.currentIndex()]

    def _list(self, chosen: str | Profile) -> None:
        """A setup may bring a profile of its own, or name one that is not on this computer."""
        self._choices = list(store.profile_names())
        if chosen not in self._choices:
            self._choices.append(chosen)
        with QSignalBlocker(self.profiles):
            self.profiles.clear()
            self.profiles.addItems([_title(choice) for choice in self._choices])
            self.profiles.setCurrentIndex(self._choices.index(chosen))
        self._show_choice()

    def _show_choice(self) -> None:
        choice, simulated = self._choice(), self.simulated.isChecked()
        try:
            self._profile = store.resolve(choice)
        except InputError as error:
            self._profile, self._faults = None, [str(error)]
            self.hazards.show_text(str(error))
        else:
            self._describe(self._profile, simulated=simulated)
        readable = self._profile is not None
        self.tabs.setVisible(readable)
        self.new_button.setEnabled(readable)
        self.edit_button.setEnabled(readable)
        self.delete_button.setEnabled(own_name(choice) in store.profile_names())
        self.test_button.setEnabled(not simulated)
        for index in range(1, self.tabs.count()):
            self.tabs.setTabVisible(index, simulated)
        self.changed.emit()

    def _describe(self, profile: Profile, *, simulated: bool) -> None:
        from chirpwise.instruments.composed import hazards
        from chirpwise.instruments.drivers import untested

        self._faults = list(hazards(profile))
        self.hazards.show_text("\n".join(self._faults))
        lacking = [place for place, device in profile.devices.items() if not device.address]
        if lacking and not simulated:
            self._faults.append(f"Edit the profile to give the address of: {', '.join(lacking)}.")
        self.notes.show_text(profile.notes)
        titles = ", ".join(untested(profile))
        self.untested.show_text(
            titles and f"These drivers have not met real hardware, so watch a first run: {titles}."
        )
        self.devices.show_profile(profile, simulated=simulated)
        self.timing.show_profile(profile)

    async def _edit(self, *, copy: bool) -> None:
        choice = self._choice()
        own = "" if copy else own_name(choice)
        name = own or (f"{choice} copy" if own_name(choice) else "My spectrometer")
        dialog = ProfileDialog(self, store.resolve(choice), name, own)
        if await tasks.run_dialog(dialog):
            saved = dialog.name.text().casefold()
            self._list(next(n for n in store.profile_names() if n.casefold() == saved))

    async def _delete(self) -> None:
        name = own_name(self._choice())
        question = f"Delete the profile “{name}”? Saved sessions keep their own copy of it."
        if await tasks.ask(self, question, "Delete"):
            store.delete_profile(name)
            self._list(_first_profile())

    async def _test(self) -> None:
        from chirpwise.instruments.composed import check_connections

        answers = self.devices.answers
        for answer in answers.values():
            answer.say("asking…", "muted")
        self.test_button.setEnabled(False)
        try:
            connections = await check_connections(store.resolve(self._choice()))
        finally:
            self.test_button.setEnabled(not self.simulated.isChecked())
        if self.devices.answers is answers:  # Otherwise another profile is on show by now.
            self.devices.show_answers(connections)


def _first_profile() -> str:
    return next(filter(own_name, store.profile_names()), "bench")


def _title(choice: str | Profile) -> str:
    if isinstance(choice, Profile):
        return "The one in this setup"
    return f"{choice} (example)" if store.is_built_in(choice) else choice
