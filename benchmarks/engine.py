"""The time of one `ask`, `tell` and `result` of the default engine, with 100 MHz windows."""

import time
from statistics import median

import numpy as np

from benchmarks.figure import Figure
from benchmarks.tops import BAND_MHZ, TEMPERATURE_K, random_tops
from chirpwise.backend import Candidate, Identifier
from chirpwise.backend.setup.instrument import SimulatorSetup
from chirpwise.backend.spectroscopy.fourier import spectrum_of
from chirpwise.instruments.simulator import Simulator


def measure(quick: bool) -> list[Figure]:
    rng = np.random.default_rng(5)

    def lists(count: int) -> list[Candidate]:
        return [
            Candidate.from_lines(
                str(index), rng.uniform(*BAND_MHZ, 1000), rng.lognormal(0, 2, 1000)
            )
            for index in range(count)
        ]

    cases = [
        ("10 candidates", random_tops(10, rng), 1, 20),
        ("100 candidates", random_tops(100, rng), 5, 5),
        ("1,000 candidates with a million lines", lists(1000), 25, 1),
        ("10,000 candidates with ten million lines", lists(0 if quick else 10_000), None, 1),
        ("10 computed candidates", random_tops(10, rng, 0.003), None, 1),
        ("100 computed candidates", random_tops(0 if quick else 100, rng, 0.003), None, 1),
    ]
    return [_figure(*case) for case in cases if case[1]]


def _figure(name: str, candidates: list[Candidate], target: float | None, runs: int) -> Figure:
    seconds = []
    for seed in range(runs):
        simulator = Simulator(SimulatorSetup(), candidates, BAND_MHZ, TEMPERATURE_K, seed)
        engine = Identifier(candidates, BAND_MHZ, temperature_k=TEMPERATURE_K)
        while not engine.result.done:
            start = time.perf_counter()
            request = engine.ask()
            asking = time.perf_counter() - start
            spectrum = spectrum_of(simulator.measure_now(request, engine.result.visits))
            start = time.perf_counter()
            engine.tell(request, spectrum.frequency_mhz, spectrum.magnitude)
            _ = engine.result
            seconds.append(asking + time.perf_counter() - start)
    method = f"Median of {len(seconds)} visits; the mean is {1e3 * np.mean(seconds):.2g} ms"
    return Figure(name, 1e3 * median(seconds), "ms", at_most=target, method=method)
