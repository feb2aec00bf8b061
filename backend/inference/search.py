"""The evidence for one candidate with computed constants, and where its other lines would be."""

import math
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np

from chirpwise.backend.arrays import Floats, Ints, log_sum
from chirpwise.backend.inference.beam import PEAK_ERROR, Beam, Branches
from chirpwise.backend.inference.fitting import Fit, fit
from chirpwise.backend.inference.likelihood import LOG_SCALES
from chirpwise.backend.inference.linearised import linearise, prior_root
from chirpwise.backend.inference.mimicry import Mimicry
from chirpwise.backend.inference.planner import Targets
from chirpwise.backend.inference.stack import Stack
from chirpwise.backend.spectroscopy.candidate import Candidate

_LINES, _AIMED_LINES = 70, 40
_AIMED_BRANCHES = 8
_FAVOURED_NATS = 3.0
_MOST_PLACES = 15
_PLACES = [
    np.array([NormalDist().inv_cdf((place + 0.5) / count) for place in range(count)])
    for count in range(_MOST_PLACES + 1)
]
_ERROR_FACTOR = 1.3
"""On a fit's formal errors. Without it, 95% intervals hold the truth only 9 times in 10."""


@dataclass(frozen=True, eq=False)
class Solution:
    """One search's outcome. Two candidates hold the same one when they fit the same lines."""

    search: "Search"
    branches: Branches
    scales: slice
    cells: Ints
    observed_mhz: Floats
    """For each line, by the best branch; NaN if it is not assigned."""

    @property
    def constants_mhz(self) -> Floats:
        return self.search.rotor.constants_mhz + self.search.root @ self.branches.mean[0, :-1]

    @cached_property
    def fit(self) -> Fit:
        """The best branch's fit, with the scatter of the other branches added to its errors."""
        search, branches = self.search, self.branches
        error_mhz = math.hypot(search.peak_error_mhz, branches.split_mhz[0])
        quanta, start = search.model.lines.quanta, branches.mean[0, :-1]
        best = fit(search.rotor, search.root, start, quanta, self.observed_mhz, error_mhz)
        weight = log_sum(branches.log_ratio)
        weight = np.exp(weight - log_sum(weight))
        apart_mhz = (branches.mean[:, :-1] - start) @ search.root.T
        covariance = _ERROR_FACTOR**2 * (best.covariance + (apart_mhz.T * weight) @ apart_mhz)
        return Fit(best.constants_mhz, covariance, best.predicted_mhz, best.observed_mhz)


