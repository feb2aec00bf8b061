"""Buttons, keys and arrangements of widgets, each in one call."""

from collections.abc import Callable, Coroutine
from inspect import iscoroutine
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QFrame,
    QGroupBox,
    QHBoxLayout,
    QInputDialog,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from chirpwise.gui.parts.guarded import start
from chirpwise.gui.tasks import run_dialog
from chirpwise.gui.theme import PlainLabel

Action = Callable[[], Coroutine[Any, Any, object] | object]


def act(owner: QWidget, action: Action) -> None:
    if iscoroutine(outcome := action()):
        start(owner, outcome)


def button(owner: QWidget, text: str, action: Action, tip: str = "") -> QPushButton:
    """A button for a function or a coroutine. Enter presses it only if it is made the default."""
    made = QPushButton(text, autoDefault=False)
    made.setToolTip(tip)
    made.clicked.connect(lambda: act(owner, action))
    return made


def on_key(widget: QWidget, keys: str, action: Action) -> None:
    """While `widget` has the keyboard, these keys, separated by spaces, do `action`."""
    shortcut = QShortcut(widget)
    shortcut.setKeys([QKeySequence(key) for key in keys.split()])
    shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
    shortcut.activated.connect(lambda: act(widget, action))


def row(*widgets: QWidget | None) -> QHBoxLayout:
    """Side by side, where None is a gap that takes the room that is left."""
    layout = QHBoxLayout()
    for widget in widgets:
        if widget is None:
            layout.addStretch(1)
        else:
            layout.addWidget(widget)
    return layout


def strip(*widgets: QWidget | None) -> QWidget:
    """A `row` as one widget."""
    holder, layout = QWidget(), row(*widgets)
    layout.setContentsMargins(0, 0, 0, 0)
    holder.setLayout(layout)
    return holder


def padded(widget: QWidget) -> QWidget:
    """With the usual margin around it, as on a tab."""
    holder = QWidget()
    QVBoxLayout(holder).addWidget(widget)
    return holder


def titled(title: str, *widgets: QWidget) -> QGroupBox:
    box = QGroupBox(title)
    column = QVBoxLayout(box)
    for widget in widgets:
        column.addWidget(widget)
    return box


def scrolling(*widgets: QWidget) -> QScrollArea:
    """The widgets in a column, which scrolls only where the screen is too small for them."""
    inside = QWidget()
    column = QVBoxLayout(inside)
    column.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        column.addWidget(widget)
    column.addStretch(1)
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(inside)
    return area


def heading(text: str = "", scale: float = 1.0) -> PlainLabel:
    label = PlainLabel(text, wrap=False)
    font = label.font()
    font.setBold(True)
    font.setPointSizeF(scale * font.pointSizeF())
    label.setFont(font)
    return label


async def ask_text(parent: QWidget, title: str, prompt: str, text: str = "") -> str:
    """A line of text, which is empty if the user cancels."""
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLabelText(prompt)
    dialog.setTextValue(text)
    return dialog.textValue().strip() if await run_dialog(dialog) else ""
