"""The short path for spectra that are already recorded."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from chirpwise.backend.setup.checks import problems
from chirpwise.backend.setup.model import Setup
from chirpwise.backend.spectrometer import Spectrum
from chirpwise.gui.parts.latest import Latest
from chirpwise.gui.setup.guide import Guide
from chirpwise.gui.setup.pages.candidates import CandidatesPage
from chirpwise.gui.setup.pages.judging import JudgingPage
from chirpwise.gui.setup.pages.page import Remark
from chirpwise.gui.setup.pages.spectra import SpectraPage


class RecordedDialog(Guide):
    """Gives spectra, candidates, a setup and a path, all that `judge_spectra` needs."""

    def __init__(self, parent: QWidget | None = None, paths: Sequence[Path] = ()) -> None:
        self.recordings, self.listing, self.judging = SpectraPage(), CandidatesPage(), JudgingPage()
        pages = [self.recordings, self.listing, self.judging]
        super().__init__(parent, "Identify recorded spectra", pages, "Identify")
        self.editor, self.destination = self.listing.editor, self.judging.destination
        self._checked: list[Remark] = []
        self._checker = Latest(
            self, self._found, lambda text: self._found([Remark(self.judging, text)])
        )
        for page in pages:
            with QSignalBlocker(page):
                page.show_setup(Setup())
            page.changed.connect(self._check)
        self.judging.checklist.wanted.connect(self.go_to)
        self._check()
        self.recordings.intake.add_files(paths)

    def setup(self) -> Setup:
        return Setup(**self.recordings.fields(), **self.judging.fields())

    def spectra(self) -> list[Spectrum]:
        return self.recordings.spectra()

    @property
    def busy(self) -> bool:
        """Whether files are being read, or the checks lag behind the typing."""
        return self._checker.busy or self.recordings.intake.busy or self.editor.intake.busy

    async def _check_afresh(self) -> bool:
        self._check()
        await self._checker.settled()
        return True

    def _check(self) -> None:
        self.edited = bool(self.candidates())
        self._checker.cancel()
        if any(page.problems() for page in self.pages):
            self._found([])
            return
        setup, candidates, path = self.setup(), self.candidates(), self.path()
        pages = {"candidates": self.listing}
        self._checker.start(
            lambda _: [
                Remark(pages.get(section, self.judging), text)
                for section, text in problems(setup, candidates, None, path)
            ]
        )
        self._found(self._checked)

    def _found(self, checked: list[Remark]) -> None:
        self._checked = checked
        remarks = [Remark(page, text) for page in self.pages for text in page.problems()] + checked
        ready = "Ready. The line width and the noise are worked out from the spectra."
        self.judging.checklist.show_remarks(remarks or [Remark(self.judging, ready, "good")])
        self.show_remarks(remarks)
