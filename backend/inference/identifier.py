"""The default engine: ask it what to measure, tell it the spectrum, and read the result."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike

from chirpwise.backend.arrays import Band, Floats
from chirpwise.backend.errors import InputError
from chirpwise.backend.inference import exhibits, routines
from chirpwise.backend.inference.aim import Aim, Aimer, log_goal
from chirpwise.backend.inference.belief import Question, scale_prior
from chirpwise.backend.inference.case import Case
from chirpwise.backend.inference.engine import LineEvidence, Peak, Policy, Posterior, Result, Scores
from chirpwise.backend.inference.planner import Costs
from chirpwise.backend.inference.stack import Stack
from chirpwise.backend.inference.verdict import judge
from chirpwise.backend.inference.visit import checked_spectrum
from chirpwise.backend.progress import Progress, silent
from chirpwise.backend.spectrometer import Request
from chirpwise.backend.spectroscopy.candidate import Candidate
from chirpwise.backend.spectroscopy.checks import check_conditions

MOST_CANDIDATES = 10_000
_SLICES = 200
_THOROUGH_SHARE = 0.05
"""A visit that covers this much of the band is worth repeating every search for."""


class Identifier:
    """Chooses measurements until it can name the sample at the stated confidence.

    It needs neither the signal strength nor the noise. Its choices involve no chance, so `seed`
    changes nothing; it is accepted so that both engines are built alike.

    `linewidth_mhz` is the full width of a line in the power spectrum. `retune_shots` is what a
    change of window costs, and does not count towards `max_shots`. `narrowest_mhz` lets the engine
    narrow the chirp. `doppler_ppm` is how far apart a jet's Doppler pairs are, and `offset_mhz`
    one sigma of the frequency axis. A mixture is searched down to `dynamic_range` times below its
    strongest component, if the budget allows. `progress` hears how far the lines are predicted.
    """

    def __init__(
        self,
        candidates: Sequence[Candidate],
        band_mhz: Band = (65_000, 85_000),
        segment_mhz: float = 100,
        linewidth_mhz: float = 0.5,
        temperature_k: float = 300,
        max_shots: int = 50_000_000,
        retune_shots: float = 100,
        narrowest_mhz: float | None = None,
        confidence: float = 0.99,
        mixture: bool = False,
        seed: int = 0,
        *,
        policy: Policy = "adaptive",
        doppler_ppm: float = 0.0,
        offset_mhz: float = 0.0,
        dynamic_range: float = 150.0,
        progress: Progress = silent,
    ) -> None:
        candidates, band_mhz = list(candidates), (float(band_mhz[0]), float(band_mhz[1]))
        check_conditions(band_mhz, temperature_k)
        _check_names(candidates)
        _require(
            0 < linewidth_mhz < segment_mhz, "linewidth_mhz must be above 0 and below segment_mhz"
        )
        _require(0.5 < confidence < 1, "confidence must be above 0.5 and below 1, such as 0.99")
        _require(policy in get_args(Policy), f"policy must be one of {', '.join(get_args(Policy))}")
        _require(min(doppler_ppm, offset_mhz) >= 0, "doppler_ppm and offset_mhz cannot be negative")
        _require(dynamic_range >= 1, "dynamic_range must be at least 1")
        _require(
            narrowest_mhz is None or linewidth_mhz < narrowest_mhz <= segment_mhz,
            "narrowest_mhz must be above linewidth_mhz and at most segment_mhz",
        )
        self._stack = Stack(band_mhz, linewidth_mhz, doppler_ppm)
        self._widths_mhz = _widths(min(segment_mhz, band_mhz[1] - band_mhz[0]), narrowest_mhz)
        self._margin_mhz = linewidth_mhz + 2 * offset_mhz + doppler_ppm * 5e-7 * band_mhz[1]
        self._shots = self._visits = 0
        self._verified = False
        self._max_shots, self._retune_shots = _budget(max_shots), _retune(retune_shots)
        question = Question(bool(mixture), confidence, dynamic_range)
        self._case = Case(
            candidates, self._stack, question, temperature_k, offset_mhz, self._log_prior, progress
        )
        self._aimer = Aimer(self._case)
        self._routine = self._routine_for(policy)

    @cached_property
    def result(self) -> Result:
        spent = self._shots >= self._max_shots
        state = (self._shots, self._visits, spent, self._verified)
        return judge(self._case, lambda: self._aim, self._log_goal, *state)

    @property
    def scores(self) -> Scores:
        """In nats for a visit as long as the next, by the slice of the band that it centres on."""
        low_mhz, high_mhz = self._stack.band_mhz
        values = np.zeros(_SLICES, np.float32)  # `maximum.at` is slow if it has to cast.
        if self._choice is not None:
            _, centre_mhz, gain = self._choice
            position = (centre_mhz - low_mhz) / (high_mhz - low_mhz) * _SLICES
            np.maximum.at(values, np.clip(position, 0, _SLICES - 1).astype(np.intp), gain)
        return Scores(self._stack.band_mhz, values.astype(float))

    def ask(self) -> Request:
        """The next visit. Asking changes nothing."""
        if self._routine is not None:
            return self._routine.ask(self._costs)
        if self._choice is None:
            return self._costs.window(0, self._widths_mhz[0], max(self._shots, self._retune_shots))
        return self._choice[0]

    def tell(self, request: Request, frequency_mhz: ArrayLike, magnitude: ArrayLike) -> None:
        """Add one visit's averaged magnitude spectrum, in any fixed unit, asked for or not."""
        spectrum = checked_spectrum(request, frequency_mhz, magnitude, self._stack.band_mhz)
        narrows = len(self._widths_mhz) > 1
        boost = math.sqrt(self._widths_mhz[0] / request.width_mhz) if narrows else 1.0
        if spectrum.frequency_mhz.size > 1:
            self._stack.add(spectrum, request.shots, boost)
        self._stack.note_effort((request.low_mhz, request.high_mhz), request.shots * boost**2)
        if self._routine is not None:
            self._routine.tell(request, self._costs)
        self._shots += int(request.shots)
        self._visits += 1
        band_mhz = self._stack.band_mhz
        wide = request.width_mhz > _THOROUGH_SHARE * (band_mhz[1] - band_mhz[0])
        self._update((request.low_mhz, request.high_mhz), wide)

    def set_budget(self, max_shots: int) -> None:
        self._max_shots = _budget(max_shots)
        self._case.log_prior = self._log_prior
        self._update(None)

    def set_retune_shots(self, retune_shots: float) -> None:
        self._retune_shots = _retune(retune_shots)
        self._forget()

    def set_masks(self, masks_mhz: Sequence[Band]) -> None:
        changed_mhz = self._stack.set_masks(masks_mhz)
        if changed_mhz is not None:
            self._case.searches.forget()
            self._update(changed_mhz, True)

    def set_noise_map(self, frequency_mhz: ArrayLike, noise: ArrayLike) -> None:
        frequency, level = np.asarray(frequency_mhz, float), np.asarray(noise, float)
        usable = frequency.ndim == 1 and frequency.shape == level.shape and level.size > 0
        _require(
            usable and bool((level > 0).all()),
            "a noise map needs a positive level at each frequency",
        )
        order = frequency.argsort()
        self._stack.floor.set_shape(frequency[order], level[order])
        self._forget()

    def set_sensitivity_verified(self, verified: bool) -> None:
        """Say that a known line was seen, so that "none" cannot come from a dead valve."""
        self._verified = verified
        self._forget()

    def posterior(self) -> Posterior:
        return exhibits.posterior(self._case)

    def evidence(self, name: str) -> tuple[LineEvidence, ...]:
        _require(name in self._case.names, f"{name!r} is not among the candidates")
        return exhibits.evidence(self._case, self._case.names.index(name), self.result.done)

    def peaks(self) -> tuple[Peak, ...]:
        return exhibits.peaks(self._case)

    @property
    def _narrowing(self) -> float:
        """How many shots of the widest chirp one of the narrowest is worth."""
        return self._widths_mhz[0] / self._widths_mhz[-1]

    @property
    def _log_prior(self) -> Floats:
        return scale_prior(self._max_shots * self._narrowing, self._narrowing)

    @property
    def _costs(self) -> Costs:
        widths_mhz = self._widths_mhz[: None if self._visits or self._routine else 1]
        shots_left = self._max_shots - self._shots
        band_mhz = self._stack.band_mhz
        return Costs(band_mhz, widths_mhz, self._margin_mhz, self._retune_shots, shots_left)

    @cached_property
    def _log_goal(self) -> float | None:
        if not self._case.question.mixture:
            return None
        low_mhz, high_mhz = self._stack.band_mhz
        places = (high_mhz - low_mhz) / self._widths_mhz[-1]
        return log_goal(self._case, self._max_shots * self._narrowing, places)

    @cached_property
    def _aim(self) -> Aim:
        return self._aimer.aim(self._costs, self._log_goal)

    @cached_property
    def _choice(self) -> tuple[Request, Floats, Floats] | None:
        return self._aim.outlook.choose(self._aim.enough_nats)

    def _routine_for(self, policy: Policy) -> routines.Routine | None:
        band_mhz = self._stack.band_mhz
        costs = Costs(band_mhz, self._widths_mhz, self._margin_mhz, self._retune_shots, 1)
        if policy == "strongest":
            return routines.strongest(self._case.strongest_first_mhz(), costs)
        return routines.sweep(costs) if policy == "sweep" else None

    def _update(self, window_mhz: Band | None, thorough: bool = False) -> None:
        spent = self._shots >= self._max_shots
        self._case.update(window_mhz, self._shots, thorough or spent)
        if spent and (case := self._case.reconsidered(self._shots)) is not self._case:
            self._case, self._aimer = case, Aimer(case)
        self._forget()

    def _forget(self) -> None:
        for name in ("result", "_log_goal", "_aim", "_choice"):
            self.__dict__.pop(name, None)


