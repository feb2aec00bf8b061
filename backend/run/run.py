"""An open session, and everything that a user can ask of it."""

import asyncio
import math
import threading
from collections.abc import Callable, Coroutine, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from chirpwise.backend.arrays import Band
from chirpwise.backend.errors import InputError, SessionError
from chirpwise.backend.progress import Progress, silent
from chirpwise.backend.run import masking, views
from chirpwise.backend.run.analysis import Analysis
from chirpwise.backend.run.desk import Desk, describe
from chirpwise.backend.run.loop_thread import LoopThread
from chirpwise.backend.run.machine import Connect, Goal, Machine
from chirpwise.backend.run.reference import window_at
from chirpwise.backend.run.snapshot import Snapshot, State, View
from chirpwise.backend.session import Session, remember
from chirpwise.backend.session.entries import Masks
from chirpwise.backend.setup.candidates import suited
from chirpwise.backend.setup.checks import require
from chirpwise.backend.setup.model import MOST_SHOTS
from chirpwise.backend.spectroscopy.candidate import Candidate

P = ParamSpec("P")
T = TypeVar("T")


def _intent(
    method: Callable[Concatenate["Run", P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate["Run", P], Coroutine[Any, Any, T]]:
    """Run a method on the run's own loop, to its end, from whichever loop awaits it."""

    @wraps(method)
    async def hop(run: "Run", /, *args: P.args, **kwargs: P.kwargs) -> T:
        if run._thread.ending:
            raise SessionError(f"{run.snapshot.path} is closed. Open it again.")
        return await run._thread.call(method(run, *args, **kwargs))

    return hop


class Run:
    """Opening is quick and touches no instrument: the engine is rebuilt in the background.

    It has an event loop on a thread of its own, so nothing that its caller does delays a visit.
    Read `snapshot` at any time, await the intents from any loop, and `close` it at the end.
    Without `drawing`, views leave out the spectra, the peaks and the evidence.
    """

    def __init__(self, path: Path | str, connect: Connect, *, drawing: bool = True) -> None:
        self._desk = desk = Desk(Path(path), drawing=drawing)
        self._keeper = desk.keeper
        self._machine = Machine(desk, connect)
        self._rest()
        remember(Path(path))
        self._thread = LoopThread(self._live)

    @property
    def snapshot(self) -> Snapshot:
        return self._desk.snapshot

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    @_intent
    async def start(self) -> None:
        """Measure until there is a verdict or the budget is spent."""
        if not self._keeper.result.done:
            await self._go("verdict")

    @_intent
    async def step(self) -> None:
        """Make one visit, and pause."""
        if not self._keeper.result.done:
            await self._go("one visit")

    @_intent
    async def pause(self) -> None:
        """Abandon the visit in flight and make the outputs safe, but stay connected."""
        await self._machine.halt(release=False)

    @_intent
    async def stop(self) -> None:
        """As `pause`, but disconnect, and cancel any slow work. The run can be started again."""
        await self._stop()

    @_intent
    async def wait(self) -> None:
        """Until the run has finished, paused or stopped."""
        await self._machine.wait()

    async def close(self) -> None:
        """Stop, and let go of the file. `snapshot.unconfirmed` then names what may still be on."""
        await self._thread.end()

    @_intent
    async def measure_at(self, frequency_mhz: float, shots: int | None = None) -> None:
        """Make a visit here next, by default as long as the last one and at least 1 s."""
        limits, history = self.snapshot.capabilities, self.snapshot.view.history
        self._require_instrument()
        if not limits.band_mhz[0] <= frequency_mhz <= limits.band_mhz[1]:
            raise InputError(f"{frequency_mhz:g} MHz is outside the band. Choose a place in it.")
        if shots is None:
            shots = max([math.ceil(1 / limits.shot_s), *history.shots[-1:].tolist()])
        if not 1 <= shots <= MOST_SHOTS:
            raise InputError(f"A visit takes from 1 to {MOST_SHOTS:,} shots, not {shots:,}.")
        self._keeper.manual.append(window_at(frequency_mhz, limits.segment_mhz, shots, limits))
        await self._go("requests")

    @_intent
    async def map_noise(self) -> None:
        """Map the noise across the band in a few short visits, for the engine to plan with."""
        self._require_instrument()
        if self.snapshot.capabilities.recorded_shots is not None:
            raise InputError("A recording cannot be asked for a noise map.")
        await self._desk.do(lambda: setattr(self._keeper.analysis(), "wants_noise_map", True))
        await self._go("requests")

    @_intent
    async def mask(self, band_mhz: Band) -> None:
        """Ignore this range, in past visits too."""
        await self._change_masks(lambda masks: masking.joined(masks, [band_mhz]))
        self._desk.say(f"Masked {min(band_mhz):.3f} to {max(band_mhz):.3f} MHz.")

    @_intent
    async def unmask(self, band_mhz: Band) -> None:
        """Lift every mask that touches this range."""
        await self._change_masks(lambda masks: masking.lifted(masks, band_mhz))
        self._desk.say(f"Lifted the masks at {min(band_mhz):.3f} to {max(band_mhz):.3f} MHz.")

    @_intent
    async def mask_blank(self, path: Path, progress: Progress = silent) -> int:
        """Mask the peaks of a session or a spectrum taken with no sample. Gives their number."""
        if path.resolve() == self.snapshot.path.resolve():
            raise InputError("A session cannot be its own blank. Choose one run with no sample.")
        limits = self.snapshot.capabilities
        found = await asyncio.to_thread(masking.blank_masks, path, limits, progress)
        await self._change_masks(lambda masks: masking.joined(masks, found))
        self._desk.say(f"Masked {len(found):,} of the instrument's own lines, from {path.name}.")
        return len(found)

    @_intent
    async def set_candidates(self, candidates: Sequence[Candidate]) -> None:
        """Judge all the data again, against these."""
        self._require_writable()
        setup = self.snapshot.setup
        require(setup, candidates, None)
        await self._at_rest(lambda: self._keeper.change_candidates(suited(candidates, setup)))
        self._desk.say(f"Judged the data again, against {len(candidates):,} candidates.")

    @_intent
    async def extend_budget(self, factor: float = 2.0) -> None:
        """Multiply the whole budget, in time or in shots as it was given."""
        self._require_instrument()
        if not 1 < factor <= 1e6:
            raise InputError(
                f"Extend the budget by a factor above 1, up to a million: not {factor}."
            )
        await self._edit(lambda: self._keeper.change(self._keeper.analysis().extended(factor)))
        self._desk.say(f"Extended the budget {factor:g}-fold.")

    @_intent
    async def set_notes(self, notes: str) -> None:
        self._require_writable()
        await self._desk.do(lambda: self._keeper.session.set_facts(notes=notes))
        self._desk.publish(notes=notes)

    @_intent
    async def select(self, names: Sequence[str]) -> None:
        """Choose the candidates whose evidence the views hold."""
        self._keeper.selected = tuple(names)
        await self._desk.do(self._desk.draw)

    @_intent
    async def save_as(self, path: Path, *, replace: bool = False) -> None:
        """Copy the session, and carry on in the copy."""

        def move() -> None:
            self._keeper.move_to(path, replace=replace)
            self._desk.publish(path=path, read_only=self._keeper.read_only)
            remember(path)
            self._keeper.analysis()

        await self._at_rest(move)

    @_intent
    async def inspect(self, look: Callable[[Analysis], T]) -> T:
        """Look at the engine between two visits. `look` must not change it."""
        return await self._desk.do(lambda: look(self._keeper.analysis()))

    async def glimpse(self, visits: int) -> View:
        """The ranking and the history as they were stored after this many visits. It is quick."""
        return await self._read(lambda session, _: views.glimpse(session, visits))

    async def look_back(self, visits: int) -> View:
        """As `glimpse`, with the spectra and the evidence from a replay. It can be cancelled."""
        return await self._read(lambda session, progress: views.review(session, progress, visits))

    async def _read(self, work: Callable[[Session, Progress], T]) -> T:
        """Work on a connection and a thread of its own, which the run does not wait for."""
        unwanted = threading.Event()

        def progress(fraction: float, stage: str) -> None:
            if unwanted.is_set() or self._thread.ending:
                raise asyncio.CancelledError

        def read() -> T:
            with Session.open(self.snapshot.path) as session:
                return work(session, progress)

        try:
            return await asyncio.to_thread(read)
        finally:
            unwanted.set()

    async def _go(self, goal: Goal) -> None:
        self._require_writable()
        await self._machine.go(goal)

    async def _stop(self) -> None:
        self._keeper.manual.clear()
        self._desk.abandon()
        await self._machine.halt(release=True)

    async def _change_masks(self, edit: Callable[[Sequence[Band]], tuple[Band, ...]]) -> None:
        keeper = self._keeper
        await self._edit(lambda: keeper.change(Masks(edit(keeper.changes.masks_mhz))))

    async def _edit(self, job: Callable[[], None]) -> None:
        self._require_writable()
        await self._desk.do(job)
        await self._show()

    async def _at_rest(self, job: Callable[[], None]) -> None:
        async with self._machine.at_rest():
            await self._desk.do(job)
            await self._show()

    async def _show(self) -> None:
        await self._desk.do(self._desk.draw)
        self._rest()

    def _rest(self) -> None:
        """A change can give a resting run its verdict, or take it away."""
        state, done = self.snapshot.state, self._keeper.result.done
        if state in (State.READY, State.FINISHED):
            self._desk.publish(state=State.FINISHED if done else State.READY)

    def _require_writable(self) -> None:
        if self.snapshot.read_only:
            raise SessionError(self.snapshot.read_only)

    def _require_instrument(self) -> None:
        self._require_writable()
        if self.snapshot.setup.instrument.kind == "recording":
            raise InputError("These spectra are already recorded, so no more can be measured.")

    async def _live(self, end: asyncio.Event) -> None:
        chores = [asyncio.create_task(job) for job in (self._desk.keep_drawing(), self._prepare())]
        try:
            await end.wait()
            self._machine.retired = True
            await self._stop()
        finally:
            for chore in chores:
                chore.cancel()
            intents = asyncio.all_tasks() - {asyncio.current_task()}
            await asyncio.gather(*filter(None, intents), return_exceptions=True)
            await self._desk.close()
            self._desk.publish(state=State.CLOSED)

    async def _prepare(self) -> None:
        try:
            await self._desk.do(self._desk.catch_up)
            self._rest()
        except Exception as error:
            self._desk.publish(fault=describe(error))
