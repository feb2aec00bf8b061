"""The open session: its snapshots go out to the panels, and their intents come back."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path

from platformdirs import user_documents_path
from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget

from chirpwise.backend.home import user_folder
from chirpwise.backend.run import Run, Snapshot, View
from chirpwise.gui import tasks

MOST_SELECTED = 4
"""More candidates' lines could not be told apart in a plot, and their evidence delays visits."""
_FRAME_MS = 25
_HURRIED_FRAME_MS = 250
"""For visits that come faster than frames. No eye can follow them, and drawing would slow them."""
_SETTLING_S = 0.15
"""How long the history slider must rest before its visits are judged again."""


class Bench(QObject):
    """It looks at the newest snapshot once a frame, so the run never waits for drawing."""

    opened = Signal(object)
    """Another session is open, and this is its first snapshot."""
    changed = Signal()
    done = Signal(str)
    """Something was done that leaves no other trace in the window."""
    line_wanted = Signal(float)
    """A panel wants the spectrum to show this frequency, in MHz."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.window = window
        self.run: Run | None = None
        self.live: Snapshot | None = None
        self.past: View | None = None
        """What the panels show instead of the present, while the user looks back."""
        self.wanted_visits: int | None = None
        """How far back the user asked to look. `past` follows a moment later."""
        self.switching = asyncio.Lock()
        """Held while one session gives way to another."""
        self._past_selection: View | None = None
        self._selected: list[str] = []
        self._sent: set[asyncio.Task[None]] = set()
        self._looking: asyncio.Task[None] | None = None
        self._paced: tuple[float, int] = time.monotonic(), 0
        self._timer = QTimer(self, interval=_FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self.refresh)
        self._timer.timeout.connect(self._pace)
        self._timer.start()  # also while idle: Python sees Ctrl-C only when Qt calls into it

    @property
    def shown(self) -> Snapshot | None:
        if self.live and self._past_selection:
            return replace(self.live, view=self._past_selection, request=None)
        return self.live

    @property
    def catching_up(self) -> bool:
        """Whether the peaks and the evidence are still being worked out for what is shown."""
        if self.past:
            return self.past.measured is None
        return self.live is not None and not self.live.view.evidence

    @property
    def writable(self) -> bool:
        return self.live is not None and not self.live.read_only

    @property
    def can_measure(self) -> bool:
        """Whether the session has an instrument, as one of recorded spectra has not."""
        return bool(self.live and self.writable and self.live.setup.instrument.kind != "recording")

    @property
    def folder(self) -> Path:
        """Where to suggest saving: beside the session, unless that is a demo in a hidden folder."""
        if self.live and not self.live.path.is_relative_to(user_folder()):
            return self.live.path.parent
        return user_documents_path() if user_documents_path().is_dir() else Path.home()

    def refresh(self) -> None:
        newest = self.run.snapshot if self.run else None
        if newest is not self.live:
            self.live = newest
            self.changed.emit()

    def send(self, intent: Callable[[Run], Awaitable[object]]) -> None:
        """Pass an intent to the run, if there is one. A refusal is shown to the user."""

        async def deliver(run: Run) -> None:
            await intent(run)
            self.refresh()

        if self.run:
            task = tasks.spawn(self.window, deliver(self.run))
            self._sent.add(task)
            task.add_done_callback(self._sent.discard)

    def select(self, names: list[str]) -> None:
        """Show the evidence for the first few of these; with none, for the leading candidate."""
        self._selected = names = names[:MOST_SELECTED]
        self.send(lambda run: run.select(names))
        self._show(self.past)

    def look_back(self, visits: int | None) -> None:
        """Show the session as it stood after this many visits, or with None as it stands now."""
        self.wanted_visits = visits
        if self._looking:
            self._looking.cancel()
        if visits is None or not self.run:
            self._show(None)
        else:
            self._looking = tasks.spawn(self.window, self._replay(self.run, visits))

    def hold(self, run: Run) -> None:
        self.run = run
        self.opened.emit(run.snapshot)
        self.refresh()

    async def release(self) -> tuple[str, ...]:
        """Stop and close the run. Gives the instruments whose outputs were not confirmed off."""
        if not (run := self.run):
            return ()
        self.look_back(None)
        await asyncio.sleep(0)  # so that the intents already sent, such as notes, are queued first
        try:
            await run.close()
        finally:
            for task in self._sent:
                task.cancel()
            self.run = None
            self.refresh()
        return run.snapshot.unconfirmed

    def holds(self, path: Path) -> bool:
        return self.live is not None and self.live.path.resolve() == path.resolve()

    def _pace(self) -> None:
        (then_s, before), now_s = self._paced, time.monotonic()
        elapsed_ms = 1e3 * (now_s - then_s)
        if elapsed_ms > 2 * _HURRIED_FRAME_MS:
            visits = self.live.view.visits if self.live else 0
            hurried = (visits - before) * _FRAME_MS > elapsed_ms
            self._timer.setInterval(_HURRIED_FRAME_MS if hurried else _FRAME_MS)
            self._paced = now_s, visits

    async def _replay(self, run: Run, visits: int) -> None:
        self._show(await run.glimpse(visits))
        await asyncio.sleep(_SETTLING_S)
        self._show(await run.look_back(visits))

    def _show(self, past: View | None) -> None:
        self.past = self._past_selection = past
        if past:  # it holds the evidence of all that were leading then
            names = self._selected or list(past.evidence)[:1]
            evidence = {name: past.evidence[name] for name in names if name in past.evidence}
            self._past_selection = replace(past, evidence=evidence)
        self.changed.emit()