class Search:
    def __init__(
        self, candidate: Candidate, stack: Stack, temperature_k: float, offset_mhz: float
    ) -> None:
        assert candidate.rotor is not None
        self.rotor = candidate.rotor
        self.root = prior_root(self.rotor, candidate.relative_uncertainty)
        self.model = linearise(
            self.rotor, self.root, stack.band_mhz, temperature_k, stack.linewidth_mhz, _LINES
        )
        self._error_mhz = math.hypot(offset_mhz, candidate.model_error.floor_mhz)
        self.peak_error_mhz = math.hypot(PEAK_ERROR * stack.linewidth_mhz, self._error_mhz)
        self._mimicry = Mimicry(self.model, self.root, self.rotor.b_mhz, self.peak_error_mhz)
        self.unassigned = self.log_ratio = np.zeros(LOG_SCALES.size)
        self.solution: Solution | None = None
        self.partial_nats = -math.inf
        """The best log ratio where a plain peak lifts it well above "nothing seen". Lines that
        blend or stray can leave the true molecule with only such a fit."""
        self.peaks_seen, self.shots_seen = 0, 0
        self.yielded_to: frozenset[int] = frozenset()
        """The candidates whose peaks were left out."""
        self._telling = np.ones(len(self.model.lines), bool)
        self._targets: Targets | None = None

    def run(self, beam: Beam) -> None:
        self.unassigned = self.log_ratio = beam.nothing_seen(self.model, self._error_mhz)
        self.solution = self._targets = None
        self.partial_nats = -math.inf
        if beam.scales.stop <= beam.scales.start or not len(self.model.lines):
            return
        branches, cut = beam.search(self.model, self.peak_error_mhz)
        doubt_nats, self._telling = self._mimicry.doubt(branches)
        branches.log_ratio[:] -= doubt_nats
        self.log_ratio = self.unassigned.copy()
        total = np.logaddexp(log_sum(branches.log_ratio, axis=0), np.minimum(cut, -1))
        self.log_ratio[beam.scales] = np.maximum(total, self.unassigned[beam.scales])
        backed = (beam.backing[branches.peak] & (branches.peak >= 0)).any(axis=1)
        if backed.any():
            nats = log_sum(branches.log_ratio[backed], axis=0)
            self.partial_nats = nats[nats > self.unassigned[beam.scales] + 2].max(initial=-np.inf)
        peak = branches.peak[0]
        observed_mhz = np.where(peak >= 0, beam.frequency_mhz[peak], np.nan)
        self.solution = Solution(
            self, branches, beam.scales, np.unique(beam.cells[peak[peak >= 0]]), observed_mhz
        )

    def log_prior(self, solution: Solution) -> float:
        """How well these constants, and these kinds of line, suit this candidate."""
        other = solution.search
        dipole = np.abs(self.rotor.dipole_debye)
        axes = other.model.axis[np.isfinite(solution.observed_mhz)]
        if other.rotor.kind != self.rotor.kind or np.mean(dipole[axes] > 0.1 * dipole.max()) < 0.8:
            return -math.inf
        gap_mhz = (solution.constants_mhz - self.rotor.constants_mhz)[:3]
        unit, _, rank, sizes = np.linalg.lstsq(self.root[:3, :3], gap_mhz)
        return float(-0.5 * unit @ unit - np.log(sizes[:rank]).sum())

    def targets(self, width_mhz: float, most: int) -> Targets:
        """Where the best branches put their lines. Each row of `belief` is a log ratio.

        Unless the peaks favour this candidate, only the `most` promising places are kept.
        """
        if self._targets is None:
            self._targets = aimed = self._aim(width_mhz)
            if aimed.row.size > most and self.log_ratio.max() < _FAVOURED_NATS:
                rows = (aimed.belief - self.log_ratio)[:, self.log_ratio > -3].max(1, initial=-50)
                promise = rows[aimed.row] + np.log(aimed.weight) + 2 * aimed.log_intensity
                self._targets = aimed.take(np.argpartition(-promise, most)[:most])
        return self._targets

    def _aim(self, width_mhz: float) -> Targets:
        model = self.model
        slope_mhz, size = model.slope_mhz[:_AIMED_LINES], model.slope_mhz.shape[1]
        mean, covariance = np.zeros((1, size)), np.eye(size)[None]
        log_ratio = self.unassigned[None]
        free = np.ones((1, len(slope_mhz)), bool)
        if self.solution is not None:
            branches, scales = self.solution.branches, self.solution.scales
            best = branches.take(np.flatnonzero((branches.peak >= 0).any(axis=1))[:_AIMED_BRANCHES])
            rows = np.full((len(best.mean), LOG_SCALES.size), -np.inf)
            rows[:, scales] = best.log_ratio
            # The few that are followed stand in for all that assign anything.
            assigned = np.exp(np.minimum(self.unassigned - self.log_ratio, -1e-9))
            share = log_sum((self.log_ratio + np.log1p(-assigned))[scales])
            rows += share - (log_sum(best.log_ratio.ravel()) if rows.size else 0)
            log_ratio = np.vstack([log_ratio, rows])
            mean, covariance = (
                np.vstack([mean, best.mean]),
                np.vstack([covariance, best.covariance]),
            )
            free = np.vstack([free, ((best.peak < 0) & self._telling)[:, :_AIMED_LINES]])
        row, line = np.nonzero(free)
        centre_mhz = (model.frequency_mhz[:_AIMED_LINES] + mean @ slope_mhz.T)[free]
        variance = ((covariance @ slope_mhz.T) * slope_mhz.T).sum(axis=1)[free]
        deviation_mhz = np.sqrt(variance + model.error_mhz[line] ** 2 + self._error_mhz**2)
        count = np.clip(np.ceil(6 * deviation_mhz / width_mhz), 1, _MOST_PLACES).astype(np.intp)
        of = np.repeat(np.arange(count.size), count)
        places = np.concatenate([_PLACES[0], *(_PLACES[each] for each in count)])
        extent_mhz = (4 * deviation_mhz / count)[of]
        weight = np.minimum(width_mhz / np.maximum(extent_mhz, width_mhz), 1) / count[of]
        frequency_mhz = centre_mhz[of] + places * deviation_mhz[of]
        # Only a peak is evidence here, and that takes a deeper look than a known frequency does.
        log_intensity = model.log_intensity[line[of]] - 0.3
        return Targets(frequency_mhz, row[of], log_intensity, weight, extent_mhz, log_ratio)
