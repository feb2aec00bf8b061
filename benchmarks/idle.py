"""A whole run through the real drivers, with 100 candidates and 100 ms visits. The instrument is
idle whenever its digitizer is not taking shots, by the simulated rack's own count. All of that is
charged to the software, even the time that the stand-ins take to answer.

The drivers' checked commands alone take about all of the 5%. The rest could be hidden only by
choosing each visit before the last is judged, which would add at least one visit to every run."""

import asyncio
import multiprocessing
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Thread
from unittest.mock import patch

import numpy as np

from benchmarks.figure import Figure
from benchmarks.tops import random_tops
from chirpwise.backend.run import Run, create_session
from chirpwise.backend.session import Session
from chirpwise.backend.setup import Setup
from chirpwise.backend.setup.profile.store import load_profile
from chirpwise.backend.setup.sample import SampleSetup
from chirpwise.backend.spectrometer import Measurement, Request
from chirpwise.instruments.composed import ComposedSpectrometer
from chirpwise.instruments.rack import Rack
from chirpwise.instruments.simulator import fill_cell

_SHOTS, _TEMPERATURE_K = 1000, 30
_CANDIDATES = random_tops(100, np.random.default_rng(0))


def measure(quick: bool) -> list[Figure]:
    visits = 15 if quick else 100
    return [
        figure("Instrument idle", visits),
        figure("While the window's plots are prepared", visits, drawing=True),
        figure("With the rack in the same process, sharing its interpreter", visits, apart=False),
    ]


def figure(name: str, visits: int, *, drawing: bool = False, apart: bool = True) -> Figure:
    # A home of its own keeps the session off the user's list of recent ones.
    with (
        tempfile.TemporaryDirectory() as home,
        patch.dict("os.environ", CHIRPWISE_HOME=home),
        _rack(apart) as rack,
    ):
        spectrometer = _Steady(rack.recv())
        path = Path(home, "idle.chirp")
        asyncio.run(_run(path, spectrometer, visits + 1, drawing))
        rack.send("report")
        starts = np.array(rack.recv())
        with Session.open(path) as session:
            driving_s = [each.retune_s + each.averaging_s for each in session.visits()][1:]
    wall_s, busy_s = np.diff(starts[-visits - 1 :], axis=0).T
    idle_ms = 1000 * (wall_s - busy_s)
    drivers_ms = 1000 * (np.mean(driving_s) - busy_s.mean())
    method = (
        f"{visits} visits. Of {idle_ms.mean():.1f} ms a visit (median {np.median(idle_ms):.1f}), "
        f"the drivers and the rack take {drivers_ms:.1f}; the rest judges, commits and chooses"
    )
    percent = float(100 * (1 - busy_s.sum() / wall_s.sum()))
    return Figure(name, percent, "%", at_most=5 if apart else None, method=method)


class _Steady(ComposedSpectrometer):
    """Gives every visit the same shots."""

    async def measure(self, request: Request, visit: int) -> Measurement:
        return await super().measure(replace(request, shots=_SHOTS), visit)


async def _run(path: Path, spectrometer: _Steady, visits: int, drawing: bool) -> None:
    setup = Setup.model_validate(
        {
            "sample": {"temperature_k": _TEMPERATURE_K},
            "stopping": {"budget_shots": _SHOTS * visits},
            "instrument": {"kind": "rack", "profile": spectrometer.profile},
        }
    )
    create_session(path, setup, _CANDIDATES, spectrometer.capabilities)
    async with Run(path, lambda *_: spectrometer, drawing=drawing) as run:
        await run.start()
        await run.wait()
    if run.snapshot.view.visits != visits:
        raise RuntimeError(f"The run ended early. {run.snapshot.fault}")


@contextmanager
def _rack(apart: bool) -> Iterator[Connection]:
    """In a process of its own, as a real rack is, or else in this one."""
    here, there = multiprocessing.Pipe()
    kind = multiprocessing.get_context("spawn").Process if apart else Thread
    server = kind(target=_serve, args=(there,), daemon=True)
    server.start()
    yield here
    server.join()


def _serve(client: Connection) -> None:
    """Send the addresses. When asked, send the clock and the busy time at each average's start."""
    profile, starts = load_profile("bench"), []
    limits = ComposedSpectrometer(profile).capabilities
    cell = fill_cell(SampleSetup(strength=0.01), _CANDIDATES, limits, _TEMPERATURE_K, 0)
    with Rack(profile, cell) as rack:
        digitizer, start = rack.digitizer, rack.digitizer.start

        def noted(shots: float, *, wired: bool) -> None:
            starts.append((time.perf_counter(), digitizer.busy_s))
            start(shots, wired=wired)

        with patch.object(digitizer, "start", noted):
            client.send(rack.addressed())
            client.recv()
    client.send(starts)
