"""Trying a setup on the simulator, to learn how long it may take."""

import asyncio
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from chirpwise.backend.errors import InputError
from chirpwise.backend.inference.engine import Result
from chirpwise.backend.progress import Progress, silent
from chirpwise.backend.run.analysis import Analysis
from chirpwise.backend.run.machine import Connect
from chirpwise.backend.run.wording import duration
from chirpwise.backend.setup import Setup
from chirpwise.backend.setup.candidates import suited
from chirpwise.backend.setup.checks import require
from chirpwise.backend.setup.instrument import SimulatorSetup
from chirpwise.backend.setup.sample import SampleSetup
from chirpwise.backend.setup.section import validate
from chirpwise.backend.spectrometer import Capabilities, Spectrometer
from chirpwise.backend.spectroscopy.candidate import Candidate


@dataclass(frozen=True)
class Rehearsal:
    median_s: float
    longest_s: float
    runs: int
    right: int
    """The runs that named just what the simulated cell held."""
    strength: float
    wrong: int = 0
    """The runs that identified a molecule which it did not hold."""

    @property
    def summary(self) -> str:
        rest = self.runs - self.right - self.wrong
        outcomes = f"{self.right} named the right molecules"
        outcomes += f", {self.wrong} a wrong one" if self.wrong else ""
        outcomes += f", and {rest} missed a molecule or left it undecided" if rest else ""
        return (
            f"Expect about {duration(self.median_s)} of instrument time. Of {self.runs} simulated "
            f"runs, {outcomes}. The longest took {duration(self.longest_s)}. This assumes a "
            f"signal-to-noise ratio of {self.strength:g} in one shot for the strongest line; half "
            "of that takes about four times as long."
        )


def rehearse(
    setup: Setup,
    candidates: Sequence[Candidate],
    capabilities: Capabilities,
    connect: Connect,
    progress: Progress | None = None,
    strength: float | None = None,
    runs: int = 5,
) -> Rehearsal:
    """Run the setup on a simulator that has its instrument's widths and timing. It blocks.

    Unless the setup names a simulated sample, the cell holds another candidate in each run.
    """
    report = progress or silent
    require(setup, candidates, capabilities)
    if capabilities.recorded_shots is not None:
        raise InputError("A recording takes no instrument time, so there is nothing to rehearse.")
    candidates = suited(candidates, setup)
    sample = _sample(setup, strength)
    band_mhz, temperature_k = capabilities.band_mhz, setup.sample.temperature_k
    visible = [each.name for each in candidates if len(each.strong_lines(band_mhz, temperature_k))]
    if not visible:
        raise InputError("No candidate has a line in the band, so there is nothing to rehearse.")
    times_s, right, wrong = [], 0, 0
    for index in range(runs):
        drawn = {} if sample.empty else {visible[index * len(visible) // runs]: 1.0}
        held = sample.molecules or drawn
        seeded = setup.model_copy(update={"seed": setup.seed + index, "band_mhz": band_mhz})
        instrument = _simulator(capabilities, sample.model_copy(update={"molecules": held}))
        simulator = connect(seeded.model_copy(update={"instrument": instrument}), candidates, ())
        tick = partial(report, index / runs, f"Simulated run {index + 1} of {runs}")
        limits = replace(capabilities, reference_mhz=None)
        analysis = Analysis.begin(seeded, limits, candidates, lambda *_, tick=tick: tick())
        result = asyncio.run(_play(analysis, simulator, tick))
        times_s.append(analysis.total_s)
        right += set(result.names) == set(held)
        wrong += result.verdict == "identified" and not set(result.names) <= set(held)
    return Rehearsal(statistics.median(times_s), max(times_s), runs, right, sample.strength, wrong)


async def _play(analysis: Analysis, simulator: Spectrometer, tick: "partial[None]") -> Result:
    while plan := analysis.plan():
        tick()
        analysis.record(plan, await simulator.measure(plan.request, plan.number))
    return analysis.result


def _sample(setup: Setup, strength: float | None) -> SampleSetup:
    values = dict(setup.simulated_sample or SampleSetup())
    return validate(
        SampleSetup, values | {"strength": strength or values["strength"]}, "The sample"
    )


def _simulator(limits: Capabilities, sample: SampleSetup) -> SimulatorSetup:
    names = ("segment_mhz", "narrowest_mhz", "linewidth_mhz", "shot_s", "retune_s")
    values = {name: getattr(limits, name) for name in names} | {"speed": 0, "sample": sample}
    return validate(SimulatorSetup, values, "The simulator for this instrument")
