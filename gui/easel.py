"""Draws the panels one at a time, so that no click or key waits for all of them."""

from collections.abc import Iterable

from PySide6.QtCore import QObject, Qt, QTimer

from chirpwise.gui.bench import Bench
from chirpwise.gui.panels.panel import Panel

_GAP_MS = 2
"""Long enough for Qt to paint one panel before the next is drawn. With none, it paints several."""


class Easel(QObject):
    """Panels on screen take turns, and each draws the snapshot that is newest at its turn."""

    def __init__(self, bench: Bench, panels: Iterable[Panel]) -> None:
        super().__init__(bench)
        self._panels = list(panels)
        self.waiting: list[Panel] = []
        self._timer = QTimer(self, interval=_GAP_MS, singleShot=True)
        self._timer.setTimerType(Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._draw_next)
        bench.changed.connect(self._queue)

    def _queue(self) -> None:
        self.waiting += [p for p in self._panels if p.on_screen and p not in self.waiting]
        self._go_on()

    def _draw_next(self) -> None:
        try:
            self.waiting.pop(0).draw_now()
        finally:
            self._go_on()

    def _go_on(self) -> None:
        if self.waiting and not self._timer.isActive():
            self._timer.start()
