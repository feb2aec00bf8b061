"""The frame of a dialog that leads to a new session: steps on the left, one page at a time."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtGui import QShortcut, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QVBoxLayout, QWidget

from chirpwise.backend.spectroscopy.candidate import Candidate
from chirpwise.gui import words
from chirpwise.gui.candidates import CandidateEditor
from chirpwise.gui.parts.guarded import GuardedDialog, start
from chirpwise.gui.parts.layout import button, heading, row
from chirpwise.gui.parts.notice import Notice
from chirpwise.gui.setup.destination import Destination
from chirpwise.gui.setup.pages.page import Page, Remark
from chirpwise.gui.setup.steps import Steps
from chirpwise.gui.theme import PlainLabel, Tone

_GRAVEST_FIRST: tuple[Tone, ...] = ("bad", "warning")


class Guide(GuardedDialog):
    """Any step can be visited at any time. Only the last one can accept."""

    editor: CandidateEditor
    destination: Destination

    def __init__(
        self, parent: QWidget | None, title: str, pages: Sequence[Page], finish: str
    ) -> None:
        super().__init__(parent, title, 1120, 660)
        self.pages = list(pages)
        self.remarks: Sequence[Remark] = ()
        self._finish_text = finish
        self._seen: set[Page] = set()
        self.steps = Steps([page.title for page in pages])
        self._question = heading(scale=1.25)
        self._stack = QStackedWidget()
        for page in pages:
            self._stack.addWidget(page)
        self.page_notice = Notice("bad")
        self.status, self._count = PlainLabel(), Notice("bad")
        self._count.setWordWrap(False)
        self.cancel_button = button(self, "Cancel", self.reject)
        self.back_button = button(self, "&Back", lambda: self._step(-1))
        self.next_button = button(self, finish, self._advance)
        self.next_button.setMinimumWidth(self.next_button.sizeHint().width())
        self.next_button.setDefault(True)
        self._lay_out()
        QShortcut("Ctrl+PgDown", self, lambda: self._step(1))
        QShortcut("Ctrl+PgUp", self, lambda: self._step(-1))
        self.steps.currentRowChanged.connect(self._turn)
        self.steps.clicked.connect(lambda: self.page.setFocus())
        self.go_to(pages[0])

    def candidates(self) -> list[Candidate]:
        return self.editor.candidates()

    def path(self) -> Path:
        """Once the dialog is accepted, no file has this path, and its folder has room."""
        return self.destination.path()

    @property
    def page(self) -> Page:
        return self.pages[self.steps.currentRow()]

    @property
    def blocked(self) -> bool:
        return any(remark.tone == "bad" for remark in self.remarks)

    def go_to(self, page: Page) -> None:
        self.steps.setCurrentRow(self.pages.index(page))
        page.setFocus()
        page.focusNextChild()

    def accept(self) -> None:
        """Check once more, as the disk may have changed, and close only if all is well."""
        start(self, self._finish())

    async def _finish(self) -> None:
        if await self._check_afresh() and not self.blocked:
            super().accept()
        else:
            self.go_to(self.pages[-1])

    async def _check_afresh(self) -> bool:
        """Bring the remarks up to date, and say whether every check could be made."""
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous():
            self.go_to(self.page)

    def add_tools(self, *tools: QWidget) -> None:
        for place, tool in enumerate(tools):
            self._footer.insertWidget(place, tool)

    def show_remarks(self, remarks: Sequence[Remark]) -> None:
        self.remarks = remarks
        for step, page in enumerate(self.pages):
            self.steps.describe(step, *self._state(page))
        problems = [remark for remark in remarks if remark.tone == "bad"]
        last = self.page is self.pages[-1]
        in_view = self.page.problems()
        hidden = [r.text for r in problems if r.page is self.page and r.text not in in_view]
        self.page_notice.show_text("" if last else "\n".join(hidden))
        self.next_button.setEnabled(not (last and problems))
        count = words.count(len(problems), "problem")
        self._count.show_text(f"{count} to put right first." if last and problems else "")

    def _state(self, page: Page) -> tuple[str, Tone]:
        """A step that the user has not come to yet is still open, rather than wrong."""
        tones = {remark.tone for remark in self.remarks if remark.page is page}
        tone: Tone = next((each for each in _GRAVEST_FIRST if each in tones), "good")
        summary = page.problems()[0] if page.problems() else page.summary()
        return summary, tone if page in self._seen or tone == "warning" else "muted"

    def _lay_out(self) -> None:
        right = QVBoxLayout()
        right.setSpacing(10)
        for widget in (self._question, self._stack, self.page_notice):
            right.addWidget(widget, int(widget is self._stack))
        body = QHBoxLayout()
        body.setSpacing(16)
        body.addWidget(self.steps)
        body.addLayout(right, 1)
        self._footer = row(
            self.status, self._count, self.cancel_button, self.back_button, self.next_button
        )
        self._footer.setStretch(0, 1)
        layout = QVBoxLayout(self)
        layout.addLayout(body, 1)
        layout.addSpacing(6)
        layout.addLayout(self._footer)

    def _step(self, by: int) -> None:
        if 0 <= (step := self.steps.currentRow() + by) < len(self.pages):
            self.go_to(self.pages[step])

    def _advance(self) -> None:
        if self.page is self.pages[-1]:
            self.accept()
        else:
            self._step(1)

    def _turn(self, step: int) -> None:
        self._seen.update(self.pages[: step + 1])
        self._stack.setCurrentIndex(step)
        self.status.clear()
        self._question.setText(self.page.question)
        self.back_button.setEnabled(step > 0)
        self.next_button.setText(self._finish_text if self.page is self.pages[-1] else "&Next")
        self.show_remarks(self.remarks)
