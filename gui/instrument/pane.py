"""What the settings of every kind of instrument have in common."""

from collections.abc import Mapping, Sequence
from typing import Any, Generic, TypeVar

from pydantic import BaseModel
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget, QVBoxLayout, QWidget

from chirpwise.gui.form import ModelForm
from chirpwise.gui.parts.layout import padded, scrolling

Model = TypeVar("Model", bound=BaseModel)


class Pane(QWidget):
    """Edits one kind of `InstrumentSetup`. `value` needs a pane with no problems."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)

    def value(self) -> Any:
        raise NotImplementedError

    def set_value(self, value: Any) -> None:
        raise NotImplementedError

    def problems(self) -> list[str]:
        raise NotImplementedError

    def offer_molecules(self, names: Sequence[str]) -> None:
        """The candidates, for a pane that fills a simulated cell."""


class TabbedForm(QTabWidget, Generic[Model]):
    """One model, with its fields shared out among tabs. No rule may join two tabs' fields."""

    changed = Signal()

    def __init__(
        self, model: type[Model], tabs: Mapping[str, Sequence[str]], editors: Any = None
    ) -> None:
        super().__init__()
        self._model, self._fields = model, tabs
        self.forms = {
            title: ModelForm(model, fields=fields, editors=editors)
            for title, fields in tabs.items()
        }
        for title, form in self.forms.items():
            self.addTab(tab_page(form), title)
            form.changed.connect(self.changed)

    def value(self) -> Model:
        return self._model(
            **{
                name: getattr(form.value(), name)
                for title, form in self.forms.items()
                for name in self._fields[title]
            }
        )

    def set_value(self, value: Model) -> None:
        for form in self.forms.values():
            form.set_value(value)

    def problems(self) -> list[str]:
        return [
            f"{title}: {text}" for title, form in self.forms.items() for text in form.problems()
        ]


def tab_page(*widgets: QWidget) -> QWidget:
    area = scrolling(*widgets)
    for layer in (area.viewport(), area.widget()):  # Let the tab's own colour through.
        if layer:
            layer.setAutoFillBackground(False)
    return padded(area)
