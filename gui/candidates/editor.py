"""The list of a session's candidates, beside the library that it draws on."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QHBoxLayout, QPlainTextEdit, QVBoxLayout, QWidget

from chirpwise.backend.errors import InputError
from chirpwise.backend.formats import CANDIDATE_SUFFIXES, candidate_files, read_candidates
from chirpwise.backend.inference.identifier import MOST_CANDIDATES
from chirpwise.backend.spectroscopy.candidate import Candidate
from chirpwise.gui import words
from chirpwise.gui.candidates.constants import ConstantsDialog
from chirpwise.gui.candidates.describe import BASIS, NAME, UNCERTAINTY, details
from chirpwise.gui.candidates.library import LibraryPanel, save_to_library
from chirpwise.gui.candidates.merging import merge
from chirpwise.gui.candidates.table import DRAGGED, CandidateTable
from chirpwise.gui.parts.guarded import start
from chirpwise.gui.parts.intake import Intake, read_all, take
from chirpwise.gui.parts.layout import ask_text, button, heading, on_key, row
from chirpwise.gui.tasks import Progress, run_dialog
from chirpwise.gui.theme import PlainLabel

_KINDS = (
    "Pickett .cat files; CDMS, JPL and Splatalogue downloads; tables of lines or constants; "
    "Gaussian and ORCA outputs"
)


class CandidateEditor(QWidget):
    """Emits `changed` when the user changes the list, and when reading starts or ends."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._candidates: list[Candidate] = []
        self._history: list[list[Candidate]] = []
        self.intake = Intake(self, "candidates", CANDIDATE_SUFFIXES, _read_files, self.add)
        self.intake.changed.connect(self.changed)
        self.library = LibraryPanel()
        self.library.chosen.connect(self.add)
        self.title = heading()
        self.table = CandidateTable("Candidates", [NAME, BASIS, UNCERTAINTY])
        self.table.when_empty = (
            f"Add molecules from the library, type constants, or drop files here:\n\n{_KINDS}."
        )
        self.table.doubleClicked.connect(lambda: start(self, self._edit()))
        on_key(self.table, "Del Backspace", self._remove)
        on_key(self.table, "F2", self._edit)
        self.details = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.details.setAccessibleName("Details of the selected molecule")
        self.details.setPlaceholderText("Select a molecule to see its constants and its source.")
        self.details.setFixedHeight(3 * self.fontMetrics().lineSpacing() + 14)
        self.status = PlainLabel()
        self._lay_out()
        for table in (self.table, self.library.table):
            table.selectionModel().selectionChanged.connect(lambda *_, t=table: self._describe(t))
        self.setFocusProxy(self.library.search)
        self.set_candidates([])

    def candidates(self) -> list[Candidate]:
        return list(self._candidates)

    def set_candidates(self, candidates: Sequence[Candidate]) -> None:
        self._history.clear()
        self._show(list(candidates), "")

    def problems(self) -> list[str]:
        return self.intake.problems() or ([] if self._candidates else ["Add a candidate."])

    def add(self, candidates: Iterable[Candidate]) -> None:
        merged = merge(self._candidates, candidates)
        if merged.added:
            self._change(self._candidates + merged.added, merged.summary())
            self.table.select(merged.added[-1])
        else:
            self.status.say(merged.summary(), "muted")

    def add_files(self, paths: Sequence[Path]) -> None:
        """Read files and folders in the background, and add what they hold."""
        self.intake.add_files(paths)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasFormat(DRAGGED):
            take(event)

    def dropEvent(self, event: QDropEvent) -> None:
        if not self.library.geometry().contains(event.position().toPoint()):
            take(event)
            self.add(self.library.table.selected())

    def _lay_out(self) -> None:
        self.type_button = button(self, "&Type constants…", self._type, "A, B, C and the dipole")
        self.edit_button = button(self, "&Edit…", self._edit, "Change its name or constants (F2)")
        self.save_button = button(self, "Sa&ve to library", self._save, "Keep for other sessions")
        self.remove_button = button(self, "&Remove", self._remove, "Take out of this list (Del)")
        self.undo_button = button(self, "&Undo", self._undo, "Take back the last change (Ctrl+Z)")
        on_key(self, "Ctrl+Z", self.undo_button.click)
        own = QVBoxLayout()
        own.addWidget(self.title)
        own.addLayout(row(*self.intake.buttons, self.type_button, None))
        own.addWidget(self.table)
        own.addLayout(
            row(self.edit_button, self.save_button, self.remove_button, None, self.undo_button)
        )
        sides = QHBoxLayout()
        sides.setSpacing(18)
        own.setSpacing(6)
        sides.addWidget(self.library, 4)
        sides.addLayout(own, 5)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(sides, 1)
        for widget in (self.details, self.status, self.intake.refusals):
            layout.addWidget(widget)

    def _change(self, candidates: list[Candidate], message: str) -> None:
        self._history.append(self._candidates)
        self._show(candidates, message)
        self.changed.emit()

    def _show(self, candidates: list[Candidate], message: str) -> None:
        self._candidates = candidates
        self.table.show_rows(candidates)
        self.title.setText(f"Candidates ({len(candidates):,})" if candidates else "Candidates")
        self.status.say(message, "muted")
        self.undo_button.setEnabled(bool(self._history))
        self._describe(self.table)

    def _describe(self, table: CandidateTable) -> None:
        selected, own = table.selected(), self.table.selected()
        several = f"{len(selected):,} selected." if selected else ""
        self.details.setPlainText(details(selected[0]) if len(selected) == 1 else several)
        self.edit_button.setEnabled(len(own) == 1)
        self.save_button.setEnabled(bool(own))
        self.remove_button.setEnabled(bool(own))

    def _undo(self) -> None:
        self._show(self._history.pop(), "Undone.")
        self.changed.emit()

    def _remove(self) -> None:
        if gone := dict.fromkeys(self.table.selected()):
            place = self.table.rows.index(next(iter(gone)))
            message = f"Removed {words.first_few([candidate.name for candidate in gone], 3)}."
            self._change([each for each in self._candidates if each not in gone], message)
            if rows := self.table.rows:
                self.table.select(rows[min(place, len(rows) - 1)])

    async def _type(self) -> None:
        dialog = ConstantsDialog(self, {each.name for each in self._candidates})
        if await run_dialog(dialog):
            self.add([dialog.candidate()])

    async def _edit(self) -> None:
        if len(selected := self.table.selected()) == 1 and (new := await self._edited(selected[0])):
            listed = [new if each is selected[0] else each for each in self._candidates]
            self._change(listed, f"Changed {new.name}.")
            self.table.select(new)

    async def _edited(self, old: Candidate) -> Candidate | None:
        taken = {each.name for each in self._candidates if each is not old}
        if old.rotor:
            dialog = ConstantsDialog(self, taken, old)
            return dialog.candidate() if await run_dialog(dialog) else None
        name = await ask_text(self, "Rename", "A list of lines can only be renamed:", old.name)
        if name in taken:
            raise InputError(f"Another candidate is called {name}. Choose another name.")
        return replace(old, name=name) if name else None

    async def _save(self) -> None:
        if saved := await save_to_library(self, self.table.selected()):
            self.status.say(f"Saved {words.count(saved, 'candidate')} to your library.", "muted")
            self.library.reload()


def _read_files(paths: Sequence[Path], progress: Progress) -> tuple[list[Candidate], list[str]]:
    folders, empty = read_all(paths, candidate_files, progress)
    files = [file for inside in folders.values() for file in inside]
    found, refusals = read_all(files, lambda file: read_candidates(file, MOST_CANDIDATES), progress)
    return [candidate for own in found.values() for candidate in own], empty + refusals
