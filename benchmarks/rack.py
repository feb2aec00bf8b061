"""The real drivers, through pyvisa-py on loopback. The simulated rack shares the process, so its
own work counts against the software."""

import asyncio
import logging
import socket
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from statistics import median
from unittest.mock import patch

import numpy as np
import pyvisa

from benchmarks.figure import Figure, median_seconds
from benchmarks.tops import random_tops
from chirpwise.backend.run import Run
from chirpwise.backend.run.creation import create_session
from chirpwise.backend.session import Session
from chirpwise.backend.setup import Setup
from chirpwise.backend.setup.profile import Profile
from chirpwise.backend.setup.profile.store import load_profile
from chirpwise.backend.spectrometer import Capabilities, Measurement, Request
from chirpwise.backend.spectroscopy.candidate import Candidate
from chirpwise.backend.spectroscopy.fourier import spectrum_of
from chirpwise.instruments.rack import BenchSpectrometer, Fault
from chirpwise.instruments.rack.faults import LINK_FAULTS, random_fault
from chirpwise.instruments.simulator.cell import Cell
from chirpwise.instruments.simulator.sample import Sample
from chirpwise.instruments.visa import Link, Wire

_SHOTS, _VISITS, _MESSAGES = 20, 5, 330
"""Of a run with faults: the shots of a visit, and about how many visits and messages it has."""


def measure(quick: bool) -> list[Figure]:
    logging.getLogger("chirpwise.instruments").setLevel(logging.ERROR)  # Each retry is a warning.
    # A home of its own keeps these sessions off the user's list of recent ones.
    with tempfile.TemporaryDirectory() as name, patch.dict("os.environ", CHIRPWISE_HOME=name):
        return [
            *(_block_reads(megabytes) for megabytes in (1, 20)),
            asyncio.run(_overhead(50 if quick else 300)),
            asyncio.run(_gate_off()),
            *asyncio.run(campaign(Path(name), 20 if quick else 200)),
        ]


class _Steady(BenchSpectrometer):
    """Gives every visit the same shots, and counts them."""

    def __init__(
        self, profile: Profile, make_cell: Callable[[Capabilities], Cell], shots: int
    ) -> None:
        super().__init__(profile, make_cell)
        self._shots = shots
        self.measured = 0

    async def measure(self, request: Request, visit: int) -> Measurement:
        measurement = await super().measure(replace(request, shots=self._shots), visit)
        self.measured += 1
        return measurement


def _block_reads(megabytes: int) -> Figure:
    codes = np.random.default_rng(0).normal(0, 3000, megabytes * 500_000).astype("<i2")
    reply = b"#9%09d%b\n" % (codes.nbytes, codes.tobytes())

    def serve() -> None:
        for _ in range(2):
            with server.accept()[0] as connection, suppress(OSError):
                while connection.recv(100):
                    connection.sendall(reply)

    def check(read: Callable[[], np.ndarray], repeats: int) -> float:
        if not np.array_equal(read(), codes):
            raise RuntimeError("the record that was read is not the one that was sent")
        return median_seconds(read, repeats)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        address = f"TCPIP::127.0.0.1::{server.getsockname()[1]}::SOCKET"
        manager = pyvisa.ResourceManager("@py")
        with manager.open_resource(address, read_termination="\n", timeout=60_000) as plain:
            assert isinstance(plain, pyvisa.resources.MessageBasedResource)
            query = plain.query_binary_values
            plain_s = check(lambda: query("CURVE?", "h", container=np.array), 3)
        link = Link("digitizer", address, Wire(), 60)
        link.open()
        own_s = check(lambda: np.frombuffer(link.query_block("CURVE?", codes.nbytes), "<i2"), 9)
        link.close()
    method = (
        f"16-bit noise at a tenth of the range: {1000 * own_s:.1f} ms against "
        f"{1000 * plain_s:.0f} ms for `query_binary_values`"
    )
    return Figure(f"Block read, {megabytes} MB", plain_s / own_s, "× faster", 10, method=method)


async def _overhead(visits: int) -> Figure:
    bench = BenchSpectrometer(load_profile("bench"), _comb)
    await bench.open()
    spent_s = []
    for visit, low_mhz in enumerate(np.random.default_rng(0).uniform(65_000, 84_900, visits)):
        started_s = time.perf_counter()
        spectrum_of(await bench.measure(Request(low_mhz, low_mhz + 100, 10), visit))
        spent_s.append(time.perf_counter() - started_s - 10 * bench.capabilities.shot_s)
    await bench.make_safe()
    await bench.close()
    method = "Median time beyond the shots: two retunes, arm, fetch 10,000 points, check, transform"
    return Figure("Software overhead per visit", 1000 * median(spent_s), "ms", None, 10, method)


