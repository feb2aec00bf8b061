"""A visit, from the window asked for to a record that can be trusted."""

import asyncio
import logging
import math
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from chirpwise.backend.errors import InputError, InstrumentError
from chirpwise.backend.setup.profile import Profile
from chirpwise.backend.setup.profile.plan import Tuning, plan, receive_lo_mhz, spare_tunings
from chirpwise.backend.setup.section import listing
from chirpwise.backend.spectrometer import Fid, Measurement, Processing, Request, Spectrum
from chirpwise.instruments.composed.averaging import CLIPPING, Average, Averager
from chirpwise.instruments.composed.capabilities import capabilities_of, moving_spurs_mhz
from chirpwise.instruments.composed.cleaning import in_both, without_tones
from chirpwise.instruments.composed.sources import Sources
from chirpwise.instruments.composed.stations import Station, build_stations, close_stations, hazards
from chirpwise.instruments.drivers import untested
from chirpwise.instruments.visa import FaultError
from chirpwise.instruments.visa.worker import relay

Result = TypeVar("Result")

_LOG = logging.getLogger(__name__)
ATTEMPTS = 3
_SLACK_MHZ = 1e-6


@dataclass(frozen=True, eq=False)
class Look:
    """A raw FID, for tuning up."""

    fid: Fid
    fill: float
    """The highest point inside the gate, as a share of the digitizer's range."""

    @property
    def clipped(self) -> bool:
        return self.fill >= CLIPPING


