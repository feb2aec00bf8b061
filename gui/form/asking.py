"""A small dialog that asks for a few numbers, read as every other form reads them."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field, create_model
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QVBoxLayout, QWidget

from chirpwise.gui.form.model_form import ModelForm
from chirpwise.gui.parts.layout import button, row
from chirpwise.gui.tasks import run_dialog
from chirpwise.gui.theme import PlainLabel


async def ask_numbers(
    parent: QWidget,
    title: str,
    prompt: str,
    defaults: Mapping[str, float],
    limits: tuple[float, float],
) -> list[float]:
    """Empty if the user cancels. A name such as `from_mhz` gives the label and the unit."""
    low, high = limits
    fields: dict[str, Any] = {
        name: (float, Field(min(max(round(value, 3), low), high), ge=low, le=high))
        for name, value in defaults.items()
    }
    dialog, form = QDialog(parent), ModelForm(create_model("Numbers", **fields))
    dialog.setWindowTitle(title)
    dialog.setMinimumWidth(dialog.fontMetrics().horizontalAdvance("0" * 60))
    ok = button(dialog, "OK", dialog.accept)
    ok.setDefault(True)
    form.changed.connect(lambda: ok.setEnabled(not form.problems()))
    column = QVBoxLayout(dialog)
    column.addWidget(PlainLabel(prompt))
    column.addWidget(form)
    column.addLayout(row(None, button(dialog, "Cancel", dialog.reject), ok))
    form.editor(next(iter(defaults))).setFocus(Qt.FocusReason.TabFocusReason)  # which selects it
    return list(form.value().model_dump().values()) if await run_dialog(dialog) else []
