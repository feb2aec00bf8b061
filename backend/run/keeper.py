"""A session and its analysis, kept in step. All of it runs on one worker thread."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from chirpwise.backend.errors import InstrumentError, SessionError
from chirpwise.backend.inference.engine import Result
from chirpwise.backend.progress import Progress
from chirpwise.backend.run import views
from chirpwise.backend.run.analysis import Analysis, Plan
from chirpwise.backend.run.snapshot import View
from chirpwise.backend.run.trail import Trail
from chirpwise.backend.session import Session
from chirpwise.backend.session.database import ReadOnlyError
from chirpwise.backend.session.entries import (
    CandidateChange,
    Change,
    Changes,
    Entry,
    SetAside,
    Visit,
)
from chirpwise.backend.session.rows import as_stored
from chirpwise.backend.spectrometer import Measurement, Request
from chirpwise.backend.spectroscopy.candidate import Candidate

_PICTURE_INTERVAL_S = 60.0
_NAMED_SHOWN = 4


class Keeper:
    """The file is the truth. After any failure the analysis is dropped, and replayed from it."""

    session: Session
    read_only: str
    result: Result
    """As it is stored."""
    changes: Changes

    def __init__(self, path: Path, progress: Progress) -> None:
        self.manual: deque[Request] = deque()
        """Visits that the user asked for. Any thread may add to them."""
        self.selected: tuple[str, ...] = ()
        self._progress = progress
        self._chooser = ThreadPoolExecutor(1, "chirpwise-choice")
        self._analysis: Analysis | None = None
        self._picture_due_s: float | None = None
        self._open(path)

    def analysis(self) -> Analysis:
        """Slow when it has to be replayed."""
        if self._analysis is None:
            self._analysis = self._replayed(self.changes)
            if not self.session.judged:
                self.result = self._analysis.result
                with suppress(SessionError):
                    self.session.append([], self.result)
        return self._analysis

    def plan(self) -> Plan | None:
        analysis = self.analysis()
        plan = analysis.plan(self._next_manual())
        if plan is None and not self.result.done:  # An earlier engine had wanted more.
            self._commit([], analysis.result)
        return plan

    def record(
        self, plan: Plan, measurement: Measurement, early: Callable[[Plan], None] = lambda _: None
    ) -> Plan | None:
        """Judge and commit a visit, and give the next, which is chosen while the disk flushes.

        If the choice is made first, `early` gets it then, on another thread.
        """
        measurement = as_stored(measurement)
        if plan.purpose == "manual":
            with suppress(IndexError):
                self.manual.popleft()
        choosing: list[Future[Plan | None]] = []
        flushed = False
        with self._changing() as analysis:
            entries, result = analysis.record(plan, measurement)
            doubtful = next((entry for entry in entries if isinstance(entry, SetAside)), None)

            def choose() -> Plan | None:
                following = analysis.plan(self._next_manual())
                if following and not flushed:
                    early(following)
                return following

            def flushing() -> None:
                choosing.append(self._chooser.submit(choose))

            self._commit(entries, None if doubtful else result, measurement, flushing)
            flushed = True
            following = choosing[0].result()
        if plan.purpose == "reference" and analysis.reference and analysis.reference.fault:
            fault = analysis.reference.fault
            if doubtful:
                self._analysis = None
                fault += (
                    f" Visits {doubtful.first + 1:,} to {doubtful.last + 1:,} came after it was "
                    "last seen, so they stay in the file but no longer count."
                )
            raise InstrumentError(fault)
        return following

    def change(self, change: Change) -> None:
        with self._changing() as analysis:
            analysis.apply(change)
            self._commit([change], analysis.result)

    def change_candidates(self, candidates: Sequence[Candidate]) -> None:
        """Nothing changes unless all the data could be judged against them."""
        change = CandidateChange(tuple(candidates))
        analysis = self._replayed(self._changes_with([change]))
        self._commit([change], analysis.result)
        self._analysis = analysis

    def view(self, *, drawing: bool) -> View:
        """It never waits for a replay: until one is over, the stored picture stands in."""
        view = replace(views.outline(self.result, self.changes, self._trail), latest=self._latest)
        if not drawing:
            return view
        if self._analysis is None:
            return views.with_picture(view, self.session.picture())
        odds = self.result.probabilities
        named = [*self.result.names, *self.result.also_present][:_NAMED_SHOWN]
        leader = sorted(odds, key=odds.__getitem__)[-1:]
        selected = [name for name in self.selected if name in odds]
        return views.drawn(view, self._analysis, selected or named or leader)

    def keep_picture(self, *, now: bool) -> None:
        """Store the picture if the data have changed, and it is `now` or a minute since."""
        due_s = self._picture_due_s
        if self._analysis and due_s is not None and (now or time.monotonic() > due_s):
            self._picture_due_s = None
            with suppress(SessionError):
                self.session.set_picture(views.to_picture(self._analysis))

    def move_to(self, path: Path, *, replace: bool) -> None:
        """Carry on in a copy."""
        original = self.session
        original.save_as(path, self._progress, replace=replace)
        if self.read_only:  # Its writer may have added to it since it was read.
            self._analysis = None
        self._open(path)
        original.close()

    def close(self) -> None:
        """A crashed session that has been looked at is not offered for resuming again."""
        self._chooser.shutdown()
        with self.session, suppress(SessionError):
            if self.session.running:
                self.session.set_facts(running=False)
            self.keep_picture(now=True)

    def _next_manual(self) -> Request | None:
        return next(iter(self.manual.copy()), None)

    def _open(self, path: Path) -> None:
        try:
            session, read_only = Session.open(path, write=True), ""
        except ReadOnlyError as reason:
            session, read_only = Session.open(path), str(reason)
        with ExitStack() as undo:
            undo.enter_context(session)
            self.result, self.changes = session.result, session.changes()
            self._trail = Trail.read(session, session.visit_count)
            self._latest = session.measurement(self._trail.last) if self._trail.last else None
            self.session, self.read_only = session, read_only
            undo.pop_all()

    @property
    def _visits(self) -> int:
        return self._trail.last.number + 1 if self._trail.last else 0

    def _replayed(self, changes: Changes) -> Analysis:
        return Analysis.replay(self.session, changes, self._visits, self._progress)

    def _changes_with(self, more: Sequence[Change]) -> Changes:
        return Changes.of([*self.changes.dated, *((self._visits, change) for change in more)])

    def _commit(
        self,
        entries: list[Entry],
        result: Result | None,
        measurement: Measurement | None = None,
        flushing: Callable[[], None] = lambda: None,
    ) -> None:
        self.session.append(entries, result, measurement.record if measurement else None, flushing)
        self.result = result or self.session.result
        if entries and isinstance(entries[0], Visit):
            self._trail.add(entries[0])
            self._latest = measurement
        if changes := [entry for entry in entries if not isinstance(entry, Visit)]:
            self.changes = self._changes_with(changes)
        self._picture_due_s = self._picture_due_s or time.monotonic() + _PICTURE_INTERVAL_S

    @contextmanager
    def _changing(self) -> Iterator[Analysis]:
        analysis = self.analysis()
        try:
            yield analysis
        except BaseException:
            self._analysis = None
            raise
