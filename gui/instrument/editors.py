"""Editors for names that come from a list, but need not be on it."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QSizePolicy

from chirpwise.gui.form.editors import Editor, SteadyComboBox
from chirpwise.gui.form.fields import Look


class SuggestingEditor(Editor):
    """A line of text with a list of suggestions."""

    input: SteadyComboBox

    def __init__(self, look: Look, suggestions: Sequence[str] = ()) -> None:
        super().__init__(look)
        box = SteadyComboBox()
        box.setEditable(True)
        box.setInsertPolicy(box.InsertPolicy.NoInsert)
        box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.setMinimumContentsLength(16)
        box.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        box.editTextChanged.connect(self.changed)
        self.lay_out_row(box, fill=True)
        self.suggest(suggestions)

    def suggest(self, suggestions: Sequence[str]) -> None:
        text = self.input.currentText()
        with QSignalBlocker(self.input):
            self.input.clear()
            self.input.addItems(list(suggestions))
            self.input.setCurrentIndex(-1)
            self.input.setEditText(text)

    def value(self) -> str:
        return self.input.currentText().strip()

    def set_value(self, value: Any) -> None:
        self.input.setEditText(value or "")
