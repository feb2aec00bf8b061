"""Changing the candidates of an open session."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QTabWidget, QVBoxLayout, QWidget

from chirpwise.backend.spectroscopy.candidate import Candidate
from chirpwise.gui.candidates.editor import CandidateEditor
from chirpwise.gui.candidates.preview import Conditions, PreviewPanel
from chirpwise.gui.parts.guarded import GuardedDialog
from chirpwise.gui.parts.layout import button, padded, row
from chirpwise.gui.theme import PlainLabel


class CandidatesDialog(GuardedDialog):
    def __init__(
        self,
        parent: QWidget | None,
        candidates: Sequence[Candidate],
        conditions: Conditions,
    ) -> None:
        super().__init__(parent, "Change the candidates", 960, 620)
        self._original = list(candidates)
        self._conditions = conditions
        self.editor = CandidateEditor()
        self.editor.set_candidates(candidates)
        self.editor.changed.connect(self._edited)
        self.preview = PreviewPanel()
        self.preview.changed.connect(self._advise)
        self.tabs = QTabWidget()
        self.tabs.addTab(padded(self.editor), "&Candidates")
        self.tabs.addTab(padded(self.preview), "&Lines in the band")
        self.advice = PlainLabel()
        self.ok = button(self, "Judge again", self.accept)
        self.ok.setDefault(True)
        footer = row(self.advice, button(self, "Cancel", self.reject), self.ok)
        footer.setStretch(0, 1)
        layout = QVBoxLayout(self)
        layout.addWidget(self.tabs)
        layout.addLayout(footer)
        self.editor.setFocus()
        self._edited()

    def candidates(self) -> list[Candidate]:
        return self.editor.candidates()

    def add_files(self, paths: Sequence[Path]) -> None:
        self.editor.add_files(paths)

    def _edited(self) -> None:
        self.edited = self.candidates() != self._original
        self.preview.show_lines(self.candidates(), self._conditions)
        self._advise()

    def _advise(self) -> None:
        problems = self.editor.problems() + self.preview.problems
        self.ok.setEnabled(not problems)
        if problems:
            self.advice.say(problems[0], "bad")
        elif self.preview.warnings:
            self.advice.say("\n".join(self.preview.warnings), "warning")
        else:
            self.advice.say("Everything measured so far is kept, and judged again.", "muted")
