"""What every panel has in common."""

from typing import ClassVar

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtWidgets import QAbstractScrollArea, QStackedLayout, QVBoxLayout, QWidget

from chirpwise.backend.run import Snapshot
from chirpwise.gui.bench import Bench
from chirpwise.gui.theme import PlainLabel

CATCHING_UP = "This appears once the stored visits have been judged again."


class Panel(QWidget):
    """It draws only while it is on screen, and shows a hint while it has nothing to draw."""

    title: ClassVar[str]
    purpose: ClassVar[str]
    """The hint while no session is open."""

    first_size: ClassVar[QSize] = QSize(870, 200)

    def __init__(self, bench: Bench) -> None:
        self._drawn: dict[str, tuple[object, ...]] = {}
        super().__init__()
        self.bench = bench
        self.controls: QWidget | None = None
        """What goes in the title bar."""
        self.hint = PlainLabel(self.purpose, "muted")
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.hint.setMargin(12)
        self.hint.setMinimumWidth(1)
        self.body = QVBoxLayout(page := QWidget())
        self.body.setContentsMargins(0, 0, 0, 0)
        self.body.setSpacing(0)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.hint)
        self._pages.addWidget(page)
        self.setAutoFillBackground(True)
        self.setBackgroundRole(self.palette().ColorRole.Base)
        self.on_screen = False

    def draw(self, snapshot: Snapshot) -> None:
        raise NotImplementedError

    def why_empty(self, snapshot: Snapshot) -> str:
        """Why there is nothing to draw, if that is so."""
        return ""

    def set_on_screen(self, on_screen: bool) -> None:
        self.on_screen = on_screen
        if on_screen:
            self.draw_now()

    def draw_now(self) -> None:
        snapshot = self.bench.shown
        hint = self.why_empty(snapshot) if snapshot else self.purpose
        self._pages.setCurrentIndex(0 if hint else 1)
        if hint:
            self.hint.say(hint, "muted")
        elif snapshot:
            self.draw(snapshot)

    def sizeHint(self) -> QSize:
        return self.first_size

    def take_focus(self) -> None:
        """Gives it to the topmost plot, table or text."""
        parts = [part for part in self.findChildren(QAbstractScrollArea) if part.isVisible()]
        if parts:
            min(parts, key=lambda part: part.mapTo(self, QPoint()).y()).setFocus()

    @property
    def empty(self) -> bool:
        return self._pages.currentIndex() == 0

    def fresh(self, name: str, *parts: object) -> bool:
        """Whether any of these is another object than when `name` was last asked about."""
        before, self._drawn[name] = self._drawn.get(name), parts
        return before is None or any(a is not b for a, b in zip(before, parts, strict=True))
