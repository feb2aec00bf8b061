"""The folder and the name of a new session file."""

import re
from datetime import date
from pathlib import Path

from platformdirs import user_documents_path
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QLineEdit, QWidget

from chirpwise.backend.home import user_folder
from chirpwise.backend.session import SUFFIX, recent_sessions
from chirpwise.gui.parts.layout import button
from chirpwise.gui.tasks import choose_folder, unused

_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f]')
"""What Windows refuses in a name. Sessions travel, so no system gets to use these."""


class Destination(QWidget):
    """Not a Save dialog, which would offer to replace a session that is never replaced."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.name, self.folder = QLineEdit(), QLineEdit()
        self.name.setToolTip("The file holds everything: the setup, the candidates and the data.")
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        for place, (text, line) in enumerate((("Fil&e name", self.name), ("Folder", self.folder))):
            label = QLabel(text)
            label.setBuddy(line)
            grid.addWidget(label, place, 0)
            grid.addWidget(line, place, 1)
            line.textChanged.connect(self.changed)
        self.browse_button = button(self, "Browse…", self._browse)
        grid.addWidget(QLabel(SUFFIX), 0, 2)
        grid.addWidget(self.browse_button, 1, 2)
        self.set_path(unused(_usual_folder(), f"{date.today()} session", SUFFIX))

    def path(self) -> Path:
        name = self.name.text().strip()
        return self._folder() / (name if name.lower().endswith(SUFFIX) else name + SUFFIX)

    def set_path(self, path: Path) -> None:
        self.folder.setText(str(path.absolute().parent))
        self.name.setText(path.name.removesuffix(SUFFIX))

    def problems(self) -> list[str]:
        """What shows without a look at the disk."""
        problems = []
        if not self.name.text().strip().lower().removesuffix(SUFFIX):
            problems.append("Give the file a name.")
        if forbidden := _FORBIDDEN.search(self.name.text()):
            problems.append(f"A file's name cannot hold {forbidden[0]!r}.")
        if not self._folder().is_absolute() or "\0" in self.folder.text():
            problems.append("Choose a folder, or type its whole path.")
        return problems

    def _folder(self) -> Path:
        return Path(self.folder.text().strip().strip('"'))

    async def _browse(self) -> None:
        if folder := await choose_folder(self, "Folder for the session"):
            self.folder.setText(str(folder))


def _usual_folder() -> Path:
    """That of the last session, unless it was a demo, which is kept out of sight."""
    hidden = user_folder().resolve()
    recent = [path.parent for path in recent_sessions() if not path.is_relative_to(hidden)]
    folders = [*recent, user_documents_path()]
    return next((folder for folder in folders if folder.is_dir()), Path.home())
