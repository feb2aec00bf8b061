"""Trying the setup on the simulator, for an estimate of the time."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from chirpwise.backend.run import rehearse
from chirpwise.backend.setup.sample import SampleSetup
from chirpwise.gui.form import ModelForm
from chirpwise.gui.parts.layout import button, row
from chirpwise.gui.setup.checking import Findings
from chirpwise.gui.tasks import with_progress
from chirpwise.gui.theme import PlainLabel
from chirpwise.instruments.factory import connect

_OFFER = "A rehearsal runs this setup a few times on the simulator. It touches no instrument."


class RehearsalPanel(QWidget):
    """An estimate stays in view only as long as the setup that it was made for."""

    def __init__(self) -> None:
        super().__init__()
        self._findings: Findings | None = None
        self._running = False
        self.form = ModelForm(SampleSetup, fields=["strength"])
        self.form.changed.connect(self._reset)
        self.button = button(self, "&Rehearse", self._rehearse)
        self.answer = PlainLabel()
        top = row(self.form, self.button)
        top.setStretch(0, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(top)
        column.addWidget(self.answer)
        self._reset()

    def offer(self, findings: Findings | None) -> None:
        """`findings` are those of a setup that can run, or None."""
        before, self._findings = self._subject(), findings
        if findings and self._subject() != before:
            sample = findings.draft.setup.simulated_sample
            self.form.setEnabled(sample is None)  # A simulated sample has its own strength.
            self.form.editor("strength").hint(
                "As on the Instrument page." if sample else "A guess."
            )
            if sample:
                self.form.set_value(sample)
        if self._subject() != before:
            self._reset()

    def _subject(self) -> object:
        if self._findings is None:
            return None
        draft = self._findings.draft
        return draft.setup, draft.candidates

    def _reset(self) -> None:
        limits = self._findings and self._findings.capabilities
        if not limits:
            self.answer.say("You can rehearse on the simulator once the setup is valid.", "muted")
        elif limits.recorded_shots is not None:
            self.answer.say("A recording takes no instrument time.", "muted")
        else:
            self.answer.say(_OFFER, "muted")
        possible = self.answer.text() == _OFFER and not self.form.problems()
        self.button.setEnabled(possible and not self._running)

    async def _rehearse(self) -> None:
        assert self._findings is not None
        draft, limits = self._findings.draft, self._findings.capabilities
        assert limits is not None
        subject, strength = self._subject(), self.form.value().strength
        self._running = True
        self._reset()
        try:
            outcome = await with_progress(
                self,
                "Rehearsing on the simulator",
                lambda progress: rehearse(
                    draft.setup, draft.candidates, limits, connect, progress, strength
                ),
            )
        finally:
            self._running = False
            self._reset()
        if subject == self._subject():
            self.answer.say(outcome.summary)
