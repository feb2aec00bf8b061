"""The editor of an instrument profile."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QHBoxLayout, QLabel, QLineEdit, QVBoxLayout, QWidget

from chirpwise.backend.setup.profile import Profile, devices, store
from chirpwise.gui import tasks, words
from chirpwise.gui.form.editors import ChoiceEditor, Editor
from chirpwise.gui.form.fields import Look
from chirpwise.gui.form.special import NotesEditor
from chirpwise.gui.instrument.editors import SuggestingEditor
from chirpwise.gui.instrument.pane import TabbedForm
from chirpwise.gui.instrument.timing import TimingView
from chirpwise.gui.parts.guarded import GuardedDialog
from chirpwise.gui.parts.layout import button, strip
from chirpwise.gui.theme import PlainLabel

_TABS = {
    "General": ["notes", "band_mhz", "reference_mhz", "retune_s", "timeout_s", "visa_library"],
    "Instruments": ["chirp_source", "digitizer", "pulse_generator"],
    "Transmitter": ["transmitter"],
    "Receiver": ["receiver"],
    "Chirp and FID": ["chirp", "fid"],
    "Timing": ["timing"],
}
_ROLES: dict[type[devices.Device], devices.Role] = {
    devices.ChirpSourceSettings: "chirp_source",
    devices.DigitizerSettings: "digitizer",
    devices.PulseGeneratorSettings: "pulse_generator",
    devices.SynthesizerLo: "synthesizer",
}


class ProfileDialog(GuardedDialog):
    """Saves the profile when it is accepted. `own_name` is the saved profile that it edits.

    A profile with hazards can be saved, so that no typing is lost. It cannot be run.
    """

    def __init__(self, parent: QWidget, profile: Profile, name: str, own_name: str = "") -> None:
        super().__init__(parent, "Instrument profile", 1080, 640)
        self._own_name, self._original = own_name, profile
        self.name = QLineEdit(name)
        self.name.setAccessibleName("Name")
        self.form = TabbedForm(Profile, _TABS, _editors())
        self.form.set_value(profile)
        self.timing = TimingView()
        self.verdict = PlainLabel()
        self.found = PlainLabel(tone="muted")
        self.find_button = button(
            self,
            "Find instruments",
            self._discover,
            "Ask the network and this computer's ports which instruments are there.",
        )
        self.save_button = button(self, "Save", self._save)
        self.cancel_button = button(self, "Cancel", self.reject)
        self._lay_out()
        self.form.changed.connect(self._check)
        self._check()

    def _lay_out(self) -> None:
        self.form.forms["General"].editor("notes").setMaximumHeight(5 * self.fontMetrics().height())
        self.timing.plot.setMouseEnabled(x=True, y=False)
        self.timing.setToolTip("Turn the wheel to zoom in on the edges.")
        side = QVBoxLayout()
        side.addWidget(self.timing)
        side.addWidget(self.verdict)
        side.addStretch(1)
        side.addWidget(self.found)
        middle = QHBoxLayout()
        middle.addWidget(self.form, 11)
        middle.addLayout(side, 9)
        column = QVBoxLayout(self)
        column.addWidget(strip(QLabel("Name"), self.name))
        column.addLayout(middle, 1)
        column.addWidget(strip(self.find_button, None, self.cancel_button, self.save_button))

    def _check(self) -> None:
        from chirpwise.instruments.composed import hazards

        problems = self.form.problems()
        self.edited = bool(problems) or self.form.value() != self._original
        self.save_button.setEnabled(not problems)
        if not problems:
            self.timing.show_profile(self.form.value())
        if faults := problems or hazards(self.form.value()):
            self.verdict.say(words.first_few(["It cannot be run yet.", *faults], 5, "\n• "), "bad")
        else:
            self.verdict.say("The timing, levels and frequencies pass every check.", "good")

    async def _discover(self) -> None:
        from chirpwise.instruments import visa

        library = self.form.forms["General"].editor("visa_library").value()
        self.find_button.setEnabled(False)
        try:
            addresses = await tasks.with_progress(
                self, "Looking for instruments…", lambda _: visa.discover(library)
            )
        finally:
            self.find_button.setEnabled(True)
        for editor in self.findChildren(SuggestingEditor):
            editor.suggest(addresses)
        self.found.say(
            f"Found {words.first_few(addresses)}. Each address box now lists them."
            if addresses
            else "No instrument answered. One on a plain socket never does: type its address.",
            "muted",
        )

    async def _save(self) -> None:
        name = self.name.text().strip()
        if await save_as(self, name, self.form.value(), self._own_name):
            self.name.setText(name)
            self.accept()


async def save_as(parent: QWidget, name: str, profile: Profile, own_name: str = "") -> bool:
    """Save it, unless that would replace another profile and the user declines."""
    others = {each.casefold() for each in store.profile_names() if not store.is_built_in(each)}
    taken = name.casefold() in others - {own_name.casefold()}
    if taken and not await tasks.ask(parent, f"Replace the profile “{name}”?", "Replace"):
        return False
    store.save_profile(name, profile)
    return True


def own_name(profile: str | Profile) -> str:
    """The name under which changes to it are saved; none if it is built in or has no name."""
    return profile if isinstance(profile, str) and not store.is_built_in(profile) else ""


def _editors() -> dict[Any, Callable[[Look], Editor]]:
    from chirpwise.instruments.drivers import models

    editors: dict[Any, Callable[[Look], Editor]] = {"notes": NotesEditor}
    for device, role in _ROLES.items():
        titles = {name: driver.title for name, driver in models(role).items()}
        editors[device, "model"] = partial(ChoiceEditor, choices=titles)
        editors[device, "address"] = SuggestingEditor
    return editors
