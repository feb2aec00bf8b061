"""The little that judging recorded spectra needs besides them and the candidates."""

from typing import Any

from chirpwise.gui.parts.layout import titled
from chirpwise.gui.setup.checklist import Checklist
from chirpwise.gui.setup.destination import Destination
from chirpwise.gui.setup.pages.sample import SamplePage
from chirpwise.gui.setup.pages.stopping import confidence_form


class JudgingPage(SamplePage):
    title = "Sample and file"

    def __init__(self) -> None:
        self.confidence, self.destination = confidence_form(), Destination()
        self.checklist = Checklist()
        super().__init__(self.confidence, titled("File", self.destination))
        self.form.align_with(self.confidence)
        self.form.editor("notes").input.setMaximumHeight(3 * self.fontMetrics().height() + 12)
        self.checklist.setMaximumHeight(7 * self.fontMetrics().height())
        self.column.addWidget(self.checklist)
        self.column.setStretch(0, 1)
        self.confidence.changed.connect(self.changed)
        self.destination.changed.connect(self.changed)

    def fields(self) -> dict[str, Any]:
        return super().fields() | {"stopping": self.confidence.value()}

    def problems(self) -> list[str]:
        return super().problems() + self.confidence.problems() + self.destination.problems()
