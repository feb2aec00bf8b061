"""The state machine that alternates choice and measurement.

    READY, PAUSED or FINISHED → CONNECTING → RUNNING → STOPPING → READY, PAUSED or FINISHED

Whatever ends the visits, whether a verdict, a fault or the user, the way leads through STOPPING,
which is the one place where the outputs are made safe.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Literal, TypeAlias

from chirpwise.backend.run.analysis import Plan
from chirpwise.backend.run.desk import Desk, describe
from chirpwise.backend.run.snapshot import State
from chirpwise.backend.session.rewiring import setup_to_continue
from chirpwise.backend.setup import Setup
from chirpwise.backend.spectrometer import ExhaustedError, Measurement, Request, Spectrometer
from chirpwise.backend.spectroscopy.candidate import Candidate

Connect: TypeAlias = Callable[[Setup, Sequence[Candidate], Sequence[Request]], Spectrometer]
"""Makes a spectrometer from a setup, its candidates and the visits so far, touching nothing."""
Goal: TypeAlias = Literal["verdict", "one visit", "requests"]

_INSTRUMENTS_LOG = "chirpwise.instruments"
"""Where drivers tell of the faults that they got over by retrying."""
_PATIENCE_S = 60.0
"""A driver that has not made its outputs safe by then counts as unconfirmed."""


class Machine:
    """Everything here runs on one event loop."""

    def __init__(self, desk: Desk, connect: Connect) -> None:
        self.retired = False
        """Once it is set, nothing starts any more."""
        self._goal: Goal = "verdict"
        self._halts = 0
        self._turn = asyncio.Lock()
        self._desk = desk
        self._connect = connect
        self._spectrometer: Spectrometer | None = None
        self._setup: Setup | None = None
        """That the spectrometer was made from."""
        self._driven = False
        """Whether it was asked to measure. One that was not has confirmed nothing by stopping."""
        self._course: asyncio.Task[None] | None = None
        self._visiting: asyncio.Task[bool] | None = None
        self._recording: asyncio.Future[Plan | None] | None = None
        self._releasing = False

    async def go(self, goal: Goal) -> None:
        """Widen the goal of the measuring that is going on, or begin."""
        halts = self._halts
        async with self._turn:
            while self._winding_down:
                await self.wait()
            self._begin(goal, halts)

    async def halt(self, *, release: bool) -> None:
        """Abandon the visit in flight and make the outputs safe. `release` also disconnects."""
        self._halts += 1
        self._releasing |= release
        await self._interrupt()
        if release and self._spectrometer and not self._measuring:
            self._releasing = True
            if not self._winding_down:
                self._course = asyncio.create_task(self._wind_down(finished=False))
            await self.wait()

    @asynccontextmanager
    async def at_rest(self) -> AsyncIterator[None]:
        """Have the outputs off for slow work, and then measure on if it was measuring."""
        async with self._turn:
            goal, halts = self._goal if self._measuring else None, self._halts
            await self._interrupt()
            yield
            if goal:
                self._begin(goal, halts)

    async def wait(self) -> None:
        """Until the measuring that is going on has ended, and the outputs are safe."""
        if self._course:
            await asyncio.shield(self._course)

    @property
    def _measuring(self) -> bool:
        visiting = self._visiting
        return visiting is not None and not visiting.done() and not visiting.cancelling()

    @property
    def _winding_down(self) -> bool:
        return self._course is not None and not self._course.done() and not self._measuring

    def _begin(self, goal: Goal, halts: int) -> None:
        """A start that had to wait its turn must not outlive a later pause or stop."""
        if self._halts != halts or self.retired:
            return
        if self._measuring:
            self._goal = "verdict" if goal == "verdict" else self._goal
            return
        self._goal, self._releasing = goal, False
        self._desk.publish(state=State.CONNECTING, fault="")
        self._visiting = asyncio.create_task(self._visit())
        self._course = asyncio.create_task(self._see_through(self._visiting))

    async def _interrupt(self) -> None:
        if self._visiting and self._measuring:
            self._visiting.cancel()
            self._desk.abandon()
        await self.wait()

    async def _visit(self) -> bool:
        """Measure until the goal is met, and say whether nothing is left to measure."""
        desk, keeper = self._desk, self._desk.keeper
        plan = await desk.do(keeper.plan)
        if plan is None:
            return True
        setup, news = await desk.do(lambda: setup_to_continue(keeper.session))
        await desk.do(lambda: keeper.session.set_facts(running=True))
        if setup != self._setup:  # Any earlier spectrometer is out of date.
            await self._make_safe(releasing=True)
            if news:
                desk.say(f"The saved profile has changed, so now {', '.join(news)}.")
        spectrometer = self._spectrometer or await self._open(setup)
        desk.say("Measuring.")
        self._driven = True
        desk.publish(unconfirmed=())  # The next stop will tell.
        while plan is not None:
            desk.publish(state=State.RUNNING, request=plan.request)
            desk.draw_during(plan.request)
            try:
                measurement = await spectrometer.measure(plan.request, plan.number)
            except ExhaustedError:
                desk.say("The recording has nothing more to give.")
                await desk.do(lambda: keeper.change(keeper.analysis().budget_of(None)))
                return True
            plan = await self._record(plan, measurement, spectrometer)
            if keeper.manual and (plan is None or plan.purpose == "chosen"):
                plan = await desk.do(keeper.plan)  # The request came just after the choice.
            asked_for = keeper.manual or (plan is not None and plan.purpose == "noise")
            if self._goal == "one visit" or (self._goal == "requests" and not asked_for):
                break
        return plan is None

    async def _record(
        self, plan: Plan, measurement: Measurement, spectrometer: Spectrometer
    ) -> Plan | None:
        """Gives the next visit once this one is on the disk. A rack retunes for it meanwhile."""
        desk, retune = self._desk, getattr(spectrometer, "retune_ahead", None)
        news: asyncio.Queue[object] = asyncio.Queue()
        loop = asyncio.get_running_loop()

        def early(following: Plan) -> None:
            if retune and self._goal == "verdict":
                loop.call_soon_threadsafe(news.put_nowait, following)

        self._recording = recording = desk.do(partial(desk.keeper.record, plan, measurement, early))
        recording.add_done_callback(news.put_nowait)
        if isinstance(following := await news.get(), Plan) and retune:
            await retune(following.request)
        return await asyncio.shield(recording)

    async def _open(self, setup: Setup) -> Spectrometer:
        desk, keeper = self._desk, self._desk.keeper

        def make() -> Spectrometer:
            session = keeper.session
            replayed = session.capabilities.recorded_shots is not None
            measured = [visit.request for visit in session.visits()] if replayed else []
            # A simulated sample is drawn from the candidates, and must not change with them.
            return self._connect(setup, keeper.changes.first_candidates, measured)

        self._spectrometer = spectrometer = await desk.do(make)
        self._setup, self._driven = setup, False
        try:
            identities = dict(await spectrometer.open())
        except BaseException:
            self._releasing = True
            raise
        desk.publish(identities=identities)
        desk.try_to(lambda: keeper.session.set_facts(identities=identities))
        for role, identity in identities.items():
            desk.say(f"Connected to the {role}: {identity}")
        return spectrometer

    async def _see_through(self, visiting: "asyncio.Task[bool]") -> None:
        with self._desk.overhearing(_INSTRUMENTS_LOG):
            await asyncio.wait([visiting])
        error = None if visiting.cancelled() else visiting.exception()
        await self._wind_down(not visiting.cancelled() and not error and visiting.result(), error)

    async def _wind_down(self, finished: bool, error: BaseException | None = None) -> None:
        desk, keeper = self._desk, self._desk.keeper
        desk.publish(state=State.STOPPING, request=None)
        releasing = finished or self._releasing
        await self._make_safe(releasing)
        desk.try_to(lambda: keeper.session.set_facts(running=False))
        chores = [self._recording, desk.do(desk.draw)]
        outcomes = await asyncio.gather(*filter(None, chores), return_exceptions=True)
        self._recording = None
        error = error or next((each for each in outcomes if isinstance(each, Exception)), None)
        fault = describe(error) if error else ""
        if finished and keeper.result.done:
            state, text = State.FINISHED, keeper.result.summary
        elif releasing:
            state, text = State.READY, "Stopped."
        else:
            state, text = State.PAUSED, "Paused."
        desk.say(fault or text)
        desk.publish(state=state, fault=fault or desk.snapshot.fault)
        if fault:  # It may have cost the analysis, or have set visits aside.
            desk.try_to(desk.catch_up)

    async def _make_safe(self, releasing: bool) -> None:
        spectrometer = self._spectrometer
        if spectrometer is None:
            return
        try:
            unconfirmed = await asyncio.wait_for(
                spectrometer.make_safe(pausing=not releasing), _PATIENCE_S
            )
        except Exception as error:
            self._desk.say(describe(error))
            unconfirmed = tuple(self._desk.snapshot.identities) or ("spectrometer",)
        if not self._driven:
            unconfirmed = unconfirmed or self._desk.snapshot.unconfirmed
        self._desk.publish(unconfirmed=unconfirmed)
        if unconfirmed:
            names = ", ".join(unconfirmed)
            self._desk.say(f"The outputs may still be on. Switch these off by hand: {names}.")
        if releasing:
            self._spectrometer = None
            try:
                await asyncio.wait_for(spectrometer.close(), _PATIENCE_S)
            except Exception as error:
                self._desk.say(describe(error))
