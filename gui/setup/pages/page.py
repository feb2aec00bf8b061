"""What every step of the setup has in common."""

from typing import Any, NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from chirpwise.backend.setup.model import Setup
from chirpwise.gui.form import ModelForm
from chirpwise.gui.parts.layout import scrolling
from chirpwise.gui.theme import Tone


class Page(QWidget):
    """Edits some fields of a `Setup`. `fields` and `summary` need a page with no problems."""

    changed = Signal()
    title: str
    question: str
    """What the page asks, for its heading."""

    def __init__(self) -> None:
        super().__init__()
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)

    def show_setup(self, setup: Setup) -> None:
        raise NotImplementedError

    def fields(self) -> dict[str, Any]:
        raise NotImplementedError

    def problems(self) -> list[str]:
        raise NotImplementedError

    def summary(self) -> str:
        """The page's answer in a few words, for the list of steps."""
        raise NotImplementedError


class Remark(NamedTuple):
    """Something to tell the user about a page. One with the tone `bad` blocks the session."""

    page: Page
    text: str
    tone: Tone = "bad"


class SectionPage(Page):
    """A page that is one form, for the section of the setup with this `name`."""

    def __init__(self, name: str, form: ModelForm[Any], *below: QWidget) -> None:
        super().__init__()
        self._name = name
        self.form = form
        form.changed.connect(self._edited)
        self.column.addWidget(scrolling(form, *below))

    def show_setup(self, setup: Setup) -> None:
        self.form.set_value(getattr(setup, self._name))
        self._adapt()

    def fields(self) -> dict[str, Any]:
        return {self._name: self.form.value()}

    def problems(self) -> list[str]:
        return self.form.problems()

    def _adapt(self) -> None:
        """Bring what depends on the form up to date."""

    def _edited(self) -> None:
        self._adapt()
        self.changed.emit()