def _widths(widest_mhz: float, narrowest_mhz: float | None) -> tuple[float, ...]:
    """From the widest chirp to the narrowest, in equal factors of at most 3."""
    if narrowest_mhz is None or narrowest_mhz >= widest_mhz:
        return (float(widest_mhz),)
    steps = math.ceil(math.log(widest_mhz / narrowest_mhz, 3))
    return tuple(np.geomspace(widest_mhz, narrowest_mhz, steps + 1).tolist())


def _check_names(candidates: Sequence[Candidate]) -> None:
    _require(0 < len(candidates) <= MOST_CANDIDATES, f"give 1 to {MOST_CANDIDATES:,} candidates")
    name, count = Counter(candidate.name for candidate in candidates).most_common(1)[0]
    _require(count == 1, f"{count} candidates are called {name!r}; give each its own name")


def _budget(max_shots: int) -> int:
    _require(1 <= max_shots <= 1e15, "max_shots must be from 1 to 10¹⁵")
    return int(max_shots)


def _retune(retune_shots: float) -> float:
    _require(0 <= retune_shots <= 1e12, "retune_shots must be from 0 to 10¹²")
    return float(retune_shots)


def _require(holds: bool, rule: str) -> None:
    if not holds:
        raise InputError(f"Cannot identify: {rule}.")
