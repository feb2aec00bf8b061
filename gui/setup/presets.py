"""Setups that are ready-made: demos, the user's presets, and past sessions."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from chirpwise.backend.session import SUFFIX, recent_sessions
from chirpwise.backend.session.presets import preset_names, preset_path, remove_preset, save_preset
from chirpwise.backend.setup.loading import demo_names, demo_path
from chirpwise.backend.spectrometer import Capabilities
from chirpwise.gui import words
from chirpwise.gui.parts.layout import act, ask_text
from chirpwise.gui.setup.checking import Draft
from chirpwise.gui.tasks import ask, choose_files, with_progress


class LoadMenu(QMenu):
    chosen = Signal(object)
    """With the path of a setup file or of a session."""

    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner)
        self._owner = owner
        self.aboutToShow.connect(self._fill)

    def _fill(self) -> None:
        for menu in self.findChildren(QMenu):
            menu.deleteLater()
        self.clear()
        presets, load = preset_names(), self.chosen.emit
        self._branch("&Preset", ((name, partial(load, preset_path(name))) for name in presets))
        self._branch("&Demo", ((words.demo(n), partial(load, demo_path(n))) for n in demo_names()))
        self._branch("&Repeat a session", ((p.stem, partial(load, p)) for p in recent_sessions()))
        self.addAction("Another session or setup &file…", lambda: act(self._owner, self._browse))
        self.addSeparator()
        self._branch("De&lete a preset", ((name, partial(self._delete, name)) for name in presets))

    def _branch(self, title: str, entries: Iterable[tuple[str, Callable[[], object]]]) -> None:
        menu = QMenu(title, self)
        self.addMenu(menu)
        for text, action in entries:
            menu.addAction(text.replace("&", "&&"), partial(act, self._owner, action))
        menu.setEnabled(not menu.isEmpty())

    async def _browse(self) -> None:
        kinds = f"Sessions and setups (*{SUFFIX} *.toml)"
        paths: list[Path] = await choose_files(self._owner, "Load a setup", kinds, many=False)
        if paths:
            self.chosen.emit(paths[0])

    async def _delete(self, name: str) -> None:
        if await ask(self._owner, f"Delete the preset {name}?", "Delete"):
            remove_preset(name)


async def save_as_preset(parent: QWidget, draft: Draft, capabilities: Capabilities) -> str:
    """Ask for a name, and give it once the preset is saved. It is empty if the user cancels."""
    name = await ask_text(parent, "Save as a preset", "A name for this setup and its candidates:")
    if not name:
        return ""
    exists = name.casefold() in map(str.casefold, preset_names())  # as Windows compares names
    if exists and not await ask(parent, f"There is already a preset called {name}.", "Replace"):
        return ""
    await with_progress(
        parent,
        "Saving the preset",
        lambda _: save_preset(name, draft.setup, draft.candidates, capabilities),
    )
    return name
