"""The guided dialog that sets up a session."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import ValidationError
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from chirpwise.backend.errors import ChirpwiseError, InputError
from chirpwise.backend.setup.loading import load_candidates, load_setup
from chirpwise.backend.setup.model import CandidateSources, Setup
from chirpwise.backend.spectroscopy.candidate import Candidate
from chirpwise.gui.candidates.preview import Conditions
from chirpwise.gui.form.fields import complaint
from chirpwise.gui.parts.guarded import start
from chirpwise.gui.parts.latest import Latest
from chirpwise.gui.parts.layout import button
from chirpwise.gui.setup.checking import Draft, Findings, examine
from chirpwise.gui.setup.guide import Guide
from chirpwise.gui.setup.pages.band import BandPage
from chirpwise.gui.setup.pages.candidates import CandidatesPage
from chirpwise.gui.setup.pages.instrument import InstrumentStep
from chirpwise.gui.setup.pages.method import MethodPage
from chirpwise.gui.setup.pages.page import Page, Remark
from chirpwise.gui.setup.pages.review import ReviewPage
from chirpwise.gui.setup.pages.sample import SamplePage
from chirpwise.gui.setup.pages.stopping import StoppingPage
from chirpwise.gui.setup.presets import LoadMenu, save_as_preset
from chirpwise.gui.tasks import Progress, ask, show_error, with_progress


class SetupDialog(Guide):
    """Gives a setup, its candidates and a path for the session, and creates nothing itself.

    With no `candidates`, it reads those that `setup` names. The setup that it gives names those
    sources only while the list is unchanged.
    """

    def __init__(
        self,
        parent: QWidget | None = None,
        setup: Setup | None = None,
        candidates: Sequence[Candidate] = (),
    ) -> None:
        self.sample, self.listing = SamplePage(), CandidatesPage()
        self.instrument, self.band = InstrumentStep(), BandPage()
        self.method, self.stopping, self.review = MethodPage(), StoppingPage(), ReviewPage()
        self._sections: dict[str, Page] = {
            "sample": self.sample,
            "candidates": self.listing,
            "instrument": self.instrument,
            "band_mhz": self.band,
            "method": self.method,
            "stopping": self.stopping,
            "file": self.review,
        }
        super().__init__(parent, "New session", list(self._sections.values()), "Create session")
        self.editor, self.destination = self.listing.editor, self.review.destination
        self._findings: Findings | None = None
        self._reusable: Findings | None = None
        self._loads = 0
        self._checker = Latest(self, self._found, lambda text: show_error(self, text))
        self.load_menu = LoadMenu(self)
        self.load_menu.chosen.connect(self.load)
        self.load_button = button(self, "&Load", lambda: None, "A preset, a demo or a past session")
        self.load_button.setMenu(self.load_menu)
        self.preset_button = button(self, "Save as &preset…", self._save_preset)
        self.add_tools(self.load_button, self.preset_button)
        for page in self.pages:
            page.changed.connect(self._edited)
        self.instrument.changed.connect(self._forget_limits)
        self.band.preview.changed.connect(self._tell)
        self.review.checklist.wanted.connect(self.go_to)
        self._show(setup or Setup(), candidates)
        if setup and not candidates and setup.candidates != CandidateSources():
            self._start_loading(setup)
        elif not setup:
            self.status.say("New to Chirpwise? Load a demo to fill in every step.", "muted")

    def setup(self) -> Setup:
        try:
            fields = {name: value for page in self.pages for name, value in page.fields().items()}
            return Setup(**fields)
        except ValidationError as invalid:
            raise InputError(" ".join(map(complaint, invalid.errors()))) from None

    @property
    def busy(self) -> bool:
        """Whether files are being read, or the checks lag behind the typing."""
        return bool(self._loads) or self._checker.busy or self.editor.intake.busy

    def add_files(self, paths: Sequence[Path]) -> None:
        self.go_to(self.listing)
        self.editor.add_files(paths)

    def load(self, source: str | Path) -> None:
        """Start from a demo, a preset, a setup file or a past session."""
        self._start_loading(source)

    async def _check_afresh(self) -> bool:
        self._findings = self._reusable = None
        self._check()
        await self._checker.settled()
        return bool(self._findings) and not self._loads

    def _start_loading(self, source: str | Path | Setup) -> None:
        self._loads += 1
        start(self, self._load(source))

    async def _load(self, source: str | Path | Setup) -> None:
        try:
            replacing = not isinstance(source, Setup)
            question = "Loading replaces what you have entered."
            if replacing and self.edited and not await ask(self, question, "Load"):
                return
            setup, candidates, fault = await with_progress(
                self, "Loading the setup", lambda progress: _read(source, progress)
            )
            if replacing:
                self._show(setup, candidates)
                self.go_to(self.review)
            else:
                self.listing.show_candidates(candidates, self.candidates())
                self._check()
            self.editor.intake.refusals.show_refusals(
                [fault] if fault else [], "The setup's candidates"
            )
            if fault:
                self.go_to(self.listing)
        finally:
            self._loads -= 1

    async def _save_preset(self) -> None:
        await self._checker.settled()
        found = self._findings
        limits = found and found.capabilities
        if found and limits and (name := await save_as_preset(self, found.draft, limits)):
            self.status.say(f"Saved the preset {name}.", "good")

    def _show(self, setup: Setup, candidates: Sequence[Candidate]) -> None:
        for page in self.pages:
            with QSignalBlocker(page):
                page.show_setup(setup)
        self.listing.show_candidates(candidates)
        self.edited = False
        self._forget_limits()
        self._check()

    def _edited(self) -> None:
        self.edited = True
        self._check()

    def _forget_limits(self) -> None:
        """A saved profile or a recording can change while its name stays the same."""
        self._reusable = None

    def _check(self) -> None:
        self._checker.cancel()
        try:
            path = None if self.review.problems() else self.path()
            self.listing.suit(setup := self.setup())
            draft = Draft(setup, tuple(self.candidates()), path)
        except InputError:
            self._found(None)
        else:
            self._checker.start(lambda _: examine(draft, self._reusable))
            self._tell()

    def _found(self, findings: Findings | None) -> None:
        self._findings = self._reusable = findings
        limits = findings.capabilities if findings else None
        conditions, candidates = None, tuple(self.candidates())
        if findings:
            setup = findings.draft.setup
            temperature_k, band_mhz = setup.sample.temperature_k, setup.band_mhz
            if limits:
                conditions = Conditions.of(limits, temperature_k, setup.masks_mhz)
            self.instrument.inner.set_context(candidates, band_mhz, temperature_k)
        self.band.set_band_in_force(limits.band_mhz if limits else None)
        self.band.preview.show_lines(candidates, conditions)
        self.review.show_findings(findings)
        self._tell()

    def _tell(self) -> None:
        """Bring every mark, list and button up to date with the problems known."""
        self.stopping.set_scores_only(self.method.scores_only)
        remarks = sorted(self._problems(), key=lambda remark: self.pages.index(remark.page))
        runnable = self._findings and all(remark.page is self.review for remark in remarks)
        self.preset_button.setEnabled(bool(runnable))
        self.review.rehearsal.offer(self._findings if runnable else None)
        if not remarks:
            remarks.append(
                Remark(self.review, "Ready. Nothing is measured until you press Start.", "good")
            )
        remarks += [Remark(self.band, text, "warning") for text in self.band.preview.warnings]
        remarks += self._notes()
        self.review.checklist.show_remarks(remarks)
        self.show_remarks(remarks)

    def _problems(self) -> Iterator[Remark]:
        own = {page: page.problems() for page in self.pages}
        yield from (Remark(page, text) for page, texts in own.items() for text in texts)
        yield from (Remark(self.listing, text) for text in self.band.preview.problems)
        for section, text in self._findings.problems if self._findings else ():
            if not own[self._sections[section]]:
                yield Remark(self._sections[section], text)
        if not any(texts for page, texts in own.items() if page not in (self.listing, self.review)):
            try:
                self.setup()
            except InputError as error:  # The setup's one rule that joins pages is on the method.
                yield Remark(self.method, str(error))

    def _notes(self) -> Iterator[Remark]:
        if self.band.preview.busy:
            yield Remark(self.band, "The candidates' lines are still being compared.", "muted")
        if self._findings and self._findings.draft.setup.simulated:
            text = "The data will be simulated. No real sample is measured."
            yield Remark(self.instrument, text, "accent")
        if self.method.scores_only:
            text = "The result will be a classifier's score, not a calibrated confidence."
            yield Remark(self.method, text, "accent")


def _read(source: str | Path | Setup, progress: Progress) -> tuple[Setup, list[Candidate], str]:
    """A setup whose candidates cannot be read is still worth having, with the cause."""
    setup = source if isinstance(source, Setup) else load_setup(source)
    progress(None, "Reading the candidates")
    try:
        return setup, load_candidates(setup), ""
    except ChirpwiseError as error:
        return setup.model_copy(update={"candidates": CandidateSources()}), [], str(error)
