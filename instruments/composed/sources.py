"""Everything that transmits or pulses: the order in which it starts, retunes and stops."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from chirpwise.backend.errors import InstrumentError
from chirpwise.backend.setup.profile import Profile, timing
from chirpwise.backend.setup.profile.devices import AwgLo
from chirpwise.backend.setup.profile.plan import Tuning
from chirpwise.instruments.composed.claim import Claim
from chirpwise.instruments.composed.stations import Station
from chirpwise.instruments.composed.waveform import Shelf
from chirpwise.instruments.drivers.roles import ChirpSource, PulseGenerator, Synthesizer
from chirpwise.instruments.visa import FaultError
from chirpwise.instruments.visa.worker import Job, Stage, relay

_PATIENCE_S = 0.25
"""How long a stop waits for one instrument before it goes on to the next."""
_TRIES_S = (0.5, 0.5, None)
"""How long each try at turning an instrument off may take. Each has a new connection."""


class Sources:
    def __init__(self, profile: Profile, stations: Mapping[str, Station[Any]]) -> None:
        self._profile = profile
        self._chirps: Station[ChirpSource] = stations["chirp source"]
        self._pulses: Station[PulseGenerator] | None = stations.get("pulse generator")
        self._digitizer = stations["digitizer"]
        self._oscillators: dict[str, Station[Synthesizer]] = {
            place: stations[place] for place in ("transmit LO", "receive LO") if place in stations
        }
        self.shelf = Shelf(profile, self._chirps.driver)
        self.claim = Claim(self._chirps.driver.link.address)
        self._channels = _channels(profile)
        self._playing: tuple[tuple[float, float], float | None] | None = None
        self._tuned_mhz: dict[str, tuple[float, float]] = {}
        """What each synthesizer was asked for, and what it makes."""
        self._touched = False

    async def prepare(self) -> None:
        """Stop whatever is running, and apply every setting. `moves` then starts transmitting."""
        self.claim.take()
        self._touched, self._playing, self._tuned_mhz = True, None, {}
        if not self._chirps.driver.names_are_unique:
            self.shelf.distrust()
        for station, silence in self._silencers(keep_gas=False):
            await station.do(silence)
        jobs = [each.job(lambda lo: lo.configure()) for each in self._oscillators.values()]
        jobs.append(self._chirps.job(self._configure_chirps))
        if self._pulses:
            jobs.append(self._pulses.job(self._configure_pulses))
        await relay(jobs)

    def moves(self, tuning: Tuning) -> list[Stage]:
        """For `relay`, to change only what differs. Unless all are made, `prepare` must follow."""
        wanted_mhz = {"transmit LO": tuning.transmit_mhz, "receive LO": tuning.receive_mhz}
        steps = [
            station.job(partial(self._tune_oscillator, place, setting_mhz))
            for place, station in self._oscillators.items()
            if (setting_mhz := wanted_mhz[place]) is not None
            and setting_mhz != self._tuned_mhz.get(place, (None,))[0]
        ]
        tone_mhz = tuning.receive_mhz if self._profile.receiver.lo.kind == "awg" else None
        before, self._playing = self._playing, (tuning.sweep_mhz, tone_mhz)
        if before == self._playing:
            return [steps]
        play = self._chirps.job(partial(self._play, *self._playing))
        if before is None:  # At a start, the LOs are on before anything plays.
            begin = [self._pulses.job(lambda generator: generator.on())] if self._pulses else []
            return [steps, [play], begin, self._gating(True)]
        return [self._gating(False), [play, *steps], self._gating(True)]

    def made(self, tuning: Tuning) -> Tuning:
        """The frequencies that the synthesizers really make, once they have moved."""
        made_mhz = {place: made for place, (_, made) in self._tuned_mhz.items()}
        return Tuning(
            tuning.sweep_mhz,
            made_mhz.get("transmit LO", tuning.transmit_mhz),
            made_mhz.get("receive LO", tuning.receive_mhz),
        )

    def checks(self) -> list[Job]:
        """A record taken while a source was off or unlocked would make lines seem absent."""
        stations: list[Any] = [self._chirps, self._pulses, *self._oscillators.values()]
        return [each.job(lambda driver: driver.check()) for each in stations if each]

    async def stop(self, *, pausing: bool) -> tuple[str, ...]:
        """Turn everything off in order, and name each instrument that did not confirm it."""
        if not self._touched:
            return ()
        try:
            self.claim.take()
        except InstrumentError:  # Another has taken over since the pause, and will stop it.
            return ()
        keep_gas = pausing and self._profile.timing.gas_during_pause
        tasks: dict[str, asyncio.Task[bool]] = {}

        async def end(station: Station[Any], step: Callable[[Any], None]) -> bool:
            # Halting it takes the protection away, so it plays on unless the gate is surely shut.
            guarding = station is self._chirps and self._marker_guards_generator
            if guarding and not await tasks["pulse generator"]:
                return False
            return await _confirmed(station, step)

        async def begin(station: Station[Any], step: Callable[[Any], None]) -> None:
            tasks[station.place] = asyncio.create_task(end(station, step))
            await asyncio.wait([tasks[station.place]], timeout=_PATIENCE_S)

        for station, step in self._silencers(keep_gas):
            await begin(station, step)
        if keep_gas and self._pulses and not self._pulses.driver.switches_channels:
            # It still triggers the chirp source, so gas may flow only once that is surely off.
            chirps = tasks[self._chirps.place]
            await asyncio.wait([chirps], timeout=_PATIENCE_S)
            if not (chirps.done() and chirps.result()):
                await begin(self._pulses, partial(self._silence_pulses, False))
        for station in (*self._oscillators.values(), self._digitizer):
            if not getattr(station.driver.settings, "stays_on", False):
                await begin(station, lambda driver: driver.off())
        unconfirmed = tuple([place for place, task in tasks.items() if not await task])
        self._touched = keep_gas or bool(unconfirmed)
        return unconfirmed

    @property
    def _marker_guards_generator(self) -> bool:
        protection = self._profile.timing.protection
        return timing.on_marker(protection.output) and "amplifier gate" in self._channels

    def _silencers(self, keep_gas: bool) -> list[tuple[Station[Any], Callable[[Any], None]]]:
        """The gate closes first. Protection from the other instrument must outlast it."""
        steps: list[tuple[Station[Any], Callable[[Any], None]]] = [
            (self._chirps, lambda source: source.off())
        ]
        if self._pulses:
            outlasts = "protection" in self._channels and "amplifier gate" not in self._channels
            steps.insert(int(outlasts), (self._pulses, partial(self._silence_pulses, keep_gas)))
        return steps

    def _silence_pulses(self, keep_gas: bool, generator: PulseGenerator) -> None:
        names = ("amplifier gate", "chirp trigger", "discharge")
        try:
            for name in names if generator.switches_channels else ():
                if name in self._channels:
                    generator.switch(self._channels[name][0], False)
        except FaultError:
            if generator.link.is_open:  # It refused a command, but can still be stopped.
                generator.off()
            raise
        if not keep_gas:
            generator.off()

    def _configure_pulses(self, generator: PulseGenerator) -> None:
        generator.configure(timing.period_us(self._profile), dict(self._channels.values()))
        for name, (channel, _) in self._channels.items():
            if generator.switches_channels and name != "amplifier gate":
                generator.switch(channel, True)

    def _configure_chirps(self, source: ChirpSource) -> None:
        amplitudes_v = {1: self._profile.chirp_source.amplitude_v}
        if isinstance(lo := self._profile.receiver.lo, AwgLo):
            amplitudes_v[2] = lo.amplitude_v
        source.configure(amplitudes_v, self._profile.timing.chirp_trigger != "free running")

    def _tune_oscillator(self, place: str, setting_mhz: float, lo: Synthesizer) -> None:
        made_mhz = lo.tune(setting_mhz)
        if place not in self._tuned_mhz:
            lo.on()
        if lo.settings.settling_ms:
            lo.link.wait(lo.settings.settling_ms / 1000)
        self._tuned_mhz[place] = setting_mhz, made_mhz

    def _gating(self, on: bool) -> Stage:
        """A gate on the generator is shut around a change of waveform. The halt shuts a marker."""
        if self._pulses and "amplifier gate" in self._channels:
            return [self._pulses.job(partial(self._switch_gate, on))]
        return []

    def _play(
        self, sweep_mhz: tuple[float, float], tone_mhz: float | None, source: ChirpSource
    ) -> None:
        source.halt()
        names = {1: self.shelf.name(sweep_mhz)}
        if tone_mhz is not None:
            names[2] = self.shelf.name(tone_mhz)
        source.play(names)

    def _switch_gate(self, on: bool, generator: PulseGenerator) -> None:
        if generator.switches_channels:
            generator.switch(self._channels["amplifier gate"][0], on)
        elif on:
            generator.on()
        else:
            generator.off()


def _channels(profile: Profile) -> dict[str, tuple[int, timing.Pulse]]:
    """The generator's channel for each of its pulses, timed from the earliest of them."""
    pulses = [pulse for pulse in timing.pulses(profile) if timing.on_generator(pulse.output)]
    zero_us = min((pulse.start_us for pulse in pulses), default=0.0)
    return {
        pulse.name: (
            timing.number(pulse.output),
            replace(pulse, start_us=pulse.start_us - zero_us, end_us=pulse.end_us - zero_us),
        )
        for pulse in pulses
    }


async def _confirmed(station: Station[Any], step: Callable[[Any], None]) -> bool:
    for limit_s in _TRIES_S:
        try:
            async with asyncio.timeout(limit_s):
                await station.do(step)
        except Exception:  # Whatever a driver raises, the other instruments must still be stopped.
            continue
        return True
    return False
