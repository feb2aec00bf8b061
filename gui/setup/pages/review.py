"""The last step: the file, every problem in one list, and a rehearsal."""

from typing import Any

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QLabel

from chirpwise.backend.setup.model import Setup
from chirpwise.gui.parts.layout import titled
from chirpwise.gui.setup.checking import Findings
from chirpwise.gui.setup.checklist import Checklist
from chirpwise.gui.setup.destination import Destination
from chirpwise.gui.setup.pages.page import Page
from chirpwise.gui.setup.rehearsal import RehearsalPanel
from chirpwise.gui.theme import PlainLabel


class ReviewPage(Page):
    title = "File and review"
    question = "Where should the session be kept, and is everything in order?"

    def __init__(self) -> None:
        super().__init__()
        self.destination = Destination()
        self.destination.changed.connect(self.changed)
        self.size_label = PlainLabel(tone="muted")
        self.checklist = Checklist()
        self.rehearsal = RehearsalPanel()
        self.column.addWidget(titled("File", self.destination, self.size_label))
        self.column.addWidget(QLabel("Checks"))
        self.column.addWidget(self.checklist, 1)
        self.column.addWidget(titled("How long will it take?", self.rehearsal))

    def show_setup(self, setup: Setup) -> None:
        """A setup names no file, so that repeating it cannot aim at an old session."""

    def fields(self) -> dict[str, Any]:
        return {}

    def problems(self) -> list[str]:
        return self.destination.problems()

    def summary(self) -> str:
        return self.destination.path().stem

    def show_findings(self, findings: Findings | None) -> None:
        sentences = ["Every visit is saved as it is made, and no file is ever overwritten."]
        if findings and findings.most_bytes is not None:
            sentences.append(f"Expect up to about {_size(findings.most_bytes)}.")
        if findings and findings.free_bytes is not None:
            sentences.append(f"{_size(findings.free_bytes)} is free.")
        self.size_label.say(" ".join(sentences), "muted")


def _size(count: int) -> str:
    return QLocale.c().formattedDataSize(count, 0, QLocale.DataSizeFormat.DataSizeSIFormat)
