"""The settings of a spectrometer that another package provides."""

import tomllib
from typing import Any

import tomlkit

from chirpwise.backend.setup.instrument import PluginSetup
from chirpwise.gui.form import ModelForm
from chirpwise.gui.form.special import NotesEditor
from chirpwise.gui.instrument.editors import SuggestingEditor
from chirpwise.gui.instrument.pane import Pane
from chirpwise.gui.theme import PlainLabel
from chirpwise.instruments.factory import PLUGIN_GROUP, plugin_names


class _OptionsEditor(NotesEditor):
    """TOML, because only the plug-in knows which options it has and of what types."""

    def value(self) -> Any:
        try:
            return tomllib.loads(super().value())
        except tomllib.TOMLDecodeError as error:
            self.complain((), f"Write one option a line, with text in quotes: {error}.")
            return {}

    def set_value(self, value: Any) -> None:
        super().set_value(tomlkit.dumps(value or {}))


class PluginPane(Pane):
    def __init__(self) -> None:
        super().__init__()
        names = plugin_names()
        self.form = ModelForm(
            PluginSetup,
            PluginSetup(name=names[0]) if names else None,
            exclude=["kind"],
            editors={
                "name": lambda look: SuggestingEditor(look, names),
                "options": lambda look: _OptionsEditor(look, 'port = "COM3"\naverages = 100'),
            },
        )
        self.form.changed.connect(self.changed)
        if not names:
            note = f"None is installed. A package offers one by an entry point in {PLUGIN_GROUP}."
            self.column.addWidget(PlainLabel(note, "warning"))
        self.column.addWidget(self.form)

    def value(self) -> PluginSetup:
        return self.form.value()

    def set_value(self, value: PluginSetup) -> None:
        self.form.set_value(value)

    def problems(self) -> list[str]:
        return self.form.problems()
