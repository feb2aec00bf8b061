"""Editors that a page picks by name, where the plain one for the type would be unclear."""

import re
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

from PySide6.QtWidgets import (
    QButtonGroup,
    QGroupBox,
    QLineEdit,
    QPlainTextEdit,
    QRadioButton,
    QVBoxLayout,
    QWidget,
)

from chirpwise.gui.form.editors import Editor, Location, NumberEditor, SteadyComboBox
from chirpwise.gui.form.fields import Look
from chirpwise.gui.form.numbers import format_number, parse_float
from chirpwise.gui.theme import PlainLabel

_LIMIT = re.compile(r"(above|at least|below|at most) (\d[\d\s]*(?:\.\d+)?)")


class ExplainedChoice(Editor):
    """A few choices, all in view, each with its name and a sentence on what it means."""

    is_wide = True

    def __init__(self, look: Look, title: str, choices: Mapping[Any, tuple[str, str]]) -> None:
        super().__init__(replace(look, label=title))
        self.buttons = {value: QRadioButton(name) for value, (name, _) in choices.items()}
        self._group = QButtonGroup(self)
        self.input = QGroupBox(title)
        column = QVBoxLayout(self.input)
        column.setSpacing(1)
        for value, button in self.buttons.items():
            meaning = PlainLabel(choices[value][1], "muted")
            meaning.setContentsMargins(22, 0, 0, 5)
            button.setAccessibleDescription(meaning.text())
            self._group.addButton(button)
            column.addWidget(button)
            column.addWidget(meaning)
        column.addWidget(self.notice)
        self._group.buttonToggled.connect(lambda _, on: self.changed.emit() if on else None)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 4)
        layout.addWidget(self.input)

    def value(self) -> Any:
        for value, button in self.buttons.items():
            if button.isChecked():
                return value
        self.complain((), "Choose one.")
        return None

    def set_value(self, value: Any) -> None:
        if value in self.buttons:
            self.buttons[value].setChecked(True)


class ScaledEditor(NumberEditor):
    """A number in the units that people think in, such as minutes for a field in seconds.

    `units` gives the size of each in the field's own unit, the smallest first.
    """

    def __init__(self, look: Look, units: Mapping[str, float], *, optional: bool = False) -> None:
        self._sizes = [Decimal(str(size)) for size in units.values()]
        self._untouched: dict[tuple[str, int], float] = {}
        self.unit = SteadyComboBox()
        self.unit.addItems(list(units))
        self.unit.setAccessibleName(f"Unit of {look.label}")
        only = next(iter(units)) if len(units) == 1 else ""
        tooltip = re.sub(r" ?Must be [^<]*", "", look.tooltip)
        super().__init__(replace(look, unit=only, tooltip=tooltip), parse_float, optional=optional)
        if only:
            self.unit.setParent(self)
            self.unit.hide()
        self.unit.currentIndexChanged.connect(self.changed)

    def complain(self, location: Location, message: str) -> None:
        def rescale(limit: re.Match[str]) -> str:
            return f"{limit[1]} {self._write(parse_float(limit[2]))}"

        super().complain(location, _LIMIT.sub(rescale, message))

    def set_value(self, value: Any) -> None:
        whole = [i for i, size in enumerate(self._sizes) if value and not value % float(size)]
        self.unit.setCurrentIndex(max(whole, default=0))
        super().set_value(value)
        self._untouched = {(self.input.text(), self.unit.currentIndex()): value}

    def _arrange(self, line: QLineEdit, *after: QWidget) -> None:
        super()._arrange(line, *([self.unit] if len(self._sizes) > 1 else []))

    def _read(self, text: str) -> Any:
        """Scaling there and back can change the last digit, so an untouched value is kept."""
        unit = self.unit.currentIndex()
        scaled = float(Decimal(repr(parse_float(text))) * self._sizes[unit])
        return self._untouched.get((text, unit), scaled)

    def _write(self, value: Any) -> str:
        return format_number(float(Decimal(repr(value)) / self._sizes[self.unit.currentIndex()]))


class NotesEditor(Editor):
    """Free text. Qt rewrites line ends and odd spaces, so untouched text is kept as it came."""

    input: QPlainTextEdit

    def __init__(self, look: Look, placeholder: str = "") -> None:
        super().__init__(look)
        self._untouched: dict[str, str] = {}
        self.lay_out_row(QPlainTextEdit(tabChangesFocus=True), fill=True)
        self.input.setPlaceholderText(placeholder)
        self.input.textChanged.connect(self.changed)

    def value(self) -> str:
        text = self.input.toPlainText()
        return self._untouched.get(text, text)

    def set_value(self, value: Any) -> None:
        self.input.setPlainText(value or "")
        self._untouched = {self.input.toPlainText(): value or ""}