class ComposedSpectrometer:
    """A rack as a `Spectrometer`. Making one checks the profile, and touches no instrument."""

    def __init__(self, profile: Profile) -> None:
        if found := hazards(profile):
            raise InputError(listing("The instrument profile is not safe to run", found))
        self.profile = profile
        self.capabilities = capabilities_of(profile)
        self._averager = Averager(profile)
        self._stations: dict[str, Station[Any]] = {}
        self._sources: Sources | None = None
        self._ready = False
        self._retuned_s = 0.0
        """What `retune_ahead` has spent on the coming visit."""
        self._busy: asyncio.Task[Any] | None = None
        self._stopping: asyncio.Task[tuple[str, ...]] | None = None

    @property
    def untested(self) -> tuple[str, ...]:
        return untested(self.profile)

    async def open(self) -> Mapping[str, str]:
        if self._sources is None:
            profile = await self._addressed()
            if missing := [
                name for name, each in profile.devices.items() if not each.address.strip()
            ]:
                raise InputError(
                    f"The instrument profile has no VISA address for: {', '.join(missing)}."
                )
            self._stations = build_stations(profile)
            self._sources = Sources(profile, self._stations)
        identities = await relay(
            [station.job(lambda driver: driver.identify()) for station in self._stations.values()]
        )
        return dict(zip(self._stations, identities, strict=True))

    async def retune_ahead(self, request: Request) -> None:
        """Move the sources ahead of `measure`, if they are on. It turns nothing on."""
        started_s = time.perf_counter()

        async def attempt(sources: Sources) -> None:
            if self._ready:
                await relay(*sources.moves(self._plan(request)[0]))

        await self._persist(attempt)
        self._retuned_s = time.perf_counter() - started_s

    async def measure(self, request: Request, visit: int) -> Measurement:
        started_s, self._retuned_s = time.perf_counter() - self._retuned_s, 0.0
        tunings = self._plan(request)
        shots = math.ceil(request.shots / len(tunings))
        averaging_s: list[float] = []

        async def take(sources: Sources, tuning: Tuning) -> Fid:
            fid, average = await self._average(sources, tuning, shots)
            averaging_s.append(average.averaging_s)
            tones_mhz = moving_spurs_mhz(self.profile, fid, request)
            return await asyncio.to_thread(without_tones, fid, tones_mhz) if tones_mhz else fid

        async def attempt(sources: Sources) -> Fid | Spectrum:
            """A long record takes seconds to clean, and this loop must stay free for a stop."""
            averaging_s.clear()
            await self._start(sources, tunings[0], probe=True)
            self._begin(visit)
            first, *second = [await take(sources, tuning) for tuning in tunings]
            if not second:
                return first
            window_mhz = request.low_mhz, request.high_mhz
            agreed = await asyncio.to_thread(in_both, first, second[0], window_mhz)
            for spare in spare_tunings(self.profile, window_mhz):
                if agreed.doubtful:
                    agreed = await asyncio.to_thread(agreed.checked_by, await take(sources, spare))
            return agreed.spectrum

        record = await self._persist(attempt)
        counted_s = sum(averaging_s[: len(tunings)])  # A spare tuning adds no shots to the record.
        retune_s = time.perf_counter() - started_s - counted_s
        return Measurement(
            replace(request, shots=shots * len(tunings)), record, counted_s, retune_s
        )

    async def look(self, request: Request) -> Look:
        """Transmit and give the FID as it is, even if it is clipped or holds images."""
        tuning = self._plan(request)[0]

        async def attempt(sources: Sources) -> Look:
            await self._start(sources, tuning, probe=False)
            fid, average = await self._average(sources, tuning, request.shots, refuse_clipped=False)
            return Look(fid, average.fill)

        return await self._persist(attempt)

    async def make_safe(self, *, pausing: bool = False) -> tuple[str, ...]:
        """This ends any visit in flight. Once begun, it goes on even if it is cancelled."""
        if ended := self._busy:
            ended.cancel()
        unconfirmed = await self._stop(pausing)
        if self._sources and not unconfirmed and self._busy in (None, ended):
            self._sources.claim.release()
        return unconfirmed

    async def close(self) -> None:
        if self._stopping:
            await asyncio.wait([self._stopping])
        if self._sources:
            self._sources.claim.release()
        stations, self._stations, self._sources = self._stations, {}, None
        self._ready = False
        await close_stations(stations.values())

    async def _addressed(self) -> Profile:
        """The profile with the addresses to use."""
        return self.profile

    def _begin(self, visit: int) -> None:
        """The next record is the first of this visit."""

    def _plan(self, request: Request) -> tuple[Tuning, ...]:
        (low_mhz, high_mhz), widest_mhz = self.profile.band_mhz, self.profile.chirp.widest_mhz
        inside = (
            low_mhz - _SLACK_MHZ <= request.low_mhz and request.high_mhz <= high_mhz + _SLACK_MHZ
        )
        if not (inside and 0 < request.width_mhz <= widest_mhz + _SLACK_MHZ and request.shots > 0):
            raise InputError(
                f"{request} is outside the profile's limits: at least one shot, in a window of up "
                f"to {widest_mhz:g} MHz between {low_mhz:g} and {high_mhz:g} MHz."
            )
        return plan(self.profile, (request.low_mhz, request.high_mhz))

    async def _persist(self, attempt: Callable[[Sources], Awaitable[Result]]) -> Result:
        """Run the attempts as a task of their own, which `make_safe` can end."""
        if self._sources is None or self._busy:
            raise InstrumentError("The spectrometer is not open, or is already measuring.")
        self._busy = busy = asyncio.create_task(self._retry(attempt, self._sources))
        try:
            return await busy
        except BaseException as error:
            self._ready = False
            caller = asyncio.current_task()
            if isinstance(error, asyncio.CancelledError) and caller and not caller.cancelling():
                raise InstrumentError("The outputs were turned off during the visit.") from None
            raise
        finally:
            self._busy = None

    async def _retry(
        self, attempt: Callable[[Sources], Awaitable[Result]], sources: Sources
    ) -> Result:
        """After a fault, all is turned off, and the visit starts afresh on new connections."""
        if self._stopping:
            await asyncio.wait([self._stopping])
        attempts = 0
        while True:
            try:
                return await attempt(sources)
            except FaultError as fault:
                attempts += 1
                if fault.place == "chirp source":
                    sources.shelf.distrust()
                if await self._stop(pausing=True) or attempts == ATTEMPTS:
                    raise
                _LOG.warning("%s Trying again.", fault)

    async def _stop(self, pausing: bool) -> tuple[str, ...]:
        if (sources := self._sources) is None:
            return ()
        self._ready, earlier = False, self._stopping

        async def stop() -> tuple[str, ...]:
            """It does not wait for an earlier stop to begin, but a new start must wait for both."""
            unconfirmed = await sources.stop(pausing=pausing)
            if earlier:
                await asyncio.wait([earlier])
            return unconfirmed

        self._stopping = asyncio.create_task(stop())
        return await asyncio.shield(self._stopping)

    async def _start(self, sources: Sources, tuning: Tuning, *, probe: bool) -> None:
        """One shot is tried first and dropped: it shows clipping that an average would hide."""
        if self._ready:
            return
        await sources.prepare()
        await self._stations["digitizer"].do(self._averager.configure)
        if probe:
            await self._average(sources, tuning, 1)
        self._ready = True

    async def _average(
        self, sources: Sources, tuning: Tuning, shots: int, *, refuse_clipped: bool = True
    ) -> tuple[Fid, Average]:
        batches = math.ceil(shots / self._stations["digitizer"].driver.most_shots)
        average = await self._batch(sources, tuning, shots // batches, refuse_clipped)
        for index in range(1, batches):
            more = await self._batch(sources, tuning, (shots + index) // batches, refuse_clipped)
            average = await asyncio.to_thread(average.plus, more)
        fid = self.profile.fid
        processing = Processing(fid.gate_start_us, fid.gate_end_us, fid.kaiser_beta)
        lo_mhz = receive_lo_mhz(self.profile, sources.made(tuning)) + fid.correction_mhz
        sideband = self.profile.receiver.sideband
        return Fid(average.volts, average.step_us, lo_mhz, sideband, processing), average

    async def _batch(
        self, sources: Sources, tuning: Tuning, shots: int, refuse_clipped: bool
    ) -> Average:
        """One of the digitizer's own averages.

        It is armed only once the sources have confirmed their frequencies, and they are checked
        again while it is fetched.
        """
        digitizer = self._stations["digitizer"]
        acquire = digitizer.job(partial(self._averager.acquire, shots))
        collect = digitizer.job(partial(self._averager.collect, refuse_clipped=refuse_clipped))
        stages = [*sources.moves(tuning), [acquire], [collect, *sources.checks()]]
        average: Average = (await relay(*stages))[0]
        return average