async def _gate_off() -> Figure:
    profile, slowest_s = load_profile("bench"), 0.0
    for place in profile.devices:
        bench = BenchSpectrometer(profile, _comb)
        await bench.open()
        await bench.measure(Request(75_000, 75_100, 10), 0)
        visit = asyncio.create_task(bench.measure(Request(75_000, 75_100, 10**8), 1))
        bench.rack.inject(Fault("timeout", place, lasting=True))
        await asyncio.sleep(0.3)
        started_s, stop = time.perf_counter(), asyncio.create_task(bench.make_safe())
        while bench.rack.wiring.gate_is_live:
            await asyncio.sleep(0.001)
        slowest_s = max(slowest_s, time.perf_counter() - started_s)
        bench.rack.heal()
        await asyncio.gather(stop, visit, return_exceptions=True)
        await bench.close()
    method = "The slowest, in a long average, with each of five instruments stuck in turn"
    return Figure("From Stop to gate off", slowest_s, "s", None, 1, method)


async def campaign(folder: Path, runs: int) -> list[Figure]:
    """Each run has three faults at random points. Some last until the run has paused."""
    profile = load_profile("bench").model_copy(update={"timeout_s": 0.1})
    candidates = random_tops(10, np.random.default_rng(1))
    visits = struck = pauses = lost = misfiled = unsafe = 0
    for seed in range(runs):
        rng, bench = np.random.default_rng(seed), _Steady(profile, _comb, _SHOTS)
        for _ in range(3):
            fault = random_fault(profile, rng, _MESSAGES)
            fault.lasting = fault.kind not in LINK_FAULTS and rng.random() < 0.15
            bench.rack.faults.waiting.append(fault)
        faults = list(bench.rack.faults.waiting)
        path = _session(folder / f"{seed}.chirp", bench, candidates, _SHOTS * _VISITS, seed)
        async with Run(path, lambda *_, bench=bench: bench, drawing=False) as run:
            for _ in range(10):
                await run.start()
                await run.wait()
                if not run.snapshot.fault:
                    break
                pauses += 1
                waiting = bench.rack.faults.waiting
                waiting[:] = [fault for fault in waiting if fault not in bench.rack.faults.struck]
        with Session.open(path) as session:
            stored = list(session.measurements())
            lost += abs(bench.measured - len(stored)) + (not session.result.done)
        visits += len(stored)
        struck += sum(fault in bench.rack.faults.struck for fault in faults)
        misfiled += sum(not shows_its_window(each, bench.cell) for each in stored)
        unsafe += bool(bench.rack.wiring.outputs_on() or bench.rack.breaches)
    return [
        Figure(
            "Faults that struck",
            struck,
            at_least=runs,
            method=f"{runs} runs, {visits:,} visits, {pauses} pauses",
        ),
        Figure(
            "Visits lost",
            lost,
            at_most=0,
            method="Measured but not saved, or a run left unfinished",
        ),
        Figure(
            "Visits misfiled",
            misfiled,
            at_most=0,
            method="A saved spectrum that is not the cell's lines in its window",
        ),
        Figure(
            "Runs that ended with an output on, or a breach",
            unsafe,
            at_most=0,
            method="As the rack saw it",
        ),
    ]


def shows_its_window(measurement: Measurement, cell: Cell) -> bool:
    """Whether each of the cell's lines is in the spectrum, and nothing as high is between them."""
    spectrum, request = spectrum_of(measurement), measurement.request
    line_mhz = cell.sample.line_mhz
    line_mhz = line_mhz[np.abs(line_mhz - request.centre_mhz) < request.width_mhz]
    apart_mhz = np.abs(spectrum.frequency_mhz[:, None] - line_mhz).min(axis=1)
    on, between = spectrum.magnitude[apart_mhz < 0.15], spectrum.magnitude[apart_mhz > 1.5]
    return bool(on.min() > 1.5 * between.max())


def _comb(limits: Capabilities) -> Cell:
    """Strong lines at uneven spacings, so that no window looks like another."""
    line_mhz = 64_900 + np.cumsum(np.random.default_rng(0).uniform(8, 18, 1700))
    sample = Sample((), line_mhz, np.full(line_mhz.size, 10.0), np.empty(0), np.empty(0))
    return Cell(sample, limits.linewidth_mhz, limits.segment_mhz)


def _session(
    path: Path, bench: BenchSpectrometer, candidates: list[Candidate], shots: int, seed: int
) -> Path:
    setup = Setup.model_validate(
        {
            "seed": seed,
            "sample": {"temperature_k": 30},
            "stopping": {"budget_shots": shots},
            "instrument": {"kind": "rack", "profile": bench.profile, "simulated": {}},
        }
    )
    create_session(path, setup, candidates, bench.capabilities)
    return path
