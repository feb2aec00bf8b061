"""The editors of single values."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QVBoxLayout,
    QWidget,
)

from chirpwise.backend.errors import InputError
from chirpwise.gui.form.fields import Look
from chirpwise.gui.form.numbers import format_number
from chirpwise.gui.parts.layout import button
from chirpwise.gui.parts.notice import Notice
from chirpwise.gui.tasks import choose_files

Location: TypeAlias = tuple[int | str, ...]


class Editor(QWidget):
    """Edits one value, and shows beside it what is wrong with it."""

    changed = Signal()
    input: QWidget
    """The widget that takes the keyboard."""
    is_wide = False
    """Whether it takes a whole row, with its own title, rather than standing beside a label."""

    def __init__(self, look: Look) -> None:
        super().__init__()
        self.look = look
        self.notice = Notice("bad")

    def value(self) -> Any:
        """The value for pydantic to check. What cannot be read is complained of and gives None."""
        raise NotImplementedError

    def set_value(self, value: Any) -> None:
        raise NotImplementedError

    def hint(self, text: str) -> None:
        """Advice that stands where a complaint would."""
        self.notice.set_hint(text)

    def parts(self) -> Mapping[int | str, "Editor"]:
        """The editors inside this one, by their step in the location of a pydantic error."""
        return {}

    def complain(self, location: Location, message: str) -> None:
        """Show `message` at the innermost editor that it concerns, unless that shows one."""
        if location and (part := self.parts().get(location[0])):
            part.complain(location[1:], message)
        elif not self.notice.message:
            self.notice.show_text(message)

    def clear_complaints(self) -> None:
        self.notice.show_text("")
        for part in self.parts().values():
            part.clear_complaints()

    def complaints(self) -> Iterator[str]:
        """Each message shown in this editor, after the labels that lead to it."""
        own = [self.notice.message] if self.notice.message else []
        inner = [text for part in self.parts().values() for text in part.complaints()]
        for text in own + inner:
            yield f"{self.look.label}: {text}" if self.look.label else text

    def lay_out_row(self, *widgets: QWidget, fill: bool = False) -> None:
        """The widgets, then the unit and the complaint, which goes below if they fill the row."""
        self.input = widgets[0]
        self.input.setAccessibleName(self.look.label)
        self.setFocusProxy(self.input)
        self.setToolTip(self.look.tooltip)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        row = QHBoxLayout()
        row.setSpacing(6)
        column.addLayout(row)
        for widget in widgets:
            row.addWidget(widget)
        if self.look.unit:
            row.addWidget(QLabel(self.look.unit))
        if fill:
            column.addWidget(self.notice)
        else:
            row.addWidget(self.notice, 100)
            row.addStretch(1)


class TextEditor(Editor):
    """A line of text. When it is `optional`, an empty line is None."""

    input: QLineEdit

    def __init__(self, look: Look, *, optional: bool = False) -> None:
        super().__init__(look)
        self._optional = optional
        line = QLineEdit(placeholderText=look.placeholder or ("not set" if optional else ""))
        line.textChanged.connect(self.changed)
        self._arrange(line)

    def value(self) -> Any:
        text = self.input.text().strip()
        if self._optional and not text:
            return None
        try:
            return self._read(text)
        except InputError as error:
            self.complain((), str(error))
            return None

    def set_value(self, value: Any) -> None:
        self.input.setText("" if value is None else self._write(value))
        self.input.setCursorPosition(0)

    def _arrange(self, line: QLineEdit) -> None:
        self.lay_out_row(line, fill=True)

    def _read(self, text: str) -> Any:
        return text

    def _write(self, value: Any) -> str:
        return str(value)


class NumberEditor(TextEditor):
    """Not a spin box, which rounds to fixed decimals, swallows keys and turns with the wheel."""

    def __init__(self, look: Look, parse: Callable[[str], float], *, optional: bool) -> None:
        super().__init__(look, optional=optional)
        self._parse = parse

    def _arrange(self, line: QLineEdit, *after: QWidget) -> None:
        line.setFixedWidth(line.fontMetrics().horizontalAdvance("0" * 14))
        self.lay_out_row(line, *after)

    def _read(self, text: str) -> Any:
        return self._parse(text)

    def _write(self, value: Any) -> str:
        return format_number(value)


class PathEditor(TextEditor):
    """The path of a file to read."""

    def _arrange(self, line: QLineEdit) -> None:
        self.lay_out_row(line, button(self, "Browse…", self._browse), fill=True)

    def _read(self, text: str) -> Any:
        return Path(text.strip('"')) if text else None

    async def _browse(self) -> None:
        for path in await choose_files(self, self.look.label, many=False, folder=self.value()):
            self.set_value(path)


class SwitchEditor(Editor):
    input: QCheckBox

    def __init__(self, look: Look) -> None:
        super().__init__(look)
        self.lay_out_row(QCheckBox())
        self.input.toggled.connect(self.changed)

    def value(self) -> bool:
        return self.input.isChecked()

    def set_value(self, value: Any) -> None:
        self.input.setChecked(bool(value))


class SteadyComboBox(QComboBox):
    """Lets the wheel scroll the page, so that passing over a choice never changes it."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class ChoiceEditor(Editor):
    """One of a few values. A choice with no default starts empty, so that the user must make it."""

    input: SteadyComboBox

    def __init__(self, look: Look, choices: Mapping[Any, str]) -> None:
        super().__init__(look)
        self._values = list(choices)
        self.lay_out_row(SteadyComboBox())
        self.input.setPlaceholderText("Choose…")
        self.input.addItems(list(choices.values()))
        self.input.currentIndexChanged.connect(self.changed)

    def value(self) -> Any:
        if self.input.currentIndex() < 0:
            self.complain((), "Choose one.")
            return None
        return self._values[self.input.currentIndex()]

    def set_value(self, value: Any) -> None:
        self.input.setCurrentIndex(self._values.index(value) if value in self._values else -1)
