"""The settings of recorded data that acts as the instrument."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QListWidget

from chirpwise.backend.formats import SPECTRUM_SUFFIXES
from chirpwise.backend.setup.instrument import RecordingSetup, ReplaySetup
from chirpwise.gui import tasks
from chirpwise.gui.form import ModelForm
from chirpwise.gui.instrument.pane import Pane
from chirpwise.gui.parts.layout import button, strip

_NO_FILES_YET = ReplaySetup(paths=(Path(),))


class ReplayPane(Pane):
    def __init__(self) -> None:
        super().__init__()
        self.files = QListWidget()
        self.files.setAccessibleName("Recorded data")
        self.files.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.files.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.files.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.add_files = button(self, "Add files…", self._files, "Spectra, or one saved session.")
        self.add_folder = button(
            self, "Add a folder…", self._folder, "A folder of spectra, or a Blackchirp experiment."
        )
        self.remove = button(self, "Remove", self._remove, "Take the selected ones off the list.")
        self.remove.setEnabled(False)
        self.files.itemSelectionChanged.connect(
            lambda: self.remove.setEnabled(bool(self.files.selectedItems()))
        )
        self.whole = QCheckBox("Judge all of it at once, rather than window by window")
        self.form = ModelForm(ReplaySetup, _NO_FILES_YET, fields=["segment_mhz", "visit_s"])
        self.whole.toggled.connect(self.form.setDisabled)
        self.whole.toggled.connect(self.changed)
        self.form.changed.connect(self.changed)
        buttons = strip(self.add_files, self.add_folder, self.remove, None)
        for widget in (self.files, buttons, self.whole, self.form):
            self.column.addWidget(widget)

    def value(self) -> ReplaySetup | RecordingSetup:
        if self.whole.isChecked():
            return RecordingSetup(paths=self._paths())
        return self.form.value().model_copy(update={"paths": self._paths()})

    def set_value(self, value: ReplaySetup | RecordingSetup) -> None:
        with QSignalBlocker(self):
            self.files.clear()
            self.add(value.paths)
            self.whole.setChecked(isinstance(value, RecordingSetup))
        self.form.set_value(value if isinstance(value, ReplaySetup) else _NO_FILES_YET)

    def problems(self) -> list[str]:
        empty = [] if self.files.count() else ["Add the recorded data to replay."]
        return empty + ([] if self.whole.isChecked() else self.form.problems())

    def add(self, paths: Iterable[Path]) -> None:
        listed = self._paths()
        self.files.addItems([str(path) for path in paths if path not in listed])
        self.changed.emit()

    def _paths(self) -> tuple[Path, ...]:
        return tuple(Path(self.files.item(index).text()) for index in range(self.files.count()))

    async def _files(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in (*SPECTRUM_SUFFIXES, ".chirp"))
        filters = f"Spectra and sessions ({patterns});;All files (*)"
        self.add(await tasks.choose_files(self, "Recorded data", filters))

    async def _folder(self) -> None:
        if folder := await tasks.choose_folder(self, "Recorded data"):
            self.add([folder])

    def _remove(self) -> None:
        for item in self.files.selectedItems():
            self.files.takeItem(self.files.row(item))
        self.changed.emit()
