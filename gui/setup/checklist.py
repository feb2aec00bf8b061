"""Every problem and warning in one list, from which the user can jump to its page."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from chirpwise.gui.parts.layout import on_key
from chirpwise.gui.setup.marks import mark
from chirpwise.gui.setup.pages.page import Remark


class Checklist(QListWidget):
    wanted = Signal(object)
    """With the page that the user wants to put right."""

    def __init__(self) -> None:
        super().__init__()
        self._remarks: Sequence[Remark] = ()
        self.setAccessibleName("Problems and warnings")
        self.setToolTip("Click an entry to go to its page.")
        self.setWordWrap(True)
        self.setSpacing(4)
        self.setIconSize(QSize(1, 1) * self.fontMetrics().height())
        self.setResizeMode(self.ResizeMode.Adjust)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemClicked.connect(self._open)
        on_key(self, "Return Enter", self._open)

    def show_remarks(self, remarks: Sequence[Remark]) -> None:
        if remarks != self._remarks:
            self._remarks = remarks
            self.clear()
            for page, text, tone in remarks:
                about = "" if page.isAncestorOf(self) else f"{page.title}: "
                self.addItem(QListWidgetItem(mark(tone), about + text))

    def _open(self) -> None:
        if self.currentRow() >= 0:
            self.wanted.emit(self._remarks[self.currentRow()].page)
