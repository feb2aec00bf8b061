"""The searchable library: the built-in molecules, and the user's own."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QVBoxLayout, QWidget

from chirpwise.backend import library
from chirpwise.backend.spectroscopy.candidate import Candidate
from chirpwise.gui import words
from chirpwise.gui.candidates.describe import NAME, UNCERTAINTY
from chirpwise.gui.candidates.table import CandidateTable
from chirpwise.gui.parts.latest import Latest
from chirpwise.gui.parts.layout import button, heading, on_key, row
from chirpwise.gui.parts.table import Column
from chirpwise.gui.tasks import Progress, ask, with_progress


class LibraryPanel(QWidget):
    chosen = Signal(object)
    """With the list of candidates to add."""

    def __init__(self) -> None:
        super().__init__()
        self._entries: dict[Candidate, library.Entry] = {}
        self._job = Latest(self, self._loaded, self._failed)
        self.search = QLineEdit(placeholderText="Search by name or formula")
        self.search.setAccessibleName("Search the library")
        self.search.setClearButtonEnabled(True)
        self.search.textChanged.connect(self._filter)
        formula: Column[Candidate] = Column(
            "Formula",
            lambda each: self._entries[each].formula if self._entries[each].built_in else "yours",
            sample="CH3CH2CHO ",
            tone=lambda each: "muted" if self._entries[each].built_in else "accent",
        )
        self.table = CandidateTable("Library", [NAME, formula, UNCERTAINTY], draggable=True)
        self.table.when_empty = "Opening the library…"
        self.table.doubleClicked.connect(self._choose)
        self.table.selectionModel().selectionChanged.connect(self._enable)
        self.add_button = button(self, "&Add  →", self._choose, "Add the selected molecules")
        self.delete_button = button(self, "&Delete…", self._delete, "Delete one that you saved")
        on_key(self.search, "Return Enter", self._choose_typed)
        on_key(self.search, "Down", lambda: self.table.setFocus(Qt.FocusReason.OtherFocusReason))
        on_key(self.table, "Return Enter", self._choose)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(heading("Library"))
        column.addWidget(self.search)
        column.addWidget(self.table)
        column.addLayout(row(self.delete_button, None, self.add_button))
        self._enable()

    @property
    def busy(self) -> bool:
        return self._job.busy

    def reload(self) -> None:
        self._job.start(lambda _: library.entries(), pause_s=0)

    def showEvent(self, event: QShowEvent) -> None:
        if not self._entries and not self.busy:
            self.reload()

    def _loaded(self, entries: list[library.Entry]) -> None:
        self.table.show_rows([])
        self._entries = {entry.candidate: entry for entry in entries}
        self.table.when_empty = "Nothing matches. Type its constants, or add its catalog file."
        self._filter()

    def _failed(self, message: str) -> None:
        self.table.when_empty = message
        self.table.show_rows([])

    def _filter(self) -> None:
        found = library.search(self.search.text(), among=list(self._entries.values()))
        self.table.show_rows([entry.candidate for entry in found])
        if found and self.search.text().strip():
            self.table.select(found[0].candidate)

    def _own(self) -> list[str]:
        return [each.name for each in self.table.selected() if not self._entries[each].built_in]

    def _enable(self) -> None:
        self.add_button.setEnabled(bool(self.table.selected()))
        self.delete_button.setEnabled(bool(self._own()))

    def _choose(self) -> None:
        if selected := self.table.selected():
            self.chosen.emit(selected)

    def _choose_typed(self) -> None:
        """Leaves the box ready for the next name."""
        self._choose()
        self.search.selectAll()

    async def _delete(self) -> None:
        names = self._own()
        question = (
            f"Delete {words.first_few(names)} from your library? Sessions keep their own copies."
        )
        if await ask(self, question, "Delete"):
            try:
                await with_progress(self, "Deleting", lambda _: list(map(library.remove, names)))
            finally:
                self.reload()


async def save_to_library(parent: QWidget, candidates: Sequence[Candidate]) -> int:
    """Keep candidates between sessions, asking before any is replaced. Gives the number saved."""
    kept = {each.name: each for each in candidates}
    if there := [name for name in kept if library.is_saved(name)]:
        choices = ["Replace"] if len(there) == len(kept) else ["Save only the others", "Replace"]
        choice = await ask(parent, f"Your library already has {words.first_few(there)}.", *choices)
        if choice is None:
            return 0
        if choice != "Replace":
            kept = {name: each for name, each in kept.items() if name not in there}

    def save(progress: Progress) -> None:
        for done, candidate in enumerate(kept.values()):
            progress(done / len(kept), candidate.name)
            library.save(candidate, replace=candidate.name in there)

    await with_progress(parent, "Saving to your library", save)
    return len(kept)
