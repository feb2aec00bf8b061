"""A profile's instruments, each with its driver and its thread."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, TypeVar

from chirpwise.backend.errors import ChirpwiseError, InputError
from chirpwise.backend.setup.profile import Profile
from chirpwise.backend.setup.profile.checks import profile_hazards
from chirpwise.instruments.drivers import driver_at
from chirpwise.instruments.drivers.base import Driver
from chirpwise.instruments.visa import Link
from chirpwise.instruments.visa.worker import Job, Worker

Kind = TypeVar("Kind", bound=Driver[Any])
Result = TypeVar("Result")


@dataclass(frozen=True)
class Station(Generic[Kind]):
    place: str
    driver: Kind
    worker: Worker

    def job(self, work: Callable[[Kind], object]) -> Job:
        """For `relay`."""
        return self.worker, partial(self._work, work)

    async def do(self, work: Callable[[Kind], Result]) -> Result:
        return await self.worker.call(partial(self._work, work))

    def _work(self, work: Callable[[Kind], Result]) -> Result:
        self.driver.link.place = self.place  # Two LOs may share one link.
        return work(self.driver)


@dataclass(frozen=True)
class Connection:
    ok: bool
    text: str
    """The instrument's identity, or what is wrong."""


def hazards(profile: Profile) -> list[str]:
    """Every reason to refuse the profile, other than a missing address."""
    found = profile_hazards(profile)
    for place in profile.devices:
        try:
            found += _driver(profile, place).hazards(profile)
        except InputError as error:
            found.append(str(error))
    return [*found, *_clashes(profile)]


def build_stations(profile: Profile) -> dict[str, Station[Any]]:
    """Nothing is connected until it is used. The two sources of one synthesizer share a link."""
    stations: dict[str, Station[Any]] = {}
    workers: dict[str, Worker] = {}
    for place, device in profile.devices.items():
        if address := device.address.strip().casefold():
            driver = _driver(profile, place)
            worker = workers.setdefault(address, Worker(driver.link, partial(_greet, driver)))
            driver.link = worker.link
            stations[place] = Station(place, driver, worker)
    return stations


async def close_stations(stations: Iterable[Station[Any]]) -> None:
    await asyncio.gather(*(worker.close() for worker in {each.worker for each in stations}))


async def check_connections(profile: Profile) -> dict[str, Connection]:
    """Ask each instrument who it is. No output is touched."""

    async def check(place: str) -> Connection:
        try:
            driver = _driver(profile, place)
            if not driver.link.address:
                return Connection(False, f"The {place} has no VISA address yet.")
            worker = Worker(driver.link, lambda: "")
            async with turns.setdefault(driver.link.address.casefold(), asyncio.Lock()):
                try:
                    return Connection(True, await worker.call(driver.identify))
                finally:
                    await worker.close()
        except ChirpwiseError as error:
            return Connection(False, str(error))

    turns: dict[str, asyncio.Lock] = {}
    connections = await asyncio.gather(*map(check, profile.devices))
    return dict(zip(profile.devices, connections, strict=True))


def _driver(profile: Profile, place: str) -> Driver[Any]:
    kind, device = driver_at(profile, place), profile.devices[place]
    wire = replace(kind.wire, baud_rate=device.baud_rate or kind.wire.baud_rate)
    link = Link(place, device.address.strip(), wire, profile.timeout_s, profile.visa_library)
    return kind(link, device)


def _greet(driver: Driver[Any]) -> str:
    driver.identify()
    return driver.errors()


def _clashes(profile: Profile) -> Iterator[str]:
    seen: dict[str, str] = {}
    for place, device in profile.devices.items():
        address = device.address.strip().casefold()
        first = seen.setdefault(address, place)
        other = profile.devices[first]
        channels = getattr(device, "channel", 1), getattr(other, "channel", 1)
        if address and first != place and (other.model != device.model or len(set(channels)) == 1):
            yield f"The {first} and the {place} have the same address."
