"""Seeded identifications on the simulator, which the engine's benchmarks share."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
from joblib import Parallel, delayed

from benchmarks.tops import BAND_MHZ, TEMPERATURE_K, random_tops
from chirpwise.backend.arrays import Floats
from chirpwise.backend.inference.engine import Policy, Result
from chirpwise.backend.inference.identifier import Identifier
from chirpwise.backend.setup.instrument import SimulatorSetup
from chirpwise.backend.setup.sample import Conditions, SampleSetup
from chirpwise.backend.spectroscopy.candidate import Candidate
from chirpwise.backend.spectroscopy.fourier import spectrum_of
from chirpwise.instruments.simulator import Simulator
from chirpwise.instruments.simulator.sample import Sample

RETUNE_SHOTS = 100
_POOL = 400


@dataclass(frozen=True)
class Trial:
    """The defaults are the standard conditions of docs/benchmarks.md."""

    candidates: int = 10
    policy: Policy = "adaptive"
    segment_mhz: float = 100.0
    narrowest_mhz: float | None = None
    strength: tuple[float, float] = (0.025, 0.1)
    """Drawn log-uniformly, for the strongest line in one shot of a 100 MHz chirp."""
    sample: str = "listed"
    """Or "unlisted", "mimic", "empty" or "mixture"."""
    relative_uncertainty: float = 0.0
    conditions: Conditions = field(default_factory=Conditions)
    max_shots: int = 50_000_000


@dataclass(frozen=True)
class Outcome:
    result: Result
    sample: Sample
    noise: float
    """Of one shot, in the unit of the spectra."""
    forecasts: Floats
    """Every probability stated on the way, and in a second row whether it came true."""

    @property
    def cost(self) -> int:
        """Instrument time in shots, retunes included."""
        return self.result.shots + RETUNE_SHOTS * self.result.visits

    @property
    def true_names(self) -> set[str]:
        return {component.molecule.name for component in self.sample.truth}

    @property
    def right(self) -> bool:
        return self.result.verdict == "identified" and set(self.result.names) == self.true_names

    @property
    def wrong(self) -> bool:
        """An absent molecule was named, other than in a group with the true one."""
        names = set(self.result.names)
        in_group = self.result.verdict == "indistinguishable" and not self.result.abundances
        return not names & self.true_names if in_group else bool(names - self.true_names)


@lru_cache
def _pool(relative_uncertainty: float) -> list[Candidate]:
    """Runs draw from one pool, so that each top's lines are predicted once."""
    return random_tops(_POOL, np.random.default_rng(2027), relative_uncertainty)


def _mimic(candidate: Candidate, rng: np.random.Generator) -> Candidate:
    """An unlisted top with the same B + C and dipole, and an A that is 15-60% larger."""
    rotor = replace(candidate.rotor, a_mhz=candidate.rotor.a_mhz * rng.uniform(1.15, 1.6))
    return Candidate.from_rotor("mimic", rotor, relative_uncertainty=0.003)


def prepare(trial: Trial, seed: int) -> tuple[Identifier, Simulator]:
    """The same seed gives every policy the same candidates and sample."""
    rng = np.random.default_rng(seed)
    pool = _pool(trial.relative_uncertainty)
    stranger, *candidates = (pool[i] for i in rng.permutation(_POOL)[: trial.candidates + 1])
    held = {"unlisted": [stranger], "empty": []}.get(trial.sample, candidates[:1])
    if trial.sample == "mixture":
        held = candidates[: rng.integers(1, 6)]
    if trial.sample == "mimic":
        held = [_mimic(candidates[0], rng)]
    candidates = [candidates[index] for index in rng.permutation(len(candidates))]
    law = np.sqrt(100 / trial.segment_mhz)
    strengths = law * np.exp(rng.uniform(*np.log(trial.strength), len(held)))
    if trial.sample == "mixture":
        strengths[0] = law * trial.strength[1]
    sample = SampleSetup(
        molecules={each.name: float(value) for each, value in zip(held, strengths, strict=True)},
        empty=not held,
        strength=1.0,
        spur_strength=0.05 * law,
        conditions=trial.conditions,
    )
    widths = {"segment_mhz": trial.segment_mhz, "narrowest_mhz": trial.narrowest_mhz}
    setup = SimulatorSetup(sample=sample, **widths)
    engine = Identifier(
        candidates,
        BAND_MHZ,
        temperature_k=TEMPERATURE_K,
        max_shots=trial.max_shots,
        retune_shots=RETUNE_SHOTS,
        mixture=trial.sample == "mixture",
        policy=trial.policy,
        **widths,
    )
    return engine, Simulator(setup, held, BAND_MHZ, TEMPERATURE_K, seed)


def run(trial: Trial, seed: int) -> Outcome:
    engine, simulator = prepare(trial, seed)
    noise, stated = 0.0, []
    while not (result := engine.result).done:
        request = engine.ask()
        spectrum = spectrum_of(simulator.measure_now(request, result.visits))
        engine.tell(request, spectrum.frequency_mhz, spectrum.magnitude)
        noise = noise or float(np.median(spectrum.magnitude)) * request.shots**0.5 / 1.177
        if trial.policy == "adaptive":
            stated.extend(engine.result.probabilities.values())
    sample = simulator.cell.sample
    held = np.isin(list(result.probabilities), [part.molecule.name for part in sample.truth])
    return Outcome(result, sample, noise, np.array([stated, np.resize(held, len(stated))], "f4"))


def run_all(trial: Trial, seeds: Iterable[int]) -> list[Outcome]:
    return list(Parallel(n_jobs=-1)(delayed(run)(trial, seed) for seed in seeds))


def mean_cost(outcomes: list[Outcome]) -> float:
    return float(np.mean([outcome.cost for outcome in outcomes]))
